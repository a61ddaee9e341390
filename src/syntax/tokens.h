/* tokens.h: tells a change to code from a change to its comments or layout. No I/O. */
#ifndef KILLRATE_SYNTAX_TOKENS_H
#define KILLRATE_SYNTAX_TOKENS_H

#include "syntax/syntax.h"

/* A hash of the tokens and how they nest, without comments and docstrings. */
uint64_t tokens_hash(const struct outline *outline);

#endif
