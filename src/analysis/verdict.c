#include "analysis/verdict.h"

#include <math.h>

static const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_KEEP] = "KEEP",
    [VERDICT_DEFER] = "DEFER",
    [VERDICT_TAUTOLOGY] = "TAUTOLOGY",
    [VERDICT_UNMEASURED] = "UNMEASURED",
    [VERDICT_QUARANTINE] = "QUARANTINE",
};

// clang-format off
#define ADVICE(meaning, action) meaning, meaning " " action
// clang-format on

static const struct advice {
    struct judgement judgement;
    const char *meaning, *whole;
} advice[] = {
    { { VERDICT_KEEP, NULL },
      ADVICE("It detects defects within the time budget.", "Keep it in the gate.") },
    { { VERDICT_KEEP, "only-catcher" },
      ADVICE("No check of its own fired, but it catches a mutant that no checking test does.",
             "Keep it, and give it an assertion.") },
    { { VERDICT_DEFER, NULL },
      ADVICE("It detects defects, but is over the time budget.", "Run it nightly.") },
    { { VERDICT_TAUTOLOGY, NULL },
      ADVICE("None of its checks fired on any mutant, blunt ones apart, and other tests catch all "
             "that it catches.",
             "Strengthen it, or move it to the attic.") },
    { { VERDICT_TAUTOLOGY, "no-code" },
      ADVICE("It runs none of the project's code.", "Strengthen it, or move it to the attic.") },
    { { VERDICT_UNMEASURED, "order-dependent" },
      ADVICE("It passes within the suite but never alone, so it has no vote.",
             "It stays in the gate; make it independent to have it measured.") },
    { { VERDICT_UNMEASURED, "skipped" },
      ADVICE("It is skipped or expected to fail on clean code.", "It stays in the gate.") },
    { { VERDICT_UNMEASURED, "incomplete" },
      ADVICE("It has no kill so far, and cells that could change that are still unknown.",
             "It stays in the gate.") },
    { { VERDICT_UNMEASURED, "thin-evidence" },
      ADVICE("It has no kill, but too little of its own code was mutated to hold that against it.",
             "It stays in the gate; run without --sample, --only, --source, --exclude and "
             "--operators.") },
    { { VERDICT_UNMEASURED, "unreached" },
      ADVICE("No mutant changes what it runs or checks.",
             "It stays in the gate; widen the corpus.") },
    { { VERDICT_QUARANTINE, "frozen" },
      ADVICE("A live freeze holds it.", "It has no vote until lifted.") },
    { { VERDICT_QUARANTINE, "broken" },
      ADVICE("It always fails on clean code.",
             "Fix it, or freeze it with an owner and an expiry.") },
    { { VERDICT_QUARANTINE, "flaky" },
      ADVICE("It sometimes fails on clean code.",
             "Freeze it with an owner and an expiry; never retry it.") },
};

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
}

static struct advice advice_on(struct judgement judgement)
{
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (advice[i].judgement.verdict == judgement.verdict &&
            text_equal(advice[i].judgement.reason, judgement.reason))
            return advice[i];
    return (struct advice){ judgement, "", "" };
}

const char *verdict_meaning(struct judgement judgement)
{
    return advice_on(judgement).meaning;
}

const char *verdict_advice(struct judgement judgement)
{
    return advice_on(judgement).whole;
}

double test_floored_cost_ms(const struct test *test)
{
    return test->cost_ms > 1 ? test->cost_ms : 1;
}

static bool runs_code(const struct test *test)
{
    return test->lines.count && test->own != OWN_ONLY_TEST_CODE;
}

/* Whether the corpus gave the test nothing to show itself on. */
static bool corpus_misses(const struct test *test, struct evidence evidence,
                          const struct run_facts *run)
{
    if (run->bench)
        return false;
    if (!test->traced)
        return test->files_known ? !evidence.loaded : run->narrowed;
    return !evidence.reached && (runs_code(test) || run->narrowed);
}

/* Why a test that has no kill cannot be judged, or NULL if it can. */
static const char *lack_of_evidence(const struct test *test, struct evidence evidence,
                                    const struct run_facts *run)
{
    bool has_met = test->own == OWN_MET || (test->own == OWN_UNMUTATED && evidence.reached);
    if (evidence.no_result || (evidence.unknown && !has_met))
        return "incomplete";
    if (corpus_misses(test, evidence, run))
        return "unreached";
    if (test->unchanged || run->shards > 1)
        return "incomplete";
    if (evidence.not_covered_by_killers)
        return NULL;
    if (test->own == OWN_UNMUTATED)
        return "unreached";
    bool has_none = test->own == OWN_NONE || test->own == OWN_ONLY_TEST_CODE;
    if (test->own == OWN_LEFT_OUT || (has_none && run->left_out))
        return "thin-evidence";
    if (evidence.not_yet_covered)
        return run->left_out && run->finished ? "thin-evidence" : "incomplete";
    return test->own == OWN_PENDING ? "incomplete" : NULL;
}

struct judgement verdict_for(const struct test *test, struct evidence evidence,
                             const struct run_facts *run, double budget_ms)
{
    static const struct judgement by_stability[] = {
        [STABILITY_SKIPPED] = { VERDICT_UNMEASURED, "skipped" },
        [STABILITY_ORDER_DEPENDENT] = { VERDICT_UNMEASURED, "order-dependent" },
        [STABILITY_FLAKY] = { VERDICT_QUARANTINE, "flaky" },
        [STABILITY_BROKEN] = { VERDICT_QUARANTINE, "broken" },
    };
    if (test->frozen)
        return (struct judgement){ VERDICT_QUARANTINE, "frozen" };
    enum stability stability = test_stability(test);
    if (stability != STABILITY_STABLE)
        return by_stability[stability];
    const char *lack = evidence.kills ? NULL : lack_of_evidence(test, evidence, run);
    if (lack)
        return (struct judgement){ VERDICT_UNMEASURED, lack };
    if (!evidence.kills && !evidence.not_covered_by_killers) {
        bool no_code = test->traced && !runs_code(test) && !test->spawns;
        return (struct judgement){ VERDICT_TAUTOLOGY, no_code ? "no-code" : NULL };
    }
    if (test->cost_ms > budget_ms)
        return (struct judgement){ VERDICT_DEFER, NULL };
    return (struct judgement){ VERDICT_KEEP, evidence.kills ? NULL : "only-catcher" };
}
