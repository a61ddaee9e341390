#include "runners/jvm/tree.h"

#include <string.h>

#include "base/file.h"
#include "runners/jvm/archive.h"

/* Each module's tests need a JVM of their own, and a mutant may reach all modules. */
enum { MOST_WARM_JVMS = 16 };

/* Classes are loaded many times, and a switched method may be huge. */
#define WARM_OPTIONS                                                                               \
    "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions",                          \
        "-XX:-BytecodeVerificationRemote", "-XX:-DontCompileHugeMethods", "-XX:MetaspaceSize=96m", \
        "-XX:ReservedCodeCacheSize=160m", "-XX:InitialRAMPercentage=0.5"

/* `copy` is where it runs; NULL for a list. */
static void add_jvm_options(const struct jvm_tree *tree, const struct workspace *copy,
                            struct arena *arena, const struct execution *execution,
                            struct strings *argv)
{
    const char *top = copy ? copy->top : tree->build->top;
    size_t memory_mb = tree->overlay ? tree->overlay->worker->suite->memory_mb : 0;
    bool chooses_collector = false;
    if (copy)
        strings_add(arena, argv, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                    arena_printf(arena, "-Djava.io.tmpdir=%s", copy->temp), NULL);
    if (copy && copy == tree->switched_copy)
        strings_add(
            arena, argv, WARM_OPTIONS, arena_printf(arena, "-Dkillrate.top=%s", top),
            arena_printf(arena, "-Dkillrate.counters=%zu", tree->index->instrumented->counters),
            NULL);
    for (size_t i = 0; i < execution->jvm_options.count; i++) {
        const char *option = execution->jvm_options.items[i];
        chooses_collector |= text_starts_with(option, "-XX:+Use") && text_ends_with(option, "GC");
        LIST_PUSH(arena, argv, build_rebase(arena, tree->build, top, option));
    }
    if (copy && !chooses_collector)
        LIST_PUSH(arena, argv, "-XX:+UseSerialGC");
    const char *const filters[][2] = { { "tags", execution->tags },
                                       { "excludedTags", execution->excluded_tags },
                                       { "engines", execution->engines },
                                       { "excludedEngines", execution->excluded_engines },
                                       { "names", execution->name_filter } };
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (filters[i][1] && *filters[i][1])
            LIST_PUSH(arena, argv,
                      arena_printf(arena, "-Dkillrate.%s=%s", filters[i][0], filters[i][1]));
    if (memory_mb)
        LIST_PUSH(arena, argv, arena_printf(arena, "-Xmx%zum", memory_mb));
}

/* Only the classes in which the request's tests were found are loaded. */
static void add_test_classes(const struct jvm_part *part, struct arena *arena,
                             const struct request *request, struct strings *argv)
{
    const struct execution *execution = part->execution;
    struct map wanted = { 0 };
    for (size_t i = 0; i < request->tests.count && !request->except; i++) {
        uint32_t place = map_get(&part->found->places, request->tests.items[i]);
        if (place != NOT_FOUND)
            map_put(arena, &wanted, part->found->files.items[place], 0);
    }
    for (size_t i = 0; i < execution->test_classes.count; i++) {
        const char *file = execution->test_files.items[i];
        if (request->except || request->pass || map_get(&wanted, file) != NOT_FOUND)
            LIST_PUSH(arena, argv,
                      arena_printf(arena, "%s=%s", execution->test_classes.items[i], file));
    }
}

