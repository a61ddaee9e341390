#include "formats/tap.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/number.h"

enum { INDENT = 4, FIELD_LIMIT = 64 };

/* A point waits until its top-level test is whole, since a parent may come last. */
struct point {
    struct test_case test;
    struct arena *arena; /* shared with the points around it */
    char *name;
    LIST_OF(struct point *) children;
    size_t emitted; /* of the children */
};

struct tap {
    struct results reader;
    /* Points go in the first. They swap at each top-level point, so two trees are held at most. */
    struct arena *arenas[2];
    struct point *top; /* the newest top-level point, which may yet get YAML or children */
    LIST_OF(struct point *) orphans; /* subtests without a parent so far, the deepest last */
    struct point *described;         /* the point that a YAML block would belong to */
    size_t yaml_indent;
    bool in_yaml, in_scalar; /* the scalar is a block under the newest key */
    struct buffer scalar;
    struct buffer announced[TAP_DEPTH_LIMIT]; /* by "# Subtest:", for each depth */
    size_t count;                             /* top-level points, in all streams */
    size_t stream_count;                      /* in this stream */
    bool has_plan;
    const char *bail_out;
};

static bool starts_with_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    return strncmp(text, word, size) == 0 && (!text[size] || isspace((unsigned char)text[size]));
}

static void emit_one(struct tap *tap, struct point *point, struct strings parents)
{
    struct test_case *test = &point->test;
    const char *duration = test_case_field(test, "duration_ms");
    static const char *const message_keys[] = { "message", "error" };
    for (size_t i = 0; i < COUNT_OF(message_keys) && !*test->message; i++)
        if (test_case_field(test, message_keys[i]))
            test->message = test_case_field(test, message_keys[i]);
    if (duration)
        test->ms = number_decimal(duration);
    test->name = point->name;
    test->parents = parents;
    test->has_subtests = point->children.count > 0;
    for (size_t i = 0; i < point->children.count; i++) {
        const struct test_case *child = &point->children.items[i]->test;
        test->subtest_failed |= outcome_catches(child->outcome) ||
                                (child->subtest_failed && child->outcome != OUTCOME_SKIP);
    }
    tap->reader.sink.take(tap->reader.sink.context, test);
}

/* Children first. Each is deeper than its parent, so the path is never longer than the limit. */
static void emit_tree(struct tap *tap, struct point *root)
{
    struct point *path[TAP_DEPTH_LIMIT] = { root };
    const char *names[TAP_DEPTH_LIMIT];
    for (size_t length = 1; length;) {
        struct point *point = path[length - 1];
        names[length - 1] = point->name;
        if (point->emitted < point->children.count)
            path[length++] = point->children.items[point->emitted++];
        else
            emit_one(tap, point, (struct strings){ .items = names, .count = --length });
    }
}

/* The place in `orphans` from which all are deeper than `depth`. */
static size_t first_deeper(const struct tap *tap, size_t depth)
{
    size_t first = tap->orphans.count;
    while (first && tap->orphans.items[first - 1]->test.depth > depth)
        first--;
    return first;
}

static void adopt_orphans(struct tap *tap, struct point *parent)
{
    size_t first = first_deeper(tap, parent->test.depth);
    for (size_t i = first; i < tap->orphans.count; i++)
        LIST_PUSH(tap->arenas[0], &parent->children, tap->orphans.items[i]);
    tap->orphans.count = first;
}

static void add_point(struct tap *tap, struct point *point)
{
    adopt_orphans(tap, point);
    tap->described = point;
    buffer_clear(&tap->announced[point->test.depth]);
    if (point->test.depth) {
        LIST_PUSH(tap->reader.arena, &tap->orphans, point);
        return;
    }
    if (tap->top)
        emit_tree(tap, tap->top);
    tap->top = point;
    struct arena *spent = tap->arenas[1];
    arena_reset(spent);
    tap->arenas[1] = tap->arenas[0];
    tap->arenas[0] = spent;
}

static struct point *point_new(struct tap *tap, size_t depth, const char *name)
{
    struct point *point = ARENA_NEW(tap->arenas[0], struct point);
    point->arena = tap->arenas[0];
    point->name = arena_strdup(point->arena, name);
    point->test =
        (struct test_case){ .group = "", .message = "", .ms = NAN, .depth = (uint32_t)depth };
    return point;
}

