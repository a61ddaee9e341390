/* rust_items.h: what the attributes and doc comments of Rust's items mean for a digest. No I/O. */
#ifndef KILLRATE_SYNTAX_RUST_ITEMS_H
#define KILLRATE_SYNTAX_RUST_ITEMS_H

#include "syntax/syntax.h"

/* Whether an attribute makes the function a test. If so, sets where its first attribute starts. */
bool rust_is_test(struct bytes source, TSNode function, uint32_t *start);
/* Whether the compiler or the linker finds the function by an attribute, as for a derive macro. */
bool rust_is_entry(struct arena *arena, struct bytes source, TSNode function);
/* Whether it is a method of a trait's `impl`, which a library may call. */
bool rust_implements_trait(TSNode function);
/* Whether only rustdoc reads that doc comment. A macro may make a help text of one. */
bool rust_is_only_documentation(struct arena *arena, struct bytes source, TSNode comment);

/* The code blocks of a run of doc comments. Start each run with no fence. */
struct rust_examples {
    uint64_t hash;
    const char *fence; /* that is open */
};

void rust_examples_add(struct arena *arena, struct rust_examples *examples, const char *comment);
/* The hash of the code blocks in a Markdown file. */
uint64_t rust_examples_of_document(struct arena *arena, const char *text);

/* The parts of a file that only rustdoc reads, and that may name other files. */
struct rust_documentation {
    struct strings comments;
    struct strings includes; /* attributes that make a file a part of the documentation */
};

/* Blanks those parts in the text. */
struct rust_documentation rust_take_documentation(struct arena *arena, char *text);

#endif
