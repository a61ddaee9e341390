#include "syntax/query.h"

#include <regex.h>
#include <string.h>

#include "syntax/dialect.h"

struct filter {
    const struct predicate *predicate;
    bool negated;
    const char *capture;
    struct strings arguments; /* a capture's name has "@" before it */
    regex_t regex;
};

struct pattern {
    struct rule rule;
    LIST_OF(struct filter *) filters;
};

struct query {
    TSQuery *compiled;
    struct pattern *patterns;
    uint32_t pattern_count;
};

struct check {
    struct arena *arena;
    const struct match *match;
    const struct filter *filter;
    TSNode node;
};

static bool is_any_of(const struct check *check)
{
    const char *text = node_text(check->arena, check->match->source, check->node);
    for (size_t i = 0; i < check->filter->arguments.count; i++) {
        const char *wanted = check->filter->arguments.items[i];
        if (*wanted == '@' && !ts_node_is_null(match_node(check->match, wanted + 1)))
            wanted =
                node_text(check->arena, check->match->source, match_node(check->match, wanted + 1));
        if (text_equal(text, wanted))
            return true;
    }
    return false;
}

static bool is_match(const struct check *check)
{
    const char *text = node_text(check->arena, check->match->source, check->node);
    return regexec(&check->filter->regex, text, 0, NULL, 0) == 0;
}

static bool typed_as_listed(const struct check *check, TSNode node)
{
    return !ts_node_is_null(node) && strings_contain(check->filter->arguments, ts_node_type(node));
}

static bool is_type(const struct check *check)
{
    return typed_as_listed(check, check->node);
}

static bool has_parent(const struct check *check)
{
    return typed_as_listed(check, ts_node_parent(check->node));
}

static bool is_in_matching_function(const struct check *check)
{
    struct check function = *check;
    do
        function.node = ts_node_parent(function.node);
    while (!ts_node_is_null(function.node) && !strstr(ts_node_type(function.node), "function"));
    return !ts_node_is_null(function.node) && is_match(&function);
}

TSNode node_results(TSNode node)
{
    TSNode function = ts_node_parent(node);
    while (!ts_node_is_null(function) && ts_node_is_null(node_field(function, "parameters")))
        function = ts_node_parent(function);
    return ts_node_is_null(function) ? function : node_field(function, "result");
}

static bool has_matching_result(const struct check *check)
{
    struct check result = *check;
    result.node = node_results(check->node);
    return !ts_node_is_null(result.node) && is_match(&result);
}

static bool is_inside(const struct check *check)
{
    TSNode node = check->node;
    do
        node = ts_node_parent(node);
    while (!ts_node_is_null(node) && !typed_as_listed(check, node));
    return !ts_node_is_null(node);
}

static bool has_own_lines(const struct check *check)
{
    const char *source = check->match->source.data;
    uint32_t start = ts_node_start_byte(check->node),
             column = ts_node_start_point(check->node).column;
    const char *after = source + ts_node_end_byte(check->node);
    return strspn(source + start - column, " \t") >= column && after[strspn(after, " \t")] != ';';
}

static const struct predicate {
    const char *name;
    bool (*holds)(const struct check *check);
} predicates[] = {
    { "eq?", is_any_of },
    { "any-of?", is_any_of },
    { "match?", is_match },
    { "function-match?", is_in_matching_function },
    { "type?", is_type },
    { "parent?", has_parent },
    { "inside?", is_inside },
    { "own-lines?", has_own_lines },
    { "result-match?", has_matching_result },
};

static bool add_filter(struct arena *arena, struct pattern *pattern, struct strings words)
{
    struct filter *filter = ARENA_NEW(arena, struct filter);
    filter->negated = text_starts_with(words.items[0], "not-");
    for (size_t i = 0; i < COUNT_OF(predicates); i++)
        if (text_equal(predicates[i].name, words.items[0] + (filter->negated ? 4 : 0)))
            filter->predicate = &predicates[i];
    if (!filter->predicate || words.count < 2 || *words.items[1] != '@')
        return false;
    filter->capture = words.items[1] + 1;
    filter->arguments = (struct strings){ words.items + 2, words.count - 2, 0 };
    if (text_ends_with(filter->predicate->name, "match?") &&
        (words.count != 3 || regcomp(&filter->regex, words.items[2], REG_EXTENDED | REG_NOSUB)))
        return false;
    LIST_PUSH(arena, &pattern->filters, filter);
    return true;
}

