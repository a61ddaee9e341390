/* reach_file.h: .killrate/reach.txt, which says what each demoted test depends on. Below a test's
 * id, indented, each line is one of:
 *
 *   src/cart.py::Cart.total    that function
 *   src/cart.py                the file's code outside functions
 *   tests/data.json::*         all of the file
 *   ?                          anything but the functions that this file lists
 *   *                          anything: its reach is not known
 *
 * The indented lines before the first id are the functions of those files that no demoted test
 * reaches. A function that the file lists nowhere is newer than it. */
#ifndef KILLRATE_POLICY_REACH_FILE_H
#define KILLRATE_POLICY_REACH_FILE_H

#include "analysis/catches.h"
#include "base/project.h"
#include "policy/batch.h"

#define REACH_FILE PROJECT_POLICY "/reach.txt"
#define REACH_ANYTHING "*"
#define REACH_UNLISTED "?"

/* The line for a function of a file, or with REACH_ANYTHING, for all of it. */
const char *reach_name(struct arena *arena, const char *path, const char *function);

/* The project's files must be as the matrix knew them. */
bool reach_file_write(struct batch *batch, const struct project *project,
                      const struct matrix *matrix, const struct catches *catches,
                      struct ids demoted, struct error *err);

struct reach_file {
    struct map tests;                /* each test's place in `reaches` */
    LIST_OF(struct strings) reaches; /* its lines */
    struct map names;                /* every indented line */
};

/* Empty if there is no such file. */
bool reach_file_read(struct arena *arena, const struct project *project, struct reach_file *file,
                     struct error *err);

#endif
