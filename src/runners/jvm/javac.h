/* javac.h: a Java compiler that stays warm between requests. */
#ifndef KILLRATE_RUNNERS_JVM_JAVAC_H
#define KILLRATE_RUNNERS_JVM_JAVAC_H

#include "base/process.h"

/* All zero until it is opened. */
struct javac {
    struct process *process;
    int requests, answers;
};

/* `launch` starts adapters/java's Compiler. It must be closed even if this fails. */
bool javac_open(struct javac *javac, struct launch launch, struct error *err);
/* `refusal` is NULL if the code compiled, and else the compiler's complaints. */
bool javac_compile(struct arena *arena, struct javac *javac, struct strings arguments,
                   const char **refusal, struct error *err);
void javac_close(struct javac *javac);

#endif
