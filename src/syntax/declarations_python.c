/* A statement of a Python module is for all, unless it is known to do nothing but bind a name. */
#include <string.h>

#include "base/file.h"
#include "syntax/declaration_reader.h"
#include "syntax/dialect.h"

/* These make a value, and do nothing else. */
#define PURE_CALLS                                                                                 \
    "re.compile|re.escape|*getLogger|*TypeVar|*ParamSpec|*NewType|*namedtuple|*defaultdict|"       \
    "*OrderedDict|*timedelta|*Decimal|*Path|*Lock|*ContextVar|field|dataclasses.field|Field|"      \
    "ConfigDict|auto|enum.auto|object|property|frozenset|set|dict|list|tuple|range|len|str|int|"   \
    "float|_|*gettext|*gettext_lazy|*[\"'].join|*[\"'].split|*[\"'].format|pytest.param|"          \
    "pytest.mark.*"
/* These hand what they decorate to nobody. */
#define PLAIN_DECORATORS                                                                           \
    "property|*.setter|*.getter|*.deleter|staticmethod|classmethod|*abstractmethod|"               \
    "*cached_property|*dataclass|lru_cache|cache|functools.*|*contextmanager|*overload|*override|" \
    "*final|total_ordering|*runtime_checkable|*unique|field_validator|model_validator|"            \
    "pytest.mark.*|*skip|*skipIf|*skipUnless|patch|patch.*|*mock.patch*|override_settings"
/* These call no method but those that Python does. */
#define SILENT_BASES "object|ABC|Generic|Protocol|metaclass=ABCMeta|metaclass=abc.ABCMeta|total=*"
/* These keep no list of their subclasses. */
#define LIBRARY_BASES                                                                              \
    "*Error|*Exception|*Warning|*Enum|*Flag|NamedTuple|TypedDict|*TestCase|BaseModel|"             \
    "dict|list|tuple|set|frozenset|str|bytes|int|float|OrderedDict|*Mapping|*Sequence|Iterator|"   \
    "Iterable"

/* A library may look up a constant or import here, even one that the file has a use for. */
#define SETTINGS_FILES "*settings*|*config.py|*conf.py"
/* These find methods that they do not name. */
#define METHOD_LISTS "dir getmembers"

static bool calls_only(const struct declaration_reader *reader, TSNode node, const char *patterns)
{
    return declaration_text_is(reader, node_is(node, "call") ? node_field(node, "function") : node,
                               patterns);
}

/* Whether more than the binding of a name may happen as that code is loaded. */
static bool has_effect(const struct declaration_reader *reader, TSNode node)
{
    if (node_is(node, "decorator")) {
        node = ts_node_named_child(node, 0);
        if (!calls_only(reader, node, PLAIN_DECORATORS))
            return true;
        node = node_field(node, "arguments");
    }
    if ((node_is(node, "call") && !calls_only(reader, node, PURE_CALLS)) ||
        (node_is(node, "assignment") && !node_is(node_field(node, "left"), "identifier")) ||
        node_is(node, "augmented_assignment|named_expression|delete_statement|global_statement|"
                      "import_statement|import_from_statement"))
        return true;
    struct nodes children = declaration_children(reader, node);
    children.count -= node_is(node, "function_definition|lambda"); /* the body */
    for (size_t i = 0; i < children.count; i++)
        if (has_effect(reader, children.items[i]))
            return true;
    return false;
}

static TSNode definition_of(TSNode node)
{
    return node_is(node, "decorated_definition") ? node_field(node, "definition") : node;
}

static bool has_unknown_decorator(const struct declaration_reader *reader, TSNode node)
{
    struct nodes parts = declaration_children(reader, node);
    for (size_t i = 0; i < parts.count; i++)
        if (node_is(parts.items[i], "decorator") && has_effect(reader, parts.items[i]))
            return true;
    return false;
}

/* `class` may be a null node. */
static void add_function(struct declaration_reader *reader, TSNode node, TSNode class)
{
    struct draft_declaration *draft =
        declaration_add_function(reader, node, node_field(definition_of(class), "name"));
    if (has_effect(reader, node))
        draft->it.kind = DECLARATION_FOR_ALL;
    reader->result.functions[reader->next_function - 1].is_undecorated =
        !has_unknown_decorator(reader, node) && !has_unknown_decorator(reader, class);
}

static void add_bases(const struct declaration_reader *reader, struct declaration *class,
                      TSNode definition)
{
    struct nodes bases = declaration_children(reader, node_field(definition, "superclasses"));
    for (size_t i = 0; i < bases.count; i++) {
        TSNode base = bases.items[i];
        base = node_is(base, "subscript") ? node_field(base, "value") : base;
        base = node_is(base, "attribute") ? node_field(base, "attribute") : base;
        if (declaration_text_is(reader, base, SILENT_BASES))
            continue;
        if (node_is(base, "identifier"))
            declaration_add_words(reader, &class->bases, base);
        else
            class->kind = DECLARATION_FOR_ALL;
        if (declaration_text_is(reader, base, LIBRARY_BASES))
            declaration_add_words(reader, &class->library_bases, base);
    }
    if (bases.count)
        names_add_words(reader->arena, &class->names, "__subclasses__", strlen("__subclasses__"));
}

