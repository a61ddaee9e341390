/* heat_map.h: the matrix at the size of a picture. */
#ifndef KILLRATE_REPORT_HEAT_MAP_H
#define KILLRATE_REPORT_HEAT_MAP_H

#include "analysis/similarity.h"

struct heat_map {
    struct similarity similarity;
    size_t tests_per_row, mutants_per_column;
    /* A character for each column: '0' no catch, '1' to '8' up to that many eighths, '9' all;
     * '?' no catch, and a cell that is unknown. */
    struct strings rows;
};

struct heat_map heat_map_new(struct arena *arena, const struct ranking *ranking);

#endif
