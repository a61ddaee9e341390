#include "report/annotations.h"

#include <string.h>

#include "base/file.h"
#include "report/mutant_table.h"

/* Of each kind. GitHub shows fewer still, and the rest would only fill the log. */
enum { MOST_WARNINGS = 50 };

struct warning {
    const char *file; /* may be NULL */
    uint32_t line;    /* 0 if not known */
    const char *title, *message;
};

static void put_escaped(FILE *out, const char *text, const char *special)
{
    for (; *text; text++)
        if (strchr(special, *text))
            fprintf(out, "%%%02X", *text);
        else
            fputc(*text, out);
}

static void print_warning(struct arena *arena, FILE *out, const char *folder,
                          struct warning warning)
{
    fputs("::warning ", out);
    if (warning.file) {
        fputs("file=", out);
        put_escaped(out, text_printable(arena, path_join(arena, folder, warning.file)), "%:,");
        fputc(',', out);
    }
    if (warning.file && warning.line)
        fprintf(out, "line=%u,", warning.line);
    fprintf(out, "title=%s::", warning.title);
    put_escaped(out, text_printable(arena, warning.message), "%");
    fputc('\n', out);
}

static struct warning of_tautology(struct arena *arena, const struct ranking *ranking, uint32_t t)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    const char *advice = verdict_advice(ranking->ranks[t].judgement);
    const char *caveat = strings_contain(ranking->ranks[t].notes, "thin-evidence")
                             ? " Few mutants tried it, so the evidence is thin."
                             : "";
    return (struct warning){ test->file, test->line, "TAUTOLOGY",
                             arena_printf(arena, "%s: %s%s", test->id, advice, caveat) };
}

static struct warning of_survivor(struct arena *arena, const struct matrix *matrix, uint32_t m)
{
    const struct mutant *mutant = &matrix->mutants.items[m];
    struct warning warning = { .title = "Mutant survived",
                               .message = arena_printf(arena, "No test catches %s", mutant->id) };
    if (mutant->edits.count) {
        warning.file = matrix->files.items[mutant->edits.items->file].path;
        warning.line = mutant->edits.items->line;
    }
    const char *change = mutant_change(arena, matrix, mutant);
    if (*change)
        warning.message = arena_printf(arena, "%s: %s", warning.message, change);
    return warning;
}

void annotations_print(FILE *out, const struct ranking *ranking, const char *folder)
{
    struct arena *arena = arena_new();
    struct ids tautologies = { 0 }, survivors = { 0 };
    for (uint32_t t = 0; t < ranking->matrix->tests.count; t++)
        if (ranking->ranks[t].judgement.verdict == VERDICT_TAUTOLOGY)
            LIST_PUSH(arena, &tautologies, t);
    for (uint32_t m = 0; m < ranking->matrix->mutants.count; m++)
        if (ranking->catches.status[m] == STATUS_SURVIVED)
            LIST_PUSH(arena, &survivors, m);
    /* The kinds take turns, so that the few that GitHub shows hold both. */
    for (size_t i = 0; i < MOST_WARNINGS; i++) {
        if (i < tautologies.count)
            print_warning(arena, out, folder, of_tautology(arena, ranking, tautologies.items[i]));
        if (i < survivors.count)
            print_warning(arena, out, folder,
                          of_survivor(arena, ranking->matrix, survivors.items[i]));
    }
    if (tautologies.count > MOST_WARNINGS || survivors.count > MOST_WARNINGS)
        fprintf(out,
                "::notice title=killrate::Tautologies: %zu. Survivors: %zu. At most %d of each are "
                "annotated; 'killrate report' shows all.\n",
                tautologies.count, survivors.count, MOST_WARNINGS);
    arena_free(arena);
}
