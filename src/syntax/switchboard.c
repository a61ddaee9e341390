/* Finds where each mutant's copy stands, and moves it when the compiler objects. */
#include "syntax/switchboard.h"

#include <string.h>

static uint32_t opening_of(const struct switchboard *board, TSNode block)
{
    uint32_t opening = ts_node_start_byte(block) + 1;
    for (uint32_t i = 0; board->dialect->stays_first && i < ts_node_named_child_count(block); i++) {
        TSNode statement = ts_node_named_child(block, i);
        if (board->dialect->stays_first(board->source, statement))
            opening = ts_node_end_byte(statement);
        else if (!ts_node_is_extra(statement))
            break;
    }
    return opening;
}

/* `around` is the place of the function that runs the node, or NOT_FOUND. */
static void find_functions(struct switchboard *board, TSNode node, uint32_t around)
{
    around = node_is(node, board->dialect->constants) ? NOT_FOUND : around;
    if (around != NOT_FOUND && node_is(node, board->dialect->loops) && !ts_node_has_error(node))
        LIST_PUSH(board->arena, &board->loops,
                  (struct counted_loop){ opening_of(board, node_field(node, "body")), around });
    TSNode body =
        node_is(node, board->dialect->functions) ? node_field(node, "body") : (TSNode){ 0 };
    bool is_block = !ts_node_is_null(body) && board->source.data[ts_node_start_byte(body)] == '{';
    if (is_block || (!ts_node_is_null(body) && board->dialect->counts_expressions)) {
        bool refused = board->dialect->refuses(board->source, node, FORM_STATEMENTS);
        around = (uint32_t)board->functions.count;
        LIST_PUSH(board->arena, &board->functions,
                  (struct switched_function){ .node = node,
                                              .body = body,
                                              .first_line = ts_node_start_point(node).row + 1,
                                              .last_line = ts_node_end_point(node).row + 1,
                                              .opening = is_block ? opening_of(board, body)
                                                                  : ts_node_start_byte(body),
                                              .is_expression = !is_block,
                                              .counter = board->numbers++,
                                              .width = refused ? WIDTH_NONE : WIDTH_NARROW });
    }
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        find_functions(board, ts_tree_cursor_current_node(&cursor), around);
    ts_tree_cursor_delete(&cursor);
}

/* The first word of a macro is another in the unwrapped text. */
static bool is_in_macro(const struct switchboard *board, struct bytes unwrapped, TSNode node)
{
    for (; !ts_node_is_null(node); node = ts_node_parent(node)) {
        uint32_t start = ts_node_start_byte(node);
        if (strncmp(unwrapped.data + start, board->source.data + start, strlen("mod ")) != 0)
            return true;
    }
    return false;
}

struct switchboard *switchboard_open(struct arena *arena, const struct language *language,
                                     struct bytes source)
{
    struct switchboard *board = ARENA_NEW(arena, struct switchboard);
    *board =
        (struct switchboard){ .arena = arena, .dialect = dialect_of(language), .source = source };
    struct bytes unwrapped = language_unwrap(arena, language, source);
    board->tree = grammar_parse(language->grammar(), unwrapped);
    board->counter = board->dialect->footer ? board->numbers++ : NOT_FOUND;
    find_functions(board, ts_tree_root_node(board->tree), NOT_FOUND);
    for (size_t i = 0; unwrapped.data != source.data && i < board->functions.count; i++)
        board->functions.items[i].in_macro =
            is_in_macro(board, unwrapped, board->functions.items[i].node);
    return board;
}

void switchboard_close(struct switchboard *board)
{
    ts_tree_delete(board->tree);
}

const struct switched_function *switchboard_function(const struct switchboard *board,
                                                     uint32_t start, uint32_t end)
{
    const struct switched_function *innermost = NULL;
    for (size_t i = 0; i < board->functions.count; i++) {
        const struct switched_function *function = &board->functions.items[i];
        if (ts_node_start_byte(function->node) <= start && end <= ts_node_end_byte(function->node))
            innermost = function;
    }
    return innermost;
}

