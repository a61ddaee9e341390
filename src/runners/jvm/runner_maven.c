/* Maven with JUnit 4, 5 or 6. Maven builds the clean code once; after that javac compiles each
 * mutant, and adapters/java launches JUnit. */
#include <string.h>

#include "base/file.h"
#include "runners/jvm/archive.h"
#include "runners/jvm/overlay.h"
#include "runners/jvm/surefire.h"
#include "runners/relay/account.h"
#include "runners/relay/relay.h"

/* One tree in which tests run: a worker's copy, or for a list the user's. */
struct jvm_tree {
    const struct maven_build *build;
    const char *top;
    const char *overlay, *temp; /* NULL for a list */
    size_t memory_mb;
    LIST_OF(const struct module *) modules; /* the relay's parts: those that have tests */
    struct relay relay;
};

struct state {
    struct maven_build build;
    struct strings with_constants; /* sources that any test may use without loading their classes */
};

struct jvm_worker {
    struct jvm_tree tree;
    struct overlay overlay;
};

static void add_jvm_options(const struct jvm_tree *tree, struct arena *arena,
                            const struct module *module, struct strings *argv)
{
    bool chooses_collector = false;
    LIST_PUSH(arena, argv, "-ea");
    if (tree->temp)
        strings_add(arena, argv, "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                    arena_printf(arena, "-Djava.io.tmpdir=%s", tree->temp), NULL);
    for (size_t i = 0; i < module->jvm_options.count; i++) {
        const char *option = module->jvm_options.items[i];
        chooses_collector |= text_starts_with(option, "-XX:+Use") && text_ends_with(option, "GC");
        LIST_PUSH(arena, argv, maven_rebase(arena, tree->build, tree->top, option));
    }
    if (tree->temp && !chooses_collector)
        LIST_PUSH(arena, argv, "-XX:+UseSerialGC");
    if (tree->memory_mb)
        LIST_PUSH(arena, argv, arena_printf(arena, "-Xmx%zum", tree->memory_mb));
}

static void command(const struct relay *relay, struct arena *arena, size_t part,
                    const struct request *request, struct launch *launch)
{
    const struct jvm_tree *tree = relay->context;
    const struct module *module = tree->modules.items[part];
    const char *class_path = maven_class_path(arena, tree->build, module, tree->top, tree->overlay);
    for (size_t i = 0; i < module->env.count; i++)
        LIST_PUSH(arena, &launch->env,
                  maven_rebase(arena, tree->build, tree->top, module->env.items[i]));
    LIST_PUSH(arena, &launch->argv, jdk_program(arena, "java"));
    add_jvm_options(tree, arena, module, &launch->argv);
    if (tree->temp)
        archive_add_options(arena, tree->build, !part && request->except, &launch->argv);
    strings_add(arena, &launch->argv, "-cp",
                arena_printf(arena, "%s:%s:%s", archive_jars(arena, module), class_path,
                             tree->build->adapters),
                arena_printf(arena, "killrate.%s", module->launcher), NULL);
    for (size_t i = 0; i < module->test_classes.count; i++) {
        const char *file = module->test_files.items[i];
        if (!request->files.count || strings_contain(request->files, file))
            LIST_PUSH(arena, &launch->argv,
                      arena_printf(arena, "%s=%s", module->test_classes.items[i], file));
    }
}

/* A class stands for its source, and a copied resource for its original. */
static const char *source_of(const struct relay *relay, struct arena *arena, const char *opened)
{
    const struct maven_build *build = ((const struct jvm_tree *)relay->context)->build;
    const char *path = path_join(arena, build->root, opened);
    for (size_t at = 0; at < build->modules.count * SET_COUNT; at++) {
        const struct source_set *set = &build->modules.items[at / SET_COUNT].sets[at % SET_COUNT];
        const char *name = path_below(set->classes, path);
        if (!name)
            continue;
        const char *source =
            text_ends_with(name, ".class")
                ? arena_printf(arena, "%s/%.*s.java", set->sources, (int)strcspn(name, "$."), name)
                : path_join(arena, set->resources, name);
        return file_exists(source) ? path_relative(arena, build->root, source) : NULL;
    }
    return opened;
}

static void tree_open(struct arena *arena, struct jvm_tree *tree)
{
    const struct maven_build *build = tree->build;
    tree->relay = (struct relay){
        .name = "JUnit", .command = command, .source_of = source_of, .context = tree
    };
    for (size_t i = 0; i < build->modules.count; i++) {
        const struct module *module = &build->modules.items[i];
        if (!module->launcher)
            continue;
        LIST_PUSH(arena, &tree->modules, module);
        LIST_PUSH(arena, &tree->relay.parts, path_relative(arena, build->root, module->folder));
    }
}

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    (void)settings;
    return project_is(project, PROJECT_MAVEN);
}

