#include "report/page.h"

#include <assert.h>
#include <string.h>

#include "analysis/holdout.h"
#include "base/embedded.h"
#include "report/heat_map.h"
#include "report/page_evidence.h"

enum {
    DATA_BYTES = 13000000,
    EVIDENCE_ENTRIES = 2000000, /* shared out among the tests and mutants at the first try */
    SHORTEST_LIST = 2,
    CURVE_POINTS = 101,
};

/* What does not depend on how short the lists must be. */
struct page {
    const struct overview *overview;
    const char *project;
    long today;
    struct curve_point *curve; /* NULL where the run is no grounds for a gate, or is partial */
    struct heat_map heat;
    struct page_evidence *evidence;
};

static void put_ids(struct json_writer *out, const char *key, struct ids ids)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < ids.count; i++)
        json_put_integer(out, NULL, ids.items[i]);
    json_close(out, ']');
}

static void put_curve(struct json_writer *out, const struct page *page)
{
    const struct proposal *proposal = page->overview->assessment->proposal;
    json_put_number(out, "list_budget", proposal->goal.limit, 3);
    json_open(out, "curve", '[');
    for (size_t i = 0; page->curve && i < CURVE_POINTS; i++) {
        struct curve_point point = page->curve[i];
        json_open(out, NULL, '{');
        json_put_number(out, "cost", point.cost, 6);
        json_put_number(out, "held_out", point.held_out * 100, 2);
        json_put_number(out, "in_sight", point.in_sight * 100, 2);
        json_put_number(out, "random", point.random.mean * 100, 2);
        json_put_number(out, "low", point.random.low * 100, 2);
        json_put_number(out, "high", point.random.high * 100, 2);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_heat(struct json_writer *out, const struct heat_map *heat)
{
    json_open(out, "heat", '{');
    put_ids(out, "tests", heat->similarity.tests);
    put_ids(out, "mutants", heat->similarity.mutants);
    json_put_integer(out, "tests_per_row", (long long)heat->tests_per_row);
    json_put_integer(out, "mutants_per_column", (long long)heat->mutants_per_column);
    json_put_integer(out, "load_errors", (long long)heat->similarity.load_errors);
    json_put_strings(out, "rows", heat->rows);
    json_open(out, "twins", '[');
    for (size_t i = 0; i < heat->similarity.twins.count; i++)
        put_ids(out, NULL, heat->similarity.twins.items[i]);
    json_close(out, ']');
    json_close(out, '}');
}

static void put_survivors(struct json_writer *out, const struct survivors *survivors)
{
    json_open(out, "survivors", '[');
    for (size_t i = 0; i < survivors->groups.count; i++) {
        const struct survivor_group *group = &survivors->groups.items[i];
        json_open(out, NULL, '{');
        json_put_text(out, "file", group->file);
        json_put_text(out, "function", group->function);
        json_put_integer(out, "tried", (long long)group->tried);
        json_put_bool(out, "unchecked", survivor_group_is_unchecked(group));
        put_ids(out, "mutants", group->mutants);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_freezes(struct arena *arena, struct json_writer *out, const struct page *page)
{
    json_open(out, "freezes", '[');
    for (size_t i = 0; i < page->overview->assessment->ledger.freezes.count; i++) {
        const struct freeze *freeze = &page->overview->assessment->ledger.freezes.items[i];
        json_open(out, NULL, '{');
        json_put_text(out, "test", freeze->test);
        json_put_text(out, "owner", freeze->owner);
        json_put_text(out, "reason", freeze->reason);
        json_put_text(out, "expires", date_text(arena, freeze->expires));
        json_put_integer(out, "days_left", freeze->expires - page->today);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static const char *about_run(struct arena *arena, const struct run_facts *run)
{
    return arena_printf(arena, "%s %s%s%.10s", run->imported ? "imported from" : "measured with",
                        run->runner, run->started ? " on " : "", run->started ? run->started : "");
}

/* Inside a script element "</script" and "<!--" are markup, even within a JSON string. */
static void add_data(struct arena *arena, struct buffer *html, const struct page *page,
                     size_t limit)
{
    const struct ranking *ranking = page->overview->assessment->ranking;
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "project", page->project);
    json_put_text(&out, "about", about_run(arena, &ranking->matrix->run));
    json_put_bool(&out, "timed", ranking->matrix->run.timed);
    json_put_bool(&out, "partial", matrix_is_partial(ranking->matrix));
    json_put_number(&out, "budget_ms", ranking->budget_ms, 3);
    overview_json(&out, page->overview);
    put_curve(&out, page);
    put_heat(&out, &page->heat);
    put_survivors(&out, &page->overview->survivors);
    put_freezes(arena, &out, page);
    page_evidence_write(&out, page->evidence, limit);
    json_close(&out, '}');
    for (const char *at = buffer_text(&out.text); *at;) {
        size_t plain = strcspn(at, "<");
        buffer_add(html, at, plain);
        buffer_add_text(html, at[plain] ? "\\u003c" : "");
        at += plain + (at[plain] != '\0');
    }
    buffer_free(&out.text);
}

/* For a viewer that runs no scripts. */
static void add_plain_answer(struct arena *arena, struct buffer *html,
                             const struct overview *overview)
{
    struct strings lines = { 0 };
    strings_add(arena, &lines, overview->headline, "", NULL);
    const struct statements parts[] = { overview->trust, overview->steps, overview->actions };
    for (size_t p = 0; p < COUNT_OF(parts); p++)
        for (size_t i = 0; i < parts[p].count; i++)
            strings_add(arena, &lines, parts[p].items[i].title, parts[p].items[i].text, "", NULL);
    for (const char *at = strings_join(arena, lines, "\n"); *at; at++)
        buffer_printf(html, strchr("<&", *at) ? "&#%d;" : "%c", *at);
}

/* Copies the frame up to `slot`, and returns what follows it. */
static const char *add_frame(struct buffer *html, const char *frame, const char *slot)
{
    const char *found = strstr(frame, slot);
    assert(found);
    buffer_add(html, frame, (size_t)(found - frame));
    return found + strlen(slot);
}

struct bytes page_render(struct arena *arena, const struct overview *overview, const char *project,
                         long today)
{
    const struct ranking *ranking = overview->assessment->ranking;
    size_t rows = ranking->matrix->tests.count + ranking->matrix->mutants.count;
    size_t limit = EVIDENCE_ENTRIES / (rows + 1) + SHORTEST_LIST;
    struct page page = { .overview = overview,
                         .project = project,
                         .today = today,
                         .heat = heat_map_new(arena, ranking),
                         .evidence = page_evidence_gather(arena, overview->assessment, limit) };
    if (!overview->assessment->doubts.objection.cause && !matrix_is_partial(ranking->matrix))
        page.curve = holdout_curve(arena, overview->assessment->proposal->selector, CURVE_POINTS);

    struct buffer html = { 0 };
    const char *frame = add_frame(&html, embedded_get("page/page.html").data, "{{plain}}");
    add_plain_answer(arena, &html, overview);
    frame = add_frame(&html, frame, "{{data}}");
    for (size_t start = html.size;; limit /= 2) {
        html.size = start;
        add_data(arena, &html, &page, limit);
        if (html.size - start <= DATA_BYTES || limit / 2 < SHORTEST_LIST)
            break;
    }
    buffer_add_text(&html, frame);
    size_t size = html.size;
    return (struct bytes){ buffer_finish(&html, arena), size };
}