/* Takes what follows a '#', if that is a directive. */
static bool take_directive(struct point *point, char *text)
{
    struct test_case *test = &point->test;
    text += strspn(text, " \t");
    if (strncasecmp(text, "skip", 4) == 0 || strncasecmp(text, "todo", 4) == 0) {
        test->excused = test->outcome == OUTCOME_FAIL;
        test->outcome = OUTCOME_SKIP;
        test->message = text_trim(text + strcspn(text, " \t"));
        return true;
    }
    if (!text_starts_with(text, "time="))
        return false;
    char *unit = text + 5 + strspn(text + 5, "0123456789.");
    double scale = *unit == 's' ? 1e3 : 1;
    *unit = '\0';
    test->ms = number_decimal(text + 5) * scale;
    return true;
}

/* Undoes the escapes, and cuts off the directive. */
static void read_description(struct point *point)
{
    char *out = point->name;
    bool after_space = true;
    for (char *at = point->name; *at; at++) {
        if (*at == '\\' && (at[1] == '\\' || at[1] == '#'))
            at++;
        else if (*at == '#' && after_space && take_directive(point, at + 1))
            break;
        after_space = isspace((unsigned char)*at);
        *out++ = *at;
    }
    *out = '\0';
    point->name = text_trim(point->name);
    if (text_starts_with(point->name, "Subtest: "))
        point->name += strlen("Subtest: ");
}

static void take_point(struct tap *tap, size_t depth, const char *text, bool ok)
{
    uint32_t number = (uint32_t)tap->stream_count + 1, written;
    text += strspn(text, " \t");
    const char *after = text;
    if (number_take(&after, &written) && (!*after || isspace((unsigned char)*after))) {
        number = written;
        text = after + strspn(after, " \t");
    }
    struct point *point = point_new(tap, depth, text + starts_with_word(text, "-"));
    point->test.outcome = ok ? OUTCOME_PASS : OUTCOME_FAIL;
    strings_add(point->arena, &point->test.fields, "number",
                arena_printf(point->arena, "%u", number), NULL);
    read_description(point);
    tap->count += !depth;
    tap->stream_count += !depth;
    add_point(tap, point);
}

/* In this style the parent came first, as "ok 1 - name {". */
static void close_brace(struct tap *tap, size_t depth)
{
    size_t first = first_deeper(tap, depth);
    struct point *parent = depth && first ? tap->orphans.items[first - 1] : tap->top;
    if (!parent || parent->test.depth != depth)
        return;
    if (text_ends_with(parent->name, "{"))
        parent->name[strlen(parent->name) - 1] = '\0';
    parent->name = text_trim(parent->name);
    adopt_orphans(tap, parent);
}

static void end_scalar(struct tap *tap)
{
    struct strings *fields = &tap->described->test.fields;
    if (tap->in_scalar)
        fields->items[fields->count - 1] =
            text_trim(buffer_finish(&tap->scalar, tap->described->arena));
    tap->in_scalar = false;
}

static void take_field(struct tap *tap, char *text)
{
    struct point *point = tap->described;
    char *colon = strchr(text, ':');
    if (!colon || point->test.fields.count / 2 >= FIELD_LIMIT)
        return;
    *colon = '\0';
    char *value = text_trim(colon + 1);
    size_t size = strlen(value);
    tap->in_scalar = *value == '|' || *value == '>';
    if (size >= 2 && strchr("'\"`", *value) && value[size - 1] == *value) {
        value[size - 1] = '\0';
        value++;
    }
    strings_add(point->arena, &point->test.fields, arena_strdup(point->arena, text),
                arena_strdup(point->arena, value), NULL);
}

/* False if the line is not part of the block, which then has ended. */
static bool take_yaml(struct tap *tap, size_t indent, char *text)
{
    if (!*text || indent > tap->yaml_indent) {
        if (tap->in_scalar) {
            results_add_message(&tap->scalar, text, strlen(text));
            results_add_message(&tap->scalar, " ", 1);
        }
        return true;
    }
    end_scalar(tap);
    tap->in_yaml = indent == tap->yaml_indent && !text_equal(text, "...");
    if (tap->in_yaml)
        take_field(tap, text);
    else
        tap->described = NULL;
    return indent == tap->yaml_indent;
}

