#include "policy/apply.h"

#include <string.h>

#include "analysis/needed.h"
#include "base/file.h"
#include "policy/attic.h"
#include "policy/ledger.h"
#include "policy/reach_build.h"
#include "policy/staleness.h"

struct planner {
    struct arena *arena;
    const struct project *project;
    const struct application *application;
    const struct matrix *matrix;
    struct plan *plan;
    struct lists lists;
    struct ledger ledger;
    const char *owner;
    struct strings listed[TIER_COUNT];
    struct ids demoted;
    const char **needed;     /* as needed_reasons gives them */
    struct ids spared;       /* tests that stay in the gate only for such a reason */
    struct bytes properties; /* the bench's source, as the moves so far leave it */
    bool moved;
    size_t unmeasured; /* tests that stay in the gate although the keep list lacks them */
};

static void remark(struct planner *planner, const char *text)
{
    LIST_PUSH(planner->arena, &planner->plan->remarks, text);
}

static void act(struct planner *planner, const char *test, const char *to, const char *why)
{
    LIST_PUSH(planner->arena, &planner->plan->actions,
              (struct action){ test, tier_name(lists_tier(&planner->lists, test)), to, why });
}

/* An expired freeze is not renewed: its owner must decide. */
static bool freeze_test(struct planner *planner, const struct test *test, const char *reason,
                        struct error *err)
{
    struct arena *arena = planner->arena;
    const struct freeze *old = ledger_find(&planner->ledger, test->id);
    planner->plan->frozen++;
    if (old && old->expired)
        remark(planner, arena_printf(arena,
                                     "the freeze of '%s' has expired and the test is still %s; %s "
                                     "must fix it, or renew it with 'killrate freeze add'",
                                     test->id, reason, old->owner));
    if (old)
        return true;
    if (!planner->owner &&
        !freeze_owner(arena, planner->project, planner->application->owner, &planner->owner, err))
        return FAIL_WRAP(err, "cannot freeze '%s'", test->id);
    struct freeze freeze = {
        .test = test->id,
        .owner = planner->owner,
        .reason = arena_printf(arena, "%s - passed %u of %u clean runs", reason,
                               test->alone.passed + test->suite.passed,
                               test->alone.passed + test->suite.passed + test->alone.failed +
                                   test->suite.failed),
        .path = freeze_path(arena, planner->project, test->id),
        .opened = date_today(),
        .expires = date_today() + FREEZE_DAYS,
    };
    act(planner, test->id, "frozen",
        arena_printf(arena, "QUARANTINE (%s); owner %s, until %s", reason, freeze.owner,
                     date_text(arena, freeze.expires)));
    return batch_add_text(&planner->plan->batch, project_path(arena, planner->project, freeze.path),
                          freeze_text(arena, planner->project, &freeze), err);
}

/* Never a file that holds something else. */
static const char *attic_path(const struct planner *planner, const char *property,
                              struct bytes module)
{
    struct arena *arena = planner->arena;
    const char *path = arena_printf(arena, BENCH_ATTIC "/%s.py", property);
    for (int copy = 2; project_has(planner->project, path); copy++) {
        struct bytes there;
        struct error unread;
        if (file_read(arena, project_path(arena, planner->project, path), &there, &unread) &&
            text_equal(there.data, module.data))
            break;
        path = arena_printf(arena, BENCH_ATTIC "/%s_%d.py", property, copy);
    }
    return path;
}

/* `gone` tells whether the property is out of the bench afterwards. */
static bool move_property(struct planner *planner, const char *property, enum tier tier, bool *gone,
                          struct error *err)
{
    struct arena *arena = planner->arena;
    struct attic_move move;
    if (!attic_move(arena, planner->properties, property, &move, err))
        return false;
    bool shelved =
        move.result == ATTIC_ABSENT &&
        project_has(planner->project, arena_printf(arena, BENCH_ATTIC "/%s.py", property));
    *gone = shelved || (tier == TIER_ATTIC && move.result == ATTIC_MOVED);
    if (shelved && tier != TIER_ATTIC)
        remark(planner, arena_printf(arena, "'%s' is in " BENCH_ATTIC "/; to run it, move it back",
                                     property));
    if (tier == TIER_ATTIC && !*gone)
        remark(planner,
               arena_printf(arena,
                            "'%s' is only listed in attic.txt: other code in " BENCH_PROPERTIES
                            " uses or makes it",
                            property));
    if (!*gone || shelved)
        return true;
    const char *path = attic_path(planner, property, move.module);
    planner->properties = move.rest;
    planner->moved = true;
    act(planner, property, tier_name(TIER_ATTIC),
        arena_printf(arena, "TAUTOLOGY; moves to %s", path));
    return batch_add(&planner->plan->batch, project_path(arena, planner->project, path),
                     move.module, err);
}

