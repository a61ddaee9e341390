/* Mutants as unified diffs, one a file. */
#include <string.h>

#include "base/file.h"
#include "corpus/patch.h"
#include "corpus/saved.h"
#include "corpus/source.h"

#define PATCH_FILES "*.patch|*.diff"

static const struct option options[] = {
    { .name = "patches",
      .kind = OPTION_PATH,
      .repeats = true,
      .value = "DIR",
      .help = "unified diffs: each *.patch or *.diff is a mutant" },
    { 0 },
};

static bool add_patch(struct corpus *corpus, const char *path, struct error *err)
{
    struct arena *arena = corpus->matrix->arena, *scratch = arena_new();
    char *stem = arena_strdup(arena, path_name(path)), *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    struct mutant mutant = { .id = stem, .origin = ORIGIN_PATCH };
    struct bytes text;
    struct diff diff;
    bool ok = file_read(scratch, path, &text, err);
    if (ok && diff_parse(scratch, path_name(path), text, &diff, err)) {
        saved_adopt(corpus->matrix, diff.title, &mutant);
        patch_land(corpus, &diff, 0, &mutant);
    } else if (ok) {
        mutant_reject(&mutant, arena_strdup(arena, err->message));
        *err = (struct error){ 0 };
    }
    arena_free(scratch);
    return ok && corpus_add(corpus, mutant, err);
}

static bool list_patches(struct arena *arena, const char *folder, struct strings *paths,
                         struct error *err)
{
    if (file_exists(folder) && !file_is_folder(folder)) {
        LIST_PUSH(arena, paths, folder);
        return true;
    }
    struct strings names;
    size_t before = paths->count;
    if (!folder_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.' && path_matches(PATCH_FILES, names.items[i]))
            LIST_PUSH(arena, paths, path_join(arena, folder, names.items[i]));
    if (paths->count > before)
        return true;
    error_set(err, ERROR_INPUT, "there is no patch in '%s'", folder);
    return FAIL_HINT(err, "save each mutant there as NAME.patch or NAME.diff");
}

static bool load(struct corpus *corpus, struct error *err)
{
    struct strings folders = settings_list(corpus->settings, "patches"), paths = { 0 };
    bool ok = corpus_folder_files(corpus, PATCH_FILES, &paths, err);
    for (size_t i = 0; ok && i < folders.count; i++)
        ok = list_patches(corpus->matrix->arena, folders.items[i], &paths, err);
    strings_sort(&paths);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_patch(corpus, paths.items[i], err);
    return ok;
}

const struct source source_patches = { .options = options, .named_by = "patches", .load = load };
