/* Mutants as JSON: a text that stands exactly once in a file, and what replaces it. */
#include <jansson.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "corpus/source.h"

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

/* The pattern as the file would spell it: with CRLF line ends, or in Latin-1. */
static struct bytes respell(struct arena *arena, struct bytes pattern, bool crlf, bool latin1)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < pattern.size; i++) {
        unsigned char c = (unsigned char)pattern.data[i];
        if (crlf && c == '\n' && (!i || pattern.data[i - 1] != '\r'))
            buffer_add_char(&text, '\r');
        if (latin1 && (c == 0xc2 || c == 0xc3))
            c = (unsigned char)(c << 6 | (pattern.data[++i] & 0x3f));
        buffer_add_char(&text, (char)c);
    }
    size_t size = text.size;
    return (struct bytes){ buffer_finish(&text, arena), size };
}

static void land(struct corpus *corpus, struct mutant *mutant, const char *path, struct bytes from,
                 struct bytes to)
{
    struct arena *arena = corpus->matrix->arena;
    struct edit edit = { 0 };
    const char *problem = corpus_file(corpus, path, false, &edit.file);
    if (problem || !from.size) {
        mutant_reject(mutant, problem ? problem : "'from' is empty");
        return;
    }
    struct bytes content = corpus->matrix->files.items[edit.file].content;
    bool crlf = memmem(content.data, content.size, "\r\n", 2), latin1 = !is_utf8(content);
    size_t at = 0;
    struct bytes spelled = respell(arena, from, crlf, latin1);
    if (!occurrences(content, spelled, &at)) /* a file of mixed line ends */
        spelled = respell(arena, from, crlf = false, latin1);
    size_t count = occurrences(content, spelled, &at);
    if (count != 1) {
        mutant_reject(
            mutant, arena_printf(arena, "'from' stands %zu times in '%s', not once", count, path));
        return;
    }
    edit.start = (uint32_t)at;
    edit.end = (uint32_t)(at + spelled.size);
    edit.text = respell(arena, to, crlf, latin1);
    mutant->proof = "'from' stands once in the clean file";
    LIST_PUSH(arena, &mutant->edits, edit);
}

static bool add_entry(struct corpus *corpus, const json_t *entry, struct error *err)
{
    enum { NAME, FILE_PATH, FROM, TO, WHY };
    static const char *const keys[] = { "name", "file", "from", "to", "why" };
    struct bytes fields[COUNT_OF(keys)] = { { 0 } };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(entry, keys[i]);
        if (json_is_string(value)) {
            fields[i].size = json_string_length(value);
            fields[i].data =
                arena_copy(corpus->matrix->arena, json_string_value(value), fields[i].size);
        } else if (i != WHY) {
            error_set(err, ERROR_INPUT, "'%s' is missing or is not text", keys[i]);
            return FAIL_HINT(err, "give each entry name, why, file, from and to");
        }
    }
    struct mutant mutant = { .id = fields[NAME].data,
                             .class = fields[WHY].data,
                             .origin = ORIGIN_REPLACEMENT };
    land(corpus, &mutant, fields[FILE_PATH].data, fields[FROM], fields[TO]);
    return corpus_add(corpus, mutant, err);
}

static bool add_file(struct corpus *corpus, const char *path, struct error *err)
{
    char *text;
    json_error_t problem;
    if (!file_read_text(corpus->matrix->arena, path, &text, err))
        return false;
    json_t *entries = json_loads(text, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &problem);
    bool ok = json_is_array(entries);
    if (!ok) {
        error_set(err, ERROR_INPUT, "%s:%d: %s", path, entries ? 1 : problem.line,
                  entries ? "it is not an array" : problem.text);
        error_hint(err, "write a JSON array of objects with name, why, file, from and to");
    }
    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        ok = add_entry(corpus, json_array_get(entries, i), err) ||
             FAIL_WRAP(err, "%s: entry %zu", path, i + 1);
    json_decref(entries);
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
