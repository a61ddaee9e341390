/* prompt.h: what a model or a coding agent is asked. No I/O. */
#ifndef KILLRATE_DRAFT_PROMPT_H
#define KILLRATE_DRAFT_PROMPT_H

#include "draft/subject.h"

/* `survivors` are places in the subject's matrix. */
char *prompt_write(struct arena *arena, const struct subject *subject, struct ids survivors);

#endif
