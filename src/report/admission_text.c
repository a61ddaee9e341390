#include "report/admission_text.h"

#include <string.h>

#include "base/buffer.h"
#include "report/mutant_table.h"
#include "report/table.h"

/* GitHub takes comments of up to 65,536 characters. */
enum { TABLE_BYTES = 20000, DETAIL_BYTES = 30000, LISTED_NAMES = 5, NAME_BYTES = 300 };

static const char *headline(const struct admission *admission)
{
    size_t count = admission->tests.count, refused = admission->refused;
    if (!count)
        return "no new tests";
    return arena_printf(admission->arena, "%zu new test%s, %zu admitted, %zu refused", count,
                        text_plural(count), count - refused, refused);
}

/* As code, so that an id can neither format the comment nor mention anyone. */
static const char *code(struct arena *arena, const char *name, bool in_table)
{
    const char *text = text_printable(arena, name);
    struct buffer span = { 0 }, fence = { 0 };
    for (const char *at = text; *at; at += text_utf8_length(at, strnlen(at, 4))) {
        if (span.size >= NAME_BYTES) {
            buffer_add_text(&span, "...");
            break;
        }
        while (fence.size <= strspn(at, "`"))
            buffer_add_char(&fence, '`');
        if (*at == '|' && in_table)
            buffer_add_char(&span, '\\');
        buffer_add(&span, at, text_utf8_length(at, strnlen(at, 4)));
    }
    const char *pad = fence.size > 1 ? " " : "", *ticks = buffer_finish(&fence, arena);
    return arena_printf(arena, "%s%s%s%s%s", ticks, pad, buffer_finish(&span, arena), pad, ticks);
}

static const char *verdict_text(struct arena *arena, struct judgement judgement)
{
    return judgement.reason
               ? arena_printf(arena, "%s (%s)", verdict_name(judgement.verdict), judgement.reason)
               : verdict_name(judgement.verdict);
}

#define HEADINGS "test|verdict|>rank|>kills|>cost ms|>outranks|>only it catches"

static bool may_catch_more(const struct admission *admission, uint32_t t)
{
    const struct ranking *ranking = admission->ranking;
    return ranking->catches.votes[t] && !ranking_knows_all_catches(ranking, t);
}

static const char *count_text(struct arena *arena, size_t count, bool may_grow)
{
    return arena_printf(arena, "%s%s", table_number(arena, (double)count, 0), may_grow ? "+" : "");
}

static void add_row(struct text_table *table, const struct admission *admission, uint32_t t,
                    const char *name)
{
    struct arena *arena = admission->arena;
    const struct matrix *matrix = admission->ranking->matrix;
    const struct test_rank *ranked = &admission->ranking->ranks[t];
    struct comparison comparison = admission->comparisons[t];
    bool has_rank = comparison_has_rank(comparison), may_change = may_catch_more(admission, t);
    table_add(table, name, verdict_text(arena, ranked->judgement),
              has_rank ? arena_printf(arena, "%s%zu of %zu", comparison.is_exact ? "" : "~",
                                      comparison.rank, comparison.ranked)
                       : "-",
              count_text(arena, ranked->evidence.kills, may_change),
              table_number(arena, matrix->tests.items[t].cost_ms, 1),
              has_rank ? table_number(arena, (double)comparison.outranked.count, 0) : "-",
              count_text(arena, comparison.only.count, may_change || comparison.open), NULL);
}

typedef const char *quoting(struct arena *arena, const char *text, bool in_table);

static const char *plain(struct arena *arena, const char *text, bool in_table)
{
    (void)in_table;
    return text_printable(arena, text);
}

static void print_edited(FILE *out, const struct admission *admission, quoting *quote)
{
    struct arena *arena = admission->arena;
    struct ids edited = admission->edited;
    size_t shown = 0, sound = 0;
    for (size_t i = 0; i < edited.count; i++) {
        struct judgement judgement = admission->ranking->ranks[edited.items[i]].judgement;
        if (judgement.verdict == VERDICT_KEEP && !judgement.reason)
            sound++;
        else if (shown++ < LISTED_NAMES)
            fprintf(
                out, "\nThe change edits %s, which is now %s. %s\n",
                quote(arena, admission->ranking->matrix->tests.items[edited.items[i]].id, false),
                verdict_text(arena, judgement), verdict_advice(judgement));
    }
    if (shown > LISTED_NAMES)
        fprintf(out, "\n%zu more edited tests are not KEEP.\n", shown - LISTED_NAMES);
    if (sound)
        fprintf(out, "\n%zu edited test%s KEEP.\n", sound, sound == 1 ? " is" : "s are");
}

static void print_uncaught(FILE *out, const struct admission *admission, quoting *quote)
{
    struct arena *arena = admission->arena;
    struct uncaught uncaught = admission->uncaught;
    if (uncaught.lines.count)
        fputs("\nChanged lines with mutants that no test which runs them catches:\n\n", out);
    else if (uncaught.caught && !uncaught.open)
        fprintf(out, "\nThe tests catch every mutant on the changed lines (%zu).\n",
                uncaught.caught);
    for (size_t i = 0; i < uncaught.lines.count && i < LISTED_NAMES; i++) {
        const struct matrix *matrix = admission->ranking->matrix;
        const struct uncaught_line *line = &uncaught.lines.items[i];
        fprintf(
            out, "- %s: %zu mutant%s, such as %s%s\n",
            quote(arena,
                  arena_printf(arena, "%s:%u", matrix->files.items[line->file].path, line->line),
                  false),
            line->mutants.count, text_plural(line->mutants.count),
            quote(arena, mutant_change(arena, matrix, &matrix->mutants.items[*line->mutants.items]),
                  false),
            line->is_run ? "" : "; no test runs this line");
    }
    if (uncaught.lines.count > LISTED_NAMES)
        fprintf(out, "- and %zu more lines\n", uncaught.lines.count - LISTED_NAMES);
}

