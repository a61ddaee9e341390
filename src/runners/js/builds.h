/* builds.h: runs the build scripts of the packages whose output the tests load, so that what they
 * load has the mutant, or the switch. */
#ifndef KILLRATE_RUNNERS_JS_BUILDS_H
#define KILLRATE_RUNNERS_JS_BUILDS_H

#include "runners/js/packages.h"
#include "runners/runner.h"

struct builds {
    const struct suite *suite;
    struct workspace_packages packages;
    struct strings *sources; /* for each package that has an output: its files with mutants */
    struct ids *ahead;       /* for each part: the packages to build before its tests, in order */
    struct ids switched;     /* all of those, sorted */
    const char *setting;     /* for the environment of a build that has the switch */
};

/* What one copy of the project holds. */
struct built {
    bool *fresh;                  /* for each package: it has been built there */
    const struct mutant **mutant; /* and with which */
};

/* `parts` are the folders whose tests run. */
struct builds builds_plan(const struct suite *suite, struct strings parts, const char *adapters);
struct built built_new(struct arena *arena, const struct builds *builds);
/* As `built_from` and `build` of struct relay. */
struct strings builds_sources_of(const struct builds *builds, const char *opened, bool switched);
bool builds_update(const struct builds *builds, struct built *built, struct worker *worker,
                   struct workspace *workspace, size_t part, const struct job *job,
                   const char **unbuilt, struct error *err);
/* Whether the mutant is in a package that has an output, and no script to make it. */
bool builds_cannot_show(const struct builds *builds, const struct mutant *mutant);

#endif