/* Puts the mutant's copy at `node`, if a choice may stand there. */
static bool place_at(const struct switchboard *board, struct switched_mutant *mutant, TSNode node,
                     bool is_body)
{
    const struct dialect *dialect = board->dialect;
    TSNode parent = ts_node_parent(node);
    uint32_t start = ts_node_start_byte(node), end = ts_node_end_byte(node);
    enum form form = FORM_STATEMENTS;
    if (!ts_node_is_named(node) || ts_node_has_error(node) ||
        (mutant->width == WIDTH_BODY && !is_body))
        return false;
    if (node_is(node, dialect->blocks)) {
        bool braced = board->source.data[start] == '{' && !ts_node_is_named(ts_node_child(node, 0));
        if (!braced && !ts_node_is_named(ts_node_child(node, ts_node_child_count(node) - 1)) &&
            board->source.data[end - 1] == '}')
            return false; /* a block with a label */
        start = braced ? opening_of(board, node) : start;
        end -= braced;
    } else if (node_fills(node, dialect->values)) {
        form = dialect->is_boolean && dialect->is_boolean(node) ? FORM_CONDITION : FORM_VALUE;
    } else if (node_fills(node, dialect->conditions)) {
        form = FORM_CONDITION;
    } else if ((dialect->statements && !node_is(node, dialect->statements)) ||
               (dialect->holders && !node_is(parent, dialect->holders))) {
        return false;
    }
    if (mutant->edit.start < start || end < mutant->edit.end || end - start > MOST_COPY_BYTES ||
        dialect->refuses(board->source, node, form))
        return false;
    mutant->start = start;
    mutant->end = end;
    mutant->form = form;
    mutant->exact = dialect->exact || is_body;
    mutant->braced = node_fills(node, dialect->braced);
    return true;
}

/* What is only put at the start of a body needs no copy. */
static bool place_at_opening(const struct switchboard *board, struct switched_mutant *mutant,
                             const struct switched_function *function)
{
    struct edit *edit = &mutant->edit;
    uint32_t brace = ts_node_start_byte(function->body);
    const char *leave = board->dialect->leave;
    if (function->is_expression)
        return false;
    if (leave && edit->start == brace && edit->end == ts_node_end_byte(function->body) &&
        edit->text.size == 2 && memcmp(edit->text.data, "{}", 2) == 0) {
        edit->start = edit->end = function->opening;
        edit->text = (struct bytes){ leave, strlen(leave) };
    } else if (edit->start == brace && edit->end == function->opening && *edit->text.data == '{') {
        edit->start = function->opening;
        edit->text = (struct bytes){ edit->text.data + 1, edit->text.size - 1 };
    }
    if (edit->start != function->opening || edit->end != function->opening)
        return false;
    mutant->start = mutant->end = function->opening;
    mutant->form = FORM_STATEMENTS;
    mutant->exact = true;
    return true;
}

/* Tries each node from the edit up to `top`, which is a function's body or the root. */
static bool place_below(const struct switchboard *board, struct switched_mutant *mutant, TSNode top)
{
    bool top_is_block = node_is(top, board->dialect->blocks);
    for (TSNode node = ts_node_descendant_for_byte_range(top, mutant->edit.start, mutant->edit.end);
         ; node = ts_node_parent(node)) {
        TSNode content = top_is_block ? node : ts_node_parent(node);
        if (!ts_node_is_null(content) && place_at(board, mutant, node, ts_node_eq(content, top)))
            return true;
        if (ts_node_eq(node, top))
            return false;
    }
}

static bool place(const struct switchboard *board, struct switched_mutant *mutant)
{
    const struct switched_function *function =
        mutant->function == NOT_FOUND ? NULL : &board->functions.items[mutant->function];
    if (function && function->width > mutant->width)
        mutant->width = function->width;
    if (mutant->width == WIDTH_NONE)
        return false;
    if (function && place_at_opening(board, mutant, function))
        return true;
    if (function && !function->is_expression && mutant->edit.start >= function->opening)
        return place_below(board, mutant, function->body);
    return board->dialect->outside_bodies && mutant->width == WIDTH_NARROW &&
           place_below(board, mutant, ts_tree_root_node(board->tree));
}

