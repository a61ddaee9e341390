#include "engine/reach.h"

#include "base/file.h"
#include "syntax/language.h"

/* An actor is a test, or the loading of a group of tests: first the tests, then the groups. */
struct actor {
    struct ids lines, sites, loaded, used, read;
    struct ids tests; /* for a group: those in it */
    bool anything, spawns, told_reads, reads_any;
};

struct file_reach {
    struct ids lines; /* by line number: its place in the matrix's lines, plus 1 */
    struct ids loaders, users;
    bool is_code;
};

struct reach {
    const struct suite *suite;
    struct matrix *matrix;
    struct arena *arena;
    LIST_OF(struct actor) actors;
    struct map groups, constants;
    struct file_reach *files;
    /* From reach_finish: the actors of each line, of each mutant's site and of each constant. */
    struct ids *by_line, *by_site, *by_constant, unbounded, read_any;
};

static uint32_t group_named(struct reach *reach, const char *name)
{
    uint32_t place = map_get(&reach->groups, name);
    if (place != NOT_FOUND)
        return place;
    place = (uint32_t)reach->actors.count;
    map_put(reach->arena, &reach->groups, arena_strdup(reach->arena, name), place);
    LIST_PUSH(reach->arena, &reach->actors, (struct actor){ .anything = false });
    return place;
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

struct reach *reach_new(const struct suite *suite, struct bitset test_code)
{
    struct matrix *matrix = suite->matrix;
    struct arena *arena = matrix->arena;
    struct reach *reach = ARENA_NEW(arena, struct reach);
    *reach = (struct reach){ .suite = suite, .matrix = matrix, .arena = arena };
    reach->files = ARENA_ARRAY(arena, struct file_reach, matrix->files.count);
    for (size_t f = 0; f < matrix->files.count; f++)
        reach->files[f].is_code = is_code(&matrix->files.items[f], bitset_has(test_code, f));
    reach->actors.items = ARENA_ARRAY(arena, struct actor, matrix->tests.count);
    reach->actors.count = reach->actors.capacity = matrix->tests.count;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        const char *const names[] = { "", matrix->tests.items[t].file };
        for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
            uint32_t group = group_named(reach, names[i]);
            LIST_PUSH(arena, &reach->actors.items[group].tests, t);
        }
    }
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const char *constant = constant_of(&matrix->mutants.items[m]);
        if (constant && map_get(&reach->constants, constant) == NOT_FOUND)
            map_put(arena, &reach->constants, constant, (uint32_t)reach->constants.count);
    }
    return reach;
}

static uint32_t line_place(struct reach *reach, uint32_t file, uint32_t number)
{
    struct ids *lines = &reach->files[file].lines;
    while (lines->count <= number)
        LIST_PUSH(reach->arena, lines, 0);
    if (!lines->items[number]) {
        LIST_PUSH(reach->arena, &reach->matrix->lines, (struct line){ file, number });
        lines->items[number] = (uint32_t)reach->matrix->lines.count;
    }
    return lines->items[number] - 1;
}

static void add_site(struct reach *reach, struct actor *actor, uint32_t m)
{
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    LIST_PUSH(reach->arena, &actor->sites, m);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        LIST_PUSH(reach->arena, &actor->lines, line_place(reach, edit->file, edit->line));
        LIST_PUSH(reach->arena, &actor->loaded, edit->file);
    }
}

static void add_reads(struct reach *reach, struct actor *actor, const char *names)
{
    actor->told_reads = true;
    actor->reads_any |= !names;
    if (!names || !*names)
        return;
    struct arena *arena = arena_new();
    struct strings each = text_split(arena, names, ' ');
    for (size_t i = 0; i < each.count; i++) {
        uint32_t constant = map_get(&reach->constants, each.items[i]);
        if (constant != NOT_FOUND)
            LIST_PUSH(reach->arena, &actor->read, constant);
    }
    arena_free(arena);
}

void reach_add(struct reach *reach, const struct event *event)
{
    if (event->kind < EVENT_LINES)
        return;
    uint32_t place = event->test ? map_get(&reach->matrix->test_ids, event->test)
                                 : group_named(reach, event->group ? event->group : "");
    uint32_t file = event->file ? map_get(&reach->matrix->file_paths, event->file) : NOT_FOUND;
    if (place == NOT_FOUND)
        return;
    struct actor *actor = &reach->actors.items[place];
    actor->spawns |= event->kind == EVENT_SPAWNS;
    actor->anything |= event->kind == EVENT_USES && !event->file;
    if (event->kind == EVENT_READS)
        add_reads(reach, actor, event->name);
    for (size_t i = 0; event->kind == EVENT_SITES && i < event->numbers.count; i++)
        if (event->numbers.items[i] < reach->matrix->mutants.count)
            add_site(reach, actor, event->numbers.items[i]);
    if (file == NOT_FOUND)
        return;
    struct ids *files = event->kind == EVENT_USES ? &actor->used : &actor->loaded;
    LIST_PUSH(reach->arena, files, file);
    for (size_t i = 0; event->kind == EVENT_LINES && i < event->numbers.count; i++)
        if (reach->files[file].is_code)
            LIST_PUSH(reach->arena, &actor->lines,
                      line_place(reach, file, event->numbers.items[i]));
}

