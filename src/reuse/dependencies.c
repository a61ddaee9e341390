#include "reuse/dependencies.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "syntax/rust_items.h"

static const char settings_names[] =
    "conftest.py|pytest.ini|.pytest.ini|pytest.toml|.pytest.toml|pyproject.toml|setup.cfg|tox.ini|"
    "sitecustomize.py|__init__.py|.env|.env.*|go.mod|go.sum|go.work|Cargo.toml|Cargo.lock|build.rs|"
    "package.json|package-lock.json|yarn.lock|pnpm-lock.yaml|tsconfig*.json|*.config.*|.babelrc*|"
    ".mocharc*|pom.xml|*.gradle*|CMakeLists.txt|*.cmake|Makefile|meson.build";
static const char prose_names[] =
    "*.md|*.markdown|*.rst|*.adoc|README*|LICEN[CS]E*|UNLICENSE|COPYING*|NOTICE*|CHANGELOG*|"
    "CHANGES*|ChangeLog*|HISTORY*|NEWS*|AUTHORS*|CONTRIBUT*";
/* A formatter's or linter's settings are left out, since a test may run that tool. */
static const char tooling_paths[] =
    "/.github|/.gitlab|/.gitlab-ci.yml|/.circleci|/.travis.yml|/.cirrus.yml|/appveyor.yml|"
    "/.appveyor.yml|/azure-pipelines.yml|/Jenkinsfile|/codecov.yml|/.codecov.yml|/renovate.json|"
    "/.readthedocs.y*ml|/.goreleaser.y*ml|/.vscode|/.idea|/.devcontainer|/.editorconfig|"
    "/.gitignore|/.gitattributes|/.mailmap|/CODEOWNERS";
static const char *const import_words[] = { "import", "require", "include" };
static const char *const computed_imports[] = { "import_module", "__import__", "iter_modules",
                                                "spec_from_file", "runpy" };

/* A name is one of these letters and a word, and stands for some files. */
enum name_kind {
    NAME_MODULE = 'm',    /* code, by its stem or its package */
    NAME_STEM = 's',      /* data, by its stem */
    NAME_FILE = 'n',      /* code, by its stem before an extension */
    NAME_FOLDER = 'f',    /* data, by a folder above it */
    NAME_EXTENSION = 'e', /* data, by its extension */
    NAME_TOOLING = 't',   /* tooling in a hidden folder, by that folder with its dot */
    NAME_ANY_CODE = 'a',  /* but for that around the product */
    /* Such as setup.py. What it names in turn, as the README, does not count by way of this name.
     */
    NAME_CODE_AROUND = 'o',
    NAME_SETTINGS = 'c', /* settings, by the path of their folder */
};

struct name {
    enum name_kind kind;
    struct ids files;
};

/* The names in one file. */
struct mentions {
    struct ids code;
    struct ids comments, includes; /* as in struct rust_documentation */
};

struct dependencies {
    struct arena *arena;
    const struct matrix *matrix;
    const char *root;
    struct map places; /* of the names */
    LIST_OF(struct name) names;
    struct mentions *mentions; /* for each file */
    struct bitset read;
};

bool dependencies_is_settings(const char *path)
{
    return path_matches(settings_names, path_name(path));
}

bool dependencies_is_prose(const char *path)
{
    return path_matches(prose_names, path_name(path)) && !language_of(path, NULL);
}

bool dependencies_is_tooling(const char *path)
{
    return path_matches(tooling_paths, path) && !language_of(path, NULL);
}

static size_t word_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_' || text[size] & 0x80)
        size++;
    return size;
}

static void add_name(struct dependencies *dependencies, enum name_kind kind, const char *word,
                     size_t size, uint32_t file)
{
    const char *key = arena_printf(dependencies->arena, "%c%.*s", kind, (int)size, word);
    uint32_t place = map_get(&dependencies->places, key);
    if (place >= dependencies->names.count) {
        place = (uint32_t)dependencies->names.count;
        map_put(dependencies->arena, &dependencies->places, key, place);
        LIST_PUSH(dependencies->arena, &dependencies->names, (struct name){ .kind = kind });
    }
    LIST_PUSH(dependencies->arena, &dependencies->names.items[place].files, file);
}

