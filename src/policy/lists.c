#include "policy/lists.h"

#include <string.h>

#include "base/file.h"

const char *tier_name(enum tier tier)
{
    static const char *const names[TIER_COUNT] = { "gate", "nightly", "attic" };
    return names[tier];
}

static const char *path_of(struct arena *arena, const struct project *project, enum tier tier)
{
    return project_path(arena, project,
                        arena_printf(arena, PROJECT_POLICY "/%s.txt", tier_name(tier)));
}

bool lists_load(struct arena *arena, const struct project *project, struct lists *lists,
                struct error *err)
{
    *lists = (struct lists){ 0 };
    for (enum tier tier = TIER_NIGHTLY; tier < TIER_COUNT; tier++) {
        const char *path = path_of(arena, project, tier);
        if (file_exists(path) && !keep_list_read(arena, path, &lists->listed[tier], err))
            return false;
        for (size_t i = 0; i < lists->listed[tier].entries.count; i++) {
            const struct keep_entry *entry = &lists->listed[tier].entries.items[i];
            map_put(arena, &lists->tiers, entry->id, tier);
            if (entry->uncommented)
                map_put(arena, &lists->tiers, entry->uncommented, tier);
        }
    }
    return true;
}

enum tier lists_tier(const struct lists *lists, const char *test)
{
    uint32_t tier = map_get(&lists->tiers, test);
    return tier == NOT_FOUND ? TIER_GATE : (enum tier)tier;
}

/* Adds the tests that are not written yet, from `*next` on, that sort before `bound`. */
static void add_before(struct buffer *text, struct strings tests, const bool *written, size_t *next,
                       const char *bound)
{
    for (; *next < tests.count && (!bound || strcmp(tests.items[*next], bound) < 0); ++*next)
        if (!written[*next])
            keep_list_add(text, tests.items[*next]);
}

bool lists_write(struct batch *batch, const struct project *project, const struct lists *lists,
                 enum tier tier, struct strings tests, struct error *err)
{
    struct arena *arena = batch->arena;
    const struct keep_list *old = &lists->listed[tier];
    const char *path = path_of(arena, project, tier);
    char *old_text = "";
    if (old->name && !file_read_text(arena, path, &old_text, err))
        return false;
    struct map places = { 0 };
    strings_sort(&tests);
    for (uint32_t i = 0; i < tests.count; i++)
        map_put(arena, &places, tests.items[i], i);

    struct strings lines = text_split(arena, old_text, '\n');
    const char **id_on_line = ARENA_ARRAY(arena, const char *, lines.count);
    bool *written = ARENA_ARRAY(arena, bool, tests.count);
    size_t kept = 0;
    for (size_t i = 0; i < old->entries.count && old->entries.items[i].line <= lines.count; i++) {
        const struct keep_entry *entry = &old->entries.items[i];
        uint32_t place = keep_entry_find(entry, &places);
        if (place == NOT_FOUND || written[place]) {
            lines.items[entry->line - 1] = NULL;
            continue;
        }
        id_on_line[entry->line - 1] = entry->id;
        written[place] = true;
        kept++;
    }
    if (kept == tests.count && kept == old->entries.count && (old->name || project->bench))
        return true;
    struct buffer text = { 0 };
    size_t next = 0;
    for (size_t i = 0; i < lines.count; i++) {
        if (id_on_line[i])
            add_before(&text, tests, written, &next, id_on_line[i]);
        if (lines.items[i] && (*lines.items[i] || i + 1 < lines.count))
            buffer_printf(&text, "%s\n", lines.items[i]);
    }
    add_before(&text, tests, written, &next, NULL);
    return batch_add_text(batch, path, buffer_finish(&text, arena), err);
}