uint64_t reach_fingerprint(const struct reach *reach, const struct event *event)
{
    uint32_t file = event->file ? map_get(&reach->matrix->file_paths, event->file) : NOT_FOUND;
    bool counts = event->kind == EVENT_SITES ||
                  (event->kind == EVENT_LINES && file != NOT_FOUND && reach->files[file].is_code);
    uint64_t sum = 0;
    for (size_t i = 0; counts && i < event->numbers.count; i++)
        sum += hash_bytes(&event->numbers.items[i], sizeof(uint32_t), file);
    return sum;
}

void reach_doubt(struct reach *reach, uint32_t test)
{
    reach->actors.items[test].anything = true;
}

static void index_actor(struct reach *reach, uint32_t a)
{
    struct arena *arena = reach->arena;
    struct actor *actor = &reach->actors.items[a];
    struct ids *const lists[] = { &actor->lines, &actor->sites, &actor->loaded, &actor->used };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ids_sort(lists[i]);
    for (size_t i = 0; i < actor->lines.count; i++)
        LIST_PUSH(arena, &reach->by_line[actor->lines.items[i]], a);
    for (size_t i = 0; i < actor->sites.count; i++)
        LIST_PUSH(arena, &reach->by_site[actor->sites.items[i]], a);
    for (size_t i = 0; i < actor->loaded.count; i++)
        LIST_PUSH(arena, &reach->files[actor->loaded.items[i]].loaders, a);
    for (size_t i = 0; i < actor->used.count; i++)
        LIST_PUSH(arena, &reach->files[actor->used.items[i]].users, a);
    for (size_t i = 0; i < actor->read.count; i++)
        LIST_PUSH(arena, &reach->by_constant[actor->read.items[i]], a);
    if (actor->anything)
        LIST_PUSH(arena, &reach->unbounded, a);
    if (actor->reads_any || (!actor->told_reads && actor->loaded.count))
        LIST_PUSH(arena, &reach->read_any, a);
}

static void describe_test(struct reach *reach, uint32_t t, struct bitset files)
{
    struct test *test = &reach->matrix->tests.items[t];
    const struct abilities *can = &reach->suite->can;
    const uint32_t actors[] = { t, map_get(&reach->groups, ""),
                                map_get(&reach->groups, test->file ? test->file : "") };
    bitset_clear(files);
    bool anything = false;
    for (size_t i = 0; i < COUNT_OF(actors); i++) {
        const struct actor *actor = &reach->actors.items[actors[i]];
        bitset_add_all(files, actor->loaded);
        bitset_add_all(files, actor->used);
        anything |= actor->anything;
        test->spawns |= actor->spawns;
    }
    test->traced = (can->trace_lines || can->trace_sites) && !anything;
    test->lines = reach->actors.items[t].lines;
    test->files = bitset_ids(reach->arena, files);
    test->files_known = can->trace_files && !anything;
}

static void add_line_actors(const struct reach *reach, uint32_t file, uint32_t first, uint32_t last,
                            struct bitset actors)
{
    struct ids lines = reach->files[file].lines;
    for (uint32_t n = first; n <= last && n < lines.count; n++)
        if (lines.items[n])
            bitset_add_all(actors, reach->by_line[lines.items[n] - 1]);
}

/* Adds the actors that executed the mutant's site. False if the trace cannot tell. */
static bool add_executors(const struct reach *reach, uint32_t m, struct bitset actors)
{
    const struct abilities *can = &reach->suite->can;
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    if (can->trace_sites && bitset_has(reach->suite->switched, m)) {
        bitset_add_all(actors, reach->by_site[m]);
        return true;
    }
    bool told = can->trace_lines;
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        told &= edit->site_first && reach->files[edit->file].is_code;
        add_line_actors(reach, edit->file, edit->site_first,
                        edit->site_first ? edit->site_last : UINT32_MAX, actors);
    }
    return told;
}

