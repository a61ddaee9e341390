/* Mutants as JSON: a text that stands exactly once in a file, and what replaces it. */
#include <string.h>

#include "base/buffer.h"
#include "corpus/nearest.h"
#include "corpus/source.h"
#include "formats/json_file.h"
#include "model/edits.h"

enum { LIMIT_MIB = 16, LISTED_LINES = 5 };

static const struct option options[] = {
    { .name = "mutations",
      .kind = OPTION_PATH,
      .repeats = true,
      .value = "FILE",
      .help = "replacements: a JSON array of name, why, file, from and to" },
    { 0 },
};

static size_t occurrences(struct bytes text, struct bytes part, size_t *first)
{
    size_t count = 0;
    for (const char *at = text.data;
         (at = memmem(at, text.size - (size_t)(at - text.data), part.data, part.size)); at++)
        if (!count++)
            *first = (size_t)(at - text.data);
    return count;
}

static bool is_utf8(struct bytes text)
{
    for (size_t at = 0, length; at < text.size; at += length)
        if (!(length = text_utf8_length(text.data + at, text.size - at)))
            return false;
    return true;
}

/* The pattern as the file would spell it: with its line ends, and perhaps in Latin-1. */
static struct bytes respell(struct arena *arena, struct bytes pattern, bool crlf, bool latin1)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < pattern.size; i++) {
        unsigned char c = (unsigned char)pattern.data[i];
        if (c == '\r' && pattern.data[i + 1] == '\n')
            continue;
        if (crlf && c == '\n')
            buffer_add_char(&text, '\r');
        if (latin1 && (c == 0xc2 || c == 0xc3))
            c = (unsigned char)(c << 6 | (pattern.data[++i] & 0x3f));
        buffer_add_char(&text, (char)c);
    }
    size_t size = text.size;
    return (struct bytes){ buffer_finish(&text, arena), size };
}

/* Lines of the first few occurrences: "3, 9". */
static const char *lines_of(struct arena *arena, struct bytes content, struct bytes part)
{
    struct strings lines = { 0 };
    for (const char *at = content.data; lines.count < LISTED_LINES; at++) {
        size_t done = (size_t)(at - content.data);
        if (!(at = memmem(at, content.size - done, part.data, part.size)))
            break;
        LIST_PUSH(arena, &lines,
                  arena_printf(arena, "%u", edits_line_at(content, (size_t)(at - content.data))));
    }
    return strings_join(arena, lines, ", ");
}

/* The counts of both texts before and after the edit, taken from the very bytes that tests get. */
static const char *describe_landing(const struct matrix *matrix, const struct mutant *mutant,
                                    struct bytes from)
{
    struct arena *scratch = arena_new();
    const struct edit *edit = mutant->edits.items;
    struct bytes before = matrix->files.items[edit->file].content;
    struct bytes after = edits_apply(scratch, matrix, mutant->edits, edit->file);
    size_t at, left = occurrences(after, from, &at);
    const char *proof =
        arena_printf(matrix->arena, "landed: 'from' occurs 1 before, %zu after", left);
    if (edit->text.size)
        proof =
            arena_printf(matrix->arena, "%s; 'to' %zu before, %zu after", proof,
                         occurrences(before, edit->text, &at), occurrences(after, edit->text, &at));
    arena_free(scratch);
    return proof;
}