void switchboard_add(struct switchboard *board, uint32_t index, struct edit edit)
{
    const struct switched_function *function = switchboard_function(board, edit.start, edit.end);
    struct switched_mutant mutant = {
        .index = index,
        .edit = edit,
        .function = function ? (uint32_t)(function - board->functions.items) : NOT_FOUND
    };
    if (!place(board, &mutant))
        return;
    mutant.number = board->numbers++;
    LIST_PUSH(board->arena, &board->mutants, mutant);
}

void switchboard_number_from(struct switchboard *board, uint32_t first)
{
    board->counter += board->counter == NOT_FOUND ? 0 : first;
    for (size_t i = 0; i < board->functions.count; i++)
        board->functions.items[i].counter += first;
    for (size_t i = 0; i < board->mutants.count; i++)
        board->mutants.items[i].number += first;
}

void switchboard_widen(const struct switchboard *board, struct switched_mutant *mutant,
                       enum width width)
{
    if (mutant->function != NOT_FOUND && board->functions.items[mutant->function].width > width)
        width = board->functions.items[mutant->function].width;
    if (width <= mutant->width)
        return;
    mutant->width = width;
    if (!place(board, mutant))
        mutant->width = WIDTH_NONE;
}

void switchboard_blame(struct switchboard *board, uint32_t line, const char *message,
                       bool copies_only)
{
    if (!line || line > board->lines.count)
        return;
    struct rendered_line where = board->lines.items[line - 1];
    if (where.mutant != NOT_FOUND && !board->mutants.items[where.mutant].blamed)
        board->mutants.items[where.mutant].blamed = arena_strdup(board->arena, message);
    if (where.mutant != NOT_FOUND || copies_only)
        return;
    bool inside = false;
    for (size_t i = 0; i < board->functions.count; i++) {
        struct switched_function *function = &board->functions.items[i];
        if (function->width != WIDTH_NONE && function->first_line <= where.source_line &&
            where.source_line <= function->last_line)
            inside = function->blamed = true;
    }
    board->blamed |= !inside;
}

bool switchboard_settle(struct switchboard *board)
{
    /* An error outside the functions may only echo one inside. */
    bool changed = false, located = false;
    for (size_t i = 0; i < board->mutants.count; i++)
        located |= board->mutants.items[i].blamed != NULL;
    for (size_t i = 0; i < board->functions.count; i++)
        located |= board->functions.items[i].blamed;
    /* Or it may come of the choices that stand there. */
    for (size_t i = 0; board->blamed && !located && i < board->mutants.count; i++) {
        struct switched_mutant *mutant = &board->mutants.items[i];
        if (mutant->function == NOT_FOUND && mutant->width != WIDTH_NONE) {
            mutant->width = WIDTH_NONE;
            changed = true;
        }
    }
    located |= changed;
    changed |= board->blamed && !located && board->dialect->footer && !board->given_up;
    board->given_up |= board->blamed && !located;
    for (size_t i = 0; i < board->functions.count; i++) {
        struct switched_function *function = &board->functions.items[i];
        enum width width =
            board->blamed && !located ? WIDTH_NONE : function->width + function->blamed;
        changed |= width != function->width;
        function->width = width;
    }
    for (size_t i = 0; i < board->mutants.count; i++) {
        struct switched_mutant *mutant = &board->mutants.items[i];
        /* Where the switch itself broke the code, an error in a copy proves nothing. */
        bool sound = mutant->function == NOT_FOUND
                         ? !board->blamed
                         : !board->functions.items[mutant->function].blamed;
        enum width width = WIDTH_NARROW;
        if (mutant->blamed && sound) {
            mutant->problem = mutant->exact ? mutant->blamed : NULL;
            width = mutant->exact ? WIDTH_NONE : WIDTH_BODY;
            changed = true;
        }
        mutant->blamed = NULL;
        switchboard_widen(board, mutant, width);
    }
    for (size_t i = 0; i < board->functions.count; i++)
        board->functions.items[i].blamed = false;
    board->blamed = false;
    return changed;
}
