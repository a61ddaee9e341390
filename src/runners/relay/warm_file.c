/* A warm process carries state from one test to the next, and no fork undoes that. So a result
 * stands only on these terms, and otherwise the test moves one step down:
 *
 *   1. In the file as it is loaded. No earlier test on the mutant may have changed a variable of
 *      its file. A pass must have visited the mutant's site, and not be of a test that looks at
 *      what its file keeps. A red test must then pass on clean code. Right after that it must be
 *      red again, unless it has been so before, and nothing shows that state was left behind.
 *   2. With the file and the project's code loaded anew. A red test must then pass on clean code.
 *   3. The same after a restart, which gives all the isolation that the runner has.
 *   4. In a new process, with the mutant on disk.
 *
 * Where the runner has several configurations for the file, a test is green if it is so in each. */
#include "runners/relay/warm_file.h"

#include <math.h>

/* Where the hooks that a file's tests share take longer, its red tests are checked together. */
enum { HEAVY_HOOKS_MS = 50 };
/* A test is trusted once it has been red again this often. */
enum { RED_CHECKS = 2 };

static struct ids one(const uint32_t *place)
{
    return (struct ids){ (uint32_t *)place, 1, 0 };
}

static bool run(struct file_job *work, struct ids places, struct pass *pass, struct error *err)
{
    pass->job = work->job;
    pass->process = work->process;
    pass->file = work->file;
    pass->places = places;
    pass->restart = work->restart;
    bool ok = pass_run(work->warm, work->arena, pass, err);
    const struct result_tracker *tracker = &pass->session.tracker;
    work->is_last |= tracker->done && !(tracker->marks & (MARK_MORE | MARK_REFUSED));
    return ok;
}

static struct entry *entry_at(const struct pass *pass, size_t i)
{
    return &pass->session.tracker.entries.items[i];
}

static bool is_green(const struct entry *entry)
{
    return entry->outcome == OUTCOME_PASS || entry->outcome == OUTCOME_SKIP;
}

static bool all_green(const struct pass *pass)
{
    for (size_t i = 0; i < pass->places.count; i++)
        if (!is_green(entry_at(pass, i)))
            return false;
    return true;
}

static bool is_stale(const struct file_job *work, const struct pass *pass)
{
    return !work->restart && pass->session.tracker.marks & MARK_STALE;
}

static void keep_waiting(struct file_job *work, uint32_t place, struct event result)
{
    if (!work->green)
        work->green = ARENA_ARRAY(work->arena, struct event, work->job->tests.count);
    work->green[place] = result;
    LIST_PUSH(work->arena, &work->waiting, place);
}

/* A red result on a mutant has passed its control by now. */
static void report(struct file_job *work, uint32_t place, const struct entry *entry, bool alone)
{
    struct event result = { .kind = EVENT_RESULT,
                            .test = entry->test,
                            .outcome = entry->outcome,
                            .ms = entry->ms,
                            .alone = alone,
                            .long_limit = true,
                            .shared_failure = entry->shared_failure && alone,
                            .detail = entry->detail };
    if (work->process->configuration && is_green(entry)) {
        const struct event *before = &work->green[place];
        result.outcome = outcome_merge(before->outcome, result.outcome);
        result.ms = isnan(result.ms) ? before->ms : result.ms + fmax(0, before->ms);
        result.alone &= before->alone;
    }
    if (is_green(entry) && !work->is_last)
        keep_waiting(work, place, result);
    else
        job_report(work->job, result);
    if (work->job->mutant && outcome_catches(entry->outcome))
        job_report(work->job, (struct event){ .kind = EVENT_CONTROL, .test = entry->test });
}

static void report_pass(struct file_job *work, const struct pass *pass, bool alone)
{
    if (pass->trace)
        pass_report_trace(work->warm, pass);
    for (size_t i = 0; i < pass->places.count; i++)
        report(work, pass->places.items[i], entry_at(pass, i), alone);
}

static void add_all(struct file_job *work, struct ids *list, struct ids places)
{
    for (size_t i = 0; i < places.count; i++)
        LIST_PUSH(work->arena, list, places.items[i]);
}

static void note_file(const struct file_job *work, struct map *files)
{
    struct arena *arena = work->warm->worker->arena;
    if (map_get(files, work->file) == NOT_FOUND)
        map_put(arena, files, arena_strdup(arena, work->file), 0);
}

/* One red test among green ones may only need to be alone. */
static void note_never_green(const struct file_job *work, const struct pass *pass)
{
    struct warm *warm = work->warm;
    const struct message *broken = &pass->session.tracker.broken;
    for (size_t i = 0; i < pass->places.count; i++)
        if (is_green(entry_at(pass, i)))
            return;
    for (size_t i = 0; i < pass->places.count; i++)
        ids_insert(warm->worker->arena, &warm->never_green,
                   work->job->tests.items[pass->places.items[i]]);
    if (broken->file && work->job->kind == JOB_SUITE)
        progress_warn(warm->worker->suite->progress,
                      "'%s' does not load on the switched build, so its tests get new processes, "
                      "which is slow: %s",
                      work->file, failure_detail(work->arena, &broken->failure));
}

