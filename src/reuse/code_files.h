/* code_files.h: the digests of a matrix's files as they are now, each made when first asked for. */
#ifndef KILLRATE_REUSE_CODE_FILES_H
#define KILLRATE_REUSE_CODE_FILES_H

#include "syntax/names.h"

/* Of functions. */
struct keys {
    uint64_t *items;
    size_t count, capacity;
};

void keys_sort(struct keys *keys);
bool keys_contain(struct keys sorted, uint64_t key);

struct code_file {
    bool is_read;
    bool is_test_code;
    struct digest digest; /* not parsed if it is no code, or has errors */
    struct file_names names;
    struct keys keys; /* for each function: a hash of it, and of its file's path and rest */
};

struct code_files;

/* The files are read below `root`. `preferred` is as for language_of. */
struct code_files *code_files_open(const struct matrix *matrix, const char *root,
                                   const char *preferred);
/* NULL is fine. */
void code_files_close(struct code_files *files);
const struct code_file *code_files_get(struct code_files *files, uint32_t file);

/* Where the lines of an earlier matrix's files are now. */
struct line_moves;

/* It lives as long as `files`, and borrows `earlier`. */
struct line_moves *line_moves_new(struct code_files *files, const struct matrix *earlier);
/* 0 if the line has changed or gone. */
uint32_t line_moves_follow(struct line_moves *moves, uint32_t earlier_file, uint32_t line);
/* Whether that line of one of today's files has no earlier line that led to it. */
bool line_moves_is_new(struct line_moves *moves, uint32_t file, uint32_t line);
/* The function that held the line then; NULL if none did, or that is not known. */
const char *line_moves_function(struct line_moves *moves, uint32_t earlier_file, uint32_t line);

#endif