static void command(const struct relay *relay, struct arena *arena, size_t only_part,
                    const struct request *request, struct launch *launch)
{
    (void)only_part;
    const struct jvm_part *part = relay->context;
    const struct jvm_tree *tree = part->tree;
    const struct execution *execution = part->execution;
    const struct overlay *overlay = request->pass ? NULL : tree->overlay;
    const struct workspace *copy = overlay ? overlay->worker->workspace : tree->switched_copy;
    const char *top = copy ? copy->top : tree->build->top;
    const char *class_path = build_class_path(arena, tree->build, execution->class_path, top,
                                              overlay ? overlay->folder : NULL);
    for (size_t i = 0; i < execution->env.count; i++)
        LIST_PUSH(arena, &launch->env,
                  build_rebase(arena, tree->build, top, execution->env.items[i]));
    LIST_PUSH(arena, &launch->argv, execution->java);
    add_jvm_options(tree, copy, arena, execution, &launch->argv);
    if (copy)
        archive_add_options(arena, tree->build, part == tree->parts && request->except,
                            &launch->argv);
    strings_add(arena, &launch->argv, "-cp",
                arena_printf(arena, "%s:%s:%s", archive_jars(arena, execution), class_path,
                             tree->build->adapters),
                arena_printf(arena, "killrate.%s", execution->launcher), NULL);
    add_test_classes(part, arena, request, &launch->argv);
}

static const char *source_of(const struct relay *relay, struct arena *arena, const char *opened)
{
    const struct jvm_build *build = ((const struct jvm_part *)relay->context)->tree->build;
    const char *source = build_source_of(arena, build, path_join(arena, build->root, opened));
    return source ? path_relative(arena, build->root, source) : NULL;
}

/* A switched mutant is compiled only if some test needs it on disk. */
static bool compile_mutant(const struct relay *relay, struct worker *worker,
                           struct workspace *workspace, size_t only_part, const struct job *job,
                           const char **unbuilt, struct error *err)
{
    (void)only_part;
    struct overlay *overlay = ((const struct jvm_part *)relay->context)->tree->overlay;
    if (workspace != worker->workspace)
        return true;
    bool ok = overlay_update(overlay, job->mutant, err);
    *unbuilt = overlay->refusal;
    return ok;
}

void tree_open(struct arena *arena, struct jvm_tree *tree, struct found_tests *found)
{
    const struct jvm_build *build = tree->build;
    tree->parts = ARENA_ARRAY(arena, struct jvm_part, build->executions.count);
    for (size_t i = 0; i < build->executions.count; i++) {
        struct jvm_part *part = &tree->parts[i];
        *part = (struct jvm_part){
            .tree = tree,
            .execution = &build->executions.items[i],
            .found = found ? &found[i] : NULL,
            .relay = { .name = "JUnit",
                       .command = command,
                       .source_of = source_of,
                       .build = compile_mutant,
                       .context = part },
        };
        LIST_PUSH(arena, &part->relay.parts,
                  path_relative(arena, build->root, part->execution->folder));
        if (tree->switched_copy)
            part->warm =
                warm_open(&part->relay, tree->index, tree->overlay->worker, tree->switched_copy);
    }
}

static void reset_part(struct jvm_part *part)
{
    warm_reset(part->warm);
    part->last_use = 0;
}

void tree_reset(struct jvm_tree *tree)
{
    for (size_t i = 0; tree->parts && i < tree->build->executions.count; i++)
        reset_part(&tree->parts[i]);
}

static bool run_part(struct jvm_tree *tree, struct jvm_part *part, const struct job *job,
                     struct error *err)
{
    if (!part->warm)
        return relay_run(&part->relay, tree->overlay->worker, job, err);
    struct jvm_part *oldest = part;
    size_t count = 0;
    part->last_use = ++tree->uses;
    for (size_t i = 0; i < tree->build->executions.count; i++) {
        struct jvm_part *other = &tree->parts[i];
        if (other != part && other->last_use && warm_holds(other->warm))
            reset_part(other);
        count += other->last_use > 0;
        oldest = other->last_use && other->last_use < oldest->last_use ? other : oldest;
    }
    if (count > MOST_WARM_JVMS)
        reset_part(oldest);
    return warm_run(part->warm, job, err);
}

/* A test that more than one execution may run, until all of them have. */
struct held_result {
    struct event event;
    size_t count;
    const struct jvm_part *last; /* that gave a result */
};

struct merge {
    struct worker *worker;
    const struct job *job;
    const struct jvm_part *part; /* that is running */
    struct map places;
    LIST_OF(struct held_result) held;
};

