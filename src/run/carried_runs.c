#include "run/carried_runs.h"

#include "model/event.h"
#include "reuse/test_key.h"

struct carried_runs carried_runs_new(struct arena *arena, const struct matrix *earlier,
                                     const struct matrix *matrix, struct line_moves *moves,
                                     struct bitset unchanged)
{
    struct carried_runs carried = {
        .arena = arena, .earlier = earlier, .matrix = matrix, .moves = moves
    };
    struct strings before = test_keys_names(arena, earlier), now = test_keys_names(arena, matrix);
    struct map places = { 0 };
    for (uint32_t t = 0; t < now.count; t++)
        map_put(arena, &places, now.items[t], t);
    for (size_t t = 0; t < before.count; t++) {
        uint32_t place = map_get(&places, before.items[t]);
        if (bitset_has(unchanged, t) && place != NOT_FOUND)
            map_put(arena, &carried.tests, earlier->tests.items[t].id, place);
    }
    return carried;
}

static struct ids move_numbers(struct arena *arena, const struct carried_runs *carried,
                               const struct event *event)
{
    uint32_t file = event->file ? map_get(&carried->earlier->file_paths, event->file) : NOT_FOUND;
    struct ids moved = { 0 };
    for (size_t i = 0; i < event->numbers.count; i++) {
        uint32_t number = event->numbers.items[i];
        if (event->kind == EVENT_SITES)
            number = number < carried->sites.count ? carried->sites.items[number] : NOT_FOUND;
        else if (file == NOT_FOUND || !(number = line_moves_follow(carried->moves, file, number)))
            number = NOT_FOUND;
        if (number != NOT_FOUND)
            LIST_PUSH(arena, &moved, number);
    }
    return moved;
}

void carried_runs_move_events(const struct carried_runs *carried, struct bytes events,
                              struct buffer *moved)
{
    struct arena *scratch = arena_new();
    struct event event;
    for (size_t at = 0; event_unpack(events, &at, &event); arena_reset(scratch)) {
        uint32_t t = event.test ? map_get(&carried->tests, event.test) : NOT_FOUND;
        if (event.test ? t == NOT_FOUND
                       : event.group && map_get(&carried->groups, event.group) == NOT_FOUND)
            continue;
        event.test = event.test ? carried->matrix->tests.items[t].id : NULL;
        event.numbers = move_numbers(scratch, carried, &event);
        event_pack(moved, &event);
    }
    arena_free(scratch);
}
