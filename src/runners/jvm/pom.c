#include "runners/jvm/pom.h"

#include <string.h>

#include "base/file.h"
#include "base/shell.h"
#include "formats/xml_tree.h"

/* One module of the effective POM while it is read. */
struct pom {
    struct arena *arena;
    const struct pom_context *context;
    const struct element *project, *build;
    struct module module;
    struct strings jars;
};

/* An execution of a plugin in that module. */
struct step {
    const struct pom *pom;
    const struct element *plugin, *execution;
};

struct steps {
    struct step *items;
    size_t count, capacity;
};

/* The executions of that goal that `mvn test` comes to. */
static struct steps steps_of(const struct pom *pom, const char *artifact, const char *goal)
{
    static const char later[] = "none|prepare-package|package|pre-integration-test|"
                                "integration-test|post-integration-test|verify|install|deploy";
    const struct element *plugin =
        xml_child_with(xml_child(pom->build, "plugins"), "artifactId", artifact);
    const struct element *executions = xml_child(plugin, "executions");
    struct steps steps = { 0 };
    for (size_t i = 0; i < executions->children.count; i++) {
        const struct element *execution = executions->children.items[i];
        const struct element *goals = xml_child(execution, "goals");
        bool has_goal = false;
        for (size_t g = 0; g < goals->children.count; g++)
            has_goal |= text_equal(goals->children.items[g]->text, goal);
        if (has_goal && !text_in_list(later, '|', xml_child(execution, "phase")->text))
            LIST_PUSH(pom->arena, &steps, (struct step){ pom, plugin, execution });
    }
    return steps;
}

static const char *property(const struct pom *pom, const char *name)
{
    struct strings given = pom->context->properties;
    for (size_t i = given.count; *name && i-- > 0;)
        if (text_starts_with(given.items[i], name) && given.items[i][strlen(name)] == '=')
            return given.items[i] + strlen(name) + 1;
    return xml_child(xml_child(pom->project, "properties"), name)->text;
}

static const struct element *setting(struct step step, const char *name)
{
    const struct element *found = xml_child(xml_child(step.execution, "configuration"), name);
    return *found->name ? found : xml_child(xml_child(step.plugin, "configuration"), name);
}

/* The setting, or else the property that stands for it; "" without either. */
static const char *text_setting(struct step step, const char *name, const char *fallback)
{
    const struct element *found = setting(step, name);
    return *found->name ? found->text : property(step.pom, fallback);
}

static bool is_set(struct step step, const char *name, const char *fallback)
{
    return text_equal(text_setting(step, name, fallback), "true");
}

static void add_parts(struct arena *arena, struct strings *list, const char *text, char separator)
{
    struct strings parts = text_split(arena, text, separator);
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = text_trim(arena_strdup(arena, parts.items[i]));
        if (*part && *part != '#' && !text_starts_with(part, "${"))
            LIST_PUSH(arena, list, part);
    }
}

/* Maven takes a list as elements, or as text with commas. */
static struct strings list_setting(struct step step, const char *name, const char *fallback)
{
    const struct element *list = setting(step, name);
    struct strings items = { 0 };
    for (size_t i = 0; i < list->children.count; i++)
        add_parts(step.pom->arena, &items, list->children.items[i]->text, ',');
    if (!list->children.count)
        add_parts(step.pom->arena, &items, text_setting(step, name, fallback), ',');
    return items;
}

static const char *in_module(const struct pom *pom, const char *path)
{
    return path_normalize(pom->arena, path_join(pom->arena, pom->module.folder, path));
}

static void add_paths(const struct pom *pom, struct strings *list, struct strings paths)
{
    for (size_t i = 0; i < paths.count; i++)
        LIST_PUSH(pom->arena, list, in_module(pom, paths.items[i]));
}

/* The names that differ between main code and tests. */
static const struct scope {
    const char *goal, *sources, *resources, *classes, *add_source, *includes, *excludes;
    bool tests;
} scopes[] = {
    { "compile", "sourceDirectory", "resources", "outputDirectory", "add-source", "includes",
      "excludes", false },
    { "testCompile", "testSourceDirectory", "testResources", "testOutputDirectory",
      "add-test-source", "testIncludes", "testExcludes", true },
};

static const char *compiler_setting(struct step step, const char *name)
{
    const char *text =
        text_setting(step, name, arena_printf(step.pom->arena, "maven.compiler.%s", name));
    return *text && !strstr(text, "${") ? text : NULL;
}

