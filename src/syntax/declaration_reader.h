/* declaration_reader.h: what a language's `declare` works with. It goes through a file from its
 * start, and hands each stretch of tokens to a declaration. */
#ifndef KILLRATE_SYNTAX_DECLARATION_READER_H
#define KILLRATE_SYNTAX_DECLARATION_READER_H

#include "syntax/declarations.h"

/* The tokens that several declarations share, as those of `impl Cart` or `from shop import`. */
struct shared_head {
    uint64_t hash;
    struct ids words;
};

struct draft_declaration {
    struct declaration it; /* until the end, `hash` is that of its tokens */
    bool has_tokens;
    bool is_same_in_any_file;
    bool is_named_if_used; /* by its own file's code; else it keeps its kind */
};

struct declaration_reader {
    struct arena *arena; /* for as long as the file is read */
    const struct outline *outline;
    const struct digest *digest;
    const struct file_names *names;
    const char *path;
    bool is_test_code;
    LIST_OF(struct draft_declaration) drafts;
    struct declarations result;
    struct shared_head head;
    size_t next_token, next_function;
};

/* Starts a declaration under the present head. The pointer lasts until the next is started. */
struct draft_declaration *declaration_start(struct declaration_reader *reader,
                                            enum declaration_kind kind);
/* Gives the declaration at that place the tokens up to the byte `end`. */
void declaration_take(struct declaration_reader *reader, size_t place, uint32_t end);
/* Both of those, for the tokens up to the node's end. */
struct draft_declaration *declaration_add(struct declaration_reader *reader,
                                          enum declaration_kind kind, TSNode node);
/* The same for a function, with the names that lead to it. A method that the language calls by
 * itself has those of `owner`, which may be a null node. */
struct draft_declaration *declaration_add_function(struct declaration_reader *reader, TSNode node,
                                                   TSNode owner);
/* The same for one name of an import. Brackets and commas do not count. */
struct draft_declaration *declaration_add_import(struct declaration_reader *reader,
                                                 enum declaration_kind kind, TSNode node);
/* Adds the tokens up to the byte `end` to the head. Returns the head as it was, for
 * declaration_leave_head, which drops the closing bracket before `end`. */
struct shared_head declaration_enter_head(struct declaration_reader *reader, uint32_t end);
void declaration_leave_head(struct declaration_reader *reader, struct shared_head earlier,
                            uint32_t end);

/* Gives the last declaration further names, as words of a text. */
void declaration_add_names(struct declaration_reader *reader, const char *words);
/* Adds each word of the node, which may be null. */
void declaration_add_words(const struct declaration_reader *reader, struct ids *names, TSNode node);
/* Whether the node's text matches one of the '|'-divided patterns, as for fnmatch. */
bool declaration_text_is(const struct declaration_reader *reader, TSNode node,
                         const char *patterns);
/* The node's named children, without comments. */
struct nodes {
    TSNode *items;
    size_t count, capacity;
};

struct nodes declaration_children(const struct declaration_reader *reader, TSNode node);

void declare_go(struct declaration_reader *reader);
void declare_python(struct declaration_reader *reader);
void declare_rust(struct declaration_reader *reader);
/* The last step of declare_python. */
void declare_python_values(struct declaration_reader *reader);

#endif
