/* go_compile.h: has `go test` compile tests that are not to run. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_COMPILE_H
#define KILLRATE_RUNNERS_NATIVE_GO_COMPILE_H

#include "runners/native/toolchain.h"

/* Adds the flags for that. They spare the links too, unless GOFLAGS has a -toolexec, which the code
 * may need to compile. */
bool go_compile_flags(struct build *build, struct strings *flags, struct error *err);

#endif