/* The actors that the mutant may affect. False if that may be any. */
static bool add_affected(const struct reach *reach, uint32_t m, struct bitset actors)
{
    const struct mutant *mutant = &reach->matrix->mutants.items[m];
    bool told = add_executors(reach, m, actors), bounded = told || reach->suite->can.trace_files;
    bitset_add_all(actors, reach->unbounded);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct file_reach *file = &reach->files[mutant->edits.items[i].file];
        bounded &= mutant->edits.items[i].kind == EDIT_REPLACE;
        bitset_add_all(actors, file->users);
        if (!told)
            bitset_add_all(actors, file->loaders);
    }
    return bounded;
}

/* Adds to `tests` those of each group among the actors. */
static void add_group_tests(const struct reach *reach, struct bitset actors, struct bitset tests)
{
    for (size_t a = reach->matrix->tests.count; a < reach->actors.count; a++)
        if (bitset_has(actors, a))
            bitset_add_all(tests, reach->actors.items[a].tests);
}

/* The tests that may see the constant which the mutant changes, and not merely bind it. */
static struct bitset readers_of(struct arena *arena, const struct reach *reach, uint32_t m)
{
    const struct edit *edit = reach->matrix->mutants.items[m].edits.items;
    struct bitset actors = bitset_new(arena, reach->actors.count);
    bitset_add_all(actors, reach->by_constant[map_get(&reach->constants, edit->constant)]);
    bitset_add_all(actors, reach->read_any);
    bitset_add_all(actors, reach->unbounded);
    bitset_add_all(actors, reach->files[edit->file].users);
    if (edit->body_line)
        add_line_actors(reach, edit->file, edit->body_line, edit->site_last, actors);
    add_group_tests(reach, actors, actors);
    return actors;
}

struct ids reach_tests(struct arena *arena, const struct reach *reach, uint32_t mutant,
                       struct ids tests)
{
    struct bitset actors = bitset_new(arena, reach->actors.count);
    if (!add_affected(reach, mutant, actors))
        return tests;
    add_group_tests(reach, actors, actors);
    const struct mutant *changed = &reach->matrix->mutants.items[mutant];
    bool by_readers = constant_of(changed) && reach->suite->can.trace_lines &&
                      reach->files[changed->edits.items->file].is_code;
    struct bitset readers = by_readers ? readers_of(arena, reach, mutant) : actors;
    struct ids affected = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (bitset_has(actors, tests.items[i]) && bitset_has(readers, tests.items[i]))
            LIST_PUSH(arena, &affected, tests.items[i]);
    return affected;
}

struct ids reach_loading(struct arena *arena, const struct reach *reach, uint32_t mutant)
{
    struct bitset actors = bitset_new(arena, reach->actors.count);
    struct bitset tests = bitset_new(arena, reach->matrix->tests.count);
    if (!add_affected(reach, mutant, actors))
        return ids_up_to(arena, reach->matrix->tests.count);
    add_group_tests(reach, actors, tests);
    return bitset_ids(arena, tests);
}

bool reach_sees_file(const struct reach *reach, uint32_t file)
{
    return reach->files[file].loaders.count || reach->files[file].users.count;
}

static void describe_mutant(struct reach *reach, uint32_t m, struct bitset actors)
{
    struct mutant *mutant = &reach->matrix->mutants.items[m];
    bitset_clear(actors);
    add_executors(reach, m, actors);
    struct ids executors = bitset_ids(reach->arena, actors);
    while (executors.count && executors.items[executors.count - 1] >= reach->matrix->tests.count)
        executors.count--;
    mutant->reached = executors;
    mutant->unreached = add_affected(reach, m, actors);
    for (size_t word = 0; word * 64 < actors.size; word++)
        mutant->unreached &= !actors.words[word];
}

void reach_finish(struct reach *reach)
{
    struct matrix *matrix = reach->matrix;
    struct arena *scratch = arena_new();
    reach->by_line = ARENA_ARRAY(reach->arena, struct ids, matrix->lines.count);
    reach->by_site = ARENA_ARRAY(reach->arena, struct ids, matrix->mutants.count);
    reach->by_constant = ARENA_ARRAY(reach->arena, struct ids, reach->constants.count);
    reach->unbounded.count = reach->read_any.count = 0;
    for (size_t f = 0; f < matrix->files.count; f++)
        reach->files[f].loaders.count = reach->files[f].users.count = 0;
    for (uint32_t a = 0; a < reach->actors.count; a++)
        index_actor(reach, a);
    struct bitset files = bitset_new(scratch, matrix->files.count);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        describe_test(reach, t, files);
    struct bitset actors = bitset_new(scratch, reach->actors.count);
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        describe_mutant(reach, m, actors);
    arena_free(scratch);
}
