/* Rust finds nothing but by its name, or by a trait of its type. Only a macro may make an item act
 * on its own. */
#include "syntax/declaration_reader.h"
#include "syntax/dialect.h"

/* These register nothing. With `derive`, an item's other attributes are its helpers. */
#define PLAIN_ATTRIBUTES                                                                           \
    "inline|cold|must_use|deprecated|track_caller|cfg|cfg_attr|doc|allow|warn|deny|forbid|expect|" \
    "repr|non_exhaustive|macro_export|test|*::test|should_panic|ignore|rustfmt::*|clippy::*|"      \
    "async_trait|*::async_trait|instrument|*::instrument"
#define TYPES "struct_item|enum_item|union_item"

struct scope {
    struct ids types; /* that it defines */
    TSNode owner;     /* of an `impl` */
};

static void add_items(struct declaration_reader *reader, TSNode list, TSNode owner);

/* An import that no code names brings in a trait, or may. */
static void add_use(struct declaration_reader *reader, TSNode node, TSNode path, bool is_public)
{
    TSNode list = node_is(node, "scoped_use_list") ? node_field(node, "list") : node;
    if (node_is(list, "use_list")) {
        struct shared_head earlier = declaration_enter_head(reader, ts_node_start_byte(list));
        struct nodes children = declaration_children(reader, list);
        path = ts_node_eq(list, node) ? path : node_field(node, "path");
        for (size_t i = 0; i < children.count; i++)
            add_use(reader, children.items[i], path, is_public);
        declaration_leave_head(reader, earlier, ts_node_end_byte(node));
        return;
    }
    TSNode name = node_is(node, "use_as_clause") ? node_field(node, "alias")
                  : node_is(node, "self")        ? path
                                                 : node;
    name = node_is(name, "scoped_identifier") ? node_field(name, "name") : name;
    bool has_name = node_is(name, "identifier") && !declaration_text_is(reader, name, "_");
    struct draft_declaration *draft = declaration_add_import(reader,
                                                             !is_public ? DECLARATION_FOR_FILE
                                                             : has_name ? DECLARATION_NAMED
                                                                        : DECLARATION_FOR_ALL,
                                                             node);
    declaration_add_words(reader, &draft->it.names, has_name ? name : (TSNode){ 0 });
    draft->is_named_if_used = has_name;
}

static TSNode name_of_type(TSNode type)
{
    while (node_is(type, "generic_type|reference_type"))
        type = node_field(type, "type");
    return node_is(type, "type_identifier") ? type : (TSNode){ 0 };
}

/* A trait counts for all who name the type, which only holds for a type of one's own. */
static void add_trait_impl(struct declaration_reader *reader, TSNode item, struct scope scope)
{
    struct draft_declaration *draft = declaration_add(reader, DECLARATION_FOR_ALL, item);
    declaration_add_words(reader, &draft->it.names, name_of_type(node_field(item, "type")));
    if (draft->it.names.count && ids_within(draft->it.names, scope.types))
        draft->it.kind = DECLARATION_NAMED;
}

static void add_item(struct declaration_reader *reader, TSNode item, struct scope scope)
{
    TSNode body = node_field(item, "body");
    if (node_is(item, "function_item")) {
        declaration_add_function(reader, item, scope.owner);
    } else if (node_is(item, "use_declaration")) {
        TSNode argument = node_field(item, "argument");
        struct shared_head earlier = declaration_enter_head(reader, ts_node_start_byte(argument));
        add_use(reader, argument, (TSNode){ 0 },
                node_is(ts_node_child(item, 0), "visibility_modifier"));
        declaration_leave_head(reader, earlier, ts_node_end_byte(item));
    } else if (!ts_node_is_null(node_field(item, "trait"))) {
        add_trait_impl(reader, item, scope);
    } else if (node_is(item, "impl_item|mod_item") && !ts_node_is_null(body)) {
        struct shared_head earlier = declaration_enter_head(reader, ts_node_start_byte(body) + 1);
        add_items(reader, body, name_of_type(node_field(item, "type")));
        declaration_leave_head(reader, earlier, ts_node_end_byte(item));
    } else if (node_is(item, TYPES "|type_item|trait_item|const_item|static_item|mod_item|"
                                   "macro_definition")) {
        declaration_add_words(reader, &declaration_add(reader, DECLARATION_NAMED, item)->it.names,
                              node_field(item, "name"));
    } else {
        declaration_add(reader, DECLARATION_FOR_ALL, item);
    }
}

static void add_items(struct declaration_reader *reader, TSNode list, TSNode owner)
{
    struct nodes items = declaration_children(reader, list);
    struct scope scope = { .owner = owner };
    for (size_t i = 0; i < items.count; i++)
        if (node_is(items.items[i], TYPES))
            declaration_add_words(reader, &scope.types, node_field(items.items[i], "name"));
    ids_sort(&scope.types);
    bool acts = false, derives = false;
    for (size_t i = 0; i < items.count; i++) {
        TSNode item = items.items[i];
        if (node_is(item, "attribute_item")) {
            TSNode name = ts_node_named_child(ts_node_named_child(item, 0), 0);
            derives |= declaration_text_is(reader, name, "derive");
            acts |= !derives && !declaration_text_is(reader, name, PLAIN_ATTRIBUTES);
            continue;
        }
        if (acts)
            declaration_add(reader, DECLARATION_FOR_ALL, item);
        else
            add_item(reader, item, scope);
        acts = derives = false;
    }
}

void declare_rust(struct declaration_reader *reader)
{
    add_items(reader, reader->outline->root, (TSNode){ 0 });
}
