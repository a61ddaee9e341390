#include "analysis/select.h"

#include <math.h>

#include "analysis/cover.h"

/* A second catch of a mutant is worth this much of the first. */
#define MUTANT_DECAY 0.1
/* Running a line does not mean checking it, so a second test on it is worth more than that. */
#define LINE_DECAY 0.3
/* Lines that have no mutant, nor share their tests with a line that has, are worth this many. */
#define UNPROBED_WORTH 3
/* In a partial matrix, running a line is worth this much, and this much more for each of its
 * mutants. */
#define PARTIAL_LINE_WORTH 0.2
#define PARTIAL_SITE_WORTH 0.33
/* The plain methods take every first cover before any second. */
#define PLAIN_DECAY 1e-6
/* Rarity and reach may cost catches, but must leave this share of what plain greedy cover has. */
#define LEAST_OF_PLAIN 0.75
/* A list that keeps more of the current gate may be this much worse. */
#define NEAR_TIE 0.01
/* A list of more tests than this is not beaten by one that ignores their costs. */
#define MANY_TESTS 1000
/* Cells that the search for a cheapest list may visit: a few seconds, or a fortieth of that. */
#define FULL_STEPS 8e8
#define SHORT_STEPS 2e7

struct selector *selector_new(struct arena *arena, const struct matrix *matrix,
                              const struct catches *catches)
{
    struct selector *selector = ARENA_NEW(arena, struct selector);
    *selector =
        (struct selector){ targets_new(arena, matrix, catches), prices_new(arena, matrix, false),
                           prices_new(arena, matrix, true) };
    return selector;
}

const struct prices *selector_prices(const struct selector *selector, enum aim aim)
{
    return aim == AIM_COUNT ? &selector->count : &selector->time;
}

double selector_suite_cost(const struct selector *selector)
{
    return prices_total(&selector->time, selector->targets->voters);
}

struct yield selector_yield(const struct selector *selector, struct ids tests)
{
    const struct targets *targets = selector->targets;
    struct arena *arena = arena_new();
    const uint32_t *times = targets_covered(arena, targets, tests);
    struct yield yield = { 0 };
    for (size_t target = 0; target < targets->count; target++) {
        size_t size = targets->size[target];
        bool mutant = target < targets->first_line;
        *(mutant ? &yield.catchable : &yield.reachable_lines) += size;
        *(mutant ? &yield.caught : &yield.lines) += times[target] ? size : 0;
        yield.caught_twice += mutant && times[target] > 1 ? size : 0;
    }
    arena_free(arena);
    return yield;
}

/* For each target, whether it holds the line of a mutant in sight. */
static const bool *find_probed(struct arena *arena, const struct targets *targets,
                               const bool *hidden)
{
    bool *probed = ARENA_ARRAY(arena, bool, targets->count);
    for (size_t m = 0; m < targets->matrix->mutants.count; m++)
        if (targets->of_site[m] != NOT_FOUND && !(hidden && hidden[m]))
            probed[targets->of_site[m]] = true;
    return probed;
}

/* Whether it runs lines, but none on which a mutant could have shown what it checks. */
static bool is_untried(const struct targets *targets, const bool *probed, size_t test)
{
    struct ids covered = targets->of_test[test];
    bool runs_lines = false;
    for (size_t i = 0; i < covered.count; i++) {
        if (probed[covered.items[i]])
            return false;
        runs_lines |= covered.items[i] >= targets->first_line;
    }
    return runs_lines;
}

/* The tests that could kill a mutant in sight, and kill none. What they catch or run is no second
 * opinion. */
static const bool *find_idle(struct arena *arena, const struct targets *targets, const bool *probed,
                             const bool *hidden)
{
    const struct matrix *matrix = targets->matrix;
    bool *idle = ARENA_ARRAY(arena, bool, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        idle[t] = !is_untried(targets, probed, t);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; !(hidden && hidden[m]) && i < mutant->row.cells.count; i++)
            if (outcome_kills(mutant->row.cells.items[i].outcome, mutant))
                idle[mutant->row.cells.items[i].test] = false;
    }
    return idle;
}

/* Mutants that the same tests catch mostly show one weakness, so each further one adds less, and
 * the fewer tests catch them, the more that says. Each line is one more place for a bug. */
static double our_worth(const struct targets *targets, size_t target, double size)
{
    if (target >= targets->first_line)
        return size;
    return (1 + 0.3 * log(size)) / (double)targets->tests[target].count;
}

/* Most catches of a partial matrix are unknown, so running a mutant's line stands in for them. */
static void weigh_lines_by_mutants(const struct targets *targets, double *worth)
{
    for (size_t line = targets->first_line; line < targets->count; line++)
        worth[line] = PARTIAL_LINE_WORTH * targets->size[line];
    for (size_t m = 0; m < targets->matrix->mutants.count; m++)
        if (targets->of_site[m] != NOT_FOUND)
            worth[targets->of_site[m]] += PARTIAL_SITE_WORTH;
}

