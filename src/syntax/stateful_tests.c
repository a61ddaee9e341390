#include "syntax/stateful_tests.h"

#include <string.h>

#include "syntax/dialect.h"

#define FUNCTIONS "arrow_function|function_expression|function_declaration|method_definition"
#define TESTS "it|test|specify"
#define HOOKS "before|beforeAll|beforeEach|after|afterAll|afterEach"
#define ADDING "push|unshift|add|set"
#define CLEARING "clearAllMocks|resetAllMocks|resetHistory"
#define CLEARING_ONE "mockClear|mockReset|clear|splice"
#define CALL_CHECKS                                                                                \
    "toHaveBeenCalled|toHaveBeenCalledWith|toHaveBeenLastCalledWith|toHaveBeenNthCalledWith|"      \
    "toBeCalled|toBeCalledWith|called|calledWith|calls|lastCall"

/* Whose code a node is: the nearest function around it decides. */
enum owner { OWNER_OTHER, OWNER_HOOK, OWNER_TEST };

struct scan {
    struct arena *arena;
    struct bytes source;
    struct strings shared;           /* declared outside the tests and hooks */
    struct strings changed, checked; /* by a callback, and as a mock */
    struct strings renewed;          /* by a hook */
    bool clears_mocks;
    LIST_OF(TSNode) tests;
};

static const char *text_of(const struct scan *scan, TSNode node)
{
    if (ts_node_is_null(node))
        return "";
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(scan->arena, scan->source.data + start, ts_node_end_byte(node) - start);
}

/* The first name of a chain, such as "a" in a.b().c or in expect(a.b).c. Empty if there is none. */
static const char *root_of(const struct scan *scan, TSNode node)
{
    while (!ts_node_is_null(node) && !node_is(node, "identifier")) {
        TSNode first = ts_node_named_child(node, 0);
        TSNode arguments = node_field(node, "arguments");
        bool wraps = !ts_node_is_null(arguments) && !ts_node_is_null(first) &&
                     ts_node_end_byte(first) - ts_node_start_byte(first) <= strlen("jest.mocked") &&
                     text_in_list("expect|vi.mocked|jest.mocked", '|', text_of(scan, first));
        node = wraps ? ts_node_named_child(arguments, 0) : first;
    }
    return text_of(scan, node);
}

static void note_member(struct scan *scan, TSNode node, enum owner owner)
{
    const char *name = text_of(scan, node_field(node, "property"));
    struct strings *list =
        text_in_list(CALL_CHECKS, '|', name)                           ? &scan->checked
        : owner == OWNER_OTHER && text_in_list(ADDING, '|', name)      ? &scan->changed
        : owner == OWNER_HOOK && text_in_list(CLEARING_ONE, '|', name) ? &scan->renewed
                                                                       : NULL;
    if (list)
        LIST_PUSH(scan->arena, list, root_of(scan, node));
    scan->clears_mocks |= owner == OWNER_HOOK && text_in_list(CLEARING, '|', name);
}

/* Whether it is a statement of its function's own body, and not of a branch in that. */
static bool always_runs(TSNode expression)
{
    TSNode statement = ts_node_parent(expression);
    return node_is(statement, "expression_statement") &&
           node_is(ts_node_parent(ts_node_parent(statement)), FUNCTIONS);
}

static void note_node(struct scan *scan, TSNode node, enum owner owner, bool is_shared)
{
    struct arena *arena = scan->arena;
    if (node_is(node, "member_expression")) {
        note_member(scan, node, owner);
    } else if (node_is(node,
                       "assignment_expression|augmented_assignment_expression|update_expression") &&
               (owner != OWNER_TEST || !always_runs(node))) {
        LIST_PUSH(arena, owner == OWNER_HOOK ? &scan->renewed : &scan->changed,
                  root_of(scan, node));
    } else if (is_shared && node_is(node, "import_specifier|namespace_import|import_clause")) {
        LIST_PUSH(arena, &scan->shared,
                  root_of(scan, ts_node_named_child(node, ts_node_named_child_count(node) - 1)));
    } else if (is_shared && node_is(node, "variable_declarator")) {
        TSNode name = node_field(node, "name"), value = node_field(node, "value");
        for (uint32_t i = 0; !ts_node_is_null(name) && i < ts_node_named_child_count(name); i++)
            LIST_PUSH(arena, &scan->shared, text_of(scan, ts_node_named_child(name, i)));
        LIST_PUSH(arena, &scan->shared, text_of(scan, name));
        if (node_is(value, "new_expression|call_expression") &&
            text_equal(root_of(scan, value), "Promise"))
            LIST_PUSH(arena, &scan->changed, text_of(scan, name));
    }
}

