/* The programs that `go test -c` makes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "runners/native/framework.h"

static void read_listing(struct arena *arena, struct strings lines, struct strings *names)
{
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if ((text_starts_with(line, "Test") || text_starts_with(line, "Example") ||
             text_starts_with(line, "Fuzz")) &&
            !strpbrk(line, " \t:.,("))
            LIST_PUSH(arena, names, line);
    }
}

static void select_tests(struct arena *arena, struct strings names, struct strings *argv)
{
    LIST_PUSH(arena, argv,
              arena_printf(arena, "-test.run=^(%s)$", strings_join(arena, names, "|")));
}

/* Where the report starts in the line, which may follow what a test printed. */
static const char *find_report(const struct transcript *transcript, const char *line)
{
    const char *frame = strrchr(line, '\x16'); /* what -test.v=test2json puts before it */
    if (transcript->framework == &framework_go)
        return frame ? frame + 1 : NULL;
    return strstr(line, "=== ") ? strstr(line, "=== ") : strstr(line, "--- ");
}

/* `name` is "TestA/part/inner". A subtest reports its end before those around it do. */
static void end_part(struct transcript *transcript, struct transcript_entry *entry,
                     const char *name, bool is_skipped)
{
    struct arena *arena = transcript->arena;
    if (!is_skipped)
        entry->has_passed_part |= map_get(&transcript->above_skips, name) == NOT_FOUND;
    for (const char *at = name; is_skipped && (at = strchr(at, '/')); at++)
        map_put(arena, &transcript->above_skips, arena_copy(arena, name, (size_t)(at - name)), 0);
}

/* Go says that a test passed though all of its subtests were skipped, as for lack of a database. */
static enum outcome outcome_of(const struct transcript *transcript,
                               const struct transcript_entry *entry, const char *frame)
{
    if (text_starts_with(frame, "--- FAIL"))
        return OUTCOME_FAIL;
    bool only_skipped =
        !entry->has_passed_part && map_get(&transcript->above_skips, entry->name) != NOT_FOUND;
    return only_skipped || text_starts_with(frame, "--- SKIP") ? OUTCOME_SKIP : OUTCOME_PASS;
}

/* The time since a parallel part went on counts for its test, and no longer runs. */
static void stop_clock(struct transcript *transcript, struct transcript_entry *entry,
                       const char *part)
{
    uint32_t place = map_get(&transcript->parallel_parts, part);
    if (place == NOT_FOUND || isnan(transcript->part_starts.items[place]))
        return;
    entry->parts_ms += clock_ms() - transcript->part_starts.items[place];
    transcript->part_starts.items[place] = NAN;
}

/* Go reports a test's time without its parallel parts. The time until they end would hold their
 * wait for other tests, so each is timed from when it goes on, until it ends or waits for a part of
 * its own. */
static void time_part(struct transcript *transcript, struct transcript_entry *entry,
                      const char *part, const char *frame)
{
    struct arena *arena = transcript->arena;
    if (text_starts_with(frame, "--- ")) {
        stop_clock(transcript, entry, part);
    } else if (text_starts_with(frame, "=== CONT")) {
        map_put(arena, &transcript->parallel_parts, part, (uint32_t)transcript->part_starts.count);
        LIST_PUSH(arena, &transcript->part_starts, clock_ms());
    } else if (text_starts_with(frame, "=== PAUSE")) {
        entry->parts_ms += entry->has_parallel_parts ? 0 : clock_ms() - entry->began_ms;
        entry->has_parallel_parts = true;
        entry->waits_itself |= strchr(part, '/') != strrchr(part, '/');
        for (const char *at = part; (at = strchr(at, '/')); at++)
            stop_clock(transcript, entry, arena_copy(arena, part, (size_t)(at - part)));
    }
}

static void end_test(struct transcript *transcript, struct transcript_entry *entry,
                     const char *frame, double reported_ms)
{
    if (entry->has_parallel_parts)
        reported_ms = fmax(entry->parts_ms, entry->waits_itself ? 0 : reported_ms);
    transcript_end(transcript, entry->name, outcome_of(transcript, entry, frame), reported_ms,
                   entry->has_parallel_parts ? 0 : 10);
    entry->parts_ms = 0;
}

/* "=== RUN   TestA/part", "--- FAIL: TestA (0.01s)" */
static void read_line(struct transcript *transcript, const char *line)
{
    const char *frame = find_report(transcript, line);
    if (!frame && strstr(line, "_test.go:"))
        transcript->pending = arena_printf(transcript->arena, "%.200s", line);
    if (!frame || strlen(frame) < strlen("=== RUN   T"))
        return;
    const char *name = frame + strlen("=== RUN   "), *time = strrchr(frame, '(');
    size_t size = strcspn(name, " /");
    const char *rest = name + size;
    bool is_part = *rest == '/';
    name = arena_copy(transcript->arena, name, size);
    struct transcript_entry *entry = transcript_find(transcript, name);
    if (entry && text_starts_with(frame, "=== STATE") && !is_part)
        entry->state = arena_strdup(transcript->arena, rest + (*rest != '\0'));
    if (entry && text_starts_with(frame, "=== PANIC") && !entry->panic)
        entry->panic = arena_printf(transcript->arena, "panic:%s", rest);
    const char *part = arena_copy(transcript->arena, rest - size, strcspn(rest - size, " "));
    if (entry && is_part)
        time_part(transcript, entry, part, frame);
    if (text_starts_with(frame, "--- FAIL") && transcript->pending)
        transcript_explain(transcript, transcript->pending);
    if (text_starts_with(frame, "--- "))
        transcript->pending = NULL;
    if (entry && is_part && text_starts_with(frame, "--- "))
        end_part(transcript, entry, part, text_starts_with(frame, "--- SKIP"));
    if (is_part)
        return;
    if (text_starts_with(frame, "=== RUN") || text_starts_with(frame, "=== CONT"))
        transcript_begin(transcript, name);
    else if (text_starts_with(frame, "--- ") && time && entry)
        end_test(transcript, entry, frame, fmax(0, 1e3 * strtod(time + 1, NULL) - 5));
}

static void read_stderr_line(struct transcript *transcript, const char *line)
{
    if (!text_starts_with(line, "panic: "))
        return;
    transcript->raised = true;
    transcript_explain(transcript, line);
}

#define GO                                                                                         \
    .listing = "-test.list=.", .loads = true, .joins_stderr = true, .has_large_stack = true,       \
    .read_listing = read_listing, .select = select_tests, .read_line = read_line,                  \
    .read_stderr_line = read_stderr_line

const struct framework framework_go = { .mark = "test2json", .reporting = "-test.v=test2json", GO };
const struct framework framework_old_go = { .reporting = "-test.v", GO };
