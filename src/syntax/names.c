#include "syntax/names.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "syntax/dialect.h"
#include "syntax/rust_items.h"

/* These name a function, and call none. */
#define DECLARATIONS                                                                               \
    "import_statement|import_from_statement|import_declaration|use_declaration|"                   \
    "function_declarator|method_elem|method_spec|function_signature_item|export_clause"
/* What a language or its standard library calls by itself. */
#define IMPLICIT_NAMES                                                                             \
    "__*__|main|init|TestMain|String|GoString|Error|Format|Unwrap|Is|As|Read*|Write*|Close|Flush|" \
    "Len|Less|Swap|Push|Pop|Marshal*|Unmarshal*|Scan|Value|ServeHTTP|fmt|drop|eq|ne|cmp|"          \
    "partial_cmp|next|next_back|size_hint|into_iter|from|from_*|try_from|deref*|as_ref|clone|"     \
    "default|hash|index*|source|*serialize|visit_*|add|sub|mul|div|rem|neg|not|*_assign|"          \
    "operator*|~*"

uint32_t name_number(const char *name, size_t size)
{
    return (uint32_t)hash_bytes(name, size, 0);
}

uint32_t name_of_module(const char *name, size_t size)
{
    return (uint32_t)hash_bytes(name, size, 1);
}

bool names_is_implicit(const char *name)
{
    return path_matches(IMPLICIT_NAMES, name);
}

void names_add_words(struct arena *arena, struct ids *names, const char *text, size_t size)
{
    for (size_t at = 0, end = 0; at < size; at = ++end) {
        while (end < size &&
               (isalnum((unsigned char)text[end]) || text[end] == '_' || text[end] & 0x80))
            end++;
        if (end > at)
            LIST_PUSH(arena, names, name_number(text + at, end - at));
    }
}

/* A decorator such as `@app.route` or `@show.register` hands the function to someone else. */
static bool is_registered(const struct outline *outline, const struct function_digest *function)
{
    const char *text = outline->source.data + function->start;
    for (; *text == '@'; text += strspn(text, "\n \t")) {
        const char *dot = memchr(text, '.', strcspn(text, "(\n"));
        if (dot && !text_starts_with(text, "@pytest.mark") &&
            !text_starts_with(text, "@functools") && !text_starts_with(dot, ".setter") &&
            !text_starts_with(dot, ".patch"))
            return true;
        text += strcspn(text, "\n");
    }
    return false;
}

static void name_function(struct arena *arena, const struct outline *outline,
                          const struct function_digest *function, struct function_names *names)
{
    const char *name = function->short_name;
    size_t owner_size = (size_t)(name - function->name);
    bool is_rust = text_equal(outline->language->name, "rust") && !function->is_test;
    TSNode node =
        ts_node_named_descendant_for_byte_range(outline->root, function->start, function->end);
    bool is_special = names_is_implicit(name) || (is_rust && rust_implements_trait(node));
    LIST_PUSH(arena, &names->called_by, name_number(name, strlen(name)));
    /* As in getattr(self, "visit_" + kind). */
    for (const char *at = name; !function->is_test && (at = strchr(at + 1, '_')) && at[1];)
        if (at > name + 1)
            LIST_PUSH(arena, &names->called_by, name_number(name, (size_t)(at + 1 - name)));
    names_add_words(arena, &names->mentions, function->name, owner_size);
    names_add_words(arena, &names->called_by, function->name, is_special ? owner_size : 0);
    bool is_script = text_equal(outline->language->name, "python") && text_equal(name, "main");
    names->is_implicit = (is_special && !owner_size && !is_script) ||
                         is_registered(outline, function) ||
                         (is_rust && rust_is_entry(arena, outline->source, node));
    names->is_open_method = text_equal(outline->language->name, "go") &&
                            node_is(node, "method_declaration") && isupper((unsigned char)*name);
    ids_sort(&names->called_by);
    ids_sort(&names->mentions);
}

/* As in `exports.total = total` and `module.exports = { total }`, which keep each name. */
static bool is_exported_name(const char *source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node), size = ts_node_end_byte(node) - start;
    if (text_equal(ts_node_type(node), "shorthand_property_identifier"))
        return text_starts_with(source + ts_node_start_byte(ts_node_parent(ts_node_parent(node))),
                                "module.exports = {");
    if (!text_equal(ts_node_type(node), "assignment_expression"))
        return false;
    const char *text = source + start, *end = text + size;
    text += text_starts_with(text, "module.") ? strlen("module.") : 0;
    if (!text_starts_with(text, "exports."))
        return false;
    const char *name = text + strlen("exports."), *value = name + strcspn(name, " =");
    size_t name_size = (size_t)(value - name);
    value += strspn(value, " =");
    return value + name_size == end && !memcmp(name, value, name_size);
}