/* A run on a part of the matrix is no news about a test that it did not get to. */
static enum tier tier_if_unmeasured(const struct matrix *matrix, const struct test *test,
                                    enum tier now)
{
    const struct run_facts *run = &matrix->run;
    return run->narrowed || run->left_out || matrix_is_partial(matrix) || test->unchanged
               ? now
               : TIER_GATE;
}

enum tier apply_tier(const struct ranking *ranking, const struct lists *lists, uint32_t t,
                     const struct ids *keep, bool is_needed)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    enum verdict verdict = ranking->ranks[t].judgement.verdict;
    enum tier now = lists_tier(lists, test->id);
    if (verdict == VERDICT_QUARANTINE)
        return now;
    if (is_needed || (keep && ids_contain(*keep, t)))
        return TIER_GATE;
    if (verdict == VERDICT_UNMEASURED)
        return tier_if_unmeasured(ranking->matrix, test, now);
    return verdict == VERDICT_TAUTOLOGY       ? TIER_ATTIC
           : verdict == VERDICT_DEFER || keep ? TIER_NIGHTLY
                                              : TIER_GATE;
}

/* Why the test goes to that tier. Counts those that stay in the gate without being chosen. */
static const char *explain_tier(struct planner *planner, uint32_t t, enum tier tier)
{
    const struct ids *keep = planner->application->keep;
    enum verdict verdict = planner->application->ranking->ranks[t].judgement.verdict;
    const char *name = verdict_name(verdict);
    if (verdict == VERDICT_QUARANTINE)
        return name;
    if (keep && ids_contain(*keep, t))
        return arena_printf(planner->arena, "%s; in the keep list", name);
    if (planner->needed[t]) {
        if (verdict != VERDICT_UNMEASURED && (verdict != VERDICT_KEEP || keep))
            LIST_PUSH(planner->arena, &planner->spared, t);
        return arena_printf(planner->arena, "%s, but %s", name, planner->needed[t]);
    }
    planner->unmeasured += verdict == VERDICT_UNMEASURED && keep && tier == TIER_GATE;
    return verdict == VERDICT_KEEP && keep ? "KEEP; not in the keep list" : name;
}

static bool place_test(struct planner *planner, uint32_t t, struct error *err)
{
    const struct test *test = &planner->matrix->tests.items[t];
    struct judgement judgement = planner->application->ranking->ranks[t].judgement;
    enum tier tier = apply_tier(planner->application->ranking, &planner->lists, t,
                                planner->application->keep, planner->needed[t]);
    const char *why = explain_tier(planner, t, tier);
    bool frozen = judgement.verdict == VERDICT_QUARANTINE, gone = false;
    if (!frozen && ledger_find(&planner->ledger, test->id))
        remark(planner,
               arena_printf(planner->arena,
                            "the freeze of '%s' has expired; end it with 'killrate freeze lift'",
                            test->id));
    if (frozen ? !freeze_test(planner, test, judgement.reason, err)
               : planner->properties.data && !move_property(planner, test->id, tier, &gone, err))
        return false;
    planner->plan->tier_counts[gone ? TIER_ATTIC : tier] += !frozen;
    if (gone)
        return true;
    if (tier != lists_tier(&planner->lists, test->id))
        act(planner, test->id, tier_name(tier), why);
    LIST_PUSH(planner->arena, &planner->listed[tier], test->id);
    if (tier != TIER_GATE)
        LIST_PUSH(planner->arena, &planner->demoted, t);
    return true;
}

