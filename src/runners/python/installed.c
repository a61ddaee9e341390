#include "runners/python/installed.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

/* A line of the RECORD is "path,hash,size", and the hash may be absent. Scripts and the files of an
 * editable install hold absolute paths, so they do not count. */
static uint64_t hash_installed_record(struct arena *arena, const char *folder)
{
    struct bytes record;
    uint64_t sum = 0;
    if (!file_read(arena, path_join(arena, folder, "RECORD"), &record, &(struct error){ 0 }))
        return 0;
    for (const char *line = record.data; *line; line += strspn(line, "\r\n")) {
        const char *entry = arena_copy(arena, line, strcspn(line, "\r\n"));
        line += strlen(entry);
        if (*entry == '.' || strstr(entry, ".dist-info/") || strstr(entry, ".pth,") ||
            strstr(entry, ".pyc,") || text_starts_with(entry, "__editable__"))
            continue;
        const char *empty = strstr(entry, ",,");
        uint64_t content =
            empty
                ? file_hash(arena_printf(arena, "%s/../%.*s", folder, (int)(empty - entry), entry))
                : 0;
        sum += hash_text(entry, content);
    }
    return sum;
}

uint64_t installed_hash(struct arena *arena, const struct project *project, const char *version,
                        struct strings folders)
{
    uint64_t hash = hash_text(version, 1);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        struct strings names;
        struct error ignored;
        if (path_below(project->top, folder) && !strstr(folder, "-packages"))
            continue;
        folder_list(arena, folder, &names, &ignored);
        for (size_t k = 0; k < names.count; k++) {
            struct stat info = { 0 };
            if (text_equal(names.items[k], "__pycache__"))
                continue;
            stat(path_join(arena, folder, names.items[k]), &info);
            /* It has the hash of each file, which a version alone does not settle. */
            if (text_ends_with(names.items[k], ".dist-info"))
                hash += hash_installed_record(arena, path_join(arena, folder, names.items[k]));
            hash = hash_text(names.items[k], hash + (S_ISREG(info.st_mode) ? info.st_size : 0));
        }
    }
    return hash;
}
