/* xml.h: reads XML as a stream, the way test tools write it: in any encoding that the decoder
 * takes, with several root elements, and with control characters, which become '?'. It refuses
 * entity declarations, deep nesting and huge tags. */
#ifndef KILLRATE_FORMATS_XML_H
#define KILLRATE_FORMATS_XML_H

#include "base/error.h"
#include "base/text.h"

enum { XML_DEPTH_LIMIT = 256, XML_TAG_LIMIT_BYTES = 16 << 20 };

/* Names come without their namespace prefix. `attributes` is name, value, name, ..., NULL. */
struct xml_handlers {
    void (*open)(void *context, const char *name, const char **attributes);
    void (*close)(void *context, const char *name);
    void (*text)(void *context, const char *text, size_t size);
    void *context;
};

struct xml;

/* `name` stands for the document in errors, and is borrowed. */
struct xml *xml_open(const char *name, struct xml_handlers handlers);
/* Takes a `struct xml`. False once the document is known to be malformed. */
bool xml_feed(void *xml, const char *bytes, size_t size);
/* Frees it. Fails with the name, line and cause if the document is malformed, empty or cut off. */
bool xml_close(struct xml *xml, struct error *err);

/* For handlers. */
size_t xml_line(const struct xml *xml);
/* Stops the reading. xml_close gives the cause, with the current line. */
void xml_refuse(struct xml *xml, const char *cause);
/* NULL if it is absent. */
const char *xml_attribute(const char **attributes, const char *name);

#endif
