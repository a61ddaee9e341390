/* Gradle with JUnit. The init scripts in adapters/java/gradle describe the build and filter the
 * gate, so the project's own files need no edit. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/jvm/exclusions.h"
#include "runners/jvm/jvm.h"

/* Runs the task `test` with the init script `name`, which gets a folder to write to. */
static bool gradle_launch(const struct suite *suite, const char *root, const char *name,
                          struct launch *launch, const char **folder, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *wrapper = path_join(arena, root, "gradlew");
    *launch = (struct launch){ .folder = root };
    *folder = path_join(arena, suite->temp_root->path, "gradle");
    if (!file_exists(wrapper) && !path_find_program(arena, "gradle")) {
        error_set(err, ERROR_INPUT, "the project has no 'gradlew', and 'gradle' is not on PATH");
        return FAIL_HINT(err, "install Gradle, or add its wrapper to the project");
    }
    if (file_exists(wrapper) && access(wrapper, X_OK) != 0)
        LIST_PUSH(arena, &launch->argv, "sh");
    /* A daemon would be ended with killrate. A cached configuration would not run the script. */
    strings_add(arena, &launch->argv, file_exists(wrapper) ? wrapper : "gradle", "--no-daemon",
                "--console=plain", "-Dorg.gradle.configuration-cache=false",
                "-Dorg.gradle.unsafe.configuration-cache=false",
                "-Dorg.gradle.unsafe.isolated-projects=false", "--init-script",
                path_join(arena, *folder, name), "test", NULL);
    strings_extend(arena, &launch->argv, suite->settings->passed);
    folder_remove(*folder);
    return embedded_unpack("adapters/java/gradle", *folder, err);
}

/* NULL if it has none. */
static const char *text_at(struct arena *arena, const json_t *record, const char *key)
{
    const char *text = json_string_value(json_object_get(record, key));
    return text ? arena_strdup(arena, text) : NULL;
}

static struct strings list_at(struct arena *arena, const json_t *record, const char *key)
{
    const json_t *array = json_object_get(record, key);
    struct strings list = { 0 };
    for (size_t i = 0; i < json_array_size(array); i++)
        LIST_PUSH(arena, &list, arena_strdup(arena, json_string_value(json_array_get(array, i))));
    return list;
}

typedef void record_reader(struct arena *arena, const json_t *record, void *context);

/* The file has a JSON object on each line, and is missing if there is none. */
static bool read_records(struct arena *arena, const char *folder, const char *name,
                         record_reader *reader, void *context, struct error *err)
{
    const char *path = path_join(arena, folder, name);
    struct bytes content = { "", 0 };
    if (file_exists(path) && !file_read(arena, path, &content, err))
        return false;
    struct strings lines = text_split(arena, content.data, '\n');
    for (size_t i = 0; i + 1 < lines.count; i++) {
        json_error_t problem;
        json_t *record = json_loads(lines.items[i], 0, &problem);
        if (!record)
            return FAIL(err, ERROR_SYSTEM, "cannot read what Gradle wrote to '%s': %s", path,
                        problem.text);
        reader(arena, record, context);
        json_decref(record);
    }
    return true;
}

struct description {
    struct jvm_build *build;
    json_int_t jdk_version; /* the newest that compiles any set serves for all */
};

static size_t module_of(struct arena *arena, const json_t *record, struct jvm_build *build)
{
    struct module module = { text_at(arena, record, "module"), text_at(arena, record, "folder"),
                             text_at(arena, record, "output") };
    for (size_t i = 0; i < build->modules.count; i++)
        if (text_equal(build->modules.items[i].output, module.output))
            return i;
    LIST_PUSH(arena, &build->modules, module);
    return build->modules.count - 1;
}

static void read_set(struct arena *arena, const json_t *record, void *context)
{
    struct description *description = context;
    struct source_set set = {
        .module = module_of(arena, record, description->build),
        .sources = list_at(arena, record, "sources"),
        .resources = list_at(arena, record, "resources"),
        .classes = text_at(arena, record, "classes"),
        .copied_resources = text_at(arena, record, "copiedResources"),
        .jar = text_at(arena, record, "jar"),
        .class_path = list_at(arena, record, "classPath"),
        .javac_options = javac_options_to_keep(arena, list_at(arena, record, "options")),
    };
    LIST_PUSH(arena, &description->build->sets, set);
    json_int_t version = json_integer_value(json_object_get(record, "jdkVersion"));
    if (version > description->jdk_version) {
        description->jdk_version = version;
        description->build->jdk = text_at(arena, record, "jdk");
    }
}

