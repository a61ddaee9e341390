/* catches.h: who catches what, indexed both ways. Only voting tests and sound mutants appear. */
#ifndef KILLRATE_ANALYSIS_CATCHES_H
#define KILLRATE_ANALYSIS_CATCHES_H

#include "model/matrix.h"

enum status {
    STATUS_CAUGHT,
    STATUS_SURVIVED,
    STATUS_UNREACHED,
    STATUS_UNKNOWN,
    STATUS_UNVIABLE,
    STATUS_INVALID,
    STATUS_COUNT,
};

struct catches {
    bool *votes;           /* for each test */
    struct ids *by_test;   /* the mutants that each test catches */
    struct ids *by_mutant; /* the tests that catch each mutant */
    enum status *status;   /* for each mutant */
    size_t status_counts[STATUS_COUNT];
};

struct catches catches_index(struct arena *arena, const struct matrix *matrix);
const char *status_name(enum status status);
/* Those that are neither unviable nor invalid. */
size_t catches_sound_mutants(const struct catches *catches);
/* False for an import with failures but no error or crash, since its tool calls them all alike. */
bool outcomes_tell_kills(const struct matrix *matrix);

#endif
