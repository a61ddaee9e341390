#include "runners/jvm/launchers.h"

#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/process.h"

static void name_test_classes(struct arena *arena, const struct jvm_build *build,
                              struct execution *execution)
{
    for (size_t i = 0; i < execution->class_files.count; i++) {
        const char *path = execution->class_files.items[i], *below = NULL;
        for (size_t f = 0; f < execution->class_folders.count && !below; f++)
            below = path_below(execution->class_folders.items[f], path);
        if (!below || text_ends_with(below, "-info.class"))
            continue;
        char *name = arena_copy(arena, below, strlen(below) - strlen(".class"));
        for (char *slash; (slash = strchr(name, '/'));)
            *slash = '.';
        const char *source = build_source_of(arena, build, path);
        LIST_PUSH(arena, &execution->test_classes, name);
        LIST_PUSH(arena, &execution->test_files,
                  path_relative(arena, build->root, source ? source : path));
    }
}

static bool choose_launcher(struct execution *execution, struct error *err)
{
    bool platform = execution->framework == FRAMEWORK_PLATFORM;
    const char *junit = class_path_find(execution->class_path, "junit");
    execution->launcher = platform ? "Platform" : "JUnit4";
    if (execution->framework == FRAMEWORK_TESTNG)
        error_set(err, ERROR_INPUT, "TestNG is not supported, and '%s' uses it", execution->name);
    else if (platform ? !class_path_find(execution->class_path, "junit-platform-launcher") : !junit)
        error_set(err, ERROR_INPUT, "'%s' has tests, but does not depend on %s", execution->name,
                  platform ? "an engine of the JUnit Platform" : "JUnit 4, or run JUnit 5");
    else if (!platform && text_starts_with(path_name(junit), "junit-3."))
        error_set(err, ERROR_INPUT, "'%s' needs the jar of JUnit 4, which also runs JUnit 3 tests",
                  execution->name);
    else
        return true;
    return FAIL_HINT(err, COMMAND_RUNNER_HINT);
}

static bool compile_launcher(struct arena *arena, const struct jvm_build *build,
                             const struct execution *execution, struct error *err)
{
    const char *stem = arena_printf(arena, "%s/killrate/%s", build->adapters, execution->launcher);
    struct launch launch = { 0 };
    struct process_result result;
    /* The tests may run on an older JVM than the compiler's. */
    strings_add(arena, &launch.argv, jdk_program(arena, build->jdk, "javac"),
                "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-source", "8", "-target",
                "8", "-sourcepath", build->adapters, "-cp",
                strings_join(arena, execution->class_path, ":"), "-d", build->adapters,
                arena_printf(arena, "%s.java", stem),
                path_join(arena, build->adapters, "killrate/Compiler.java"), NULL);
    return file_exists(arena_printf(arena, "%s.class", stem)) ||
           process_check(arena, &launch, "compiling the JUnit launcher", &result, err);
}

bool launchers_prepare(struct arena *arena, struct jvm_build *build, struct error *err)
{
    struct map first_with = { 0 };
    for (size_t e = 0; e < build->executions.count; e++) {
        struct execution *execution = &build->executions.items[e];
        if (!execution->java)
            execution->java = jdk_program(arena, build->jdk, "java");
        name_test_classes(arena, build, execution);
        for (size_t i = 0; i < execution->test_classes.count; i++) {
            uint32_t other = map_get(&first_with, execution->test_classes.items[i]);
            if (other == NOT_FOUND)
                map_put(arena, &first_with, execution->test_classes.items[i], (uint32_t)e);
            else
                execution->shares_classes = build->executions.items[other].shares_classes = true;
        }
        if (!choose_launcher(execution, err) || !folder_make(execution->folder, err) ||
            !compile_launcher(arena, build, execution, err))
            return false;
    }
    return true;
}