static bool add_clause(struct arena *arena, struct pattern *pattern, struct strings words)
{
    struct rule *rule = &pattern->rule;
    const char *name = words.items[0];
    if (text_equal(name, "blunt!")) {
        rule->blunt = true;
    } else if (text_equal(name, "classify!") && words.count == 2) {
        rule->class = words.items[1];
    } else if (text_equal(name, "checked-by!") && words.count <= 3) {
        rule->texts = (struct strings){ words.items + 1, words.count - 1, 0 };
    } else if (text_equal(name, "exchange!") && words.count == 3) {
        rule->class = words.items[1];
        rule->operator = words.items[2];
        rule->exchanges = true;
    } else if (text_in_list("mutate!|swap!", '|', name) && words.count > 3) {
        rule->class = words.items[1];
        rule->operator = words.items[2];
        rule->texts = (struct strings){ words.items + 3, words.count - 3, 0 };
        rule->swaps = text_equal(name, "swap!");
        return !rule->swaps || rule->texts.count % 2 == 0;
    } else {
        return add_filter(arena, pattern, words);
    }
    return true;
}

static bool read_pattern(struct arena *arena, struct query *query, uint32_t index)
{
    uint32_t count, size;
    const TSQueryPredicateStep *steps =
        ts_query_predicates_for_pattern(query->compiled, index, &count);
    struct strings words = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = steps[i].value_id;
        if (steps[i].type == TSQueryPredicateStepTypeCapture) {
            const char *name = ts_query_capture_name_for_id(query->compiled, id, &size);
            LIST_PUSH(arena, &words, arena_printf(arena, "@%s", name));
        } else if (steps[i].type == TSQueryPredicateStepTypeString) {
            LIST_PUSH(arena, &words, ts_query_string_value_for_id(query->compiled, id, &size));
        } else if (words.count && add_clause(arena, &query->patterns[index], words)) {
            words = (struct strings){ 0 };
        } else {
            return false;
        }
    }
    return true;
}

static bool fail_at(const char *name, struct bytes text, uint32_t offset, struct error *err)
{
    const char *at = text.data + offset;
    return FAIL(err, ERROR_SYSTEM, "the query '%s' is wrong at: %.*s", name, (int)strcspn(at, "\n"),
                at);
}

bool query_open(struct arena *arena, const TSLanguage *grammar, const char *name, struct bytes text,
                struct query **opened, struct error *err)
{
    struct query *query = *opened = ARENA_NEW(arena, struct query);
    uint32_t offset;
    TSQueryError problem;
    query->compiled = ts_query_new(grammar, text.data, (uint32_t)text.size, &offset, &problem);
    if (!query->compiled)
        return fail_at(name, text, offset, err);
    query->pattern_count = ts_query_pattern_count(query->compiled);
    query->patterns = ARENA_ARRAY(arena, struct pattern, query->pattern_count);
    for (uint32_t i = 0; i < query->pattern_count; i++)
        if (!read_pattern(arena, query, i))
            return fail_at(name, text, ts_query_start_byte_for_pattern(query->compiled, i), err);
    return true;
}

void query_close(struct query *query)
{
    for (uint32_t p = 0; query && p < query->pattern_count; p++)
        for (size_t i = 0; i < query->patterns[p].filters.count; i++)
            if (text_ends_with(query->patterns[p].filters.items[i]->predicate->name, "match?"))
                regfree(&query->patterns[p].filters.items[i]->regex);
    if (query && query->compiled)
        ts_query_delete(query->compiled);
}

void query_names(struct arena *arena, const struct query *query, struct strings *names)
{
    for (uint32_t p = 0; p < query->pattern_count; p++)
        strings_add(arena, names, query->patterns[p].rule.class, query->patterns[p].rule.operator,
                    NULL);
}

static bool filters_hold(struct arena *arena, const struct match *match,
                         const struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->filters.count; i++) {
        const struct filter *filter = pattern->filters.items[i];
        struct check check = { arena, match, filter, match_node(match, filter->capture) };
        if (!ts_node_is_null(check.node) && filter->predicate->holds(&check) == filter->negated)
            return false;
    }
    return true;
}

void query_each(const struct query *query, TSNode root, struct bytes source,
                void (*visit)(void *context, const struct match *match), void *context)
{
    struct arena *scratch = arena_new();
    TSQueryCursor *cursor = ts_query_cursor_new();
    ts_query_cursor_exec(cursor, query->compiled, root);
    struct match match = { .query = query, .source = source };
    for (size_t seen = 1; ts_query_cursor_next_match(cursor, &match.found); seen++) {
        const struct pattern *pattern = &query->patterns[match.found.pattern_index];
        match.rule = &pattern->rule;
        if (filters_hold(scratch, &match, pattern))
            visit(context, &match);
        if (seen % 256 == 0)
            arena_reset(scratch);
    }
    ts_query_cursor_delete(cursor);
    arena_free(scratch);
}

TSNode match_node(const struct match *match, const char *capture)
{
    for (uint16_t i = 0; i < match->found.capture_count; i++) {
        uint32_t size, id = match->found.captures[i].index;
        if (text_equal(ts_query_capture_name_for_id(match->query->compiled, id, &size), capture))
            return match->found.captures[i].node;
    }
    return (TSNode){ 0 };
}

char *node_text(struct arena *arena, struct bytes source, TSNode node)
{
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(arena, source.data + start, ts_node_end_byte(node) - start);
}
