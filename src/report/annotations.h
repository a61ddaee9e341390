/* annotations.h: GitHub Actions warnings on tautologies and survivors. */
#ifndef KILLRATE_REPORT_ANNOTATIONS_H
#define KILLRATE_REPORT_ANNOTATIONS_H

#include <stdio.h>

#include "analysis/ranking.h"

/* `folder` leads from the repository's root to the project's. */
void annotations_print(FILE *out, const struct ranking *ranking, const char *folder);

#endif
