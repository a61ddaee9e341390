/* matrix_export.h: the matrix in formats that other tools read, and that `import` reads back.
 * Neither can say that a test has no vote, so such tests are left out. */
#ifndef KILLRATE_REPORT_MATRIX_EXPORT_H
#define KILLRATE_REPORT_MATRIX_EXPORT_H

#include <stdio.h>

#include "analysis/catches.h"

/* Leaves out unviable and invalid mutants, and passes that are not needed to name a test or mutant.
 */
void matrix_export_csv(FILE *out, const struct matrix *matrix, const struct catches *catches);
/* Stryker's mutation testing report, schema 2. */
void matrix_export_stryker(FILE *file, const struct matrix *matrix, const struct catches *catches);

#endif
