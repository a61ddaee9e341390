#include "syntax/test_definitions.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "syntax/dialect.h"

#define SCRIPT_TESTS "it|test|specify|fit|xit"
#define SCRIPT_GROUPS "describe|suite|context|fdescribe|xdescribe"
#define GTEST_MACROS "TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P"
#define CATCH_MACROS "*TEST_CASE*|SCENARIO*"

struct search {
    struct arena *arena;
    const struct outline *outline;
    const struct test_spelling *spelling;
    struct test_definitions found;
    struct strings groups; /* around the node at hand */
};

/* How the runners of some languages make an id. The last two are patterns. */
struct test_spelling {
    const char *languages;
    void (*find)(struct search *search, TSNode node);
    const char *before;  /* what stands before each name; an id is given a newline at its start */
    const char *endings; /* what may follow the last, divided by '|' */
};

static const char *text_of(const struct search *search, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(search->arena, search->outline->source.data + start,
                      ts_node_end_byte(node) - start);
}

static void add(struct search *search, uint32_t first_line, uint32_t last_line, const char *name)
{
    const char *before = search->spelling->before;
    const char *groups = strings_join(search->arena, search->groups, before);
    LIST_PUSH(search->arena, &search->found,
              (struct test_definition){
                  first_line, last_line, arena_printf(search->arena, "*%s%s", before, name),
                  arena_printf(search->arena, "*%s%s%s", groups, before, name), search->spelling });
}

static void add_nodes(struct search *search, TSNode first, TSNode last, const char *name)
{
    add(search, ts_node_start_point(first).row + 1, ts_node_end_point(last).row + 1, name);
}

/* A function whose name says so, or a Java method with an annotation that does. */
static void find_functions(struct search *search, TSNode root)
{
    (void)root;
    for (size_t i = 0; i < search->outline->functions.count; i++) {
        const struct function *function = &search->outline->functions.items[i];
        const char *head = arena_copy(search->arena, search->outline->source.data + function->start,
                                      function->body_start - function->start);
        search->groups = text_split(search->arena, function->name, '.');
        const char *name = search->groups.items[--search->groups.count];
        if (function->outermost && (text_starts_with(name, "test") ||
                                    text_matches(head, "@[A-Za-z.]*(Test|Theory|Property)")))
            add(search, function->first_line, function->last_line, name);
    }
}

/* The pattern for the text of a title. What a runner fills in or tidies stands for anything. */
static const char *pattern_of(struct arena *arena, const char *text)
{
    struct buffer pattern = { 0 };
    while (*text) {
        size_t spaces = strspn(text, " \t\r\n");
        if (spaces > 1 || (strchr("%$", *text) && text[1] && text[1] != ' ')) {
            buffer_add_char(&pattern, '*');
            text += spaces ? spaces : strcspn(text, " ");
            continue;
        }
        buffer_add_text(&pattern, strchr("*?[\\", *text) ? "\\" : "");
        buffer_add_char(&pattern, *text++);
    }
    return buffer_finish(&pattern, arena);
}

static const char *title_pattern(const struct search *search, TSNode node)
{
    if (node_is(node, "string_fragment|string_content"))
        return pattern_of(search->arena, text_of(search, node));
    if (!node_is(node,
                 "string|template_string|binary_expression|string_literal|concatenated_string"))
        return "*";
    struct strings parts = { 0 };
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++)
        LIST_PUSH(search->arena, &parts, title_pattern(search, ts_node_named_child(node, i)));
    return strings_join(search->arena, parts, "");
}

static void find_below(struct search *search, TSNode node)
{
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        search->spelling->find(search, ts_tree_cursor_current_node(&cursor));
    ts_tree_cursor_delete(&cursor);
}

