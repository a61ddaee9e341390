/* Writes a switchboard's text. */
#include <string.h>

#include "base/buffer.h"
#include "syntax/switchboard.h"

/* A piece of code and the mutants that have a copy of it. A function's opening is an empty one. A
 * body that is an expression is one without mutants, and has FORM_COUNT. */
struct unit {
    uint32_t start, end, counter;
    enum form form;
    struct ids mutants; /* places in the board */
    bool braced;
};

struct rendering {
    struct switchboard *board;
    struct arena *scratch;
    struct buffer text;
    LIST_OF(struct unit) units;
    size_t next;
    uint32_t done, source_line; /* how far the source has been written */
};

static void start_line(struct rendering *out, uint32_t mutant)
{
    LIST_PUSH(out->board->arena, &out->board->lines,
              (struct rendered_line){ out->source_line, mutant });
}

static void put(struct rendering *out, const char *text, size_t size, uint32_t mutant)
{
    buffer_add(&out->text, text, size);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n')
            start_line(out, mutant);
}

static void put_source(struct rendering *out, uint32_t end)
{
    const char *source = out->board->source.data;
    buffer_add(&out->text, source + out->done, end - out->done);
    for (; out->done < end; out->done++)
        if (source[out->done] == '\n') {
            out->source_line++;
            start_line(out, NOT_FOUND);
        }
}

/* A statement without a semicolon takes in the comment after it, which would hide what we add. */
static void end_comment(struct rendering *out, const struct unit *unit, uint32_t mutant)
{
    TSNode root = ts_tree_root_node(out->board->tree);
    if (unit->start < unit->end &&
        ts_node_is_extra(ts_node_descendant_for_byte_range(root, unit->end - 1, unit->end)))
        put(out, "\n", 1, mutant);
}

static void put_copy(struct rendering *out, const struct unit *unit, uint32_t place)
{
    const struct edit *edit = &out->board->mutants.items[place].edit;
    const char *source = out->board->source.data;
    bool is_braced = out->board->dialect->braces_copies;
    put(out, "\n{", 1 + is_braced, place);
    put(out, source + unit->start, edit->start - unit->start, place);
    put(out, edit->text.data, edit->text.size, place);
    put(out, source + edit->end, unit->end - edit->end, place);
    end_comment(out, unit, place);
    put(out, " }", is_braced ? 2 : 0, place);
}

static void put_range(struct rendering *out, uint32_t end, bool nested);
static void put_copies(struct rendering *out, const struct unit *unit, struct ids mutants);

/* Chooses between the mutants `first` and `second`, or the original if those are none. */
static void put_choice(struct rendering *out, const struct unit *unit, struct ids first,
                       struct ids second)
{
    const struct switchboard *board = out->board;
    for (const char *at = board->dialect->choices[unit->form]; *at; at++) {
        if (*at != '$') {
            buffer_add_char(&out->text, *at);
        } else if (*++at == 'T' || *at == 'U') {
            buffer_printf(&out->text, "%s%s(%u)", board->dialect->prefix,
                          second.count ? "below"
                          : *at == 'T' ? "at"
                                       : "on",
                          second.count ? board->mutants.items[*second.items].number
                                       : unit->counter);
        } else if (*at == 'A' || second.count) {
            put_copies(out, unit, *at == 'A' ? first : second);
        } else {
            put(out, "\n", 1, NOT_FOUND);
            put_range(out, unit->end, unit->start < unit->end);
            end_comment(out, unit, NOT_FOUND);
        }
    }
}

/* A balanced tree of choices, since compilers limit nesting. */
static void put_copies(struct rendering *out, const struct unit *unit, struct ids mutants)
{
    size_t half = mutants.count / 2;
    if (mutants.count == 1)
        put_copy(out, unit, *mutants.items);
    else
        put_choice(out, unit, (struct ids){ mutants.items, half, 0 },
                   (struct ids){ mutants.items + half, mutants.count - half, 0 });
}

static void put_unit(struct rendering *out, const struct unit *unit)
{
    const char *prefix = out->board->dialect->prefix;
    /* What stays first in a body may lack its semicolon. */
    if (unit->start == unit->end && !strchr("{;", out->board->source.data[unit->start - 1]))
        buffer_add_char(&out->text, ';');
    if (unit->form == FORM_COUNT) {
        buffer_printf(&out->text, "(%sat(%u), ", prefix, unit->counter);
        put_range(out, unit->end, true);
        end_comment(out, unit, NOT_FOUND);
        buffer_add_char(&out->text, ')');
    } else if (unit->mutants.count) {
        const char *const *braces = out->board->dialect->braces;
        buffer_add_text(&out->text, !unit->braced ? "" : *braces ? braces[0] : "{");
        put_choice(out, unit, unit->mutants, (struct ids){ 0 });
        buffer_add_text(&out->text, !unit->braced ? "" : *braces ? braces[1] : "}");
    } else {
        buffer_printf(&out->text, " %sat(%u);", prefix, unit->counter);
    }
}

