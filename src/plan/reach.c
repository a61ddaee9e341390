#include "plan/reach.h"

#include <string.h>

#include "base/file.h"
#include "plan/reach_state.h"
#include "syntax/language.h"

/* No file has this name. */
#define ROUGH_LOADING "/"

static uint32_t group_named(struct reach *reach, const char *name)
{
    uint32_t index = map_get(&reach->groups, name);
    if (index != NOT_FOUND)
        return index;
    index = (uint32_t)reach->owners.count;
    map_put(reach->arena, &reach->groups, arena_strdup(reach->arena, name), index);
    LIST_PUSH(reach->arena, &reach->owners, (struct trace_owner){ .anything = false });
    return index;
}

static bool is_code(const struct source_file *file, bool holds_tests)
{
    const struct language *language = language_of(file->path, NULL);
    return !holds_tests &&
           (file->content.data || (language && !path_matches(language->tests, file->path)));
}

static const char *constant_of(const struct mutant *mutant)
{
    return mutant->edits.count == 1 ? mutant->edits.items->constant : NULL;
}

struct reach *reach_new(struct matrix *matrix, struct abilities can, struct bitset switched,
                        struct bitset test_code)
{
    struct arena *arena = matrix->arena;
    struct reach *reach = ARENA_NEW(arena, struct reach);
    *reach = (struct reach){
        .matrix = matrix, .arena = arena, .described = arena_new(), .can = can, .switched = switched
    };
    arena_adopt(arena, reach->described);
    reach->files = ARENA_ARRAY(arena, struct file_reach, matrix->files.count);
    for (size_t f = 0; f < matrix->files.count; f++)
        reach->files[f].is_code = is_code(&matrix->files.items[f], bitset_has(test_code, f));
    reach->owners.count = reach->owners.capacity = 2 * matrix->tests.count;
    reach->owners.items = ARENA_ARRAY(arena, struct trace_owner, reach->owners.count);
    reach->every_loading = group_named(reach, "");
    reach->rough_loading = group_named(reach, ROUGH_LOADING);
    reach->tests = ARENA_ARRAY(arena, struct test_reach, matrix->tests.count);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const char *file = matrix->tests.items[t].file;
        reach->tests[t].group = group_named(reach, file ? file : "");
    }
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const char *constant = constant_of(&matrix->mutants.items[m]);
        if (constant && map_get(&reach->constants, constant) == NOT_FOUND)
            map_put(arena, &reach->constants, constant, (uint32_t)reach->constants.count);
    }
    return reach;
}

void reach_set_unlinked(struct reach *reach, const struct ids *unlinked)
{
    reach->unlinked = unlinked;
}

static uint32_t line_index(struct reach *reach, uint32_t file, uint32_t number)
{
    struct ids *lines = &reach->files[file].lines;
    while (lines->count <= number)
        LIST_PUSH(reach->arena, lines, 0);
    if (!lines->items[number]) {
        LIST_PUSH(reach->arena, &reach->matrix->lines,
                  (struct line){ .file = file, .number = number });
        lines->items[number] = (uint32_t)reach->matrix->lines.count;
    }
    return lines->items[number] - 1;
}

static void touch(struct reach *reach, struct trace_owner *owner, enum touched kind, uint32_t thing)
{
    if (!ids_contain((struct ids){ owner->touched[kind].items, owner->indexed[kind], 0 }, thing))
        LIST_PUSH(reach->arena, &owner->touched[kind], thing);
}

static void add_site(struct reach *reach, struct trace_owner *owner, uint32_t m)
{
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    touch(reach, owner, TOUCHED_SITES, m);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        touch(reach, owner, TOUCHED_LINES, line_index(reach, edit->file, edit->line));
        touch(reach, owner, TOUCHED_LOADED, edit->file);
    }
}

