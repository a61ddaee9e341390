#include "plan/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/file.h"

/* A word in the test's name counts this many times one in its body. */
#define NAME_TIMES 2
/* Added where the test has every word of the function's name. */
#define WHOLE_NAME 0.5

enum { LONGEST_WORD = 40, LONGEST_LINE = 200 };

struct test_words {
    struct ids all, in_name;
};

struct mutant_words {
    struct ids all, in_function; /* of those that some test has */
    bool lacks_part;             /* no test has some word of the function's name */
};

struct words {
    struct arena *arena;
    struct map numbers;
    double *rarity;
    struct test_words *tests;
    struct mutant_words *mutants;
    uint32_t current; /* the test that `weights` are of */
    double *weights;
};

/* Copies the next word in lower case. Returns where it ends, or NULL if there is none. */
static const char *next_word(const char *at, const char *end, char word[LONGEST_WORD])
{
    while (at < end && !isalpha((unsigned char)*at))
        at++;
    size_t size = 0;
    for (; at < end && isalpha((unsigned char)*at) && size < LONGEST_WORD - 1; at++) {
        if (size && isupper((unsigned char)*at) &&
            (islower((unsigned char)at[-1]) || (at + 1 < end && islower((unsigned char)at[1]))))
            break;
        word[size++] = (char)tolower((unsigned char)*at);
    }
    word[size] = '\0';
    return size ? at : NULL;
}

/* Returns whether all were known. With `learns`, new words get a number. */
static bool add_words(struct words *words, const char *text, size_t size, bool learns,
                      struct ids *list)
{
    char word[LONGEST_WORD];
    bool all_known = true;
    for (const char *at = text; (at = next_word(at, text + size, word));) {
        uint32_t number = map_get(&words->numbers, word);
        if (number == NOT_FOUND && learns) {
            number = (uint32_t)words->numbers.count;
            map_put(words->arena, &words->numbers, arena_strdup(words->arena, word), number);
        }
        all_known &= number != NOT_FOUND;
        if (number != NOT_FOUND)
            ids_insert(words->arena, list, number);
    }
    return all_known;
}

static void read_tests(struct words *words, const struct matrix *matrix)
{
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        struct test_words *own = &words->tests[t];
        const char *name = test->id;
        for (const char *at = name;
             (at = strstr(at, "::")) && !memchr(name, '[', (size_t)(at - name));)
            name = at += 2;
        add_words(words, name, strnlen(name, LONGEST_LINE), true, &own->in_name);
        own->all = ids_copy(words->arena, own->in_name);
        if (test->names)
            add_words(words, test->names, strlen(test->names), true, &own->all);
    }
    words->rarity = ARENA_ARRAY(words->arena, double, words->numbers.count);
    for (size_t t = 0; t < matrix->tests.count; t++)
        for (size_t i = 0; i < words->tests[t].all.count; i++)
            words->rarity[words->tests[t].all.items[i]]++;
    double count = (double)matrix->tests.count + 1;
    for (size_t i = 0; i < words->numbers.count; i++)
        words->rarity[i] = log(count / (1 + words->rarity[i])) / log(count);
}

static const char *line_start(const char *source, const char *at)
{
    while (at > source && at[-1] != '\n')
        at--;
    return at;
}

static void add_line(struct words *words, const char *line, struct ids *list)
{
    size_t size = strnlen(line, LONGEST_LINE);
    const char *end = memchr(line, '\n', size);
    add_words(words, line, end ? (size_t)(end - line) : size, false, list);
}

/* Outside functions, the lines that open its class or its table stand for a name. Returns the
 * outermost. */
static const char *add_openers(struct words *words, const char *source, const char *line,
                               struct ids *list)
{
    for (size_t indent = strspn(line, " \t"); indent && line > source;) {
        line = line_start(source, line - 1);
        size_t own = strspn(line, " \t");
        if (own < indent && !isspace((unsigned char)line[own])) {
            indent = own;
            add_line(words, line, list);
        }
    }
    return line;
}

/* The name of the function that the line decorates, or NULL. */
static const char *decorated_by(struct arena *arena, const char *line)
{
    const char *name = *line == '@' ? strstr(line, "def ") : NULL;
    return name ? arena_copy(arena, name + 4, strcspn(name + 4, "(\n")) : NULL;
}

static struct mutant_words read_mutant(struct words *words, const struct matrix *matrix,
                                       const struct mutant *mutant)
{
    const struct source_file *file = &matrix->files.items[mutant->edits.items->file];
    const char *line =
        line_start(file->content.data, file->content.data + mutant->edits.items->start);
    const char *stem = path_name(file->path), *name = mutant->function;
    struct mutant_words own = { 0 };
    if (!name)
        name = decorated_by(words->arena, add_openers(words, file->content.data, line, &own.all));
    if (name) {
        const char *last = strrchr(name, '.');
        name = last && !text_starts_with(last, ".__") ? last : name;
        own.lacks_part = !add_words(words, name, strlen(name), false, &own.in_function);
        add_words(words, name, strlen(name), false, &own.all);
    }
    add_words(words, stem, strcspn(stem, "."), false, &own.all);
    add_line(words, line, &own.all);
    return own;
}

struct words *words_new(const struct matrix *matrix)
{
    struct arena *arena = matrix->arena;
    struct words *words = ARENA_NEW(arena, struct words);
    *words =
        (struct words){ .arena = arena,
                        .tests = ARENA_ARRAY(arena, struct test_words, matrix->tests.count),
                        .mutants = ARENA_ARRAY(arena, struct mutant_words, matrix->mutants.count),
                        .current = NOT_FOUND };
    read_tests(words, matrix);
    words->weights = ARENA_ARRAY(arena, double, words->numbers.count);
    const struct edit *last = NULL;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        const struct edit *edit = mutant->origin == ORIGIN_GENERATED ? mutant->edits.items : NULL;
        if (edit)
            words->mutants[m] = last && last->file == edit->file && last->line == edit->line
                                    ? words->mutants[m - 1]
                                    : read_mutant(words, matrix, mutant);
        last = edit;
    }
    return words;
}

static void turn_to(struct words *words, uint32_t t)
{
    struct ids old =
        words->current == NOT_FOUND ? (struct ids){ 0 } : words->tests[words->current].all;
    for (size_t i = 0; i < old.count; i++)
        words->weights[old.items[i]] = 0;
    const struct test_words *test = &words->tests[words->current = t];
    for (size_t i = 0; i < test->all.count; i++)
        words->weights[test->all.items[i]] =
            words->rarity[test->all.items[i]] *
            (ids_contain(test->in_name, test->all.items[i]) ? NAME_TIMES : 1);
}

double words_shared(struct words *words, uint32_t test, uint32_t mutant)
{
    if (words->current != test)
        turn_to(words, test);
    const struct mutant_words *own = &words->mutants[mutant];
    double sum = 0;
    for (size_t i = 0; i < own->all.count; i++)
        sum += words->weights[own->all.items[i]];
    bool is_whole = own->in_function.count && !own->lacks_part;
    for (size_t i = 0; is_whole && i < own->in_function.count; i++)
        is_whole = words->weights[own->in_function.items[i]] > 0;
    return sum + is_whole * WHOLE_NAME;
}