/* A class with no base, decorator or method is a group of constants. */
static void add_class(struct declaration_reader *reader, TSNode node)
{
    TSNode definition = definition_of(node), name = node_field(definition, "name");
    struct nodes members = declaration_children(reader, node_field(definition, "body"));
    size_t place = reader->drafts.count;
    bool acts = has_unknown_decorator(reader, node) ||
                has_effect(reader, node_field(definition, "superclasses"));
    bool is_constant =
        ts_node_eq(node, definition) && ts_node_is_null(node_field(definition, "superclasses"));
    declaration_start(reader, DECLARATION_NAMED);
    for (size_t i = 0; i < members.count; i++) {
        TSNode member = members.items[i], method = definition_of(member);
        if (!node_is(method, "function_definition")) {
            acts |= has_effect(reader, member);
            continue;
        }
        acts |= declaration_text_is(reader, node_field(method, "name"), "__init_subclass__");
        is_constant = false;
        declaration_take(reader, place, ts_node_start_byte(member));
        add_function(reader, member, node);
        declaration_add_names(reader, METHOD_LISTS);
        reader->drafts.items[reader->drafts.count - 1].it.owner = (uint32_t)place;
    }
    declaration_take(reader, place, ts_node_end_byte(node));
    struct draft_declaration *class = &reader->drafts.items[place];
    class->it.is_class = true;
    class->it.kind = acts || is_constant ? DECLARATION_FOR_ALL : DECLARATION_NAMED;
    class->is_named_if_used = is_constant && !acts;
    declaration_add_words(reader, &class->it.names, name);
    add_bases(reader, &class->it, definition);
}

/* A package's `from` imports are what it offers. */
static void add_imports(struct declaration_reader *reader, TSNode statement)
{
    struct nodes items = declaration_children(reader, statement);
    size_t first = node_is(statement, "import_from_statement");
    bool is_offered =
        first && !reader->is_test_code && text_equal(path_name(reader->path), "__init__.py");
    struct shared_head earlier =
        declaration_enter_head(reader, ts_node_start_byte(items.items[first]));
    for (size_t i = first; i < items.count; i++) {
        TSNode item = items.items[i], alias = node_field(item, "alias");
        bool has_name = !node_is(item, "wildcard_import");
        struct draft_declaration *draft = declaration_add_import(
            reader, is_offered && has_name ? DECLARATION_NAMED : DECLARATION_FOR_ALL, item);
        declaration_add_words(reader, &draft->it.names, ts_node_is_null(alias) ? item : alias);
        draft->is_named_if_used = has_name;
    }
    declaration_leave_head(reader, earlier, ts_node_end_byte(statement));
}

static bool lists_only_strings(const struct declaration_reader *reader, TSNode list)
{
    struct nodes items = declaration_children(reader, list);
    for (size_t i = 0; i < items.count; i++)
        if (!node_is(items.items[i], "string"))
            return false;
    return items.count && node_is(list, "list|tuple");
}

/* Each entry of `__all__` matters to the code that uses that name. */
static void add_exports(struct declaration_reader *reader, TSNode list)
{
    struct nodes items = declaration_children(reader, list);
    struct shared_head earlier = declaration_enter_head(reader, ts_node_start_byte(list));
    for (size_t i = 0; i < items.count; i++) {
        struct draft_declaration *draft =
            declaration_add_import(reader, DECLARATION_NAMED, items.items[i]);
        declaration_add_words(reader, &draft->it.names, items.items[i]);
    }
    declaration_leave_head(reader, earlier, ts_node_end_byte(list));
}

static void add_assignment(struct declaration_reader *reader, TSNode statement)
{
    TSNode assignment = ts_node_named_child(statement, 0);
    TSNode name = node_field(assignment, "left");
    TSNode value = node_field(assignment, "right");
    if (declaration_text_is(reader, name, "__all__") && lists_only_strings(reader, value)) {
        add_exports(reader, value);
        return;
    }
    struct draft_declaration *draft = declaration_add(reader, DECLARATION_FOR_ALL, statement);
    for (; node_is(assignment, "assignment"); assignment = node_field(assignment, "right"))
        declaration_add_words(reader, &draft->it.names, node_field(assignment, "left"));
    draft->is_named_if_used =
        !has_effect(reader, statement) && !declaration_text_is(reader, name, "__*__");
    draft->is_same_in_any_file = declaration_text_is(reader, value, "*getLogger(__name__)");
}

static void add_statements(struct declaration_reader *reader)
{
    struct nodes statements = declaration_children(reader, reader->outline->root);
    bool has_settings = path_matches(SETTINGS_FILES, reader->path);
    for (size_t i = 0; i < statements.count; i++) {
        TSNode node = statements.items[i], first = ts_node_named_child(node, 0);
        bool is_expression =
            node_is(node, "expression_statement") && ts_node_named_child_count(node) == 1;
        if (node_is(definition_of(node), "function_definition")) {
            add_function(reader, node, (TSNode){ 0 });
        } else if (node_is(definition_of(node), "class_definition")) {
            add_class(reader, node);
        } else if (!has_settings && node_is(node, "import_statement|import_from_statement")) {
            add_imports(reader, node);
        } else if (!has_settings && is_expression && node_is(first, "assignment")) {
            add_assignment(reader, node);
        } else if (is_expression && node_is(first, "string") && !has_effect(reader, first)) {
            declaration_add(reader, DECLARATION_NAMED, node);
            declaration_add_names(reader, "__doc__");
        } else if (node_is(node, "if_statement") &&
                   declaration_text_is(reader, first,
                                       "TYPE_CHECKING|t.TYPE_CHECKING|typing.TYPE_CHECKING") &&
                   ts_node_is_null(node_field(node, "alternative"))) {
            declaration_add(reader, DECLARATION_NAMED, node); /* it never runs */
        } else {
            declaration_add(reader,
                            node_is(node, "future_import_statement") ? DECLARATION_FOR_FILE
                                                                     : DECLARATION_FOR_ALL,
                            node);
        }
    }
}

void declare_python(struct declaration_reader *reader)
{
    add_statements(reader);
    declare_python_values(reader);
}
