#include "formats/junit.h"

#include <string.h>

#include "formats/number.h"
#include "formats/xml.h"

/* What a child element says of its case. The later row wins. */
static const struct mark {
    const char *element;
    enum outcome outcome;
} marks[] = {
    { "skipped", OUTCOME_SKIP },
    { "failure", OUTCOME_FAIL },
    { "error", OUTCOME_ERROR },
};

struct junit {
    struct results reader;
    struct xml *xml;
    struct arena *scratch; /* of the open case */
    struct buffer suites[XML_DEPTH_LIMIT];
    size_t suite_count, depth;
    size_t case_depth, mark_depth; /* of the open case, and of the mark whose text we gather */
    struct test_case test;
    const struct mark *mark;
    const char *type;
    struct buffer message;
    bool skip_marked, warned;
};

static const char *attribute_or_empty(const char **attributes, const char *name)
{
    const char *value = xml_attribute(attributes, name);
    return value ? value : "";
}

static double read_time(struct junit *junit, const char *seconds)
{
    if (!junit->warned && number_is_ambiguous(seconds) && strchr(seconds, ',')) {
        junit->warned = true;
        results_notice(&junit->reader, NOTICE_WARNING, "",
                       arena_printf(junit->scratch,
                                    "%s:%zu: took the comma in time '%s' as decimal",
                                    junit->reader.name, xml_line(junit->xml), seconds));
    }
    return number_decimal(seconds) * 1e3;
}

static void open_case(struct junit *junit, const char **attributes)
{
    struct arena *arena = junit->scratch;
    struct test_case *test = &junit->test;
    arena_reset(arena);
    *test = (struct test_case){
        .group = arena_strdup(arena, attribute_or_empty(attributes, "classname")),
        .name = arena_strdup(arena, attribute_or_empty(attributes, "name")),
        .file = arena_strdup(arena, xml_attribute(attributes, "file")),
        .line = number_or_zero(xml_attribute(attributes, "line")),
        .ms = read_time(junit, attribute_or_empty(attributes, "time")),
    };
    for (size_t i = 0; i < junit->suite_count; i++)
        LIST_PUSH(arena, &test->parents, buffer_text(&junit->suites[i]));
    for (const char **at = attributes; *at; at++)
        LIST_PUSH(arena, &test->fields, arena_strdup(arena, *at));
    const char *status = attribute_or_empty(attributes, "status");
    junit->skip_marked =
        text_in_list("notrun|disabled|skipped", '|', status) ||
        text_in_list("skipped|suppressed", '|', attribute_or_empty(attributes, "result"));
    test->outcome = junit->skip_marked                         ? OUTCOME_SKIP
                    : text_in_list("fail|failed", '|', status) ? OUTCOME_FAIL
                                                               : OUTCOME_PASS;
    junit->mark = NULL;
    junit->type = NULL;
    buffer_clear(&junit->message);
    junit->case_depth = junit->depth;
}

static void close_case(struct junit *junit)
{
    struct test_case *test = &junit->test;
    if (junit->mark)
        test->outcome = junit->mark->outcome;
    if (junit->type)
        strings_add(junit->scratch, &test->fields, "type", junit->type, NULL);
    test->message = buffer_text(&junit->message);
    test->excused = junit->skip_marked && outcome_catches(test->outcome);
    test->flaky &= test->outcome == OUTCOME_PASS;
    junit->reader.sink.take(junit->reader.sink.context, test);
    junit->case_depth = 0;
}

static void open_mark(struct junit *junit, const struct mark *mark, const char **attributes)
{
    const char *message = attribute_or_empty(attributes, "message");
    if (!junit->case_depth) {
        const char *suite =
            junit->suite_count ? buffer_text(&junit->suites[junit->suite_count - 1]) : "";
        if (mark->outcome != OUTCOME_SKIP)
            results_notice(&junit->reader, NOTICE_GROUP_FAILED, suite, message);
        return;
    }
    junit->skip_marked |= mark->outcome == OUTCOME_SKIP;
    if (junit->mark && junit->mark >= mark)
        return;
    junit->mark = mark;
    junit->type = arena_strdup(junit->scratch, xml_attribute(attributes, "type"));
    buffer_clear(&junit->message);
    results_add_message(&junit->message, message, strlen(message));
    junit->mark_depth = junit->message.size ? 0 : junit->depth;
}

static void on_open(void *context, const char *name, const char **attributes)
{
    struct junit *junit = context;
    junit->depth++;
    if (text_equal(name, "testcase")) {
        if (junit->case_depth) /* one inside another: both count */
            close_case(junit);
        open_case(junit, attributes);
    } else if (text_equal(name, "testsuite")) {
        if (junit->case_depth)
            close_case(junit);
        struct buffer *suite = &junit->suites[junit->suite_count++];
        buffer_clear(suite);
        buffer_add_text(suite, attribute_or_empty(attributes, "name"));
    } else if (text_in_list("flakyFailure|flakyError", '|', name)) {
        junit->test.flaky = true;
    }
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_equal(name, marks[i].element))
            open_mark(junit, &marks[i], attributes);
}

static void on_close(void *context, const char *name)
{
    struct junit *junit = context;
    if (junit->depth == junit->mark_depth)
        junit->mark_depth = 0;
    if (junit->depth == junit->case_depth)
        close_case(junit);
    junit->suite_count -= text_equal(name, "testsuite");
    junit->depth--;
}

static void on_text(void *context, const char *text, size_t size)
{
    struct junit *junit = context;
    if (junit->mark_depth)
        results_add_message(&junit->message, text, size);
}

static bool take_bytes(struct results *reader, const char *bytes, size_t size)
{
    return xml_feed(((struct junit *)reader)->xml, bytes, size);
}

static bool finish(struct results *reader, struct error *err)
{
    struct junit *junit = (struct junit *)reader;
    bool ok = xml_close(junit->xml, err);
    for (size_t i = 0; i < COUNT_OF(junit->suites); i++)
        buffer_free(&junit->suites[i]);
    buffer_free(&junit->message);
    return ok;
}

struct results *junit_open(const char *name, struct results_sink sink)
{
    struct junit *junit = results_new(sizeof *junit, name, sink);
    junit->reader.take_bytes = take_bytes;
    junit->reader.finish = finish;
    junit->scratch = arena_new();
    arena_adopt(junit->reader.arena, junit->scratch);
    junit->xml =
        xml_open(junit->reader.name, (struct xml_handlers){ on_open, on_close, on_text, junit });
    return &junit->reader;
}
