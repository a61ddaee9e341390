#include "plan/own.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/ranking.h"
#include "model/edits.h"

/* A mutant that runs at load is related to a test if they share this much, and this share of what
 * the best does. A test gets the best few of each operator. */
#define LEAST_SHARED 1
#define LEAST_OF_BEST 0.75
enum { RELATED_OF_OPERATOR = 3 };

/* Candidates are numbered: the matrix's mutants, then the edits that the corpus left out. */
struct file_sites {
    LIST_OF(struct ids) by_line;
    struct ids all, unlocated;
};

struct own_index {
    struct matrix *matrix;
    struct reach *reach;
    struct words *words;
    struct abilities can;
    struct bitset switched, at_load;
    struct file_sites *files;
    struct map subjects;
    LIST_OF(struct ids) by_subject;
    struct ids all, hand_written;
    uint32_t *executors, *subject_numbers;
};

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

/* The name that a statement binds or calls: the last word before its first '=', ':' or '('. */
static const char *subject_of(struct arena *arena, const char *line)
{
    line += strspn(line, " \t");
    const char *end = line + strcspn(line, "=:([\n");
    if (*end == '\n' || text_starts_with(line, "def ") || text_starts_with(line, "async "))
        return NULL;
    while (end > line && !is_word(end[-1]))
        end--;
    const char *start = end;
    while (start > line && is_word(start[-1]))
        start--;
    return start < end ? arena_copy(arena, start, (size_t)(end - start)) : NULL;
}

/* Of that line, which is the edit's own or an earlier one. */
static void add_subject(struct own_index *index, uint32_t candidate, const struct edit *edit,
                        uint32_t wanted)
{
    struct arena *arena = index->matrix->arena;
    const char *source = index->matrix->files.items[edit->file].content.data;
    size_t at = edit->start;
    for (uint32_t line = edit->line; at && (source[at - 1] != '\n' || line-- > wanted);)
        at--;
    const char *subject = subject_of(arena, source + at);
    if (!subject)
        return;
    uint32_t number = map_get(&index->subjects, subject);
    if (number >= index->by_subject.count) {
        number = (uint32_t)index->by_subject.count;
        map_put(arena, &index->subjects, subject, number);
        LIST_PUSH(arena, &index->by_subject, (struct ids){ 0 });
    }
    struct ids *candidates = &index->by_subject.items[number];
    LIST_PUSH(arena, candidates, candidate);
    if (candidate < index->matrix->mutants.count)
        index->subject_numbers[candidate] = number;
}

static void add_candidate(struct own_index *index, uint32_t candidate, const struct edit *edit)
{
    struct arena *arena = index->matrix->arena;
    struct file_sites *file = &index->files[edit->file];
    struct bytes content = index->matrix->files.items[edit->file].content;
    bool left_out = candidate >= index->matrix->mutants.count;
    uint32_t first = edit->site_first, last = edit->site_last;
    LIST_PUSH(arena, &file->all, candidate);
    if (!first) {
        LIST_PUSH(arena, &file->unlocated, candidate);
        return;
    }
    /* A switched build counts only the sites that it has, and the entries of functions. */
    if (left_out && !index->can.trace_lines && edit->unit_end) {
        first = edits_line_at(content, edit->unit_start);
        last = edits_line_at(content, edit->unit_end);
    }
    while (file->by_line.count <= last)
        LIST_PUSH(arena, &file->by_line, (struct ids){ 0 });
    for (uint32_t line = first; line <= last; line++)
        LIST_PUSH(arena, &file->by_line.items[line], candidate);
    if (!index->can.trace_lines || !content.data)
        return;
    add_subject(index, candidate, edit, edit->site_first);
    /* Such as a keyword argument, or a field, on a line of its own. */
    if (edit->line > edit->site_first)
        add_subject(index, candidate, edit, edit->line);
}

struct own_index *own_index_new(struct matrix *matrix, struct reach *reach, struct abilities can,
                                struct bitset switched, struct words *words)
{
    struct arena *arena = matrix->arena;
    struct own_index *index = ARENA_NEW(arena, struct own_index);
    size_t count = matrix->mutants.count;
    *index =
        (struct own_index){ .matrix = matrix,
                            .reach = reach,
                            .words = words,
                            .can = can,
                            .switched = switched,
                            .at_load = bitset_new(arena, count + matrix->left_out.count),
                            .files = ARENA_ARRAY(arena, struct file_sites, matrix->files.count),
                            .subject_numbers = ARENA_ARRAY(arena, uint32_t, count),
                            .executors = ARENA_ARRAY(arena, uint32_t, count) };
    for (uint32_t m = 0; m < count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection)
            continue;
        LIST_PUSH(arena, &index->all, m);
        if (mutant->origin != ORIGIN_GENERATED)
            LIST_PUSH(arena, &index->hand_written, m);
        for (size_t i = 0; i < mutant->edits.count; i++)
            add_candidate(index, m, &mutant->edits.items[i]);
    }
    for (size_t i = 0; i < matrix->left_out.count; i++)
        add_candidate(index, (uint32_t)(count + i), &matrix->left_out.items[i]);
    return index;
}

