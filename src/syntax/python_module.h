/* python_module.h: what the top-level statements of a Python module define, import and use. No I/O.
 */
#ifndef KILLRATE_SYNTAX_PYTHON_MODULE_H
#define KILLRATE_SYNTAX_PYTHON_MODULE_H

#include "base/error.h"
#include "base/text.h"

#define PYTHON_CALL "()"
#define PYTHON_VALUE "[]"

struct syntax;

struct python_import {
    const char *path;   /* "a.b" for both `import a.b` and `from a import b` */
    const char *alias;  /* the name that it binds; NULL for `*` and for import_module("a.b") */
    const char *target; /* what the alias stands for: "a" after `import a.b` */
};

/* A name and what follows it: `a.b(x).c` has the parts a, b, PYTHON_CALL and c. A subscript, or a
 * start that is no name, is PYTHON_VALUE. `getattr(a, "b")` reads as `a.b`. */
struct python_use {
    struct strings parts;
    const char *assigned_to; /* the variable that takes its value, or NULL */
    bool stored;             /* it is assigned to */
};

enum python_kind { PYTHON_IMPORT, PYTHON_FUNCTION, PYTHON_CLASS, PYTHON_OTHER };

struct python_statement {
    enum python_kind kind;
    const char *text; /* with its decorators, without the last line end */
    const char *name; /* of a function or class */
    bool broken;      /* it does not parse; nothing below is known */
    bool asynchronous;
    struct strings parameters; /* one that is not a bare or annotated name is "" */
    struct strings binds;      /* names of the module */
    struct strings locals;     /* names within its functions, classes and comprehensions */
    struct strings defines;    /* every function and class in it, however deep */
    struct strings raises;     /* what it raises, outside inner functions */
    size_t asserts;            /* assert statements, and raises of AssertionError */
    LIST_OF(struct python_import) imports;
    LIST_OF(struct python_use) uses;
};

struct python_module {
    struct python_statement *items;
    size_t count, capacity;
};

/* An import of several names becomes a statement for each. What does not parse, prose included,
 * spoils only its own statement. `text` has LF line ends. */
bool python_module_read(struct arena *arena, struct syntax *syntax, const char *text,
                        struct python_module *module, struct error *err);

#endif
