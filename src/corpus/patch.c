#include "corpus/patch.h"

#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "corpus/nearest.h"
#include "model/edits.h"

/* The file that hunks land on. */
struct target {
    struct arena *arena, *scratch;
    const char *path;
    uint32_t file;
    struct bytes content;
    struct ids starts; /* of each line, and of the end */
    bool crlf;
    size_t free_from; /* the line after the last one that a hunk changed, from 0 */
    long shift;       /* how far the last hunk had moved */
    size_t moved;     /* hunks */
};

/* A hunk's lines, less the context that is not looked at. */
struct span {
    const struct diff_line *lines;
    size_t count, old_count;
    size_t lead; /* lines of context before the first change */
};

static struct bytes without_line_end(struct bytes line)
{
    while (line.size && (line.data[line.size - 1] == '\n' || line.data[line.size - 1] == '\r'))
        line.size--;
    return line;
}

static void index_lines(struct target *target)
{
    struct bytes content = target->content;
    for (uint32_t at = 0; at < content.size; at++)
        if (!at || content.data[at - 1] == '\n')
            LIST_PUSH(target->scratch, &target->starts, at);
    LIST_PUSH(target->scratch, &target->starts, (uint32_t)content.size);
    target->crlf = memmem(content.data, content.size, "\r\n", 2);
}

static bool stands_at(const struct target *target, struct span span, size_t line)
{
    if (line + span.lead < target->free_from || line + span.old_count >= target->starts.count)
        return false;
    for (size_t i = 0; i < span.count; i++) {
        if (span.lines[i].sign == '+')
            continue;
        const uint32_t *start = &target->starts.items[line++];
        struct bytes wanted = without_line_end(span.lines[i].text);
        struct bytes found =
            without_line_end((struct bytes){ target->content.data + *start, start[1] - *start });
        if (wanted.size != found.size || memcmp(wanted.data, found.data, found.size) != 0)
            return false;
    }
    return true;
}

static struct span span_of(const struct diff_hunk *hunk, size_t fuzz, size_t *skipped)
{
    struct span span = { hunk->lines.items, hunk->lines.count, hunk->old_count, 0 };
    for (*skipped = 0; *skipped < fuzz && span.count && span.lines->sign == ' '; ++*skipped)
        span = (struct span){ span.lines + 1, span.count - 1, span.old_count - 1, 0 };
    for (size_t i = 0; i < fuzz && span.count && span.lines[span.count - 1].sign == ' '; i++)
        span = (struct span){ span.lines, span.count - 1, span.old_count - 1, 0 };
    while (span.lead < span.count && span.lines[span.lead].sign == ' ')
        span.lead++;
    return span;
}

/* How many places there are for the span. `line` comes in as the expected one. */
static size_t find_places(const struct target *target, struct span span, bool trusted, long *line)
{
    if (trusted && *line >= 0 && stands_at(target, span, (size_t)*line))
        return 1;
    size_t count = 0;
    for (size_t at = 0; span.old_count && at < target->starts.count; at++)
        if (stands_at(target, span, at) && !count++)
            *line = (long)at;
    return count;
}

static void add_line(struct buffer *text, const struct diff_line *line, bool crlf)
{
    struct bytes bare = without_line_end(line->text);
    buffer_add(text, bare.data, bare.size);
    if (!line->unended)
        buffer_add_text(text, crlf ? "\r\n" : "\n");
}

/* One edit for each run of changed lines. */
static void add_edits(struct target *target, struct span span, size_t line, struct edits *edits)
{
    for (size_t i = 0; i < span.count; i++, line++) {
        if (span.lines[i].sign == ' ')
            continue;
        struct edit edit = { .file = target->file, .start = target->starts.items[line] };
        struct buffer text = { 0 };
        for (; i < span.count && span.lines[i].sign != ' '; i++) {
            if (span.lines[i].sign == '+')
                add_line(&text, &span.lines[i], target->crlf);
            else
                line++;
        }
        edit.end = target->starts.items[line];
        edit.text = (struct bytes){ buffer_text(&text), text.size };
        edit = edit_trimmed(target->content, edit);
        edit.text.data = arena_copy(target->arena, edit.text.data, edit.text.size);
        buffer_free(&text);
        LIST_PUSH(target->arena, edits, edit);
        target->free_from = line;
    }
}

static struct bytes side_of(struct arena *arena, const struct diff_hunk *hunks, size_t count,
                            char sign)
{
    struct buffer text = { 0 };
    for (size_t h = 0; h < count; h++)
        for (size_t i = 0; i < hunks[h].lines.count; i++)
            if (hunks[h].lines.items[i].sign == sign)
                add_line(&text, &hunks[h].lines.items[i], false);
    size_t size = text.size;
    return (struct bytes){ buffer_finish(&text, arena), size };
}