static void hold(struct merge *merge, const struct event *event)
{
    struct arena *arena = merge->worker->scratch;
    struct event copy = *event;
    copy.test = arena_strdup(arena, event->test);
    copy.detail = event->detail ? arena_strdup(arena, event->detail) : NULL;
    uint32_t place = map_get(&merge->places, copy.test);
    if (place == NOT_FOUND) {
        map_put(arena, &merge->places, copy.test, (uint32_t)merge->held.count);
        LIST_PUSH(arena, &merge->held, (struct held_result){ copy, 1, merge->part });
        return;
    }
    struct held_result *held = &merge->held.items[place];
    double ms = held->event.ms + event->ms;
    if (outcome_merge(held->event.outcome, event->outcome) != held->event.outcome)
        held->event = copy;
    held->event.ms = ms;
    held->count += held->last != merge->part;
    held->last = merge->part;
}

static void take(void *context, const struct event *event)
{
    struct merge *merge = context;
    struct found_tests *found = merge->part->found;
    struct arena *arena = merge->worker->arena;
    if (event->kind == EVENT_TEST && merge->job->kind == JOB_DISCOVER) {
        map_put(arena, &found->places, arena_strdup(arena, event->test),
                (uint32_t)found->files.count);
        LIST_PUSH(arena, &found->files, arena_strdup(arena, event->file));
    }
    if (event->kind == EVENT_RESULT && merge->part->execution->shares_classes)
        hold(merge, event);
    else
        job_report(merge->job, *event);
}

/* A pass counts only once every execution that has the test has run it. */
static void release(const struct jvm_tree *tree, const struct merge *merge)
{
    for (size_t i = 0; i < merge->held.count; i++) {
        const struct held_result *held = &merge->held.items[i];
        size_t needed = 0;
        for (size_t p = 0; p < tree->build->executions.count; p++)
            needed += tree->parts[p].execution->shares_classes &&
                      map_get(&tree->parts[p].found->places, held->event.test) != NOT_FOUND;
        if (held->count >= needed || outcome_catches(held->event.outcome))
            job_report(merge->job, held->event);
    }
}

/* The job with those of its tests that the running part has. */
static struct job job_of_part(struct merge *merge)
{
    const struct job *job = merge->job;
    const struct matrix *matrix = merge->worker->suite->matrix;
    struct arena *arena = merge->worker->scratch;
    struct limit *limits = ARENA_ARRAY(arena, struct limit, 2 * job->tests.count);
    struct limit *limits_if_first = limits + job->tests.count;
    struct job own = *job;
    own.tests = (struct ids){ 0 };
    own.limits = limits;
    own.limits_if_first = limits_if_first;
    own.take = take;
    own.context = merge;
    for (size_t i = 0; i < job->tests.count; i++) {
        const char *id = matrix->tests.items[job->tests.items[i]].id;
        if (map_get(&merge->part->found->places, id) == NOT_FOUND)
            continue;
        limits[own.tests.count] = job->limits[i];
        limits_if_first[own.tests.count] = job->limits_if_first[i];
        LIST_PUSH(arena, &own.tests, job->tests.items[i]);
    }
    return own;
}

bool tree_run(struct jvm_tree *tree, const struct job *job, struct error *err)
{
    struct worker *worker = tree->overlay->worker;
    struct merge merge = { .worker = worker, .job = job };
    bool isolates = !job_is_suite(job) && job->isolation != ISOLATION_SHARED, used = false;
    for (size_t i = 0; i < tree->build->executions.count; i++) {
        merge.part = &tree->parts[i];
        struct job own = job_of_part(&merge);
        if (!own.tests.count && job->kind != JOB_DISCOVER)
            continue;
        if ((used && isolates && !workspace_clean(worker->workspace, err)) ||
            !run_part(tree, &tree->parts[i], &own, err))
            return false;
        used = true;
    }
    release(tree, &merge);
    return true;
}
