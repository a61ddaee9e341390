#include "draft/candidate.h"

#include <string.h>
#include <strings.h>

#include "base/buffer.h"

static const char *const drop_names[DROP_COUNT] = {
    [DROP_CUT_OFF] = "cut-off",
    [DROP_CONTRACT] = "contract",
    [DROP_CANNOT_IMPORT] = "cannot-import",
    [DROP_FAILS_ON_CLEAN] = "fails-on-clean",
    [DROP_FLAKY] = "flaky",
    [DROP_NOT_RUN] = "not-run",
    [DROP_KILLS_NOTHING] = "kills-nothing",
};

const char *drop_name(enum drop drop)
{
    return drop_names[drop];
}

void candidate_drop(struct candidate *candidate, enum drop drop, const char *detail)
{
    if (candidate->drop)
        return;
    candidate->drop = drop;
    candidate->detail = detail;
}

/* How many backticks or tildes open the line; 0 if it is no fence. */
static size_t fence_size(const char *line)
{
    size_t size = strspn(line, *line == '~' ? "~" : "`");
    return size >= 3 && !strchr(line + size, '`') ? size : 0;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

/* Text that is copied from a web page has no-break spaces, which Python takes only in strings. */
static char *with_plain_spaces(struct arena *arena, const char *text)
{
    struct buffer plain = { 0 };
    char quote = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '\n' || (*at == quote && at[-1] != '\\'))
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        bool no_break = !quote && text_starts_with(at, "\xc2\xa0");
        buffer_add(&plain, no_break ? " " : at, 1);
        at += no_break;
    }
    return buffer_finish(&plain, arena);
}

char *reply_code(struct arena *arena, const char *reply)
{
    reply = with_plain_spaces(arena, reply);
    const char *thought_end = strstr(reply, "</think>");
    if (thought_end && text_starts_with(reply + strspn(reply, " \n"), "<think>"))
        reply = thought_end + strlen("</think>");
    struct strings lines = text_split(arena, reply, '\n');
    struct buffer code = { 0 };
    size_t open = 0, margin = 0, quotes = 0;
    bool wanted = false, fenced = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t indent = strspn(line, " \t"), fence = fence_size(line + indent);
        /* An indented fence after an unclosed triple quote is part of a docstring. */
        if (quotes % 2 && indent > margin)
            fence = 0;
        if (fence && !open) {
            const char *tag = text_trim(arena_strdup(arena, line + indent + fence));
            wanted = !*tag || strncasecmp(tag, "py", 2) == 0;
            fenced |= wanted;
            open = fence;
            margin = indent;
            quotes = 0;
        } else if (open && fence >= open) {
            open = margin = quotes = 0;
        } else {
            quotes += count_of(line, "\"\"\"") + count_of(line, "'''");
            if (open && wanted)
                buffer_printf(&code, "%s\n", line + (indent < margin ? indent : margin));
        }
    }
    if (!fenced)
        buffer_printf(&code, "%s\n", reply);
    return buffer_finish(&code, arena);
}

bool candidates_name_fits(const struct candidates *candidates, const char *name)
{
    return text_starts_with(name, candidates->bench ? "p_" : "test");
}

static bool is_fixture(const struct python_statement *statement)
{
    const char *mark = strstr(statement->text, "fixture");
    return *statement->text == '@' && mark && mark < strchr(statement->text, '\n');
}

static bool is_test(const struct candidates *candidates, const struct python_statement *statement)
{
    return statement->kind == PYTHON_FUNCTION &&
           candidates_name_fits(candidates, statement->name) && !is_fixture(statement);
}

/* Statements that bind no name of their own, yet change what the others mean. */
static bool serves_all(const struct python_statement *statement)
{
    return !statement->broken && (text_starts_with(statement->text, "from __future__ ") ||
                                  text_starts_with(statement->text, "sys.path.") ||
                                  (statement->kind == PYTHON_IMPORT && !statement->binds.count));
}

