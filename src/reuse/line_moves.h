/* line_moves.h: where the lines of an earlier matrix's files are now. */
#ifndef KILLRATE_REUSE_LINE_MOVES_H
#define KILLRATE_REUSE_LINE_MOVES_H

#include "reuse/code_files.h"

struct line_moves;

/* It lives as long as `files`, and borrows `earlier`. */
struct line_moves *line_moves_new(struct code_files *files, const struct matrix *earlier);
/* 0 if the line has changed or gone. */
uint32_t line_moves_follow(struct line_moves *moves, uint32_t earlier_file, uint32_t line);
/* Whether that line of one of today's files has no earlier line that led to it, or its file's code
 * outside functions has changed. Either way, no test that ran it is unchanged. */
bool line_moves_is_new(struct line_moves *moves, uint32_t file, uint32_t line);
/* The function that held the line then; NULL if none did, or that is not known. */
const char *line_moves_function(struct line_moves *moves, uint32_t earlier_file, uint32_t line);

#endif
