#include "report/overview_text.h"

#include "report/mutant_table.h"
#include "report/ranking_table.h"

enum { LISTED_SURVIVORS = 20 };

struct style {
    const char *heading, *bullet, *strong;
    char *(*escape)(struct arena *arena, const char *text);
};

static const struct style plain = { "", "  ", "", text_printable };
static const struct style markdown = { "### ", "- ", "**", markdown_escape };

/* A figure's title is its value, so it needs its topic. */
static void print_statements(struct arena *arena, FILE *out, const struct style *style,
                             const char *heading, struct statements statements)
{
    if (statements.count && heading)
        fprintf(out, "\n%s%s\n%s", style->heading, heading, *style->heading ? "\n" : "");
    for (size_t i = 0; i < statements.count; i++) {
        struct statement statement = statements.items[i];
        fprintf(out, "%s%s%s%s%s%s. %s\n", style->bullet, heading ? "" : statement.topic,
                heading ? "" : ": ", style->strong, style->escape(arena, statement.title),
                style->strong, style->escape(arena, statement.text));
    }
}

static void print_answer(struct arena *arena, FILE *out, const struct style *style,
                         const struct overview *overview)
{
    fprintf(out, "%s\n\n", style->escape(arena, overview->headline));
    print_statements(arena, out, style, NULL, overview->figures);
    print_statements(arena, out, style, "What needs action", overview->actions);
}

void overview_print(struct arena *arena, FILE *out, const struct overview *overview)
{
    print_answer(arena, out, &plain, overview);
    print_statements(arena, out, &plain, "Limits of this measurement", overview->limits);
}

static void print_survivors(struct arena *arena, FILE *out, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    size_t count = ranking->catches.status_counts[STATUS_SURVIVED], listed = 0;
    fputs(count ? "\n### Survivors\n\n" : "", out);
    for (size_t m = 0; m < matrix->mutants.count && listed < LISTED_SURVIVORS; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (ranking->catches.status[m] != STATUS_SURVIVED)
            continue;
        const char *place = mutant_place(arena, matrix, mutant);
        const char *change = mutant_change(arena, matrix, mutant);
        const char *line = arena_printf(arena, "Mutant %s%s%s%s%s", mutant->id,
                                        *place ? " at " : "", place, *change ? ": " : "", change);
        fprintf(out, "- %s\n", markdown_escape(arena, line));
        listed++;
    }
    if (listed < count)
        fprintf(out, "- and %zu more, which `killrate mutants --survived` lists\n", count - listed);
}

void overview_print_markdown(struct arena *arena, FILE *out, const struct overview *overview,
                             bool all)
{
    fputs("## killrate\n\n", out);
    print_answer(arena, out, &markdown, overview);
    fputs("\n### Ranking\n\n", out);
    table_print_markdown(out, ranking_table(arena, overview->ranking, all));
    print_survivors(arena, out, overview->ranking);
    print_statements(arena, out, &markdown, "Limits of this measurement", overview->limits);
}