/* Runs the tests on clean code after a new load, and takes step 3 if they need it. `green` says
 * whether they passed in the end. */
static bool load_clean(struct file_job *work, struct ids places, struct pass *pass, bool *green,
                       struct error *err)
{
    pass->fresh = true;
    if (!run(work, places, pass, err))
        return false;
    *green = all_green(pass) && !is_stale(work, pass);
    if (*green || work->restart || pass->session.tracker.marks & MARK_REFUSED)
        return true;
    if (!(pass->session.tracker.marks & MARK_FIRST) || is_stale(work, pass)) {
        work->restart = true;
        if (!run(work, places, pass, err))
            return false;
        work->restart = *green = all_green(pass);
    }
    if (*green)
        note_file(work, &work->warm->restarting);
    else
        note_never_green(work, pass);
    return true;
}

static uint8_t *red_checks_of(const struct file_job *work, uint32_t place)
{
    struct warm *warm = work->warm;
    if (!warm->red_checks)
        warm->red_checks =
            ARENA_ARRAY(warm->worker->arena, uint8_t, warm->worker->suite->matrix->tests.count);
    return &warm->red_checks[work->job->tests.items[place]];
}

/* Runs tests that were not green at `first` on clean code, and then on the mutant again. */
static bool repeat_red(struct file_job *work, struct ids places, const struct pass *first,
                       bool *spoilt, struct error *err)
{
    struct pass control = { .fresh = *spoilt }, again = { .mutated = true };
    if (!run(work, places, &control, err))
        return false;
    *spoilt = !all_green(&control);
    if (!*spoilt && !run(work, places, &again, err))
        return false;
    for (size_t i = 0; i < places.count; i++) {
        enum outcome before = entry_at(first, ids_find(first->places, places.items[i]))->outcome;
        const struct entry *entry = *spoilt ? NULL : entry_at(&again, i);
        uint8_t *checks = red_checks_of(work, places.items[i]);
        if (entry && entry->outcome != OUTCOME_UNKNOWN && !entry->unvisited &&
            (!before || outcomes_agree(before, entry->outcome))) {
            report(work, places.items[i], entry, false);
            *checks += before && *checks < RED_CHECKS;
        } else {
            LIST_PUSH(work->arena, &work->reloaded, places.items[i]);
            note_file(work, &work->warm->leaking);
        }
    }
    return true;
}

/* The last run on clean code undoes what it can of the red ones, for the next mutant. */
static bool check_red(struct file_job *work, struct ids red, const struct pass *first,
                      struct error *err)
{
    const struct result_tracker *tracker = &first->session.tracker;
    struct pass control = { 0 };
    struct ids doubted = { 0 };
    bool tidy = tracker->done && !(tracker->marks & MARK_CHANGED) &&
                map_get(&work->warm->leaking, work->file) == NOT_FOUND;
    bool trusts_any = false;
    for (size_t i = 0; i < red.count; i++)
        trusts_any |= tidy && *red_checks_of(work, red.items[i]) == RED_CHECKS;
    if (trusts_any && !run(work, red, &control, err))
        return false;
    bool spoilt = trusts_any && !all_green(&control);
    for (size_t i = 0; i < red.count; i++) {
        const struct entry *entry = entry_at(first, ids_find(first->places, red.items[i]));
        if (tidy && !spoilt && entry->outcome && *red_checks_of(work, red.items[i]) == RED_CHECKS)
            report(work, red.items[i], entry, false);
        else
            LIST_PUSH(work->arena, &doubted, red.items[i]);
    }
    bool heavy =
        tracker->done && first->session.hooks_ms > HEAVY_HOOKS_MS + (double)first->places.count;
    for (size_t i = 0, size = heavy ? doubted.count : 1; i < doubted.count; i += size)
        if (!repeat_red(work, (struct ids){ doubted.items + i, size, 0 }, first, &spoilt, err))
            return false;
    if (!doubted.count || work->reloaded.count)
        return true;
    doubted.count = spoilt || !trusts_any || heavy ? 0 : doubted.count;
    control.fresh = spoilt;
    return (!doubted.count && !spoilt) || run(work, doubted, &control, err);
}

static bool is_stateful(const struct file_job *work, uint32_t place)
{
    struct warm *warm = work->warm;
    const struct test *test =
        &warm->worker->suite->matrix->tests.items[work->job->tests.items[place]];
    return warm->relay->is_stateful && warm->relay->is_stateful(warm->worker, test);
}

