/* edits.h: applies and describes a mutant's edits. No I/O. */
#ifndef KILLRATE_MODEL_EDITS_H
#define KILLRATE_MODEL_EDITS_H

#include "model/matrix.h"

void edits_sort(struct edits *edits);
/* The content of `file` with those of the edits that belong to it. */
struct bytes edits_apply(struct arena *arena, const struct matrix *matrix, struct edits edits,
                         uint32_t file);
bool edits_change_anything(const struct matrix *matrix, struct edits edits);
/* The same change without the bytes at either end that it leaves as they were. */
struct edit edit_trimmed(struct bytes clean, struct edit edit);
/* From 1. */
uint32_t edits_line_at(struct bytes content, size_t offset);

/* The whole lines that an edit touches, before and after it, without their line ends. Both are
 * empty where the matrix does not hold the file. */
struct edit_lines {
    uint32_t first;
    struct strings before, after;
};

struct edit_lines edit_lines(struct arena *arena, const struct matrix *matrix, struct edit edit);

#endif
