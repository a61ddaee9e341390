/* own.h: the mutants that bear on one test, by its trace. No I/O.
 * A test's own mutants lie in the code that its body runs, or bind a name that the body mentions,
 * as `LIMIT = 3` does for `assert cart.LIMIT == 3`. If the body runs no code of the project's, they
 * are those that its fixtures run. If it runs few and checks a value, that may have been made at
 * import, so what its files run then counts too, and what shares most words with the test. Where a
 * trace shows no lines, they are all that it may reach. */
#ifndef KILLRATE_PLAN_OWN_H
#define KILLRATE_PLAN_OWN_H

#include "plan/reach.h"
#include "plan/words.h"

struct own {
    struct ids executed;        /* by its body or its fixtures */
    struct ids mutants, named;  /* the second is a part of the first */
    struct ids others;          /* executed, yet not its own */
    struct ids in_shared_setup; /* those that its shared set-up may execute */
    double most_shared;         /* words, with any of `mutants` */
    bool left_out;         /* the corpus lacks some, or has none in the code that its body runs */
    bool looks_at_nothing; /* its body names nothing, or runs neither code nor a check */
    bool shows_none;       /* it may look at something, yet its trace shows no mutant */
    bool runs_few;         /* its body runs so few that it may be about what is made at import */
    bool too_few;          /* meeting them says too little, since its body may look elsewhere */
};

struct own_index;

/* Lives in the matrix's arena. */
struct own_index *own_index_new(struct matrix *matrix, struct reach *reach, struct abilities can,
                                struct bitset switched, struct words *words);
/* Call it again when traces of loading have come in. */
void own_index_loading(struct own_index *index);
/* Whether some tests run the mutant's site as they are loaded. */
bool own_runs_at_load(const struct own_index *index, uint32_t mutant);
/* How many tests execute its site, of those that own_find has been called for. */
uint32_t own_executors(const struct own_index *index, uint32_t mutant);
/* For a mutant that some test names: how many of that name run, as it does, at load or later. */
size_t own_namesakes(const struct own_index *index, uint32_t mutant);
struct own own_find(struct arena *arena, struct own_index *index, uint32_t test);

#endif
