/* admission_json.h: an admission as JSON. Users' scripts and agents rely on these names. */
#ifndef KILLRATE_REPORT_ADMISSION_JSON_H
#define KILLRATE_REPORT_ADMISSION_JSON_H

#include <stdio.h>

#include "report/admission.h"

void admission_print_json(FILE *out, const struct admission *admission);

#endif
