/* switched_classes.h: compiles the mutants behind the switch, into the class folders of a copy. */
#ifndef KILLRATE_RUNNERS_JVM_SWITCHED_CLASSES_H
#define KILLRATE_RUNNERS_JVM_SWITCHED_CLASSES_H

#include "runners/jvm/overlay.h"
#include "switch/instrument.h"

/* `overlay` is the first worker's, and lends its compiler. `copy` has the clean classes. Rejects
 * the mutants that would compile only behind the switch. */
bool switched_classes_build(struct overlay *overlay, struct workspace *copy,
                            struct instrumented *result, struct error *err);

#endif