static const char *land_hunk(struct target *target, const struct diff_hunk *hunk, size_t fuzz,
                             struct edits *edits)
{
    size_t places = 0, skipped;
    for (size_t level = 0; level <= fuzz && !places; level++) {
        struct span span = span_of(hunk, level, &skipped);
        /* A hunk without old lines names the line before it. */
        long named = (long)hunk->old_start - (hunk->old_count > 0) + (long)skipped;
        long line = named + target->shift;
        places = find_places(target, span, !level, &line);
        if (places == 1) {
            target->shift = line - named;
            target->moved += target->shift != 0;
            add_edits(target, span, (size_t)line, edits);
            return NULL;
        }
    }
    if (places)
        return arena_printf(target->arena, "the hunk for line %u of '%s' fits in %zu other places",
                            hunk->old_start, target->path, places);
    struct bytes removed = side_of(target->scratch, hunk, 1, '-');
    return arena_printf(
        target->arena, "the hunk for line %u of '%s' does not apply%s", hunk->old_start,
        target->path,
        nearest_describe(target->scratch, target->content,
                         removed.size ? removed : side_of(target->scratch, hunk, 1, ' ')));
}

/* The ways in which a path of the diff may name a project file, the likeliest first. */
static void add_readings(struct arena *arena, const struct project *project, const char *path,
                         struct strings *readings)
{
    if (!path)
        return;
    const char *slash = strchr(path, '/');
    const char *inside = path_below(project->root, path_join(arena, project->top, path));
    strings_add(arena, readings, path, inside, NULL);
    if (slash && slash != path && !strstr(path, "../"))
        LIST_PUSH(arena, readings, slash + 1);
}

static const char *find_path(struct corpus *corpus, struct arena *arena,
                             const struct diff_file *file)
{
    struct strings readings = { 0 };
    add_readings(arena, corpus->project, file->new_path, &readings);
    add_readings(arena, corpus->project, file->old_path, &readings);
    for (size_t i = 0; i < readings.count; i++) {
        const char *path = path_normalize(arena, readings.items[i]);
        if (file->old_path ? map_get(&corpus->matrix->file_paths, path) != NOT_FOUND
                           : project_has(corpus->project, path_folder(arena, path)))
            return path;
    }
    return file->old_path ? file->old_path : file->new_path;
}

static const char *land_file(struct corpus *corpus, const struct diff_file *file, size_t fuzz,
                             struct target *target, struct edits *edits)
{
    if (!file->old_path && !file->new_path)
        return "the patch names no file";
    target->path = find_path(corpus, target->scratch, file);
    if (file->binary)
        return arena_printf(target->arena, "the change to '%s' is binary", target->path);
    const char *problem = corpus_file(corpus, target->path, !file->old_path, &target->file);
    if (problem)
        return problem;
    for (size_t i = 0; i < edits->count; i++)
        if (edits->items[i].file == target->file)
            return arena_printf(target->arena, "the patch changes '%s' twice", target->path);
    if (!file->old_path) {
        struct bytes text = side_of(target->arena, file->hunks.items, file->hunks.count, '+');
        LIST_PUSH(target->arena, edits,
                  (struct edit){ .kind = EDIT_CREATE_FILE, .file = target->file, .text = text });
        return NULL;
    }
    target->content = corpus->matrix->files.items[target->file].content;
    index_lines(target);
    size_t before = edits->count;
    for (size_t i = 0; i < file->hunks.count && !problem; i++)
        problem = land_hunk(target, &file->hunks.items[i], fuzz, edits);
    if (!problem && !file->new_path) {
        edits->count = before;
        LIST_PUSH(target->arena, edits,
                  (struct edit){ .kind = EDIT_DELETE_FILE,
                                 .file = target->file,
                                 .end = (uint32_t)target->content.size,
                                 .text.data = "" });
    }
    return problem;
}

void patch_land(struct corpus *corpus, const struct diff *diff, size_t fuzz, struct mutant *mutant)
{
    struct arena *arena = corpus->matrix->arena, *scratch = arena_new();
    const char *problem = diff->files.count ? NULL : "there is no unified diff in it";
    size_t hunks = 0, moved = 0;
    for (size_t i = 0; i < diff->files.count && !problem; i++) {
        struct target target = { .arena = arena, .scratch = scratch };
        problem = land_file(corpus, &diff->files.items[i], fuzz, &target, &mutant->edits);
        hunks += diff->files.items[i].hunks.count;
        moved += target.moved;
    }
    arena_free(scratch);
    if (problem) {
        mutant->edits.count = 0;
        mutant_reject(mutant, problem);
        return;
    }
    mutant->proof =
        arena_printf(arena, "%zu hunk%s applied to %zu file%s", hunks, text_plural(hunks),
                     diff->files.count, text_plural(diff->files.count));
    if (moved)
        mutant->proof = arena_printf(arena, "%s, %zu at moved lines", mutant->proof, moved);
}