static void add_needs(struct arena *arena, const struct candidates *candidates, uint32_t place,
                      struct bitset needed)
{
    if (bitset_has(needed, place))
        return;
    bitset_add(needed, place);
    const struct python_statement *user = &candidates->module.items[place];
    struct strings names = { 0 };
    for (size_t i = 0; i < user->uses.count; i++)
        if (!strings_contain(user->locals, user->uses.items[i].parts.items[0]))
            LIST_PUSH(arena, &names, user->uses.items[i].parts.items[0]);
    bool takes_fixtures = !candidates->bench && (is_test(candidates, user) || is_fixture(user));
    for (uint32_t s = 0; s < candidates->module.count; s++) {
        const struct python_statement *other = &candidates->module.items[s];
        bool used = takes_fixtures && is_fixture(other) && other->name &&
                    strings_contain(user->parameters, other->name);
        for (size_t i = 0; i < other->binds.count; i++)
            used |= strings_contain(names, other->binds.items[i]);
        if (used && !text_starts_with(other->text, "if __name__"))
            add_needs(arena, candidates, s, needed);
    }
}

static struct candidate candidate_at(struct arena *arena, const struct candidates *candidates,
                                     uint32_t place)
{
    struct bitset needed = bitset_new(arena, candidates->module.count);
    add_needs(arena, candidates, place, needed);
    for (uint32_t s = 0; s < candidates->module.count; s++)
        if (serves_all(&candidates->module.items[s]))
            add_needs(arena, candidates, s, needed);
    return (struct candidate){ .name = candidates->module.items[place].name,
                               .statement = place,
                               .needs = bitset_ids(arena, needed) };
}

/* What was meant as a test but would not run as one: the contract says why. */
static bool is_misshapen_test(const struct python_statement *statement)
{
    return statement->name && !is_fixture(statement) &&
           (statement->asserts || text_starts_with(statement->name, "test") ||
            text_starts_with(statement->name, "Test") || text_starts_with(statement->name, "p_") ||
            strstr(statement->text, "def test"));
}

bool candidates_read(struct arena *arena, struct syntax *syntax, const char *reply, bool bench,
                     bool cut_off, struct candidates *candidates, struct error *err)
{
    *candidates = (struct candidates){ .bench = bench };
    const struct python_module *module = &candidates->module;
    if (!python_module_read(arena, syntax, reply_code(arena, reply), &candidates->module, err))
        return false;
    struct bitset helpers = bitset_new(arena, module->count);
    for (uint32_t s = 0; s < module->count; s++)
        if (is_test(candidates, &module->items[s]))
            add_needs(arena, candidates, s, helpers);
    for (uint32_t s = 0; s < module->count; s++) {
        if (!is_test(candidates, &module->items[s]) &&
            (bitset_has(helpers, s) || !is_misshapen_test(&module->items[s])))
            continue;
        struct candidate candidate = candidate_at(arena, candidates, s);
        if (cut_off && ids_contain(candidate.needs, (uint32_t)module->count - 1))
            candidate_drop(&candidate, DROP_CUT_OFF, "the reply ends within it");
        LIST_PUSH(arena, &candidates->all, candidate);
    }
    return true;
}

size_t candidates_left(const struct candidates *candidates)
{
    size_t count = 0;
    for (size_t i = 0; i < candidates->all.count; i++)
        count += !candidates->all.items[i].drop;
    return count;
}

char *candidates_source(struct arena *arena, const struct candidates *candidates,
                        struct ids statements)
{
    struct buffer source = { 0 };
    struct strings imports = { 0 };
    const struct python_statement *last = NULL;
    for (size_t i = 0; i < statements.count; i++) {
        const struct python_statement *statement = &candidates->module.items[statements.items[i]];
        if (strings_contain(imports, statement->text))
            continue;
        if (statement->kind == PYTHON_IMPORT)
            LIST_PUSH(arena, &imports, statement->text);
        const char *gap = !last                           ? ""
                          : last->name || statement->name ? "\n\n"
                          : last->kind != statement->kind ? "\n"
                                                          : "";
        buffer_printf(&source, "%s%s\n", gap, statement->text);
        last = statement;
    }
    return buffer_finish(&source, arena);
}

struct ids candidates_kept_statements(struct arena *arena, const struct candidates *candidates)
{
    struct bitset kept = bitset_new(arena, candidates->module.count);
    for (size_t i = 0; i < candidates->all.count; i++)
        if (!candidates->all.items[i].drop)
            bitset_add_all(kept, candidates->all.items[i].needs);
    return bitset_ids(arena, kept);
}

char *candidates_kept_source(struct arena *arena, const struct candidates *candidates)
{
    return candidates_source(arena, candidates, candidates_kept_statements(arena, candidates));
}
