/* page.h: the switch. It is a file that killrate and every process of a switched build map into
 * memory. They find it through KILLRATE_SWITCH, in their own environment or in the one that an
 * ancestor started with, so a test that clears its environment turns nothing off. */
#ifndef KILLRATE_COMPILED_PAGE_H
#define KILLRATE_COMPILED_PAGE_H

#include "base/error.h"
#include "base/map.h"

/* The adapters read this as an array of 32-bit words. */
struct page_words {
    uint32_t mutant, counter; /* the active one; NOT_FOUND for none */
    uint32_t process;         /* the first that mapped it */
    uint32_t visits[];        /* for each counter */
};

struct page {
    struct page_words *words;
    size_t counters;
    const char *setting; /* for the environment */
};

bool page_open(struct arena *arena, const char *path, size_t counters, struct page *page,
               struct error *err);
/* Fine on one that is all zero. */
void page_close(struct page *page);
/* Turns on one mutant, or none. */
void page_set(struct page *page, uint32_t mutant, uint32_t counter);
/* Turns every mutant off, and starts counting from zero. */
void page_reset(struct page *page);
uint32_t *page_copy_visits(struct arena *arena, const struct page *page);
/* The CPU time of the process that mapped it first; 0 if that is not known. */
double page_cpu_ms(const struct page *page);

#endif
