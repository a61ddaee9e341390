#include "draft/contract.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "draft/python_names.h"

#define LOADERS "import_module|__import__|module_from_spec|load_module"
#define PYTEST_CHECKS "pytest.raises|pytest.warns|pytest.fail|pytest.deprecated_call"

/* One candidate, and the statements that it needs. */
struct trial {
    struct arena *arena;
    const struct vocabulary *vocabulary;
    const struct candidates *candidates;
    const struct python_statement *test;
    LIST_OF(const struct python_statement *) parts;
};

static bool has(const struct map *names, const char *name)
{
    return map_get(names, name) != NOT_FOUND;
}

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

void vocabulary_add_words(struct arena *arena, struct map *names, const char *text)
{
    while (*text) {
        size_t size = 0;
        while (is_name_byte(text[size]))
            size++;
        if (size)
            map_put(arena, names, arena_copy(arena, text, size), 1);
        text += size ? size : 1;
    }
}

/* What an import made the name stand for, or NULL. */
static const char *imported_as(const struct trial *trial, const struct python_statement *user,
                               const char *name)
{
    bool local = strings_contain(user->locals, name);
    for (size_t p = 0; p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        if (local ? part != user : !strings_contain(part->binds, name))
            continue;
        for (size_t i = 0; i < part->imports.count; i++)
            if (text_equal(part->imports.items[i].alias, name))
                return part->imports.items[i].target;
    }
    return NULL;
}

static bool is_global(const struct trial *trial, const char *name)
{
    for (size_t p = 0; p < trial->parts.count; p++)
        if (strings_contain(trial->parts.items[p]->binds, name))
            return true;
    return false;
}

/* The use with its first name resolved: "datetime.datetime.now" for `dt.now()`. NULL if it starts
 * with a variable. */
static const char *dotted_name(const struct trial *trial, const struct python_statement *user,
                               struct python_use use)
{
    const char *first = use.parts.items[0], *name = imported_as(trial, user, first);
    if (!name && (strings_contain(user->locals, first) || is_global(trial, first)))
        return NULL;
    name = name ? name : first;
    for (size_t i = 1; i < use.parts.count && is_name_byte(*use.parts.items[i]); i++)
        name = arena_printf(trial->arena, "%s.%s", name, use.parts.items[i]);
    return name;
}

static bool is_library(const struct trial *trial, const char *dotted)
{
    return dotted && python_is_library(arena_copy(trial->arena, dotted, strcspn(dotted, ".")));
}

/* Whether the first `count` parts of the use are a call that gives one of the project's modules. A
 * bench's helpers are taken to, since properties load the tree through them. */
static bool loads_module(const struct trial *trial, struct python_use use, size_t count)
{
    if (count < 2 || !text_equal(use.parts.items[count - 1], PYTHON_CALL))
        return false;
    const char *callee = use.parts.items[count - 2];
    bool helper = has(&trial->vocabulary->bench, callee);
    for (size_t p = 0; p < trial->parts.count; p++)
        helper |= text_equal(trial->parts.items[p]->name, callee);
    return text_in_list(LOADERS, '|', callee) ||
           (count == 2 && trial->candidates->bench && helper && !isupper((unsigned char)*callee));
}

/* Whether the first `count` parts of the use are a module of the project, or a member of one. */
static bool is_project_thing(const struct trial *trial, const struct python_statement *user,
                             struct python_use use, size_t count)
{
    while (count > 1 && is_name_byte(*use.parts.items[count - 1]))
        count--;
    if (count > 1)
        return loads_module(trial, use, count);
    const char *imported = imported_as(trial, user, use.parts.items[0]);
    for (size_t i = 0; !imported && i < user->uses.count; i++) {
        struct python_use other = user->uses.items[i];
        if (text_equal(other.assigned_to, use.parts.items[0]) &&
            loads_module(trial, other, other.parts.count))
            return true;
    }
    return imported && !is_library(trial, imported);
}

/* Each check returns how the rule is broken, or NULL. */

static const char *check_syntax(const struct trial *trial)
{
    for (size_t p = 0; p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        if (part->broken)
            return part == trial->test ? "it has a syntax error"
                                       : "a helper that it uses has a syntax error";
    }
    return NULL;
}

