/* configure.h: keeps a build folder true to the sources that its configuration read. A tool does
 * not notice by itself that a header changed after CMake's file(COPY) or file(READ), so the folder
 * would hide one mutant, or keep it for all that follow. */
#ifndef KILLRATE_RUNNERS_NATIVE_CONFIGURE_H
#define KILLRATE_RUNNERS_NATIVE_CONFIGURE_H

#include "runners/native/toolchain.h"

struct configure_copy {
    const char *path;   /* from the build folder */
    const char *source; /* from the root */
};

/* What the configuration of the clean code did with the files that a build of ours may change. */
struct configure_inputs {
    struct strings read; /* from the root */
    LIST_OF(struct configure_copy) copies;
};

/* Configures the clean build, which is in `workspace`. */
bool configure_first(const struct toolchain *toolchain, struct build *build,
                     const struct workspace *workspace, struct configure_inputs *inputs,
                     struct error *err);
/* Configures, unless the folder was last configured with the inputs as they are. */
bool configure_if_changed(const struct toolchain *toolchain, struct build *build,
                          const struct configure_inputs *inputs, struct error *err);
/* The source that a path of the build's log is a copy of, or NULL. */
const char *configure_source_of(const struct configure_inputs *inputs, const struct build *build,
                                const char *path);

#endif
