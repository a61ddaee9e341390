#include "runners/relay/message.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static void add_lines(struct buffer *text, const char *key, struct strings values)
{
    for (size_t i = 0; i < values.count; i++)
        buffer_printf(text, "%s\t%s\n", key, values.items[i]);
}

bool request_write(const struct request *request, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    buffer_printf(&text, "root\t%s\nchannel\t%s\nconfiguration\t%zu\n", request->root,
                  request->channel, request->configuration);
    const char *const paths[][2] = { { "reply", request->reply },
                                     { "pass", request->pass },
                                     { "temp", request->temp },
                                     { "clean", request->clean_root },
                                     { "cache", request->cache } };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i][1])
            buffer_printf(&text, "%s\t%s\n", paths[i][0], paths[i][1]);
    buffer_printf(&text, "%s%s%s", request->except ? "flag\texcept\n" : "",
                  request->gate ? "flag\tgate\n" : "", request->list_only ? "flag\tlist\n" : "");
    add_lines(&text, "test", request->tests);
    add_lines(&text, "file", request->files);
    add_lines(&text, "other", request->others);
    bool ok = file_write(path, text.bytes, text.size, err);
    buffer_free(&text);
    return ok;
}

void pass_request_write(const struct pass_request *request, struct buffer *text)
{
    buffer_printf(text, "pass\t%s\t%d\t%d\t%d\t%u\t%u\t%.0f\t%s%s%s%s%s%s\t%s\n", request->file,
                  (int32_t)request->mutant, (int32_t)request->counter,
                  (int32_t)request->file_counter, request->most_visits, request->visit_times,
                  ceil(request->pause_cpu_ms), request->same ? "same " : "",
                  request->fresh ? "fresh " : "", request->restart ? "restart " : "",
                  request->trace ? "trace " : "", request->watched ? "watched " : "",
                  request->ordered ? "ordered " : "", request->check ? request->check : "");
    for (size_t i = 0; i < request->tests.count; i++) {
        struct pass_test test = request->tests.items[i];
        buffer_printf(text, "test\t%s\t%ld\t%ld\n", test.id, lround(ceil(test.cpu_ms)),
                      lround(ceil(test.wall_ms)));
    }
    buffer_add_char(text, '\n');
}

static const char *const kind_names[] = {
    [MESSAGE_LOAD] = "load",         [MESSAGE_END] = "end",
    [MESSAGE_TEST] = "test",         [MESSAGE_START] = "start",
    [MESSAGE_PASS] = "pass",         [MESSAGE_SKIP] = "skip",
    [MESSAGE_FAIL] = "fail",         [MESSAGE_HOOK] = "hook",
    [MESSAGE_BROKEN] = "broken",     [MESSAGE_UNATTRIBUTED] = "trouble",
    [MESSAGE_FORGET] = "forget",     [MESSAGE_USES] = "uses",
    [MESSAGE_DONE] = "done",         [MESSAGE_LEFT_OUT] = "out",
    [MESSAGE_UNLOADED] = "unloaded", [MESSAGE_SITES] = "sites",
};

enum { FIELD_COUNT = 7 };

bool message_take(struct arena *arena, struct bytes *rest, struct message *message)
{
    for (const char *end; (end = memchr(rest->data, '\n', rest->size));) {
        size_t size = (size_t)(end - rest->data);
        struct strings fields = text_split(arena, arena_copy(arena, rest->data, size), '\t');
        *rest = (struct bytes){ end + 1, rest->size - size - 1 };
        while (fields.count < FIELD_COUNT)
            LIST_PUSH(arena, &fields, "");
        const char **field = fields.items;
        for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++) {
            if (!text_equal(kind_names[kind], field[0]))
                continue;
            *message = (struct message){ .kind = (enum message_kind)kind,
                                         .test = field[1],
                                         .file = field[2],
                                         .number = *field[3] ? strtod(field[3], NULL) : NAN,
                                         .failure = { field[4], field[5], field[6] } };
            return true;
        }
    }
    return false;
}

unsigned message_marks(const struct message *message)
{
    static const char *const names[] = { "unvisited", "stale", "changed", "here",
                                         "spawned",   "holds", "spent",   "refused",
                                         "typed",     "more",  "first",   "before" };
    unsigned marks = 0;
    for (size_t i = 0; *message->failure.types && i < COUNT_OF(names); i++)
        marks |= (unsigned)text_in_list(message->failure.types, ' ', names[i]) << i;
    return marks;
}

bool failure_is_stop(const struct failure *failure)
{
    return text_starts_with(failure->types, "killrate");
}

/* Shell patterns for the parts of a failure; NULL matches any. */
static bool failure_matches(const struct failure *failure, struct failure pattern)
{
    return (!pattern.types || fnmatch(pattern.types, failure->types, 0) == 0) &&
           (!pattern.text || fnmatch(pattern.text, failure->text, 0) == 0) &&
           (!pattern.origin || fnmatch(pattern.origin, failure->origin, 0) == 0);
}