/* Returns NULL, or why the replacement is invalid. */
static const char *land(struct corpus *corpus, struct mutant *mutant, const char *path,
                        struct bytes from, struct bytes to)
{
    struct arena *arena = corpus->matrix->arena;
    struct edit edit = { 0 };
    const char *problem = corpus_file(corpus, path, false, &edit.file);
    if (problem || !from.size)
        return problem ? problem : "'from' is empty";
    if (from.size == to.size && memcmp(from.data, to.data, to.size) == 0)
        return "'from' is equal to 'to', so it is byte for byte the clean code";
    struct bytes content = corpus->matrix->files.items[edit.file].content, spelled = from;
    bool has_crlf = memmem(content.data, content.size, "\r\n", 2), latin1 = !is_utf8(content);
    size_t at = 0, count = 0;
    /* A file of mixed line ends may hold a pattern of several lines in either spelling. */
    for (int crlf = 0; crlf <= (has_crlf && memchr(from.data, '\n', from.size)); crlf++) {
        struct bytes spelling = respell(arena, from, crlf, latin1);
        size_t found = occurrences(content, spelling, &at);
        spelled = found ? spelling : spelled;
        /* An LF at the start also matches the end of a CRLF: that is no second occurrence. */
        count = *from.data == '\n' && crlf && found ? found : count + found;
    }
    if (!count)
        return arena_printf(arena, "'from' is missing: it occurs 0 times in '%s'%s", path,
                            nearest_describe(arena, content, from));
    if (count > 1)
        return arena_printf(arena,
                            "'from' is ambiguous: it occurs %zu times in '%s' (line %s); "
                            "lengthen it until it occurs once",
                            count, path, lines_of(arena, content, spelled));
    const char *line_end = memchr(content.data + at, '\n', content.size - at);
    edit.start = (uint32_t)at;
    edit.end = (uint32_t)(at + spelled.size);
    edit.text = respell(
        arena, to, line_end && line_end > content.data ? line_end[-1] == '\r' : has_crlf, latin1);
    LIST_PUSH(arena, &mutant->edits, edit);
    mutant->proof = describe_landing(corpus->matrix, mutant, spelled);
    return NULL;
}

/* Names and paths are cut of stray spaces; the two texts are taken as they are. */
static const char *trimmed(struct arena *arena, struct bytes field)
{
    return field.data ? text_trim(arena_strdup(arena, field.data)) : NULL;
}

static bool add_entry(struct corpus *corpus, const json_t *entry, struct error *err)
{
    enum { NAME, FILE_PATH, FROM, TO, WHY };
    static const char *const keys[] = { "name", "file", "from", "to", "why" };
    struct arena *arena = corpus->matrix->arena;
    struct bytes fields[COUNT_OF(keys)] = { { 0 } };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(entry, keys[i]);
        fields[i] = (struct bytes){ json_string_value(value), json_string_length(value) };
        if (!fields[i].data && i != WHY)
            return FAIL(err, ERROR_INPUT, "'%s' is missing or is not text", keys[i]);
    }
    struct mutant mutant = { .id = trimmed(arena, fields[NAME]),
                             .class = trimmed(arena, fields[WHY]),
                             .origin = ORIGIN_REPLACEMENT };
    if (!mutant.id || !*mutant.id)
        return FAIL(err, ERROR_INPUT, "'name' is empty");
    const char *problem =
        land(corpus, &mutant, trimmed(arena, fields[FILE_PATH]), fields[FROM], fields[TO]);
    if (problem)
        mutant_reject(&mutant, problem);
    return corpus_add(corpus, mutant, err);
}

static bool add_file(struct corpus *corpus, const char *path, struct error *err)
{
    json_t *entries;
    bool ok = json_file_read(path, LIMIT_MIB, &entries, err) &&
              (json_is_array(entries) || FAIL(err, ERROR_INPUT, "%s:1: it is not an array", path));
    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        ok = add_entry(corpus, json_array_get(entries, i), err) ||
             FAIL_WRAP(err, "%s: entry %zu", path, i + 1);
    json_decref(entries);
    if (!ok && !*err->hint)
        error_hint(err, "write a JSON array of objects with name, why, file, from and to");
    return ok;
}

static bool load(struct corpus *corpus, struct error *err)
{
    struct strings paths = { 0 };
    strings_extend(corpus->matrix->arena, &paths, settings_list(corpus->settings, "mutations"));
    bool ok = corpus_folder_files(corpus, "*.json", &paths, err);
    strings_sort(&paths);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_file(corpus, paths.items[i], err);
    return ok;
}

const struct source source_replacements = { .options = options,
                                            .named_by = "mutations",
                                            .load = load };
