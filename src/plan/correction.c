/* What a step promises, in kills a millisecond, rests on guesses that suit some projects better
 * than others. So steps of a kind are held against what that kind has brought in this run. */
#include <math.h>

#include "plan/state.h"

/* The guesses count as so many kills that came just as promised. */
#define PRIOR_KILLS 2
/* Older results fade, so that about this many kills count. */
#define REMEMBERED_KILLS 12
/* A task may have started a server, so it counts as at most this many times its expected time. */
#define MOST_OVERRUN 4

struct correction *correction_for(struct plan *plan, uint32_t t, bool loads)
{
    /* What such a step promises is mostly the kills of others, which come later. */
    if (!plan->can.searches || siblings_await_lead(plan, t, loads))
        return NULL;
    if (loads && siblings_last_load(plan, t))
        return siblings_correction(plan, t);
    int level = ilogb(1 + plan->tests[t].tries);
    return &plan->corrections[loads][level < TRY_LEVELS ? level : TRY_LEVELS - 1];
}

double correction_factor(const struct correction *correction)
{
    return correction && correction->factor ? correction->factor : 1;
}

static void update(struct correction *correction, const struct correction *prior)
{
    correction->factor = (correction->kills + PRIOR_KILLS) /
                         (correction->promised + PRIOR_KILLS / correction_factor(prior));
}

/* Guesses err more with each try, so each level starts from the one below. */
void correction_learn(struct plan *plan, const struct task *task, uint32_t kills)
{
    if (!task->correction || task->stopped)
        return;
    struct correction *own = task->correction;
    double kept = REMEMBERED_KILLS / fmax(REMEMBERED_KILLS, (own->kills + own->promised) / 2);
    own->kills = kept * own->kills + kills;
    own->promised =
        kept * own->promised + task->value * fmin(task->spent_ms, MOST_OVERRUN * task->expected_ms);
    update(own, NULL);
    for (int loads = 0; loads <= 1; loads++) {
        struct correction *levels = plan->corrections[loads];
        for (int level = 0; level < TRY_LEVELS; level++)
            update(&levels[level], level ? &levels[level - 1] : NULL);
    }
}