struct greedy select_method(struct arena *arena, const struct selector *selector,
                            enum method method, const bool *hidden)
{
    const struct targets *targets = selector->targets;
    double *worth = ARENA_ARRAY(arena, double, targets->count);
    for (size_t m = 0; method != METHOD_REACH && m < targets->matrix->mutants.count; m++)
        if (targets->of_mutant[m] != NOT_FOUND && !(hidden && hidden[m]))
            worth[targets->of_mutant[m]]++;
    for (size_t line = targets->first_line; method != METHOD_GREEDY && line < targets->count;
         line++)
        worth[line] = targets->size[line];
    struct greedy greedy = { .targets = targets,
                             .worth = worth,
                             .mutant_decay = PLAIN_DECAY,
                             .line_decay = PLAIN_DECAY,
                             .tie_breaker = &selector->time };
    if (method != METHOD_OURS)
        return greedy;
    for (size_t target = 0; target < targets->count; target++)
        worth[target] = worth[target] > 0 ? our_worth(targets, target, worth[target]) : 0;
    /* Otherwise code with mutants would count twice, and draw the budget away from code without. */
    const bool *probed = find_probed(arena, targets, hidden);
    for (size_t line = targets->first_line; line < targets->count; line++)
        worth[line] *= probed[line] ? 1 : UNPROBED_WORTH;
    if (matrix_is_partial(targets->matrix))
        weigh_lines_by_mutants(targets, worth);
    greedy.mutant_decay = MUTANT_DECAY;
    greedy.line_decay = LINE_DECAY;
    greedy.idle = find_idle(arena, targets, probed, hidden);
    return greedy;
}

struct choosing {
    struct arena *arena;
    const struct goal *goal;
    const struct prices *prices;
    struct greedy greedy, plain;
    double steps;
};

static struct cover_request request_cover(const struct choosing *choosing, bool with_lines)
{
    const struct targets *targets = choosing->greedy.targets;
    bool *wanted = ARENA_ARRAY(choosing->arena, bool, targets->count);
    for (size_t target = 0; target < (with_lines ? targets->count : targets->first_line); target++)
        wanted[target] = choosing->greedy.worth[target] > 0;
    return (struct cover_request){ .targets = targets,
                                   .prices = choosing->prices,
                                   .wanted = wanted,
                                   .pins = choosing->goal->pins,
                                   .steps = choosing->steps };
}

/* `favour` for the tests of the current gate, and 1 for the others. */
static double *favour_current(const struct choosing *choosing, double favour)
{
    size_t count = choosing->greedy.targets->matrix->tests.count;
    double *factors = ARENA_ARRAY(choosing->arena, double, count);
    for (uint32_t t = 0; t < count; t++)
        factors[t] = ids_contain(choosing->goal->current, t) ? favour : 1;
    return factors;
}

static struct cover choose_lossless(const struct choosing *choosing)
{
    struct cover_request request = request_cover(choosing, false);
    struct cover best = cover_find(choosing->arena, &request);
    if (!choosing->goal->current.count)
        return best;
    struct prices favoured = *choosing->prices;
    favoured.test = favour_current(choosing, 1 - NEAR_TIE);
    for (size_t t = 0; t < favoured.matrix->tests.count; t++)
        favoured.test[t] *= choosing->prices->test[t];
    request.prices = &favoured;
    request.start = choosing->goal->current;
    struct cover steady = cover_find(choosing->arena, &request);
    if (cost_within(steady.cost, prices_total(&favoured, best.tests)))
        best.tests = steady.tests;
    return best;
}

/* An idle test that was bought early, for being cheap, may have been made needless since. */
static bool drop_idle(const struct choosing *choosing, struct test_list *chosen)
{
    const struct greedy *greedy = &choosing->greedy;
    uint32_t *times = targets_covered(choosing->arena, greedy->targets, chosen->tests);
    size_t before = chosen->tests.count;
    for (size_t left = before; left && greedy->idle; left--) {
        uint32_t test = chosen->tests.items[left - 1];
        struct ids covered = greedy->targets->of_test[test];
        bool needed = !greedy->idle[test] || ids_contain(choosing->goal->pins, test);
        for (size_t i = 0; i < covered.count && !needed; i++)
            needed = times[covered.items[i]] == 1 && greedy->worth[covered.items[i]] > 0;
        if (needed)
            continue;
        for (size_t i = 0; i < covered.count; i++)
            times[covered.items[i]]--;
        test_list_remove(chosen, test);
    }
    return chosen->tests.count < before;
}

/* What a list leaves out, from the least bad. */
enum loss { LOSS_NONE, LOSS_LINES, LOSS_CATCHES };

