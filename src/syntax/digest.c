#include "syntax/digest.h"

#include <string.h>

#include "base/file.h"
#include "syntax/dialect.h"
#include "syntax/query.h"
#include "syntax/rust_items.h"

#define TEST_NAMES "test*|Test*|p_*"
/* These only wrap what they decorate. */
#define PLAIN_DECORATORS                                                                           \
    "@pytest.*|@fixture*|@property|@*.setter|@*.deleter|@*method|@*cached_property|@dataclass*|"   \
    "@functools.*|@*cache*|@*contextmanager|@*overload|@*override*|@*patch*|@*skip*|@*final"
/* At the top level of a script, these act on the tests of every file. */
#define SCRIPT_EFFECTS "before*|after*|global*|process.env*"

#define LABELLED "keyword_argument|typed_parameter|default_parameter|typed_default_parameter"

struct span {
    uint32_t body_start;
    bool is_fixture, yields, has_code;
};

struct reader {
    struct arena *arena;
    const struct outline *outline;
    struct digest digest;
    bool is_python, is_rust, keeps_comments;
    struct rust_examples examples;
    bool follows_doc, is_only_documentation; /* of a run of Rust's doc comments */
    struct span *spans;
    LIST_OF(TSNode) parents;          /* of the present node */
    size_t next;                      /* the first function that has not ended */
    struct map definitions, mentions; /* how often the name of each test stands in the file */
};

static const char *text_of(const struct reader *reader, TSNode node)
{
    return node_text(reader->arena, reader->outline->source, node);
}

static void count_name(struct arena *arena, struct map *counts, const char *name)
{
    uint32_t count = map_get(counts, name);
    map_put(arena, counts, name, count == NOT_FOUND ? 1 : count + 1);
}

/* Go runs no method as a test, though a suite's runner may call it. Django calls a view's
 * `test_func`. */
static bool looks_like_test(const struct reader *reader, TSNode node,
                            struct function_digest *function)
{
    if (reader->is_rust)
        return rust_is_test(reader->outline->source, node, &function->start);
    if (text_equal(reader->outline->language->name, "go"))
        return node_is(node, "function_declaration") && text_starts_with(function->name, "Test") &&
               !text_equal(function->name, "TestMain");
    return path_matches(TEST_NAMES, function->short_name) &&
           !text_ends_with(function->name, ".test_func");
}

static void list_functions(struct reader *reader, bool holds_tests)
{
    const struct outline *outline = reader->outline;
    reader->spans = ARENA_ARRAY(reader->arena, struct span, outline->functions.count + 1);
    for (size_t i = 0, end = 0; i < outline->functions.count; i++) {
        const struct function *function = &outline->functions.items[i];
        if (!function->outermost || function->start < end)
            continue;
        end = function->end;
        TSNode node =
            ts_node_named_descendant_for_byte_range(outline->root, function->start, function->end);
        TSNode parent = ts_node_parent(node);
        reader->spans[reader->digest.functions.count].body_start = function->body_start;
        struct function_digest entry = { .name = arena_strdup(reader->arena, function->name),
                                         .start = node_is(parent, "decorated_definition")
                                                      ? ts_node_start_byte(parent)
                                                      : function->start,
                                         .end = function->end,
                                         .first_line = function->first_line,
                                         .body_line = function->first_line,
                                         .last_line = function->last_line };
        entry.short_name = strrchr(entry.name, '.') ? strrchr(entry.name, '.') + 1 : entry.name;
        entry.is_test = holds_tests && looks_like_test(reader, node, &entry);
        entry.start_line = entry.first_line;
        for (uint32_t at = entry.start; at < function->start; at++)
            entry.start_line -= outline->source.data[at] == '\n';
        for (uint32_t at = function->start; at < function->body_start; at++)
            entry.body_line += outline->source.data[at] == '\n';
        if (entry.is_test)
            count_name(reader->arena, &reader->definitions, entry.short_name);
        LIST_PUSH(reader->arena, &reader->digest.functions, entry);
    }
}

static bool is_docstring(TSNode node)
{
    return node_is(node, "string|concatenated_string") &&
           node_is(ts_node_parent(node), "expression_statement");
}