static void print_notes(FILE *out, const struct admission *admission, quoting *quote)
{
    struct strings open = admission->left_open;
    print_edited(out, admission, quote);
    print_uncaught(out, admission, quote);
    if (open.count)
        fprintf(out, "\nLeft open: %s\n", strings_join(admission->arena, open, " "));
}

void admission_print_table(FILE *out, const struct admission *admission)
{
    struct text_table *table = table_new(admission->arena, HEADINGS);
    struct ids order = admission->order;
    for (size_t i = 0; i < order.count; i++)
        add_row(table, admission, order.items[i],
                admission->ranking->matrix->tests.items[order.items[i]].id);
    if (order.count)
        table_print(out, table);
    fprintf(out, "Since %s: %s.\n", text_printable(admission->arena, admission->since),
            headline(admission));
    print_notes(out, admission, plain);
}

static void add_names(struct buffer *text, const struct admission *admission, const char *label,
                      struct strings names, const uint32_t *mutants)
{
    struct arena *arena = admission->arena;
    const struct matrix *matrix = admission->ranking->matrix;
    if (!names.count)
        return;
    buffer_printf(text, "- %s: ", label);
    for (size_t i = 0; i < names.count && i < LISTED_NAMES; i++) {
        buffer_printf(text, "%s%s", i ? ", " : "", code(arena, names.items[i], false));
        const struct edit *edit = mutants ? matrix->mutants.items[mutants[i]].edits.items : NULL;
        if (edit)
            buffer_printf(
                text, " at %s",
                code(arena,
                     arena_printf(arena, "%s:%u", matrix->files.items[edit->file].path, edit->line),
                     false));
    }
    if (names.count > LISTED_NAMES)
        buffer_printf(text, " and %zu more", names.count - LISTED_NAMES);
    buffer_add_char(text, '\n');
}

static void add_details(struct buffer *text, const struct admission *admission, uint32_t t)
{
    struct arena *arena = admission->arena;
    const struct matrix *matrix = admission->ranking->matrix;
    const struct test *test = &matrix->tests.items[t];
    const struct test_rank *ranked = &admission->ranking->ranks[t];
    struct comparison comparison = admission->comparisons[t];
    buffer_printf(text, "\n%s is **%s**. %s\n\n", code(arena, test->id, false),
                  admission_refuses(admission, t) ? "refused" : "admitted",
                  verdict_advice(ranked->judgement));
    if (test->alone.failed + test->suite.failed)
        buffer_printf(text, "- It passed %.0f%% of its clean runs%s%s\n",
                      test_pass_share(test) * 100, test->clean_detail ? ": " : "",
                      test->clean_detail ? code(arena, test->clean_detail, false) : "");
    if (strings_contain(ranked->notes, "thin-evidence"))
        buffer_printf(text, "- The evidence is thin: it met fewer than %d mutants\n",
                      THIN_EVIDENCE_MUTANTS);
    if (!admission->ranking->catches.votes[t])
        return;
    add_names(text, admission, "Only it catches",
              matrix_mutant_ids_at(arena, matrix, comparison.only), comparison.only.items);
    if (comparison.new_catches.count > comparison.only.count)
        add_names(text, admission, "No current test catches",
                  matrix_mutant_ids_at(arena, matrix, comparison.new_catches),
                  comparison.new_catches.items);
    if (!comparison.new_catches.count && !may_catch_more(admission, t) && !comparison.open)
        buffer_add_text(text, "- It catches nothing that the current tests miss\n");
    add_names(text, admission, "It outranks", comparison.outranked, NULL);
    add_names(text, admission, "It could replace", comparison.replaced, NULL);
}

static void print_new_tests(FILE *out, const struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct ids order = admission->order;
    fputs("\n| test | verdict | rank | kills | cost ms | outranks | only it catches |\n"
          "|---|---|--:|--:|--:|--:|--:|\n",
          out);
    struct text_table *table = table_new(arena, HEADINGS);
    struct buffer details = { 0 };
    size_t shown = 0;
    for (size_t size = 0; shown < order.count && size < TABLE_BYTES; shown++) {
        uint32_t t = order.items[shown];
        add_row(table, admission, t,
                code(arena, admission->ranking->matrix->tests.items[t].id, true));
        const char *row = strings_join(arena, table->rows.items[shown], " | ");
        fprintf(out, "| %s |\n", row);
        size += strlen(row);
        if (details.size < DETAIL_BYTES)
            add_details(&details, admission, t);
    }
    bool cut = shown < order.count || details.size >= DETAIL_BYTES;
    fputs(buffer_finish(&details, arena), out);
    if (cut)
        fputs("\nThis comment is cut short; `--format json` gives all of it.\n", out);
}

void admission_print_markdown(FILE *out, const struct admission *admission)
{
    fprintf(out, "### killrate: %s since %s\n", headline(admission),
            code(admission->arena, admission->since, false));
    if (admission->tests.count)
        print_new_tests(out, admission);
    print_notes(out, admission, code);
}
