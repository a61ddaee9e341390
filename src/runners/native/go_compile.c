#include "runners/native/go_compile.h"

#include <string.h>

bool go_compile_flags(struct build *build, struct strings *flags, struct error *err)
{
    const char *theirs;
    if (!build_query(build, build_launch(build, "go", "env", "GOFLAGS", NULL), "go env", &theirs,
                     err))
        return false;
    LIST_PUSH(build->arena, flags, "-exec=true");
    if (!strstr(theirs, "-toolexec"))
        LIST_PUSH(build->arena, flags,
                  arena_printf(build->arena, "-toolexec='%s/no-link.sh'", build->adapter));
    return true;
}
