#include "report/annotations.h"

#include <string.h>

#include "base/file.h"
#include "report/mutant_table.h"

/* Of each kind. GitHub shows fewer still, and the rest would only fill the log. */
enum { MOST_WARNINGS = 50 };

static void put_escaped(FILE *out, const char *text, const char *special)
{
    for (; *text; text++)
        if (strchr(special, *text))
            fprintf(out, "%%%02X", *text);
        else
            fputc(*text, out);
}

static void print_warning(struct arena *arena, FILE *out, const struct annotation *annotation)
{
    fputs("::warning ", out);
    if (annotation->file) {
        fputs("file=", out);
        put_escaped(out, text_printable(arena, annotation->file), "%:,");
        fputc(',', out);
    }
    if (annotation->file && annotation->line)
        fprintf(out, "line=%u,", annotation->line);
    fprintf(out, "title=%s::",
            annotation->kind == ANNOTATION_TAUTOLOGY ? "TAUTOLOGY" : "Mutant survived");
    put_escaped(out, text_printable(arena, annotation->message), "%");
    fputc('\n', out);
}

static struct annotation of_tautology(struct arena *arena, const struct ranking *ranking,
                                      uint32_t t)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    const char *advice = verdict_advice(ranking->ranks[t].judgement);
    const char *caveat = strings_contain(ranking->ranks[t].notes, "thin-evidence")
                             ? " Few mutants tried it, so the evidence is thin."
                             : "";
    return (struct annotation){ ANNOTATION_TAUTOLOGY, test->id, test->file, test->line,
                                arena_printf(arena, "%s: %s%s", test->id, advice, caveat) };
}

static struct annotation of_survivor(struct arena *arena, const struct matrix *matrix, uint32_t m)
{
    const struct mutant *mutant = &matrix->mutants.items[m];
    struct annotation annotation = { .kind = ANNOTATION_SURVIVOR,
                                     .id = mutant->id,
                                     .message =
                                         arena_printf(arena, "No test catches %s", mutant->id) };
    if (mutant->edits.count) {
        annotation.file = matrix->files.items[mutant->edits.items->file].path;
        annotation.line = mutant->edits.items->line;
    }
    const char *change = mutant_change(arena, matrix, mutant);
    if (*change)
        annotation.message = arena_printf(arena, "%s: %s", annotation.message, change);
    return annotation;
}

struct annotations annotations_of(struct arena *arena, const struct ranking *ranking,
                                  struct ids tests, struct ids survivors, const char *folder)
{
    struct annotations all = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (ranking->ranks[tests.items[i]].judgement.verdict == VERDICT_TAUTOLOGY)
            LIST_PUSH(arena, &all, of_tautology(arena, ranking, tests.items[i]));
    for (size_t i = 0; i < survivors.count; i++)
        LIST_PUSH(arena, &all, of_survivor(arena, ranking->matrix, survivors.items[i]));
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].file)
            all.items[i].file = path_join(arena, folder, all.items[i].file);
    return all;
}

struct annotations annotations_of_all(struct arena *arena, const struct ranking *ranking,
                                      const char *folder)
{
    struct ids survivors = { 0 };
    for (uint32_t m = 0; m < ranking->matrix->mutants.count; m++)
        if (ranking->catches.status[m] == STATUS_SURVIVED)
            LIST_PUSH(arena, &survivors, m);
    return annotations_of(arena, ranking, ids_up_to(arena, ranking->matrix->tests.count), survivors,
                          folder);
}

void annotations_print(FILE *out, const struct ranking *ranking, const char *folder)
{
    struct arena *arena = arena_new();
    struct annotations all = annotations_of_all(arena, ranking, folder);
    size_t tautologies = 0;
    while (tautologies < all.count && all.items[tautologies].kind == ANNOTATION_TAUTOLOGY)
        tautologies++;
    size_t survivors = all.count - tautologies;
    /* The kinds take turns, so that the few that GitHub shows hold both. */
    for (size_t i = 0; i < MOST_WARNINGS; i++) {
        if (i < tautologies)
            print_warning(arena, out, &all.items[i]);
        if (i < survivors)
            print_warning(arena, out, &all.items[tautologies + i]);
    }
    if (tautologies > MOST_WARNINGS || survivors > MOST_WARNINGS)
        fprintf(out,
                "::notice title=killrate::Tautologies: %zu. Survivors: %zu. At most %d of each are "
                "annotated; 'killrate report' shows all.\n",
                tautologies, survivors, MOST_WARNINGS);
    arena_free(arena);
}
