#include "syntax/rust_macros.h"

#include <string.h>

#include "syntax/dialect.h"
#include "syntax/query.h"

/* What follows the call of such a macro, or such an attribute, is no code of the product. */
#define CLOSED_MACROS "test|quote|^(quickcheck|stringify|macro_rules)$"
#define CLOSED_ATTRIBUTES "test|bench"

const TSLanguage *tree_sitter_rust(void);

struct unwrapping {
    struct arena *arena;
    struct bytes source;
    char *text;
    TSParser *parser;
    size_t shown; /* functions so far */
};

static void fill(struct unwrapping *work, uint32_t start, uint32_t end, char with)
{
    for (uint32_t at = start; at < end; at++)
        work->text[at] = work->source.data[at] == '\n' ? '\n' : with;
}

static void restore(struct unwrapping *work, uint32_t start, uint32_t end)
{
    memcpy(work->text + start, work->source.data + start, end - start);
}

static bool is_braced(const struct unwrapping *work, TSNode node)
{
    return node_is(node, "token_tree") && work->source.data[ts_node_start_byte(node)] == '{';
}

/* Whether it repeats whole statements, attributes or items of a list. */
static bool can_be_left_out(const struct unwrapping *work, TSNode repetition)
{
    const char *start = work->source.data + ts_node_start_byte(repetition);
    const char *end =
        memrchr(start, ')', ts_node_end_byte(repetition) - ts_node_start_byte(repetition));
    bool is_divided = end[1] == ';';
    TSNode before = ts_node_prev_sibling(repetition);
    while (ts_node_is_extra(before))
        before = ts_node_prev_sibling(before);
    if (!node_is(before, "{|[|(|;|,|token_repetition") && !is_braced(work, before))
        return false;
    while (end > start && strchr(" \t\r\n", end[-1]))
        end--;
    return is_divided || strchr(";},]", end[-1]);
}

/* A repetition becomes one word or none, so that no piece of code holds only a part of it. */
static void hide_variables(struct unwrapping *work, TSNode node, bool in_head)
{
    uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
    if (node_is(node, "metavariable"))
        work->text[start] = '_';
    else if (node_is(node, "token_repetition"))
        fill(work, start, end, in_head || can_be_left_out(work, node) ? ' ' : '_');
    else
        for (uint32_t i = 0; i < ts_node_named_child_count(node); i++)
            hide_variables(work, ts_node_named_child(node, i), in_head);
}

/* Adds the body to the head that `text` has from `start` on. What does not parse is blanked again,
 * since the parser's recovery could swallow the code after it. */
static void show_function(struct unwrapping *work, uint32_t start, TSNode body)
{
    uint32_t end = ts_node_end_byte(body);
    restore(work, ts_node_start_byte(body), end);
    hide_variables(work, body, false);
    TSTree *tree = ts_parser_parse_string(work->parser, NULL, work->text + start, end - start);
    if (ts_node_has_error(ts_tree_root_node(tree)))
        fill(work, start, end, ' ');
    else
        work->shown++;
    ts_tree_delete(tree);
}

static void show_item(struct unwrapping *work, TSNode keyword, TSNode body)
{
    restore(work, ts_node_start_byte(keyword), ts_node_start_byte(body));
    for (TSNode node = keyword; !ts_node_eq(node, body); node = ts_node_next_sibling(node))
        hide_variables(work, node, true);
    show_function(work, ts_node_start_byte(keyword), body);
}

static bool has_text(const struct unwrapping *work, TSNode node, const char *expression)
{
    return text_matches(node_text(work->arena, work->source, node), expression);
}

/* Shows each `fn NAME ... {...}` among the tokens, however deep. */
static void show_items(struct unwrapping *work, TSNode tokens)
{
    TSTreeCursor cursor = ts_tree_cursor_new(tokens);
    TSNode keyword = { 0 }, previous = { 0 };
    bool is_closed = false;
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        bool is_group = node_is(node, "token_tree|token_repetition");
        if (node_is(previous, "fn") && node_is(node, "identifier|metavariable"))
            keyword = previous;
        is_closed |= is_group ? node_is(previous, "#") && has_text(work, node, CLOSED_ATTRIBUTES)
                              : node_is(node, "!") && has_text(work, previous, CLOSED_MACROS);
        if (!is_closed && ts_node_is_null(keyword) && is_group)
            show_items(work, node);
        else if (!is_closed && is_braced(work, node))
            show_item(work, keyword, node);
        if (is_braced(work, node) || node_is(node, ";")) {
            keyword = (TSNode){ 0 };
            is_closed = false;
        }
        previous = node;
    }
    ts_tree_cursor_delete(&cursor);
}

