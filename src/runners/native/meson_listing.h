/* meson_listing.h: the tests of a built Meson project, as `meson test` would start them. */
#ifndef KILLRATE_RUNNERS_NATIVE_MESON_LISTING_H
#define KILLRATE_RUNNERS_NATIVE_MESON_LISTING_H

#include <jansson.h>

#include "runners/native/toolchain.h"

/* The toolchain's `list`. A program's `name` is Meson's, and its `label` what Meson's log calls it.
 */
bool meson_list(struct build *build, struct catalog *catalog, struct error *err);
/* An array of the results in the build's log of that name; empty if there is none. */
json_t *meson_read_log(const struct build *build, const char *name);

#endif
