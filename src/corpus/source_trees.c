/* Mutants as whole copies of a tree: DIR/clean beside one folder for each. */
#include <string.h>

#include "base/file.h"
#include "corpus/source.h"
#include "model/edits.h"

#define LITTER "*.pyc|.DS_Store|Thumbs.db|*~|.*.swp"

static const struct option options[] = {
    { .name = "trees",
      .kind = OPTION_PATH,
      .value = "DIR",
      .help = "mutant trees: DIR/clean beside a changed copy for each mutant" },
    { .name = "classes",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "TREE=CLASS",
      .help = "the defect class of a mutant tree" },
    { 0 },
};

struct trees {
    struct corpus *corpus;
    struct arena *arena;
    const char *folder, *clean;
    const char *anchor; /* the project folder that the clean tree stands for */
    struct strings clean_files;
};

static bool list_tree(struct arena *arena, const char *folder, struct strings *files,
                      struct error *err)
{
    struct strings all;
    if (!project_list_files(arena, folder, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (!path_matches(LITTER, all.items[i]))
            LIST_PUSH(arena, files, all.items[i]);
    return true;
}

static bool stands_at(const struct trees *trees, const char *anchor)
{
    const struct matrix *matrix = trees->corpus->matrix;
    for (size_t i = 0; i < trees->clean_files.count; i++) {
        const char *name = trees->clean_files.items[i];
        uint32_t file = map_get(&matrix->file_paths, path_join(trees->arena, anchor, name));
        if (file == NOT_FOUND || matrix->files.items[file].hash !=
                                     file_hash(path_join(trees->arena, trees->clean, name)))
            return false;
    }
    return true;
}

/* A bench's properties are given the clean tree itself. Other tests load the project's own code, of
 * which the clean tree is a copy. */
static bool find_anchor(struct trees *trees, struct error *err)
{
    const struct project *project = trees->corpus->project;
    const char *itself = path_below(project->root, path_real(trees->arena, trees->clean));
    struct strings places = { 0 };
    if (project->bench)
        LIST_PUSH(trees->arena, &places, itself ? itself : BENCH_TREES "/clean");
    else
        strings_add(trees->arena, &places, "", "src", "lib", itself, NULL);
    for (size_t i = 0; i < places.count && !trees->anchor; i++)
        if (stands_at(trees, places.items[i]))
            trees->anchor = places.items[i];
    if (trees->anchor)
        return true;
    error_set(err, ERROR_UNTRUSTED, "'%s' is not a copy of the code that the tests load",
              trees->clean);
    return FAIL_HINT(err, "copy the project's files into it again, and redo the mutant trees");
}

/* Adds the edit that turns the clean tree's file into the mutant's, if they differ. */
static bool compare_file(struct trees *trees, const char *tree, const char *name,
                         struct mutant *mutant, struct error *err)
{
    struct arena *arena = trees->arena;
    const char *ours = path_join(arena, tree, name), *clean = path_join(arena, trees->clean, name);
    bool created = !file_exists(clean), deleted = !file_exists(ours);
    if (!created && !deleted && file_hash(ours) == file_hash(clean))
        return true;
    struct edit edit = { .kind = created   ? EDIT_CREATE_FILE
                                 : deleted ? EDIT_DELETE_FILE
                                           : EDIT_REPLACE,
                         .text.data = "" };
    const char *problem =
        corpus_file(trees->corpus, path_join(arena, trees->anchor, name), created, &edit.file);
    if (problem) {
        mutant_reject(mutant, problem);
        return true;
    }
    if (!deleted && !file_read(arena, ours, &edit.text, err))
        return false;
    struct bytes content = trees->corpus->matrix->files.items[edit.file].content;
    edit.end = (uint32_t)content.size;
    if (edit.kind == EDIT_REPLACE)
        edit = edit_trimmed(content, edit);
    edit.text.data = arena_copy(arena, edit.text.data, edit.text.size);
    LIST_PUSH(arena, &mutant->edits, edit);
    return true;
}

static const char *class_of(const struct trees *trees, const char *name)
{
    struct strings classes = settings_list(trees->corpus->settings, "classes");
    const char *prefix = arena_printf(trees->arena, "%s=", name);
    for (size_t i = 0; i < classes.count; i++)
        if (text_starts_with(classes.items[i], prefix))
            return classes.items[i] + strlen(prefix);
    return NULL;
}

static bool add_tree(struct trees *trees, const char *name, struct error *err)
{
    const char *tree = path_join(trees->arena, trees->folder, name);
    struct mutant mutant = { .id = name, .class = class_of(trees, name), .origin = ORIGIN_TREE };
    struct strings files = { 0 };
    bool ok = list_tree(trees->arena, tree, &files, err);
    if (!files.count)
        mutant_reject(&mutant, "its folder holds no files");
    strings_extend(trees->arena, &files, trees->clean_files);
    strings_sort(&files);
    for (size_t i = 0; ok && !mutant.rejection && i < files.count; i++)
        ok = compare_file(trees, tree, files.items[i], &mutant, err);
    mutant.proof = arena_printf(trees->arena, "differs from clean in %zu file%s",
                                mutant.edits.count, text_plural(mutant.edits.count));
    return ok && corpus_add(trees->corpus, mutant, err);
}

static bool load(struct corpus *corpus, struct error *err)
{
    struct arena *arena = corpus->matrix->arena;
    struct trees trees = { corpus, arena, settings_text(corpus->settings, "trees"),
                           NULL,   NULL,  { 0 } };
    if (!trees.folder && corpus->defaults && corpus->project->bench)
        trees.folder = project_path(arena, corpus->project, BENCH_TREES);
    if (!trees.folder)
        return true;
    trees.clean = path_join(arena, trees.folder, "clean");
    if (!file_is_folder(trees.clean)) {
        error_set(err, ERROR_INPUT, "there is no folder '%s'", trees.clean);
        return FAIL_HINT(err, "put the correct code there, and a changed copy beside it for each "
                              "mutant");
    }
    struct strings names;
    bool ok = list_tree(arena, trees.clean, &trees.clean_files, err) && find_anchor(&trees, err) &&
              folder_list(arena, trees.folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i], *path = path_join(arena, trees.folder, name);
        if (*name != '.' && !text_equal(name, "clean") && file_is_folder(path) &&
            project_folder_role(path) == FOLDER_OWN)
            ok = add_tree(&trees, name, err);
    }
    return ok;
}

const struct source source_trees = { .options = options, .named_by = "trees", .load = load };