static struct strings javac_options(struct step step, bool tests)
{
    static const char *const levels[][3] = { { "--release", "release", "testRelease" },
                                             { "-source", "source", "testSource" },
                                             { "-target", "target", "testTarget" } };
    struct arena *arena = step.pom->arena;
    struct strings options = { 0 };
    for (size_t i = 0; i < COUNT_OF(levels) && !strings_contain(options, "--release"); i++) {
        const char *level = tests ? compiler_setting(step, levels[i][2]) : NULL;
        level = level ? level : compiler_setting(step, levels[i][1]);
        if (level)
            strings_add(arena, &options, levels[i][0], level, NULL);
    }
    const char *encoding = text_setting(step, "encoding", "project.build.sourceEncoding");
    if (*encoding)
        strings_add(arena, &options, "-encoding", encoding, NULL);
    if (text_equal(compiler_setting(step, "parameters"), "true"))
        LIST_PUSH(arena, &options, "-parameters");
    if (text_equal(compiler_setting(step, "enablePreview"), "true"))
        LIST_PUSH(arena, &options, "--enable-preview");
    const struct element *more = setting(step, "compilerArgs");
    for (size_t i = 0; i < more->children.count; i++)
        LIST_PUSH(arena, &options, more->children.items[i]->text);
    return javac_options_to_keep(arena, options);
}

static struct strings class_path_of(const struct pom *pom, bool tests)
{
    struct strings entries = { 0 };
    if (tests)
        LIST_PUSH(pom->arena, &entries, xml_child(pom->build, "testOutputDirectory")->text);
    LIST_PUSH(pom->arena, &entries, xml_child(pom->build, "outputDirectory")->text);
    strings_extend(pom->arena, &entries, pom->jars);
    return entries;
}

static struct source_set read_set(struct step step, const struct scope *scope)
{
    const struct pom *pom = step.pom;
    struct arena *arena = pom->arena;
    const char *classes = xml_child(pom->build, scope->classes)->text;
    struct source_set set = {
        .filter = { list_setting(step, scope->includes, ""),
                    list_setting(step, scope->excludes, "") },
        .classes = is_set(step, "multiReleaseOutput", "")
                       ? arena_printf(arena, "%s/META-INF/versions/%s", classes,
                                      text_setting(step, "release", "maven.compiler.release"))
                       : classes,
        .copied_resources = classes,
        .class_path = class_path_of(pom, scope->tests),
        .javac_options = javac_options(step, scope->tests),
    };
    add_paths(pom, &set.sources, list_setting(step, "compileSourceRoots", ""));
    if (!set.sources.count) {
        struct steps helpers = steps_of(pom, "build-helper-maven-plugin", scope->add_source);
        LIST_PUSH(arena, &set.sources, xml_child(pom->build, scope->sources)->text);
        for (size_t i = 0; i < helpers.count; i++)
            add_paths(pom, &set.sources, list_setting(helpers.items[i], "sources", ""));
    }
    const struct element *resources = xml_child(pom->build, scope->resources);
    for (size_t i = 0; i < resources->children.count && set.classes == classes; i++)
        LIST_PUSH(arena, &set.resources,
                  in_module(pom, xml_child(resources->children.items[i], "directory")->text));
    return set;
}

/* What Surefire would put for "${name}" or "@{name}"; NULL if a plugin fills it as Maven runs, as
 * one for coverage does. */
static const char *late_value(const struct pom *pom, const char *name)
{
    struct strings parts = text_split(pom->arena, name, ':');
    if (parts.count > 2)
        return class_path_find(pom->jars, parts.items[1]);
    if (text_equal(name, "surefire.forkNumber"))
        return "1";
    const char *value = property(pom, name);
    return *value && !strchr(value, '{') ? value : NULL;
}

/* Fills those placeholders that it can. */
static const char *fill(const struct pom *pom, const char *text)
{
    for (const char *at = text; (at = strchr(at, '{')); at++) {
        size_t size = strcspn(at, "}");
        const char *value = at > text && strchr("$@", at[-1]) && at[size]
                                ? late_value(pom, arena_copy(pom->arena, at + 1, size - 1))
                                : NULL;
        if (value)
            return arena_printf(pom->arena, "%.*s%s%s", (int)(at - 1 - text), text, value,
                                fill(pom, at + size + 1));
    }
    return text;
}

static void add_if_filled(struct arena *arena, struct strings *list, const char *text)
{
    if (!strstr(text, "${") && !strstr(text, "@{"))
        LIST_PUSH(arena, list, text);
}

