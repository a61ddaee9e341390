/* The gate of a relay: the same adapter, in the user's tree and with the runner's usual output. */
#include "base/file.h"
#include "runners/relay/account.h"
#include "runners/relay/relay.h"

/* False if the part has nothing to run. */
static bool narrow(const struct relay *relay, struct arena *arena, size_t part, struct plan *plan)
{
    if (plan->except || !relay->file_of)
        return plan->except || plan->tests.count;
    for (size_t i = 0; i < plan->tests.count; i++) {
        const char *file = relay->file_of(relay, arena, plan->tests.items[i]);
        if (relay_part_of(relay, file) == part && file_exists(path_join(arena, plan->root, file)))
            LIST_PUSH(arena, &plan->files, file);
    }
    strings_sort(&plan->files);
    return plan->files.count > 0;
}

/* Files may run side by side here, so their beginnings and ends tell nothing. */
static bool read_account(struct account *account, const char *path, struct error *err)
{
    struct bytes content;
    if (!file_read(account->arena, path, &content, err))
        return false;
    struct strings lines = text_split(account->arena, content.data, '\n');
    struct buffer pending = { 0 };
    struct message message;
    for (size_t i = 0; i < lines.count; i++) {
        buffer_printf(&pending, "%s\n", lines.items[i]);
        if (message_take(account->arena, &pending, &message) && message.kind != MESSAGE_LOAD &&
            message.kind != MESSAGE_END)
            account_take(account, &message);
    }
    buffer_free(&pending);
    return true;
}

static bool check_listed(const struct relay *relay, const struct account *account,
                         const struct process_result *process, struct error *err)
{
    if (account->broken.file)
        return FAIL(err, ERROR_INPUT, "%s cannot load '%s': %s", relay->name, account->broken.file,
                    failure_detail(account->arena, &account->broken.failure));
    return account->done || FAIL(err, ERROR_INPUT, "%s cannot list the tests:\n%s", relay->name,
                                 text_last_lines(account->arena, process->output, 15));
}

static bool gate_part(const struct relay *relay, struct suite *suite, size_t part, struct plan plan,
                      struct gate_result *result, struct error *err)
{
    struct arena *arena = suite->arena;
    if (!narrow(relay, arena, part, &plan))
        return true;
    struct launch launch = { .foreground = !plan.list_only };
    struct process_result process;
    struct account account = { .arena = arena, .whole_suite = true };
    if (!file_write(plan.channel, "", 0, err) ||
        !relay_launch(relay, arena, part, &plan, suite->scratch->path, &launch, err) ||
        !process_run(arena, &launch, &process, err) || !read_account(&account, plan.channel, err))
        return false;
    /* A test that exits with 0 must not turn the gate green. */
    bool green = process_succeeded(&process) && account.done && !account.broken.file &&
                 !account.troubles.count;
    for (size_t i = 0; i < account.entries.count; i++) {
        const struct entry *entry = &account.entries.items[i];
        LIST_PUSH(arena, &result->tests, entry->test);
        green &= entry->outcome == OUTCOME_PASS || entry->outcome == OUTCOME_SKIP;
    }
    result->green &= green || plan.list_only;
    return !plan.list_only || check_listed(relay, &account, &process, err);
}

bool relay_gate(const struct relay *relay, struct suite *suite, const struct selection *selection,
                struct gate_result *result, struct error *err)
{
    struct plan plan = { .root = suite->project->root,
                         .channel = path_join(suite->arena, suite->scratch->path, "messages"),
                         .tests = selection->tests,
                         .except = selection->except,
                         .gate = !selection->list_only,
                         .list_only = selection->list_only };
    *result = (struct gate_result){ .green = true };
    for (size_t part = 0; part < relay->parts.count; part++)
        if (!gate_part(relay, suite, part, plan, result, err))
            return false;
    return true;
}
