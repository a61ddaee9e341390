#include "policy/batch.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

bool batch_add(struct batch *batch, const char *path, struct bytes content, struct error *err)
{
    struct batch_file file = { path, content, { 0 } };
    if (file_exists(path) && !file_read(batch->arena, path, &file.before, err))
        return false;
    if (!file.before.data || file.before.size != content.size ||
        memcmp(file.before.data, content.data, content.size) != 0)
        LIST_PUSH(batch->arena, &batch->files, file);
    return true;
}

bool batch_add_text(struct batch *batch, const char *path, const char *text, struct error *err)
{
    return batch_add(batch, path, (struct bytes){ text, strlen(text) }, err);
}

struct draft {
    const char *path, *target;
};

static bool write_draft(struct arena *arena, const struct batch_file *file, struct draft *draft,
                        struct strings *new_folders, struct error *err)
{
    const char *real = path_real(arena, file->path);
    draft->target = real ? real : file->path;
    draft->path = arena_printf(arena, "%s.%d.tmp", draft->target, getpid());
    const char *folder = path_folder(arena, draft->target);
    for (const char *up = folder; *up && !file_exists(up); up = path_folder(arena, up))
        LIST_PUSH(arena, new_folders, up);
    if (!folder_make(folder, err) ||
        !file_write(draft->path, file->content.data, file->content.size, err))
        return false;
    struct stat old;
    if (stat(draft->target, &old) == 0)
        chmod(draft->path, old.st_mode);
    return true;
}

static void put_back(const struct batch_file *file, struct draft draft)
{
    struct error ignored;
    if (file->before.data)
        file_replace(draft.target, file->before.data, file->before.size, &ignored);
    else
        unlink(draft.target);
}

bool batch_commit(struct batch *batch, struct error *err)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct draft *drafts = ARENA_ARRAY(batch->arena, struct draft, batch->files.count);
    struct strings new_folders = { 0 };
    size_t begun = 0, renamed = 0;
    bool ok = true;
    for (; ok && begun < batch->files.count; begun++)
        ok = write_draft(batch->arena, &batch->files.items[begun], &drafts[begun], &new_folders,
                         err);
    for (; ok && renamed < begun; renamed += ok)
        ok = rename(drafts[renamed].path, drafts[renamed].target) == 0 ||
             FAIL_SYSTEM(err, "cannot write '%s'", drafts[renamed].target);
    for (size_t i = 0; !ok && i < begun; i++) {
        if (i < renamed)
            put_back(&batch->files.items[i], drafts[i]);
        unlink(drafts[i].path);
    }
    strings_sort(&new_folders);
    for (size_t left = new_folders.count; !ok && left; left--)
        rmdir(new_folders.items[left - 1]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok || FAIL_WRAP(err, "nothing was changed");
}
