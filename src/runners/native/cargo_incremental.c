#include "runners/native/cargo_incremental.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "runners/native/cargo_dependencies.h"

/* The clean, the switched and the patched one. */
#define KEPT_TREES "c0|s0|w0"

/* A crate gets another folder with each compiler, and with each change to its dependencies. */
enum { UNUSED_LIMIT_S = 7 * 24 * 60 * 60, CRATE_DEPTH = 2 };

static const char *kept_path(const struct build *build)
{
    return cargo_kept_path(build, "incremental");
}

/* A link to that, for as long as this run uses it. */
static const char *open_path(const struct build *build)
{
    return path_join(build->arena, build->adapter, "incremental");
}

void cargo_incremental_open(const struct build *build)
{
    struct error ignored;
    if (settings_flag(build->suite->settings, "fresh"))
        folder_remove(kept_path(build));
    for (struct walk walk = { .top = kept_path(build) }; walk_next(&walk);) {
        if (walk.depth < CRATE_DEPTH)
            continue;
        walk_skip(&walk);
        if (time(NULL) - walk.info->st_mtime > UNUSED_LIMIT_S)
            folder_remove(walk.path);
    }
    if (cargo_kept_make(build) && folder_make(kept_path(build), &ignored))
        build_link(kept_path(build), open_path(build), &ignored);
}

const char *cargo_incremental_folder(const struct build *build)
{
    const char *tree = path_name(path_folder(build->arena, build->tree.build));
    return text_in_list(KEPT_TREES, '|', tree) && file_is_folder(open_path(build))
               ? path_join(build->arena, kept_path(build), tree)
               : NULL;
}

bool cargo_incremental_give_up(const struct build *build)
{
    static const char *const signs[] = { "linking with", "incremental compilation",
                                         "unexpectedly panicked", "failed to build archive" };
    bool is_suspect = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        is_suspect |= strstr(build->log, signs[i]) != NULL;
    if (!is_suspect || !cargo_incremental_folder(build))
        return false;
    unlink(open_path(build));
    folder_remove(kept_path(build));
    return true;
}
