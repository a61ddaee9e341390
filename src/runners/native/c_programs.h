/* c_programs.h: turns the commands that a C or C++ build calls its tests into programs and cases.
 */
#ifndef KILLRATE_RUNNERS_NATIVE_C_PROGRAMS_H
#define KILLRATE_RUNNERS_NATIVE_C_PROGRAMS_H

#include <jansson.h>

#include "runners/native/toolchain.h"

#define C_LANGUAGES "cpp|c"

struct c_listing {
    struct build *build;
    struct catalog *catalog;
    json_t *commands;   /* compile_commands.json; may be NULL */
    const char *probed; /* the last program that was looked into, and what that showed */
    const struct framework *framework;
    bool sanitized;
};

struct c_listing c_listing_open(struct build *build, struct catalog *catalog);
void c_listing_close(struct c_listing *listing);
/* Fills in what the program's file shows. `objects` is text that the compile commands of its own
 * sources hold. */
void c_listing_probe(struct c_listing *listing, const char *objects, struct program *program,
                     struct listed_test *test);
/* Whether it is one test, and not a list of cases. May find that it has no framework after all. */
bool c_program_is_whole(struct program *program, const struct listed_test *test);
/* Adds the program, with `test` or else with its cases as "id::case". */
bool c_listing_add(struct c_listing *listing, struct program program, struct listed_test test,
                   struct error *err);

/* "" if the object has no such text. */
const char *json_text_at(const json_t *object, const char *key);
void json_add_texts(struct arena *arena, struct strings *list, const json_t *array);

#endif
