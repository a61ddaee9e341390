#include "runners/jvm/maven.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"

#define GET "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get"
#define BUILD_CLASSPATH "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
#define EFFECTIVE_POM "org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom"

const char *jdk_program(struct arena *arena, const char *name)
{
    const char *home = getenv("JAVA_HOME");
    return home && *home ? arena_printf(arena, "%s/bin/%s", home, name) : name;
}

const char *maven_program(struct arena *arena, const char *root)
{
    const char *wrapper = path_join(arena, root, "mvnw");
    return !path_find_program(arena, "mvn") && file_exists(wrapper) ? wrapper : "mvn";
}

/* `goals` ends with NULL. */
static bool run_maven(const struct suite *suite, const struct maven_build *build,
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
              arena_printf(arena, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 %s", options ? options : ""));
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
    return FAIL_HINT(err, "check that 'mvn test-compile' works, and any arguments after --");
}

/* The jar of that artifact on the class path, or NULL. */
static const char *jar_of(struct arena *arena, const struct module *module, const char *artifact)
{
    for (size_t i = 0; i < module->class_path.count; i++) {
        const char *jar = module->class_path.items[i];
        if (text_equal(path_name(path_folder(arena, path_folder(arena, jar))), artifact))
            return jar;
    }
    return NULL;
}

/* What Surefire would add: `artifact` goes with `beside`, in the same version. */
static const struct companion {
    const char *group, *artifact, *beside;
    const char *needs; /* it is added only where this is on the class path too; may be NULL */
} companions[] = {
    { "org.junit.jupiter", "junit-jupiter-engine", "junit-jupiter-api", NULL },
    { "org.junit.vintage", "junit-vintage-engine", "junit-jupiter-api", "junit" },
    { "org.junit.platform", "junit-platform-engine", "junit-platform-commons", NULL },
    { "org.junit.platform", "junit-platform-launcher", "junit-platform-commons", NULL },
};

static bool add_companion(const struct suite *suite, const struct maven_build *build,
                          struct module *module, const struct companion *companion,
                          struct error *err)
{
    struct arena *arena = suite->arena;
    const char *artifact = companion->artifact, *beside = jar_of(arena, module, companion->beside);
    if (!beside || jar_of(arena, module, artifact) ||
        (companion->needs && !jar_of(arena, module, companion->needs)))
        return true;
    const char *folder = path_folder(arena, beside), *version = path_name(folder);
    const char *jar = path_normalize(arena, arena_printf(arena, "%s/../../../%s/%s/%s/%s-%s.jar",
                                                         folder, strrchr(companion->group, '.') + 1,
                                                         artifact, version, artifact, version));
    const char *const goals[] = {
        "--non-recursive", GET, "-Dtransitive=false",
        arena_printf(arena, "-Dartifact=%s:%s:%s", companion->group, artifact, version), NULL
    };
    LIST_PUSH(arena, &module->class_path, jar);
    return file_exists(jar) || run_maven(suite, build, goals, err);
}

static void find_test_classes(struct arena *arena, const struct maven_build *build,
                              struct module *module)
{
    const struct source_set *tests = &module->sets[SET_TEST];
    struct strings paths;
    struct error ignored;
    project_list_files(arena, tests->classes, &paths, &ignored);
    for (size_t i = 0; i < paths.count && !module->skips_tests; i++) {
        if (!module_runs_class(module, paths.items[i]))
            continue;
        char *name = arena_copy(arena, paths.items[i], strlen(paths.items[i]) - strlen(".class"));
        const char *file =
            arena_printf(arena, "%s/%.*s.java", tests->sources, (int)strcspn(name, "$"), name);
        file = file_exists(file) ? file : path_join(arena, tests->classes, paths.items[i]);
        for (char *slash; (slash = strchr(name, '/'));)
            *slash = '.';
        LIST_PUSH(arena, &module->test_classes, name);
        LIST_PUSH(arena, &module->test_files, path_relative(arena, build->root, file));
    }
}

static bool compile_adapter(const struct suite *suite, const struct maven_build *build,
                            const struct module *module, const char *name, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *stem = arena_printf(arena, "%s/killrate/%s", build->adapters, name);
    struct launch launch = { 0 };
    struct process_result result;
    strings_add(arena, &launch.argv, jdk_program(arena, "javac"), "-J-XX:TieredStopAtLevel=1",
                "-proc:none", "-nowarn", "-XDstringConcat=inline", "-sourcepath", build->adapters,
                "-cp", strings_join(arena, module->class_path, ":"), "-d", build->adapters,
                arena_printf(arena, "%s.java", stem),
                path_join(arena, build->adapters, "killrate/Compiler.java"), NULL);
    return file_exists(arena_printf(arena, "%s.class", stem)) ||
           process_check(arena, &launch, "compiling the JUnit launcher", &result, err);
}

static bool complete_module(const struct suite *suite, struct maven_build *build,
                            struct module *module, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *list =
        arena_printf(arena, "%s/class-path.%s", suite->temp_root->path, module->name);
    struct bytes jars = { "", 0 };
    if (file_exists(list) && !file_read(arena, list, &jars, err))
        return false;
    strings_add(arena, &module->class_path, module->sets[SET_TEST].classes,
                module->sets[SET_MAIN].classes, NULL);
    if (jars.size)
        strings_extend(arena, &module->class_path, text_split(arena, jars.data, ':'));
    find_test_classes(arena, build, module);
    if (!module->test_classes.count)
        return true;
    bool platform = jar_of(arena, module, "junit-platform-commons") != NULL;
    if (!platform && !jar_of(arena, module, "junit")) {
        error_set(err, ERROR_INPUT, "'%s' has tests, but does not depend on JUnit", module->name);
        return FAIL_HINT(err, "for another framework, give --test-command and --results");
    }
    module->launcher = platform ? "Platform" : "JUnit4";
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (!add_companion(suite, build, module, &companions[i], err))
            return false;
    return compile_adapter(suite, build, module, module->launcher, err);
}

bool maven_build(const struct suite *suite, struct maven_build *build, struct error *err)
{
    struct arena *arena = suite->arena;
    const char *scratch = suite->temp_root->path, *pom = path_join(arena, scratch, "pom.xml");
    const char *const goals[] = {
        "test-compile",
        BUILD_CLASSPATH,
        arena_printf(arena,
                     "-Dmdep.outputFile=%s/class-path.${project.groupId}.${project.artifactId}",
                     scratch),
        EFFECTIVE_POM,
        arena_printf(arena, "-Doutput=%s", pom),
        NULL,
    };
    struct bytes xml;
    build->adapters = path_join(arena, scratch, "adapters");
    bool ok = embedded_unpack("adapters/java", build->adapters, err) &&
              run_maven(suite, build, goals, err) && file_read(arena, pom, &xml, err) &&
              pom_read(arena, xml, &build->modules, err);
    for (size_t i = 0; ok && i < build->modules.count; i++)
        ok = complete_module(suite, build, &build->modules.items[i], err);
    return ok;
}

const char *maven_rebase(struct arena *arena, const struct maven_build *build, const char *top,
                         const char *text)
{
    struct buffer moved = { 0 };
    for (const char *at; (at = strstr(text, build->top)); text = at + strlen(build->top))
        buffer_printf(&moved, "%.*s%s", (int)(at - text), text, top);
    buffer_add_text(&moved, text);
    return buffer_finish(&moved, arena);
}

const char *maven_overlay(struct arena *arena, const char *overlay, const char *classes)
{
    return arena_printf(arena, "%s/%016" PRIx64, overlay, hash_text(classes, 0));
}

const char *maven_class_path(struct arena *arena, const struct maven_build *build,
                             const struct module *module, const char *top, const char *overlay)
{
    struct strings entries = { 0 };
    for (size_t i = 0; i < module->class_path.count; i++) {
        const char *entry = module->class_path.items[i];
        const char *stand_in = overlay ? maven_overlay(arena, overlay, entry) : NULL;
        if (stand_in && file_exists(stand_in))
            LIST_PUSH(arena, &entries, stand_in);
        LIST_PUSH(arena, &entries, maven_rebase(arena, build, top, entry));
    }
    return strings_join(arena, entries, ":");
}
