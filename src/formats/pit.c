/* PIT's mutations.xml, written with fullMutationMatrix. */
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"
#include "formats/import.h"
#include "formats/number.h"
#include "formats/xml.h"

enum part {
    SOURCE,
    CLASS,
    METHOD,
    SIGNATURE,
    LINE,
    MUTATOR,
    INDEX,
    WHAT,
    KILLERS,
    PASSERS,
    COVERERS,
    PART_COUNT
};

static const char *const elements[PART_COUNT] = {
    "sourceFile", "mutatedClass", "mutatedMethod", "methodDescription", "lineNumber",    "mutator",
    "index",      "description",  "killingTests",  "succeedingTests",   "coveringTests",
};

#define DETECTED "KILLED|TIMED_OUT|MEMORY_ERROR"
#define UNFINISHED "RUN_ERROR|NOT_STARTED|STARTED"
#define DROPPED "NON_VIABLE|EQUIVALENT"

struct pit {
    struct import *import;
    struct xml *xml;
    struct arena *scratch; /* of the open mutation */
    const char *status;    /* NULL outside a mutation */
    struct buffer parts[PART_COUNT], *open;
    bool in_root, has_matrix, first_killers;
};

static const char *part_text(struct pit *pit, enum part part)
{
    return text_trim(arena_strdup(pit->scratch, buffer_text(&pit->parts[part])));
}

/* Names are joined by a bare '|', and may hold one too: "T.m[5|7](T)". So a '|' inside brackets
 * divides nothing, unless it follows the ')' or ']' that ends a name and the same class's name
 * comes next. */
static struct ids tests_of(struct pit *pit, enum part part)
{
    struct ids tests = { 0 };
    char *name = arena_strdup(pit->scratch, part_text(pit, part));
    size_t depth = 0, package = 0;
    for (char *at = name; *name; at++) {
        depth += *at == '[' || *at == '(';
        depth -= depth && (*at == ']' || *at == ')');
        if (!package && *at == '.')
            package = (size_t)(at - name) + 1;
        bool next_name =
            *at == '|' && package && strchr(")]", at[-1]) && strncmp(at + 1, name, package) == 0;
        if (*at && (*at != '|' || (depth && !next_name)))
            continue;
        char *rest = at + (*at != '\0');
        *at = '\0';
        name = text_trim(name);
        if (*name)
            LIST_PUSH(pit->scratch, &tests, matrix_add_test(pit->import->matrix, name));
        name = rest;
        depth = package = 0;
    }
    ids_sort(&tests);
    return tests;
}

static struct mutant *add_mutant(struct pit *pit)
{
    struct matrix *matrix = pit->import->matrix;
    struct arena *arena = matrix->arena;
    const char *class = part_text(pit, CLASS), *mutator = part_text(pit, MUTATOR);
    const char *function = arena_printf(arena, "%s.%s", class, part_text(pit, METHOD));
    mutator = strrchr(mutator, '.') ? strrchr(mutator, '.') + 1 : mutator;
    struct mutant *mutant = import_new_mutant(
        pit->import, arena_printf(pit->scratch, "%s%s:%s:%s", function, part_text(pit, SIGNATURE),
                                  mutator, part_text(pit, INDEX)));
    mutant->class = mutant->operator = arena_strdup(arena, mutator);
    mutant->function = function;
    struct strings path = text_split(pit->scratch, class, '.');
    path.items[path.count - 1] = part_text(pit, SOURCE);
    const char *what = arena_strdup(arena, part_text(pit, WHAT));
    LIST_PUSH(arena, &mutant->edits,
              (struct edit){ .file = matrix_add_file(matrix, strings_join(pit->scratch, path, "/")),
                             .line = number_or_zero(part_text(pit, LINE)),
                             .text = { what, strlen(what) } });
    return mutant;
}

static void close_mutation(struct pit *pit)
{
    struct import *import = pit->import;
    struct arena *arena = import->matrix->arena;
    struct ids killers = tests_of(pit, KILLERS), passers = tests_of(pit, PASSERS);
    struct ids coverers = tests_of(pit, COVERERS);
    bool detected = text_in_list(DETECTED, '|', pit->status);
    struct mutant *mutant = add_mutant(pit);
    mutant->reached = ids_copy(arena, coverers);
    mutant->unreached = text_equal(pit->status, "NO_COVERAGE");
    if (text_in_list(DROPPED, '|', pit->status)) {
        mutant_reject(mutant, arena_printf(arena, "PIT marks it %s", pit->status));
    } else if (text_in_list(UNFINISHED, '|', pit->status) || (detected && !killers.count)) {
        import_leave_open(import, mutant, detected);
    } else {
        for (size_t i = 0; i < killers.count; i++)
            import_cell(import, mutant, killers.items[i], OUTCOME_FAIL);
        for (size_t i = 0; i < passers.count; i++)
            import_cell(import, mutant, passers.items[i], OUTCOME_PASS);
    }
}

static void open_mutation(struct pit *pit, const char *status)
{
    arena_reset(pit->scratch);
    for (size_t i = 0; i < PART_COUNT; i++)
        buffer_clear(&pit->parts[i]);
    pit->status = arena_strdup(pit->scratch, status ? status : "");
    if (!text_in_list(DETECTED "|" UNFINISHED "|" DROPPED "|SURVIVED|NO_COVERAGE", '|',
                      pit->status))
        xml_refuse(pit->xml,
                   arena_printf(pit->scratch, "'%.60s' is not a status of PIT", pit->status));
}

static void on_open(void *context, const char *name, const char **attributes)
{
    struct pit *pit = context;
    if (!pit->in_root && !text_equal(name, "mutations"))
        xml_refuse(
            pit->xml,
            arena_printf(pit->scratch, "it is not PIT's mutations.xml: its root is <%.60s>", name));
    pit->in_root = true;
    if (text_equal(name, "mutation"))
        open_mutation(pit, xml_attribute(attributes, "status"));
    pit->has_matrix |= text_equal(name, "killingTests");
    pit->first_killers |= text_equal(name, "killingTest");
    for (size_t i = 0; i < PART_COUNT; i++)
        if (text_equal(name, elements[i]))
            pit->open = &pit->parts[i];
    if (pit->open && pit->open->size)
        buffer_add_char(pit->open, '+');
}

static void on_close(void *context, const char *name)
{
    struct pit *pit = context;
    pit->open = NULL;
    if (pit->status && text_equal(name, "mutation")) {
        close_mutation(pit);
        pit->status = NULL;
    }
}

static void on_text(void *context, const char *text, size_t size)
{
    struct pit *pit = context;
    if (pit->open)
        buffer_add(pit->open, text, size);
}

bool pit_read(struct import *import, struct error *err)
{
    struct pit pit = { .import = import, .scratch = arena_new() };
    struct error ignored;
    pit.xml = xml_open(import->path, (struct xml_handlers){ on_open, on_close, on_text, &pit });
    bool ok = file_stream(import->path, xml_feed, pit.xml, err);
    ok = xml_close(pit.xml, ok ? err : &ignored) && ok;
    for (size_t i = 0; i < PART_COUNT; i++)
        buffer_free(&pit.parts[i]);
    arena_free(pit.scratch);
    if (!ok || !import->matrix->mutants.count || (pit.has_matrix && !pit.first_killers))
        return ok;
    error_set(err, ERROR_INPUT,
              "'%s' records only the first killer of each mutant, so good tests would look useless",
              import->path);
    return FAIL_HINT(err, "run PIT again with fullMutationMatrix=true and outputFormats=XML");
}
