/* c_gate.h: what the gates of CMake and Meson share. */
#ifndef KILLRATE_RUNNERS_NATIVE_C_GATE_H
#define KILLRATE_RUNNERS_NATIVE_C_GATE_H

#include "runners/native/toolchain.h"

/* The gate builds in --build-dir, else in the first of `usual` (divided by '|') that holds the file
 * `mark`, else in the folder `ours` of the cache. */
bool c_choose_gate_folder(struct build *build, const char *usual, const char *mark,
                          const char *ours, struct error *err);
/* The names of the program's cases that the gate is to run. */
struct strings c_kept_cases(const struct gate *gate, const struct catalog *catalog,
                            const struct program *program);
/* The argument that runs just those cases; NULL if they are all, none or too many to name. */
const char *c_case_filter(struct arena *arena, const struct program *program, struct strings names);
/* The id of the program's case that a line of its output names as failed, or NULL. */
const char *c_failed_case(struct arena *arena, const struct catalog *catalog, const char *prefix,
                          const char *line);
/* For a build of the gate that failed: a red result, or an error if tests were only to be listed.
 */
bool c_gate_unbuilt(const struct gate *gate, const struct build *build, struct error *err);
/* Notes each case in the result, given the programs that run, and those that run only some cases.
 */
void c_note_cases(const struct gate *gate, const struct catalog *catalog, struct bitset chosen,
                  struct bitset parted);

#endif