/* Step 1. */
static bool run_loaded(struct file_job *work, struct ids places, struct error *err)
{
    struct pass pass = { .mutated = true };
    struct ids red = { 0 };
    if (!run(work, places, &pass, err))
        return false;
    for (size_t i = 0; i < places.count; i++) {
        const struct entry *entry = entry_at(&pass, i);
        unsigned marks = pass.session.tracker.marks;
        bool met_leftovers = marks & MARK_CHANGED_BEFORE || (i && marks & MARK_CHANGED_HERE);
        bool is_skipped_hang = entry->outcome == OUTCOME_TIMEOUT && work->job->skips_hangs;
        if (marks & MARK_REFUSED)
            LIST_PUSH(work->arena, &work->on_disk, places.items[i]);
        else if ((met_leftovers && !is_skipped_hang) ||
                 (is_green(entry) && (entry->unvisited || is_stateful(work, places.items[i]))))
            LIST_PUSH(work->arena, &work->reloaded, places.items[i]);
        else if (is_green(entry) || is_skipped_hang)
            report(work, places.items[i], entry, false);
        else
            LIST_PUSH(work->arena, &red, places.items[i]);
    }
    return !red.count || check_red(work, red, &pass, err);
}

struct doubt {
    uint32_t place;
    struct entry entry;
    bool alone, stale;
};

struct doubts {
    struct doubt *items;
    size_t count, capacity;
};

/* With `each`, every test gets a load. Otherwise one serves until a test is red, or changes a
 * variable of the mutant's file. */
static bool load_mutated(struct file_job *work, struct ids places, bool each, struct doubts *doubts,
                         struct error *err)
{
    bool fresh = true;
    for (size_t i = 0; i < places.count; i++) {
        fresh |= is_stateful(work, places.items[i]);
        struct pass pass = { .mutated = true, .fresh = fresh, .same = true };
        if (!run(work, one(&places.items[i]), &pass, err))
            return false;
        const struct result_tracker *tracker = &pass.session.tracker;
        struct doubt doubt = { places.items[i], *entry_at(&pass, 0), fresh, is_stale(work, &pass) };
        doubt.stale |= !work->restart && doubt.entry.unvisited &&
                       ids_contain(work->job->loading, work->job->tests.items[doubt.place]);
        fresh = each || !is_green(&doubt.entry) || tracker->marks & MARK_CHANGED_HERE;
        if (is_green(&doubt.entry) && !doubt.stale) {
            report(work, doubt.place, &doubt.entry, doubt.alone);
            continue;
        }
        LIST_PUSH(work->arena, doubts, doubt);
        /* What becomes of a load does not depend on which test was asked for. */
        while ((tracker->broken.file || tracker->file_open || doubt.stale) && ++i < places.count) {
            doubt.place = places.items[i];
            doubt.entry.test =
                work->warm->worker->suite->matrix->tests.items[work->job->tests.items[doubt.place]]
                    .id;
            LIST_PUSH(work->arena, doubts, doubt);
        }
    }
    return true;
}

/* Steps 2 and 3. */
static bool run_reloaded(struct file_job *work, struct ids places, bool each, struct error *err)
{
    struct doubts doubts = { 0 };
    struct ids doubted = { 0 }, again = { 0 };
    bool had_restart = work->restart;
    if (!load_mutated(work, places, each, &doubts, err))
        return false;
    for (size_t i = 0; i < doubts.count; i++)
        LIST_PUSH(work->arena, &doubted, doubts.items[i].place);
    struct pass control = { .fresh = true }, lone = { 0 };
    if (doubts.count && !run(work, doubted, &control, err))
        return false;
    for (size_t i = 0; i < doubts.count; i++) {
        const struct doubt *doubt = &doubts.items[i];
        bool green = is_green(entry_at(&control, i)) && !is_stale(work, &control), together = green;
        if (!green && !load_clean(work, one(&doubt->place), &lone, &green, err))
            return false;
        if (!green)
            LIST_PUSH(work->arena, &work->on_disk, doubt->place);
        else if (doubt->stale || (!together && work->restart != had_restart))
            LIST_PUSH(work->arena, &again, doubt->place);
        else
            report(work, doubt->place, &doubt->entry, doubt->alone);
    }
    work->restart |= again.count > 0;
    return !again.count || run_reloaded(work, again, each, err);
}

/* A red result here is checked by the engine, with the same tests on clean code. */
static bool run_in_order(struct file_job *work, struct ids places, struct error *err)
{
    const struct job *job = work->job;
    struct pass pass = { .mutated = job->mutant != NULL, .fresh = job->loading.count > 0 };
    if (!run(work, places, &pass, err))
        return false;
    if (!all_green(&pass) && !pass.fresh) {
        pass.fresh = true;
        if (!run(work, places, &pass, err))
            return false;
    }
    if (pass.session.tracker.marks & MARK_REFUSED)
        add_all(work, &work->on_disk, places);
    else
        report_pass(work, &pass, false);
    return true;
}

