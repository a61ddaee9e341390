/* declarations.h: a file's code outside the bodies of functions, cut into the parts that other code
 * gets at by name: the heads of functions, classes, types, constants and imports. Every token of
 * the digest's `outside` counts for one of them. No I/O. */
#ifndef KILLRATE_SYNTAX_DECLARATIONS_H
#define KILLRATE_SYNTAX_DECLARATIONS_H

#include "syntax/names.h"

/* Whom a declaration matters to. */
enum declaration_kind {
    DECLARATION_FOR_ALL,  /* whoever loads its file: it may act then, or a library may look it up */
    DECLARATION_FOR_FILE, /* all code of its own file, as a build constraint does */
    DECLARATION_NAMED,    /* the code that mentions one of its names */
    DECLARATION_MODULE,   /* it stands for all of its file, which code may take as a value */
};

/* Names are numbers, as in names.h. Lists are sorted. */
struct declaration {
    enum declaration_kind kind;
    uint64_t hash; /* of its tokens, its path, and what in the file bears on it */
    uint64_t text; /* of its tokens alone, if they mean the same in every file, as an import's do */
    struct ids names;
    struct ids mentions;
    struct ids head_mentions; /* these matter once the function runs, or if it is for all */
    uint32_t first_token;     /* among the digest's */
    bool is_function;
    /* Python's classes. A library may call any method of one that derives from its own, and may
     * keep a list of such classes unless the base is known not to. */
    bool is_class;
    struct ids bases, library_bases; /* the second has those of the first that are known so */
    uint32_t owner;                  /* the place of a method's class; else NOT_FOUND */
};

struct declared_function {
    uint32_t declaration; /* the place of the one that has its head */
    struct ids modules;   /* the names of the modules that it takes as values */
    bool is_undecorated;  /* in Python, by anything that could compile it or its class */
};

struct declarations {
    LIST_OF(struct declaration) all;
    struct declared_function *functions; /* as in the digest */
    uint32_t *of_tokens; /* for each of the digest's tokens; NOT_FOUND for one that several share */
    uint64_t for_all;    /* a hash of the declarations of that kind */
    struct ids values;   /* the names that Python code uses other than by calling them */
    struct ids for_file; /* the places of those of that kind */
};

struct declarations declarations_of_file(struct arena *arena, const struct outline *outline,
                                         const struct digest *digest,
                                         const struct file_names *names, const char *path,
                                         bool is_test_code);
/* The place of the declaration that has a token at that byte, or NOT_FOUND. */
uint32_t declarations_at(const struct declarations *declarations, const struct digest *digest,
                         uint32_t at);
/* For a byte that has one: a hash of that declaration and of the byte's place in it, which outlasts
 * edits elsewhere. */
uint64_t declarations_place(const struct declarations *declarations, const struct digest *digest,
                            uint32_t at);

#endif
