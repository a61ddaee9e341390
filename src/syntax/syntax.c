#include "syntax/syntax.h"

#include <string.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "syntax/constants.h"
#include "syntax/exchanges.h"

struct compiled {
    const struct language *language;
    struct query *query;
};

/* A stretch of the file that a pattern marks: skipped, of one class, or a named scope. */
struct region {
    uint32_t start, end;
    const char *name;
    uint32_t body_start; /* not 0 for a function */
    uint32_t first_line, last_line;
};

struct syntax {
    struct arena *arena, *file_arena;
    TSParser *parser;
    TSTree *tree;
    struct bytes parsed; /* the text that the tree was made from */
    LIST_OF(struct compiled) compiled;
    struct outline outline;
    LIST_OF(struct region) skipped, classed, scopes;
    struct change_list exchanged;
    struct constants constants;
};

struct syntax *syntax_open(void)
{
    struct arena *arena = arena_new();
    struct syntax *syntax = ARENA_NEW(arena, struct syntax);
    syntax->arena = arena;
    syntax->file_arena = arena_new();
    arena_adopt(arena, syntax->file_arena);
    syntax->parser = ts_parser_new();
    return syntax;
}

void syntax_close(struct syntax *syntax)
{
    if (!syntax)
        return;
    for (size_t i = 0; i < syntax->compiled.count; i++)
        query_close(syntax->compiled.items[i].query);
    ts_tree_delete(syntax->tree);
    ts_parser_delete(syntax->parser);
    arena_free(syntax->arena);
}

static bool query_for(struct syntax *syntax, const struct language *language, struct query **query,
                      struct error *err)
{
    for (size_t i = 0; i < syntax->compiled.count; i++)
        if (syntax->compiled.items[i].language == language) {
            *query = syntax->compiled.items[i].query;
            return true;
        }
    struct buffer text = { 0 };
    struct strings names = text_split(syntax->arena, language->queries, '|');
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_printf(syntax->arena, "src/syntax/queries/%s.scm", names.items[i]);
        buffer_add_text(&text, embedded_get(path).data);
    }
    bool ok = query_open(syntax->arena, language->grammar(), language->queries,
                         (struct bytes){ buffer_text(&text), text.size }, query, err);
    LIST_PUSH(syntax->arena, &syntax->compiled, (struct compiled){ ok ? language : NULL, *query });
    buffer_free(&text);
    return ok;
}

bool syntax_operators(struct arena *arena, struct syntax *syntax, const struct language *language,
                      struct strings *names, struct error *err)
{
    struct query *query;
    if (!query_for(syntax, language, &query, err))
        return false;
    query_names(arena, query, names);
    return true;
}

static struct region region_of(TSNode node, const char *name)
{
    return (struct region){ .start = ts_node_start_byte(node),
                            .end = ts_node_end_byte(node),
                            .name = name,
                            .first_line = ts_node_start_point(node).row + 1,
                            .last_line = ts_node_end_point(node).row + 1 };
}

static bool region_holds(const struct region *region, uint32_t start, uint32_t end)
{
    return region->start <= start && end <= region->end;
}

static void add_changes(struct syntax *syntax, const struct match *match, TSNode site)
{
    const struct rule *rule = match->rule;
    const char *old = node_text(syntax->file_arena, match->source, site);
    TSNode parent = ts_node_parent(site);
    if (ts_node_has_error(site) || (!ts_node_is_null(parent) && ts_node_is_error(parent)))
        return;
    struct change change = {
        .start = ts_node_start_byte(site),
        .end = ts_node_end_byte(site),
        .text = old,
        .class = rule->class,
        .operator = rule->operator,
        .pattern = match->found.pattern_index,
        .blunt = rule->blunt,
    };
    if (rule->exchanges)
        LIST_PUSH(syntax->file_arena, &syntax->exchanged, change);
    for (size_t i = 0; i < rule->texts.count; i++) {
        if (rule->swaps && !text_equal(rule->texts.items[i++], old))
            continue;
        change.text = match_expand(syntax->file_arena, match, rule->texts.items[i]);
        if (change.text && !text_equal(change.text, old))
            LIST_PUSH(syntax->file_arena, &syntax->outline.changes, change);
    }
}

