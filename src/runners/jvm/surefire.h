/* surefire.h: the gate of Maven. It runs `mvn test` with a file of excludes for Surefire, and reads
 * Surefire's reports. */
#ifndef KILLRATE_RUNNERS_JVM_SUREFIRE_H
#define KILLRATE_RUNNERS_JVM_SUREFIRE_H

#include "runners/common/own_command.h"

bool surefire_gate(const struct gate *gate, struct error *err);

#endif