static void name_file(struct dependencies *dependencies, uint32_t file)
{
    const char *path = dependencies->matrix->files.items[file].path, *name = path_name(path);
    const char *stem = name + strspn(name, "."), *extension = strrchr(name, '.');
    if (dependencies_is_settings(path))
        add_name(dependencies, NAME_SETTINGS, path, (size_t)(name - path), file);
    const struct language *language = language_of(path, NULL);
    if (language) {
        const char *package = path_name(path_folder(dependencies->arena, path));
        bool entry = text_starts_with(name, "__init__.") || text_starts_with(name, "index.");
        add_name(dependencies, NAME_MODULE, entry ? package : stem,
                 word_size(entry ? package : stem), file);
        add_name(dependencies, NAME_FILE, stem, word_size(stem), file);
        add_name(dependencies,
                 path_matches(language->outside, path) ? NAME_CODE_AROUND : NAME_ANY_CODE, "", 0,
                 file);
        return;
    }
    if (extension)
        add_name(dependencies, NAME_EXTENSION, extension + 1, word_size(extension + 1), file);
    /* Most code has a text with "github" or "test", and does not mean .github/workflows/test.yml.
     */
    if (name > path && dependencies_is_tooling(path)) {
        add_name(dependencies, NAME_TOOLING, path + 1, word_size(path + 1), file);
        return;
    }
    add_name(dependencies, NAME_STEM, stem, word_size(stem), file);
    for (const char *folder = path; folder < name; folder = strchr(folder, '/') + 1)
        add_name(dependencies, NAME_FOLDER, folder + (*folder == '.'),
                 word_size(folder + (*folder == '.')), file);
}

struct dependencies *dependencies_new(struct arena *arena, const struct matrix *matrix,
                                      const char *root, struct bitset unnamed)
{
    struct dependencies *dependencies = ARENA_NEW(arena, struct dependencies);
    *dependencies =
        (struct dependencies){ .arena = arena,
                               .matrix = matrix,
                               .root = root,
                               .mentions = ARENA_ARRAY(arena, struct mentions, matrix->files.count),
                               .read = bitset_new(arena, matrix->files.count) };
    for (uint32_t f = 0; f < matrix->files.count; f++)
        if (!bitset_has(unnamed, f))
            name_file(dependencies, f);
    return dependencies;
}

static void mention(struct dependencies *dependencies, struct ids *found, enum name_kind kind,
                    const char *word, size_t size)
{
    char key[1024];
    snprintf(key, sizeof key, "%c%.*s", kind, (int)size, word);
    uint32_t place = map_get(&dependencies->places, key);
    if (place != NOT_FOUND)
        LIST_PUSH(dependencies->arena, found, place);
}

/* "a.json" and "data/a.json" name one file. "*.json", "%s.json" and "data/" name many. */
static void read_quoted_word(struct dependencies *dependencies, struct ids *found, const char *line,
                             const char *word, size_t size)
{
    size_t before = (size_t)(word - line);
    bool dotted = before >= 2 && word[-1] == '.';
    if (dotted && (!word_size(word - 2) || (before >= 3 && word[-3] == '%')))
        mention(dependencies, found, NAME_EXTENSION, word, size);
    if (dotted && !word_size(word - 2))
        mention(dependencies, found, NAME_TOOLING, word, size);
    if (word[size] != '/' || !word_size(word + size + 1))
        mention(dependencies, found, NAME_FOLDER, word, size);
    if (word[size] == '.' && word_size(word + size + 1))
        mention(dependencies, found, NAME_FILE, word, size);
    mention(dependencies, found, NAME_STEM, word, size);
}

static void read_line(struct dependencies *dependencies, struct ids *found, const char *line,
                      bool imports)
{
    const char *first_quote = strpbrk(line, "\"'`");
    bool embeds = text_starts_with(line, "//go:embed");
    for (const char *at = line; *at;) {
        size_t size = word_size(at);
        if (size && imports)
            mention(dependencies, found, NAME_MODULE, at, size);
        if (size && (embeds || (first_quote && at > first_quote && strpbrk(at, "\"'`"))))
            read_quoted_word(dependencies, found, line, at, size);
        at += size ? size : 1;
    }
}

