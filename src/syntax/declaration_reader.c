#include "syntax/declaration_reader.h"

#include <string.h>

#include "syntax/query.h"

#define CALLED_FOR_ALL "__*__|init|TestMain"

static const struct outside_token *next_token(struct declaration_reader *reader, uint32_t end)
{
    const struct outside_token *token = reader->digest->tokens.items + reader->next_token;
    if (reader->next_token == reader->digest->tokens.count || token->start >= end)
        return NULL;
    reader->next_token++;
    return token;
}

static void add_words(const struct declaration_reader *reader, struct ids *names,
                      const struct outside_token *token)
{
    if (!token->names_nothing)
        names_add_words(reader->arena, names, reader->outline->source.data + token->start,
                        token->size);
}

/* Whatever its depth in the tree, so that `use a::b` counts like that part of `use a::{b, c}`. */
static uint64_t hash_unless_bracket(const struct declaration_reader *reader,
                                    const struct outside_token *token, uint64_t hash)
{
    const char *text = reader->outline->source.data + token->start;
    return token->size == 1 && strchr("(){}[],;", *text) ? hash
                                                         : hash_bytes(text, token->size, hash);
}

struct draft_declaration *declaration_start(struct declaration_reader *reader,
                                            enum declaration_kind kind)
{
    struct declaration declaration = { .kind = kind,
                                       .hash = reader->head.hash,
                                       .mentions = ids_copy(reader->arena, reader->head.words),
                                       .first_token = (uint32_t)reader->next_token,
                                       .owner = NOT_FOUND };
    LIST_PUSH(reader->arena, &reader->drafts, (struct draft_declaration){ .it = declaration });
    return &reader->drafts.items[reader->drafts.count - 1];
}

void declaration_take(struct declaration_reader *reader, size_t place, uint32_t end)
{
    struct draft_declaration *draft = &reader->drafts.items[place];
    for (const struct outside_token *token; (token = next_token(reader, end));) {
        reader->result.of_tokens[reader->next_token - 1] = (uint32_t)place;
        draft->it.hash = hash_bytes(&token->hash, sizeof token->hash, draft->it.hash);
        draft->has_tokens = true;
        add_words(reader, token->is_in_head ? &draft->it.head_mentions : &draft->it.mentions,
                  token);
    }
    const struct function_digest *functions = reader->digest->functions.items;
    for (size_t *i = &reader->next_function;
         *i < reader->digest->functions.count && functions[*i].start < end; ++*i) {
        reader->result.functions[*i].declaration = (uint32_t)place;
        draft->it.hash += functions[*i].shape;
        draft->has_tokens |= !functions[*i].is_test;
    }
}

struct draft_declaration *declaration_add(struct declaration_reader *reader,
                                          enum declaration_kind kind, TSNode node)
{
    struct draft_declaration *draft = declaration_start(reader, kind);
    declaration_take(reader, reader->drafts.count - 1, ts_node_end_byte(node));
    return draft;
}

struct draft_declaration *declaration_add_function(struct declaration_reader *reader, TSNode node,
                                                   TSNode owner)
{
    size_t f = reader->next_function;
    struct draft_declaration *draft = declaration_add(reader, DECLARATION_FOR_ALL, node);
    draft->it.is_function = true;
    if (f == reader->next_function) /* it has no body */
        return draft;
    const struct function_digest *function = &reader->digest->functions.items[f];
    if (names_is_implicit(function->short_name) && !ts_node_is_null(owner))
        declaration_add_words(reader, &draft->it.names, owner);
    else if (!text_fits_any(CALLED_FOR_ALL, function->short_name))
        draft->it.names = ids_copy(reader->arena, reader->names->functions[f].called_by);
    draft->it.kind = draft->it.names.count ? DECLARATION_NAMED : DECLARATION_FOR_ALL;
    return draft;
}

struct draft_declaration *declaration_add_import(struct declaration_reader *reader,
                                                 enum declaration_kind kind, TSNode node)
{
    struct draft_declaration *draft = declaration_start(reader, kind);
    for (const struct outside_token *token; (token = next_token(reader, ts_node_end_byte(node)));) {
        reader->result.of_tokens[reader->next_token - 1] = (uint32_t)reader->drafts.count - 1;
        draft->it.hash = hash_unless_bracket(reader, token, draft->it.hash);
        add_words(reader, &draft->it.mentions, token);
    }
    draft->has_tokens = draft->is_same_in_any_file = true;
    return draft;
}

struct shared_head declaration_enter_head(struct declaration_reader *reader, uint32_t end)
{
    struct shared_head earlier = reader->head;
    reader->head.words = ids_copy(reader->arena, earlier.words);
    for (const struct outside_token *token; (token = next_token(reader, end));) {
        reader->head.hash = hash_unless_bracket(reader, token, reader->head.hash);
        add_words(reader, &reader->head.words, token);
    }
    return earlier;
}

void declaration_leave_head(struct declaration_reader *reader, struct shared_head earlier,
                            uint32_t end)
{
    size_t first = reader->next_token;
    uint64_t rest = 0;
    for (const struct outside_token *token; (token = next_token(reader, end));)
        rest = hash_unless_bracket(reader, token, rest);
    if (rest) { /* more than brackets, such as a comment that counts */
        reader->next_token = first;
        declaration_start(reader, DECLARATION_FOR_FILE);
        declaration_take(reader, reader->drafts.count - 1, end);
    }
    reader->head = earlier;
}

void declaration_add_names(struct declaration_reader *reader, const char *words)
{
    names_add_words(reader->arena, &reader->drafts.items[reader->drafts.count - 1].it.names, words,
                    strlen(words));
}

void declaration_add_words(const struct declaration_reader *reader, struct ids *names, TSNode node)
{
    if (ts_node_is_null(node))
        return;
    uint32_t start = ts_node_start_byte(node);
    names_add_words(reader->arena, names, reader->outline->source.data + start,
                    ts_node_end_byte(node) - start);
}

bool declaration_text_is(const struct declaration_reader *reader, TSNode node, const char *patterns)
{
    return !ts_node_is_null(node) &&
           text_fits_any(patterns, node_text(reader->arena, reader->outline->source, node));
}

struct nodes declaration_children(const struct declaration_reader *reader, TSNode node)
{
    struct nodes children = { 0 };
    if (ts_node_is_null(node))
        return children;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (ts_node_is_named(child) && !ts_node_is_extra(child))
            LIST_PUSH(reader->arena, &children, child);
    }
    ts_tree_cursor_delete(&cursor);
    return children;
}
