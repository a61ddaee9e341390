/* batch.h: writes several files, all or none. */
#ifndef KILLRATE_POLICY_BATCH_H
#define KILLRATE_POLICY_BATCH_H

#include "base/error.h"
#include "base/text.h"

struct batch_file {
    const char *path;
    struct bytes content;
    struct bytes before; /* data is NULL for a new file */
};

/* Start with `{ arena }`. */
struct batch {
    struct arena *arena;
    LIST_OF(struct batch_file) files;
};

/* `path` is absolute, and `content` is borrowed. A file that holds it already is left out. */
bool batch_add(struct batch *batch, const char *path, struct bytes content, struct error *err);
bool batch_add_text(struct batch *batch, const char *path, const char *text, struct error *err);
/* Writes every draft, then renames them in the order of adding, while signals wait. A failure puts
 * back what was there. */
bool batch_commit(struct batch *batch, struct error *err);

#endif
