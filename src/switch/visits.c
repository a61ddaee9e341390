#include "switch/visits.h"

struct visit_index visit_index_new(struct arena *arena, const struct instrumented *instrumented,
                                   size_t mutants)
{
    struct visit_index index = { instrumented,
                                 ARENA_ARRAY(arena, struct counter_meaning, instrumented->counters),
                                 { 0 } };
    for (uint32_t m = 0; m < mutants; m++)
        if (bitset_has(instrumented->switched, m))
            LIST_PUSH(arena, &index.counters[instrumented->counter_of[m]].mutants, m);
    for (size_t i = 0; i < instrumented->line_counters.count; i++) {
        struct line_counter line = instrumented->line_counters.items[i];
        index.counters[line.counter].file = line.file;
        if (line.line)
            LIST_PUSH(arena, &index.counters[line.counter].lines, line.line);
        else
            map_put(arena, &index.file_counters, line.file, line.counter);
    }
    return index;
}

void visits_report(struct arena *scratch, const struct visit_index *index, struct ids counters,
                   struct event about, void (*take)(void *context, const struct event *event),
                   void *context)
{
    struct event sites = about;
    sites.kind = EVENT_SITES;
    /* The counters of one file's lines follow each other. */
    for (size_t i = 0; i < counters.count; i++) {
        const struct counter_meaning *meaning = &index->counters[counters.items[i]];
        for (size_t k = 0; k < meaning->mutants.count; k++)
            LIST_PUSH(scratch, &sites.numbers, meaning->mutants.items[k]);
        for (size_t k = 0; k < meaning->lines.count; k++)
            LIST_PUSH(scratch, &about.numbers, meaning->lines.items[k]);
        if (!meaning->file || (i + 1 < counters.count &&
                               index->counters[counters.items[i + 1]].file == meaning->file))
            continue;
        about.kind = about.numbers.count ? EVENT_LINES : EVENT_LOADS;
        about.file = meaning->file;
        take(context, &about);
        about.numbers.count = 0;
    }
    take(context, &sites);
}