static void add_reads(struct reach *reach, struct trace_owner *owner, const char *names)
{
    owner->told_reads = true;
    owner->reads_any |= !names;
    if (!names || !*names)
        return;
    struct arena *arena = arena_new();
    struct strings each = text_split(arena, names, ' ');
    for (size_t i = 0; i < each.count; i++) {
        uint32_t constant = map_get(&reach->constants, each.items[i]);
        if (constant != NOT_FOUND)
            touch(reach, owner, TOUCHED_READ, constant);
    }
    arena_free(arena);
}

uint32_t reach_owner_of_test(const struct reach *reach, uint32_t t, enum trace_quality quality)
{
    return quality == TRACE_EXACT ? t : t + (uint32_t)reach->matrix->tests.count;
}

static struct trace_owner *change_owner(struct reach *reach, uint32_t index)
{
    reach->changed = reach->undescribed = reach->owners.items[index].changed = true;
    return &reach->owners.items[index];
}

/* Whether a trace of that quality tells one file's loading from another's. */
static bool tells_loads(const struct reach *reach, enum trace_quality quality)
{
    return quality == TRACE_EXACT || (quality == TRACE_ROUGH && reach->can.loads_apart);
}

static struct trace_owner *owner_of_event(struct reach *reach, const struct event *event,
                                          enum trace_quality quality)
{
    if (!event->test)
        return change_owner(reach, tells_loads(reach, quality)
                                       ? group_named(reach, event->group ? event->group : "")
                                       : reach->rough_loading);
    uint32_t t = map_get(&reach->matrix->test_ids, event->test);
    return t == NOT_FOUND ? NULL : change_owner(reach, reach_owner_of_test(reach, t, quality));
}

void reach_add(struct reach *reach, const struct event *event, enum trace_quality quality)
{
    /* Within the suite, whichever test is the first to import a file opens it. */
    if (event->kind < EVENT_LINES || (event->kind == EVENT_USES && quality != TRACE_EXACT))
        return;
    struct trace_owner *owner = owner_of_event(reach, event, quality);
    uint32_t file = event->file ? map_get(&reach->matrix->file_paths, event->file) : NOT_FOUND;
    if (!owner)
        return;
    owner->idle |= event->kind == EVENT_IDLE;
    owner->spawns |= event->kind == EVENT_SPAWNS;
    owner->anything |= event->kind == EVENT_USES && !event->file;
    if (event->kind == EVENT_READS)
        add_reads(reach, owner, event->name);
    for (size_t i = 0; event->kind == EVENT_SITES && i < event->numbers.count; i++)
        if (event->numbers.items[i] < reach->matrix->mutants.count)
            add_site(reach, owner, event->numbers.items[i]);
    if (file == NOT_FOUND)
        return;
    touch(reach, owner, event->kind == EVENT_USES ? TOUCHED_USED : TOUCHED_LOADED, file);
    for (size_t i = 0;
         event->kind == EVENT_LINES && reach->files[file].is_code && i < event->numbers.count;
         i++) {
        uint32_t line = line_index(reach, file, event->numbers.items[i]);
        touch(reach, owner, TOUCHED_LINES, line);
        if (event->test && !event->in_setup)
            LIST_PUSH(reach->arena, &owner->body_lines, line);
        if (event->inherited && quality == TRACE_ROUGH)
            LIST_PUSH(reach->arena, &owner->shared_lines, line);
    }
}

void reach_traced(struct reach *reach, uint32_t test, enum trace_quality quality)
{
    reach->undescribed = true;
    if (quality > reach->tests[test].quality)
        reach->tests[test].quality = quality;
}

void reach_doubt(struct reach *reach, uint32_t test)
{
    change_owner(reach, test)->anything = true;
}

uint64_t reach_fingerprint(const struct reach *reach, const struct event *event)
{
    uint32_t file = event->file ? map_get(&reach->matrix->file_paths, event->file) : NOT_FOUND;
    bool counts = !event->inherited &&
                  (event->kind == EVENT_SITES ||
                   (event->kind == EVENT_LINES && file != NOT_FOUND && reach->files[file].is_code));
    uint64_t sum = 0;
    for (size_t i = 0; counts && i < event->numbers.count; i++)
        sum += hash_bytes(&event->numbers.items[i], sizeof(uint32_t), file);
    return sum;
}

