/* annotations_json.h: annotations in the formats that CI services read. Both need a place for each,
 * so one without a file stands at the repository's root. */
#ifndef KILLRATE_REPORT_ANNOTATIONS_JSON_H
#define KILLRATE_REPORT_ANNOTATIONS_JSON_H

#include "report/annotations.h"

/* SARIF 2.1.0. */
char *annotations_sarif(struct arena *arena, struct annotations annotations);
/* GitLab's Code Quality report: Code Climate's issues. */
char *annotations_code_quality(struct arena *arena, struct annotations annotations);

#endif
