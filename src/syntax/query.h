/* query.h: a language's query files, compiled, with killrate's predicates and directives.
 * docs/architecture.md describes what a query file may say. */
#ifndef KILLRATE_SYNTAX_QUERY_H
#define KILLRATE_SYNTAX_QUERY_H

#include "base/error.h"
#include "syntax/language.h"

struct query;

/* What a pattern asks for, from its directives. */
struct rule {
    const char *class, *operator;
    struct strings texts; /* templates; for a swap, pairs of from and to */
    bool swaps, exchanges, blunt;
};

struct match {
    const struct query *query;
    const struct rule *rule;
    struct bytes source;
    TSQueryMatch found;
};

/* `text` is the query; `name` is for errors. Lives in `arena`, but must also be closed. */
bool query_open(struct arena *arena, const TSLanguage *grammar, const char *name, struct bytes text,
                struct query **query, struct error *err);
void query_close(struct query *query);
/* Adds the names of its operators and classes. */
void query_names(struct arena *arena, const struct query *query, struct strings *names);
/* Calls `visit` for each match below `root` whose predicates hold. */
void query_each(const struct query *query, TSNode root, struct bytes source,
                void (*visit)(void *context, const struct match *match), void *context);

/* The first node with that capture name; a null node if there is none. */
TSNode match_node(const struct match *match, const char *capture);
/* The template with each ${capture} or ${capture:modifier} filled in; NULL if one cannot be. */
char *match_expand(struct arena *arena, const struct match *match, const char *template);
char *node_text(struct arena *arena, struct bytes source, TSNode node);
/* The result type, or the list of them, of the Go function around the node; or a null node. */
TSNode node_results(TSNode node);

#endif
