/* xml_tree.h: a small XML document as a tree of names and texts, without attributes. */
#ifndef KILLRATE_FORMATS_XML_TREE_H
#define KILLRATE_FORMATS_XML_TREE_H

#include "base/error.h"
#include "base/text.h"

struct element {
    const char *name;
    char *text; /* trimmed; that before its first child */
    struct element *parent;
    LIST_OF(struct element *) children;
};

/* The roots are the children of `document`. `name` stands for it in errors. */
bool xml_tree_read(struct arena *arena, const char *name, struct bytes xml,
                   struct element *document, struct error *err);
/* These give an element without a name if there is none. */
const struct element *xml_child(const struct element *element, const char *name);
/* The first child whose own child `key` has that text. */
const struct element *xml_child_with(const struct element *list, const char *key, const char *text);

#endif
