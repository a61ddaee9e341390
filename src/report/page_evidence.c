#include "report/page_evidence.h"

#include <math.h>
#include <string.h>

#include "analysis/survivors.h"
#include "model/edits.h"
#include "report/findings.h"
#include "report/matrix_json.h"
#include "report/mutant_table.h"

/* Source text is cut to this many bytes for each entry that the limit allows. */
enum { BYTES_PER_ENTRY = 40 };

struct excerpt {
    size_t whole_count;
    struct ids entries; /* place * OUTCOME_COUNT + outcome */
};

struct page_evidence {
    const struct assessment *assessment;
    const struct ranking *ranking;
    struct ids untraced;        /* the tests that may reach any mutant */
    struct excerpt *of_tests;   /* FINDING_COUNT for each */
    struct excerpt *of_mutants; /* WITNESSES_COUNT for each */
};

/* Texts that many rows share are written once. */
struct phrases {
    struct map places;
    struct strings all;
};

struct writing {
    struct arena *arena;
    struct json_writer *out;
    const struct page_evidence *evidence;
    size_t limit;
    struct phrases advice, origins;
};

static void excerpt_add(struct arena *arena, struct excerpt *excerpt, size_t limit, uint32_t place,
                        enum outcome outcome)
{
    if (excerpt->whole_count++ < limit)
        LIST_PUSH(arena, &excerpt->entries, place * OUTCOME_COUNT + outcome);
}

static void gather_mutant(struct arena *arena, struct page_evidence *evidence, uint32_t m,
                          size_t limit)
{
    const struct matrix *matrix = evidence->ranking->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    struct arena *scratch = arena_new();
    struct bitset concerned = bitset_new(scratch, matrix->tests.count);
    bitset_add_all(concerned, mutant->reached);
    for (enum witnesses kind = 0; kind < WITNESSES_COUNT; kind++) {
        struct ids tests = witnesses_of(scratch, mutant, kind);
        bitset_add_all(concerned, tests);
        for (size_t i = 0; i < tests.count; i++)
            excerpt_add(arena, &evidence->of_mutants[(size_t)m * WITNESSES_COUNT + kind], limit,
                        tests.items[i], row_outcome(&mutant->row, tests.items[i]));
    }
    if (!mutant->row.complete && !mutant->rejection)
        bitset_add_all(concerned, evidence->untraced);
    struct ids tests = bitset_ids(scratch, concerned);
    for (size_t i = 0; i < tests.count; i++) {
        uint32_t t = tests.items[i];
        enum finding finding = finding_of(evidence->ranking, t, m);
        if (finding != FINDING_COUNT)
            excerpt_add(arena, &evidence->of_tests[(size_t)t * FINDING_COUNT + finding], limit, m,
                        row_outcome(&mutant->row, t));
    }
    arena_free(scratch);
}

struct page_evidence *page_evidence_gather(struct arena *arena, const struct assessment *assessment,
                                           size_t limit)
{
    const struct ranking *ranking = assessment->ranking;
    size_t tests = ranking->matrix->tests.count, mutants = ranking->matrix->mutants.count;
    struct page_evidence *evidence = ARENA_NEW(arena, struct page_evidence);
    evidence->assessment = assessment;
    evidence->ranking = ranking;
    for (uint32_t t = 0; t < tests; t++)
        if (!ranking->matrix->tests.items[t].traced)
            LIST_PUSH(arena, &evidence->untraced, t);
    evidence->of_tests = ARENA_ARRAY(arena, struct excerpt, tests * FINDING_COUNT);
    evidence->of_mutants = ARENA_ARRAY(arena, struct excerpt, mutants * WITNESSES_COUNT);
    for (uint32_t m = 0; m < mutants; m++)
        gather_mutant(arena, evidence, m, limit);
    return evidence;
}

static void put_phrase(struct writing *writing, const char *key, struct phrases *phrases,
                       const char *text)
{
    if (map_get(&phrases->places, text) == NOT_FOUND) {
        map_put(writing->arena, &phrases->places, text, (uint32_t)phrases->all.count);
        LIST_PUSH(writing->arena, &phrases->all, text);
    }
    json_put_integer(writing->out, key, map_get(&phrases->places, text));
}

static void put_lists(const struct writing *writing, const struct excerpt *lists, size_t count)
{
    json_open(writing->out, "lists", '[');
    for (const struct excerpt *list = lists; list < lists + count; list++) {
        json_open(writing->out, NULL, '[');
        json_put_integer(writing->out, NULL, (long long)list->whole_count);
        for (size_t i = 0; i < list->entries.count && i < writing->limit; i++)
            json_put_integer(writing->out, NULL, list->entries.items[i]);
        json_close(writing->out, ']');
    }
    json_close(writing->out, ']');
}

/* As much of the text as `*room` allows, which shrinks by what was taken. */
static const char *fitted(struct arena *arena, const char *text, size_t *room)
{
    size_t size = strnlen(text, *room);
    while ((text[size] & 0xc0) == 0x80)
        size++;
    *room -= size < *room ? size + 1 : *room;
    return text[size] ? arena_printf(arena, "%.*s...", (int)size, text) : text;
}

static void put_short_text(const struct writing *writing, const char *key, const char *text)
{
    size_t room = writing->limit * BYTES_PER_ENTRY;
    json_put_text(writing->out, key, fitted(writing->arena, text, &room));
}