/* Each is <NAME>value</NAME>, or a <property> with <name> and <value>. */
static void add_pairs(const struct pom *pom, struct strings *list, const char *prefix,
                      const struct element *pairs)
{
    for (size_t i = 0; i < pairs->children.count; i++) {
        const struct element *pair = pairs->children.items[i];
        bool is_long = pair->children.count;
        add_if_filled(
            pom->arena, list,
            arena_printf(pom->arena, "%s%s=%s", prefix,
                         is_long ? xml_child(pair, "name")->text : pair->name,
                         fill(pom, is_long ? xml_child(pair, "value")->text : pair->text)));
    }
}

/* The lines of the file that the setting names, if there is one. */
static const char *file_setting(struct step step, const char *name, const char *fallback)
{
    const char *path = text_setting(step, name, fallback);
    char *text;
    return *path && file_read_text(step.pom->arena, in_module(step.pom, path), &text,
                                   &(struct error){ 0 })
               ? text
               : "";
}

/* From the lines of a properties file. */
static void add_properties(struct arena *arena, struct strings *options, const char *text)
{
    struct strings lines = { 0 };
    add_parts(arena, &lines, text, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *value = line + strcspn(line, "=: \t");
        int size = (int)(value - line);
        value += strspn(value, " \t");
        value += *value == '=' || *value == ':';
        LIST_PUSH(arena, options,
                  arena_printf(arena, "-D%.*s=%s", size, line, value + strspn(value, " \t")));
    }
}

static struct strings jvm_options(struct step step)
{
    const struct pom *pom = step.pom;
    struct arena *arena = pom->arena;
    struct strings options = { 0 };
    if (!text_equal(text_setting(step, "enableAssertions", "enableAssertions"), "false"))
        LIST_PUSH(arena, &options, "-ea");
    for (const char *line = fill(pom, text_setting(step, "argLine", "argLine")); *line;) {
        struct words words = shell_next_command(arena, &line);
        for (size_t i = 0; i < words.count; i++)
            add_if_filled(arena, &options, words.items[i].text);
    }
    LIST_PUSH(arena, &options, arena_printf(arena, "-Dbasedir=%s", pom->module.folder));
    add_pairs(pom, &options, "-D", setting(step, "systemProperties"));
    add_properties(arena, &options,
                   file_setting(step, "systemPropertiesFile", "surefire.systemPropertiesFile"));
    add_pairs(pom, &options, "-D", setting(step, "systemPropertyVariables"));
    add_properties(arena, &options,
                   xml_child(setting(step, "properties"), "configurationParameters")->text);
    for (size_t i = 0; i < pom->context->properties.count; i++)
        LIST_PUSH(arena, &options, arena_printf(arena, "-D%s", pom->context->properties.items[i]));
    return options;
}

static struct class_filter test_filter(struct step step)
{
    struct arena *arena = step.pom->arena;
    struct strings includes = list_setting(step, "test", "test"), excludes = { 0 };
    if (!includes.count) {
        includes = list_setting(step, "includes", "surefire.includes");
        excludes = list_setting(step, "excludes", "surefire.excludes");
        add_parts(arena, &includes, file_setting(step, "includesFile", "surefire.includesFile"),
                  '\n');
        add_parts(arena, &excludes, file_setting(step, "excludesFile", "surefire.excludesFile"),
                  '\n');
        if (!includes.count)
            strings_add(arena, &includes, "Test*", "*Test", "*Tests", "*TestCase", NULL);
        if (!excludes.count)
            LIST_PUSH(arena, &excludes, "*$*");
    }
    struct class_filter filter = { .excludes = excludes };
    for (size_t i = 0; i < includes.count; i++) {
        const char *pattern = includes.items[i];
        if (*pattern == '!')
            LIST_PUSH(arena, &filter.excludes, pattern + 1);
        else
            LIST_PUSH(arena, &filter.includes,
                      *pattern == '%' ? pattern
                                      : arena_copy(arena, pattern, strcspn(pattern, "#")));
    }
    return filter;
}

static const char *joined_setting(struct step step, const char *name, const char *fallback)
{
    return strings_join(step.pom->arena, list_setting(step, name, fallback), ",");
}

