#include "base/project.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"

#define KILLRATE_MARKS PROJECT_POLICY "|" PROJECT_CACHE "|" BENCH_PROPERTIES
#define GRADLE_SETTINGS "settings.gradle|settings.gradle.kts"
#define GRADLE_BUILDS "build.gradle|build.gradle.kts"

enum marker_place {
    AT_ROOT,  /* the nearest folder that holds it is the project's */
    ANYWHERE, /* it also stands in a project's subfolders, so a killrate folder further up wins */
    IF_THERE, /* it only says what the project is, once its root is known */
};

static const struct {
    enum project_kind kind;
    enum marker_place place;
    const char *names;
    const char *tool; /* for PROJECT_OTHER */
} markers[] = {
    { PROJECT_PYTHON, AT_ROOT, "pyproject.toml|pytest.ini|pytest.toml|setup.py|setup.cfg|tox.ini",
      NULL },
    { PROJECT_PYTHON, IF_THERE, ".pytest.ini|.pytest.toml", NULL },
    { PROJECT_GO, AT_ROOT, "go.mod", NULL },
    { PROJECT_GO, IF_THERE, "go.work", NULL },
    { PROJECT_CARGO, AT_ROOT, "Cargo.toml", NULL },
    { PROJECT_NPM, AT_ROOT, "package.json", NULL },
    { PROJECT_MAVEN, AT_ROOT, "pom.xml", NULL },
    { PROJECT_GRADLE, AT_ROOT, GRADLE_SETTINGS "|gradlew", NULL },
    { PROJECT_GRADLE, ANYWHERE, GRADLE_BUILDS, NULL },
    { PROJECT_CMAKE, ANYWHERE, "CMakeLists.txt", NULL },
    { PROJECT_MESON, ANYWHERE, "meson.build", NULL },
    { PROJECT_OTHER, IF_THERE, "MODULE.bazel|WORKSPACE|WORKSPACE.bazel", "Bazel" },
    { PROJECT_OTHER, IF_THERE, "configure.ac", "Autotools" },
    { PROJECT_OTHER, IF_THERE, "SConstruct", "SCons" },
    { PROJECT_OTHER, IF_THERE, "xmake.lua", "xmake" },
    { PROJECT_OTHER, IF_THERE, "build.xml", "Ant" },
    { PROJECT_OTHER, IF_THERE, "build.sbt", "sbt" },
    { PROJECT_OTHER, IF_THERE, "build.zig", "Zig" },
    { PROJECT_OTHER, IF_THERE, "Gemfile", "Bundler" },
    { PROJECT_OTHER, IF_THERE, "composer.json", "Composer" },
    { PROJECT_OTHER, IF_THERE, "mix.exs", "Mix" },
    { PROJECT_OTHER, IF_THERE, "Package.swift", "SwiftPM" },
    { PROJECT_OTHER, IF_THERE, "pubspec.yaml", "Dart" },
    { PROJECT_OTHER, IF_THERE, "deno.json", "Deno" },
    /* Last, since a makefile often only calls one of the others. */
    { PROJECT_OTHER, ANYWHERE, "Makefile", "make" },
    { PROJECT_OTHER, IF_THERE, "GNUmakefile|makefile", "make" },
};

static const char *markers_placed(struct arena *arena, enum marker_place place)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (markers[i].place == place)
            LIST_PUSH(arena, &names, markers[i].names);
    return strings_join(arena, names, "|");
}

static bool folder_has(const char *folder, const char *names)
{
    struct arena *arena = arena_new();
    struct strings list = text_split(arena, names, '|');
    bool found = false;
    for (size_t i = 0; i < list.count && !found; i++)
        found = file_exists(path_join(arena, folder, list.items[i]));
    arena_free(arena);
    return found;
}

/* The nearest folder from `start` up to `last` that holds one of `names`, or NULL. */
static const char *folder_above(struct arena *arena, const char *start, const char *last,
                                const char *names)
{
    for (const char *folder = start;; folder = path_folder(arena, folder)) {
        if (folder_has(folder, names))
            return folder;
        if (text_equal(folder, last))
            return NULL;
    }
}

bool project_find(struct arena *arena, const char *start, struct project *project,
                  struct error *err)
{
    const char *real = path_real(arena, start);
    if (!real || !file_is_folder(real)) {
        error_set(err, ERROR_INPUT, "'%s' is not a folder", start);
        return FAIL_HINT(err, "give -C the project's folder");
    }
    const char *top = folder_above(arena, real, "/", ".git");
    const char *root =
        folder_above(arena, real, top ? top : real,
                     arena_printf(arena, KILLRATE_MARKS "|%s", markers_placed(arena, AT_ROOT)));
    /* Gradle itself looks upwards for the settings that include a subproject. */
    if (!root && !top && folder_has(real, GRADLE_BUILDS))
        root = folder_above(arena, real, "/", GRADLE_SETTINGS);
    if (!root && !top && !folder_has(real, markers_placed(arena, ANYWHERE)))
        root = folder_above(arena, real, "/", KILLRATE_MARKS);
    root = root ? root : real;
    *project = (struct project){ .start = real, .root = root, .top = top ? top : root };
    project->in_git = top != NULL;
    project->bench = project_has(project, BENCH_PROPERTIES);
    return true;
}

char *project_path(struct arena *arena, const struct project *project, const char *relative)
{
    return path_join(arena, project->root, relative);
}

bool project_has(const struct project *project, const char *relative)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", project->root, relative);
    return file_exists(path);
}

bool project_is(const struct project *project, unsigned kinds)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(markers) && !found; i++)
        found = (markers[i].kind & kinds) && folder_has(project->root, markers[i].names);
    return found;
}

const char *project_other_tool(const struct project *project)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (markers[i].tool && folder_has(project->root, markers[i].names))
            return markers[i].tool;
    return NULL;
}

enum folder_role project_folder_role(const char *path)
{
    const char *name = path_name(path);
    if (text_in_list(".git|.hg|.svn|__pycache__|.pytest_cache|.mypy_cache|.ruff_cache|.hypothesis|"
                     ".gradle|" PROJECT_CACHE,
                     '|', name))
        return FOLDER_DISPOSABLE;
    if (text_in_list("node_modules|.tox|.nox|.pixi|.direnv|__pypackages__", '|', name) ||
        folder_has(path, "pyvenv.cfg|conda-meta"))
        return FOLDER_DEPENDENCY;
    bool build_tree = folder_has(path, "CMakeCache.txt|meson-private") &&
                      !folder_has(path, "CMakeLists.txt|meson.build");
    return build_tree || folder_has(path, "CACHEDIR.TAG") ? FOLDER_DISPOSABLE : FOLDER_OWN;
}

bool project_list_files(struct arena *arena, const char *folder, struct strings *files,
                        struct error *err)
{
    *files = (struct strings){ 0 };
    const char *top = arena_printf(arena, "%s/", folder);
    if (access(*folder ? top : folder, R_OK) != 0)
        return FAIL_SYSTEM(err, "cannot read the folder '%s'", folder);
    /* A folder below that we may not read holds nothing that the tests could use. */
    for (struct walk walk = { .top = top }; walk_next(&walk);)
        if (S_ISREG(walk.info->st_mode))
            LIST_PUSH(arena, files, arena_strdup(arena, walk.below));
        else if (walk.depth && S_ISDIR(walk.info->st_mode) &&
                 project_folder_role(walk.path) != FOLDER_OWN)
            walk_skip(&walk);
    strings_sort(files);
    return true;
}
