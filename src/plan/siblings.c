/* Siblings are tests of one function, with other parameters or in other classes. They mostly kill
 * and miss the same mutants, so the cells that were chosen for one tell of the others. */
#include <math.h>

#include "plan/state.h"

/* The chance on a mutant that a sibling has killed, and the factor on one that a sibling missed. */
#define KILLED_BY_SIBLING 0.8
#define MISSED_BY_SIBLING 0.4
/* A factor for each mutant that a sibling has killed and the test itself has missed. */
#define UNLIKE_SIBLINGS 0.3
/* The first kill among siblings shows the way to this share of the others. */
#define FOLLOWING_SHARE 0.25
#define SEVERAL_FOLLOWERS 2
/* So many misses of siblings that have no kill halve the chance; the second number is for loads. */
static const double halving_misses[2] = { 15, 2 };

struct siblings {
    uint32_t without_kill;
    struct ids killed, missed; /* mutants */
    /* The second of each is for mutants that need a load. */
    uint32_t misses[2];                  /* since the last kill */
    const struct mutant *last_killed[2]; /* NULL before the first */
    struct correction correction;
};

void siblings_begin(struct plan *plan)
{
    struct map first_of_function = { 0 };
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++) {
        const struct test *test = &plan->matrix->tests.items[t];
        const char *place =
            test->line ? arena_printf(plan->arena, "%s:%u", test->file, test->line) : test->id;
        uint32_t first = map_get(&first_of_function, place);
        plan->tests[t].siblings = first == NOT_FOUND ? ARENA_NEW(plan->arena, struct siblings)
                                                     : plan->tests[first].siblings;
        if (first == NOT_FOUND)
            map_put(plan->arena, &first_of_function, place, t);
        plan->tests[t].siblings->without_kill++;
    }
}

bool siblings_lead_to(const struct plan *plan, uint32_t t, uint32_t m)
{
    return !plan->tests[t].unlike_siblings && ids_contain(plan->tests[t].siblings->killed, m);
}

const struct mutant *siblings_last_load(const struct plan *plan, uint32_t t)
{
    return plan->tests[t].siblings->last_killed[true];
}

bool siblings_load_is_like(const struct plan *plan, uint32_t t, uint32_t m)
{
    const struct mutant *last = siblings_last_load(plan, t);
    return last && text_equal(last->operator, plan->matrix->mutants.items[m].operator);
}

struct correction *siblings_correction(const struct plan *plan, uint32_t t)
{
    return &plan->tests[t].siblings->correction;
}

static double followers_of(const struct siblings *siblings, bool loads)
{
    return siblings->last_killed[loads] ? 0
           : loads                      ? sqrt(siblings->without_kill)
                                        : FOLLOWING_SHARE * siblings->without_kill;
}

bool siblings_await_lead(const struct plan *plan, uint32_t t, bool loads)
{
    return followers_of(plan->tests[t].siblings, loads) > SEVERAL_FOLLOWERS;
}

uint32_t siblings_to_load(const struct plan *plan, uint32_t t)
{
    return siblings_last_load(plan, t) ? plan->tests[t].siblings->without_kill : 0;
}

double siblings_adjust(const struct plan *plan, uint32_t t, uint32_t m, bool loads, double chance)
{
    const struct test_state *test = &plan->tests[t];
    const struct siblings *siblings = test->siblings;
    double misses = fmax(0, (double)siblings->misses[loads] - (loads ? 0 : test->tries));
    if (ids_contain(siblings->killed, m))
        chance = fmax(chance, KILLED_BY_SIBLING / (loads ? plan->mutants[m].tried : 1)) *
                 pow(UNLIKE_SIBLINGS, test->unlike_siblings);
    else
        chance /= 1 + misses / halving_misses[loads];
    double followers = followers_of(siblings, loads);
    return fmin(chance, 1) *
           (ids_contain(siblings->missed, m) ? MISSED_BY_SIBLING : fmax(1, followers));
}

void siblings_learn(struct plan *plan, uint32_t t, uint32_t m, bool loads, bool killed)
{
    struct siblings *siblings = plan->tests[t].siblings;
    bool was_killed = ids_contain(siblings->killed, m);
    /* Those that share a load miss it once. */
    bool is_news = !loads || !(was_killed || ids_contain(siblings->missed, m));
    /* Once one operator has worked, the misses of another say nothing against it. */
    is_news &= !(loads && siblings_last_load(plan, t)) || siblings_load_is_like(plan, t, m);
    plan->tests[t].unlike_siblings += !killed && was_killed;
    ids_insert(plan->arena, killed ? &siblings->killed : &siblings->missed, m);
    siblings->misses[loads] = killed ? 0 : siblings->misses[loads] + is_news;
    if (killed)
        siblings->last_killed[loads] = &plan->matrix->mutants.items[m];
    siblings->without_kill -= killed && siblings->without_kill;
}
