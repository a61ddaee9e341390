#include "model/event.h"

#include <string.h>

/* An event is this, then its numbers, then its texts, padded to keep the next one aligned. */
struct packed {
    double ms;
    uint32_t size, line, number_count;
    uint32_t kind : 6, outcome : 4, texts_present : 6, flags : 16;
};

enum {
    FLAG_TEST_CODE = 1,
    FLAG_ALONE = 2,
    FLAG_SHARED_FAILURE = 4,
    FLAG_IN_SETUP = 8,
    FLAG_INHERITED = 16,
    FLAG_WEAK = 32,
    FLAG_WATCHED = 64,
    FLAG_SEARCHED = 128,
    FLAG_LONG_LIMIT = 256,
    FLAG_TIDY = 512
};

void event_pack(struct buffer *out, const struct event *event)
{
    static const char padding[sizeof(double)];
    const char *const texts[] = { event->test, event->group, event->file, event->name,
                                  event->detail };
    struct packed head = {
        .ms = event->ms,
        .line = event->line,
        .number_count = (uint32_t)event->numbers.count,
        .kind = (uint8_t)event->kind,
        .outcome = (uint8_t)event->outcome,
        .flags = (uint16_t)(event->test_code * FLAG_TEST_CODE | event->alone * FLAG_ALONE |
                            event->shared_failure * FLAG_SHARED_FAILURE |
                            event->in_setup * FLAG_IN_SETUP | event->inherited * FLAG_INHERITED |
                            event->weak * FLAG_WEAK | event->watched * FLAG_WATCHED |
                            event->searched * FLAG_SEARCHED | event->long_limit * FLAG_LONG_LIMIT |
                            event->tidy * FLAG_TIDY)
    };
    size_t start = out->size;
    buffer_add(out, &head, sizeof head);
    if (event->numbers.count)
        buffer_add(out, event->numbers.items, event->numbers.count * sizeof(uint32_t));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i]) {
            head.texts_present |= 1 << i;
            buffer_add(out, texts[i], strlen(texts[i]) + 1);
        }
    buffer_add(out, padding, -out->size % sizeof padding);
    head.size = (uint32_t)(out->size - start);
    memcpy(out->bytes + start, &head, sizeof head);
}

bool event_unpack(struct bytes events, size_t *at, struct event *event)
{
    if (*at >= events.size)
        return false;
    const struct packed *head = (const struct packed *)(events.data + *at);
    uint32_t *numbers = (uint32_t *)(head + 1);
    *event = (struct event){ .kind = (enum event_kind)head->kind,
                             .line = head->line,
                             .test_code = head->flags & FLAG_TEST_CODE,
                             .outcome = (enum outcome)head->outcome,
                             .ms = head->ms,
                             .alone = head->flags & FLAG_ALONE,
                             .shared_failure = head->flags & FLAG_SHARED_FAILURE,
                             .in_setup = head->flags & FLAG_IN_SETUP,
                             .inherited = head->flags & FLAG_INHERITED,
                             .weak = head->flags & FLAG_WEAK,
                             .watched = head->flags & FLAG_WATCHED,
                             .searched = head->flags & FLAG_SEARCHED,
                             .long_limit = head->flags & FLAG_LONG_LIMIT,
                             .tidy = head->flags & FLAG_TIDY,
                             .numbers = { numbers, head->number_count, head->number_count } };
    const char **const texts[] = { &event->test, &event->group, &event->file, &event->name,
                                   &event->detail };
    const char *text = (const char *)(numbers + head->number_count);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (head->texts_present >> i & 1) {
            *texts[i] = text;
            text += strlen(text) + 1;
        }
    *at += head->size;
    return true;
}
