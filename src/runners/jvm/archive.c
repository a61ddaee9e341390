#include "runners/jvm/archive.h"

#include <string.h>

#include "base/file.h"
#include "base/process.h"

#define CLASS_LIST "junit.classes"
#define ARCHIVE "junit.jsa"

const char *archive_jars(struct arena *arena, const struct execution *execution)
{
    struct strings jars = { 0 };
    for (size_t i = 0; i < execution->class_path.count; i++) {
        const char *entry = execution->class_path.items[i];
        if (text_ends_with(entry, ".jar") &&
            (strstr(entry, "/org/junit/") || strstr(entry, "/org.junit.") ||
             strstr(entry, "/junit/junit/")))
            LIST_PUSH(arena, &jars, entry);
    }
    return strings_join(arena, jars, ":");
}

void archive_add_options(struct arena *arena, const struct jvm_build *build, bool learning,
                         struct strings *argv)
{
    const char *path = path_join(arena, build->adapters, learning ? CLASS_LIST : ARCHIVE);
    const char *option = learning ? "DumpLoadedClassList" : "SharedArchiveFile";
    if (learning || file_exists(path))
        strings_add(arena, argv, "-XX:+IgnoreUnrecognizedVMOptions",
                    arena_printf(arena, "-XX:%s=%s", option, path), NULL);
}

bool archive_make(struct arena *arena, const struct jvm_build *build,
                  const struct execution *execution, struct error *err)
{
    struct launch launch = { .folder = build->adapters };
    struct process_result result;
    strings_add(arena, &launch.argv, execution->java, "-Xshare:dump",
                "-XX:SharedClassListFile=" CLASS_LIST, "-XX:SharedArchiveFile=" ARCHIVE, "-cp",
                archive_jars(arena, execution), NULL);
    if (!process_run(arena, &launch, &result, err))
        return false;
    if (!process_succeeded(&result))
        folder_remove(path_join(arena, build->adapters, ARCHIVE));
    return true;
}
