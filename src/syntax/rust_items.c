#include "syntax/rust_items.h"

#include <string.h>

#include "syntax/dialect.h"
#include "syntax/query.h"

#define WORD_ENDS "#![]()=, \t\r\n"
/* These read no doc comment. */
#define PLAIN_ATTRIBUTES                                                                           \
    "inline|cold|must_use|deprecated|track_caller|cfg|doc|allow|warn|deny|forbid|expect|repr|"     \
    "non_exhaustive|default|macro_export|macro_use|path|test|should_panic|ignore|rustfmt::skip|"   \
    "serde"
#define ENTRY_ATTRIBUTES "*proc_macro*|*no_mangle*|*export_name*|*[[:][cd]tor]"
#define PLAIN_DERIVES                                                                              \
    "derive|Clone|Copy|Debug|Default|PartialEq|Eq|PartialOrd|Ord|Hash|Serialize|Deserialize"

enum { CODE_INDENT = 4, LEAST_FENCE = 3 };

static bool leads_an_item(TSNode node)
{
    return node_is(node, "attribute_item|line_comment|block_comment");
}

static TSNode first_lead(TSNode node)
{
    while (leads_an_item(ts_node_prev_named_sibling(node)))
        node = ts_node_prev_named_sibling(node);
    return node;
}

bool rust_is_test(struct bytes source, TSNode function, uint32_t *start)
{
    bool is_test = false;
    uint32_t first = UINT32_MAX;
    for (TSNode node = first_lead(function); leads_an_item(node);
         node = ts_node_next_named_sibling(node)) {
        if (!node_is(node, "attribute_item"))
            continue;
        const char *name = source.data + ts_node_start_byte(node) + strlen("#[");
        const char *end = name + strcspn(name, WORD_ENDS), *colon = memrchr(name, ':', end - name);
        name = colon ? colon + 1 : name;
        is_test |= (size_t)(end - name) == strlen("test") && text_starts_with(name, "test");
        first = first == UINT32_MAX ? ts_node_start_byte(node) : first;
    }
    *start = is_test ? first : *start;
    return is_test;
}

bool rust_is_entry(struct arena *arena, struct bytes source, TSNode function)
{
    for (TSNode node = first_lead(function); leads_an_item(node);
         node = ts_node_next_named_sibling(node))
        if (node_is(node, "attribute_item") &&
            text_fits_any(ENTRY_ATTRIBUTES, node_text(arena, source, node)))
            return true;
    return false;
}

bool rust_implements_trait(TSNode function)
{
    TSNode list = ts_node_parent(function);
    return node_is(list, "declaration_list") &&
           !ts_node_is_null(node_field(ts_node_parent(list), "trait"));
}

static bool is_plain_attribute(struct arena *arena, struct bytes source, TSNode attribute)
{
    uint32_t start = ts_node_start_byte(attribute);
    char *rest, *text = arena_copy(arena, source.data + start, ts_node_end_byte(attribute) - start);
    if (text_starts_with(text, "#[cfg_attr(") && strstr(text, ", doc") && !strstr(text, "derive"))
        return true;
    const char *word = strtok_r(text, WORD_ENDS, &rest);
    if (!text_equal(word, "derive"))
        return word && text_in_list(PLAIN_ATTRIBUTES, '|', word);
    while (word && text_in_list(PLAIN_DERIVES, '|', word))
        word = strtok_r(NULL, WORD_ENDS, &rest);
    return !word;
}

bool rust_is_only_documentation(struct arena *arena, struct bytes source, TSNode comment)
{
    for (TSNode item = comment; !ts_node_is_null(item); item = ts_node_parent(item)) {
        if (node_is(item, "token_tree|block|macro_definition"))
            return false;
        for (TSNode node = first_lead(item); leads_an_item(node);
             node = ts_node_next_named_sibling(node))
            if (node_is(node, "attribute_item") && !is_plain_attribute(arena, source, node))
                return false;
    }
    return true;
}

void rust_examples_add(struct arena *arena, struct rust_examples *examples, const char *comment)
{
    const char *line = comment + strlen("///");
    const char *text = line + strspn(line, " \t>-*+.0123456789"); /* past a list's marks */
    size_t marks = strspn(text, *text == '~' ? "~" : "`");
    bool is_fence = marks >= LEAST_FENCE && !strchr(text + marks, '`');
    bool is_indented = text - line >= CODE_INDENT || memchr(line, '\t', text - line);
    if (examples->fence || is_fence || is_indented || text_starts_with(comment, "/*"))
        examples->hash = hash_text(comment, examples->hash);
    if (!examples->fence && is_fence)
        examples->fence = arena_copy(arena, text, marks);
    else if (is_fence && text_starts_with(text, examples->fence) &&
             !text[marks + strspn(text + marks, " \t\r\n")])
        examples->fence = NULL;
}

uint64_t rust_examples_of_document(struct arena *arena, const char *text)
{
    struct rust_examples examples = { 0 };
    struct strings lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        rust_examples_add(arena, &examples, arena_printf(arena, "///%s", lines.items[i]));
    return examples.hash;
}

static void take_documentation(struct arena *arena, struct bytes source, TSNode node, char *text,
                               struct rust_documentation *taken)
{
    uint32_t start = ts_node_start_byte(node), size = ts_node_end_byte(node) - start;
    bool is_comment = node_is(node, "line_comment|block_comment");
    if (is_comment || node_is(node, "attribute_item|inner_attribute_item")) {
        const char *part = arena_copy(arena, source.data + start, size);
        if (strstr(part, is_comment ? "\"" : "doc = include_str!") &&
            rust_is_only_documentation(arena, source, node)) {
            LIST_PUSH(arena, is_comment ? &taken->comments : &taken->includes, part);
            memset(text + start, '\n', size);
        }
        return;
    }
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = !node_is(node, "block") && ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor))
        take_documentation(arena, source, ts_tree_cursor_current_node(&cursor), text, taken);
    ts_tree_cursor_delete(&cursor);
}

struct rust_documentation rust_take_documentation(struct arena *arena, char *text)
{
    struct bytes source = { arena_strdup(arena, text), strlen(text) };
    struct rust_documentation taken = { 0 };
    TSTree *tree = grammar_parse(language_of("a.rs", NULL)->grammar(), source);
    take_documentation(arena, source, ts_tree_root_node(tree), text, &taken);
    ts_tree_delete(tree);
    return taken;
}