/* The folders below `root` that hold a POM. */
static struct strings find_modules(struct arena *arena, const char *root)
{
    struct strings files, folders = { 0 };
    struct error ignored;
    project_list_files(arena, root, &files, &ignored);
    for (size_t i = 0; i < files.count; i++)
        if (text_equal(path_name(files.items[i]), "pom.xml") &&
            !path_matches("target", files.items[i]))
            LIST_PUSH(arena, &folders, path_join(arena, root, path_folder(arena, files.items[i])));
    return folders;
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    (void)err;
    struct arena *arena = suite->arena;
    suite->state = ARENA_NEW(arena, struct state);
    suite->can = (struct abilities){ RELAY_ABILITIES, .check_build = true };
    /* The JDK, and the POMs, which name the dependencies. */
    const char *java = jdk_program(arena, "java");
    java = strchr(java, '/') ? java : path_find_program(arena, java);
    const char *real = java ? path_real(arena, java) : NULL;
    suite->environment =
        real ? file_hash(path_join(arena, path_folder(arena, real), "../release")) : 0;
    struct strings modules = find_modules(arena, suite->project->top);
    for (size_t i = 0; i < modules.count; i++) {
        uint64_t pom = file_hash(path_join(arena, modules.items[i], "pom.xml"));
        suite->environment = hash_bytes(&pom, sizeof pom, suite->environment);
    }
    return true;
}

/* Classes from the user's last build may be of sources that are gone. */
static void remove_old_classes(struct arena *arena, const char *root)
{
    struct strings modules = find_modules(arena, root);
    for (size_t i = 0; i < modules.count; i++) {
        const char *target = path_join(arena, modules.items[i], "target");
        /* A link could lead out of the copy. */
        if (!text_equal(path_real(arena, target), target))
            folder_remove(target);
        folder_remove(path_join(arena, target, "classes"));
        folder_remove(path_join(arena, target, "test-classes"));
    }
}

static void find_constants(struct suite *suite, struct arena *scratch)
{
    struct state *state = suite->state;
    for (size_t f = 0; f < suite->matrix->files.count; f++) {
        const char *path = suite->matrix->files.items[f].path;
        struct bytes content;
        struct error ignored;
        if (text_ends_with(path, ".java") &&
            file_read(scratch, path_join(scratch, state->build.root, path), &content, &ignored) &&
            java_shares_constants(content))
            LIST_PUSH(suite->arena, &state->with_constants, path);
    }
}

static bool prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                    struct error *err)
{
    (void)prepared;
    struct maven_build *build = &((struct state *)suite->state)->build;
    build->top = first->workspace->top;
    build->root = first->workspace->root;
    remove_old_classes(first->scratch, build->root);
    find_constants(suite, first->scratch);
    if (!maven_build(suite, build, err))
        return false;
    /* A snapshot changes, and keeps its version. */
    for (size_t m = 0; m < build->modules.count; m++) {
        struct strings jars = build->modules.items[m].class_path;
        for (size_t i = 0; i < jars.count; i++)
            suite->environment +=
                text_ends_with(jars.items[i], "-SNAPSHOT.jar") ? file_hash(jars.items[i]) : 0;
    }
    return workspace_keep(first->workspace, err);
}