static void take_match(void *context, const struct match *match)
{
    struct syntax *syntax = context;
    struct arena *arena = syntax->file_arena;
    TSNode node, name = match_node(match, "name"), body = match_node(match, "body");
    if (!ts_node_is_null(node = match_node(match, "site")))
        add_changes(syntax, match, node);
    if (!ts_node_is_null(node = match_node(match, "skip")))
        LIST_PUSH(arena, &syntax->skipped, region_of(node, NULL));
    if (!ts_node_is_null(node = match_node(match, "region")))
        LIST_PUSH(arena, &syntax->classed, region_of(node, match->rule->class));
    if (!ts_node_is_null(node = match_node(match, "scope")) && !ts_node_is_null(name)) {
        struct region scope = region_of(node, node_text(arena, syntax->parsed, name));
        scope.body_start = ts_node_is_null(body) ? 0 : ts_node_start_byte(body);
        LIST_PUSH(arena, &syntax->scopes, scope);
    }
    if (!ts_node_is_null(node = match_node(match, "tests")))
        LIST_PUSH(arena, &syntax->outline.test_code, node_lines(node));
    unmutated_take(arena, &syntax->outline.unmutated, match);
    constants_take(arena, &syntax->constants, match);
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

static void name_functions(struct syntax *syntax)
{
    struct arena *arena = syntax->file_arena;
    sort_items(syntax->scopes.items, syntax->scopes.count, sizeof(struct region), compare_regions);
    LIST_OF(const struct region *) open = { 0 };
    for (size_t i = 0; i < syntax->scopes.count; i++) {
        struct region *scope = &syntax->scopes.items[i];
        if (i && compare_regions(scope - 1, scope) == 0)
            continue;
        while (open.count && !region_holds(open.items[open.count - 1], scope->start, scope->end))
            open.count--;
        bool outermost = true;
        for (size_t k = 0; k < open.count; k++)
            outermost &= !open.items[k]->body_start;
        if (open.count)
            scope->name =
                arena_printf(arena, "%s.%s", open.items[open.count - 1]->name, scope->name);
        LIST_PUSH(arena, &open, scope);
        if (scope->body_start)
            LIST_PUSH(arena, &syntax->outline.functions,
                      (struct function){ scope->name, scope->start, scope->end, scope->body_start,
                                         scope->first_line, scope->last_line, outermost });
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->start != b->start || a->end != b->end)
        return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
    int by_text = strcmp(a->text, b->text);
    return by_text ? by_text : COMPARE(a->pattern, b->pattern);
}

static bool line_is_marked(struct bytes source, uint32_t at)
{
    static const char *const marks[] = { "killrate: skip", "pragma: no mutate" };
    const char *before = memrchr(source.data, '\n', at), *line = before ? before + 1 : source.data;
    const char *after = memchr(source.data + at, '\n', source.size - at);
    size_t size = (size_t)((after ? after : source.data + source.size) - line);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (memmem(line, size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

/* Of equal changes, that of the earliest pattern stays. */
static void sift_changes(struct syntax *syntax)
{
    struct outline *outline = &syntax->outline;
    struct change *changes = outline->changes.items;
    sort_items(changes, outline->changes.count, sizeof *changes, compare_changes);
    sort_items(syntax->skipped.items, syntax->skipped.count, sizeof(struct region),
               compare_regions);
    size_t kept = 0, next_skip = 0;
    uint32_t skipped_to = 0;
    for (size_t i = 0; i < outline->changes.count; i++) {
        struct change change = changes[i];
        for (; next_skip < syntax->skipped.count &&
               syntax->skipped.items[next_skip].start <= change.start;
             next_skip++)
            if (syntax->skipped.items[next_skip].end > skipped_to)
                skipped_to = syntax->skipped.items[next_skip].end;
        bool repeated = kept && changes[kept - 1].start == change.start &&
                        changes[kept - 1].end == change.end &&
                        text_equal(changes[kept - 1].text, change.text);
        if (repeated || change.end <= skipped_to || line_is_marked(outline->source, change.start))
            continue;
        for (size_t k = 0; k < syntax->classed.count; k++)
            if (region_holds(&syntax->classed.items[k], change.start, change.end))
                change.class = syntax->classed.items[k].name;
        changes[kept++] = change;
    }
    outline->changes.count = kept;
}

static bool parse(struct syntax *syntax, const struct language *language, struct bytes source,
                  bool unwraps, const struct outline **outline, struct error *err)
{
    struct query *query;
    if (!query_for(syntax, language, &query, err))
        return false;
    arena_reset(syntax->file_arena);
    syntax->skipped = syntax->classed = syntax->scopes = (__typeof__(syntax->scopes)){ 0 };
    syntax->exchanged = (struct change_list){ 0 };
    syntax->constants = (struct constants){ 0 };
    ts_tree_delete(syntax->tree);
    ts_parser_set_language(syntax->parser, language->grammar());
    syntax->parsed = unwraps ? language_unwrap(syntax->file_arena, language, source) : source;
    syntax->tree =
        ts_parser_parse_string(syntax->parser, NULL, syntax->parsed.data, (uint32_t)source.size);
    if (!syntax->tree)
        return FAIL(err, ERROR_SYSTEM, "the %s grammar does not fit the parser", language->name);
    syntax->outline = (struct outline){ .language = language,
                                        .source = source,
                                        .root = ts_tree_root_node(syntax->tree) };
    query_each(query, syntax->outline.root, source, take_match, syntax);
    name_functions(syntax);
    exchanges_add(syntax->file_arena, &syntax->outline, syntax->exchanged);
    sift_changes(syntax);
    constants_mark(&syntax->constants, &syntax->outline);
    *outline = &syntax->outline;
    return true;
}

bool syntax_parse(struct syntax *syntax, const struct language *language, struct bytes source,
                  const struct outline **outline, struct error *err)
{
    return parse(syntax, language, source, false, outline, err);
}

bool syntax_parse_with_macros(struct syntax *syntax, const struct language *language,
                              struct bytes source, const struct outline **outline,
                              struct error *err)
{
    return parse(syntax, language, source, true, outline, err);
}

const struct function *outline_function(const struct outline *outline, uint32_t start, uint32_t end)
{
    const struct function *innermost = NULL;
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        if (function->start > start)
            break;
        if (end <= function->end)
            innermost = function;
    }
    return innermost;
}

/* The smallest statement, clause or block that holds the bytes. */
static TSNode statement_at(const struct outline *outline, uint32_t start, uint32_t end)
{
    const struct language *language = outline->language;
    TSNode target = ts_node_descendant_for_byte_range(outline->root, start, end);
    TSNode statement = outline->root;
    for (TSNode node = outline->root; !ts_node_is_null(node) && !ts_node_eq(node, target);) {
        TSNode child = ts_node_child_with_descendant(node, target);
        if (!ts_node_is_null(child) && ts_node_is_named(child) &&
            (text_in_list(language->blocks, '|', ts_node_type(node)) ||
             text_in_list(language->clauses, '|', ts_node_type(child))))
            statement = child;
        node = child;
    }
    /* A change that spans several statements has their block for its site. */
    return text_in_list(language->blocks, '|', ts_node_type(target)) ? target : statement;
}

void outline_locate(const struct outline *outline, struct edit *edit)
{
    TSNode statement = statement_at(outline, edit->start, edit->end);
    bool whole_file = ts_node_eq(statement, outline->root);
    edit->site_first = whole_file ? 0 : ts_node_start_point(statement).row + 1;
    edit->site_last = whole_file ? 0 : ts_node_end_point(statement).row + 1;
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        if (function->outermost && function->body_start <= edit->start &&
            edit->end <= function->end) {
            edit->unit_start = function->start;
            edit->unit_end = function->end;
        }
    }
}