struct attempt {
    struct ids tests;
    double worth;
    double caught, missed; /* mutants in sight */
    enum loss loss;
};

static struct attempt attempt_from(const struct choosing *choosing, struct greedy greedy,
                                   struct ids start)
{
    const struct targets *targets = greedy.targets;
    struct test_list chosen = test_list_new(choosing->arena, choosing->prices, start);
    greedy_extend(&greedy, &chosen, choosing->goal->limit);
    greedy.fill = choosing->goal->aim == AIM_COUNT;
    if (drop_idle(choosing, &chosen) || greedy.fill)
        greedy_extend(&greedy, &chosen, choosing->goal->limit);
    struct attempt attempt = { .tests = chosen.tests,
                               .worth = greedy_worth(&choosing->greedy, chosen.tests) };
    const uint32_t *times = targets_covered(choosing->arena, targets, chosen.tests);
    for (size_t target = 0; target < targets->first_line; target++)
        *(times[target] ? &attempt.caught : &attempt.missed) += choosing->plain.worth[target];
    for (size_t target = 0; target < targets->count && !attempt.loss; target++)
        if (!times[target] && choosing->greedy.worth[target] > 0)
            attempt.loss = target < targets->first_line ? LOSS_CATCHES : LOSS_LINES;
    return attempt;
}

/* The start of a list that loses less than `loss`, if the budget allows one; else the pins. */
static struct ids safer_start(const struct choosing *choosing, enum loss loss)
{
    const struct targets *targets = choosing->greedy.targets;
    struct ids start = choosing->goal->pins;
    for (int lines = loss == LOSS_LINES; lines <= (targets->count > targets->first_line); lines++) {
        struct cover_request request = request_cover(choosing, lines);
        request.limit = choosing->goal->limit;
        struct cover cover = cover_find(choosing->arena, &request);
        if (!cost_within(cover.cost, request.limit))
            break;
        start = cover.tests;
    }
    return start;
}

static struct ids choose_within(const struct choosing *choosing)
{
    const struct goal *goal = choosing->goal;
    struct greedy greedy = choosing->greedy, other = greedy;
    struct ids start = goal->pins;
    struct attempt best = attempt_from(choosing, greedy, start);
    for (other.charge = CHARGE_SHARE; goal->aim == AIM_TIME && other.charge <= CHARGE_FLAT;
         other.charge++) {
        if (other.charge == CHARGE_SHARE ? !greedy.targets->matrix->fixtures.count
                                         : best.tests.count > MANY_TESTS)
            continue;
        struct attempt attempt = attempt_from(choosing, other, start);
        if (attempt.worth > best.worth) {
            best = attempt;
            greedy = other;
        }
    }
    /* The catches of a partial matrix are too few to hold a list to. */
    bool is_whole = !matrix_is_partial(greedy.targets->matrix);
    if (is_whole && best.caught < (best.caught + best.missed) * LEAST_OF_PLAIN) {
        other = choosing->plain;
        other.charge = greedy.charge;
        struct attempt plain = attempt_from(choosing, other, start);
        if (best.caught < plain.caught * LEAST_OF_PLAIN) {
            best = plain;
            greedy = other;
        }
    }
    if (is_whole && best.loss && goal->limit > 0)
        start = safer_start(choosing, best.loss);
    if (start.count > goal->pins.count)
        best = attempt_from(choosing, greedy, start);

    static const double favours[] = { 1e12, 2, 1.25, 1.001 };
    for (size_t i = 0; i < COUNT_OF(favours) && goal->current.count; i++) {
        greedy.favour = favour_current(choosing, favours[i]);
        struct attempt steady = attempt_from(choosing, greedy, i ? start : goal->pins);
        if (steady.loss <= best.loss && steady.worth >= best.worth * (1 - NEAR_TIE))
            return steady.tests;
    }
    return best.tests;
}

struct choice select_tests(struct arena *arena, const struct selector *selector,
                           const struct goal *goal, const bool *hidden)
{
    struct choosing choosing = { .arena = arena_new(),
                                 .goal = goal,
                                 .prices = selector_prices(selector, goal->aim),
                                 .steps = hidden ? SHORT_STEPS : FULL_STEPS };
    choosing.greedy = select_method(choosing.arena, selector, METHOD_OURS, hidden);
    choosing.plain = select_method(choosing.arena, selector, METHOD_GREEDY, hidden);
    struct cover cover = goal->aim == AIM_LOSSLESS
                             ? choose_lossless(&choosing)
                             : (struct cover){ .tests = choose_within(&choosing) };
    struct choice choice = { ids_copy(arena, cover.tests), cover.lower_bound };
    ids_sort(&choice.tests);
    arena_free(choosing.arena);
    return choice;
}