static bool copy_build(struct worker *worker, const struct maven_build *build, struct error *err)
{
    struct arena *arena = worker->scratch;
    for (size_t i = 0; i < build->modules.count; i++) {
        const char *from = build->modules.items[i].target;
        const char *to = maven_rebase(arena, build, worker->workspace->top, from);
        if (text_equal(from, to))
            continue;
        folder_remove(to);
        if (!folder_make(path_folder(arena, to), err) || !copy_verbatim(from, to, err))
            return false;
    }
    return workspace_keep(worker->workspace, err);
}

static bool open_worker(struct worker *worker, struct error *err)
{
    const struct maven_build *build = &((const struct state *)worker->suite->state)->build;
    const struct workspace *workspace = worker->workspace;
    struct jvm_worker *jvm = worker->state = ARENA_NEW(worker->arena, struct jvm_worker);
    const char *overlay = path_join(worker->arena, workspace->folder, "overlay");
    jvm->overlay = (struct overlay){ .build = build, .worker = worker, .folder = overlay };
    jvm->tree = (struct jvm_tree){ .build = build,
                                   .top = workspace->top,
                                   .overlay = overlay,
                                   .temp = workspace->temp,
                                   .memory_mb = worker->suite->memory_mb };
    tree_open(worker->arena, &jvm->tree);
    if (worker->index)
        return copy_build(worker, build, err);
    return !jvm->tree.modules.count || overlay_check(&jvm->overlay, err);
}

static bool run(struct worker *worker, const struct job *job, struct error *err)
{
    struct jvm_worker *jvm = worker->state;
    if (!overlay_update(&jvm->overlay, job->mutant, err))
        return false;
    if (jvm->overlay.refusal) {
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = jvm->overlay.refusal });
        return true;
    }
    const struct state *state = worker->suite->state;
    for (size_t i = 0; job->trace && i < state->with_constants.count; i++)
        job_report(job,
                   (struct event){ .kind = EVENT_USES, .file = state->with_constants.items[i] });
    if (!relay_run(&jvm->tree.relay, worker, job, err))
        return false;
    return job->kind != JOB_DISCOVER || !jvm->tree.modules.count ||
           archive_make(worker->scratch, &state->build, jvm->tree.modules.items[0], err);
}

static void close_worker(struct worker *worker)
{
    struct jvm_worker *jvm = worker->state;
    if (jvm)
        javac_close(&jvm->overlay.javac);
}

/* Surefire cannot list tests, so the adapter does. */
static bool list_tests(const struct gate *gate, struct error *err)
{
    struct suite *suite = gate->suite;
    struct maven_build build = { .top = suite->project->top, .root = suite->project->root };
    struct jvm_tree tree = { .build = &build, .top = build.top };
    struct request request;
    if (!maven_build(suite, &build, err) || !account_open(gate, &request, err))
        return false;
    tree_open(suite->arena, &tree);
    for (size_t part = 0; part < tree.relay.parts.count; part++) {
        struct launch launch = { 0 };
        struct process_result ended;
        if (!relay_launch(&tree.relay, suite->arena, part, &request, suite->temp_root->path,
                          &launch, err) ||
            !gate_run(gate, launch, NULL, NULL, &ended, err))
            return false;
        if (!gate->result->green)
            return account_read(gate, &request, err) && gate_fail_to_list(gate, &ended, err);
    }
    return account_read(gate, &request, err);
}

static bool gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err)
{
    return (request->aim == GATE_LIST ? list_tests : surefire_gate)(
        &(struct gate){ suite->arena, suite, request, result }, err);
}

const struct runner runner_maven = {
    .name = "maven",
    .languages = "java",
    .precedence = 16,
    .imitates = true,
    .detect = detect,
    .start = start,
    .prepare = prepare,
    .open = open_worker,
    .run = run,
    .close = close_worker,
    .gate = gate,
};
