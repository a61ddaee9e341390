#include "formats/xml_tree.h"

#include "formats/xml.h"

struct reader {
    struct arena *arena;
    struct element *open;
};

static void on_open(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct reader *reader = context;
    struct element *element = ARENA_NEW(reader->arena, struct element);
    *element = (struct element){ .name = arena_strdup(reader->arena, name),
                                 .text = arena_strdup(reader->arena, ""),
                                 .parent = reader->open };
    LIST_PUSH(reader->arena, &reader->open->children, element);
    reader->open = element;
}

static void on_text(void *context, const char *text, size_t size)
{
    struct reader *reader = context;
    if (!reader->open->children.count)
        reader->open->text =
            arena_printf(reader->arena, "%s%.*s", reader->open->text, (int)size, text);
}

static void on_close(void *context, const char *name)
{
    (void)name;
    struct reader *reader = context;
    reader->open->text = text_trim(reader->open->text);
    reader->open = reader->open->parent;
}

bool xml_tree_read(struct arena *arena, const char *name, struct bytes xml,
                   struct element *document, struct error *err)
{
    *document = (struct element){ .name = "", .text = "" };
    struct reader reader = { arena, document };
    struct xml *stream =
        xml_open(name, (struct xml_handlers){ on_open, on_close, on_text, &reader });
    xml_feed(stream, xml.data, xml.size);
    return xml_close(stream, err);
}

const struct element *xml_child(const struct element *element, const char *name)
{
    static const struct element none = { .name = "", .text = "" };
    for (size_t i = 0; i < element->children.count; i++)
        if (text_equal(element->children.items[i]->name, name))
            return element->children.items[i];
    return &none;
}

const struct element *xml_child_with(const struct element *list, const char *key, const char *text)
{
    for (size_t i = 0; i < list->children.count; i++)
        if (text_equal(xml_child(list->children.items[i], key)->text, text))
            return list->children.items[i];
    return xml_child(list, "");
}