static const char *check_shape(const struct trial *trial)
{
    const struct python_statement *test = trial->test;
    const struct candidates *candidates = trial->candidates;
    if (test->kind != PYTHON_FUNCTION || test->asynchronous)
        return "it is not a plain top-level function";
    if (!candidates_name_fits(candidates, test->name))
        return candidates->bench ? "its name does not start with p_"
                                 : "its name does not start with test_";
    for (const struct python_statement *other = candidates->module.items; other < test; other++)
        if (text_equal(other->name, test->name))
            return "an earlier candidate has the same name";
    if (has(&trial->vocabulary->bench, test->name))
        return "the bench has a property of that name";
    for (size_t p = 0; p < trial->parts.count; p++)
        for (size_t i = 0; trial->parts.items[p] != test && i < candidates->all.count; i++)
            if (&candidates->module.items[candidates->all.items[i].statement] ==
                trial->parts.items[p])
                return arena_printf(trial->arena, "it calls the candidate '%s'",
                                    trial->parts.items[p]->name);
    return NULL;
}

static const char *check_tree_argument(const struct trial *trial)
{
    struct strings parameters = trial->test->parameters;
    if (parameters.count == 1)
        return *parameters.items[0] ? NULL : "its argument is not just the tree's path";
    return arena_printf(trial->arena, "it takes %zu arguments, not the tree's path alone",
                        parameters.count);
}

static const char *find_forbidden(const struct trial *trial, const char *kind, const char *words)
{
    for (size_t p = 0; p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        struct strings names = { 0 };
        for (size_t i = 0; i < part->uses.count; i++)
            strings_add(trial->arena, &names, dotted_name(trial, part, part->uses.items[i]), NULL);
        for (size_t i = 0; i < part->imports.count; i++)
            LIST_PUSH(trial->arena, &names, part->imports.items[i].path);
        for (size_t i = 0; i < part->parameters.count; i++)
            if (text_in_list("monkeypatch|mocker", '|', part->parameters.items[i]))
                LIST_PUSH(trial->arena, &names, part->parameters.items[i]);
        for (size_t i = 0; i < names.count; i++)
            if (text_equal(python_forbidden_kind(names.items[i]), kind))
                return arena_printf(trial->arena, "it uses %s: '%s'", words, names.items[i]);
    }
    return NULL;
}

static const char *check_mocks(const struct trial *trial)
{
    for (size_t p = 0; p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        for (size_t i = 0; i < part->uses.count; i++) {
            struct python_use use = part->uses.items[i];
            if (use.stored && is_project_thing(trial, part, use, use.parts.count - 1))
                return arena_printf(trial->arena, "it puts a mock in place of '%s'",
                                    use.parts.items[use.parts.count - 1]);
        }
    }
    return find_forbidden(trial, "mock", "a mock");
}

static const char *check_network(const struct trial *trial)
{
    return find_forbidden(trial, "network", "the network");
}

static const char *check_clock(const struct trial *trial)
{
    return find_forbidden(trial, "clock", "the clock");
}

static size_t count_pytest_checks(const struct trial *trial, const struct python_statement *part)
{
    size_t count = 0;
    for (size_t i = 0; i < part->uses.count; i++) {
        const char *name = dotted_name(trial, part, part->uses.items[i]);
        count += name && text_in_list(PYTEST_CHECKS, '|', name);
    }
    return count;
}

static size_t count_assertions(const struct trial *trial, const struct python_statement *part)
{
    size_t count = part->asserts + count_pytest_checks(trial, part);
    for (size_t i = 0; i < part->uses.count; i++) { /* such as numpy's assert_allclose() */
        struct strings parts = part->uses.items[i].parts;
        count += parts.count > 1 && text_equal(parts.items[parts.count - 1], PYTHON_CALL) &&
                 text_starts_with(parts.items[parts.count - 2], "assert") &&
                 !is_global(trial, parts.items[parts.count - 2]);
    }
    return count;
}

static const char *check_assertion_error(const struct trial *trial)
{
    const struct python_statement *test = trial->test;
    if (test->raises.count)
        return arena_printf(trial->arena, "it raises %s, not AssertionError",
                            test->raises.items[0]);
    for (size_t p = 0; trial->candidates->bench && p < trial->parts.count; p++)
        if (count_pytest_checks(trial, trial->parts.items[p]))
            return "it checks through pytest, which does not raise AssertionError";
    for (size_t p = 0; p < trial->parts.count; p++)
        if (count_assertions(trial, trial->parts.items[p]))
            return NULL;
    return "it has no assertion, so it never raises AssertionError";
}

static const char *check_one_assertion(const struct trial *trial)
{
    for (size_t p = 0; p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        size_t count = count_assertions(trial, part);
        if (count > 1)
            return arena_printf(trial->arena, "%s has %zu assertions, not one",
                                part == trial->test ? "it" : "a helper that it uses", count);
    }
    return NULL;
}

static const char *foreign_import(const struct trial *trial, const char *path)
{
    struct strings names = text_split(trial->arena, path, '.');
    for (size_t i = 0; !is_library(trial, path) && i < names.count; i++)
        if (*names.items[i] && !has(&trial->vocabulary->patch, names.items[i]))
            return names.items[i];
    return NULL;
}

