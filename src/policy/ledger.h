/* ledger.h: the freezes, one YAML file a test, in .killrate/freezes/ or bench/freezes/. A freeze
 * takes a flaky test out of the gate and the vote until it expires. */
#ifndef KILLRATE_POLICY_LEDGER_H
#define KILLRATE_POLICY_LEDGER_H

#include "base/project.h"
#include "model/matrix.h"
#include "policy/date.h"

enum { FREEZE_DAYS = 30 };

struct freeze {
    const char *test, *owner;
    const char *reason; /* may be NULL */
    const char *path;   /* of its file, from the project's root */
    long opened;        /* a day, see date.h; 0 if not given */
    long expires;
    bool expired; /* it expires today or earlier */
};

struct ledger {
    LIST_OF(struct freeze) freezes; /* by file name */
    struct map tests;               /* each test's place in `freezes` */
};

/* Fails on the first file that is not a whole freeze, naming it and the field. */
bool ledger_load(struct arena *arena, const struct project *project, struct ledger *ledger,
                 struct error *err);
/* NULL if the test has no freeze, live or expired. */
const struct freeze *ledger_find(const struct ledger *ledger, const char *test);
/* Sets `frozen` on the tests that have a live freeze. */
void ledger_mark(const struct ledger *ledger, struct matrix *matrix);
/* Fails with ERROR_CHECK, naming each expired freeze with its owner. */
bool ledger_check(const struct ledger *ledger, struct error *err);

/* A free path, from the root, for a new freeze of the test. */
const char *freeze_path(struct arena *arena, const struct project *project, const char *test);
/* The content of its file. */
const char *freeze_text(struct arena *arena, const struct project *project,
                        const struct freeze *freeze);
/* `given`, or else the user that git knows. */
bool freeze_owner(struct arena *arena, const struct project *project, const char *given,
                  const char **owner, struct error *err);

#endif
