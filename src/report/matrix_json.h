/* matrix_json.h: the ranking and the matrix as JSON. Users' scripts rely on these names. */
#ifndef KILLRATE_REPORT_MATRIX_JSON_H
#define KILLRATE_REPORT_MATRIX_JSON_H

#include "analysis/ranking.h"
#include "base/json.h"

enum { JSON_FORMAT = 1 };

void matrix_json_write(FILE *file, const struct ranking *ranking, bool with_mutants);
void matrix_json_write_mutants(FILE *file, const struct matrix *matrix,
                               const struct catches *catches, struct ids mutants);

/* The members of one test's or mutant's object, which the caller opens and closes. */
void matrix_json_test(struct json_writer *out, const struct ranking *ranking, uint32_t test);
/* With its rank among other tests than the ranking's. */
void matrix_json_test_at(struct json_writer *out, const struct ranking *ranking, uint32_t test,
                         size_t rank);
void matrix_json_mutant(struct json_writer *out, const struct matrix *matrix,
                        const struct catches *catches, uint32_t mutant);

#endif
