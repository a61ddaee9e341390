/* What Python code takes as a value. With a module, as in `getattr(settings, name)`, it may get at
 * all of its declarations without naming any. A function it may compile, and never enter. */
#include <string.h>

#include "syntax/declaration_reader.h"
#include "syntax/dialect.h"
#include "syntax/query.h"

/* These give the module that their argument names. */
#define IMPORTERS                                                                                  \
    "*import_module|__import__|*importorskip|sys.modules|sys.modules.get|*getmodule|*DocTestSuite"
#define IMPORTS "import_statement|import_from_statement"
#define OWN_MODULE "globals|eval|exec|*testmod"

struct module_reader {
    struct declaration_reader *reader;
    struct map imported;  /* from each name that an import binds, to the module's that it may be */
    struct ids wildcards; /* the modules of `from x import *` */
    uint32_t own;
};

static const char *text_of(const struct module_reader *modules, TSNode node)
{
    return node_text(modules->reader->arena, modules->reader->outline->source, node);
}

static uint32_t last_module(const char *dotted)
{
    const char *name = strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted;
    return name_of_module(name, strcspn(name, "\"'"));
}

static void note_import(struct module_reader *modules, TSNode statement)
{
    struct arena *arena = modules->reader->arena;
    struct nodes items = declaration_children(modules->reader, statement);
    for (size_t i = node_is(statement, "import_from_statement"); i < items.count; i++) {
        TSNode item = items.items[i], alias = node_field(item, "alias");
        const char *text = text_of(modules, item),
                   *top = arena_copy(arena, text, strcspn(text, "."));
        if (node_is(item, "wildcard_import"))
            LIST_PUSH(arena, &modules->wildcards, last_module(text_of(modules, items.items[0])));
        else if (ts_node_is_null(alias))
            map_put(arena, &modules->imported, top, last_module(top));
        else
            map_put(arena, &modules->imported, text_of(modules, alias),
                    last_module(text_of(modules, node_field(item, "name"))));
    }
}

static void mention(struct module_reader *modules, TSNode node, uint32_t module)
{
    struct declaration_reader *reader = modules->reader;
    uint32_t f = digest_function_around(reader->digest, ts_node_start_point(node).row + 1);
    uint32_t place = declarations_at(&reader->result, reader->digest, ts_node_start_byte(node));
    if (f != NOT_FOUND)
        ids_insert(reader->arena, &reader->result.functions[f].modules, module);
    if (place != NOT_FOUND) {
        struct declaration *it = &reader->drafts.items[place].it;
        LIST_PUSH(reader->arena, f == NOT_FOUND ? &it->mentions : &it->head_mentions, module);
    }
}

static bool is_plain_string(TSNode node)
{
    return node_is(node, "string") && ts_node_named_child_count(node) == 3 &&
           node_is(ts_node_named_child(node, 1), "string_content");
}

static uint32_t module_named_by(const struct module_reader *modules, TSNode argument)
{
    argument = node_is(argument, "argument_list") ? ts_node_named_child(argument, 0) : argument;
    return is_plain_string(argument)
               ? last_module(text_of(modules, ts_node_named_child(argument, 1)))
           : declaration_text_is(modules->reader, argument, "__name__") ? modules->own
                                                                        : name_of_module("", 0);
}

/* `arguments` are those of a call of it, or an index. */
static void note_call(struct module_reader *modules, TSNode callee, TSNode arguments)
{
    const char *text = text_of(modules, callee);
    if (text_fits_any(IMPORTERS, text))
        mention(modules, callee, module_named_by(modules, arguments));
    if (text_fits_any(OWN_MODULE, text))
        mention(modules, callee, modules->own);
}

/* `is_taken` is false where only a part of it is wanted, or it is called. */
static void note_value(struct module_reader *modules, TSNode node, bool is_taken)
{
    struct arena *arena = modules->reader->arena;
    char *dotted = node_text(arena, modules->reader->outline->source, node);
    char *special = strstr(dotted, ".__");
    if (special && text_fits_any(".__dict__*|.__all__*|.__dir__*|.__getattr*", special))
        *special = '\0';
    else if (!is_taken)
        return;
    uint32_t top = map_get(&modules->imported, arena_copy(arena, dotted, strcspn(dotted, ".")));
    if (top != NOT_FOUND)
        mention(modules, node, strchr(dotted, '.') ? last_module(dotted) : top);
}

static void read_node(struct module_reader *modules, TSNode node, bool is_taken)
{
    if (node_is(node, IMPORTS)) {
        note_import(modules, node);
        return;
    }
    TSNode top = node;
    struct ids *values = &modules->reader->result.values;
    for (; node_is(top, "attribute"); top = node_field(top, "object"))
        if (is_taken || !ts_node_eq(top, node))
            declaration_add_words(modules->reader, values, node_field(top, "attribute"));
    if (node_is(top, "identifier")) {
        if (is_taken || !ts_node_eq(top, node))
            declaration_add_words(modules->reader, values, top);
        note_value(modules, node, is_taken);
        return;
    }
    struct nodes children = declaration_children(modules->reader, top);
    bool is_call = node_is(top, "call|subscript"), is_list = node_is(top, "argument_list");
    if (is_call && children.count > 1)
        note_call(modules, children.items[0], children.items[1]);
    for (size_t i = node_is(top, "keyword_argument|function_definition"); i < children.count; i++) {
        /* As in `patch.object(shop, "TAX")`. */
        bool is_for_one_name =
            is_list && i + 1 < children.count && is_plain_string(children.items[i + 1]);
        read_node(modules, children.items[i], !(is_call && !i) && !is_for_one_name);
    }
}

void declare_python_values(struct declaration_reader *reader)
{
    struct arena *arena = reader->arena;
    struct module_reader modules = { .reader = reader,
                                     .own = name_of_module(reader->path, strlen(reader->path)) };
    struct nodes statements = declaration_children(reader, reader->outline->root);
    for (size_t i = 0; i < statements.count; i++) /* a function may stand above what it uses */
        if (node_is(statements.items[i], IMPORTS))
            note_import(&modules, statements.items[i]);
    read_node(&modules, reader->outline->root, true);
    struct declaration *module = &declaration_start(reader, DECLARATION_MODULE)->it;
    module->mentions = ids_copy(arena, reader->names->examples);
    ids_extend(arena, &module->mentions, modules.wildcards);
    LIST_PUSH(arena, &module->names, modules.own);
    LIST_PUSH(arena, &module->names, name_of_module("", 0));
    struct strings parts = text_split(arena, reader->path, '/');
    for (size_t i = 0; i < parts.count; i++)
        LIST_PUSH(arena, &module->names,
                  name_of_module(parts.items[i], strcspn(parts.items[i], ".")));
}
