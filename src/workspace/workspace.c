#include "workspace/workspace.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/walk.h"
#include "model/edits.h"

enum { LEAST_FREE_MB = 16, LEAST_FREE_FILES = 100 };

/* What we expect at one path of the copy. */
struct entry {
    const char *path;     /* from the top */
    struct stat info;     /* st_mode is 0 if nothing should be there */
    struct bytes written; /* from workspace_write; data may be NULL */
    struct bytes mutated; /* from the mutant; data may be NULL */
    struct bytes clean;   /* the project's, once a mutant has edited it */
    bool deleted;         /* by the mutant */
    bool seen;
};

struct inventory {
    struct arena *arena, *mutant_arena;
    const char *pristine, *root; /* `root` is from the top */
    LIST_OF(struct entry) entries;
    struct map places;
    struct ids mutated;
    const struct mutant *mutant;
};

static struct entry *entry_for(struct inventory *inventory, const char *path)
{
    uint32_t place = map_get(&inventory->places, path);
    if (place == NOT_FOUND) {
        place = (uint32_t)inventory->entries.count;
        LIST_PUSH(inventory->arena, &inventory->entries,
                  (struct entry){ .path = arena_strdup(inventory->arena, path) });
        map_put(inventory->arena, &inventory->places, inventory->entries.items[place].path, place);
    }
    return &inventory->entries.items[place];
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_as_expected(const struct entry *entry, const struct stat *info)
{
    const struct stat *expected = &entry->info;
    return expected->st_mode == info->st_mode &&
           (S_ISDIR(info->st_mode) ||
            (expected->st_ino == info->st_ino && expected->st_size == info->st_size &&
             same_time(expected->st_mtim, info->st_mtim) &&
             same_time(expected->st_ctim, info->st_ctim)));
}

/* Walks the copy. What differs from the inventory is noted (`accept`) or removed. */
static void survey(struct workspace *workspace, bool accept)
{
    struct inventory *inventory = workspace->inventory;
    for (struct walk walk = { .top = workspace->top }; walk_next(&walk);) {
        struct stat info = *walk.info;
        bool known = accept || map_get(&inventory->places, walk.below) != NOT_FOUND;
        struct entry *entry = known ? entry_for(inventory, walk.below) : NULL;
        if (accept)
            entry->info = info;
        if (entry && S_ISDIR(info.st_mode) && S_ISDIR(entry->info.st_mode) &&
            info.st_mode != entry->info.st_mode && chmod(walk.path, entry->info.st_mode) == 0)
            info.st_mode = entry->info.st_mode;
        if (!entry || !is_as_expected(entry, &info)) {
            walk_skip(&walk);
            folder_remove(walk.path);
            continue;
        }
        entry->seen = true;
        if (S_ISDIR(info.st_mode))
            watch_add(inventory->arena, &workspace->changes, walk.path, entry->path);
    }
}

static void stamp(const struct workspace *workspace, const struct entry *entry, const char *full)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (workspace->whole_seconds && now.tv_sec <= entry->info.st_mtim.tv_sec)
        now.tv_sec = entry->info.st_mtim.tv_sec + 1;
    utimensat(AT_FDCWD, full, (struct timespec[]){ now, now }, AT_SYMLINK_NOFOLLOW);
}

/* Makes the path what it should be: the mutant's, the runner's, the project's, or nothing. The old
 * file is unlinked first, so that no write ever goes through a link. */
static bool put_back(struct workspace *workspace, struct entry *entry, bool edited,
                     struct error *err)
{
    struct arena *arena = arena_new();
    const char *full = path_join(arena, workspace->top, entry->path);
    const char *original = path_join(arena, workspace->inventory->pristine, entry->path);
    struct bytes content = entry->mutated.data ? entry->mutated : entry->written;
    struct stat model;
    bool ok = true, in_project = lstat(original, &model) == 0;
    unlink(full);
    if (content.data && !entry->deleted) {
        ok = folder_make(path_folder(arena, full), err) &&
             file_write(full, content.data, content.size, err);
        if (ok && in_project && S_ISREG(model.st_mode))
            chmod(full, model.st_mode);
    } else if (in_project && !entry->deleted) {
        ok = S_ISDIR(model.st_mode) ? folder_make(full, err) : copy_verbatim(original, full, err);
    }
    /* A build product that a test replaced keeps its old time, or make would trust it. */
    if (edited || content.data)
        stamp(workspace, entry, full);
    if (lstat(full, &entry->info) != 0)
        entry->info.st_mode = 0;
    if (S_ISDIR(entry->info.st_mode))
        watch_add(workspace->inventory->arena, &workspace->changes, full, entry->path);
    arena_free(arena);
    return ok;
}

