/* recording.h: learns from a build tool how it would start each test program, by having it start
 * adapters/native/record.sh instead. */
#ifndef KILLRATE_RUNNERS_NATIVE_RECORDING_H
#define KILLRATE_RUNNERS_NATIVE_RECORDING_H

#include "runners/native/toolchain.h"

#define RECORDER "record.sh"
/* For a launch whose tool deletes the programs afterwards. */
#define RECORDER_KEEPS_PROGRAMS "KILLRATE_KEEP_PROGRAM=1"

struct recorded_start {
    const char *folder, *program;
    const char *kept_program; /* with RECORDER_KEEPS_PROGRAMS */
    struct strings arguments;
    struct strings env; /* what the tool added or changed */
};

struct recorded_starts {
    struct recorded_start *items;
    size_t count, capacity;
};

/* As build_step, for a launch that starts the recorder. */
bool recording_step(struct build *build, struct launch launch, const char **output,
                    struct recorded_starts *starts, struct error *err);
/* Whether a process of the launch would have had that "NAME=value" without the tool. */
bool recording_is_inherited(const struct launch *launch, const char *entry);

/* Each build keeps a file with a program's environment, since folders in it differ by build. */
const char *recording_env_path(struct arena *arena, const char *program);
bool recording_save_env(const char *path, struct strings env, struct error *err);
/* Empty if there is no such file. */
struct strings recording_load_env(struct arena *arena, const char *path);

#endif