/* it("title", ...), also after a chain such as it.only or it.each(cases). */
static void find_calls(struct search *search, TSNode node)
{
    TSNode arguments = node_field(node, "arguments"), callee = node;
    if (!node_is(node, "call_expression") || !node_is(arguments, "arguments") ||
        ts_node_named_child_count(arguments) < 2) {
        find_below(search, node);
        return;
    }
    while (node_is(callee, "call_expression|member_expression"))
        callee = ts_node_named_child(callee, 0);
    const char *name = node_is(callee, "identifier") ? text_of(search, callee) : "";
    const char *title = title_pattern(search, ts_node_named_child(arguments, 0));
    size_t depth = search->groups.count;
    if (text_in_list(SCRIPT_TESTS, '|', name))
        add_nodes(search, node, node, title);
    if (text_in_list(SCRIPT_GROUPS, '|', name))
        LIST_PUSH(search->arena, &search->groups, title);
    find_below(search, node);
    search->groups.count = depth;
}

/* To the parser, TEST(Suite, Name) { } is a function. The number of a type may follow the suite. */
static void add_gtest(struct search *search, TSNode function)
{
    TSNode head = node_field(function, "declarator"), words = node_field(head, "parameters");
    if (!node_is(head, "function_declarator") || ts_node_named_child_count(words) != 2 ||
        !text_in_list(GTEST_MACROS, '|', text_of(search, node_field(head, "declarator"))))
        return;
    const char *suite = text_of(search, ts_node_named_child(words, 0));
    const char *name = text_of(search, ts_node_named_child(words, 1));
    add_nodes(search, function, function, arena_printf(search->arena, "%s.%s", suite, name));
    add_nodes(search, function, function, arena_printf(search->arena, "%s/*.%s", suite, name));
}

/* TEST_CASE("name") { } is a call, and then a block. */
static void add_catch(struct search *search, TSNode statement)
{
    TSNode call = ts_node_named_child(statement, 0), body = ts_node_next_named_sibling(statement);
    if (!node_is(call, "call_expression") || !node_is(body, "compound_statement"))
        return;
    const char *macro = text_of(search, node_field(call, "function"));
    TSNode title = ts_node_named_child(node_field(call, "arguments"), 0);
    while (!ts_node_is_null(title) && !node_is(title, "string_literal|concatenated_string"))
        title = ts_node_next_named_sibling(title);
    if (text_fits_any(CATCH_MACROS, macro) && !ts_node_is_null(title))
        add_nodes(search, statement, body,
                  arena_printf(search->arena, "%s%s", *macro == 'S' ? "Scenario: " : "",
                               title_pattern(search, title)));
}

static void find_macros(struct search *search, TSNode node)
{
    if (node_is(node, "function_definition"))
        add_gtest(search, node);
    else if (node_is(node, "expression_statement"))
        add_catch(search, node);
    else
        find_below(search, node);
}

static const struct test_spelling spellings[] = {
    { "python", find_functions, "*[:.]", "|\\[*" },
    { "java", find_functions, "[$#]", "|(*| \\[*" },
    { "javascript|typescript|tsx", find_calls, " > ", "| \\[[0-9]*" },
    { "cpp", find_macros, "[\n:/.]", "|/*|<*| - *|#[0-9]*" },
};

struct test_definitions test_definitions_find(struct arena *arena, const struct outline *outline)
{
    struct search search = { .arena = arena, .outline = outline };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_in_list(spellings[i].languages, '|', outline->language->name)) {
            search.spelling = &spellings[i];
            search.spelling->find(&search, outline->root);
        }
    return search.found;
}

static size_t fit(struct arena *arena, const char *pattern, struct strings endings, const char *id)
{
    bool fits = false;
    for (size_t i = 0; !fits && i < endings.count; i++)
        fits = fnmatch(arena_printf(arena, "%s%s", pattern, endings.items[i]), id, 0) == 0;
    size_t letters = 0;
    for (; *pattern; pattern++)
        letters += isalnum((unsigned char)*pattern) != 0;
    return fits ? 1 + letters : 0;
}

size_t test_definition_fit(struct arena *arena, const struct test_definition *definition,
                           const char *id)
{
    struct strings endings = text_split(arena, definition->spelling->endings, '|');
    id = arena_printf(arena, "\n%s", id);
    size_t by_name = fit(arena, definition->name, endings, id);
    return by_name ? by_name + fit(arena, definition->whole_name, endings, id) : 0;
}