static bool reconcile(struct workspace *workspace, bool accept, struct error *err)
{
    struct inventory *inventory = workspace->inventory;
    if (!watch_take(&workspace->changes) && inventory->entries.count)
        return true;
    for (size_t i = 0; i < inventory->entries.count; i++)
        inventory->entries.items[i].seen = false;
    survey(workspace, accept);
    bool ok = true;
    /* A folder comes before what it holds. */
    for (size_t i = 0; ok && i < inventory->entries.count; i++) {
        struct entry *entry = &inventory->entries.items[i];
        if (!entry->seen && accept)
            entry->info.st_mode = 0;
        else if (!entry->seen && entry->info.st_mode)
            ok = put_back(workspace, entry, false, err);
    }
    watch_take(&workspace->changes);
    return ok;
}

bool workspace_keep(struct workspace *workspace, struct error *err)
{
    return reconcile(workspace, true, err);
}

bool workspace_clean(struct workspace *workspace, struct error *err)
{
    if (workspace->in_use)
        return true;
    struct arena *arena = arena_new();
    struct strings names;
    bool ok = folder_make(workspace->temp, err) && folder_list(arena, workspace->temp, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        folder_remove(path_join(arena, workspace->temp, names.items[i]));
    arena_free(arena);
    return ok && reconcile(workspace, false, err);
}

bool workspace_is_touched(const struct workspace *workspace)
{
    struct arena *arena = arena_new();
    struct strings names;
    bool touched = watch_has_news(&workspace->changes) ||
                   !folder_list(arena, workspace->temp, &names, &(struct error){ 0 }) ||
                   names.count;
    arena_free(arena);
    return touched;
}

/* Enters the file and any new folders above it in the inventory. */
static uint32_t enter(struct inventory *inventory, const char *path)
{
    uint32_t place = map_get(&inventory->places, path);
    if (place != NOT_FOUND)
        return place;
    enter(inventory, path_folder(inventory->mutant_arena, path));
    entry_for(inventory, path);
    return map_get(&inventory->places, path);
}

/* For a regular file that is as we left it, and whose new content is at hand. It is done twice for
 * each mutant, and costs a fraction of making the file anew. */
static bool overwrite(struct workspace *workspace, struct entry *entry)
{
    struct bytes content = entry->mutated.data   ? entry->mutated
                           : entry->written.data ? entry->written
                                                 : entry->clean;
    if (!content.data || entry->deleted || !S_ISREG(entry->info.st_mode) ||
        entry->info.st_nlink != 1)
        return false;
    const char *full = path_join(workspace->inventory->mutant_arena, workspace->top, entry->path);
    int fd = open(full, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ok =
        file_write_all(fd, content.data, content.size) && ftruncate(fd, (off_t)content.size) == 0;
    stamp(workspace, entry, full);
    ok = ok && fstat(fd, &entry->info) == 0;
    return close(fd) == 0 && ok;
}

/* Writes the entry, and keeps the folders that this makes. */
static bool write_entry(struct workspace *workspace, uint32_t place, struct error *err)
{
    struct entry *entry = &workspace->inventory->entries.items[place];
    bool is_new = !entry->info.st_mode;
    if (!overwrite(workspace, entry) && !put_back(workspace, entry, true, err))
        return false;
    if (is_new)
        return workspace_keep(workspace, err);
    watch_take(&workspace->changes);
    return true;
}

bool workspace_write(struct workspace *workspace, const char *path, struct bytes content,
                     struct error *err)
{
    struct inventory *inventory = workspace->inventory;
    if (!reconcile(workspace, false, err))
        return false;
    uint32_t place = enter(inventory, path_join(inventory->mutant_arena, inventory->root, path));
    inventory->entries.items[place].written = content;
    return write_entry(workspace, place, err);
}

bool workspace_apply(struct workspace *workspace, const struct matrix *matrix,
                     const struct mutant *mutant, struct error *err)
{
    struct inventory *inventory = workspace->inventory;
    if (mutant == inventory->mutant)
        return true;
    if (!workspace->in_use && !reconcile(workspace, false, err))
        return false;
    struct ids touched = inventory->mutated;
    for (size_t i = 0; i < touched.count; i++) {
        inventory->entries.items[touched.items[i]].mutated = (struct bytes){ 0 };
        inventory->entries.items[touched.items[i]].deleted = false;
    }
    struct arena *previous = inventory->mutant_arena,
                 *arena = inventory->mutant_arena = arena_new();
    inventory->mutated = (struct ids){ 0 };
    inventory->mutant = mutant;
    for (size_t i = 0; mutant && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const char *path = matrix->files.items[edit->file].path;
        uint32_t place = enter(inventory, path_join(arena, inventory->root, path));
        inventory->entries.items[place].mutated =
            edits_apply(arena, matrix, mutant->edits, edit->file);
        inventory->entries.items[place].clean = matrix->files.items[edit->file].content;
        inventory->entries.items[place].deleted = edit->kind == EDIT_DELETE_FILE;
        LIST_PUSH(arena, &inventory->mutated, place);
        LIST_PUSH(previous, &touched, place);
    }
    ids_sort(&touched);
    bool ok = true;
    for (size_t i = 0; ok && i < touched.count; i++)
        ok = write_entry(workspace, touched.items[i], err);
    arena_free(previous);
    return ok;
}

bool workspace_check_room(const struct workspace *workspace, struct error *err)
{
    struct statvfs disk;
    /* A file system that has no limit says 0 for its size. */
    if (statvfs(workspace->folder, &disk) != 0 ||
        ((!disk.f_blocks || disk.f_bavail * disk.f_frsize >> 20 >= LEAST_FREE_MB) &&
         (!disk.f_files || disk.f_favail >= LEAST_FREE_FILES)))
        return true;
    error_set(err, ERROR_SYSTEM,
              "the disk that holds '%s' is nearly full, so a failing test shows nothing",
              workspace->folder);
    return FAIL_HINT(err,
                     "make room, or set TMPDIR to another disk; the same command then goes on");
}

struct watch workspace_watch_opens(struct arena *arena, const struct workspace *workspace)
{
    const struct inventory *inventory = workspace->inventory;
    struct watch watch = watch_open(WATCH_OPENS);
    for (size_t i = 0; i < inventory->entries.count; i++) {
        const struct entry *entry = &inventory->entries.items[i];
        const char *name = path_below(inventory->root, entry->path);
        if (name && S_ISDIR(entry->info.st_mode) && !path_below(".git", entry->path))
            watch_add(arena, &watch, path_join(arena, workspace->top, entry->path), name);
    }
    return watch;
}

bool workspace_open(const struct temp_root *temp_root, const char *name, size_t worker,
                    struct workspace **opened, struct error *err)
{
    struct arena *arena = arena_new();
    const struct project *project = temp_root->project;
    struct workspace *workspace = *opened = ARENA_NEW(arena, struct workspace);
    workspace->inventory = ARENA_NEW(arena, struct inventory);
    *workspace->inventory = (struct inventory){ .arena = arena,
                                                .mutant_arena = arena_new(),
                                                .pristine = temp_root->pristine,
                                                .root = path_below(project->top, project->root) };
    workspace->folder = path_join(arena, temp_root->path, name);
    /* The copy keeps the project's name, which some tests and builds rely on. */
    workspace->top = arena_printf(arena, "%s/copy/%s", workspace->folder, path_name(project->top));
    workspace->root = path_join(arena, workspace->top, workspace->inventory->root);
    workspace->temp = path_join(arena, workspace->folder, "tmp");
    workspace->changes = watch_open(WATCH_CHANGES);
    strings_add(arena, &workspace->env, arena_printf(arena, "KILLRATE_WORKER=%zu", worker),
                arena_printf(arena, "PYTEST_XDIST_WORKER=gw%zu", worker),
                arena_printf(arena, "TMPDIR=%s", workspace->temp),
                arena_printf(arena, "PWD=%s", workspace->root), "GIT_DIR", "GIT_WORK_TREE",
                "GIT_INDEX_FILE", NULL);
    return folder_make(workspace->temp, err) &&
           copy_verbatim(temp_root->pristine, workspace->top, err) &&
           workspace_keep(workspace, err);
}

void workspace_close(struct workspace *workspace)
{
    if (!workspace)
        return;
    watch_close(&workspace->changes);
    arena_free(workspace->inventory->mutant_arena);
    arena_free(workspace->inventory->arena);
}
