#include "policy/ledger.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/git.h"
#include "formats/yaml.h"

#define BENCH_FREEZES "bench/freezes"
#define POLICY_FREEZES PROJECT_POLICY "/freezes"
/* What may lie among the freezes without being one. */
#define NOT_FREEZES ".*|*~|#*#|*.md|*.rst|*.tmp|*.bak|*.orig|readme*|thumbs.db|desktop.ini"

enum { NAME_BYTES = 80 };

struct reading {
    struct arena *arena;
    const char *path;
    struct value root;
    struct error *err;
};

/* `text` stays NULL if the field is absent or blank. */
static bool read_field(const struct reading *reading, const char *name, const char **text)
{
    for (size_t i = 0; i < reading->root.members.count; i++) {
        const struct value *member = &reading->root.members.items[i];
        if (strcasecmp(member->key, name) != 0 || member->shape == SHAPE_NOTHING)
            continue;
        if (member->shape != SHAPE_TEXT) {
            error_set(reading->err, ERROR_INPUT, "%s:%zu: '%s' is not text", reading->path,
                      member->line, name);
            return FAIL_HINT(reading->err, "put its value in quotes");
        }
        const char *value = text_trim(arena_strdup(reading->arena, member->text));
        if (*text && !text_equal(*text, value)) {
            error_set(reading->err, ERROR_INPUT, "%s:%zu: '%s' contradicts another field",
                      reading->path, member->line, member->key);
            return FAIL_HINT(reading->err, "keep one of them");
        }
        *text = *value ? value : NULL;
    }
    return true;
}

static bool require(const struct reading *reading, const char *name, const char *text,
                    const char *example)
{
    if (text)
        return true;
    error_set(reading->err, ERROR_INPUT, "%s: '%s' is missing", reading->path, name);
    return FAIL_HINT(reading->err, "add a line '%s: %s'", name, example);
}

static bool read_date(const struct reading *reading, const char *name, const char *text, long *day)
{
    return !text || date_parse(text, day, reading->err) ||
           FAIL_WRAP(reading->err, "%s: '%s'", reading->path, name);
}

static bool check_yield(const struct reading *reading, const char *text)
{
    char *end;
    if (!text || (strtod(text, &end) == 0 && !*end))
        return true;
    error_set(reading->err, ERROR_INPUT, "%s: 'yield' is '%s', but a frozen test yields 0",
              reading->path, text);
    return FAIL_HINT(reading->err, "write 'yield: 0', or lift the freeze");
}

static bool read_freeze(struct arena *arena, const struct project *project, struct freeze *freeze,
                        struct error *err)
{
    struct reading reading = { .arena = arena, .path = freeze->path, .err = err };
    const char *opened = NULL, *expires = NULL, *yield = NULL;
    if (!yaml_read_file(arena, project_path(arena, project, freeze->path), &reading.root, err))
        return false;
    if (reading.root.shape != SHAPE_MAP) {
        error_set(err, ERROR_INPUT, "%s: it has no 'test', 'owner' or 'expires'", freeze->path);
        return FAIL_HINT(err, "write one 'field: value' a line, or move the file elsewhere");
    }
    return read_field(&reading, "property", &freeze->test) &&
           read_field(&reading, "test", &freeze->test) &&
           read_field(&reading, "owner", &freeze->owner) &&
           read_field(&reading, "reason", &freeze->reason) &&
           read_field(&reading, "opened", &opened) && read_field(&reading, "expires", &expires) &&
           read_field(&reading, "yield", &yield) &&
           require(&reading, project->bench ? "property" : "test", freeze->test, "ID") &&
           require(&reading, "owner", freeze->owner, "NAME") &&
           require(&reading, "expires", expires, "YYYY-MM-DD") &&
           read_date(&reading, "expires", expires, &freeze->expires) &&
           read_date(&reading, "opened", opened, &freeze->opened) && check_yield(&reading, yield);
}

static bool is_freeze_file(struct arena *arena, const char *path)
{
    char *name = arena_strdup(arena, path_name(path));
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return (*name != '.' && path_matches("*.yaml|*.yml", name)) || !path_matches(NOT_FREEZES, name);
}

static bool load_folder(struct arena *arena, const struct project *project, const char *folder,
                        struct ledger *ledger, struct error *err)
{
    struct strings names = { 0 };
    if (project_has(project, folder) &&
        !folder_list(arena, project_path(arena, project, folder), &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        struct freeze freeze = { .path = path_join(arena, folder, names.items[i]) };
        if (!is_freeze_file(arena, freeze.path))
            continue;
        if (file_is_folder(project_path(arena, project, freeze.path))) {
            if (!load_folder(arena, project, freeze.path, ledger, err))
                return false;
            continue;
        }
        if (!read_freeze(arena, project, &freeze, err))
            return false;
        const struct freeze *twin = ledger_find(ledger, freeze.test);
        if (twin) {
            error_set(err, ERROR_INPUT, "%s: '%s' is also frozen by %s", freeze.path, freeze.test,
                      twin->path);
            return FAIL_HINT(err, "keep one of the two files");
        }
        freeze.expired = freeze.expires <= date_today();
        map_put(arena, &ledger->tests, freeze.test, (uint32_t)ledger->freezes.count);
        LIST_PUSH(arena, &ledger->freezes, freeze);
    }
    return true;
}

bool ledger_load(struct arena *arena, const struct project *project, struct ledger *ledger,
                 struct error *err)
{
    *ledger = (struct ledger){ 0 };
    return load_folder(arena, project, POLICY_FREEZES, ledger, err) &&
           load_folder(arena, project, BENCH_FREEZES, ledger, err);
}

const struct freeze *ledger_find(const struct ledger *ledger, const char *test)
{
    uint32_t place = map_get(&ledger->tests, test);
    return place == NOT_FOUND ? NULL : &ledger->freezes.items[place];
}

void ledger_mark(const struct ledger *ledger, struct matrix *matrix)
{
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct freeze *freeze = ledger_find(ledger, matrix->tests.items[t].id);
        matrix->tests.items[t].frozen = freeze && !freeze->expired;
    }
}