static bool run_mutated(struct file_job *work, struct ids places, struct error *err)
{
    const struct job *job = work->job;
    struct ids loaded = { 0 }, loading = { 0 };
    if (job->in_order)
        return run_in_order(work, places, err);
    for (size_t i = 0; i < places.count; i++) {
        bool loads = ids_contain(job->loading, job->tests.items[places.items[i]]);
        struct ids *list = job->isolation != ISOLATION_SHARED ? &work->reloaded
                           : loads                            ? &loading
                                                              : &loaded;
        LIST_PUSH(work->arena, list, places.items[i]);
    }
    if ((loaded.count && !run_loaded(work, loaded, err)) ||
        (loading.count && !run_reloaded(work, loading, false, err)))
        return false;
    ids_sort(&work->reloaded);
    return !work->reloaded.count || run_reloaded(work, work->reloaded, true, err);
}

static bool run_clean_anew(struct file_job *work, struct ids places, struct error *err)
{
    const struct job *job = work->job;
    struct pass pass = { .trace = job->trace, .watched = job->trace && !job_is_suite(job) };
    bool green;
    if (!load_clean(work, places, &pass, &green, err))
        return false;
    if (green)
        report_pass(work, &pass, places.count == 1 && !job_is_suite(job));
    else
        add_all(work, &work->on_disk, places);
    /* The tests that did pass keep their sites. */
    if (!green && job->trace && job_is_suite(job))
        pass_report_trace(work->warm, &pass);
    return true;
}

static bool run_clean(struct file_job *work, struct ids places, struct error *err)
{
    const struct job *job = work->job;
    if (job_is_suite(job))
        return run_clean_anew(work, places, err);
    if (job->in_order)
        return run_in_order(work, places, err);
    struct pass first = { .fresh = job->trace }, second = { .trace = true };
    bool shared = job->isolation == ISOLATION_SHARED;
    if (shared && !run(work, places, &first, err))
        return false;
    /* The control run must meet the file as a mutant does, with its caches filled. */
    if (shared && job->trace) {
        if (!run(work, places, &second, err))
            return false;
        report_pass(work, &second, false);
        return true;
    }
    for (size_t i = 0; i < places.count; i++)
        if (shared && is_green(entry_at(&first, i)))
            report(work, places.items[i], entry_at(&first, i), false);
        else if (!run_clean_anew(work, one(&places.items[i]), err))
            return false;
    return true;
}

static bool run_configuration(struct file_job *work, struct ids places, struct error *err)
{
    struct warm *warm = work->warm;
    const struct job *job = work->job;
    if (!pass_start(warm, work->arena, job, work->process, err))
        return false;
    if (work->process->refused ||
        (job->mutant && ids_contain(work->process->start_counters,
                                    warm->index->instrumented->counter_of[job->mutant_index]))) {
        add_all(work, &work->on_disk, places);
        return true;
    }
    work->reloaded = (struct ids){ 0 };
    work->restart = map_get(&warm->restarting, work->file) != NOT_FOUND;
    if (job->mutant)
        return run_mutated(work, places, err);
    bool ok = run_clean(work, places, err);
    if (job->trace)
        pass_report_start(warm, work->arena, job, work->process);
    return ok;
}

/* Returns those that may run warm. Tests that are to meet what the others leave stay together. */
static struct ids leave_out_unfit(struct file_job *work, struct ids places)
{
    const struct job *job = work->job;
    struct ids fit = { 0 }, unfit = { 0 };
    for (size_t i = 0; i < places.count; i++) {
        uint32_t t = job->tests.items[places.items[i]];
        bool is_unfit = !work->file || ids_contain(work->warm->never_green, t) ||
                        (job->mutant && ids_contain(job->readers, t));
        struct ids *list = is_unfit ? &unfit : &fit;
        LIST_PUSH(work->arena, list, places.items[i]);
    }
    bool together = unfit.count && (job->in_order || job_is_suite(job));
    add_all(work, &work->on_disk, together ? places : unfit);
    return together ? (struct ids){ 0 } : fit;
}

bool warm_file_run(struct file_job *work, struct ids places, struct error *err)
{
    places = leave_out_unfit(work, places);
    for (size_t i = 0; places.count && i < MOST_CONFIGURATIONS; i++, work->process++) {
        if (!run_configuration(work, places, err))
            return false;
        places = work->waiting;
        work->waiting = (struct ids){ 0 };
        ids_sort(&places);
        for (; work->is_last && places.count; places.count--)
            job_report(work->job, work->green[*places.items++]);
    }
    add_all(work, &work->on_disk, places);
    return true;
}
