#include "syntax/language.h"

#include "base/file.h"

const struct language *language_of(const char *path, const char *preferred)
{
    struct arena *arena = arena_new();
    struct strings names = text_split(arena, preferred ? preferred : "", '|');
    const struct language *best = NULL;
    size_t best_place = 0;
    for (const struct language *const *language = languages; *language; language++) {
        size_t place = 0;
        while (place < names.count && !text_equal(names.items[place], (*language)->name))
            place++;
        if (path_matches((*language)->files, path_name(path)) && (!best || place < best_place)) {
            best = *language;
            best_place = place;
        }
    }
    arena_free(arena);
    return best;
}

bool language_is_test_file(const struct language *language, const char *path, struct bytes content)
{
    return path_matches(language->tests, path) ||
           (language->holds_tests && language->holds_tests(content));
}

struct bytes language_unwrap(struct arena *arena, const struct language *language,
                             struct bytes source)
{
    return language->unwrap_macros ? language->unwrap_macros(arena, source) : source;
}

TSTree *grammar_parse(const TSLanguage *grammar, struct bytes source)
{
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, grammar);
    TSTree *tree = ts_parser_parse_string(parser, NULL, source.data, (uint32_t)source.size);
    ts_parser_delete(parser);
    return tree;
}
