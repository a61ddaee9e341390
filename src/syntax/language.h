/* language.h: what killrate knows of a language. Each language_NAME.c defines `language_NAME`, and
 * the build lists them in `languages`. Lists are divided by '|'. */
#ifndef KILLRATE_SYNTAX_LANGUAGE_H
#define KILLRATE_SYNTAX_LANGUAGE_H

#include <tree_sitter/api.h>

#include "base/text.h"

/* Patterns for the folders of other people's code, in any language. */
#define NOT_OURS                                                                                   \
    ".*|vendor|_vendor|vendored|bundled|third_party|third-party|thirdparty|3rdparty|3rd_party|"    \
    "site-packages"

struct declaration_reader;

struct language {
    const char *name;
    const char *files; /* patterns, as for path_matches */
    const TSLanguage *(*grammar)(void);
    const char *queries; /* the files in queries/ that hold its operators, without ".scm" */
    const char *blocks;  /* node types whose children are statements */
    const char *clauses; /* further node types that run, or not, as a whole */
    const char *tests;   /* patterns for test code, which is never mutated */
    const char *outside; /* patterns for code that needs --source, or to be imported */
    const char *home; /* if this folder holds sources, those elsewhere are outside; may be NULL */
    /* Whether the content shows a file to be test code; may be NULL. */
    bool (*holds_tests)(struct bytes content);
    /* Whether the file `importer`, with that source, uses the one at `path`; may be NULL. */
    bool (*imports)(struct arena *arena, const char *importer, struct bytes source,
                    const char *path);
    /* A text for the parser, in which the code within macros or conditionals stands as plain code
     * at the same bytes and lines. May be NULL. */
    struct bytes (*unwrap_macros)(struct arena *arena, struct bytes source);
    /* Cuts a file into declarations. If it is NULL, all code outside functions is one. */
    void (*declare)(struct declaration_reader *reader);
    bool has_unmutated_code; /* its queries find that; see unmutated.h */
};

/* Ends with NULL. */
extern const struct language *const languages[];

/* The language of a file, or NULL. Where several claim it, `preferred` (a list of names, or NULL)
 * decides by its order. */
const struct language *language_of(const char *path, const char *preferred);
bool language_is_test_file(const struct language *language, const char *path, struct bytes content);
/* The source itself, if the language has no `unwrap_macros`. */
struct bytes language_unwrap(struct arena *arena, const struct language *language,
                             struct bytes source);
/* The caller deletes the tree. */
TSTree *grammar_parse(const TSLanguage *grammar, struct bytes source);

#endif