static bool is_declaration(const struct outline *outline, TSNode node)
{
    const char *text = outline->source.data + ts_node_start_byte(node);
    size_t size = ts_node_end_byte(node) - ts_node_start_byte(node);
    if (text_in_list(DECLARATIONS, '|', ts_node_type(node)))
        return !memmem(text, size, " as ", strlen(" as "));
    if (is_exported_name(outline->source.data, node))
        return true;
    if (text_starts_with(text, "if __name__ == ")) /* a test that gets in there has a trace of it */
        return text_equal(ts_node_type(node), "if_statement") &&
               ts_node_named_child_count(node) == 2;
    /* A docstring, or a list of exports. */
    return text_equal(ts_node_type(node), "expression_statement") &&
           (text_starts_with(text, "__all__") ||
            text_equal(ts_node_type(ts_node_child(node, 0)), "string"));
}

static uint32_t number_of(const struct outline *outline, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return name_number(outline->source.data + start, ts_node_end_byte(node) - start);
}

/* A doctest is made from lines like these, or from a block of documentation. */
static struct ids names_in_examples(struct arena *arena, const char *source)
{
    static const char *const marks[] = { ">>> ", "... ",  "\"\"\">>> ", "///",
                                         "//!",  "#[doc", "#![doc" };
    struct ids names = { 0 };
    bool in_block = false;
    for (size_t size; *source; source += size + (source[size] == '\n')) {
        source += strspn(source, " \t");
        size = strcspn(source, "\n");
        in_block |= text_starts_with(source, "/**") || text_starts_with(source, "/*!");
        bool counts = in_block;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            counts |= text_starts_with(source, marks[i]);
        names_add_words(arena, &names, source, counts ? size : 0);
        in_block &= !memmem(source, size, "*/", strlen("*/"));
    }
    if (names.count) /* as the name of a module's own examples */
        names_add_words(arena, &names, "__doc__", strlen("__doc__"));
    ids_sort(&names);
    return names;
}

struct file_names names_of_file(struct arena *arena, const struct outline *outline,
                                const struct digest *digest)
{
    const struct function_digest *functions = digest->functions.items;
    struct file_names names = { .functions = ARENA_ARRAY(arena, struct function_names,
                                                         digest->functions.count) };
    TSTreeCursor cursor = ts_tree_cursor_new(outline->root);
    size_t next = 0;
    uint32_t assigned = 0, assignment_end = 0;
    for (bool more = true; more;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        const char *type = ts_node_type(node), *field = ts_tree_cursor_current_field_name(&cursor);
        uint32_t start = ts_node_start_byte(node);
        while (next < digest->functions.count && functions[next].end <= start)
            next++;
        bool inside = next < digest->functions.count && start >= functions[next].start;
        bool skipped =
            strstr(type, "comment") ||
            /* After `use Step::*`, a function need not name that type again. */
            (is_declaration(outline, node) && !(inside && text_equal(type, "use_declaration"))) ||
            (text_equal(field, "name") &&
             text_in_list(inside ? "keyword_argument" : "keyword_argument|class_definition", '|',
                          ts_node_type(ts_node_parent(node))));
        if (text_equal(type, "assignment") && !ts_node_start_point(node).column) {
            assigned = number_of(outline, ts_node_child(node, 0));
            assignment_end = ts_node_end_byte(node);
        }
        if (!skipped && ts_tree_cursor_goto_first_child(&cursor))
            continue;
        struct ids *mentions = inside ? &names.functions[next].mentions : &names.mentions;
        size_t kept = mentions->count, first = kept;
        if (!skipped && ts_node_is_named(node))
            names_add_words(arena, mentions, outline->source.data + start,
                            ts_node_end_byte(node) - start);
        /* After `total = cached(cart.total)`, whoever calls the result says "total" too. */
        for (size_t i = first; i < mentions->count; i++)
            if (start >= assignment_end || mentions->items[i] != assigned)
                mentions->items[kept++] = mentions->items[i];
        mentions->count = kept;
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    ids_sort(&names.mentions);
    if (outline->language->declare)
        names.examples = names_in_examples(arena, outline->source.data);
    for (size_t i = 0; i < digest->functions.count; i++)
        name_function(arena, outline, &functions[i], &names.functions[i]);
    return names;
}