static void put_clean_runs(const struct writing *writing, const struct test *test)
{
    const struct tally tallies[] = { test->alone, test->suite };
    json_open(writing->out, "clean", '[');
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        json_put_integer(writing->out, NULL, tallies[i].failed);
        json_put_integer(writing->out, NULL,
                         tallies[i].passed + tallies[i].failed + tallies[i].skipped);
    }
    json_close(writing->out, ']');
}

static void put_test(struct writing *writing, uint32_t t)
{
    struct json_writer *out = writing->out;
    const struct ranking *ranking = writing->evidence->ranking;
    const struct assessment *assessment = writing->evidence->assessment;
    const struct test *test = &ranking->matrix->tests.items[t];
    json_open(out, NULL, '{');
    matrix_json_test(out, ranking, t);
    put_phrase(writing, "advice", &writing->advice,
               assessment_advice(writing->arena, assessment, t));
    if (assessment_proposes(assessment))
        json_put_text(out, "gate", placement_name(assessment->proposal->placements[t]));
    const char *freeze = assessment_freeze(writing->arena, assessment, t);
    if (freeze)
        json_put_text(out, "freeze", freeze);
    if (!isnan(test_pass_share(test)))
        put_clean_runs(writing, test);
    if (test->clean_outcome)
        put_short_text(writing, "failure", test_clean_failure(writing->arena, test));
    if (ranking->ranks[t].covered_by != NOT_FOUND)
        json_put_integer(out, "cover", ranking->ranks[t].covered_by);
    if (!ranking->catches.votes[t])
        json_put_bool(out, "no_vote", true);
    put_lists(writing, &writing->evidence->of_tests[(size_t)t * FINDING_COUNT], FINDING_COUNT);
    json_close(out, '}');
}

static void put_lines(const struct writing *writing, const char *key, struct strings lines,
                      size_t *room)
{
    size_t shown = 0;
    json_open(writing->out, key, '[');
    while (shown < lines.count && *room)
        json_put_text(writing->out, NULL, fitted(writing->arena, lines.items[shown++], room));
    if (shown < lines.count)
        json_put_text(writing->out, NULL,
                      arena_printf(writing->arena, "... %zu more", lines.count - shown));
    json_close(writing->out, ']');
}

static void put_diff(const struct writing *writing, struct edits edits)
{
    const struct matrix *matrix = writing->evidence->ranking->matrix;
    size_t before_room = writing->limit * BYTES_PER_ENTRY, after_room = before_room;
    json_open(writing->out, "diff", '[');
    for (size_t i = 0; i < edits.count; i++) {
        struct edit_lines lines = edit_lines(writing->arena, matrix, edits.items[i]);
        json_open(writing->out, NULL, '{');
        json_put_text(writing->out, "file", matrix->files.items[edits.items[i].file].path);
        json_put_integer(writing->out, "line", lines.first);
        put_lines(writing, "before", lines.before, &before_room);
        put_lines(writing, "after", lines.after, &after_room);
        json_close(writing->out, '}');
    }
    json_close(writing->out, ']');
}

static void put_mutant(struct writing *writing, uint32_t m)
{
    struct json_writer *out = writing->out;
    const struct ranking *ranking = writing->evidence->ranking;
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    json_open(out, NULL, '{');
    json_put_text(out, "id", mutant->id);
    json_put_text(out, "status", status_name(ranking->catches.status[m]));
    json_put_text(out, "class", mutant->class);
    put_phrase(writing, "origin", &writing->origins, mutant_background(writing->arena, mutant));
    enum survivor_kind kind = survivor_kind(ranking, m);
    if (kind != SURVIVOR_KIND_COUNT)
        json_put_text(out, "kind", survivor_kind_name(kind));
    const char *reason = mutant_reason(ranking, m);
    if (reason)
        put_short_text(writing, "reason", reason);
    json_put_text(out, "change", mutant_change(writing->arena, ranking->matrix, mutant));
    put_diff(writing, mutant->edits);
    put_lists(writing, &writing->evidence->of_mutants[(size_t)m * WITNESSES_COUNT],
              WITNESSES_COUNT);
    json_close(out, '}');
}

static void put_names(struct json_writer *out)
{
    json_open(out, "outcomes", '[');
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_put_text(out, NULL, outcome_name(outcome));
    json_close(out, ']');
    json_open(out, "test_lists", '[');
    for (enum finding finding = 0; finding < FINDING_COUNT; finding++)
        json_put_text(out, NULL, finding_title(finding));
    json_close(out, ']');
    json_open(out, "mutant_lists", '[');
    for (enum witnesses kind = 0; kind < WITNESSES_COUNT; kind++)
        json_put_text(out, NULL, witnesses_title(kind));
    json_close(out, ']');
}

void page_evidence_write(struct json_writer *out, const struct page_evidence *evidence,
                         size_t limit)
{
    const struct matrix *matrix = evidence->ranking->matrix;
    struct writing writing = {
        .arena = arena_new(), .out = out, .evidence = evidence, .limit = limit
    };
    put_names(out);
    json_open(out, "tests", '[');
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        put_test(&writing, t);
    json_close(out, ']');
    json_open(out, "mutants", '[');
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        put_mutant(&writing, m);
    json_close(out, ']');
    json_put_strings(out, "advice", writing.advice.all);
    json_put_strings(out, "origins", writing.origins.all);
    arena_free(writing.arena);
}
