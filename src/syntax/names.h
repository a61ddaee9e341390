/* names.h: the names by which one function may come to call another. A word in a string counts, as
 * for getattr. No I/O. */
#ifndef KILLRATE_SYNTAX_NAMES_H
#define KILLRATE_SYNTAX_NAMES_H

#include "syntax/digest.h"

/* Each name is a number, from name_number. Lists are sorted. */
struct function_names {
    struct ids mentions;
    struct ids called_by; /* mentioning one of these may call it */
    bool is_implicit;     /* it may be called though nothing names it */
    bool is_open_method;  /* a library may call it, through an interface or by reflection */
};

struct file_names {
    struct ids mentions;              /* outside functions, apart from imports and declarations */
    struct ids examples;              /* the words in the examples of its documentation */
    struct function_names *functions; /* as in the digest */
};

uint32_t name_number(const char *name, size_t size);
/* The number that stands for all of a module, or of the modules in a folder, of that name. With no
 * letters, it stands for every module. */
uint32_t name_of_module(const char *name, size_t size);
/* Whether a language or its standard library calls a function of that name by itself. */
bool names_is_implicit(const char *name);
/* Adds the number of each word. */
void names_add_words(struct arena *arena, struct ids *names, const char *text, size_t size);
struct file_names names_of_file(struct arena *arena, const struct outline *outline,
                                const struct digest *digest);

#endif
