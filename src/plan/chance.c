/* How likely a test is to kill a mutant: from what other tests, and above all its siblings, did to
 * that mutant, and from how often mutants of its kind have been killed in this run. Its kind is its
 * operator, whether it needs a load, and whether the test's body mentions the word that it changes
 * or the function that it lies in. Shared words, and the branches that the test takes, count too.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "plan/state.h"

/* The chance before anything is known, and how many cells a guess is worth. */
#define PRIOR_CHANCE 0.4
#define PRIOR_CELLS 5
/* A test kills the mutant of a name that it mentions about this often, if the name has only one. */
#define KILLS_A_NAMED 0.6
/* Factors on the chance. */
#define MENTIONED 1.3
#define CHANGES_A_NAME 2
#define SAME_LINE_AS_A_MISS 0.5
#define SAME_FUNCTION_AS_A_MISS 0.85
#define SAME_OPERATOR_AS_A_MISS 0.8
/* For a mutant that needs a load, if the test has code enough of its own to be about. */
#define LOAD_BESIDE_CODE 0.05
/* What the share of words, above that of the chosen cells, adds to the logarithm of the chance. */
#define SHARED_WORDS 2.5
/* A mutant that ends one test in an error mostly does so in the others. */
#define MISSES_IN_AN_ERROR 4
#define ERRORS_IN_A_LOAD_ERROR 4
/* Where each sibling has a load mutant of its own, those are mostly of one operator. */
#define OPERATOR_KILLED_BY_SIBLING 0.6
/* Words then count this much of what they would. */
#define WORDS_AFTER_SIBLING (1.0 / 3)
/* The long search of a hollow test says nothing of a kind. */
#define TELLING_TRIES 6

enum { WORD_CHANGED, WORD_FUNCTION, WORD_COUNT, MENTION_KINDS = 1 << WORD_COUNT };

struct operator_odds {
    struct odds all, by_mention[MENTION_KINDS];
    bool loads;
    const struct operator_odds *without_load; /* of the same operator; may be NULL */
};

/* Factors for a test that does not, or does, enter the branch which the mutant forces. One that has
 * entered it may have passed it by as well. */
static const struct branch_operator {
    const char *name;
    double factors[2];
} branch_operators[] = {
    { "skip-branch", { 0.03, 1.3 } },
    { "skip-check", { 0.03, 1.3 } },
    { "take-branch", { 1.5, 0.3 } },
};

struct branch {
    const struct branch_operator *operator; /* NULL for other mutants */
    uint32_t first;                         /* the next mutant, taken to lie in the branch */
};

struct chances {
    struct operator_odds **operators; /* for each mutant */
    double *nearness;                 /* likewise */
    struct branch *branches;          /* likewise */
    uint32_t (*words)[WORD_COUNT];    /* likewise, as hashes */
    struct ids *names;                /* for each test, as hashes */
    double shared_sum, shared_count;  /* of the cells that the odds are learnt from */
    struct odds by_load[2];           /* of all operators together */
};

static uint32_t hash_word(const char *start, const char *end)
{
    while (start < end && !isalnum((unsigned char)*start) && *start != '_')
        start++;
    size_t size = 0;
    while (start + size < end && (isalnum((unsigned char)start[size]) || start[size] == '_'))
        size++;
    return (uint32_t)hash_bytes(start, size, 0);
}

/* "total" for "Cart.total", and "Cart" for "Cart.__init__". */
static uint32_t hash_function(const char *name)
{
    const char *last = strrchr(name, '.');
    name = last && !text_starts_with(last, ".__") ? last : name;
    return hash_word(name, name + strlen(name));
}

static struct branch find_branch(const struct matrix *matrix, uint32_t m)
{
    const struct mutant *mutants = matrix->mutants.items;
    const struct edit *edit = mutants[m].edits.items;
    for (size_t i = 0; i < COUNT_OF(branch_operators); i++) {
        if (!text_equal(mutants[m].operator, branch_operators[i].name))
            continue;
        for (uint32_t next = m + 1;
             next < matrix->mutants.count && mutants[next].origin == ORIGIN_GENERATED &&
             mutants[next].edits.items->file == edit->file;
             next++)
            if (mutants[next].edits.items->start >= edit->end)
                return (struct branch){ &branch_operators[i], next };
    }
    return (struct branch){ 0 };
}

