#include "reuse/surroundings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/walk.h"
#include "reuse/dependencies.h"
#include "store/store.h"
#include "syntax/language.h"

#define MANIFESTS "pyproject.toml|setup.py|setup.cfg|package.json|go.mod|Cargo.toml|pom.xml"
/* What stands before a project's name in its manifest. */
#define NAME_KEYS "\nname =|\nname=| name=|\"name\":|module |<artifactId>"
/* These may add any folder to the places in which the tests find code. */
#define PATH_VARIABLES "PYTHONPATH|NODE_PATH|CLASSPATH|GOFLAGS|CMAKE_PREFIX_PATH"

/* Another project of the repository. */
struct sibling {
    const char *folder;
    struct strings names;
    bool counts;
};

struct survey {
    struct arena *arena;
    const struct project *project;
    LIST_OF(struct sibling) siblings;
};

uint64_t hash_without_top(const struct project *project, const char *text)
{
    uint64_t hash = 0;
    for (const char *at; text && (at = strstr(text, project->top));
         text = at + strlen(project->top))
        hash = hash_bytes(text, (size_t)(at - text), hash);
    return hash_text(text, hash);
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool text_has_name(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

/* What a link leads to outside the repository may be huge, so only sizes and times count. */
static uint64_t hash_far(const char *path)
{
    uint64_t sum = 0;
    for (struct walk walk = { .top = path }; walk_next(&walk);) {
        const struct stat *info = walk.info;
        long long marks[] = { info->st_size, info->st_mtim.tv_sec, info->st_mtim.tv_nsec };
        sum +=
            hash_text(walk.below, S_ISREG(info->st_mode) ? hash_bytes(marks, sizeof marks, 0) : 0);
        if (S_ISDIR(info->st_mode) && project_folder_role(walk.path) != FOLDER_OWN)
            walk_skip(&walk);
    }
    return sum;
}

static uint64_t hash_link(const struct survey *survey, const char *path)
{
    const char *real = path_real(survey->arena, path), *top = survey->project->top;
    if (!real || (file_is_folder(real) && project_folder_role(real) != FOLDER_OWN))
        return 0;
    bool near = path_below(top, real) || path_below(real, top);
    return hash_without_top(survey->project, real) + (near ? 0 : hash_far(real));
}

static void add_manifest_names(struct arena *arena, const char *path, struct strings *names)
{
    struct strings keys = text_split(arena, NAME_KEYS, '|');
    struct bytes content;
    file_read(arena, path, &content, &(struct error){ 0 });
    for (size_t i = 0; i < keys.count; i++)
        for (const char *at = content.data; at && (at = strstr(at, keys.items[i]));) {
            at += strlen(keys.items[i]);
            at += strspn(at, " \"'");
            char *name = arena_copy(arena, at, strcspn(at, " \"'<\r\n"));
            LIST_PUSH(arena, names, arena_strdup(arena, name));
            for (char *dash; (dash = strchr(name, '-'));)
                *dash = '_';
            LIST_PUSH(arena, names, name);
            /* A POM also names its parent and its dependencies, of which the first is enough. */
            at = *keys.items[i] == '<' && names->count < 5 ? at : NULL;
        }
}

/* Python imports a project by the name of a package or module in it. */
static void add_module_names(struct arena *arena, const char *folder, struct strings *names)
{
    struct strings entries = { 0 };
    folder_list(arena, folder, &entries, &(struct error){ 0 });
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i];
        if (!path_matches("test*|conftest.py|setup.py", name) &&
            (text_ends_with(name, ".py") ||
             file_exists(arena_printf(arena, "%s/%s/__init__.py", folder, name))))
            LIST_PUSH(arena, names, arena_copy(arena, name, strcspn(name, ".")));
    }
}

/* False if the folder has no manifest. */
static bool add_sibling(struct survey *survey, const char *folder)
{
    struct arena *arena = survey->arena;
    struct strings manifests = text_split(arena, MANIFESTS, '|');
    struct sibling sibling = { .folder = folder };
    bool found = false;
    LIST_PUSH(arena, &sibling.names, path_name(folder));
    for (size_t i = 0; i < manifests.count; i++) {
        const char *path = path_join(arena, folder, manifests.items[i]);
        found |= file_exists(path);
        add_manifest_names(arena, path, &sibling.names);
    }
    add_module_names(arena, folder, &sibling.names);
    add_module_names(arena, path_join(arena, folder, "src"), &sibling.names);
    LIST_PUSH(arena, &survey->siblings, sibling);
    return found;
}

