#include "reuse/line_moves.h"

struct moved_file {
    bool is_read, is_same;
    struct digest digest; /* as it was */
    struct ids moves;
};

struct line_moves {
    struct code_files *files;
    const struct matrix *earlier;
    struct moved_file *all;
};

struct line_moves *line_moves_new(struct code_files *files, const struct matrix *earlier)
{
    struct line_moves *moves = ARENA_NEW(files->arena, struct line_moves);
    *moves =
        (struct line_moves){ files, earlier,
                             ARENA_ARRAY(files->arena, struct moved_file, earlier->files.count) };
    return moves;
}

static const struct moved_file *read_earlier(struct line_moves *moves, uint32_t f)
{
    struct code_files *files = moves->files;
    struct moved_file *moved = &moves->all[f];
    const struct source_file *before = &moves->earlier->files.items[f];
    uint32_t now = moved->is_read ? NOT_FOUND : map_get(&files->matrix->file_paths, before->path);
    moved->is_read = true;
    if (now == NOT_FOUND)
        return moved;
    const struct code_file *file = code_files_get(files, now);
    moved->is_same = before->hash == files->matrix->files.items[now].hash;
    const struct outline *outline =
        moved->is_same ? NULL : code_files_parse(files, before->path, before->content);
    if (moved->is_same)
        moved->digest = file->digest;
    if (!outline)
        return moved;
    moved->digest = digest_outline(files->arena, outline, file->may_hold_tests);
    moved->moves = digest_moves(files->arena, &moved->digest, &file->digest);
    return moved;
}

uint32_t line_moves_follow(struct line_moves *moves, uint32_t earlier_file, uint32_t line)
{
    const struct moved_file *moved = read_earlier(moves, earlier_file);
    struct ids all = moved->moves;
    if (moved->is_same || !all.count)
        return moved->is_same ? line : 0;
    uint32_t last = all.items[all.count - 1];
    return line < all.count ? all.items[line] : last ? last + line + 1 - (uint32_t)all.count : 0;
}

bool line_moves_is_new(struct line_moves *moves, uint32_t file, uint32_t line)
{
    uint32_t f = map_get(&moves->earlier->file_paths, moves->files->matrix->files.items[file].path);
    const struct moved_file *moved = f == NOT_FOUND ? NULL : read_earlier(moves, f);
    if (moved && moved->digest.outside != code_files_get(moves->files, file)->digest.outside)
        return true;
    for (size_t i = 0; moved && i < moved->digest.lines.count && moved->moves.count; i++)
        if (moved->moves.items[moved->digest.lines.items[i].number] == line)
            return false;
    return !moved || !moved->is_same;
}

const char *line_moves_function(struct line_moves *moves, uint32_t earlier_file, uint32_t line)
{
    const struct function_digest *function =
        digest_function_at(&read_earlier(moves, earlier_file)->digest, line);
    return function ? function->name : NULL;
}
