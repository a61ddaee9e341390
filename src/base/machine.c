#include "base/machine.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"

static const char *processor_name(struct arena *arena)
{
    struct bytes info;
    struct error ignored;
    const char *line =
        file_read(arena, "/proc/cpuinfo", &info, &ignored) ? strstr(info.data, "model name") : NULL;
    const char *name = line ? strchr(line, ':') : NULL;
    return name ? text_trim(arena_copy(arena, name + 1, strcspn(name + 1, "\n")))
                : "unknown processor";
}

char *machine_describe(struct arena *arena)
{
    struct utsname system = { 0 };
    uname(&system);
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    return arena_printf(arena, "%s, %zu core%s, %s %s", processor_name(arena), cores,
                        text_plural(cores), system.sysname, system.machine);
}
