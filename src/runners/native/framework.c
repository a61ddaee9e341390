#include "runners/native/framework.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"

enum { LINE_LIMIT_BYTES = 8 << 20 };

void framework_add_env(struct arena *arena, const struct framework *framework, struct strings *env)
{
    if (framework->env)
        strings_extend(arena, env, text_split(arena, framework->env, ' '));
}

struct transcript_entry *transcript_find(const struct transcript *transcript, const char *name)
{
    uint32_t place = map_get(&transcript->places, name);
    return place == NOT_FOUND ? NULL : &transcript->entries.items[place];
}

void transcript_begin(struct transcript *transcript, const char *name)
{
    struct arena *arena = transcript->arena;
    if (!transcript_find(transcript, name)) {
        name = arena_strdup(arena, name);
        map_put(arena, &transcript->places, name, (uint32_t)transcript->entries.count);
        LIST_PUSH(arena, &transcript->entries, (struct transcript_entry){ .name = name });
    }
    struct transcript_entry *entry = transcript_find(transcript, name);
    transcript->repeats |= entry->outcome != OUTCOME_UNKNOWN;
    entry->began_ms = clock_ms();
    transcript->events++;
}

void transcript_end(struct transcript *transcript, const char *name, enum outcome outcome,
                    double reported_ms, double step_ms)
{
    struct transcript_entry *entry = transcript_find(transcript, name);
    if (!entry || entry->outcome == OUTCOME_FAIL)
        return;
    entry->detail = transcript->recent_detail;
    transcript->recent_detail = NULL;
    entry->outcome = outcome == OUTCOME_SKIP && entry->outcome ? entry->outcome : outcome;
    entry->ms = clock_ms() - entry->began_ms;
    if (!isnan(reported_ms))
        entry->ms = fmin(fmax(entry->ms, reported_ms), reported_ms + step_ms);
    entry->earlier_ms = entry->ms += entry->earlier_ms;
    transcript->events++;
}

void transcript_explain(struct transcript *transcript, const char *line)
{
    if (!transcript->recent_detail)
        transcript->recent_detail =
            arena_printf(transcript->arena, "%.200s", line + strspn(line, " \t"));
    if (!transcript->detail)
        transcript->detail = transcript->recent_detail;
}

static void scan_line(struct transcript *transcript, const char *line)
{
    static const struct {
        const char *text;
        size_t sign;
    } signs[] = {
        { "Assertion `", offsetof(struct transcript, asserted) },
        { "Assertion failed: ", offsetof(struct transcript, asserted) },
        { "std::bad_alloc", offsetof(struct transcript, exhausted) },
        { "runtime: out of memory", offsetof(struct transcript, exhausted) },
        { "fatal error: out of memory", offsetof(struct transcript, exhausted) },
        { "runtime: cannot allocate memory", offsetof(struct transcript, exhausted) },
        { "memory allocation of ", offsetof(struct transcript, exhausted) },
        { "runtime: goroutine stack exceeds", offsetof(struct transcript, overflowed) },
        { "terminate called after throwing", offsetof(struct transcript, raised) },
        { "Test failed with exception: ", offsetof(struct transcript, crashed) }, /* cmocka */
        { "ERROR: AddressSanitizer", offsetof(struct transcript, crashed) },
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(line, signs[i].text)) {
            *(bool *)((char *)transcript + signs[i].sign) = true;
            transcript_explain(transcript, line);
        }
}

void transcript_scan_output(struct transcript *transcript, const char *output)
{
    struct strings lines = text_split(transcript->arena, output, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        scan_line(transcript, lines.items[i]);
        if (transcript->framework->read_stderr_line)
            transcript->framework->read_stderr_line(transcript, lines.items[i]);
    }
}

static void read_line(struct transcript *transcript)
{
    const char *line = buffer_text(&transcript->line);
    scan_line(transcript, line);
    if (transcript->framework->read_line)
        transcript->framework->read_line(transcript, line);
    buffer_clear(&transcript->line);
}

void transcript_feed(struct transcript *transcript, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\n')
            read_line(transcript);
        else
            buffer_add_char(&transcript->line, bytes[i] ? bytes[i] : ' ');
        /* A report may follow output that has no line end. */
        if (transcript->line.size > (size_t)2 * LINE_LIMIT_BYTES)
            buffer_drop(&transcript->line, LINE_LIMIT_BYTES);
    }
}

void transcript_finish(struct transcript *transcript)
{
    read_line(transcript);
    buffer_free(&transcript->line);
}
