#include "runners/native/recording.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { FIELD_FOLDER, FIELD_ARGUMENT_COUNT, FIELD_PROGRAM };

/* A NUL follows each. */
static struct strings read_fields(struct arena *arena, const char *path)
{
    struct strings fields = { 0 };
    struct bytes content;
    if (file_read(arena, path, &content, &(struct error){ 0 }))
        for (const char *at = content.data; at < content.data + content.size; at += strlen(at) + 1)
            LIST_PUSH(arena, &fields, at);
    return fields;
}

bool recording_is_inherited(const struct launch *launch, const char *entry)
{
    for (char **ours = environ; *ours; ours++)
        if (text_equal(*ours, entry))
            return true;
    return strings_contain(launch->env, entry);
}

static bool read_start(struct arena *arena, const struct launch *launch, const char *path,
                       struct recorded_start *start)
{
    struct strings fields = read_fields(arena, path);
    if (fields.count <= FIELD_PROGRAM)
        return false;
    size_t first_setting = FIELD_PROGRAM + strtoul(fields.items[FIELD_ARGUMENT_COUNT], NULL, 10);
    *start = (struct recorded_start){ .folder = fields.items[FIELD_FOLDER],
                                      .program = fields.items[FIELD_PROGRAM],
                                      .kept_program = arena_printf(arena, "%s.program", path) };
    for (size_t i = FIELD_PROGRAM + 1; i < fields.count; i++)
        if (i < first_setting)
            LIST_PUSH(arena, &start->arguments, fields.items[i]);
        else if (!recording_is_inherited(launch, fields.items[i]))
            LIST_PUSH(arena, &start->env, fields.items[i]);
    return true;
}

bool recording_step(struct build *build, struct launch launch, const char **output,
                    struct recorded_starts *starts, struct error *err)
{
    struct arena *arena = build->arena;
    const char *folder = path_join(arena, build->tree.build, "records");
    struct strings names;
    folder_remove(folder);
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "KILLRATE_RECORDS=%s", folder));
    if (!folder_make(folder, err) || !build_step(build, launch, output, err) ||
        !folder_list(arena, folder, &names, err))
        return false;
    struct recorded_start start;
    for (size_t i = 0; i < names.count; i++)
        if (!strchr(names.items[i], '.') &&
            read_start(arena, &launch, path_join(arena, folder, names.items[i]), &start))
            LIST_PUSH(arena, starts, start);
    return true;
}

const char *recording_env_path(struct arena *arena, const char *program)
{
    return arena_printf(arena, "%s.env", program);
}

bool recording_save_env(const char *path, struct strings env, struct error *err)
{
    struct buffer fields = { 0 };
    for (size_t i = 0; i < env.count; i++)
        buffer_add(&fields, env.items[i], strlen(env.items[i]) + 1);
    bool ok = file_write(path, buffer_text(&fields), fields.size, err);
    buffer_free(&fields);
    return ok;
}

struct strings recording_load_env(struct arena *arena, const char *path)
{
    return read_fields(arena, path);
}