/* Python's docstrings and sentences, and the names that a `def` or a keyword argument gives. */
static bool names_nothing(const struct reader *reader, TSNode node)
{
    TSNode parent = reader->parents.count ? reader->parents.items[reader->parents.count - 1] : node;
    if (!node_is(node, "string|concatenated_string"))
        return node_is(parent, "parameters|function_definition") ||
               (node_is(parent, LABELLED) &&
                ts_node_start_byte(parent) == ts_node_start_byte(node));
    const char *text = text_of(reader, node);
    return node_is(parent, "expression_statement") || (strchr(text, ' ') && !strpbrk(text, "{[|"));
}

static void take_token(struct reader *reader, TSNode node, uint64_t depth)
{
    uint32_t start = ts_node_start_byte(node), size = ts_node_end_byte(node) - start;
    const char *text = reader->outline->source.data + start;
    struct digest *digest = &reader->digest;
    struct span *span = &reader->spans[reader->next];
    struct function_digest *function = reader->next < digest->functions.count &&
                                               start >= digest->functions.items[reader->next].start
                                           ? &digest->functions.items[reader->next]
                                           : NULL;
    uint64_t *hash = &digest->outside;
    if (function && start >= span->body_start &&
        !(reader->is_python && !span->has_code && is_docstring(node))) {
        hash = &function->hash;
        span->has_code = true;
        span->yields |= reader->is_python && text_equal(ts_node_type(node), "yield");
    } else if (function && function->is_test) {
        hash = &function->hash;
        span->is_fixture |= size == strlen("fixture") && text_starts_with(text, "fixture");
    }
    *hash = hash_bytes(text, size, *hash + depth);
    if (hash == &digest->outside)
        LIST_PUSH(reader->arena, &digest->tokens,
                  (struct outside_token){ start, size, hash_bytes(text, size, depth),
                                          function != NULL,
                                          reader->is_python && names_nothing(reader, node) });
    digest->whole = hash_bytes(text, size, digest->whole + depth);
    uint32_t line = ts_node_start_point(node).row + 1;
    if (!digest->lines.count || digest->lines.items[digest->lines.count - 1].number != line)
        LIST_PUSH(reader->arena, &digest->lines,
                  (struct code_line){ .number = line, .function = NOT_FOUND });
    struct code_line *code = &digest->lines.items[digest->lines.count - 1];
    code->tokens++;
    code->last_number = ts_node_end_point(node).row + 1;
    if (function && line >= function->body_line && code->function == NOT_FOUND)
        code->function = (uint32_t)reader->next;
    if (reader->definitions.count && strstr(ts_node_type(node), "identifier") &&
        map_get(&reader->definitions, text_of(reader, node)) != NOT_FOUND)
        count_name(reader->arena, &reader->mentions, text_of(reader, node));
}

static bool only_runs_as_main(const struct reader *reader, TSNode node)
{
    for (; !ts_node_is_null(node); node = ts_node_parent(node))
        if (node_is(node, "if_statement") &&
            text_starts_with(reader->outline->source.data + ts_node_start_byte(node),
                             "if __name__ == "))
            return true;
    return false;
}

/* `node` lies in no function's body, and in no test. */
static bool has_effect(const struct reader *reader, TSNode node, uint64_t depth)
{
    TSNode first = ts_node_named_child(node, 0);
    if (node_is(node, "decorator"))
        return !text_fits_any(PLAIN_DECORATORS, text_of(reader, node));
    if (!node_is(node, "expression_statement|delete_statement"))
        return false;
    if (!reader->is_python)
        return depth == 1 && text_fits_any(SCRIPT_EFFECTS, text_of(reader, node));
    return (node_is(node, "delete_statement") || node_is(first, "call") ||
            (node_is(first, "assignment|augmented_assignment") &&
             node_is(ts_node_named_child(first, 0), "attribute|subscript"))) &&
           !only_runs_as_main(reader, node);
}

/* In these, white space counts. */
static bool is_literal(TSNode node)
{
    static const char *const words[] = { "string", "char", "rune", "text", "regex", "comment" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(ts_node_type(node), words[i]))
            return true;
    return false;
}

/* Others are read by a tool: directives, pragmas, Rust's doc comments, and Go's C code and expected
 * output. */