void chance_begin(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    struct arena *arena = plan->arena;
    struct chances *chances = plan->chances = ARENA_NEW(arena, struct chances);
    struct map first_of_operator[2] = { 0 };
    chances->operators = ARENA_ARRAY(arena, struct operator_odds *, matrix->mutants.count);
    chances->nearness = ARENA_ARRAY(arena, double, matrix->mutants.count);
    chances->branches = ARENA_ARRAY(arena, struct branch, matrix->mutants.count);
    chances->words = arena_alloc(arena, matrix->mutants.count, sizeof *chances->words);
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        const char *name = mutant->operator ? mutant->operator : "";
        bool loads = estimate_loads(plan, m);
        uint32_t first = map_get(&first_of_operator[loads], name);
        chances->operators[m] =
            first == NOT_FOUND ? ARENA_NEW(arena, struct operator_odds) : chances->operators[first];
        if (first == NOT_FOUND)
            map_put(arena, &first_of_operator[loads], name, m);
        chances->operators[m]->loads = loads;
        /* Code that few tests run is what those tests are about. */
        chances->nearness[m] = 1.3 / (1 + 0.15 * log2(1 + own_executors(plan->own_index, m)));
        if (mutant->origin != ORIGIN_GENERATED)
            continue;
        chances->branches[m] = find_branch(matrix, m);
        struct bytes source = matrix->files.items[mutant->edits.items->file].content;
        chances->words[m][WORD_CHANGED] =
            hash_word(source.data + mutant->edits.items->start, source.data + source.size);
        chances->words[m][WORD_FUNCTION] = mutant->function ? hash_function(mutant->function) : 0;
    }
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const char *name = matrix->mutants.items[m].operator;
        uint32_t first = name ? map_get(&first_of_operator[false], name) : NOT_FOUND;
        chances->operators[m]->without_load = first == NOT_FOUND ? NULL : chances->operators[first];
    }
    chances->names = ARENA_ARRAY(arena, struct ids, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        for (const char *at = matrix->tests.items[t].names; at && *at;
             at += strcspn(at, " "), at += *at == ' ')
            LIST_PUSH(arena, &chances->names[t], hash_word(at, at + strcspn(at, " ")));
        ids_sort(&chances->names[t]);
    }
}

static unsigned mentions_of(const struct plan *plan, uint32_t t, uint32_t m, bool is_named)
{
    const struct chances *chances = plan->chances;
    unsigned mentions = (unsigned)is_named << WORD_CHANGED;
    for (int word = 0; word < WORD_COUNT; word++)
        mentions |= (unsigned)ids_contain(chances->names[t], chances->words[m][word]) << word;
    return mentions;
}

static double blend(struct odds odds, double guess)
{
    return (odds.hits + (guess < 0.9 ? guess : 0.9) * PRIOR_CELLS) / (odds.tries + PRIOR_CELLS);
}

/* From what tests have done to the mutant, and to others of its kind. */
static double chance_by_results(struct plan *plan, uint32_t t, uint32_t m)
{
    const struct mutant_state *mutant = &plan->mutants[m];
    const struct operator_odds *odds = plan->chances->operators[m];
    const struct own *own = own_of(plan, t);
    bool loads = odds->loads, is_named = ids_contain(own->named, m);
    /* One that the test executes too is much like those that need no load. */
    if (loads && odds->without_load && ids_contain(own->executed, m))
        odds = odds->without_load;
    unsigned mentions = mentions_of(plan, t, m, is_named);
    double prior = odds->loads ? blend(plan->chances->by_load[true], PRIOR_CHANCE) : PRIOR_CHANCE;
    double kind =
        blend(odds->by_mention[mentions], blend(odds->all, prior) * (mentions & 1 ? MENTIONED : 1) *
                                              (mentions & 2 ? MENTIONED : 1));
    kind *= plan->chances->nearness[m];
    double chance = (mutant->killed * (kind < 0.5 ? 2 * kind : 1) + (kind < 0.9 ? kind : 0.9)) /
                    (mutant->tried + MISSES_IN_AN_ERROR * mutant->errors + 1);
    if (is_named)
        chance = fmax(chance, KILLS_A_NAMED / (sqrt((double)own_namesakes(plan->own_index, m)) +
                                               mutant->named_misses));
    if (odds->loads && siblings_load_is_like(plan, t, m) && !mutant->tried)
        chance = fmax(chance, OPERATOR_KILLED_BY_SIBLING);
    return chance * (odds->loads && plan->can.searches && !own->runs_few ? LOAD_BESIDE_CODE : 1);
}