/* Writes the word at the first place from `*at` on where it fits before `end`, on one line. */
static bool put_word(struct unwrapping *work, const char *word, uint32_t *at, uint32_t end)
{
    size_t size = strlen(word);
    while (*at + size <= end && memchr(work->text + *at, '\n', size))
        ++*at;
    if (*at + size > end)
        return false;
    memcpy(work->text + *at, word, size); /* NOLINT(bugprone-not-null-terminated-result) */
    *at += (uint32_t)size;
    return true;
}

/* `start` is where the blank before the rule begins. Only `{{ ... }}` has room for the switch. */
static void show_rule(struct unwrapping *work, TSNode rule, uint32_t start)
{
    TSNode right = node_field(rule, "right"), block = ts_node_child(right, 1);
    uint32_t at = start, end = ts_node_start_byte(block);
    if (ts_node_child_count(right) != 3 || !is_braced(work, block))
        show_items(work, right);
    else if (put_word(work, "fn ", &at, end) && put_word(work, "rule", &at, end) &&
             put_word(work, "()", &at, end))
        show_function(work, start, block);
    else
        fill(work, start, end, ' ');
}

static void show_definition(struct unwrapping *work, TSNode node)
{
    TSNode name = node_field(node, "name"), opening = ts_node_next_sibling(name);
    uint32_t at = ts_node_start_byte(node);
    put_word(work, "trait", &at, ts_node_start_byte(name));
    restore(work, ts_node_start_byte(name), ts_node_end_byte(name));
    work->text[ts_node_start_byte(opening)] = '{';
    at = ts_node_end_byte(opening);
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
        TSNode rule = ts_node_named_child(node, i);
        if (node_is(rule, "macro_rule")) {
            show_rule(work, rule, at);
            at = ts_node_end_byte(rule);
        }
    }
}

static void show_call(struct unwrapping *work, TSNode node)
{
    TSNode tokens = ts_node_child(node, ts_node_child_count(node) - 1);
    uint32_t at = ts_node_start_byte(node), opening = ts_node_start_byte(tokens);
    if (has_text(work, node_field(node, "macro"), CLOSED_MACROS) ||
        !put_word(work, "mod m", &at, opening))
        return;
    work->text[opening] = '{';
    show_items(work, tokens);
}

static void unwrap_below(struct unwrapping *work, TSNode node, bool among_items)
{
    bool is_definition = node_is(node, "macro_definition");
    if (is_definition || (among_items && node_is(node, "macro_invocation"))) {
        uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
        size_t before = work->shown;
        fill(work, start, end, ' ');
        if (!ts_node_has_error(node))
            (is_definition ? show_definition : show_call)(work, node);
        work->text[end - 1] = '}';
        if (work->shown == before)
            restore(work, start, end);
        return;
    }
    among_items = node_is(node, "source_file|declaration_list") ||
                  (among_items && node_is(node, "expression_statement"));
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        unwrap_below(work, ts_tree_cursor_current_node(&cursor), among_items);
    ts_tree_cursor_delete(&cursor);
}

struct bytes rust_macros_unwrap(struct arena *arena, struct bytes source)
{
    struct unwrapping work = { arena, source, arena_copy(arena, source.data, source.size),
                               ts_parser_new(), 0 };
    ts_parser_set_language(work.parser, tree_sitter_rust());
    TSTree *tree = ts_parser_parse_string(work.parser, NULL, source.data, (uint32_t)source.size);
    unwrap_below(&work, ts_tree_root_node(tree), false);
    ts_tree_delete(tree);
    ts_parser_delete(work.parser);
    return (struct bytes){ work.text, source.size };
}