/* The source up to `end`, with the units in it if `nested`. */
static void put_range(struct rendering *out, uint32_t end, bool nested)
{
    while (nested && out->next < out->units.count && out->units.items[out->next].start < end) {
        const struct unit *unit = &out->units.items[out->next++];
        put_source(out, unit->start);
        put_unit(out, unit);
    }
    put_source(out, end);
}

/* Outer before inner, but an opening before the body's copy. */
static int compare_units(const void *left, const void *right)
{
    const struct unit *a = left, *b = right;
    uint32_t a_end = a->start == a->end ? UINT32_MAX : a->end,
             b_end = b->start == b->end ? UINT32_MAX : b->end;
    if (a->start != b->start || a_end != b_end)
        return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b_end, a_end);
    return COMPARE(b->form, a->form);
}

static struct unit *unit_for(struct rendering *out, struct map *places, struct unit unit)
{
    const char *key = arena_printf(out->scratch, "%u %u %d", unit.start, unit.end, unit.form);
    if (map_get(places, key) == NOT_FOUND) {
        map_put(out->scratch, places, key, (uint32_t)out->units.count);
        LIST_PUSH(out->scratch, &out->units, unit);
    }
    return &out->units.items[map_get(places, key)];
}

static void gather_units(struct rendering *out)
{
    struct switchboard *board = out->board;
    struct map places = { 0 };
    for (size_t i = 0; i < board->functions.count; i++) {
        const struct switched_function *function = &board->functions.items[i];
        bool whole = function->is_expression;
        if (function->width != WIDTH_NONE)
            unit_for(
                out, &places,
                (struct unit){ .start = function->opening,
                               .end = whole ? ts_node_end_byte(function->body) : function->opening,
                               .counter = function->counter,
                               .form = whole ? FORM_COUNT : FORM_STATEMENTS });
    }
    for (size_t i = 0; i < board->loops.count; i++) {
        struct counted_loop loop = board->loops.items[i];
        const struct switched_function *function = &board->functions.items[loop.function];
        if (function->width == WIDTH_NARROW)
            unit_for(out, &places,
                     (struct unit){ .start = loop.opening,
                                    .end = loop.opening,
                                    .counter = function->counter,
                                    .form = FORM_STATEMENTS });
    }
    for (uint32_t i = 0; i < board->mutants.count; i++) {
        struct switched_mutant *mutant = &board->mutants.items[i];
        if (mutant->width == WIDTH_NONE)
            continue;
        struct unit *unit = unit_for(
            out, &places,
            (struct unit){
                mutant->start, mutant->end, mutant->number, mutant->form, { 0 }, mutant->braced });
        if (unit->mutants.count * (unit->end - unit->start) > MOST_BYTES_OF_COPIES) {
            mutant->width = WIDTH_NONE;
            continue;
        }
        LIST_PUSH(out->scratch, &unit->mutants, i);
        mutant->counter = unit->counter;
    }
    sort_items(out->units.items, out->units.count, sizeof(struct unit), compare_units);
}

static void put_header(struct rendering *out, const char *import)
{
    const struct switchboard *board = out->board;
    TSNode root = ts_tree_root_node(board->tree);
    uint32_t at = text_starts_with(board->source.data, "\xEF\xBB\xBF") ? 3 : 0;
    for (uint32_t i = 0; board->dialect->header_after && i < ts_node_child_count(root); i++)
        if (node_is(ts_node_child(root, i), board->dialect->header_after))
            at = ts_node_end_byte(ts_node_child(root, i));
    if (out->units.count && at > out->units.items->start)
        return;
    put_source(out, at);
    const char *header = board->dialect->header, *field = strstr(header, "$A");
    if (field)
        header = arena_printf(out->scratch, "%.*s%s%s", (int)(field - header), header, import,
                              field + 2);
    put(out, header, strlen(header), NOT_FOUND);
}

static void put_footer(struct rendering *out)
{
    const struct switchboard *board = out->board;
    for (const char *at = board->dialect->footer; *at; at++) {
        if (*at != '$')
            put(out, at, 1, NOT_FOUND);
        else if (*++at == 'F')
            buffer_printf(&out->text, "%u", board->counter);
        else
            board->dialect->list_state(board->source, ts_tree_root_node(board->tree), &out->text);
    }
}

struct bytes switchboard_render(struct arena *arena, struct switchboard *board, const char *import)
{
    struct rendering out = { .board = board, .scratch = arena_new(), .source_line = 1 };
    board->lines.count = 0;
    start_line(&out, NOT_FOUND);
    gather_units(&out);
    bool has_footer = board->dialect->footer && !board->given_up;
    if (out.units.count || has_footer)
        put_header(&out, import);
    put_range(&out, (uint32_t)board->source.size, true);
    if (has_footer)
        put_footer(&out);
    arena_free(out.scratch);
    size_t size = out.text.size;
    return (struct bytes){ buffer_finish(&out.text, arena), size };
}
