#include "policy/gate_choice.h"

static void list_tests(struct gate_choice *choice, const struct ledger *ledger,
                       const struct lists *lists)
{
    struct map seen = { 0 };
    for (size_t i = 0; i < ledger->freezes.count; i++)
        LIST_PUSH(choice->arena, &choice->listed,
                  (struct listed){ .entry.id = ledger->freezes.items[i].test });
    for (enum tier tier = TIER_NIGHTLY; tier < TIER_COUNT; tier++)
        for (size_t i = 0; i < lists->listed[tier].entries.count; i++) {
            const struct keep_entry *entry = &lists->listed[tier].entries.items[i];
            if (keep_entry_find(entry, &ledger->tests) == NOT_FOUND &&
                keep_entry_find(entry, &seen) == NOT_FOUND)
                LIST_PUSH(choice->arena, &choice->listed,
                          (struct listed){ .entry = *entry, .tier = tier });
            map_put(choice->arena, &seen, entry->id, 0);
        }
}

bool gate_choose(struct arena *arena, const struct project *project,
                 const struct settings *settings, const struct ledger *ledger,
                 struct gate_choice *choice, struct error *err)
{
    bool nightly = settings_flag(settings, "nightly");
    const char *since = settings_text(settings, "since");
    struct lists lists;
    *choice = (struct gate_choice){ .arena = arena, .affected.arena = arena };
    if (!lists_load(arena, project, &lists, err) ||
        (!nightly && !affected_tests_open(arena, project, settings, since, &choice->affected, err)))
        return false;
    list_tests(choice, ledger, &lists);
    for (size_t i = 0; i < choice->listed.count; i++) {
        struct listed *test = &choice->listed.items[i];
        if (test->tier != TIER_GATE)
            test->reason = nightly ? "--nightly is given"
                           : since ? affected_tests_reason(&choice->affected, &test->entry)
                                   : NULL;
        if (!test->reason)
            strings_add(arena, &choice->request.left_out, test->entry.id, test->entry.uncommented,
                        NULL);
    }
    strings_sort(&choice->request.left_out);
    choice->request.idle_files =
        affected_tests_idle_files(&choice->affected, choice->request.left_out);
    return true;
}

static void put_all(struct arena *arena, struct map *map, struct strings names, uint32_t value)
{
    for (size_t i = 0; i < names.count; i++)
        map_put(arena, map, names.items[i], value);
}

void gate_choice_settle(struct gate_choice *choice, const struct gate_result *result)
{
    struct map fates = { 0 }, unloaded = { 0 };
    put_all(choice->arena, &unloaded, result->unloaded, 0);
    for (size_t i = 0; i < choice->request.left_out.count; i++) {
        const char *id = choice->request.left_out.items[i];
        const char *file = affected_tests_file(&choice->affected, id);
        if (file && map_get(&unloaded, file) != NOT_FOUND)
            map_put(choice->arena, &fates, id, FATE_LEFT_OUT);
    }
    put_all(choice->arena, &fates, result->left_out, FATE_LEFT_OUT);
    put_all(choice->arena, &fates, result->tests, FATE_RUNS);
    put_all(choice->arena, &fates, result->green ? (struct strings){ 0 } : result->failed,
            FATE_FAILED);
    for (size_t i = 0; i < choice->listed.count; i++) {
        struct listed *test = &choice->listed.items[i];
        uint32_t fate = keep_entry_find(&test->entry, &fates);
        test->fate = fate == NOT_FOUND ? FATE_UNMATCHED : (enum fate)fate;
        if (fate != NOT_FOUND && map_get(&fates, test->entry.id) == NOT_FOUND)
            test->entry.id = test->entry.uncommented;
    }
}