/* A folder beside the project's, or beside one above it, is a sibling. So is each project in it. */
static void find_siblings(struct survey *survey)
{
    const char *root = survey->project->root;
    for (struct walk walk = { .top = survey->project->top }; walk_next(&walk);) {
        if (!walk.depth || !S_ISDIR(walk.info->st_mode))
            continue;
        const char *path = arena_strdup(survey->arena, walk.path);
        if (project_folder_role(path) != FOLDER_OWN || text_equal(path, root)) {
            walk_skip(&walk);
        } else if (!path_below(path, root)) {
            if (add_sibling(survey, path))
                walk_skip(&walk);
            else if (!path_below(path_folder(survey->arena, path), root))
                survey->siblings.count--;
        }
    }
}

static const char *text_of_sibling(struct arena *arena, const char *folder)
{
    struct strings files = { 0 };
    struct buffer text = { 0 };
    project_list_files(arena, folder, &files, &(struct error){ 0 });
    for (size_t i = 0; i < files.count; i++) {
        struct bytes content;
        if ((language_of(files.items[i], NULL) || dependencies_is_settings(files.items[i])) &&
            file_read(arena, path_join(arena, folder, files.items[i]), &content,
                      &(struct error){ 0 }))
            buffer_printf(&text, "%s\n", content.data);
    }
    return buffer_finish(&text, arena);
}

static void mark_named(struct survey *survey, const char *text)
{
    for (size_t s = 0; s < survey->siblings.count; s++) {
        struct sibling *sibling = &survey->siblings.items[s];
        for (size_t i = 0; !sibling->counts && i < sibling->names.count; i++)
            if ((sibling->counts = text_has_name(text, sibling->names.items[i])))
                mark_named(survey, text_of_sibling(survey->arena, sibling->folder));
    }
}

/* What the project's links lead to counts as named. */
static void mark_linked(struct survey *survey)
{
    for (struct walk walk = { .top = survey->project->root }; walk_next(&walk);) {
        mode_t mode = walk.info->st_mode;
        const char *real = S_ISLNK(mode) ? path_real(survey->arena, walk.path) : NULL;
        if (real)
            mark_named(survey, real);
        else if (walk.depth && S_ISDIR(mode) && project_folder_role(walk.path) != FOLDER_OWN)
            walk_skip(&walk);
    }
}

static bool counts(const struct survey *survey, const char *folder, bool outer_counts)
{
    for (size_t s = 0; s < survey->siblings.count; s++)
        if (text_equal(survey->siblings.items[s].folder, folder))
            return survey->siblings.items[s].counts;
    return outer_counts;
}

/* `wanted` says whether the folder that holds it counts. */
static uint64_t hash_entry(const struct survey *survey, const struct walk *walk, bool wanted)
{
    const char *root = survey->project->root;
    mode_t mode = walk->info->st_mode;
    if (S_ISREG(mode) && path_below(root, walk->path))
        return mode & S_IXUSR;
    if (S_ISLNK(mode) && wanted)
        return hash_link(survey, walk->path);
    if (!S_ISREG(mode) || !wanted || store_is_at(walk->path) ||
        (dependencies_is_prose(walk->name) &&
         path_below(path_folder(survey->arena, walk->path), root)))
        return 0;
    return file_hash(walk->path);
}

static uint64_t hash_repository(const struct survey *survey)
{
    LIST_OF(bool) wanted = { 0 }; /* for each folder above the entry, and one above the top */
    LIST_PUSH(survey->arena, &wanted, true);
    uint64_t sum = 0;
    for (struct walk walk = { .top = survey->project->top }; walk_next(&walk);) {
        bool is_folder = S_ISDIR(walk.info->st_mode), outer = wanted.items[walk.depth];
        wanted.count = walk.depth + 1;
        if (walk.depth && (text_equal(walk.name, ".git") ||
                           (is_folder && project_folder_role(walk.path) != FOLDER_OWN))) {
            walk_skip(&walk);
        } else if (is_folder) {
            LIST_PUSH(survey->arena, &wanted, counts(survey, walk.path, outer));
        } else {
            uint64_t hash = hash_entry(survey, &walk, outer);
            sum += hash ? hash_text(walk.below, hash) : 0;
        }
    }
    return sum;
}

uint64_t surroundings_hash(const struct project *project, const char *text)
{
    struct survey survey = { .arena = arena_new(), .project = project };
    struct strings variables = text_split(survey.arena, PATH_VARIABLES, '|');
    if (!text_equal(project->top, project->root)) {
        find_siblings(&survey);
        mark_named(&survey, text);
        mark_linked(&survey);
    }
    for (size_t i = 0; i < variables.count; i++)
        if (getenv(variables.items[i]))
            mark_named(&survey, getenv(variables.items[i]));
    uint64_t hash = hash_repository(&survey);
    arena_free(survey.arena);
    return hash;
}
