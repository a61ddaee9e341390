/* declaration_graph.h: which declarations (syntax/declarations.h) some code needs. Those are the
 * ones that it names, the ones that these name, and so on. Names count in any of the files, so
 * namesakes are needed too. */
#ifndef KILLRATE_REUSE_DECLARATION_GRAPH_H
#define KILLRATE_REUSE_DECLARATION_GRAPH_H

#include "reuse/code_files.h"

/* Of those files, which are sorted. */
struct declaration_graph *declaration_graph_new(struct arena *arena, struct code_files *files,
                                                struct ids included);
/* Of all code but tests, other people's, and that around the product, such as setup.py. It is made
 * once. */
const struct declaration_graph *declaration_graph_of_product(struct code_files *files);
bool declaration_graph_has(const struct declaration_graph *graph, uint32_t file);
/* A hash of the declarations that may use that one's value as their files are loaded. */
uint64_t declaration_graph_users(const struct declaration_graph *graph, uint32_t file,
                                 uint32_t declaration);

/* A set of declarations that grows. */
struct needed_declarations {
    struct arena *arena;
    const struct declaration_graph *graph;
    struct bitset seen;
    uint64_t hash;
    uint64_t beyond_product; /* a hash of those in other files than the product's */
    bool to_compile;         /* the types in the head of a function count even if it never runs */
};

struct needed_declarations needed_declarations_new(struct arena *arena,
                                                   const struct declaration_graph *graph);
struct needed_declarations needed_declarations_copy(struct arena *arena,
                                                    struct needed_declarations needed);
/* Each adds what the loading of all the files needs; what one function needs; what code of that
 * file with those words needs, where `file` may be NOT_FOUND; and every declaration. */
void needed_declarations_add_load(struct needed_declarations *needed);
void needed_declarations_add_function(struct needed_declarations *needed, uint32_t file,
                                      uint32_t function);
void needed_declarations_add_names(struct needed_declarations *needed, uint32_t file,
                                   struct ids names);
void needed_declarations_add_all(struct needed_declarations *needed);

#endif