static bool is_plain_comment(const struct reader *reader, TSNode node)
{
    static const struct {
        const char *languages, *patterns;
    } meaningful[] = { { "go", "//go:*|//export *|//line *|// +build*" },
                       { "rust", "///*|//!*|/[*][*!]*" },
                       { "javascript|typescript|tsx", "*@*|*__*|*webpack*" } };
    if (!strstr(ts_node_type(node), "comment") || reader->keeps_comments)
        return false;
    for (size_t i = 0; i < COUNT_OF(meaningful); i++)
        if (text_in_list(meaningful[i].languages, '|', reader->outline->language->name))
            return !text_fits_any(meaningful[i].patterns, text_of(reader, node));
    return true;
}

static void take_leaf(struct reader *reader, TSNode node, uint64_t depth)
{
    if (is_plain_comment(reader, node))
        return;
    bool is_doc = reader->is_rust && strstr(ts_node_type(node), "comment");
    if (is_doc && !reader->follows_doc) {
        reader->examples.fence = NULL;
        reader->is_only_documentation =
            rust_is_only_documentation(reader->arena, reader->outline->source, node);
    }
    reader->follows_doc = is_doc;
    if (is_doc && reader->is_only_documentation)
        rust_examples_add(reader->arena, &reader->examples, text_of(reader, node));
    else
        take_token(reader, node, depth);
}

static void read_tree(struct reader *reader)
{
    struct digest *digest = &reader->digest;
    TSTreeCursor cursor = ts_tree_cursor_new(reader->outline->root);
    for (bool more = true; more;) {
        uint64_t depth = reader->parents.count;
        TSNode node = ts_tree_cursor_current_node(&cursor);
        uint32_t start = ts_node_start_byte(node);
        while (reader->next < digest->functions.count &&
               digest->functions.items[reader->next].end <= start)
            reader->next++;
        const struct span *span = &reader->spans[reader->next];
        if (reader->next == digest->functions.count ||
            start < (digest->functions.items[reader->next].is_test
                         ? digest->functions.items[reader->next].start
                         : span->body_start))
            digest->has_effects |= has_effect(reader, node, depth);
        if (!is_literal(node) && ts_tree_cursor_goto_first_child(&cursor)) {
            LIST_PUSH(reader->arena, &reader->parents, node);
            continue;
        }
        take_leaf(reader, node, depth);
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            more = ts_tree_cursor_goto_parent(&cursor);
            reader->parents.count -= more;
        }
    }
    ts_tree_cursor_delete(&cursor);
}

static void finish_functions(struct reader *reader)
{
    struct digest *digest = &reader->digest;
    for (size_t i = 0; i < digest->functions.count; i++) {
        struct function_digest *function = &digest->functions.items[i];
        const struct span *span = &reader->spans[i];
        function->is_test &=
            !span->is_fixture && map_get(&reader->mentions, function->short_name) ==
                                     map_get(&reader->definitions, function->short_name);
        if (function->is_test)
            continue;
        uint64_t shows = 2 * span->yields + span->has_code;
        function->shape = hash_text(function->name, shows);
        digest->outside = hash_text(function->name, digest->outside + shows);
    }
}

struct digest digest_outline(struct arena *arena, const struct outline *outline, bool holds_tests)
{
    const char *language = outline->language->name, *source = outline->source.data;
    struct reader reader = { .arena = arena,
                             .outline = outline,
                             .is_python = text_equal(language, "python"),
                             .is_rust = text_equal(language, "rust"),
                             .keeps_comments =
                                 text_equal(language, "go") && (strstr(source, "import \"C\"") ||
                                                                strstr(source, "\nfunc Example")) };
    if (ts_node_has_error(outline->root))
        return reader.digest;
    list_functions(&reader, holds_tests);
    read_tree(&reader);
    finish_functions(&reader);
    digest_number_lines(&reader.digest);
    reader.digest.examples = reader.examples.hash;
    reader.digest.parsed = true;
    return reader.digest;
}

struct digest digest_file(struct arena *arena, struct syntax *syntax, const char *path,
                          struct bytes source, bool holds_tests)
{
    const struct language *language = language_of(path, NULL);
    const struct outline *outline;
    return language && syntax_parse(syntax, language, source, &outline, &(struct error){ 0 })
               ? digest_outline(arena, outline, holds_tests)
               : (struct digest){ 0 };
}
