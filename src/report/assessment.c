#include "report/assessment.h"

bool assessment_proposes(const struct assessment *assessment)
{
    const struct proposal *proposal = assessment->proposal;
    return !assessment->doubts.objection.cause && proposal->choice.tests.count &&
           proposal->gate.count < proposal->ranking->order.count;
}

size_t assessment_tied_tests(const struct assessment *assessment)
{
    size_t count = 0;
    for (size_t t = 0; t < assessment->ranking->order.count; t++)
        count += assessment->proposal->placements[t] == PLACEMENT_STAYS &&
                 assessment->ranking->ranks[t].judgement.verdict != VERDICT_UNMEASURED;
    return count;
}

static const char *meaning_of(const struct ranking *ranking, struct judgement judgement)
{
    if (judgement.verdict > VERDICT_DEFER || judgement.reason)
        return verdict_meaning(judgement);
    if (!ranking->tells_kills)
        return judgement.verdict == VERDICT_DEFER
                   ? "It fails on some mutants, by a check or a crash, but is over the time budget."
                   : "It fails on some mutants, by a check or a crash.";
    return ranking->matrix->run.timed ? verdict_meaning(judgement) : "It detects defects.";
}

/* For KEEP, DEFER and TAUTOLOGY. */
static const char *placement_text(struct arena *arena, const struct assessment *assessment,
                                  uint32_t t)
{
    bool is_hollow = assessment->ranking->ranks[t].judgement.verdict == VERDICT_TAUTOLOGY;
    enum placement placement = assessment->proposal->placements[t];
    const char *const texts[PLACEMENT_COUNT] = {
        [PLACEMENT_CHOSEN] =
            is_hollow ? "keeps it all the same, for the code that it runs" : "keeps it",
        [PLACEMENT_NIGHTLY] = "leaves it to the nightly run",
        [PLACEMENT_ATTIC] = "moves it to the attic",
    };
    const char *remedy = assessment->ranking->ranks[t].evidence.kills ? "" : "Strengthen it. ";
    if (placement == PLACEMENT_STAYS)
        return arena_printf(arena, "%sIt stays in the gate, since %s.", remedy,
                            assessment->proposal->needed[t]);
    if (assessment->doubts.objection.cause || !assessment->proposal->choice.tests.count)
        return arena_printf(arena, "%sThis run is no grounds to demote it.", remedy);
    return arena_printf(arena, "%sThe gate proposed for a budget of %s %s.", remedy,
                        assessment->budget, texts[placement]);
}

const char *assessment_advice(struct arena *arena, const struct assessment *assessment, uint32_t t)
{
    const struct ranking *ranking = assessment->ranking;
    struct judgement judgement = ranking->ranks[t].judgement;
    const struct freeze *freeze =
        ledger_find(&assessment->ledger, ranking->matrix->tests.items[t].id);
    const char *action = NULL;
    if (freeze && freeze->expired)
        action = "Its freeze has expired, so 'killrate gate' fails until you lift or renew it.";
    else if (judgement.verdict <= VERDICT_TAUTOLOGY)
        action = placement_text(arena, assessment, t);
    else if (judgement.verdict == VERDICT_UNMEASURED &&
             assessment->proposal->placements[t] > PLACEMENT_STAYS)
        action = "It is demoted already, and stays where it is.";
    return action ? arena_printf(arena, "%s %s", meaning_of(ranking, judgement), action)
                  : verdict_advice(judgement);
}

const char *assessment_freeze(struct arena *arena, const struct assessment *assessment, uint32_t t)
{
    const struct freeze *freeze =
        ledger_find(&assessment->ledger, assessment->ranking->matrix->tests.items[t].id);
    return freeze ? arena_printf(arena, "owner: %s; reason: %s; %s on %s", freeze->owner,
                                 freeze->reason ? freeze->reason : "none given",
                                 freeze->expired ? "expired" : "expires",
                                 date_text(arena, freeze->expires))
                  : NULL;
}