/* From 0 to nearly 1, for the mutant that shares most words with the test. */
static double share_of_words(struct plan *plan, uint32_t t, uint32_t m)
{
    return words_shared(plan->words, t, m) / (1 + own_of(plan, t)->most_shared);
}

static double factor_of_code(struct plan *plan, uint32_t t, uint32_t m)
{
    const struct chances *chances = plan->chances;
    const struct own *own = own_of(plan, t);
    struct branch branch = chances->branches[m];
    /* Where the test does not execute the mutant, words are all that ties the two. */
    if (chances->operators[m]->loads && plan->can.searches && !ids_contain(own->executed, m)) {
        double behind = own->most_shared - words_shared(plan->words, t, m);
        bool changes_name = ids_contain(chances->names[t], chances->words[m][WORD_CHANGED]);
        return exp(-behind * (siblings_load_is_like(plan, t, m) ? WORDS_AFTER_SIBLING : 1)) *
               (changes_name ? CHANGES_A_NAME : 1);
    }
    double usual = chances->shared_sum / (chances->shared_count + 1);
    return exp(SHARED_WORDS * (share_of_words(plan, t, m) - usual)) *
           (branch.operator ? branch.operator->factors[ids_contain(own->executed, branch.first)]
                            : 1);
}

static double factor_of_misses(const struct plan *plan, uint32_t t, uint32_t m)
{
    const struct test_state *test = &plan->tests[t];
    const struct edits edits = plan->matrix->mutants.items[m].edits;
    double factor = 1;
    for (size_t i = 0; edits.count && i < test->tries && i < RECENT_TRIES; i++) {
        struct edits missed = plan->matrix->mutants.items[test->recent[i]].edits;
        if (missed.count && missed.items->file == edits.items->file &&
            missed.items->unit_start == edits.items->unit_start)
            factor *= missed.items->line == edits.items->line ? SAME_LINE_AS_A_MISS
                                                              : SAME_FUNCTION_AS_A_MISS;
        if (plan->chances->operators[test->recent[i]] == plan->chances->operators[m])
            factor *= SAME_OPERATOR_AS_A_MISS;
    }
    return factor;
}

double chance_of_kill(struct plan *plan, uint32_t t, uint32_t m)
{
    double chance = chance_by_results(plan, t, m) * factor_of_code(plan, t, m);
    return siblings_adjust(plan, t, m, plan->chances->operators[m]->loads, chance) *
           factor_of_misses(plan, t, m);
}

void chance_learn(struct plan *plan, uint32_t t, uint32_t m, enum outcome outcome, bool chosen)
{
    struct mutant_state *mutant = &plan->mutants[m];
    bool killed = outcome == OUTCOME_FAIL;
    struct operator_odds *odds = plan->chances->operators[m];
    /* A load is for a batch of tests, and has paid if any of them kills. */
    bool is_first_kill = odds->loads && killed && !mutant->killed;
    bool is_named = ids_contain(own_of(plan, t)->named, m);
    /* Siblings that follow each other's loads say little of other tests. */
    if (chosen && (!mutant->tried || is_first_kill) && plan->tests[t].tries < TELLING_TRIES &&
        !(odds->loads && siblings_last_load(plan, t))) {
        struct odds *kinds[] = { &odds->all, &odds->by_mention[mentions_of(plan, t, m, is_named)],
                                 &plan->chances->by_load[odds->loads] };
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            *kinds[i] = (struct odds){ kinds[i]->hits + killed, kinds[i]->tries + !mutant->tried };
        plan->chances->shared_sum += share_of_words(plan, t, m);
        plan->chances->shared_count++;
    }
    if (chosen)
        siblings_learn(plan, t, m, odds->loads, killed);
    mutant->tried++;
    mutant->killed += killed;
    uint32_t errors = outcome == OUTCOME_LOAD_ERROR ? ERRORS_IN_A_LOAD_ERROR
                                                    : outcome_catches(outcome) && !killed;
    mutant->errors += errors;
    if (!killed && is_named)
        mutant->named_misses += 1 + MISSES_IN_AN_ERROR * errors;
}
