#include "runners/jvm/pom.h"

#include <expat.h>
#include <fnmatch.h>
#include <regex.h>
#include <string.h>

#include "base/file.h"
#include "base/shell.h"

struct element {
    const char *name;
    char *text;
    struct element *parent;
    LIST_OF(struct element *) children;
};

struct reader {
    struct arena *arena;
    struct element *open;
};

static void on_start(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct reader *reader = context;
    struct element *element = ARENA_NEW(reader->arena, struct element);
    *element = (struct element){ .name = arena_strdup(reader->arena, name),
                                 .text = arena_strdup(reader->arena, ""),
                                 .parent = reader->open };
    LIST_PUSH(reader->arena, &reader->open->children, element);
    reader->open = element;
}

static void on_text(void *context, const char *text, int size)
{
    struct reader *reader = context;
    if (!reader->open->children.count)
        reader->open->text = arena_printf(reader->arena, "%s%.*s", reader->open->text, size, text);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct reader *reader = context;
    reader->open->text = text_trim(reader->open->text);
    reader->open = reader->open->parent;
}

/* An empty element if there is none. */
static const struct element *child(const struct element *element, const char *name)
{
    static const struct element none = { .name = "", .text = "" };
    for (size_t i = 0; i < element->children.count; i++)
        if (text_equal(element->children.items[i]->name, name))
            return element->children.items[i];
    return &none;
}

static const struct element *child_with(const struct element *list, const char *key,
                                        const char *value)
{
    for (size_t i = 0; i < list->children.count; i++)
        if (text_equal(child(list->children.items[i], key)->text, value))
            return list->children.items[i];
    return child(list, "");
}

/* Where a plugin's settings for one goal come from, the strongest first. */
struct configuration {
    const struct element *execution, *plugin, *properties;
};

static struct configuration configuration_of(const struct element *project, const char *artifact,
                                             const char *execution)
{
    const struct element *plugin =
        child_with(child(child(project, "build"), "plugins"), "artifactId", artifact);
    return (struct configuration){ child(child_with(child(plugin, "executions"), "id", execution),
                                         "configuration"),
                                   child(plugin, "configuration"), child(project, "properties") };
}

static const struct element *setting(struct configuration from, const char *name,
                                     const char *property)
{
    const struct element *found = child(from.execution, name);
    found = *found->name ? found : child(from.plugin, name);
    return *found->name ? found : child(from.properties, property);
}

static const char *compiler_setting(struct arena *arena, struct configuration from,
                                    const char *name)
{
    const char *text = setting(from, name, arena_printf(arena, "maven.compiler.%s", name))->text;
    return *text && !strstr(text, "${") ? text : NULL;
}

static struct strings javac_options(struct arena *arena, const struct element *project, bool tests)
{
    static const char *const levels[][3] = { { "--release", "release", "testRelease" },
                                             { "-source", "source", "testSource" },
                                             { "-target", "target", "testTarget" } };
    struct configuration from = configuration_of(project, "maven-compiler-plugin",
                                                 tests ? "default-testCompile" : "default-compile");
    struct strings options = { 0 };
    for (size_t i = 0; i < COUNT_OF(levels) && !strings_contain(options, "--release"); i++) {
        const char *level = tests ? compiler_setting(arena, from, levels[i][2]) : NULL;
        level = level ? level : compiler_setting(arena, from, levels[i][1]);
        if (level)
            strings_add(arena, &options, levels[i][0], level, NULL);
    }
    const char *encoding = setting(from, "encoding", "project.build.sourceEncoding")->text;
    if (*encoding)
        strings_add(arena, &options, "-encoding", encoding, NULL);
    if (text_equal(compiler_setting(arena, from, "parameters"), "true"))
        LIST_PUSH(arena, &options, "-parameters");
    if (text_equal(compiler_setting(arena, from, "enablePreview"), "true"))
        LIST_PUSH(arena, &options, "--enable-preview");
    /* Not those that make warnings fatal, or need the plugin's own class path. */
    const struct element *more = setting(from, "compilerArgs", "");
    for (size_t i = 0; i < more->children.count; i++) {
        const char *option = more->children.items[i]->text;
        if (text_in_list("-parameters|--enable-preview|-proc:none", '|', option) ||
            text_starts_with(option, "-A") || text_starts_with(option, "--add-exports="))
            LIST_PUSH(arena, &options, option);
    }
    return options;
}

static struct strings patterns_of(struct arena *arena, const struct element *list)
{
    struct strings patterns = { 0 };
    for (size_t i = 0; i < list->children.count; i++) {
        struct strings parts = text_split(arena, list->children.items[i]->text, ',');
        for (size_t k = 0; k < parts.count; k++)
            LIST_PUSH(arena, &patterns, text_trim(arena_strdup(arena, parts.items[k])));
    }
    return patterns;
}

static void add_pairs(struct arena *arena, struct strings *list, const char *prefix,
                      const struct element *pairs)
{
    for (size_t i = 0; i < pairs->children.count; i++) {
        const struct element *pair = pairs->children.items[i];
        if (!strstr(pair->text, "${"))
            LIST_PUSH(arena, list, arena_printf(arena, "%s%s=%s", prefix, pair->name, pair->text));
    }
}

