/* gate_choice.h: which listed tests a gate leaves out and why, and what then became of each. */
#ifndef KILLRATE_POLICY_GATE_CHOICE_H
#define KILLRATE_POLICY_GATE_CHOICE_H

#include "policy/affected_tests.h"
#include "policy/ledger.h"
#include "policy/lists.h"
#include "runners/runner.h"

enum fate {
    FATE_UNMATCHED, /* the command came upon no such test */
    FATE_LEFT_OUT,
    FATE_RUNS,
    FATE_FAILED,
};

/* A test that is demoted or frozen. */
struct listed {
    struct keep_entry entry;
    enum tier tier;     /* TIER_GATE if it is frozen */
    const char *reason; /* why it is to run; NULL if it is to be left out */
    enum fate fate;
};

struct gate_choice {
    struct arena *arena;
    LIST_OF(struct listed) listed;
    struct affected_tests affected;
    struct gate_request request;
};

/* By --since and --nightly. */
bool gate_choose(struct arena *arena, const struct project *project,
                 const struct settings *settings, const struct ledger *ledger,
                 struct gate_choice *choice, struct error *err);
/* Sets each `fate`, and each `entry.id` to the reading that matched. */
void gate_choice_settle(struct gate_choice *choice, const struct gate_result *result);

#endif