static void index_owner(struct reach *reach, uint32_t o)
{
    struct trace_owner *owner = &reach->owners.items[o];
    for (enum touched kind = 0; kind < TOUCHED_COUNT; kind++) {
        struct ids *list = &owner->touched[kind];
        if (list->count == owner->indexed[kind])
            continue;
        struct ids fresh = { list->items + owner->indexed[kind], list->count - owner->indexed[kind],
                             0 };
        ids_sort(&fresh);
        while (reach->owners_of[kind].count <= fresh.items[fresh.count - 1])
            LIST_PUSH(reach->arena, &reach->owners_of[kind], (struct ids){ 0 });
        for (size_t i = 0; i < fresh.count; i++)
            LIST_PUSH(reach->arena, &reach->owners_of[kind].items[fresh.items[i]], o);
        list->count = owner->indexed[kind] + fresh.count;
        if (owner->indexed[kind])
            ids_sort(list);
        owner->indexed[kind] = list->count;
    }
    ids_sort(&owner->body_lines);
    owner->changed = false;
}

/* Every question starts with this. */
static void update_index(struct reach *reach)
{
    if (!reach->changed)
        return;
    reach->changed = false;
    reach->unbounded.count = reach->read_any.count = 0;
    for (uint32_t o = 0; o < reach->owners.count; o++) {
        const struct trace_owner *owner = &reach->owners.items[o];
        if (owner->changed)
            index_owner(reach, o);
        if (owner->anything)
            LIST_PUSH(reach->arena, &reach->unbounded, o);
        if (owner->reads_any || (!owner->told_reads && owner->touched[TOUCHED_LOADED].count))
            LIST_PUSH(reach->arena, &reach->read_any, o);
    }
}

struct ids reach_owners_of(const struct reach *reach, enum touched kind, uint32_t thing)
{
    return thing < reach->owners_of[kind].count ? reach->owners_of[kind].items[thing]
                                                : (struct ids){ 0 };
}

struct trace reach_trace(struct reach *reach, uint32_t test)
{
    update_index(reach);
    enum trace_quality quality = reach->tests[test].quality;
    const struct trace_owner *owner =
        &reach->owners.items[reach_owner_of_test(reach, test, quality)];
    /* Only a trace within the suite tells shared set-up from the test's own. */
    const struct trace_owner *rough =
        &reach->owners.items[reach_owner_of_test(reach, test, TRACE_ROUGH)];
    return (struct trace){ .quality = quality,
                           .shared_lines = rough->touched[TOUCHED_LINES].count
                                               ? rough->shared_lines
                                               : owner->touched[TOUCHED_LINES],
                           .lines = owner->touched[TOUCHED_LINES],
                           .body_lines = owner->body_lines,
                           .sites = owner->touched[TOUCHED_SITES],
                           .used = owner->touched[TOUCHED_USED],
                           .anything = owner->anything,
                           .spawns = owner->spawns,
                           .idle = owner->idle };
}

static struct ids touched_at_load(struct arena *arena, struct reach *reach, enum touched kind,
                                  size_t count)
{
    update_index(reach);
    struct bitset things = bitset_new(arena, count);
    for (size_t o = reach->every_loading; o < reach->owners.count; o++)
        bitset_add_all(things, reach->owners.items[o].touched[kind]);
    return bitset_ids(arena, things);
}

struct ids reach_load_lines(struct arena *arena, struct reach *reach)
{
    return touched_at_load(arena, reach, TOUCHED_LINES, reach->matrix->lines.count);
}

struct ids reach_load_sites(struct arena *arena, struct reach *reach)
{
    return touched_at_load(arena, reach, TOUCHED_SITES, reach->matrix->mutants.count);
}

static bool lacks_only(struct ids seen, struct ids usual, struct ids allowed)
{
    bool is_allowed = seen.count < usual.count && ids_within(seen, usual);
    for (size_t i = 0; is_allowed && i < usual.count; i++)
        is_allowed = ids_contain(seen, usual.items[i]) || ids_contain(allowed, usual.items[i]);
    return is_allowed;
}