/* `callee` is what the functions among the node's children are given to. */
static void scan_below(struct scan *scan, TSNode node, enum owner owner, bool is_shared,
                       enum owner callee)
{
    enum owner given_to = OWNER_OTHER;
    note_node(scan, node, owner, is_shared);
    if (node_is(node, "call_expression")) {
        const char *name = root_of(scan, node);
        given_to = text_in_list(TESTS, '|', name)   ? OWNER_TEST
                   : text_in_list(HOOKS, '|', name) ? OWNER_HOOK
                                                    : OWNER_OTHER;
    }
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (node_is(child, FUNCTIONS) && callee == OWNER_TEST)
            LIST_PUSH(scan->arena, &scan->tests, node);
        if (node_is(child, FUNCTIONS))
            scan_below(scan, child, callee, is_shared && callee == OWNER_OTHER, OWNER_OTHER);
        else if (ts_node_is_named(child))
            scan_below(scan, child, owner, is_shared,
                       node_is(child, "arguments") ? given_to : OWNER_OTHER);
    }
    ts_tree_cursor_delete(&cursor);
}

static void add_names(const struct scan *scan, TSNode node, struct strings *used,
                      struct strings *declared)
{
    if (node_is(node, "identifier|shorthand_property_identifier"))
        LIST_PUSH(scan->arena, used, text_of(scan, node));
    if (node_is(node, "variable_declarator"))
        LIST_PUSH(scan->arena, declared, text_of(scan, node_field(node, "name")));
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        add_names(scan, ts_tree_cursor_current_node(&cursor), used, declared);
    ts_tree_cursor_delete(&cursor);
}

static bool uses_any(const struct scan *scan, TSNode test, struct strings names)
{
    struct strings used = { 0 }, declared = { 0 };
    add_names(scan, test, &used, &declared);
    for (size_t i = 0; i < names.count; i++)
        if (strings_contain(used, names.items[i]) && !strings_contain(declared, names.items[i]))
            return true;
    return false;
}

/* NULL unless it stands in a test's id just as it is written. */
static const char *title_of(const struct scan *scan, TSNode arguments)
{
    TSNode first = ts_node_named_child(arguments, 0);
    if (!node_is(first, "string") || ts_node_named_child_count(first) != 1)
        return NULL;
    const char *title = text_of(scan, ts_node_named_child(first, 0));
    bool is_plain = !strpbrk(title, "%$\\\t") && !strstr(title, "  ") && *title != ' ' &&
                    !text_ends_with(title, " ");
    return is_plain ? title : NULL;
}

struct stateful_tests stateful_tests_find(struct arena *arena, const struct language *language,
                                          struct bytes source)
{
    struct scan scan = { .arena = arena_new(), .source = source };
    struct stateful_tests found = { 0 };
    struct strings lasting = { 0 };
    TSTree *tree = grammar_parse(language->grammar(), source);
    scan_below(&scan, ts_tree_root_node(tree), OWNER_OTHER, true, OWNER_OTHER);
    if (!scan.clears_mocks)
        strings_extend(scan.arena, &scan.changed, scan.checked);
    strings_sort(&scan.changed);
    for (size_t i = 0; i < scan.changed.count; i++)
        if (strings_contain(scan.shared, scan.changed.items[i]) &&
            !strings_contain(scan.renewed, scan.changed.items[i]))
            LIST_PUSH(scan.arena, &lasting, scan.changed.items[i]);
    for (size_t i = 0; lasting.count && i < scan.tests.count; i++) {
        const char *title = arena_strdup(arena, title_of(&scan, scan.tests.items[i]));
        bool is_stateful = uses_any(&scan, scan.tests.items[i], lasting);
        found.any_untitled |= is_stateful && !title;
        if (title)
            LIST_PUSH(arena, is_stateful ? &found.titles : &found.other_titles, title);
    }
    ts_tree_delete(tree);
    arena_free(scan.arena);
    return found;
}

/* An id ends with " > title", and then a number in brackets if it is not the first such. */
static bool has_title(const char *id, struct strings titles)
{
    for (size_t i = 0; i < titles.count; i++)
        for (const char *at = id; (at = strstr(at, " > ")); at++) {
            const char *title = at + strlen(" > ");
            if (!text_starts_with(title, titles.items[i]))
                continue;
            const char *rest = title + strlen(titles.items[i]);
            if (!*rest || (text_starts_with(rest, " [") && !strstr(rest, " > ")))
                return true;
        }
    return false;
}

bool stateful_tests_hold(const struct stateful_tests *tests, const char *id)
{
    return has_title(id, tests->titles) ||
           (tests->any_untitled && !has_title(id, tests->other_titles));
}