static void read_surefire(struct arena *arena, const struct element *project, struct module *module)
{
    struct configuration from = configuration_of(project, "maven-surefire-plugin", "default-test");
    module->skips_tests = text_equal(setting(from, "skipTests", "skipTests")->text, "true") ||
                          text_equal(setting(from, "skip", "maven.test.skip")->text, "true");
    module->includes = patterns_of(arena, setting(from, "includes", ""));
    module->excludes = patterns_of(arena, setting(from, "excludes", ""));
    if (!module->includes.count)
        strings_add(arena, &module->includes, "Test*", "*Test", "*Tests", "*TestCase", NULL);
    if (!module->excludes.count)
        LIST_PUSH(arena, &module->excludes, "*$*");
    /* What is still a placeholder would be filled by another plugin, such as one for coverage. */
    for (const char *line = setting(from, "argLine", "argLine")->text; *line;) {
        struct words words = shell_next_command(arena, &line);
        for (size_t i = 0; i < words.count; i++)
            if (!strstr(words.items[i].text, "${") && !strstr(words.items[i].text, "@{"))
                LIST_PUSH(arena, &module->jvm_options, words.items[i].text);
    }
    strings_add(
        arena, &module->jvm_options, arena_printf(arena, "-Dbasedir=%s", module->folder),
        arena_printf(arena, "-Dkillrate.groups=%s", setting(from, "groups", "groups")->text),
        arena_printf(arena, "-Dkillrate.excludedGroups=%s",
                     setting(from, "excludedGroups", "excludedGroups")->text),
        NULL);
    add_pairs(arena, &module->jvm_options, "-D", setting(from, "systemPropertyVariables", ""));
    add_pairs(arena, &module->env, "", setting(from, "environmentVariables", ""));
}

static void add_module(struct arena *arena, const struct element *project, struct modules *modules)
{
    const struct element *build = child(project, "build");
    if (text_equal(child(project, "packaging")->text, "pom"))
        return;
    struct module module = {
        .name = arena_printf(arena, "%s.%s", child(project, "groupId")->text,
                             child(project, "artifactId")->text),
        .target = child(build, "directory")->text,
        .sets = { { child(build, "sourceDirectory")->text,
                    child(child(child(build, "resources"), "resource"), "directory")->text,
                    child(build, "outputDirectory")->text, javac_options(arena, project, false) },
                  { child(build, "testSourceDirectory")->text,
                    child(child(child(build, "testResources"), "testResource"), "directory")->text,
                    child(build, "testOutputDirectory")->text,
                    javac_options(arena, project, true) } },
    };
    /* The effective POM does not say where it is. Hardly any project moves this folder. */
    const char *scripts = child(build, "scriptSourceDirectory")->text, *tail = "/src/main/scripts";
    module.folder = text_ends_with(scripts, tail)
                        ? arena_copy(arena, scripts, strlen(scripts) - strlen(tail))
                        : path_folder(arena, module.target);
    read_surefire(arena, project, &module);
    LIST_PUSH(arena, modules, module);
}

bool pom_read(struct arena *arena, struct bytes xml, struct modules *modules, struct error *err)
{
    struct element document = { .text = "" };
    struct reader reader = { arena, &document };
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    bool ok = XML_Parse(parser, xml.data, (int)xml.size, XML_TRUE) == XML_STATUS_OK ||
              FAIL(err, ERROR_INPUT, "cannot read the effective POM: %s",
                   XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    const struct element *several = child(&document, "projects");
    const struct element *list = *several->name ? several : &document;
    for (size_t i = 0; ok && i < list->children.count; i++)
        add_module(arena, list->children.items[i], modules);
    return ok;
}

static bool regex_matches(struct arena *arena, const char *pattern, const char *path)
{
    regex_t regex;
    if (regcomp(&regex, arena_printf(arena, "^(%.*s)$", (int)strlen(pattern) - 1, pattern),
                REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&regex, path, 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

/* Ant's patterns, in which "**" stands for any number of folders. */
static bool parts_match(struct strings pattern, size_t p, struct strings path, size_t at)
{
    if (p == pattern.count)
        return at == path.count;
    if (text_equal(pattern.items[p], "**"))
        return parts_match(pattern, p + 1, path, at) ||
               (at < path.count && parts_match(pattern, p, path, at + 1));
    return at < path.count && fnmatch(pattern.items[p], path.items[at], 0) == 0 &&
           parts_match(pattern, p + 1, path, at + 1);
}

static bool pattern_matches(struct arena *arena, const char *pattern, const char *path)
{
    if (text_starts_with(pattern, "%regex["))
        return regex_matches(arena, pattern + strlen("%regex["), path);
    char *plain = arena_printf(arena, "**/%s", pattern), *dot = strrchr(plain, '.');
    if (dot && text_in_list(".java|.class|.*", '|', dot))
        *dot = '\0';
    while ((dot = strchr(plain, '.')))
        *dot = '/';
    const char *name = arena_copy(arena, path, strlen(path) - strlen(".class"));
    return parts_match(text_split(arena, plain, '/'), 0, text_split(arena, name, '/'), 0);
}

bool module_runs_class(const struct module *module, const char *path)
{
    struct arena *arena = arena_new();
    bool runs = false;
    for (size_t i = 0; i < module->includes.count && text_ends_with(path, ".class"); i++)
        runs |= pattern_matches(arena, module->includes.items[i], path);
    for (size_t i = 0; i < module->excludes.count && runs; i++)
        runs = !pattern_matches(arena, module->excludes.items[i], path);
    arena_free(arena);
    return runs;
}
