#include "runners/js/builds.h"

#include <stdlib.h>

#include "base/file.h"
#include "runners/js/npm.h"

enum { BUILD_LIMIT_MS = 1800000 };

static const char *output_path(struct arena *arena, const struct workspace_package *package)
{
    return path_join(arena, package->folder, package->output);
}

/* A `lib` that holds sources with mutants is no output. */
static void find_sources(struct arena *arena, struct builds *builds)
{
    const struct matrix *matrix = builds->suite->matrix;
    for (size_t f = 0; f < matrix->files.count; f++) {
        const struct source_file *file = &matrix->files.items[f];
        uint32_t holder = packages_holder(builds->packages, file->path);
        struct workspace_package *package = &builds->packages.items[holder];
        if (!package->output || !(file->mutable || file->content.data))
            continue;
        if (path_below(output_path(arena, package), file->path))
            package->output = NULL;
        else
            LIST_PUSH(arena, &builds->sources[holder], file->path);
    }
}

static bool is_built_ahead(struct arena *arena, const struct builds *builds, uint32_t tested,
                           uint32_t p)
{
    const struct workspace_package *all = builds->packages.items, *package = &all[p];
    bool needed = ids_contain(all[tested].needs, p);
    /* A runner at the root may test every package. */
    for (size_t i = 0; !tested && i < builds->packages.count; i++)
        needed |= ids_contain(all[i].needs, p);
    if (!package->output || !package->script)
        return false;
    if (p == tested)
        return package->builds_for_tests;
    return needed && (all[0].builds_for_tests || all[tested].builds_for_tests ||
                      project_has(builds->suite->project, output_path(arena, package)));
}

struct builds builds_plan(const struct suite *suite, struct strings parts, const char *adapters)
{
    struct arena *arena = suite->arena;
    const char *options = getenv("NODE_OPTIONS");
    struct builds builds = { .suite = suite,
                             .packages = packages_find(arena, suite->project),
                             .ahead = ARENA_ARRAY(arena, struct ids, parts.count),
                             .setting =
                                 arena_printf(arena, "NODE_OPTIONS=%s --require \"%s/switch.cjs\"",
                                              options ? options : "", adapters) };
    size_t count = builds.packages.count;
    builds.sources = ARENA_ARRAY(arena, struct strings, count);
    find_sources(arena, &builds);
    for (size_t part = 0; part < parts.count; part++) {
        uint32_t tested = packages_holder(builds.packages, parts.items[part]);
        /* A package needs more than any of those that it needs. */
        for (size_t needs = 0; needs <= count; needs++)
            for (uint32_t p = 0; p < count; p++)
                if (builds.packages.items[p].needs.count == needs &&
                    is_built_ahead(arena, &builds, tested, p)) {
                    LIST_PUSH(arena, &builds.ahead[part], p);
                    ids_insert(arena, &builds.switched, p);
                }
    }
    /* Tests that pass without a build do not load it. */
    for (uint32_t p = 0; p < count; p++) {
        struct workspace_package *package = &builds.packages.items[p];
        if (package->output && !ids_contain(builds.switched, p) &&
            !project_has(suite->project, output_path(arena, package)))
            package->output = NULL;
    }
    return builds;
}

struct built built_new(struct arena *arena, const struct builds *builds)
{
    return (struct built){ ARENA_ARRAY(arena, bool, builds->packages.count),
                           ARENA_ARRAY(arena, const struct mutant *, builds->packages.count) };
}

struct strings builds_sources_of(const struct builds *builds, const char *opened, bool switched)
{
    uint32_t p = packages_holder(builds->packages, opened);
    const struct workspace_package *package = &builds->packages.items[p];
    const char *inside = *package->folder ? path_below(package->folder, opened) : opened;
    bool is_output = package->output && path_below(package->output, inside) &&
                     path_matches("*.js|*.[cm]js", path_name(inside));
    return is_output && !(switched && ids_contain(builds->switched, p)) ? builds->sources[p]
                                                                        : (struct strings){ 0 };
}

/* Whether the mutant is in the package or, with `or_needs`, in one that it may bundle. */
static bool is_in(const struct builds *builds, const struct mutant *mutant, uint32_t p,
                  bool or_needs)
{
    bool found = false;
    for (size_t i = 0; mutant && i < mutant->edits.count; i++) {
        uint32_t holder = packages_holder(
            builds->packages, builds->suite->matrix->files.items[mutant->edits.items[i].file].path);
        found |= holder == p || (or_needs && ids_contain(builds->packages.items[p].needs, holder));
    }
    return found;
}

bool builds_cannot_show(const struct builds *builds, const struct mutant *mutant)
{
    bool hidden = false;
    for (uint32_t p = 0; p < builds->packages.count; p++)
        hidden |= builds->packages.items[p].output && !builds->packages.items[p].script &&
                  is_in(builds, mutant, p, false);
    return hidden;
}

static bool build(const struct builds *builds, struct worker *worker, struct workspace *workspace,
                  uint32_t p, const char **unbuilt, struct error *err)
{
    struct arena *arena = worker->scratch;
    const struct workspace_package *package = &builds->packages.items[p];
    struct launch launch = { .folder = path_join(arena, workspace->root, package->script_folder),
                             .timeout_ms = BUILD_LIMIT_MS };
    struct process_result result;
    strings_extend(arena, &launch.env, workspace->env);
    strings_add(arena, &launch.env, arena_printf(arena, "PWD=%s", launch.folder),
                workspace == worker->workspace ? NULL : builds->setting, NULL);
    npm_add_run(arena, builds->suite->project, package->script, false, &launch.argv);
    if (!process_run(arena, &launch, &result, err))
        return false;
    if (!process_succeeded(&result))
        *unbuilt =
            arena_printf(arena, "'%s' failed in '%s': %s", strings_join(arena, launch.argv, " "),
                         *package->script_folder ? package->script_folder : ".",
                         text_trim(text_last_lines(arena, result.output, 8)));
    return workspace_keep(workspace, err);
}

bool builds_update(const struct builds *builds, struct built *built, struct worker *worker,
                   struct workspace *workspace, size_t part, const struct job *job,
                   const char **unbuilt, struct error *err)
{
    const struct mutant *mutant = workspace == worker->workspace ? job->mutant : NULL;
    struct ids order = { 0 };
    /* Traces show what else the tests load, and a build that had a mutant must not keep it. */
    for (uint32_t p = 0; p < builds->packages.count; p++) {
        const struct workspace_package *package = &builds->packages.items[p];
        if (package->output && package->script && !ids_contain(builds->switched, p) &&
            (built->mutant[p] || (job->readers.count && is_in(builds, mutant, p, false))))
            LIST_PUSH(worker->scratch, &order, p);
    }
    for (size_t i = 0; i < builds->ahead[part].count; i++)
        LIST_PUSH(worker->scratch, &order, builds->ahead[part].items[i]);
    for (size_t i = 0; i < order.count && !*unbuilt; i++) {
        uint32_t p = order.items[i];
        const struct mutant *wanted = is_in(builds, mutant, p, true) ? mutant : NULL;
        if (built->fresh[p] && built->mutant[p] == wanted)
            continue;
        built->fresh[p] = false;
        built->mutant[p] = wanted;
        if (!build(builds, worker, workspace, p, unbuilt, err))
            return false;
        built->fresh[p] = !*unbuilt;
        if (*unbuilt && !wanted && workspace == worker->workspace) {
            error_set(err, ERROR_INPUT, "on clean code, %s", *unbuilt);
            return FAIL_HINT(err, "the tests load that build, so make it work without killrate");
        }
    }
    return true;
}
