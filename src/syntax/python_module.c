#include "syntax/python_module.h"

#include <ctype.h>
#include <string.h>

#include "syntax/dialect.h"
#include "syntax/query.h"
#include "syntax/syntax.h"

/* A statement may hold this many lines that start in the first column, as in a long string. */
enum { FLUSH_LINES = 40, MAX_DEPTH = 400 };

#define IMPORTS "import_statement|import_from_statement|future_import_statement"
#define CHAINS "identifier|attribute|call|subscript"
#define SCOPES                                                                                     \
    "function_definition|class_definition|lambda|list_comprehension|set_comprehension|"            \
    "dictionary_comprehension|generator_expression"

/* The nodes that bind names, and the field that holds the names. */
static const struct {
    const char *type, *field;
} binders[] = {
    { "assignment", "left" },       { "augmented_assignment", "left" },
    { "for_statement", "left" },    { "for_in_clause", "left" },
    { "named_expression", "name" }, { "as_pattern", "alias" },
    { "lambda", "parameters" },     { "function_definition", "parameters" },
};

struct reader {
    struct arena *arena;
    struct bytes source;
    struct python_statement *statement;
    int scopes, depth;
};

static bool is(TSNode node, const char *types)
{
    return !ts_node_is_null(node) && text_in_list(types, '|', ts_node_type(node));
}

static char *text_of(const struct reader *reader, TSNode node)
{
    return node_text(reader->arena, reader->source, node);
}

static void bind(struct reader *reader, const char *name)
{
    struct python_statement *statement = reader->statement;
    strings_add(reader->arena, reader->scopes ? &statement->locals : &statement->binds, name, NULL);
}

/* The text of the call's argument if it is a plain string, or NULL. */
static const char *string_argument(const struct reader *reader, TSNode call, uint32_t place)
{
    TSNode string = ts_node_named_child(node_field(call, "arguments"), place);
    bool plain = is(string, "string") && ts_node_named_child_count(string) == 3 &&
                 is(ts_node_named_child(string, 1), "string_content");
    return plain ? text_of(reader, ts_node_named_child(string, 1)) : NULL;
}

static void walk(struct reader *reader, TSNode node);

static void walk_children(struct reader *reader, TSNode node, TSNode skipped)
{
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++)
        if (!ts_node_eq(ts_node_named_child(node, i), skipped))
            walk(reader, ts_node_named_child(node, i));
}

static void follow(struct reader *reader, TSNode node, struct strings *parts);

static void follow_call(struct reader *reader, TSNode call, struct strings *parts)
{
    TSNode callee = node_field(call, "function"), arguments = node_field(call, "arguments");
    const char *attribute = string_argument(reader, call, 1);
    if (attribute && text_equal(text_of(reader, callee), "getattr")) {
        follow(reader, ts_node_named_child(arguments, 0), parts);
        LIST_PUSH(reader->arena, parts, attribute);
        walk_children(reader, arguments, ts_node_named_child(arguments, 0));
        return;
    }
    follow(reader, callee, parts);
    const char *module = string_argument(reader, call, 0);
    if (module && text_in_list("import_module|__import__", '|', parts->items[parts->count - 1]))
        LIST_PUSH(reader->arena, &reader->statement->imports,
                  (struct python_import){ .path = module });
    LIST_PUSH(reader->arena, parts, PYTHON_CALL);
    walk(reader, arguments);
}

static void follow(struct reader *reader, TSNode node, struct strings *parts)
{
    bool shallow = ++reader->depth < MAX_DEPTH;
    if (is(node, "identifier")) {
        LIST_PUSH(reader->arena, parts, text_of(reader, node));
    } else if (shallow && is(node, "attribute")) {
        follow(reader, node_field(node, "object"), parts);
        LIST_PUSH(reader->arena, parts, text_of(reader, node_field(node, "attribute")));
    } else if (shallow && is(node, "call")) {
        follow_call(reader, node, parts);
    } else if (shallow && is(node, "subscript")) {
        follow(reader, node_field(node, "value"), parts);
        LIST_PUSH(reader->arena, parts, PYTHON_VALUE);
        walk_children(reader, node, node_field(node, "value"));
    } else {
        LIST_PUSH(reader->arena, parts, PYTHON_VALUE);
        walk(reader, node);
    }
    reader->depth--;
}

static void add_use(struct reader *reader, TSNode node, struct python_use use)
{
    follow(reader, node, &use.parts);
    LIST_PUSH(reader->arena, &reader->statement->uses, use);
}