static void read_execution(struct arena *arena, const json_t *record, void *context)
{
    struct jvm_build *build = context;
    const char *framework = text_at(arena, record, "framework");
    struct execution execution = {
        .name = text_at(arena, record, "name"),
        .folder = text_at(arena, record, "workingFolder"),
        .java = text_at(arena, record, "java"),
        .framework = text_equal(framework, "platform") ? FRAMEWORK_PLATFORM
                     : text_equal(framework, "testng") ? FRAMEWORK_TESTNG
                                                       : FRAMEWORK_JUNIT4,
        .class_path = list_at(arena, record, "classPath"),
        .jvm_options = list_at(arena, record, "options"),
        .env = list_at(arena, record, "env"),
        .class_files = list_at(arena, record, "classFiles"),
        .class_folders = list_at(arena, record, "classFolders"),
        .tags = text_at(arena, record, "tags"),
        .excluded_tags = text_at(arena, record, "excludedTags"),
        .engines = text_at(arena, record, "engines"),
        .excluded_engines = text_at(arena, record, "excludedEngines"),
        .name_filter = text_at(arena, record, "names"),
    };
    module_of(arena, record, build);
    LIST_PUSH(arena, &build->executions, execution);
}

static bool describe(const struct suite *suite, struct jvm_build *build, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *folder, *options = getenv("JAVA_TOOL_OPTIONS");
    struct launch launch;
    struct process_result result;
    if (!gradle_launch(suite, build->root, "describe.gradle", &launch, &folder, err))
        return false;
    strings_add(arena, &launch.argv, "--quiet", "--warning-mode=none", NULL);
    LIST_PUSH(arena, &launch.env,
              arena_printf(arena, "JAVA_TOOL_OPTIONS=" COMPILER_JIT " " COMPILER_STACK " %s",
                           options ? options : ""));
    if (!process_run(arena, &launch, &result, err))
        return false;
    if (!process_succeeded(&result)) {
        /* Gradle ends with advice on Gradle; the cause comes before it. */
        const char *output = result.output, *advice = strstr(output, "* Try:");
        output = advice ? arena_copy(arena, output, (size_t)(advice - output)) : output;
        error_set(err, ERROR_INPUT, "Gradle failed on clean code:\n%s",
                  text_last_lines(arena, output, 15));
        return FAIL_HINT(err, "check that its task 'test' works, and any arguments after --");
    }
    return read_records(arena, folder, "sets", read_set, &(struct description){ build, 0 }, err) &&
           read_records(arena, folder, "executions", read_execution, build, err);
}

static void read_result(struct arena *arena, const json_t *record, void *context)
{
    exclusions_note_run(context, text_at(arena, record, "outer"), text_at(arena, record, "class"),
                        text_at(arena, record, "name"),
                        json_is_true(json_object_get(record, "failed")));
}

static bool write_excludes(const struct exclusions *exclusions, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < exclusions->chosen.count; i++) {
        const struct exclusion *test = &exclusions->chosen.items[i];
        int size = (int)strcspn(test->id, "#");
        /* The filter has no way to quote its one wildcard. */
        if (strchr(test->filter, '*'))
            continue;
        /* Gradle runs a nested test unless its name is excluded from each class around it too. */
        for (int end = 1; end <= size; end++)
            if (end == size || (test->id[end] == '$' && test->unique_name))
                buffer_printf(&text, "%.*s.%s\n", end, test->id, test->filter);
    }
    bool ok = file_write(path, buffer_text(&text), text.size, err);
    buffer_free(&text);
    return ok;
}

static bool gate(const struct gate *gate, struct error *err)
{
    struct exclusions exclusions = exclusions_open(gate);
    struct launch launch;
    struct process_result ended;
    const char *folder;
    exclusions_choose(&exclusions, false);
    if (!gradle_launch(gate->suite, gate->suite->project->root, "gate.gradle", &launch, &folder,
                       err) ||
        !write_excludes(&exclusions, path_join(gate->arena, folder, "excludes"), err) ||
        !gate_run(gate, launch, NULL, NULL, &ended, err) ||
        !read_records(gate->arena, folder, "results", read_result, &exclusions, err))
        return false;
    exclusions_close(&exclusions);
    return true;
}

static const struct build_tool gradle = {
    .kind = PROJECT_GRADLE,
    .files = "*.gradle|*.gradle.kts|gradle.properties|gradle-wrapper.properties|*.versions.toml|"
             "gradle.lockfile|buildSrc|build-logic",
    .output = "build",
    .describe = describe,
    .gate = gate,
};

const struct runner runner_gradle = {
    .name = "gradle", .tool = &gradle, .precedence = 14, JVM_RUNNER
};
