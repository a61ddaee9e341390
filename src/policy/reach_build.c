#include "policy/reach_build.h"

#include <string.h>

#include "base/file.h"
#include "model/stability.h"
#include "policy/file_parts.h"
#include "policy/other_files.h"

/* What is known of a file of the matrix. */
struct usage {
    bool used, has_lines, holds_tests, gate_runs, gate_has_test;
    uint32_t traced; /* its place in the reach file, or NOT_FOUND */
    struct digest digest;
    struct function_use {
        bool executed, at_load, reached; /* by any test; while tests load; by a demoted test */
        uint32_t part;
    } *functions;
};

struct builder {
    struct arena *arena;
    const struct matrix *matrix;
    struct checkout checkout;
    struct syntax *syntax;
    struct reach_file reach;
    struct usage *files;
    struct bitset demoted;
    struct function_use **of_line; /* for each line of the matrix; may be NULL */
    bool may_skip_files;
};

static uint32_t file_of_test(const struct matrix *matrix, const struct test *test)
{
    return test->file ? map_get(&matrix->file_paths, test->file) : NOT_FOUND;
}

/* unittest finds the tests of a file that it never looks at, if a test file imports them. */
static bool is_found_in_own_file(const struct test *test)
{
    return test->file &&
           (!text_ends_with(test->file, ".py") || text_starts_with(test->id, test->file) ||
            path_matches("test*.py", path_name(test->file)));
}

static void survey_tests(struct builder *builder)
{
    const struct matrix *matrix = builder->matrix;
    builder->reach.lines_only = true;
    builder->may_skip_files = true;
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        uint32_t own = file_of_test(matrix, test);
        bool in_gate = !bitset_has(builder->demoted, t);
        builder->reach.lines_only &= !test->files_known;
        /* Each test must have been seen to do without the other test files. */
        builder->may_skip_files &=
            !test->rough && is_found_in_own_file(test) &&
            (test->alone.passed + test->alone.skipped || !test->suite.passed);
        for (size_t i = 0; i < test->files.count; i++)
            builder->files[test->files.items[i]].used = true;
        for (size_t i = 0; in_gate && test_votes(test) && i < test->lines.count; i++)
            builder->files[matrix->lines.items[test->lines.items[i]].file].gate_runs = true;
        if (own == NOT_FOUND)
            continue;
        builder->files[own].used = builder->files[own].holds_tests = true;
        builder->files[own].gate_has_test |= in_gate;
    }
    for (size_t i = 0; i < matrix->lines.count; i++)
        builder->files[matrix->lines.items[i].file].used =
            builder->files[matrix->lines.items[i].file].has_lines = true;
}

static enum apart apart_of(const struct builder *builder, const struct usage *usage,
                           const char *path)
{
    if (!usage->digest.parsed || !builder->matrix->run.traced_loading)
        return APART_NONE;
    if (usage->has_lines)
        return builder->reach.lines_only ? APART_NAMED : APART_ALL;
    return usage->holds_tests && path_matches("*.py|*.go", path) ? APART_TESTS : APART_NONE;
}

static void read_used_files(struct builder *builder)
{
    struct arena *arena = builder->arena;
    for (size_t f = 0; f < builder->matrix->files.count; f++) {
        const char *path = builder->matrix->files.items[f].path;
        struct usage *usage = &builder->files[f];
        /* The lines of the traces are those of the content that was measured. */
        struct bytes source = builder->matrix->files.items[f].content;
        usage->traced = NOT_FOUND;
        if (usage->used && language_of(path, NULL) &&
            (source.data || file_read(arena, project_path(arena, builder->checkout.project, path),
                                      &source, &(struct error){ 0 })))
            usage->digest = digest_file(arena, builder->syntax, path, source,
                                        usage->holds_tests && !usage->has_lines);
        usage->functions = ARENA_ARRAY(arena, struct function_use, usage->digest.functions.count);
    }
}

