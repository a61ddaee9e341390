/* gates.h: the gate of each toolchain, and what it takes from that toolchain's runner. */
#ifndef KILLRATE_RUNNERS_NATIVE_GATES_H
#define KILLRATE_RUNNERS_NATIVE_GATES_H

#include "runners/native/toolchain.h"

bool go_gate(const struct gate *gate, struct build *build, struct error *err);

bool cargo_gate(const struct gate *gate, struct build *build, struct error *err);
/* Warns if `cargo test` with the build's arguments leaves members of the workspace out. */
void cargo_check_members(const struct build *build);

bool ctest_gate(const struct gate *gate, struct build *build, struct error *err);
/* These two are the toolchain's `build` and `list`. A program's place is its CTest number less 1.
 */
bool ctest_build(struct build *build, struct error *err);
bool ctest_list(struct build *build, struct catalog *catalog, struct error *err);

bool meson_gate(const struct gate *gate, struct build *build, struct error *err);
/* The toolchain's `build`. */
bool meson_build(struct build *build, struct error *err);

#endif
