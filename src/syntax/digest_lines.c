/* Follows lines from one version of a file to another. */
#include "syntax/digest.h"

/* The place of the last line of code that is not after `line`; the count if there is none. */
static size_t code_line_at(const struct digest *digest, uint32_t line)
{
    size_t low = 0, high = digest->lines.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (digest->lines.items[middle].number <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? low - 1 : digest->lines.count;
}

const struct function_digest *digest_function_at(const struct digest *digest, uint32_t line)
{
    size_t at = code_line_at(digest, line);
    uint32_t f = at < digest->lines.count ? digest->lines.items[at].function : NOT_FOUND;
    return f == NOT_FOUND || line > digest->functions.items[f].last_line
               ? NULL
               : &digest->functions.items[f];
}

uint32_t digest_function_around(const struct digest *digest, uint32_t line)
{
    const struct function_digest *all = digest->functions.items;
    size_t low = 0, high = digest->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].last_line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low < digest->functions.count && all[low].start_line <= line ? (uint32_t)low : NOT_FOUND;
}

/* How many functions before it have its name. */
static size_t count_namesakes(const struct digest *digest, uint32_t f)
{
    size_t count = 0;
    for (uint32_t i = 0; i < f; i++)
        count += text_equal(digest->functions.items[i].name, digest->functions.items[f].name);
    return count;
}

uint64_t digest_unit(const struct digest *digest, uint32_t f)
{
    return f == NOT_FOUND ? digest->outside
                          : hash_text(digest->functions.items[f].name,
                                      digest->functions.items[f].hash + count_namesakes(digest, f));
}

uint64_t digest_place(const struct digest *digest, uint32_t line)
{
    size_t at = code_line_at(digest, line);
    if (at == digest->lines.count)
        return 0;
    const struct code_line *code = &digest->lines.items[at];
    uint64_t numbers[] = { code->tokens_before, line - code->number };
    return hash_bytes(numbers, sizeof numbers, code->unit);
}

void digest_number_lines(struct digest *digest)
{
    uint32_t outside = 0, inside = 0;
    for (size_t i = 0; i < digest->lines.count; i++) {
        struct code_line *code = &digest->lines.items[i];
        bool goes_on = i && code[-1].function == code->function;
        inside = goes_on ? inside : 0;
        uint32_t *tokens = code->function == NOT_FOUND ? &outside : &inside;
        code->unit = goes_on ? code[-1].unit : digest_unit(digest, code->function);
        code->tokens_before = *tokens;
        *tokens += code->tokens;
    }
}

static const char *key_of(struct arena *arena, const struct code_line *code)
{
    return arena_printf(arena, "%llx %u %u", (unsigned long long)code->unit, code->tokens_before,
                        code->tokens);
}

struct ids digest_moves(struct arena *arena, const struct digest *before, const struct digest *now)
{
    struct map numbers = { 0 };
    struct ids moves = { 0 };
    for (size_t i = 0; i < now->lines.count; i++)
        map_put(arena, &numbers, key_of(arena, &now->lines.items[i]), now->lines.items[i].number);
    for (size_t i = 0; i < before->lines.count; i++) {
        const struct code_line *code = &before->lines.items[i];
        uint32_t number = map_get(&numbers, key_of(arena, code));
        /* The lines between are comments, or lie in a token such as a long string. */
        while (moves.count < code->number) {
            uint32_t last = moves.count ? moves.items[moves.count - 1] : 0;
            LIST_PUSH(arena, &moves, last ? last + 1 : 0);
        }
        LIST_PUSH(arena, &moves, number == NOT_FOUND ? 0 : number);
    }
    return moves;
}