bool ledger_check(const struct ledger *ledger, struct error *err)
{
    struct arena *arena = arena_new();
    struct strings lines = { 0 };
    for (size_t i = 0; i < ledger->freezes.count; i++) {
        const struct freeze *freeze = &ledger->freezes.items[i];
        if (freeze->expired)
            LIST_PUSH(arena, &lines,
                      arena_printf(arena, "\n  %s (owner %s, expired %s, %s)", freeze->test,
                                   freeze->owner, date_text(arena, freeze->expires), freeze->path));
    }
    if (lines.count) {
        error_set(err, ERROR_CHECK, "%zu freeze%s expired:%s", lines.count,
                  text_plural(lines.count), strings_join(arena, lines, ""));
        error_hint(err, "fix the test and run 'killrate freeze lift TEST', or renew the freeze "
                        "with 'killrate freeze add TEST'");
    }
    arena_free(arena);
    return !lines.count;
}

const char *freeze_path(struct arena *arena, const struct project *project, const char *test)
{
    size_t length = strlen(test);
    const char *tail = test + (length > NAME_BYTES ? length - NAME_BYTES : 0);
    struct buffer name = { 0 };
    for (; *tail; tail++)
        if (islower((unsigned char)*tail) || isdigit((unsigned char)*tail) || *tail == '_')
            buffer_add_char(&name, *tail);
        else if (isupper((unsigned char)*tail))
            buffer_add_char(&name, (char)tolower((unsigned char)*tail));
        else if (name.size && name.bytes[name.size - 1] != '-')
            buffer_add_char(&name, '-');
    const char *stem = buffer_finish(&name, arena);
    const char *folder = project->bench ? BENCH_FREEZES : POLICY_FREEZES;
    /* The hash keeps apart ids that differ only in what a file name cannot hold. */
    const char *path = arena_printf(arena, "%s/%s.yaml", folder, stem);
    for (uint64_t seed = 0; (!seed && !text_equal(stem, test)) || project_has(project, path);
         seed++)
        path = arena_printf(arena, "%s/%s%s%08x.yaml", folder, stem,
                            !*stem || text_ends_with(stem, "-") ? "" : "-",
                            (uint32_t)hash_text(test, seed));
    return path;
}

/* Whether every YAML reader takes the text, bare, for this very text. */
static bool is_plain(const char *text)
{
    bool plain = isalpha((unsigned char)*text) && !text_ends_with(text, " ");
    for (const char *at = text; *at && plain; at++)
        plain = isalnum((unsigned char)*at) || strchr("_-. /@", *at);
    static const char *const typed[] = {
        "y", "n", "yes", "no", "on", "off", "true", "false", "null"
    };
    for (size_t i = 0; i < COUNT_OF(typed) && plain; i++)
        plain = strcasecmp(text, typed[i]) != 0;
    return plain;
}

static void put_field(struct buffer *out, const char *name, const char *text)
{
    if (is_plain(text)) {
        buffer_printf(out, "%s: %s\n", name, text);
        return;
    }
    buffer_printf(out, "%s: \"", name);
    for (size_t length; *text; text += length ? length : 1) {
        length = text_utf8_length(text, strnlen(text, 4));
        uint32_t code = (unsigned char)*text & (length > 1 ? 0xff >> (length + 1) : 0xff);
        for (size_t i = 1; i < length; i++)
            code = code << 6 | (text[i] & 0x3f);
        if (!length || code < ' ' || (code >= 0x7f && code <= 0xa0) || code == 0x2028 ||
            code == 0x2029 || code == 0xfeff || code == 0xfffe || code == 0xffff)
            buffer_printf(out, "\\u%04x", code);
        else
            buffer_printf(out, "%s%.*s", strchr("\"\\", *text) ? "\\" : "", (int)length, text);
    }
    buffer_add_text(out, "\"\n");
}

const char *freeze_text(struct arena *arena, const struct project *project,
                        const struct freeze *freeze)
{
    struct buffer out = { 0 };
    put_field(&out, project->bench ? "property" : "test", freeze->test);
    put_field(&out, "reason", freeze->reason ? freeze->reason : "flaky");
    put_field(&out, "owner", freeze->owner);
    buffer_printf(&out, "opened: %s\nexpires: %s\nyield: 0\n", date_text(arena, freeze->opened),
                  date_text(arena, freeze->expires));
    return buffer_finish(&out, arena);
}

bool freeze_owner(struct arena *arena, const struct project *project, const char *given,
                  const char **owner, struct error *err)
{
    static const struct {
        const char *key, *variable;
    } sources[] = { { "user.name", "GIT_AUTHOR_NAME" }, { "user.email", "GIT_AUTHOR_EMAIL" } };
    char *name = arena_strdup(arena, given);
    for (size_t i = 0; i < COUNT_OF(sources) && !name; i++) {
        struct bytes answer;
        bool known = git_run(arena, project->root, &answer, err, "config", sources[i].key, NULL);
        name = arena_strdup(arena, known ? answer.data : getenv(sources[i].variable));
    }
    *owner = name ? text_trim(name) : "";
    if (**owner)
        return true;
    error_set(err, ERROR_INPUT, "a freeze needs an owner, and %s",
              given ? "--owner is empty" : "git knows no user");
    return FAIL_HINT(err, "give --owner NAME");
}
