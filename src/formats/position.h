/* position.h: between byte offsets and the positions of JavaScript tools: lines from 1, and columns
 * from 1 in UTF-16 units. */
#ifndef KILLRATE_FORMATS_POSITION_H
#define KILLRATE_FORMATS_POSITION_H

#include "base/ids.h"
#include "base/text.h"

struct position {
    uint32_t line, column;
};

struct line_index {
    struct bytes text;
    struct ids starts;
};

struct line_index line_index_new(struct arena *arena, struct bytes text);
/* Each keeps within the text, whatever it is given. */
struct position position_at(const struct line_index *index, uint32_t offset);
uint32_t position_offset(const struct line_index *index, struct position position);

#endif
