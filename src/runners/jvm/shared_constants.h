/* shared_constants.h: constants that javac copies into other classes, which then use them
 * without loading the class that declares them. */
#ifndef KILLRATE_RUNNERS_JVM_SHARED_CONSTANTS_H
#define KILLRATE_RUNNERS_JVM_SHARED_CONSTANTS_H

#include "base/text.h"

/* Whether the source may declare one. */
bool java_shares_constants(struct bytes source);

#endif
