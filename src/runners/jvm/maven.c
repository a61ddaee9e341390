#include "runners/jvm/maven.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/shell.h"
#include "runners/jvm/pom.h"

#define GET "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get"
#define BUILD_CLASSPATH "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
#define EFFECTIVE_POM "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"

const char *maven_program(struct arena *arena, const char *root)
{
    const char *wrapper = path_join(arena, root, "mvnw");
    return !path_find_program(arena, "mvn") && file_exists(wrapper) ? wrapper : "mvn";
}

/* Otherwise Maven prints a terminal's escapes even in batch mode. */
#define NO_COLOR_RESET "-Djansi.noreset=true"

/* `goals` ends with NULL. */
static bool run_maven(const struct suite *suite, const struct jvm_build *build,
                      const char *const *goals, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *options = getenv("MAVEN_OPTS");
    struct launch launch = { .folder = build->root };
    struct process_result result;
    strings_add(arena, &launch.argv, maven_program(arena, build->root), "--batch-mode", "--quiet",
                NULL);
    strings_extend(arena, &launch.argv, suite->settings->passed);
    for (; *goals; goals++)
        LIST_PUSH(arena, &launch.argv, *goals);
    LIST_PUSH(arena, &launch.env,
              arena_printf(arena,
                           "MAVEN_OPTS=" NO_COLOR_RESET " " COMPILER_JIT " " COMPILER_STACK " %s",
                           options ? options : ""));
    if (!process_run(arena, &launch, &result, err))
        return false;
    /* Maven ends with advice on Maven; the cause comes before it. */
    const char *advice = strstr(result.output, "[Help 1]");
    const char *cause = arena_copy(
        arena, result.output, advice ? (size_t)(advice - result.output) : strlen(result.output));
    if (process_succeeded(&result))
        return true;
    error_set(err, ERROR_INPUT, "Maven failed on clean code:\n%s",
              text_last_lines(arena, cause, 15));
    return FAIL_HINT(err,
                     "check that 'mvn process-test-classes' works, and any arguments after --");
}

/* Adds an artifact of JUnit's that goes with the jar `beside`, in the same version. */
static bool add_companion(const struct suite *suite, const struct jvm_build *build,
                          struct execution *execution, const char *const artifact[2],
                          const char *beside, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *family = artifact[0], *name = artifact[1];
    if (!beside || class_path_find(execution->class_path, name))
        return true;
    const char *folder = path_folder(arena, beside), *version = path_name(folder);
    const char *jar =
        path_normalize(arena, arena_printf(arena, "%s/../../../%s/%s/%s/%s-%s.jar", folder, family,
                                           name, version, name, version));
    const char *const goals[] = {
        "--non-recursive", GET, "-Dtransitive=false",
        arena_printf(arena, "-Dartifact=org.junit.%s:%s:%s", family, name, version), NULL
    };
    LIST_PUSH(arena, &execution->class_path, jar);
    return file_exists(jar) || run_maven(suite, build, goals, err);
}

/* Adds what Surefire would add to the class path. */
static bool add_companions(const struct suite *suite, const struct jvm_build *build,
                           struct surefire_execution *surefire, struct error *err)
{
    struct execution *execution = &surefire->execution;
    const char *api = class_path_find(execution->class_path, "junit-jupiter-api");
    const char *commons = class_path_find(execution->class_path, "junit-platform-commons");
    bool vintage =
        class_path_find(execution->class_path, "junit") &&
        (surefire->has_vintage || !class_path_find(execution->class_path, "junit-jupiter-engine"));
    const struct {
        const char *artifact[2], *beside;
    } companions[] = {
        { { "jupiter", "junit-jupiter-engine" }, api },
        { { "vintage", "junit-vintage-engine" }, vintage ? api : NULL },
        { { "platform", "junit-platform-engine" }, commons },
        { { "platform", "junit-platform-launcher" }, commons },
    };
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (!add_companion(suite, build, execution, companions[i].artifact, companions[i].beside,
                           err))
            return false;
    return true;
}