/* Takes what stands left of `=`, or a list of parameters. */
static void walk_targets(struct reader *reader, TSNode node)
{
    if (is(node, "identifier")) {
        bind(reader, text_of(reader, node));
    } else if (is(node, "attribute|subscript")) {
        add_use(reader, node, (struct python_use){ .stored = is(node, "attribute") });
    } else if (is(node, "default_parameter|typed_default_parameter|typed_parameter")) {
        walk_targets(reader, ts_node_named_child(node, 0));
        walk_children(reader, node, ts_node_named_child(node, 0));
    } else if (!ts_node_is_null(node) && reader->depth < MAX_DEPTH) {
        reader->depth++;
        for (uint32_t i = 0; i < ts_node_named_child_count(node); i++)
            walk_targets(reader, ts_node_named_child(node, i));
        reader->depth--;
    }
}

/* The module that an import statement takes names from, or NULL. */
static const char *import_source(const struct reader *reader, TSNode statement)
{
    if (is(statement, "import_from_statement"))
        return text_of(reader, node_field(statement, "module_name"));
    return is(statement, "future_import_statement") ? "__future__" : NULL;
}

static bool is_imported_name(TSNode statement, TSNode node)
{
    return is(node, "dotted_name|aliased_import|wildcard_import") &&
           !ts_node_eq(node, node_field(statement, "module_name"));
}

static void add_import(struct reader *reader, const char *from, TSNode node)
{
    bool aliased = is(node, "aliased_import");
    const char *name = text_of(reader, aliased ? node_field(node, "name") : node);
    struct python_import import = { .path = from };
    if (!is(node, "wildcard_import")) {
        import.path = from ? arena_printf(reader->arena, "%s.%s", from, name) : name;
        import.alias = aliased ? text_of(reader, node_field(node, "alias"))
                               : arena_copy(reader->arena, name, strcspn(name, "."));
        import.target = from || aliased ? import.path : import.alias;
        bind(reader, import.alias);
    }
    LIST_PUSH(reader->arena, &reader->statement->imports, import);
}

static void note_raise(struct reader *reader, TSNode node)
{
    TSNode raised = ts_node_named_child(node, 0);
    if (ts_node_is_null(raised) || is(raised, "comment"))
        return;
    const char *name =
        text_of(reader, is(raised, "call") ? node_field(raised, "function") : raised);
    if (text_equal(name, "AssertionError"))
        reader->statement->asserts++;
    else if (reader->scopes <= 1)
        LIST_PUSH(reader->arena, &reader->statement->raises, name);
}

static void walk_compound(struct reader *reader, TSNode node)
{
    TSNode name = { 0 }, targets = { 0 };
    if (is(node, "function_definition|class_definition|keyword_argument"))
        name = node_field(node, "name");
    if (is(node, "function_definition|class_definition")) {
        bind(reader, text_of(reader, name));
        LIST_PUSH(reader->arena, &reader->statement->defines, text_of(reader, name));
    }
    for (size_t i = 0; i < COUNT_OF(binders); i++)
        if (is(node, binders[i].type))
            targets = node_field(node, binders[i].field);
    reader->scopes += is(node, SCOPES);
    walk_targets(reader, targets);
    for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
        TSNode child = ts_node_named_child(node, i);
        if (ts_node_eq(child, name) || ts_node_eq(child, targets))
            continue;
        if (is(node, "assignment") && is(targets, "identifier") && is(child, CHAINS))
            add_use(reader, child, (struct python_use){ .assigned_to = text_of(reader, targets) });
        else
            walk(reader, child);
    }
    reader->scopes -= is(node, SCOPES);
}

static void walk(struct reader *reader, TSNode node)
{
    reader->statement->broken |= ++reader->depth >= MAX_DEPTH;
    reader->statement->asserts += is(node, "assert_statement");
    if (is(node, "raise_statement"))
        note_raise(reader, node);
    if (reader->statement->broken) {
        /* too deep for the stack, and for Python */
    } else if (is(node, CHAINS)) {
        add_use(reader, node, (struct python_use){ 0 });
    } else if (is(node, IMPORTS)) {
        for (uint32_t i = 0; i < ts_node_named_child_count(node); i++)
            if (is_imported_name(node, ts_node_named_child(node, i)))
                add_import(reader, import_source(reader, node), ts_node_named_child(node, i));
    } else if (is(node, "case_pattern")) {
        walk_targets(reader, node);
    } else {
        walk_compound(reader, node);
    }
    reader->depth--;
}

