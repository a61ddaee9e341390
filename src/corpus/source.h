/* source.h: a source of mutants. Each source_NAME.c defines `source_NAME`, and the build lists them
 * in `sources`. */
#ifndef KILLRATE_CORPUS_SOURCE_H
#define KILLRATE_CORPUS_SOURCE_H

#include "corpus/corpus.h"

struct source {
    const struct option *options;
    const char *named_by; /* the option that names this source and so replaces the defaults */
    /* Adds what the options name and, if `corpus->defaults`, what it offers unasked. A mutant that
     * cannot be used is added and rejected; failing is for input that cannot be read at all. */
    bool (*load)(struct corpus *corpus, struct error *err);
};

/* Ends with NULL. */
extern const struct source *const sources[];

#endif