/* Types are not known. An attribute counts as a symbol where it is taken from something that is
 * surely the project's, or where the project defines a function of that name. */
static const char *foreign_use(const struct trial *trial, const struct python_statement *user,
                               struct python_use use)
{
    const struct vocabulary *vocabulary = trial->vocabulary;
    const char *first = use.parts.items[0];
    if (is_name_byte(*first) && !strings_contain(user->locals, first) && !is_global(trial, first) &&
        !python_is_builtin(first) && !has(&vocabulary->patch, first) &&
        !has(&vocabulary->bench, first) && !python_is_library(first))
        return first;
    bool library = is_library(trial, dotted_name(trial, user, use));
    for (size_t i = 1; i < use.parts.count; i++) {
        const char *name = use.parts.items[i];
        bool own = false;
        for (size_t p = 0; p < trial->parts.count; p++)
            own |= strings_contain(trial->parts.items[p]->defines, name);
        if (own || !is_name_byte(*name) || has(&vocabulary->patch, name))
            continue;
        bool defined = has(&vocabulary->project, name), common = python_is_common_attribute(name);
        if (is_project_thing(trial, user, use, i) ? defined || !common
                                                  : defined && !common && !library)
            return name;
    }
    return NULL;
}

static const char *check_symbols(const struct trial *trial)
{
    const char *symbol = NULL, *verb = NULL;
    for (size_t p = 0; !symbol && p < trial->parts.count; p++) {
        const struct python_statement *part = trial->parts.items[p];
        for (size_t i = 0; !symbol && i < part->imports.count; i++) {
            symbol = foreign_import(trial, part->imports.items[i].path);
            verb = "imports";
        }
        for (size_t i = 0; !symbol && i < part->uses.count; i++) {
            symbol = foreign_use(trial, part, part->uses.items[i]);
            verb = "uses";
        }
    }
    return symbol ? arena_printf(trial->arena,
                                 "it %s '%s', a symbol that is not in the patch or its imports",
                                 verb, symbol)
                  : NULL;
}

/* In the order of checking. A rule without words for a kind of test does not bind it. */
static const struct {
    const char *name;
    const char *(*check)(const struct trial *trial);
    const char *for_pytest, *for_bench;
} rules[] = {
#define BOTH(words) words, words
    { "syntax", check_syntax, BOTH("Write valid Python. Import what you use.") },
    { "shape", check_shape, "Each test is a top-level function with its own name, test_NAME.",
      "Each property is a top-level function with a new name, p_NAME." },
    { "tree-argument", check_tree_argument, NULL,
      "It takes one argument, the path of a source tree, and imports the code from there." },
    { "mock", check_mocks, BOTH("Use no mocks, and patch nothing.") },
    { "network", check_network, BOTH("Use no network.") },
    { "clock", check_clock, BOTH("Use no clock: no time, sleep, now() or today().") },
    { "assertion-error", check_assertion_error,
      "A violation raises AssertionError: check with assert, or with pytest.raises.",
      "A violation raises AssertionError: check with assert, and do not use pytest." },
    { "one-assertion", check_one_assertion, BOTH("Each function has exactly one assertion.") },
    { "symbols", check_symbols,
      BOTH("Use only symbols that appear in the patch or its imports, and the standard library.") },
#undef BOTH
};

char *contract_text(struct arena *arena, bool bench)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *words = bench ? rules[i].for_bench : rules[i].for_pytest;
        if (words)
            buffer_printf(&text, "- %s\n", words);
    }
    return buffer_finish(&text, arena);
}

void contract_enforce(struct arena *arena, const struct vocabulary *vocabulary,
                      struct candidates *candidates)
{
    for (size_t c = 0; c < candidates->all.count; c++) {
        struct candidate *candidate = &candidates->all.items[c];
        struct trial trial = { .arena = arena,
                               .vocabulary = vocabulary,
                               .candidates = candidates,
                               .test = &candidates->module.items[candidate->statement] };
        for (size_t i = 0; i < candidate->needs.count; i++)
            LIST_PUSH(arena, &trial.parts, &candidates->module.items[candidate->needs.items[i]]);
        for (size_t i = 0; i < COUNT_OF(rules) && !candidate->drop; i++) {
            bool binds = candidates->bench ? rules[i].for_bench : rules[i].for_pytest;
            const char *breach = binds ? rules[i].check(&trial) : NULL;
            if (breach) {
                candidate_drop(candidate, DROP_CONTRACT, breach);
                candidate->rule = rules[i].name;
            }
        }
    }
}
