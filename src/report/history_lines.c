#include "report/history_lines.h"

#include <string.h>

static const char *history_counts(struct arena *arena, const struct matrix *matrix,
                                  const struct catches *catches)
{
    size_t found = 0, applied = 0, caught = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        if (matrix->mutants.items[m].origin != ORIGIN_HISTORY)
            continue;
        found++;
        applied += !matrix->mutants.items[m].rejection;
        caught += catches && catches->status[m] == STATUS_CAUGHT;
    }
    if (!found)
        return NULL;
    return arena_printf(arena, "history: %zu fix%s found, %zu applied%s", found,
                        found == 1 ? "" : "es", applied,
                        catches ? arena_printf(arena, ", %zu caught", caught) : "");
}

struct strings history_lines(struct arena *arena, const struct matrix *matrix,
                             const struct catches *catches)
{
    struct strings lines = { 0 };
    strings_add(arena, &lines, history_counts(arena, matrix, catches), NULL);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->origin != ORIGIN_HISTORY)
            continue;
        const char *status = catches             ? status_name(catches->status[m])
                             : mutant->rejection ? status_name(STATUS_UNVIABLE)
                                                 : "applied";
        const char *line = arena_printf(arena, "  %s  %-9s  %s", mutant->id, status,
                                        mutant->proof ? mutant->proof : "");
        if (mutant->rejection && mutant->reason)
            line = arena_printf(arena, "%s  (%.*s)", line, (int)strcspn(mutant->reason, ";\n"),
                                mutant->reason);
        LIST_PUSH(arena, &lines, text_printable(arena, line));
    }
    return lines;
}
