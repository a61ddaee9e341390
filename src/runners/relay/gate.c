/* The gate of a relay: the same adapter, in the user's tree and with the runner's usual output. */
#include "base/file.h"
#include "runners/relay/relay.h"
#include "runners/relay/result_tracker.h"

/* False if the part has nothing to run. */
static bool narrow(const struct relay *relay, struct arena *arena, size_t part,
                   struct request *request)
{
    if (request->except || !relay->file_of)
        return request->except || request->tests.count;
    for (size_t i = 0; i < request->tests.count; i++) {
        const char *file = relay->file_of(relay, arena, request->tests.items[i]);
        if (relay_part_of(relay, file) == part &&
            file_exists(path_join(arena, request->root, file)))
            LIST_PUSH(arena, &request->files, file);
    }
    strings_sort(&request->files);
    return request->files.count > 0;
}

/* Files may run side by side here, so their beginnings and ends tell nothing. */
static bool read_account(struct result_tracker *tracker, const char *path, struct error *err)
{
    struct bytes content;
    if (!file_read(tracker->arena, path, &content, err))
        return false;
    struct strings lines = text_split(tracker->arena, content.data, '\n');
    struct buffer pending = { 0 };
    struct message message;
    for (size_t i = 0; i < lines.count; i++) {
        buffer_printf(&pending, "%s\n", lines.items[i]);
        if (message_take(tracker->arena, &pending, &message) && message.kind != MESSAGE_LOAD &&
            message.kind != MESSAGE_END)
            tracker_take(tracker, &message);
    }
    buffer_free(&pending);
    return true;
}

static bool check_listed(const struct relay *relay, const struct result_tracker *tracker,
                         const struct process_result *process, struct error *err)
{
    if (tracker->broken.file)
        return FAIL(err, ERROR_INPUT, "%s cannot load '%s': %s", relay->name, tracker->broken.file,
                    failure_detail(tracker->arena, &tracker->broken.failure));
    return tracker->done || FAIL(err, ERROR_INPUT, "%s cannot list the tests:\n%s", relay->name,
                                 text_last_lines(tracker->arena, process->output, 15));
}

static bool gate_part(const struct relay *relay, struct suite *suite, size_t part,
                      struct request request, struct gate_result *result, struct error *err)
{
    struct arena *arena = suite->arena;
    if (!narrow(relay, arena, part, &request))
        return true;
    struct launch launch = { .foreground = !request.list_only };
    struct process_result process;
    struct result_tracker tracker = { .arena = arena, .whole_suite = true };
    if (!file_write(request.channel, "", 0, err) ||
        !relay_launch(relay, arena, part, &request, suite->temp_root->path, &launch, err) ||
        !process_run(arena, &launch, &process, err) ||
        !read_account(&tracker, request.channel, err))
        return false;
    /* A test that exits with 0 must not turn the gate green. */
    bool green = process_succeeded(&process) && tracker.done && !tracker.broken.file &&
                 !tracker.unattributed_failures.count;
    for (size_t i = 0; i < tracker.entries.count; i++) {
        const struct entry *entry = &tracker.entries.items[i];
        LIST_PUSH(arena, &result->tests, entry->test);
        green &= entry->outcome == OUTCOME_PASS || entry->outcome == OUTCOME_SKIP;
    }
    result->green &= green || request.list_only;
    return !request.list_only || check_listed(relay, &tracker, &process, err);
}

bool relay_gate(const struct relay *relay, struct suite *suite,
                const struct gate_request *selection, struct gate_result *result, struct error *err)
{
    struct request request = { .root = suite->project->root,
                               .channel =
                                   path_join(suite->arena, suite->temp_root->path, "messages"),
                               .tests = selection->tests,
                               .except = selection->except,
                               .gate = !selection->list_only,
                               .list_only = selection->list_only };
    *result = (struct gate_result){ .green = true };
    for (size_t part = 0; part < relay->parts.count; part++)
        if (!gate_part(relay, suite, part, request, result, err))
            return false;
    return true;
}