/* A listed test that the matrix lacks is gone, unless the run left out its whole file. */
static void place_strangers(struct planner *planner)
{
    const struct matrix *matrix = planner->matrix;
    struct map measured = { 0 };
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            map_put(planner->arena, &measured, matrix->tests.items[t].file, 0);
    for (enum tier tier = TIER_NIGHTLY; tier < TIER_COUNT; tier++)
        for (size_t i = 0; i < planner->lists.listed[tier].entries.count; i++) {
            const struct keep_entry *entry = &planner->lists.listed[tier].entries.items[i];
            const char *end = strstr(entry->id, "::");
            if (keep_entry_find(entry, &matrix->test_ids) != NOT_FOUND)
                continue;
            const char *file =
                end ? arena_copy(planner->arena, entry->id, (size_t)(end - entry->id)) : NULL;
            if (file && map_get(&measured, file) == NOT_FOUND &&
                project_has(planner->project, file))
                LIST_PUSH(planner->arena, &planner->listed[tier], entry->id);
            else
                act(planner, entry->id, "gone", "the run found no such test");
        }
}

static void add_remarks(struct planner *planner)
{
    if (planner->matrix->run.imported)
        remark(planner, "the matrix was imported, so nothing shows that it fits this code");
    if (planner->unmeasured)
        remark(planner, arena_printf(planner->arena,
                                     "the gate also keeps %zu UNMEASURED test%s, which the keep "
                                     "list lacks",
                                     planner->unmeasured, text_plural(planner->unmeasured)));
    if (planner->spared.count)
        remark(
            planner,
            arena_printf(
                planner->arena,
                "the gate also keeps %zu test%s that cannot be left out safely, such as '%s': %s",
                planner->spared.count, text_plural(planner->spared.count),
                planner->matrix->tests.items[*planner->spared.items].id,
                planner->needed[*planner->spared.items]));
    if (!planner->plan->tier_counts[TIER_GATE])
        remark(planner, "no test is left in the gate, so 'killrate gate' will fail");
}

bool apply_plan(struct arena *arena, const struct application *application, struct plan *plan,
                struct error *err)
{
    const struct project *project = application->project;
    const struct ranking *ranking = application->ranking;
    const char *bench = project_path(arena, project, BENCH_PROPERTIES);
    struct batch *batch = &plan->batch;
    struct planner planner = { .arena = arena,
                               .project = project,
                               .application = application,
                               .matrix = ranking->matrix,
                               .needed = needed_reasons(arena, ranking->matrix),
                               .plan = plan };
    *plan = (struct plan){ .batch = { .arena = arena } };
    for (size_t i = 0; i < application->unfit.count; i++)
        planner.needed[application->unfit.items[i]] =
            "its imported name fits no one test of the runner";
    bool ok = staleness_check(arena, project, planner.matrix, application->store, err) &&
              lists_load(arena, project, &planner.lists, err) &&
              ledger_load(arena, project, &planner.ledger, err) &&
              (!project->bench || !text_equal(planner.matrix->run.runner, "properties") ||
               file_read(arena, bench, &planner.properties, err));
    for (size_t i = 0; ok && i < ranking->order.count; i++)
        ok = place_test(&planner, ranking->order.items[i], err);
    if (!ok)
        return false;
    place_strangers(&planner);
    add_remarks(&planner);
    struct ids unknown;
    ok = reach_build(
        batch,
        (struct reach_source){ project, application->settings, planner.matrix, planner.demoted },
        &unknown, err);
    if (unknown.count && unknown.count == planner.demoted.count &&
        !text_equal(planner.matrix->run.runner, "command"))
        remark(&planner, "the reach of the demoted tests is not known, so 'gate --since' runs them "
                         "all until 'killrate reach' has traced them");
    for (enum tier tier = TIER_NIGHTLY; ok && tier < TIER_COUNT; tier++)
        ok = lists_write(batch, project, &planner.lists, tier, planner.listed[tier], err);
    /* The bench comes last: even a power cut then leaves each property in some file. */
    return ok && (!planner.moved || (staleness_excuse(batch, planner.matrix, application->store,
                                                      BENCH_PROPERTIES, planner.properties, err) &&
                                     batch_add(batch, bench, planner.properties, err)));
}