/* The first match wins. */
static const struct {
    struct failure pattern;
    enum outcome outcome;
} signs[] = {
    { { .types = "killrateLimit*" }, OUTCOME_TIMEOUT },
    { { .types = "killrateExit*" }, OUTCOME_CRASH },
    { { .types = "*AssertionError*" }, OUTCOME_FAIL },
    { { .types = "*AssertError*" }, OUTCOME_FAIL }, /* Sinon */
    { { .types = "*ERR_ASSERTION*" }, OUTCOME_FAIL },
    { { .types = "*matcherResult*" }, OUTCOME_FAIL },
    { { .types = "*JestExtendError*" }, OUTCOME_FAIL },
    { { .types = "*showDiff*" }, OUTCOME_FAIL },
    { { .types = "*TestingLibraryElementError*" }, OUTCOME_FAIL },
    { { .types = "*MultipleFailureException*" }, OUTCOME_FAIL },
    /* Checks that throw a plain Error. */
    { { .text = "expect[(.]*" }, OUTCOME_FAIL },
    { { .text = "expected *", .origin = "*/node_modules/*" }, OUTCOME_FAIL },
    { { .text = "expected * assertion*" }, OUTCOME_FAIL },
    { { .text = "Snapshot *mismatched*" }, OUTCOME_FAIL },
    { { .text = "promise re* instead of re*" }, OUTCOME_FAIL },
    { { .text = "snapshot function didn't throw*" }, OUTCOME_FAIL },
    { { .text = "Property failed after *" }, OUTCOME_FAIL },
    { { .text = "Failing test passed even though*" }, OUTCOME_FAIL },
    { { .text = "Expect test to fail*" }, OUTCOME_FAIL },
    { { .text = "plan expected * received *" }, OUTCOME_FAIL },
    { { .text = "Unexpected exception, expected<*" }, OUTCOME_FAIL },
    /* The runners' own limits. */
    { { .types = "*ERR_MOCHA_TIMEOUT*" }, OUTCOME_TIMEOUT },
    { { .types = "*testTimeoutFailure*" }, OUTCOME_TIMEOUT },
    { { .types = "*neverSettled*" }, OUTCOME_TIMEOUT },
    { { .types = "*TestTimedOutException*" }, OUTCOME_TIMEOUT },
    { { .types = "*TimeoutException*", .text = "*) timed out after *" }, OUTCOME_TIMEOUT },
    { { .text = "Exceeded timeout of *" }, OUTCOME_TIMEOUT },
    { { .text = "Test timed out in *" }, OUTCOME_TIMEOUT },
    { { .text = "Hook timed out in *" }, OUTCOME_TIMEOUT },
    { { .types = "*OutOfMemoryError*" }, OUTCOME_MEMORY },
    { { .types = "*ERR_WORKER_OUT_OF_MEMORY*" }, OUTCOME_MEMORY },
    { { .text = "Array buffer allocation failed*" }, OUTCOME_MEMORY },
};

enum outcome failure_outcome(const struct failure *failure)
{
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (failure_matches(failure, signs[i].pattern))
            return signs[i].outcome;
    return OUTCOME_ERROR;
}

bool failure_is_unbuilt(const struct failure *failure)
{
    /* Code that runs can throw a SyntaxError too, so where it came from counts. */
    static const struct failure refusals[] = {
        { .types = "*SyntaxError*", .origin = "*node:internal/modules/*" },
        { .types = "*SyntaxError*", .origin = "*node:internal/vm*" },
        { .types = "*SyntaxError*", .origin = "*node:vm*" },
        { .types = "*BABEL_PARSE_ERROR*" },
        { .types = "*SyntaxError*", .origin = "*/@babel/parser/*" },
        { .types = "*_TYPESCRIPT_SYNTAX*" },
        { .types = "*TSError*" },
        { .text = "*error TS[0-9][0-9][0-9][0-9]*:*" },
        { .text = "Transform failed with *" },
        { .text = "Parse failure: *" },
        { .text = "Failed to parse source for import analysis*" },
        { .types = "*PARSE_ERROR*", .origin = "*/node_modules/roll*" },
    };
    if (strstr(failure->text, "does not provide an export") ||
        strstr(failure->text, "Named export"))
        return false;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (failure_matches(failure, refusals[i]))
            return true;
    return false;
}

const char *failure_detail(struct arena *arena, const struct failure *failure)
{
    int size = failure_is_stop(failure) ? 0 : (int)strcspn(failure->types, " ");
    return arena_printf(arena, "%.*s%s%s", size, failure->types, size && *failure->text ? ": " : "",
                        failure->text);
}