static void describe_function(struct reader *reader, TSNode node)
{
    TSNode parameters = node_field(node, "parameters");
    reader->statement->asynchronous = is(ts_node_child(node, 0), "async");
    for (uint32_t i = 0; i < ts_node_named_child_count(parameters); i++) {
        TSNode parameter = ts_node_named_child(parameters, i);
        if (is(parameter, "typed_parameter"))
            parameter = ts_node_named_child(parameter, 0);
        if (!is(parameter, "comment|positional_separator"))
            LIST_PUSH(reader->arena, &reader->statement->parameters,
                      is(parameter, "identifier") ? text_of(reader, parameter) : "");
    }
}

static void start_statement(struct reader *reader, struct python_module *module,
                            enum python_kind kind, const char *text)
{
    LIST_PUSH(reader->arena, module, (struct python_statement){ .kind = kind, .text = text });
    reader->statement = &module->items[module->count - 1];
}

static void add_statement(struct reader *reader, struct python_module *module, TSNode node)
{
    if (is(node, IMPORTS)) {
        const char *from = import_source(reader, node);
        const char *lead = from ? arena_printf(reader->arena, "from %s ", from) : "";
        for (uint32_t i = 0; i < ts_node_named_child_count(node); i++) {
            TSNode name = ts_node_named_child(node, i);
            if (!is_imported_name(node, name))
                continue;
            start_statement(
                reader, module, PYTHON_IMPORT,
                arena_printf(reader->arena, "%simport %s", lead, text_of(reader, name)));
            add_import(reader, from, name);
        }
        return;
    }
    TSNode inner = is(node, "decorated_definition") ? node_field(node, "definition") : node;
    enum python_kind kind = is(inner, "function_definition") ? PYTHON_FUNCTION
                            : is(inner, "class_definition")  ? PYTHON_CLASS
                                                             : PYTHON_OTHER;
    start_statement(reader, module, kind, text_of(reader, node));
    if (kind != PYTHON_OTHER)
        reader->statement->name = text_of(reader, node_field(inner, "name"));
    if (kind == PYTHON_FUNCTION)
        describe_function(reader, inner);
    walk(reader, node);
}

static void add_broken(struct reader *reader, struct python_module *module, const char *text)
{
    const char *name = text + (text_starts_with(text, "async ") ? strlen("async ") : 0);
    bool function = text_starts_with(name, "def ");
    start_statement(reader, module, function ? PYTHON_FUNCTION : PYTHON_OTHER, text);
    reader->statement->broken = true;
    if (function) {
        name += strlen("def ");
        reader->statement->name = text_trim(arena_copy(reader->arena, name, strcspn(name, "(:\n")));
        bind(reader, reader->statement->name);
    }
}

/* The next line after the one at `at` that may start a top-level statement. */
static const char *next_flush_line(const char *at)
{
    static const char *const clauses[] = { "else:", "elif ", "except ", "except:", "finally:" };
    for (;;) {
        at += strcspn(at, "\n");
        if (!*at || !*++at)
            return at;
        bool continues = isspace((unsigned char)*at) || strchr("#)]}", *at);
        for (size_t i = 0; i < COUNT_OF(clauses); i++)
            continues |= text_starts_with(at, clauses[i]);
        if (!continues)
            return at;
    }
}

/* Adds the statements of the text if all of it parses. */
static bool try_piece(struct reader *reader, struct syntax *syntax, struct bytes piece,
                      struct python_module *module, bool *parsed, struct error *err)
{
    const struct outline *outline;
    if (!syntax_parse(syntax, language_of("module.py", NULL), piece, &outline, err))
        return false;
    *parsed = !ts_node_has_error(outline->root);
    reader->source = piece;
    for (uint32_t i = 0; *parsed && i < ts_node_named_child_count(outline->root); i++)
        if (!is(ts_node_named_child(outline->root, i), "comment"))
            add_statement(reader, module, ts_node_named_child(outline->root, i));
    return true;
}

bool python_module_read(struct arena *arena, struct syntax *syntax, const char *text,
                        struct python_module *module, struct error *err)
{
    struct reader reader = { .arena = arena };
    bool parsed;
    *module = (struct python_module){ 0 };
    if (!try_piece(&reader, syntax, (struct bytes){ text, strlen(text) }, module, &parsed, err))
        return false;
    if (parsed)
        return true;
    /* The parser's own recovery can swallow sound neighbours, so the pieces are parsed apart. */
    for (const char *start = text, *end; *start; start = end) {
        end = start;
        parsed = false;
        for (int lines = 0; !parsed && *end && lines < FLUSH_LINES; lines++) {
            end = next_flush_line(end);
            if (!try_piece(&reader, syntax, (struct bytes){ start, (size_t)(end - start) }, module,
                           &parsed, err))
                return false;
        }
        if (!parsed) {
            end = next_flush_line(start);
            add_broken(&reader, module, text_trim(arena_copy(arena, start, (size_t)(end - start))));
        }
    }
    return true;
}