struct ids reach_helped_by_loading(struct arena *arena, struct reach *reach, struct bytes events)
{
    const struct matrix *matrix = reach->matrix;
    struct ids *seen = ARENA_ARRAY(arena, struct ids, matrix->tests.count);
    struct event event;
    for (size_t at = 0; event_unpack(events, &at, &event);) {
        uint32_t t = event.test ? map_get(&matrix->test_ids, event.test) : NOT_FOUND;
        uint32_t file = event.file ? map_get(&matrix->file_paths, event.file) : NOT_FOUND;
        if (event.kind != EVENT_LINES || t == NOT_FOUND || file == NOT_FOUND ||
            !reach->files[file].is_code)
            continue;
        struct ids lines = reach->files[file].lines;
        for (size_t i = 0; i < event.numbers.count; i++) {
            uint32_t number = event.numbers.items[i];
            LIST_PUSH(arena, &seen[t], number < lines.count ? lines.items[number] - 1 : NOT_FOUND);
        }
    }
    struct ids load_lines = reach_load_lines(arena, reach), helped = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        ids_sort(&seen[t]);
        if (lacks_only(seen[t], reach->owners.items[t].touched[TOUCHED_LINES], load_lines))
            LIST_PUSH(arena, &helped, t);
    }
    return helped;
}

static void add_line_owners(const struct reach *reach, uint32_t file, uint32_t first, uint32_t last,
                            struct bitset owners)
{
    struct ids lines = reach->files[file].lines;
    for (uint32_t n = first; n <= last && n < lines.count; n++)
        if (lines.items[n])
            bitset_add_all(owners, reach_owners_of(reach, TOUCHED_LINES, lines.items[n] - 1));
}

bool reach_add_executors(const struct reach *reach, uint32_t m, struct bitset owners)
{
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    if (reach->can.trace_sites && bitset_has(reach->switched, m)) {
        bitset_add_all(owners, reach_owners_of(reach, TOUCHED_SITES, m));
        return true;
    }
    bool told = reach->can.trace_lines;
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        told &= edit->site_first && reach->files[edit->file].is_code;
        add_line_owners(reach, edit->file, edit->site_first,
                        edit->site_first ? edit->site_last : UINT32_MAX, owners);
    }
    return told;
}

bool reach_add_affected(const struct reach *reach, uint32_t m, struct bitset owners)
{
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    bool told = reach_add_executors(reach, m, owners), bounded = told || reach->can.trace_files;
    bitset_add_all(owners, reach->unbounded);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        bounded &= edit->kind == EDIT_REPLACE;
        bitset_add_all(owners, reach_owners_of(reach, TOUCHED_USED, edit->file));
        if (!told)
            bitset_add_all(owners, reach_owners_of(reach, TOUCHED_LOADED, edit->file));
    }
    return bounded;
}

static bool holds_loading(const struct reach *reach, struct bitset owners, uint32_t t)
{
    struct test_reach test = reach->tests[t];
    if (tells_loads(reach, test.quality))
        return bitset_has(owners, reach->every_loading) || bitset_has(owners, test.group);
    return test.quality == TRACE_NONE || bitset_has(owners, reach->rough_loading);
}

bool reach_holds_test(const struct reach *reach, struct bitset owners, uint32_t t)
{
    return holds_loading(reach, owners, t) ||
           bitset_has(owners, reach_owner_of_test(reach, t, reach->tests[t].quality));
}

/* The owners that may see the constant which the mutant changes, and not merely bind it. */
static struct bitset readers_of(struct arena *arena, const struct reach *reach, uint32_t m)
{
    const struct edit *edit = reach->matrix->mutants.items[m].edits.items;
    struct bitset owners = bitset_new(arena, reach->owners.count);
    bitset_add_all(
        owners, reach_owners_of(reach, TOUCHED_READ, map_get(&reach->constants, edit->constant)));
    bitset_add_all(owners, reach->read_any);
    bitset_add_all(owners, reach->unbounded);
    bitset_add_all(owners, reach_owners_of(reach, TOUCHED_USED, edit->file));
    if (edit->body_line)
        add_line_owners(reach, edit->file, edit->body_line, edit->site_last, owners);
    return owners;
}

