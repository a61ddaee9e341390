/* cargo_borrow.h: starts a target folder from another, which is only read. The libraries in that
 * are large, so they are linked to and not copied. Programs are left out. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_BORROW_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_BORROW_H

#include "runners/native/toolchain.h"

/* `target` must not exist. These are false if only a part of it was made. */
bool cargo_borrow(struct arena *arena, const char *from, const char *target);
/* From the folder that the user's own builds have filled, if there is one. */
bool cargo_borrow_from_user(struct build *build, const char *target);
/* Then removes what cargo's messages of a whole build do not name, such as earlier versions. */
void cargo_borrow_prune(const struct build *build, const char *target, const char *messages);
/* Copies what is linked to. A folder that outlasts the run needs that, since the user's next build
 * may put other code under the same name. */
bool cargo_borrow_end(struct arena *arena, const char *target);

#endif
