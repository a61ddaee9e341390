#include "report/admission.h"

#include <string.h>

#include "analysis/outrank.h"
#include "report/matrix_json.h"
#include "report/table.h"

/* GitHub takes comments of up to 65,536 characters. */
enum { TABLE_BYTES = 20000, DETAIL_BYTES = 30000, LISTED_NAMES = 5, NAME_BYTES = 300 };

static bool is_refused(const struct ranking *ranking, uint32_t test)
{
    enum verdict verdict = ranking->ranks[test].judgement.verdict;
    return verdict == VERDICT_TAUTOLOGY || verdict == VERDICT_QUARANTINE;
}

size_t admission_refused(const struct admission *admission)
{
    size_t refused = 0;
    for (size_t i = 0; i < admission->tests.count; i++)
        refused += is_refused(admission->ranking, admission->tests.items[i]);
    return refused;
}

static struct ids in_order(const struct admission *admission)
{
    struct ids order = { 0 };
    for (int refused = 1; refused >= 0 && admission->tests.count; refused--)
        for (size_t i = 0; i < admission->ranking->order.count; i++) {
            uint32_t t = admission->ranking->order.items[i];
            if (ids_contain(admission->tests, t) && is_refused(admission->ranking, t) == refused)
                LIST_PUSH(admission->arena, &order, t);
        }
    return order;
}

static struct comparison compare(const struct admission *admission, uint32_t test)
{
    return outrank_compare(admission->arena, admission->ranking, test, admission->tests);
}

static struct strings names_of(const struct admission *admission, struct ids places, bool mutants)
{
    const struct matrix *matrix = admission->ranking->matrix;
    struct strings names = { 0 };
    for (size_t i = 0; i < places.count; i++)
        LIST_PUSH(admission->arena, &names,
                  mutants ? matrix->mutants.items[places.items[i]].id
                          : matrix->tests.items[places.items[i]].id);
    return names;
}

static const char *headline(const struct admission *admission)
{
    size_t count = admission->tests.count, refused = admission_refused(admission);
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

static void add_row(struct text_table *table, const struct admission *admission, uint32_t t,
                    const char *name)
{
    struct arena *arena = admission->arena;
    const struct matrix *matrix = admission->ranking->matrix;
    const struct test_rank *ranked = &admission->ranking->ranks[t];
    struct comparison comparison = compare(admission, t);
    table_add(table, name, verdict_text(arena, ranked->judgement),
              arena_printf(arena, "%u of %zu", ranked->rank, matrix->tests.count),
              table_number(arena, ranked->evidence.kills, 0),
              table_number(arena, matrix->tests.items[t].cost_ms, 1),
              table_number(arena, (double)comparison.outranked.count, 0),
              table_number(arena, (double)comparison.only.count, 0), NULL);
}

void admission_print_table(FILE *out, const struct admission *admission)
{
    struct text_table *table = table_new(admission->arena, HEADINGS);
    struct ids order = in_order(admission);
    for (size_t i = 0; i < order.count; i++)
        add_row(table, admission, order.items[i],
                admission->ranking->matrix->tests.items[order.items[i]].id);
    if (order.count)
        table_print(out, table);
    fprintf(out, "Since %s: %s.\n", text_printable(admission->arena, admission->since),
            headline(admission));
}

static void add_names(struct buffer *text, const struct admission *admission, const char *label,
                      struct ids places, bool mutants)
{
    struct arena *arena = admission->arena;
    const struct matrix *matrix = admission->ranking->matrix;
    struct strings names = names_of(admission, places, mutants);
    if (!names.count)
        return;
    buffer_printf(text, "- %s: ", label);
    for (size_t i = 0; i < names.count && i < LISTED_NAMES; i++) {
        buffer_printf(text, "%s%s", i ? ", " : "", code(arena, names.items[i], false));
        const struct edit *edit =
            mutants ? matrix->mutants.items[places.items[i]].edits.items : NULL;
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
    const struct test *test = &admission->ranking->matrix->tests.items[t];
    const struct test_rank *ranked = &admission->ranking->ranks[t];
    struct comparison comparison = compare(admission, t);
    buffer_printf(text, "\n%s is **%s**. %s\n\n", code(arena, test->id, false),
                  is_refused(admission->ranking, t) ? "refused" : "admitted",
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
    add_names(text, admission, "Only it catches", comparison.only, true);
    if (comparison.new_catches.count > comparison.only.count)
        add_names(text, admission, "No current test catches", comparison.new_catches, true);
    if (!comparison.new_catches.count)
        buffer_add_text(text, "- It catches nothing that the current tests miss\n");
    add_names(text, admission, "It outranks", comparison.outranked, false);
    add_names(text, admission, "It could replace", comparison.replaced, false);
}

void admission_print_markdown(FILE *out, const struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct ids order = in_order(admission);
    fprintf(out, "### killrate: %s since %s\n", headline(admission),
            code(arena, admission->since, false));
    if (!order.count)
        return;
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

void admission_print_json(FILE *out, const struct admission *admission)
{
    struct json_writer json = { .file = out, .line_depth = 2 };
    struct ids order = in_order(admission);
    json_open(&json, NULL, '{');
    json_put_integer(&json, "format", JSON_FORMAT);
    json_put_text(&json, "since", admission->since);
    json_put_bool(&json, "admitted", !admission_refused(admission));
    json_open(&json, "tests", '[');
    for (size_t i = 0; i < order.count; i++) {
        uint32_t t = order.items[i];
        struct comparison comparison = compare(admission, t);
        json_open(&json, NULL, '{');
        matrix_json_test(&json, admission->ranking, t);
        json_put_bool(&json, "admitted", !is_refused(admission->ranking, t));
        json_put_strings(&json, "outranks", names_of(admission, comparison.outranked, false));
        json_put_strings(&json, "replaces", names_of(admission, comparison.replaced, false));
        json_put_strings(&json, "only_catches", names_of(admission, comparison.only, true));
        json_put_strings(&json, "new_catches", names_of(admission, comparison.new_catches, true));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