/* Whether the test's program holds none of the mutant's files. One that has run code from outside
 * its program may start any other. */
static bool is_unlinked(const struct reach *reach, const struct mutant *mutant, uint32_t t)
{
    const char *path = reach->unlinked ? reach->matrix->tests.items[t].file : NULL;
    uint32_t file = path ? map_get(&reach->matrix->file_paths, path) : NOT_FOUND;
    if (file == NOT_FOUND || !reach->can.trace_sites || reach->tests[t].quality != TRACE_EXACT)
        return false;
    for (size_t i = 0; i < mutant->edits.count; i++)
        if (!ids_contain(reach->unlinked[file], mutant->edits.items[i].file))
            return false;
    const uint32_t owners[] = { t, reach->every_loading, reach->tests[t].group };
    bool looks_outside = false;
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const struct trace_owner *owner = &reach->owners.items[owners[i]];
        looks_outside |= owner->anything;
        for (size_t k = 0; k < owner->touched[TOUCHED_LOADED].count; k++)
            looks_outside |=
                ids_contain(reach->unlinked[file], owner->touched[TOUCHED_LOADED].items[k]);
    }
    return !looks_outside;
}

struct ids reach_tests(struct arena *arena, struct reach *reach, uint32_t mutant, struct ids tests)
{
    update_index(reach);
    struct bitset owners = bitset_new(arena, reach->owners.count);
    const struct mutant *changed = &reach->matrix->mutants.items[mutant];
    struct ids affected = { 0 };
    if (!reach_add_affected(reach, mutant, owners)) {
        for (size_t i = 0; i < tests.count; i++)
            if (!is_unlinked(reach, changed, tests.items[i]))
                LIST_PUSH(arena, &affected, tests.items[i]);
        return affected;
    }
    bool by_readers = constant_of(changed) && reach->can.trace_lines &&
                      reach->files[changed->edits.items->file].is_code;
    struct bitset readers = by_readers ? readers_of(arena, reach, mutant) : owners;
    for (size_t i = 0; i < tests.count; i++)
        if (reach_holds_test(reach, owners, tests.items[i]) &&
            reach_holds_test(reach, readers, tests.items[i]))
            LIST_PUSH(arena, &affected, tests.items[i]);
    return affected;
}

struct ids reach_loading(struct arena *arena, struct reach *reach, uint32_t mutant,
                         struct ids tests)
{
    update_index(reach);
    struct bitset owners = bitset_new(arena, reach->owners.count);
    if (!reach_add_affected(reach, mutant, owners))
        return tests;
    struct ids loading = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (holds_loading(reach, owners, tests.items[i]))
            LIST_PUSH(arena, &loading, tests.items[i]);
    return loading;
}

bool reach_site_loads(struct reach *reach, uint32_t mutant, uint32_t test)
{
    update_index(reach);
    const struct trace_owner *owners = reach->owners.items;
    return !tells_loads(reach, reach->tests[test].quality) ||
           ids_contain(owners[reach->every_loading].touched[TOUCHED_SITES], mutant) ||
           ids_contain(owners[reach->tests[test].group].touched[TOUCHED_SITES], mutant);
}

bool reach_uses(struct reach *reach, uint32_t test, const struct mutant *mutant)
{
    update_index(reach);
    const uint32_t owners[] = { test, reach->every_loading, reach->tests[test].group };
    bool uses = false;
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const struct trace_owner *owner = &reach->owners.items[owners[i]];
        uses |= owner->anything;
        for (size_t k = 0; k < mutant->edits.count; k++)
            uses |= ids_contain(owner->touched[TOUCHED_USED], mutant->edits.items[k].file);
    }
    return uses;
}

bool reach_sees_file(struct reach *reach, uint32_t file)
{
    update_index(reach);
    return reach_owners_of(reach, TOUCHED_LOADED, file).count ||
           reach_owners_of(reach, TOUCHED_USED, file).count;
}
