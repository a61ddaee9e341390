/* go_hooks.h: gives the test files of the switched build what adapters/go/sharing.go needs. The
 * files on disk stay as they are, since the build reads the new text through Go's overlay. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_HOOKS_H
#define KILLRATE_RUNNERS_NATIVE_GO_HOOKS_H

#include "runners/native/toolchain.h"

/* Writes the overlay to `path`. `import` is the switch's. */
bool go_hooks_write(const struct build *build, const char *import, const char *path,
                    struct error *err);

#endif