/* The first function that ends at or after the line; their count if there is none. */
static size_t function_from(const struct digest *digest, uint32_t line)
{
    size_t low = 0, high = digest->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (digest->functions.items[middle].last_line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A function's first lines run when it is defined, so only its body shows a call at load. */
static void survey_lines(struct builder *builder)
{
    const struct matrix *matrix = builder->matrix;
    for (size_t i = 0; i < matrix->lines.count; i++) {
        struct line line = matrix->lines.items[i];
        struct usage *usage = &builder->files[line.file];
        const struct function_digest *all = usage->digest.functions.items;
        size_t first = function_from(&usage->digest, line.number), end = first;
        while (end < usage->digest.functions.count && all[end].first_line <= line.number)
            end++;
        for (size_t k = first; k < end; k++) {
            usage->functions[k].executed = true;
            /* Where functions share a line, it does not tell which of them ran. */
            usage->functions[k].at_load |=
                end > first + 1 || (line.at_load && line.number >= all[k].body_line);
        }
        builder->of_line[i] = first < end ? &usage->functions[first] : NULL;
    }
    for (size_t t = 0; t < matrix->tests.count; t++) {
        struct ids lines = matrix->tests.items[t].lines;
        for (size_t i = 0; bitset_has(builder->demoted, t) && i < lines.count; i++)
            if (builder->of_line[lines.items[i]])
                builder->of_line[lines.items[i]]->reached = true;
    }
}

/* Functions of one name count as one. */
static void add_functions(struct builder *builder, struct usage *usage)
{
    const struct function_digest *all = usage->digest.functions.items;
    struct traced_file *file = &builder->reach.files.items[usage->traced];
    struct map done = { 0 };
    for (size_t i = 0; i < usage->digest.functions.count; i++) {
        if (map_get(&done, all[i].name) != NOT_FOUND) {
            usage->functions[i].part = map_get(&done, all[i].name);
            continue;
        }
        bool apart = true, reached = false;
        for (size_t k = i; k < usage->digest.functions.count; k++)
            if (text_equal(all[k].name, all[i].name)) {
                apart &= !usage->functions[k].at_load &&
                         (file->apart == APART_ALL || usage->functions[k].executed);
                reached |= usage->functions[k].reached;
            }
        uint32_t part = file->rest_part;
        if (apart && reached)
            part = reach_add_function(
                builder->arena, &builder->reach,
                (struct part){ usage->traced, all[i].name,
                               file_parts_function(builder->arena, &usage->digest, all[i].name) });
        else if (apart == (file->apart == APART_NAMED))
            LIST_PUSH(builder->arena, &file->exceptions, all[i].name);
        map_put(builder->arena, &done, all[i].name, usage->functions[i].part = part);
    }
}

static void add_file(struct builder *builder, const char *path)
{
    uint32_t f = map_get(&builder->matrix->file_paths, path);
    uint32_t listed = map_get(&builder->checkout.paths, path);
    struct usage unused = { 0 }, *usage = f == NOT_FOUND ? &unused : &builder->files[f];
    struct traced_file file = {
        .path = path,
        .content = checkout_hash(&builder->checkout, path),
        .apart = apart_of(builder, usage, path),
        .holds_tests = usage->holds_tests,
        .has_effects = usage->digest.has_effects && runner_shares_process(builder->reach.runner),
        .gate_runs = usage->gate_runs,
        .idle = builder->may_skip_files && usage->holds_tests && !usage->gate_has_test &&
                !builder->reach.lines_only,
        .untracked =
            !usage->used && listed != NOT_FOUND && builder->checkout.files.items[listed].untracked,
    };
    if (!file.content)
        return;
    usage->traced = reach_add_file(builder->arena, &builder->reach, file);
    if (file.apart == APART_ALL || file.apart == APART_NAMED)
        add_functions(builder, usage);
    struct traced_file *added = &builder->reach.files.items[usage->traced];
    if (file.apart != APART_NONE)
        added->rest = file_parts_rest(builder->arena, &builder->reach, added, &usage->digest);
}

/* Those that tests use. Also those that may be absent elsewhere, and the test files of today, to
 * tell new ones from. */
static void add_files(struct builder *builder)
{
    struct strings paths = { 0 };
    for (size_t f = 0; f < builder->matrix->files.count; f++)
        if (builder->files[f].used)
            LIST_PUSH(builder->arena, &paths, builder->matrix->files.items[f].path);
    for (size_t i = 0; i < builder->checkout.files.count; i++) {
        const struct checkout_file *file = &builder->checkout.files.items[i];
        enum concern concern = other_file_concern(&builder->checkout, &builder->reach, file->path);
        if (concern == CONCERN_TEST_FILE || (file->untracked && concern != CONCERN_NONE))
            LIST_PUSH(builder->arena, &paths, file->path);
    }
    strings_sort(&paths);
    for (size_t i = 0; i < paths.count; i++)
        add_file(builder, paths.items[i]);
}

static bool is_known(const struct builder *builder, const struct test *test)
{
    const struct matrix *matrix = builder->matrix;
    uint32_t own = file_of_test(matrix, test);
    /* A trace that was skipped or ended in a failure shows only a part. */
    if (test->rough || !test->alone.passed || test->alone.failed)
        return false;
    if (builder->reach.lines_only)
        return test->traced && matrix->run.traced_loading;
    for (size_t i = 0; i < test->used.count; i++) {
        uint32_t f = test->used.items[i];
        const char *path = matrix->files.items[f].path;
        /* One that reads other test files would read a new one. Code that git ignores was built
         * from sources that no test is seen to open. */
        if ((builder->files[f].holds_tests && f != own && !builder->files[f].has_lines) ||
            (!matrix->lines.count && language_of(path, NULL) &&
             map_get(&builder->checkout.paths, path) == NOT_FOUND))
            return false;
    }
    return test->files_known && own != NOT_FOUND;
}

/* A runner may give the line of a decorator above the test's function. */
static const char *own_hash(const struct builder *builder, const struct test *test,
                            const struct usage *usage)
{
    size_t place = function_from(&usage->digest, test->line);
    if (!test->line || place == usage->digest.functions.count)
        return NULL;
    const struct function_digest *function = &usage->digest.functions.items[place];
    return strstr(test->id, function->short_name)
               ? file_parts_test(builder->arena, &usage->digest, function->short_name)
               : NULL;
}

static void add_part_of(const struct builder *builder, struct bitset parts, uint32_t f, bool whole)
{
    uint32_t place = builder->files[f].traced;
    if (place == NOT_FOUND)
        return;
    const struct traced_file *file = &builder->reach.files.items[place];
    bitset_add(parts, whole || file->apart == APART_NONE ? file->whole_part : file->rest_part);
}

static struct traced_test trace_test(const struct builder *builder, const struct test *test)
{
    const struct reach_file *reach = &builder->reach;
    uint32_t own = file_of_test(builder->matrix, test);
    struct bitset parts = bitset_new(builder->arena, reach->parts.count);
    struct traced_test traced = { .key = reach_test_key(builder->arena, test->id),
                                  .file = own == NOT_FOUND ? own : builder->files[own].traced };
    if (traced.file != NOT_FOUND && reach->files.items[traced.file].apart == APART_TESTS)
        traced.own = own_hash(builder, test, &builder->files[own]);
    if (traced.file != NOT_FOUND && !(reach->lines_only && builder->files[own].has_lines))
        add_part_of(builder, parts, own, !traced.own);
    for (size_t i = 0; !reach->lines_only && i < test->files.count; i++) {
        uint32_t f = test->files.items[i];
        /* The code of other test files is not traced. */
        add_part_of(builder, parts, f,
                    test->spawns || ids_contain(test->used, f) ||
                        (f != own && !builder->files[f].has_lines));
    }
    for (size_t i = 0; i < test->lines.count; i++) {
        const struct function_use *function = builder->of_line[test->lines.items[i]];
        uint32_t f = builder->matrix->lines.items[test->lines.items[i]].file;
        if (function && builder->files[f].traced != NOT_FOUND &&
            reach->files.items[builder->files[f].traced].apart != APART_NONE)
            bitset_add(parts, function->part);
        else
            add_part_of(builder, parts, f, false);
    }
    traced.parts = bitset_ids(builder->arena, parts);
    return traced;
}

struct ordered_test {
    const char *id;
    struct traced_test traced;
};

static int compare_tests(const void *left, const void *right)
{
    const struct ordered_test *a = left, *b = right;
    /* NOT_FOUND comes first. */
    int by_file = COMPARE((uint32_t)(a->traced.file + 1), (uint32_t)(b->traced.file + 1));
    return by_file ? by_file : strcmp(a->id, b->id);
}

static void add_tests(struct builder *builder, struct ids demoted, struct arena *arena,
                      struct ids *unknown)
{
    LIST_OF(struct ordered_test) tests = { 0 };
    for (size_t i = 0; i < demoted.count; i++) {
        const struct test *test = &builder->matrix->tests.items[demoted.items[i]];
        uint32_t own = file_of_test(builder->matrix, test);
        if (is_known(builder, test)) {
            LIST_PUSH(builder->arena, &tests,
                      (struct ordered_test){ test->id, trace_test(builder, test) });
            continue;
        }
        LIST_PUSH(arena, unknown, demoted.items[i]);
        if (own != NOT_FOUND && builder->files[own].traced != NOT_FOUND)
            builder->reach.files.items[builder->files[own].traced].idle = false;
    }
    sort_items(tests.items, tests.count, sizeof *tests.items, compare_tests);
    for (size_t i = 0; i < tests.count; i++)
        reach_add_test(builder->arena, &builder->reach, tests.items[i].traced);
}

static bool has_exact_trace(struct reach_source source)
{
    for (size_t i = 0; i < source.demoted.count; i++) {
        const struct test *test = &source.matrix->tests.items[source.demoted.items[i]];
        if (!test->rough && (test->traced || test->files_known))
            return true;
    }
    return false;
}

bool reach_build(struct batch *batch, struct reach_source source, struct ids *unknown,
                 struct error *err)
{
    const struct matrix *matrix = source.matrix;
    *unknown = (struct ids){ 0 };
    if (!source.demoted.count && source.project->bench && !project_has(source.project, REACH_FILE))
        return true;
    struct arena *arena = arena_new();
    struct builder builder = {
        .arena = arena,
        .matrix = matrix,
        .syntax = syntax_open(),
        .reach.runner = matrix->run.runner,
        .files = ARENA_ARRAY(arena, struct usage, matrix->files.count),
        .demoted = bitset_new(arena, matrix->tests.count),
        .of_line = ARENA_ARRAY(arena, struct function_use *, matrix->lines.count),
    };
    bool ok = true;
    if (!has_exact_trace(source)) {
        *unknown = ids_copy(batch->arena, source.demoted);
    } else if ((ok = checkout_read(arena, source.project, source.settings, &builder.checkout,
                                   err))) {
        bitset_add_all(builder.demoted, source.demoted);
        survey_tests(&builder);
        read_used_files(&builder);
        survey_lines(&builder);
        add_files(&builder);
        add_tests(&builder, source.demoted, batch->arena, unknown);
        builder.reach.others = other_files_hash(&builder.checkout, &builder.reach);
    }
    const char *text = arena_strdup(batch->arena, reach_file_text(arena, &builder.reach));
    syntax_close(builder.syntax);
    arena_free(arena);
    return ok &&
           batch_add_text(batch, project_path(batch->arena, source.project, REACH_FILE), text, err);
}
