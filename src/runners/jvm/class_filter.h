/* class_filter.h: patterns for classes, as Maven's plugins write them. */
#ifndef KILLRATE_RUNNERS_JVM_CLASS_FILTER_H
#define KILLRATE_RUNNERS_JVM_CLASS_FILTER_H

#include "base/text.h"

/* Without `includes`, all are included. */
struct class_filter {
    struct strings includes, excludes;
};

/* Whether the filter lets the class or source at `path` through, such as "shop/CartTest.class". */
bool class_filter_passes(const struct class_filter *filter, const char *path);

#endif
