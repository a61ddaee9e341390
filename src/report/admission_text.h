/* admission_text.h: an admission for a terminal, and as a pull-request comment. */
#ifndef KILLRATE_REPORT_ADMISSION_TEXT_H
#define KILLRATE_REPORT_ADMISSION_TEXT_H

#include <stdio.h>

#include "report/admission.h"

/* Cut short to fit a pull-request comment. */
void admission_print_markdown(FILE *out, const struct admission *admission);
void admission_print_table(FILE *out, const struct admission *admission);

#endif