static void take_plan(struct tap *tap, const char *text)
{
    uint32_t planned;
    if (!number_take(&text, &planned))
        return;
    text += strspn(text, " \t");
    if (*text && *text != '#')
        return;
    tap->has_plan = true;
    tap->reader.announced += planned;
    tap->stream_count = 0;
}

static void take_line(struct results *reader, char *line)
{
    struct tap *tap = (struct tap *)reader;
    size_t indent = strspn(line, " "), depth = indent / INDENT;
    bool tabbed = line[indent] == '\t';
    char *text = text_trim(line);
    if (tap->bail_out || (tap->in_yaml && take_yaml(tap, indent, text)) || tabbed)
        return;
    if (text_equal(text, "---") && tap->described &&
        indent > (size_t)tap->described->test.depth * INDENT) {
        tap->in_yaml = true;
        tap->yaml_indent = indent;
    } else if (indent % INDENT || depth >= TAP_DEPTH_LIMIT) {
        return;
    } else if (starts_with_word(text, "ok")) {
        take_point(tap, depth, text + strlen("ok"), true);
    } else if (starts_with_word(text, "not ok")) {
        take_point(tap, depth, text + strlen("not ok"), false);
    } else if (text_equal(text, "}")) {
        close_brace(tap, depth);
    } else if (text_starts_with(text, "# Subtest: ")) {
        buffer_clear(&tap->announced[depth]);
        buffer_add_text(&tap->announced[depth], text + strlen("# Subtest: "));
    } else if (strncasecmp(text, "bail out!", strlen("bail out!")) == 0) {
        tap->bail_out =
            arena_printf(reader->arena, "%s:%zu: %.200s", reader->name, reader->line_number, text);
    } else if (!depth && text_starts_with(text, "1..")) {
        take_plan(tap, text + strlen("1.."));
    }
}

/* Subtests whose parent's point never came get the parent that was announced, as unfinished. */
static void close_orphans(struct tap *tap)
{
    while (tap->orphans.count) {
        size_t depth = tap->orphans.items[tap->orphans.count - 1]->test.depth - 1;
        struct point *parent = point_new(tap, depth, buffer_text(&tap->announced[depth]));
        read_description(parent);
        parent->test.outcome = OUTCOME_CRASH;
        parent->test.unfinished = true;
        add_point(tap, parent);
    }
}

static bool finish(struct results *reader, struct error *err)
{
    struct tap *tap = (struct tap *)reader;
    if (tap->in_yaml)
        end_scalar(tap);
    bool whole = tap->has_plan && tap->count == tap->reader.announced;
    bool inside = !whole && tap->orphans.count;
    if (inside)
        close_orphans(tap);
    if (tap->top)
        emit_tree(tap, tap->top);
    for (size_t i = 0; i < TAP_DEPTH_LIMIT; i++)
        buffer_free(&tap->announced[i]);
    size_t line = reader->line_number ? reader->line_number : 1;
    if (tap->bail_out)
        return FAIL(err, ERROR_INPUT, "%s", tap->bail_out);
    if (inside)
        return FAIL(err, ERROR_INPUT, "%s:%zu: the TAP ends inside a subtest", reader->name, line);
    if (!tap->has_plan)
        return FAIL(err, ERROR_INPUT, "%s:%zu: %s", reader->name, line,
                    tap->count ? "the TAP has no plan line '1..N', so it may be cut off"
                               : "there is no TAP in it");
    if (tap->count != tap->reader.announced)
        return FAIL(err, ERROR_INPUT, "%s:%zu: the TAP plan is for %zu test%s, but %zu came",
                    reader->name, line, tap->reader.announced, text_plural(tap->reader.announced),
                    tap->count);
    return true;
}

struct results *tap_open(const char *name, struct results_sink sink)
{
    struct tap *tap = results_new(sizeof *tap, name, sink);
    tap->reader.take_line = take_line;
    tap->reader.finish = finish;
    for (size_t i = 0; i < COUNT_OF(tap->arenas); i++)
        arena_adopt(tap->reader.arena, tap->arenas[i] = arena_new());
    return &tap->reader;
}