static bool has_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

static void read_code(struct dependencies *dependencies, struct ids *found, char *text)
{
    if (has_any(text, computed_imports, COUNT_OF(computed_imports))) {
        mention(dependencies, found, NAME_ANY_CODE, "", 0);
        mention(dependencies, found, NAME_CODE_AROUND, "", 0);
    }
    bool imports = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        line = text_trim(line);
        if (text_starts_with(line, "# ") || text_starts_with(line, "// "))
            continue;
        imports |= has_any(line, import_words, COUNT_OF(import_words));
        read_line(dependencies, found, line, imports);
        imports &= *line && strchr("({,\\", line[strlen(line) - 1]);
    }
}

static void read_documentation(struct dependencies *dependencies, struct mentions *mentions,
                               struct rust_documentation documentation)
{
    for (size_t i = 0; i < documentation.comments.count; i++)
        read_line(dependencies, &mentions->comments, documentation.comments.items[i], false);
    for (size_t i = 0; i < documentation.includes.count; i++)
        read_line(dependencies, &mentions->includes, documentation.includes.items[i], false);
}

static const struct mentions *mentions_of(struct dependencies *dependencies, uint32_t file)
{
    struct mentions *mentions = &dependencies->mentions[file];
    if (bitset_has(dependencies->read, file))
        return mentions;
    bitset_add(dependencies->read, file);
    const char *path = dependencies->matrix->files.items[file].path;
    for (const char *rest = path; rest; rest = strchr(rest, '/')) {
        rest += *rest == '/';
        mention(dependencies, &mentions->code, NAME_SETTINGS, path, (size_t)(rest - path));
    }
    struct arena *scratch = arena_new();
    struct error unreadable;
    char *text;
    if (language_of(path, NULL) &&
        file_read_text(scratch, path_join(scratch, dependencies->root, path), &text, &unreadable)) {
        if (text_ends_with(path, ".rs"))
            read_documentation(dependencies, mentions, rust_take_documentation(scratch, text));
        read_code(dependencies, &mentions->code, text);
    }
    arena_free(scratch);
    ids_sort(&mentions->code);
    return mentions;
}

struct ids dependencies_of(struct arena *arena, struct dependencies *dependencies, struct ids used)
{
    struct arena *scratch = arena_new();
    struct bitset files = bitset_new(scratch, dependencies->matrix->files.count);
    struct bitset names = bitset_new(scratch, dependencies->names.count);
    struct ids pending = ids_copy(scratch, used), around = { 0 };
    while (pending.count) {
        uint32_t f = pending.items[--pending.count];
        if (bitset_has(files, f))
            continue;
        bitset_add(files, f);
        struct ids mentions = mentions_of(dependencies, f)->code;
        for (size_t i = 0; i < mentions.count; i++) {
            struct name name = dependencies->names.items[mentions.items[i]];
            struct ids *found = name.kind == NAME_CODE_AROUND ? &around : &pending;
            for (size_t k = 0; !bitset_has(names, mentions.items[i]) && k < name.files.count; k++)
                LIST_PUSH(scratch, found, name.files.items[k]);
            bitset_add(names, mentions.items[i]);
        }
    }
    bitset_add_all(files, around);
    struct ids needed = bitset_ids(arena, files);
    arena_free(scratch);
    return needed;
}

static struct ids files_named(struct arena *arena, const struct dependencies *dependencies,
                              struct ids names)
{
    struct bitset files = bitset_new(arena, dependencies->matrix->files.count);
    for (size_t i = 0; i < names.count; i++)
        bitset_add_all(files, dependencies->names.items[names.items[i]].files);
    return bitset_ids(arena, files);
}

struct documentation_files
dependencies_of_documentation(struct arena *arena, struct dependencies *dependencies, uint32_t file)
{
    const struct mentions *mentions = mentions_of(dependencies, file);
    return (struct documentation_files){ files_named(arena, dependencies, mentions->comments),
                                         files_named(arena, dependencies, mentions->includes) };
}
