#include "report/overview_text.h"

#include "report/findings.h"
#include "report/mutant_table.h"
#include "report/ranking_table.h"

enum { LISTED_SURVIVORS = 20 };

struct style {
    const char *heading, *bullet, *strong;
    const char *open_code, *close_code;
    char *(*escape)(struct arena *arena, const char *text);
};

static const struct style plain = { "", "  ", "", "", "", text_printable };
static const struct style markdown = { "### ", "- ", "**", "```sh\n", "```\n", markdown_escape };

static void print_heading(FILE *out, const struct style *style, const char *heading)
{
    fprintf(out, "\n%s%s\n%s", style->heading, heading, *style->heading ? "\n" : "");
}

/* A figure has no heading. Its title is its value, so it needs its topic. */
static void print_statements(struct arena *arena, FILE *out, const struct style *style,
                             const char *heading, struct statements statements)
{
    if (statements.count && heading)
        print_heading(out, style, heading);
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
    print_statements(arena, out, style, "How sure this is", overview->trust);
    print_heading(out, style, "What to run next");
    fputs(style->open_code, out);
    for (size_t i = 0; i < overview->steps.count; i++)
        fprintf(out, "  # %s\n  %s\n", overview->steps.items[i].text,
                text_printable(arena, overview->steps.items[i].title));
    fputs(style->close_code, out);
    print_statements(arena, out, style, "What needs action", overview->actions);
}

static void print_notes(struct arena *arena, FILE *out, const struct style *style,
                        const struct overview *overview)
{
    print_statements(arena, out, style, "Limits of this measurement", overview->limits);
    print_statements(arena, out, style, "Words", overview->words);
}

void overview_print(struct arena *arena, FILE *out, const struct overview *overview)
{
    print_answer(arena, out, &plain, overview);
    print_notes(arena, out, &plain, overview);
}

static void print_survivor(struct arena *arena, FILE *out, const struct ranking *ranking,
                           uint32_t m)
{
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    const char *place = mutant_place(arena, ranking->matrix, mutant);
    const char *change = mutant_change(arena, ranking->matrix, mutant);
    const char *reason = mutant_reason(ranking, m);
    const char *line =
        arena_printf(arena, "Mutant %s%s%s%s%s%s%s", mutant->id, *place ? " at " : "", place,
                     *change ? ": " : "", change, reason ? ". " : "", reason ? reason : "");
    fprintf(out, "- %s\n", markdown_escape(arena, line));
}

static void print_survivors(struct arena *arena, FILE *out, const struct overview *overview)
{
    const struct ranking *ranking = overview->assessment->ranking;
    size_t count = ranking->catches.status_counts[STATUS_SURVIVED], listed = 0;
    fputs(count ? "\n### Survivors\n\n" : "", out);
    for (size_t g = 0; g < overview->survivors.groups.count; g++) {
        struct ids mutants = overview->survivors.groups.items[g].mutants;
        for (size_t i = 0; i < mutants.count && listed < LISTED_SURVIVORS; i++)
            if (ranking->catches.status[mutants.items[i]] == STATUS_SURVIVED) {
                print_survivor(arena, out, ranking, mutants.items[i]);
                listed++;
            }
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
    table_print_markdown(out, ranking_table(arena, overview->assessment->ranking, all));
    print_survivors(arena, out, overview);
    print_notes(arena, out, &markdown, overview);
}
