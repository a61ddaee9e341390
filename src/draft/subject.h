/* subject.h: what tests are drafted for: the patch, the names that it offers, and its mutants. */
#ifndef KILLRATE_DRAFT_SUBJECT_H
#define KILLRATE_DRAFT_SUBJECT_H

#include "corpus/corpus.h"
#include "draft/contract.h"

struct byte_range {
    uint32_t start, end;
};

/* A source file that the patch changes. */
struct patched_file {
    uint32_t file;                         /* in the subject's matrix */
    const char *diff;                      /* its part of the patch */
    bool whole;                            /* it is new */
    LIST_OF(struct byte_range) lines;      /* today's whole lines that the patch wrote */
    LIST_OF(struct byte_range) functions;  /* the functions that hold them */
    struct strings imports, function_code; /* for the prompt */
};

struct subject {
    const struct project *project;
    bool bench;
    LIST_OF(struct patched_file) files;
    struct vocabulary vocabulary;
    struct strings offered; /* the project's functions and classes that a candidate may use */
    const char *sample;     /* for a bench: its helpers and one property; else NULL */
    /* The project's files, and the mutants that candidates are measured on: those generated in the
     * patch's functions, and all others of the corpus. Nothing is measured yet. */
    struct matrix *matrix;
    struct ids in_patch; /* the mutants on the patch's own lines; for a bench, all */
};

/* The patch is what changed since the git ref `since`, or the file `diff`, or with both NULL, all
 * of the project's code. It must be applied already. `corpus` must not be gathered yet. */
bool subject_load(struct corpus *corpus, bool bench, const char *since, const char *diff,
                  struct subject *subject, struct error *err);

#endif
