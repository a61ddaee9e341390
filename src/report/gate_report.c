#include "report/gate_report.h"

#include "base/shell.h"
#include "report/matrix_json.h"

enum { SHOWN_ADDITIONS = 10, SHOWN_EXAMPLES = 3 };

typedef bool listed_filter(const struct listed *test);

static bool is_added(const struct listed *test)
{
    return test->reason != NULL;
}

static bool is_demoted_and_out(const struct listed *test)
{
    return test->fate == FATE_LEFT_OUT && test->tier != TIER_GATE;
}

static bool is_frozen_and_out(const struct listed *test)
{
    return test->fate == FATE_LEFT_OUT && test->tier == TIER_GATE;
}

static bool is_unmatched(const struct listed *test)
{
    return !test->reason && test->fate == FATE_UNMATCHED;
}

static bool runs_unwanted(const struct listed *test)
{
    return !test->reason && test->fate >= FATE_RUNS;
}

static bool is_missed(const struct listed *test)
{
    return test->reason && test->fate == FATE_FAILED;
}

static struct strings ids_where(const struct gate_choice *choice, listed_filter *wanted)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < choice->listed.count; i++)
        if (wanted(&choice->listed.items[i]))
            LIST_PUSH(choice->arena, &ids, choice->listed.items[i].entry.id);
    return ids;
}

void gate_report_additions(struct gate_report report, struct progress *progress)
{
    const struct gate_choice *choice = report.choice;
    const struct reach_file *reach = &choice->affected.reach;
    size_t count = 0;
    for (size_t i = 0; !report.nightly && i < choice->listed.count; i++) {
        const struct listed *test = &choice->listed.items[i];
        if (test->reason && count++ < SHOWN_ADDITIONS)
            progress_note(progress, "adding %s: %s", test->entry.id, test->reason);
    }
    if (count > SHOWN_ADDITIONS)
        progress_note(progress, "adding %zu more demoted tests; --list --why gives each reason",
                      count - SHOWN_ADDITIONS);
    if (count && (choice->affected.outdated || reach->is_format_1 || !reach->tests.count))
        progress_note(progress, "fewer would run with fresh reach: run 'killrate reach'");
}

static void warn_of(struct gate_report report, struct progress *progress, listed_filter *wanted,
                    const char *what, const char *advice)
{
    struct strings ids = ids_where(report.choice, wanted), shown = ids;
    shown.count = ids.count < SHOWN_EXAMPLES ? ids.count : SHOWN_EXAMPLES;
    if (ids.count)
        progress_warn(progress, "%zu demoted or frozen id%s %s: '%s'%s; %s", ids.count,
                      text_plural(ids.count), what,
                      strings_join(report.choice->arena, shown, "', '"),
                      shown.count < ids.count ? " and more" : "", advice);
}

void gate_report_outcome(struct gate_report report, struct progress *progress)
{
    const struct gate_choice *choice = report.choice;
    const struct gate_result *result = report.result;
    struct strings missed = ids_where(choice, is_missed);
    for (size_t i = 0; report.nightly && i < missed.count; i++)
        progress_warn(progress,
                      "the plain gate would have missed this failure of a demoted test; bring it "
                      "back with: killrate promote %s",
                      shell_quote(choice->arena, missed.items[i]));
    if (result->cut_short)
        progress_warn(progress, "a process ended before its tests did, so some may not have run");
    if (result->unseen) {
        progress_warn(progress, "the test command started no runner that killrate can follow, so "
                                "no test was counted or left out");
        return;
    }
    /* A command that fails may stop before it has come upon every test. */
    if (result->green)
        warn_of(report, progress, is_unmatched, "matched no test",
                "'killrate apply' drops those that are gone");
    warn_of(report, progress, runs_unwanted, "cannot be left out by this runner", "such tests run");
    progress_note(progress, "gate: %zu test%s; %zu demoted and %zu frozen are left out",
                  result->tests.count, text_plural(result->tests.count),
                  ids_where(choice, is_demoted_and_out).count,
                  ids_where(choice, is_frozen_and_out).count);
}

static void add_with_reason(struct arena *arena, struct buffer *text, const char *id,
                            const char *reason)
{
    keep_list_add(text, id);
    text->size--;
    buffer_printf(text, "  # %s\n", text_printable(arena, reason));
}

void gate_report_list(struct gate_report report, bool why, FILE *out)
{
    const struct gate_choice *choice = report.choice;
    struct buffer text = { 0 };
    struct map places = { 0 };
    for (uint32_t i = 0; i < choice->listed.count; i++)
        map_put(choice->arena, &places, choice->listed.items[i].entry.id, i);
    for (size_t i = 0; i < report.result->tests.count; i++) {
        const char *id = report.result->tests.items[i];
        uint32_t place = map_get(&places, id);
        const char *reason =
            place == NOT_FOUND ? "it is not demoted" : choice->listed.items[place].reason;
        if (why)
            add_with_reason(choice->arena, &text, id, reason ? reason : "it cannot be left out");
        else
            keep_list_add(&text, id);
    }
    for (size_t i = 0; why && i < choice->listed.count; i++) {
        const struct listed *test = &choice->listed.items[i];
        if (test->fate != FATE_LEFT_OUT)
            continue;
        buffer_add_text(&text, "# ");
        add_with_reason(
            choice->arena, &text, test->entry.id,
            test->tier == TIER_GATE
                ? "left out: it is frozen"
                : arena_printf(choice->arena, "left out: it is in %s.txt", tier_name(test->tier)));
    }
    fputs(buffer_text(&text), out);
    buffer_free(&text);
}

void gate_report_json(struct gate_report report, FILE *file)
{
    const struct gate_choice *choice = report.choice;
    const struct gate_result *result = report.result;
    const struct strings none = { 0 };
    struct json_writer out = { .file = file, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_strings(&out, "tests", result->tests);
    json_put_strings(&out, "recalled", report.nightly ? none : ids_where(choice, is_added));
    json_open(&out, "reasons", '{');
    for (size_t i = 0; !report.nightly && i < choice->listed.count; i++)
        if (choice->listed.items[i].reason)
            json_put_text(&out, choice->listed.items[i].entry.id, choice->listed.items[i].reason);
    json_close(&out, '}');
    json_put_integer(&out, "demoted", (long long)ids_where(choice, is_demoted_and_out).count);
    json_put_integer(&out, "frozen", (long long)ids_where(choice, is_frozen_and_out).count);
    json_put_strings(&out, "unmatched", ids_where(choice, is_unmatched));
    json_put_strings(&out, "unloaded", result->unloaded);
    json_put_strings(&out, "failed", result->green ? none : result->failed);
    json_put_strings(&out, "failed_demoted", ids_where(choice, is_missed));
    if (choice->request.aim != GATE_RUN)
        json_put_null(&out, "green");
    else
        json_put_bool(&out, "green", result->green && (result->tests.count || result->unseen));
    json_close(&out, '}');
}
