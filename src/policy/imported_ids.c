#include "policy/imported_ids.h"

#include <string.h>

#include "base/buffer.h"

enum { AMBIGUOUS = NOT_FOUND - 1 };

static void put_name(struct arena *arena, struct map *names, const char *name, uint32_t place)
{
    uint32_t before = map_get(names, name);
    map_put(arena, names, name, before == NOT_FOUND || before == place ? place : AMBIGUOUS);
}

/* Stryker joins the titles of "file > suite > test" with spaces. */
static void add_script_names(struct arena *arena, struct map *names, const char *id, uint32_t place)
{
    const char *titles = strstr(id, " > ");
    if (!titles)
        return;
    struct buffer text = { 0 };
    for (const char *at = titles + strlen(" > "); *at; at++) {
        buffer_add_char(&text, *at);
        at += text_starts_with(at, " > ") ? strlen("> ") : 0;
    }
    const char *name = buffer_finish(&text, arena);
    put_name(arena, names, name, place);
    put_name(arena, names, arena_printf(arena, "%.*s::%s", (int)(titles - id), id, name), place);
}

static const char *value_after(struct arena *arena, const char *text, const char *opening)
{
    const char *at = strstr(text, opening);
    return at ? arena_copy(arena, at + strlen(opening), strcspn(at + strlen(opening), "](")) : NULL;
}

/* "Class#method", from "C.[engine:e]/[class:C]/[nested-class:N]/[method:m(int)]" or "C.m(C)". */
static const char *java_name(struct arena *arena, const char *name)
{
    const char *class = value_after(arena, name, "[class:"), *open = strrchr(name, '(');
    if (class) {
        for (const char *at = name; (at = strstr(at, "[nested-class:")); at++)
            class = arena_printf(arena, "%s$%s", class, value_after(arena, at, "[nested-class:"));
        const char *method = value_after(arena, name, "[method:");
        method = method ? method : value_after(arena, name, "[test-template:");
        return method ? arena_printf(arena, "%s#%s", class, method) : name;
    }
    size_t size = open ? strcspn(open + 1, ")") : 0;
    return size && !strncmp(name, open + 1, size) && name[size] == '.' && name + size < open
               ? arena_printf(arena, "%.*s#%.*s", (int)size, name, (int)(open - name - size - 1),
                              name + size + 1)
               : name;
}

struct ids imported_ids_translate(struct matrix *matrix, struct strings ids)
{
    struct arena *arena = matrix->arena;
    struct map exact = { 0 }, names = { 0 };
    for (uint32_t i = 0; i < ids.count; i++) {
        map_put(arena, &exact, ids.items[i], i);
        add_script_names(arena, &names, ids.items[i], i);
        if (strchr(ids.items[i], '#'))
            put_name(arena, &names, arena_copy(arena, ids.items[i], strcspn(ids.items[i], "(")), i);
    }
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, matrix->tests.count);
    uint32_t *claims = ARENA_ARRAY(arena, uint32_t, ids.count);
    for (size_t t = 0; t < matrix->tests.count; t++) {
        const struct test *test = &matrix->tests.items[t];
        const char *spellings[] = { test->file ? arena_printf(arena, "%s::%s", test->file, test->id)
                                               : test->id,
                                    test->id, java_name(arena, test->id) };
        places[t] = map_get(&exact, test->id);
        for (size_t i = 0; i < COUNT_OF(spellings) && places[t] == NOT_FOUND; i++)
            places[t] = map_get(&names, spellings[i]);
        if (places[t] < ids.count)
            claims[places[t]]++;
    }
    struct ids unfit = { 0 };
    matrix->test_ids = (struct map){ 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        if (places[t] < ids.count && claims[places[t]] == 1)
            matrix->tests.items[t].id = ids.items[places[t]];
        else
            LIST_PUSH(arena, &unfit, t);
        map_put(arena, &matrix->test_ids, matrix->tests.items[t].id, t);
    }
    return unfit;
}
