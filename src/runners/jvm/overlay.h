/* overlay.h: a mutant's classes and resources, in folders that go before the clean ones on the
 * class path. */
#ifndef KILLRATE_RUNNERS_JVM_OVERLAY_H
#define KILLRATE_RUNNERS_JVM_OVERLAY_H

#include "runners/jvm/build.h"
#include "runners/jvm/javac.h"
#include "runners/runner.h"

struct overlay {
    const struct jvm_build *build;
    struct worker *worker;
    const char *folder;
    struct javac javac;
    const struct mutant *mutant; /* the one that it holds; NULL when it is empty */
    const char *refusal;         /* why that one does not compile, or NULL */
};

/* Makes it hold the mutant that is on disk; NULL empties it. */
bool overlay_update(struct overlay *overlay, const struct mutant *mutant, struct error *err);
/* Fails unless the clean code compiles this way, since otherwise no mutant would. */
bool overlay_check(struct overlay *overlay, struct error *err);
/* Compiles some of the set's files, which are among `more`, against the worker's classes. */
bool overlay_compile(struct overlay *overlay, const struct source_set *set, const char *output,
                     struct strings more, const char **refusal, struct error *err);
/* Passes a request to its compiler, as javac_compile does. */
bool overlay_ask(struct overlay *overlay, struct strings arguments, const char **refusal,
                 struct error *err);

#endif
