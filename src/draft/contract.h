/* contract.h: the rules that a candidate must keep, checked on its syntax before anything runs.
 * They keep tests small and honest; it is the sandbox that keeps them harmless. No I/O. */
#ifndef KILLRATE_DRAFT_CONTRACT_H
#define KILLRATE_DRAFT_CONTRACT_H

#include "base/map.h"
#include "draft/candidate.h"

/* Sets of names. */
struct vocabulary {
    struct map patch;   /* what appears in the patch or its imports */
    struct map project; /* the functions and classes that the project's code defines */
    struct map bench;   /* what bench/properties.py defines, and so offers a new property */
};

/* Adds every word of `text` that could be a Python name. */
void vocabulary_add_words(struct arena *arena, struct map *names, const char *text);

/* The rules in words, as a list for the prompt. */
char *contract_text(struct arena *arena, bool bench);
/* Drops each candidate that breaks a rule. */
void contract_enforce(struct arena *arena, const struct vocabulary *vocabulary,
                      struct candidates *candidates);

#endif
