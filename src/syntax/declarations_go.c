/* Go finds nothing in a package but by its name. Only a variable's first value may act on its own,
 * and only a method may be called by a library. */
#include "syntax/declaration_reader.h"
#include "syntax/dialect.h"

/* These make a value, and do nothing else. */
#define PURE_CALLS                                                                                 \
    "errors.New|fmt.Errorf|fmt.Sprintf|regexp.MustCompile|reflect.Type*|time.Duration|big.NewInt|" \
    "strings.*|make|new|len|string|byte|rune|int|int[0-9]*|uint|uint[0-9]*|float[0-9]*|([*]*)"

/* These find methods that they do not name. */
#define METHOD_LISTS "NumMethod MethodByName"

static bool has_effect(const struct declaration_reader *reader, TSNode node)
{
    if (node_is(node, "func_literal"))
        return false;
    if (node_is(node, "call_expression") &&
        !declaration_text_is(reader, node_field(node, "function"), PURE_CALLS))
        return true;
    struct nodes children = declaration_children(reader, node);
    for (size_t i = 0; i < children.count; i++)
        if (has_effect(reader, children.items[i]))
            return true;
    return false;
}

/* Adds the names that a spec, or each spec of a group, declares. */
static void add_names(struct declaration_reader *reader, struct ids *names, TSNode node)
{
    struct nodes children = declaration_children(reader, node);
    bool is_spec = node_is(node, "const_spec|var_spec|type_spec|type_alias");
    for (size_t i = 0; i < children.count; i++) {
        TSNode child = children.items[i];
        if (!is_spec)
            add_names(reader, names, child);
        else if ((!i || node_is(child, "identifier")) && !declaration_text_is(reader, child, "_"))
            declaration_add_words(reader, names, child);
    }
}

/* A package's name need not be the last word of its path, as in "gopkg.in/yaml.v3". */
static void add_import(struct declaration_reader *reader, TSNode spec)
{
    TSNode alias = node_field(spec, "name"), path = node_field(spec, "path");
    struct draft_declaration *draft = declaration_add_import(reader, DECLARATION_FOR_ALL, spec);
    draft->it.mentions.count = 0;
    declaration_add_words(reader, &draft->it.names, ts_node_is_null(alias) ? path : alias);
    draft->is_named_if_used =
        !declaration_text_is(reader, alias, "_|.") && !declaration_text_is(reader, path, "\"C\"");
}

static TSNode first_of_type(const struct declaration_reader *reader, TSNode node, const char *type)
{
    struct nodes children = declaration_children(reader, node);
    TSNode found = node_is(node, type) ? node : (TSNode){ 0 };
    for (size_t i = 0; i < children.count && ts_node_is_null(found); i++)
        found = first_of_type(reader, children.items[i], type);
    return found;
}

static void add(struct declaration_reader *reader, TSNode node)
{
    if (node_is(node, "import_declaration|import_spec_list|var_declaration|var_spec_list|"
                      "type_declaration")) {
        struct nodes specs = declaration_children(reader, node);
        uint32_t end = ts_node_end_byte(node);
        bool is_bare = node_is(ts_node_child(node, 0), "import|var|type");
        struct shared_head earlier =
            declaration_enter_head(reader, is_bare ? ts_node_end_byte(ts_node_child(node, 0)) : 0);
        reader->head.words.count = 0;
        for (size_t i = 0; i < specs.count; i++)
            add(reader, specs.items[i]);
        declaration_leave_head(reader, earlier, end);
    } else if (node_is(node, "import_spec")) {
        add_import(reader, node);
    } else if (node_is(node, "function_declaration|method_declaration")) {
        TSNode receiver = node_field(node, "receiver");
        declaration_add_function(reader, node, first_of_type(reader, receiver, "type_identifier"));
        declaration_add_names(reader, ts_node_is_null(receiver) ? "" : METHOD_LISTS);
    } else if (node_is(node, "const_declaration|var_spec|type_spec|type_alias")) {
        bool acts = node_is(node, "var_spec") && has_effect(reader, node);
        add_names(reader,
                  &declaration_add(reader, acts ? DECLARATION_FOR_ALL : DECLARATION_NAMED, node)
                       ->it.names,
                  node);
    } else {
        declaration_add(
            reader, node_is(node, "package_clause") ? DECLARATION_FOR_FILE : DECLARATION_FOR_ALL,
            node);
    }
}

void declare_go(struct declaration_reader *reader)
{
    struct nodes nodes = declaration_children(reader, reader->outline->root);
    for (size_t i = 0; i < nodes.count; i++)
        add(reader, nodes.items[i]);
}