static bool add_execution(const struct suite *suite, struct jvm_build *build,
                          struct surefire_execution *surefire, struct error *err)
{
    struct arena *arena = suite->arena;
    struct execution *execution = &surefire->execution;
    struct strings paths;
    project_list_files(arena, execution->class_folders.items[0], &paths, &(struct error){ 0 });
    for (size_t i = 0; i < paths.count; i++)
        if (text_ends_with(paths.items[i], ".class") &&
            class_filter_passes(&surefire->filter, paths.items[i]))
            LIST_PUSH(arena, &execution->class_files,
                      path_join(arena, execution->class_folders.items[0], paths.items[i]));
    if (!execution->class_files.count)
        return true;
    execution->framework = class_path_find(execution->class_path, "junit-platform-commons")
                               ? FRAMEWORK_PLATFORM
                           : class_path_find(execution->class_path, "testng") ? FRAMEWORK_TESTNG
                                                                              : FRAMEWORK_JUNIT4;
    bool ok = add_companions(suite, build, surefire, err);
    LIST_PUSH(arena, &build->executions, *execution);
    return ok;
}

/* Those that -D gives, in .mvn/maven.config or among the user's arguments. */
static struct strings given_properties(const struct suite *suite, const char *root)
{
    struct arena *arena = suite->arena;
    struct strings arguments = { 0 }, properties = { 0 };
    char *text;
    bool has_config = file_read_text(arena, path_join(arena, root, ".mvn/maven.config"), &text,
                                     &(struct error){ 0 });
    for (const char *line = has_config ? text : ""; *line;) {
        struct words words = shell_next_command(arena, &line);
        for (size_t i = 0; i < words.count; i++)
            LIST_PUSH(arena, &arguments, words.items[i].text);
    }
    strings_extend(arena, &arguments, suite->settings->passed);
    for (size_t i = 0; i < arguments.count; i++) {
        const char *pair = arguments.items[i];
        if (text_in_list("-D|--define", '|', pair) && i + 1 < arguments.count)
            pair = arguments.items[++i];
        else if (text_starts_with(pair, "-D"))
            pair += 2;
        else
            continue;
        LIST_PUSH(arena, &properties,
                  strchr(pair, '=') ? pair : arena_printf(arena, "%s=true", pair));
    }
    return properties;
}

static struct strings jars_of(const struct pom_context *context, const char *module)
{
    const struct suite *suite = context->data;
    const char *path =
        arena_printf(suite->arena, "%s/class-path.%s", suite->temp_root->path, module);
    struct bytes jars;
    return file_read(suite->arena, path, &jars, &(struct error){ 0 }) && jars.size
               ? text_split(suite->arena, jars.data, ':')
               : (struct strings){ 0 };
}

bool maven_describe(const struct suite *suite, struct jvm_build *build, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *scratch = suite->temp_root->path, *pom = path_join(arena, scratch, "pom.xml");
    const char *const goals[] = {
        "process-test-classes", /* the last phase before the tests */
        BUILD_CLASSPATH,
        arena_printf(arena,
                     "-Dmdep.outputFile=%s/class-path.${project.groupId}.${project.artifactId}",
                     scratch),
        EFFECTIVE_POM,
        arena_printf(arena, "-Doutput=%s", pom),
        NULL,
    };
    struct bytes xml;
    struct pom_context context = { given_properties(suite, build->root), jars_of, suite };
    struct surefire_executions executions = { 0 };
    bool ok = run_maven(suite, build, goals, err) && file_read(arena, pom, &xml, err) &&
              pom_read(arena, xml, &context, build, &executions, err);
    for (size_t i = 0; ok && i < executions.count; i++)
        ok = add_execution(suite, build, &executions.items[i], err);
    return ok;
}
