/* code_files.h: the digests of a matrix's files as they are now, each made when first asked for. */
#ifndef KILLRATE_REUSE_CODE_FILES_H
#define KILLRATE_REUSE_CODE_FILES_H

#include "syntax/declarations.h"

/* Of functions. */
struct keys {
    uint64_t *items;
    size_t count, capacity;
};

void keys_sort(struct keys *keys);
bool keys_contain(struct keys sorted, uint64_t key);

struct code_file {
    bool is_read;
    bool is_for_runner; /* it has a code_files_language */
    bool is_test_code;
    bool may_hold_tests;  /* as any Rust file may */
    bool is_markdown;     /* then its digest and its names have only the examples */
    struct digest digest; /* not parsed if it is no code, or has errors */
    struct file_names names;
    struct declarations declarations;
    struct keys keys; /* for each function: a hash of its name, its body and its file's path */
};

struct code_files {
    struct arena *arena;
    const struct matrix *matrix;
    const char *root, *languages;
    struct syntax *syntax;
    struct code_file *all;
    const struct declaration_graph *product; /* for declaration_graph_of_product */
};

/* The files are read below `root`. `preferred` is as for language_of. */
struct code_files *code_files_open(const struct matrix *matrix, const char *root,
                                   const char *preferred);
/* NULL is fine. */
void code_files_close(struct code_files *files);
/* The file's language, if it is one of the runner's; else NULL. */
const struct language *code_files_language(const struct code_files *files, uint32_t file);
const struct code_file *code_files_get(struct code_files *files, uint32_t file);
/* NULL if it is no code, or has errors. It lasts until the next file is read. */
const struct outline *code_files_parse(struct code_files *files, const char *path,
                                       struct bytes source);

#endif