static void add_sites_on(const struct own_index *index, struct ids lines, struct bitset candidates)
{
    for (size_t i = 0; i < lines.count; i++) {
        struct line line = index->matrix->lines.items[lines.items[i]];
        const struct file_sites *file = &index->files[line.file];
        bitset_add_all(candidates, file->unlocated);
        if (line.number < file->by_line.count)
            bitset_add_all(candidates, file->by_line.items[line.number]);
    }
}

/* The lines of a switched build show more than its counters do. */
static void keep_visited(struct arena *scratch, const struct own_index *index, struct ids sites,
                         struct bitset candidates)
{
    struct ids found = bitset_ids(scratch, candidates);
    for (size_t i = 0; i < found.count && found.items[i] < index->matrix->mutants.count; i++)
        if (bitset_has(index->switched, found.items[i]))
            bitset_remove(candidates, found.items[i]);
    bitset_add_all(candidates, sites);
}

void own_index_loading(struct own_index *index)
{
    struct arena *scratch = arena_new();
    add_sites_on(index, reach_load_lines(scratch, index->reach), index->at_load);
    if (index->can.trace_sites)
        keep_visited(scratch, index, reach_load_sites(scratch, index->reach), index->at_load);
    arena_free(scratch);
}

bool own_runs_at_load(const struct own_index *index, uint32_t mutant)
{
    return bitset_has(index->at_load, mutant);
}

uint32_t own_executors(const struct own_index *index, uint32_t mutant)
{
    return index->executors[mutant];
}

size_t own_namesakes(const struct own_index *index, uint32_t mutant)
{
    struct ids all = index->by_subject.items[index->subject_numbers[mutant]];
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        count += own_runs_at_load(index, all.items[i]) == own_runs_at_load(index, mutant);
    return count;
}

/* The candidates that are mutants. Sets `left_out` if there are others. */
static struct ids mutants_among(struct arena *arena, const struct own_index *index,
                                struct bitset candidates, bool *left_out)
{
    struct ids found = bitset_ids(arena, candidates);
    while (found.count && found.items[found.count - 1] >= index->matrix->mutants.count) {
        found.count--;
        *left_out = true;
    }
    return found;
}

static bool loads_into(struct arena *scratch, const struct own_index *index, uint32_t candidate,
                       uint32_t t)
{
    return bitset_has(index->at_load, candidate) &&
           (reach_trace(index->reach, t).quality != TRACE_EXACT ||
            candidate >= index->matrix->mutants.count ||
            reach_tests(scratch, index->reach, candidate, (struct ids){ &t, 1, 1 }).count);
}

/* What runs at load in the files of those lines. */
static void add_loaded(struct arena *scratch, const struct own_index *index, uint32_t t,
                       struct ids lines, struct bitset candidates)
{
    struct ids files = { 0 };
    for (size_t i = 0; i < lines.count; i++)
        ids_insert(scratch, &files, index->matrix->lines.items[lines.items[i]].file);
    for (size_t i = 0; i < files.count; i++) {
        struct ids all = index->files[files.items[i]].all;
        for (size_t k = 0; k < all.count; k++)
            if (loads_into(scratch, index, all.items[k], t))
                bitset_add(candidates, all.items[k]);
    }
}

static void add_related(struct arena *scratch, const struct own_index *index, uint32_t t,
                        struct bitset candidates)
{
    struct ids at_load = mutants_among(scratch, index, index->at_load, &(bool){ false });
    LIST_OF(struct scored_id) found = { 0 };
    for (size_t i = 0; i < at_load.count; i++) {
        double shared = words_shared(index->words, t, at_load.items[i]);
        if (shared >= LEAST_SHARED)
            LIST_PUSH(scratch, &found, (struct scored_id){ at_load.items[i], shared });
    }
    scored_ids_sort(found.items, found.count);
    struct map taken = { 0 };
    for (size_t i = 0;
         i < found.count && found.items[i].score >= LEAST_OF_BEST * found.items->score; i++) {
        const struct mutant *mutant = &index->matrix->mutants.items[found.items[i].id];
        uint32_t count = map_get(&taken, mutant->operator);
        count = count == NOT_FOUND ? 0 : count;
        if (count < RELATED_OF_OPERATOR && !mutant->blunt &&
            loads_into(scratch, index, found.items[i].id, t)) {
            map_put(scratch, &taken, mutant->operator, count + 1);
            bitset_add(candidates, found.items[i].id);
        }
    }
}

