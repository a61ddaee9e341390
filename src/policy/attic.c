#include "policy/attic.h"

#include <string.h>

#include "base/buffer.h"
#include "base/project.h"
#include "syntax/dialect.h"
#include "syntax/syntax.h"

/* A statement at the top of the module. */
struct statement {
    TSNode node;
    struct strings binds, uses;
    bool needed;
};

struct module {
    struct arena *arena;
    struct bytes source;
    LIST_OF(struct statement) statements;
};

static bool is_a(TSNode node, const char *types)
{
    return !ts_node_is_null(node) && text_in_list(types, '|', ts_node_type(node));
}

static const char *text_of(const struct module *module, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(module->arena, module->source.data + start, ts_node_end_byte(node) - start);
}

static void find_uses(const struct module *module, TSNode node, struct strings *names)
{
    if (is_a(node, "identifier"))
        LIST_PUSH(module->arena, names, text_of(module, node));
    TSNode label = node_field(node, is_a(node, "attribute") ? "attribute" : "name");
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
        TSNode child = ts_node_named_child(node, i);
        if (!is_a(node, "attribute|keyword_argument") || !ts_node_eq(child, label))
            find_uses(module, child, names);
    }
}

static void find_bindings(const struct module *module, TSNode node, struct strings *names)
{
    if (is_a(node, "function_definition|class_definition|aliased_import")) {
        find_uses(module, node_field(node, is_a(node, "aliased_import") ? "alias" : "name"), names);
        return;
    }
    if (is_a(node, "dotted_name") || is_a(node, "as_pattern_target")) {
        find_uses(module, is_a(node, "dotted_name") ? ts_node_named_child(node, 0) : node, names);
        return;
    }
    if (is_a(node, "wildcard_import|future_import_statement"))
        LIST_PUSH(module->arena, names, "*");
    if (is_a(node, "assignment|augmented_assignment|for_statement|type_alias_statement"))
        find_uses(module, ts_node_named_child(node, 0), names);
    for (uint32_t i = is_a(node, "import_from_statement"); i < ts_node_named_child_count(node); i++)
        find_bindings(module, ts_node_named_child(node, i), names);
}

static void list_statements(struct module *module, TSNode root)
{
    for (uint32_t i = 0; i < ts_node_named_child_count(root); i++) {
        struct statement statement = { .node = ts_node_named_child(root, i) };
        find_uses(module, statement.node, &statement.uses);
        if (!is_a(statement.node, "if_statement") || !strings_contain(statement.uses, "__name__"))
            find_bindings(module, statement.node, &statement.binds);
        /* A call such as TABLE.update(...) shapes what it starts with, and sys.path all imports. */
        if (is_a(statement.node, "expression_statement") && !statement.binds.count &&
            statement.uses.count)
            LIST_PUSH(module->arena, &statement.binds,
                      text_starts_with(text_of(module, statement.node), "sys.path")
                          ? "*"
                          : statement.uses.items[0]);
        LIST_PUSH(module->arena, &module->statements, statement);
    }
}

static bool is_import(TSNode node)
{
    return is_a(node, "import_statement|import_from_statement|future_import_statement");
}

static void need(struct module *module, const char *name)
{
    for (size_t i = 0; i < module->statements.count; i++) {
        struct statement *statement = &module->statements.items[i];
        if (statement->needed || !strings_contain(statement->binds, name))
            continue;
        statement->needed = true;
        for (size_t k = 0; k < statement->uses.count && !is_import(statement->node); k++)
            need(module, statement->uses.items[k]);
    }
}

static bool declares_encoding(const struct module *module, TSNode node)
{
    return is_a(node, "comment") && ts_node_start_point(node).row < 2 &&
           (strstr(text_of(module, node), "coding:") || strstr(text_of(module, node), "coding="));
}

/* Where the statement starts, with the comments straight above it. */
static size_t start_with_comments(const struct module *module, size_t place)
{
    TSNode first = module->statements.items[place].node;
    while (place--) {
        TSNode above = module->statements.items[place].node;
        TSPoint point = ts_node_start_point(above);
        if (!is_a(above, "comment") || point.column || declares_encoding(module, above) ||
            text_starts_with(text_of(module, above), "#!") ||
            point.row + 1 != ts_node_start_point(first).row)
            break;
        first = above;
    }
    return ts_node_start_byte(first);
}

static struct bytes finish(struct buffer *text, struct arena *arena)
{
    size_t size = text->size;
    return (struct bytes){ buffer_finish(text, arena), size };
}

static struct bytes write_module(const struct module *module, size_t place, size_t start,
                                 size_t end)
{
    const char *source = module->source.data, *newline = strstr(source, "\r\n") ? "\r\n" : "\n";
    struct buffer text = { 0 };
    bool after_definition = false;
    for (size_t i = 0; i < module->statements.count; i++) {
        TSNode node = module->statements.items[i].node;
        if (!module->statements.items[i].needed && !declares_encoding(module, node))
            continue;
        bool definition = is_a(node, "function_definition|class_definition|decorated_definition");
        if (text.size && (definition || after_definition))
            buffer_printf(&text, "%s%s", newline, newline);
        after_definition = definition;
        size_t from = i == place ? start : ts_node_start_byte(node);
        size_t to = i == place ? end : ts_node_end_byte(node);
        buffer_add(&text, source + from, to - from - (source[to - 1] == '\r'));
        buffer_add_text(&text, newline);
    }
    return finish(&text, module->arena);
}

/* The blank lines after it go with it; for the last statement, those before it. */
static struct bytes cut_out(const struct module *module, size_t start, size_t end)
{
    const char *source = module->source.data;
    size_t next = end + strspn(source + end, " \t\r\n");
    if (next == module->source.size) {
        while (start && strchr(" \t\r\n", source[start - 1]))
            start--;
        start += start && source[start] ? strcspn(source + start, "\n") + 1 : 0;
    }
    while (next < module->source.size && next > end && source[next - 1] != '\n')
        next--;
    struct buffer text = { 0 };
    buffer_add(&text, source, start);
    buffer_add(&text, source + next, module->source.size - next);
    return finish(&text, module->arena);
}

static void move_out(struct module *module, const char *property, struct attic_move *move)
{
    size_t mentions = 0, place = 0;
    for (size_t i = 0; i < module->statements.count; i++)
        if (strings_contain(module->statements.items[i].uses, property)) {
            mentions++;
            place = i;
        }
    move->result = mentions ? ATTIC_BOUND : ATTIC_ABSENT;
    if (mentions != 1)
        return;
    const struct statement *own = &module->statements.items[place];
    if (!is_a(own->node, "function_definition|decorated_definition") ||
        !strings_contain(own->binds, property))
        return;
    need(module, "*");
    need(module, property);
    size_t start = start_with_comments(module, place), end = ts_node_end_byte(own->node);
    end += strcspn(module->source.data + end, "\r\n");
    *move = (struct attic_move){ ATTIC_MOVED, cut_out(module, start, end),
                                 write_module(module, place, start, end) };
}

bool attic_move(struct arena *arena, struct bytes source, const char *property,
                struct attic_move *move, struct error *err)
{
    struct syntax *syntax = syntax_open();
    struct module module = { .arena = arena, .source = source };
    const struct outline *outline;
    *move = (struct attic_move){ .result = ATTIC_BOUND };
    bool ok = syntax_parse(syntax, language_of(BENCH_PROPERTIES, NULL), source, &outline, err);
    if (ok && !ts_node_has_error(outline->root)) {
        list_statements(&module, outline->root);
        move_out(&module, property, move);
    }
    syntax_close(syntax);
    return ok;
}
