/* last_build.h: what earlier switched builds found out, in a file beside the store. It has each
 * file's counters, and the copies that the compiler refused. Finding those takes a failed build for
 * each layer of packages. The file only saves time, so one that cannot be read or written is none.
 */
#ifndef KILLRATE_SWITCH_LAST_BUILD_H
#define KILLRATE_SWITCH_LAST_BUILD_H

#include "switch/counter_blocks.h"

struct switchboard;

struct last_build_source {
    const char *path; /* NULL if nothing is kept */
    bool fresh;       /* it is written, but not read */
    /* A hash of all else that decides whether the code on that line of that file compiles. */
    uint64_t (*key)(void *context, uint32_t file, uint32_t line);
    void *context;
};

struct last_build *last_build_open(struct arena *arena, struct last_build_source source);
/* All zero if that file had none. */
struct counter_block last_build_block(const struct last_build *last, const char *path);
/* Widens or drops on the board what was refused before, unless its code or its key has changed. */
void last_build_recall(const struct last_build *last, uint32_t file, const char *path,
                       struct switchboard *board);
/* For each board, once they all build. */
void last_build_note(struct last_build *last, uint32_t file, const char *path,
                     const struct switchboard *board, struct counter_block block);
/* Writes the file if anything was noted. */
void last_build_close(struct last_build *last);

#endif