static struct surefire_execution read_execution(struct step step)
{
    const struct pom *pom = step.pom;
    struct arena *arena = pom->arena;
    const char *java = text_setting(step, "jvm", "jvm");
    const char *classes = text_setting(step, "testClassesDirectory", "");
    struct execution execution = {
        .name =
            arena_printf(arena, "%s (%s)", pom->module.name, xml_child(step.execution, "id")->text),
        .folder = in_module(pom, fill(pom, text_setting(step, "workingDirectory", ""))),
        /* Maven takes a property that is not set for no value. */
        .java = *java && !strstr(java, "${") ? java : NULL,
        .class_path = class_path_of(pom, true),
        .jvm_options = jvm_options(step),
        .tags = joined_setting(step, "groups", "groups"),
        .excluded_tags = joined_setting(step, "excludedGroups", "excludedGroups"),
        .engines = joined_setting(step, "includeJUnit5Engines", "surefire.includeJUnit5Engines"),
        .excluded_engines =
            joined_setting(step, "excludeJUnit5Engines", "surefire.excludeJUnit5Engines"),
    };
    if (*classes)
        execution.class_path.items[0] = in_module(pom, classes);
    LIST_PUSH(arena, &execution.class_folders, execution.class_path.items[0]);
    add_paths(pom, &execution.class_path,
              list_setting(step, "additionalClasspathElements", "maven.test.additionalClasspath"));
    add_pairs(pom, &execution.env, "", setting(step, "environmentVariables"));
    const struct element *vintage = xml_child_with(xml_child(step.plugin, "dependencies"),
                                                   "artifactId", "junit-vintage-engine");
    return (struct surefire_execution){ execution, test_filter(step), *vintage->name };
}

static void add_module(struct pom *pom, struct jvm_build *build,
                       struct surefire_executions *executions)
{
    struct arena *arena = pom->arena;
    struct module *module = &pom->module;
    module->name = arena_printf(arena, "%s.%s", xml_child(pom->project, "groupId")->text,
                                xml_child(pom->project, "artifactId")->text);
    module->output = xml_child(pom->build, "directory")->text;
    /* The effective POM does not say where it is. Hardly any project moves this folder. */
    const char *scripts = xml_child(pom->build, "scriptSourceDirectory")->text;
    const char *tail = "/src/main/scripts";
    module->folder = text_ends_with(scripts, tail)
                         ? arena_copy(arena, scripts, strlen(scripts) - strlen(tail))
                         : path_folder(arena, module->output);
    pom->jars = pom->context->jars_of(pom->context, module->name);
    for (const struct scope *scope = scopes; scope < scopes + COUNT_OF(scopes); scope++) {
        struct steps steps = steps_of(pom, "maven-compiler-plugin", scope->goal);
        for (size_t i = 0; i < steps.count; i++) {
            struct source_set set = read_set(steps.items[i], scope);
            set.module = build->modules.count;
            LIST_PUSH(arena, &build->sets, set);
        }
    }
    struct steps steps = steps_of(pom, "maven-surefire-plugin", "test");
    for (size_t i = 0; i < steps.count; i++)
        if (!is_set(steps.items[i], "skipTests", "skipTests") &&
            !is_set(steps.items[i], "skip", "maven.test.skip"))
            LIST_PUSH(arena, executions, read_execution(steps.items[i]));
    LIST_PUSH(arena, &build->modules, *module);
}

/* A plugin may add a property whose name XML does not allow, such as "qualifier?". The effective
 * POM then has that on a line of its own, and a second XML declaration. */
static struct bytes without_illegal_lines(struct arena *arena, struct bytes xml)
{
    struct strings lines = text_split(arena, xml.data, '\n'), kept = { 0 };
    for (size_t i = 0; i < lines.count; i++) {
        const char *tag = lines.items[i] + strspn(lines.items[i], " \t");
        bool illegal = *tag == '<' && tag[1] != '!' && strcspn(tag, "?$*+@") < strcspn(tag, " >");
        if (!illegal || !i)
            LIST_PUSH(arena, &kept, lines.items[i]);
    }
    const char *text = strings_join(arena, kept, "\n");
    return (struct bytes){ text, strlen(text) };
}

bool pom_read(struct arena *arena, struct bytes xml, const struct pom_context *context,
              struct jvm_build *build, struct surefire_executions *executions, struct error *err)
{
    struct element document;
    bool ok = xml_tree_read(arena, "the effective POM", without_illegal_lines(arena, xml),
                            &document, err);
    const struct element *several = xml_child(&document, "projects");
    const struct element *list = *several->name ? several : &document;
    for (size_t i = 0; ok && i < list->children.count; i++) {
        const struct element *project = list->children.items[i];
        struct pom pom = { .arena = arena,
                           .context = context,
                           .project = project,
                           .build = xml_child(project, "build") };
        if (!text_equal(xml_child(project, "packaging")->text, "pom"))
            add_module(&pom, build, executions);
    }
    return ok;
}
