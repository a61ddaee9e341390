#include "analysis/greedy.h"

#include <math.h>

/* A target's worth stops falling after this many covers. Scores then settle, which keeps a large
 * budget as quick as a small one. */
enum { DECAYS = 4 };
/* Keeps a test that costs nothing from having no finite score. */
#define LEAST_PRICE 1e-3

struct offer {
    float score; /* single precision, so that sums in another order still tie */
    float tie;
    uint32_t precedence, edition;
};

struct market {
    const struct greedy *greedy;
    struct arena *arena;
    double *worth; /* for each target: of its next cover */
    uint32_t *times;
    uint32_t *edition; /* for each test: offers of an older one are void */
    LIST_OF(struct offer) heap;
};

static bool beats(struct offer a, struct offer b)
{
    if (a.score != b.score)
        return a.score > b.score;
    return a.tie != b.tie ? a.tie < b.tie : a.precedence < b.precedence;
}

static void push(struct market *market, struct offer offer)
{
    size_t at = market->heap.count;
    LIST_PUSH(market->arena, &market->heap, offer);
    for (; at && beats(offer, market->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        market->heap.items[at] = market->heap.items[(at - 1) / 2];
    market->heap.items[at] = offer;
}

static struct offer pop(struct market *market)
{
    struct offer *heap = market->heap.items, top = heap[0], last = heap[--market->heap.count];
    size_t at = 0;
    for (size_t child; (child = at * 2 + 1) < market->heap.count; at = child) {
        child += child + 1 < market->heap.count && beats(heap[child + 1], heap[child]);
        if (!beats(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return top;
}

static bool is_idle(const struct greedy *greedy, uint32_t test)
{
    return greedy->idle && greedy->idle[test];
}

static double gain_of(const struct market *market, uint32_t test)
{
    struct ids covered = market->greedy->targets->of_test[test];
    bool idle = is_idle(market->greedy, test);
    double gain = 0;
    for (size_t i = 0; i < covered.count; i++)
        if (!idle || !market->times[covered.items[i]])
            gain += market->worth[covered.items[i]];
    return gain;
}

static void cover(struct market *market, uint32_t test)
{
    const struct greedy *greedy = market->greedy;
    struct ids covered = greedy->targets->of_test[test];
    for (size_t i = 0; i < covered.count; i++) {
        uint32_t target = covered.items[i];
        if ((is_idle(greedy, test) && market->times[target]) || market->times[target]++ >= DECAYS)
            continue;
        market->worth[target] *=
            target < greedy->targets->first_line ? greedy->mutant_decay : greedy->line_decay;
    }
}

static double charge_of(const struct greedy *greedy, const struct test_list *chosen, uint32_t test)
{
    if (greedy->charge != CHARGE_SHARE)
        return greedy->charge == CHARGE_FLAT ? 1 : test_list_price(chosen, test);
    struct ids fixtures = greedy->targets->matrix->tests.items[test].fixtures;
    double price = chosen->prices->test[test];
    for (size_t i = 0; i < fixtures.count; i++) {
        uint32_t f = fixtures.items[i];
        if (!chosen->users[f])
            price += chosen->prices->fixture[f] / (double)greedy->targets->users[f].count;
    }
    return price;
}

static struct offer offer_of(const struct market *market, const struct test_list *chosen,
                             uint32_t test)
{
    const struct greedy *greedy = market->greedy;
    double score = gain_of(market, test) / fmax(charge_of(greedy, chosen, test), LEAST_PRICE);
    double favour = greedy->favour ? greedy->favour[test] : 1;
    double tie = greedy->tie_breaker ? greedy->tie_breaker->test[test] : 0;
    return (struct offer){ (float)(score * favour), (float)((tie + 1) / favour),
                           greedy->targets->precedence[test], market->edition[test] };
}

static void offer_anew(struct market *market, const struct test_list *chosen, struct ids tests)
{
    for (size_t i = 0; i < tests.count; i++)
        if (!test_list_has(chosen, tests.items[i])) {
            market->edition[tests.items[i]]++;
            push(market, offer_of(market, chosen, tests.items[i]));
        }
}

/* Paying for a fixture makes its other users cheaper: the one way in which a score can rise. */
static void buy(struct market *market, struct test_list *chosen, uint32_t test)
{
    const struct targets *targets = market->greedy->targets;
    struct ids fixtures = targets->matrix->tests.items[test].fixtures;
    test_list_add(chosen, test);
    cover(market, test);
    for (size_t i = 0; i < fixtures.count; i++)
        if (chosen->users[fixtures.items[i]] == 1 && chosen->prices->fixture[fixtures.items[i]] > 0)
            offer_anew(market, chosen, targets->users[fixtures.items[i]]);
}

static struct market market_open(const struct greedy *greedy)
{
    struct arena *arena = arena_new();
    size_t count = greedy->targets->count;
    return (struct market){
        .greedy = greedy,
        .arena = arena,
        .worth = arena_copy(arena, greedy->worth, count * sizeof *greedy->worth),
        .times = ARENA_ARRAY(arena, uint32_t, count),
        .edition = ARENA_ARRAY(arena, uint32_t, greedy->targets->matrix->tests.count),
    };
}

void greedy_extend(const struct greedy *greedy, struct test_list *chosen, double limit)
{
    struct market market = market_open(greedy);
    for (size_t i = 0; i < chosen->tests.count; i++)
        cover(&market, chosen->tests.items[i]);
    offer_anew(&market, chosen, greedy->targets->voters);
    /* An offer can only have fallen, so one that still leads when renewed is the best. */
    while (market.heap.count) {
        struct offer offer = pop(&market);
        uint32_t test = greedy->targets->voters.items[offer.precedence];
        if (offer.edition != market.edition[test] || !test_list_affords(chosen, test, limit))
            continue;
        offer = offer_of(&market, chosen, test);
        if (offer.score == 0 && !greedy->fill)
            continue;
        if (market.heap.count && beats(market.heap.items[0], offer))
            push(&market, offer);
        else
            buy(&market, chosen, test);
    }
    arena_free(market.arena);
}

double greedy_worth(const struct greedy *greedy, struct ids tests)
{
    struct market market = market_open(greedy);
    double worth = 0;
    for (int idle = 0; idle < 2; idle++)
        for (size_t i = 0; i < tests.count; i++)
            if (is_idle(greedy, tests.items[i]) == idle) {
                worth += gain_of(&market, tests.items[i]);
                cover(&market, tests.items[i]);
            }
    arena_free(market.arena);
    return worth;
}
