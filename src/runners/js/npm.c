#include "runners/js/npm.h"

#include "base/file.h"

json_t *npm_read_manifest(struct arena *arena, const char *folder, struct error *err)
{
    const char *path = path_join(arena, folder, "package.json");
    char *text;
    json_error_t problem;
    if (!file_exists(path) || !file_read_text(arena, path, &text, err))
        return NULL;
    json_t *manifest = json_loads(text, JSON_DECODE_INT_AS_REAL, &problem);
    if (!manifest)
        error_set(err, ERROR_INPUT, "'%s', line %d: %s", path, problem.line, problem.text);
    return manifest;
}

bool npm_check_manifest(const struct project *project, struct error *err)
{
    struct arena *arena = arena_new();
    json_t *manifest = npm_read_manifest(arena, project->root, err);
    bool ok = manifest || !project_has(project, "package.json");
    json_decref(manifest);
    arena_free(arena);
    return ok || FAIL_HINT(err, "npm needs plain JSON there too: no comments, no trailing commas");
}

static const struct manager {
    const char *program, *lock_file;
    const char *divider; /* between a script's name and its arguments; may be NULL */
} managers[] = { { "pnpm", "pnpm-lock.yaml", NULL },
                 { "yarn", "yarn.lock", NULL },
                 { "npm", "package.json", "--" } };

/* A workspace keeps its package manager's files at the top. */
static bool has_at_root_or_top(struct arena *arena, const struct project *project, const char *name)
{
    return project_has(project, name) || file_exists(path_join(arena, project->top, name));
}

static const struct manager *manager_of(struct arena *arena, const struct project *project)
{
    const struct manager *manager = managers;
    for (; manager < managers + COUNT_OF(managers) - 1; manager++)
        if (has_at_root_or_top(arena, project, manager->lock_file) &&
            path_find_program(arena, manager->program))
            break;
    return manager;
}

void npm_add_run(struct arena *arena, const struct project *project, const char *script,
                 bool has_arguments, struct strings *argv)
{
    const struct manager *manager = manager_of(arena, project);
    strings_add(arena, argv, manager->program, "run", script,
                has_arguments ? manager->divider : NULL, NULL);
}

const char *npm_install_hint(struct arena *arena, const struct project *project)
{
    if (has_at_root_or_top(arena, project, ".pnp.cjs"))
        return "killrate cannot use Yarn's Plug'n'Play; put 'nodeLinker: node-modules' in "
               ".yarnrc.yml, and run 'yarn install'";
    return arena_printf(arena, "run '%s install' there", manager_of(arena, project)->program);
}

const char *npm_find_package(struct arena *arena, const char *folder, const char *name)
{
    for (;; folder = path_folder(arena, folder)) {
        const char *real =
            path_real(arena, arena_printf(arena, "%s/node_modules/%s", folder, name));
        if (real || text_equal(folder, "/"))
            return real;
    }
}

const char *npm_program(struct arena *arena, const char *package, const char *name)
{
    struct error ignored;
    json_t *manifest = npm_read_manifest(arena, package, &ignored);
    const json_t *programs = json_object_get(manifest, "bin");
    const char *program =
        json_string_value(json_is_object(programs) ? json_object_get(programs, name) : programs);
    program = program ? path_join(arena, package, program) : NULL;
    json_decref(manifest);
    return program;
}