static void add_named(struct arena *scratch, const struct own_index *index, uint32_t t,
                      struct bitset executed, struct bitset named)
{
    const char *names = index->matrix->tests.items[t].names;
    struct strings each = text_split(scratch, names ? names : "", ' ');
    for (size_t i = 0; i < each.count; i++) {
        uint32_t subject = map_get(&index->subjects, each.items[i]);
        for (size_t k = 0; subject != NOT_FOUND && k < index->by_subject.items[subject].count;
             k++) {
            uint32_t candidate = index->by_subject.items[subject].items[k];
            if (bitset_has(executed, candidate) || loads_into(scratch, index, candidate, t))
                bitset_add(named, candidate);
        }
    }
}

/* For a runner that tells only which files a test opens. */
static struct own own_by_files(struct arena *arena, struct own_index *index, uint32_t t)
{
    struct arena *scratch = arena_new();
    struct bitset candidates = bitset_new(scratch, index->at_load.size);
    struct own own = { 0 };
    reach_describe(index->reach);
    struct ids files = index->matrix->tests.items[t].files;
    bitset_add_all(candidates, index->hand_written);
    for (size_t i = 0; i < files.count; i++)
        bitset_add_all(candidates, index->files[files.items[i]].all);
    own.mutants = own.executed = mutants_among(arena, index, candidates, &own.left_out);
    own.too_few = own.shows_none = !own.mutants.count;
    arena_free(scratch);
    return own;
}

static struct own own_by_lines(struct arena *arena, struct own_index *index, uint32_t t,
                               struct trace trace)
{
    struct arena *scratch = arena_new();
    size_t size = index->at_load.size;
    struct bitset executed = bitset_new(scratch, size), candidates = bitset_new(scratch, size);
    struct bitset named = bitset_new(scratch, size);
    bool by_body = index->can.trace_lines && trace.body_lines.count;
    add_sites_on(index, trace.lines, executed);
    add_sites_on(index, by_body ? trace.body_lines : trace.lines, candidates);
    if (index->can.trace_sites) {
        keep_visited(scratch, index, trace.sites, executed);
        keep_visited(scratch, index, trace.sites, candidates);
    }
    for (size_t i = 0; i < trace.used.count; i++)
        bitset_add_all(candidates, index->files[trace.used.items[i]].all);
    struct own own = { .executed = mutants_among(arena, index, executed, &(bool){ false }) };
    struct bitset shared = bitset_new(scratch, size);
    add_sites_on(index, trace.shared_lines, shared);
    own.in_shared_setup = mutants_among(arena, index, shared, &(bool){ false });
    struct ids run = mutants_among(scratch, index, candidates, &own.left_out);
    bool any = false;
    for (size_t i = 0; i < run.count && !any; i++)
        any = !index->matrix->mutants.items[run.items[i]].rejection;
    own.left_out |= by_body && !any && index->hand_written.count < index->all.count;
    own.looks_at_nothing =
        (trace.idle && !trace.spawns) || text_equal(index->matrix->tests.items[t].names, "");
    own.shows_none = !any && !own.looks_at_nothing;
    own.too_few = own.shows_none || (index->can.trace_lines && !by_body && !own.looks_at_nothing);

    own.runs_few = run.count < THIN_EVIDENCE_MUTANTS || own.too_few;
    if (own.runs_few && !own.looks_at_nothing && !index->matrix->tests.items[t].weak) {
        add_loaded(scratch, index, t, trace.body_lines, candidates);
        if (index->can.trace_lines)
            add_related(scratch, index, t, candidates);
    }
    if (!own.looks_at_nothing)
        add_named(scratch, index, t, executed, named);
    own.named = mutants_among(arena, index, named, &own.left_out);
    bitset_add_all(candidates, own.named);
    /* They can change what no trace shows. */
    bitset_add_all(candidates, index->hand_written);
    own.mutants = mutants_among(arena, index, candidates, &own.left_out);
    for (size_t i = 0; i < own.executed.count; i++)
        if (!bitset_has(candidates, own.executed.items[i]))
            LIST_PUSH(arena, &own.others, own.executed.items[i]);
    arena_free(scratch);
    return own;
}

struct own own_find(struct arena *arena, struct own_index *index, uint32_t test)
{
    struct trace trace = reach_trace(index->reach, test);
    bool is_told = trace.quality && !trace.anything && abilities_trace(&index->can);
    struct own own = { .executed = index->all,
                       .mutants = index->all,
                       .in_shared_setup = index->all,
                       .left_out = index->matrix->left_out.count > 0 };
    if (is_told)
        own = index->can.trace_lines || index->can.trace_sites
                  ? own_by_lines(arena, index, test, trace)
                  : own_by_files(arena, index, test);
    for (size_t i = 0; i < own.mutants.count; i++)
        own.most_shared =
            fmax(own.most_shared, words_shared(index->words, test, own.mutants.items[i]));
    for (size_t i = 0; is_told && i < own.executed.count; i++)
        index->executors[own.executed.items[i]]++;
    return own;
}
