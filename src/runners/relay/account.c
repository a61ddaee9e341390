#include "runners/relay/account.h"

#include <math.h>

struct entry *account_find(const struct account *account, const char *test)
{
    uint32_t place = map_get(&account->places, test);
    return place == NOT_FOUND ? NULL : &account->entries.items[place];
}

struct entry *account_expect(struct account *account, const char *test, const char *file,
                             double limit_ms)
{
    map_put(account->arena, &account->places, test, (uint32_t)account->entries.count);
    LIST_PUSH(account->arena, &account->entries,
              (struct entry){ .test = test, .file = file, .limit_ms = limit_ms, .ms = NAN });
    return &account->entries.items[account->entries.count - 1];
}

/* The first red result stands, and a pass outweighs a skip. */
static void record(struct account *account, struct entry *entry, enum outcome outcome,
                   const char *detail, bool shared_failure)
{
    account->running -= entry->running;
    entry->running = false;
    if (outcome_catches(entry->outcome) ||
        (entry->outcome == OUTCOME_PASS && outcome == OUTCOME_SKIP))
        return;
    entry->outcome = outcome;
    entry->detail = detail;
    entry->shared_failure = shared_failure;
}

static void take_result(struct account *account, struct entry *entry, const struct message *message)
{
    if (!isnan(message->number))
        entry->ms = message->number + (isnan(entry->ms) ? 0 : entry->ms);
    if (message->kind == MESSAGE_PASS || message->kind == MESSAGE_SKIP)
        record(account, entry, message->kind == MESSAGE_PASS ? OUTCOME_PASS : OUTCOME_SKIP, NULL,
               false);
    else
        record(account, entry, failure_outcome(&message->failure),
               failure_detail(account->arena, &message->failure), message->kind == MESSAGE_HOOK);
}

static void take_about_test(struct account *account, const struct message *message)
{
    struct entry *entry = account_find(account, message->test);
    if (!entry && account->whole_suite && message->kind == MESSAGE_TEST)
        entry = account_expect(account, message->test, message->file, account->limit_ms);
    if (!entry)
        return;
    if (message->kind == MESSAGE_TEST) {
        entry->line = message->number > 0 ? (uint32_t)message->number : 0;
    } else if (message->kind == MESSAGE_START) {
        account->file = entry->file;
        account->running += !entry->running;
        entry->running = true;
        entry->alone = account->started++ == 0;
        entry->patient = entry->alone && account->lone_factor;
        entry->limit_ms *= entry->patient ? account->lone_factor : 1;
    } else {
        take_result(account, entry, message);
    }
}

static bool is_in(const struct entry *entry, const char *file)
{
    return !file || !*file || text_equal(entry->file, file);
}

/* What happens while a file loads does not depend on which of its tests were asked for. */
static void record_for_file(struct account *account, const char *file, enum outcome outcome,
                            const char *detail)
{
    for (size_t i = 0; i < account->entries.count; i++) {
        struct entry *entry = &account->entries.items[i];
        if (!is_in(entry, file) || entry->outcome != OUTCOME_UNKNOWN)
            continue;
        record(account, entry, outcome, detail, false);
        entry->alone = true;
    }
}

void account_take(struct account *account, const struct message *message)
{
    bool ends_file = message->kind == MESSAGE_LOAD || message->kind == MESSAGE_DONE;
    account->died |= (ends_file && account->file_open) ||
                     ((ends_file || message->kind == MESSAGE_END) && account->running);
    if (account->died)
        return;
    /* A test may load code too, but it may also be testing a compiler. */
    bool of_loading =
        message->kind == MESSAGE_BROKEN || text_starts_with(message->failure.types, "SyntaxError");
    if (!account->unbuilt && of_loading && failure_is_unbuilt(&message->failure))
        account->unbuilt = failure_detail(account->arena, &message->failure);
    switch (message->kind) {
    case MESSAGE_LOAD:
        account->file = message->file;
        account->file_open = true;
        break;
    case MESSAGE_END:
        account->file_open = false;
        break;
    case MESSAGE_BROKEN:
        if (!account->broken.file)
            account->broken = *message;
        record_for_file(account, message->file, OUTCOME_LOAD_ERROR,
                        failure_detail(account->arena, &message->failure));
        break;
    case MESSAGE_TROUBLE:
        LIST_PUSH(account->arena, &account->troubles, *message);
        break;
    case MESSAGE_DONE:
        account->done = true;
        break;
    default:
        take_about_test(account, message);
    }
}

double account_limit_ms(const struct account *account)
{
    double limit_ms = 0;
    for (size_t i = 0; account->running && i < account->entries.count; i++)
        if (account->entries.items[i].running)
            limit_ms += account->entries.items[i].limit_ms;
    return limit_ms;
}

/* Something failed between the tests of `file`. */
static void blame_unknown(struct account *account, const char *file, enum outcome outcome,
                          const char *detail)
{
    if (account->whole_suite)
        return;
    if (account->entries.count == 1) {
        record(account, account->entries.items, outcome, detail, true);
        return;
    }
    for (size_t i = 0; i < account->entries.count; i++) {
        struct entry *entry = &account->entries.items[i];
        if (is_in(entry, file) && !outcome_catches(entry->outcome))
            entry->outcome = OUTCOME_UNKNOWN;
    }
}

void account_cut_short(struct account *account, enum outcome outcome, const char *detail)
{
    if (account->running == 1 || (account->running && account->whole_suite)) {
        for (size_t i = 0; i < account->entries.count; i++)
            if (account->entries.items[i].running)
                record(account, &account->entries.items[i], outcome, detail, false);
    } else if (!account->file) {
        record_for_file(account, NULL, outcome, detail);
    } else if (!account->broken.file) {
        blame_unknown(account, account->file, outcome, detail);
    }
}

void account_settle(struct account *account)
{
    /* A file without tests, such as one of helpers, takes the others with it. */
    const struct message *broken = &account->broken;
    bool has_tests = false;
    for (size_t i = 0; broken->file && i < account->entries.count; i++)
        has_tests |= is_in(&account->entries.items[i], broken->file);
    if (broken->file && !has_tests && !account->started)
        record_for_file(account, NULL, OUTCOME_LOAD_ERROR,
                        failure_detail(account->arena, &broken->failure));
    for (size_t i = 0; i < account->troubles.count; i++) {
        const struct message *trouble = &account->troubles.items[i];
        blame_unknown(account, trouble->file, failure_outcome(&trouble->failure),
                      failure_detail(account->arena, &trouble->failure));
    }
}
