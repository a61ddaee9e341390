#include "formats/go_json.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* A package, or a test in one. */
struct unit {
    const char *package, *test;
    struct buffer message;
    struct ids tests; /* of a package, since it last ended */
    bool open, paused, panicked, timed_out, unbuilt;
};

struct go_json {
    struct results reader;
    LIST_OF(struct unit) units;
    struct map places;
    struct buffer key, build_output;
    size_t events;
};

static const char *member(const json_t *event, const char *key)
{
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : "";
}

static uint32_t find_unit(struct go_json *go, const char *package, const char *test)
{
    struct arena *arena = go->reader.arena;
    buffer_clear(&go->key);
    buffer_printf(&go->key, "%s\t%s", package, test);
    uint32_t place = map_get(&go->places, go->key.bytes);
    if (place != NOT_FOUND)
        return place;
    place = (uint32_t)go->units.count;
    map_put(arena, &go->places, arena_strdup(arena, go->key.bytes), place);
    LIST_PUSH(arena, &go->units,
              (struct unit){ .package = arena_strdup(arena, package),
                             .test = arena_strdup(arena, test) });
    return place;
}

static void reset_unit(struct unit *unit)
{
    buffer_free(&unit->message);
    *unit = (struct unit){ .package = unit->package, .test = unit->test };
}

static void emit(struct go_json *go, struct unit *unit, struct test_case test)
{
    test.group = unit->package;
    test.name = unit->test;
    test.message = buffer_text(&unit->message);
    for (const char *at = unit->test; *at; at++)
        test.depth += *at == '/';
    go->reader.sink.take(go->reader.sink.context, &test);
    reset_unit(unit);
}

static void emit_unfinished(struct go_json *go, const struct unit *package)
{
    for (size_t i = 0; i < package->tests.count; i++) {
        struct unit *unit = &go->units.items[package->tests.items[i]];
        enum outcome outcome = unit->paused                            ? OUTCOME_UNKNOWN
                               : unit->timed_out || package->timed_out ? OUTCOME_TIMEOUT
                                                                       : OUTCOME_CRASH;
        if (unit->open)
            emit(go, unit, (struct test_case){ .outcome = outcome, .ms = NAN, .unfinished = true });
    }
}

static bool says_unbuilt(const char *text)
{
    return text_starts_with(text, "FAIL") &&
           (strstr(text, " [build failed]") || strstr(text, " [setup failed]"));
}

static void take_output(struct unit *unit, const char *text)
{
    unit->unbuilt |= !*unit->test && says_unbuilt(text);
    unit->timed_out |= text_starts_with(text, "panic: test timed out");
    if (text_starts_with(text, "panic: ") || text_starts_with(text, "fatal error: ")) {
        unit->panicked = true;
        buffer_clear(&unit->message);
    } else if (unit->panicked) {
        return;
    }
    text += strspn(text, " \t");
    if (!text_starts_with(text, "=== ") && !text_starts_with(text, "--- "))
        results_add_message(&unit->message, text, strlen(text));
}

static void end_package(struct go_json *go, struct unit *package, const json_t *event)
{
    emit_unfinished(go, package);
    if (package->unbuilt || *member(event, "FailedBuild"))
        results_notice(&go->reader, NOTICE_BUILD_FAILED, package->package,
                       buffer_text(go->build_output.size ? &go->build_output : &package->message));
    else
        results_notice(&go->reader,
                       text_equal(member(event, "Action"), "fail") ? NOTICE_GROUP_FAILED
                                                                   : NOTICE_GROUP_PASSED,
                       package->package, buffer_text(&package->message));
    reset_unit(package);
}

static void end_test(struct go_json *go, struct unit *unit, const json_t *event)
{
    const char *action = member(event, "Action");
    const json_t *elapsed = json_object_get(event, "Elapsed");
    double ms = json_is_number(elapsed) ? json_number_value(elapsed) * 1e3 : NAN;
    enum outcome red = unit->timed_out  ? OUTCOME_TIMEOUT
                       : unit->panicked ? OUTCOME_ERROR
                                        : OUTCOME_FAIL;
    emit(go, unit,
         (struct test_case){ .outcome = text_equal(action, "pass")   ? OUTCOME_PASS
                                        : text_equal(action, "skip") ? OUTCOME_SKIP
                                                                     : red,
                             .ms = ms >= 0 ? ms : NAN });
}

static void take_event(struct go_json *go, const json_t *event)
{
    const char *action = member(event, "Action"), *output = member(event, "Output");
    go->events++;
    if (text_equal(action, "build-output") && *output != '#')
        results_add_message(&go->build_output, output, strlen(output));
    if (!text_in_list("start|run|pause|cont|output|pass|fail|skip", '|', action))
        return;
    uint32_t package_place = find_unit(go, member(event, "Package"), "");
    uint32_t place = find_unit(go, member(event, "Package"), member(event, "Test"));
    struct unit *package = &go->units.items[package_place], *unit = &go->units.items[place];
    if (text_equal(action, "output")) {
        take_output(unit, output);
    } else if (!text_in_list("pass|fail|skip", '|', action)) {
        if (!unit->open && unit != package)
            LIST_PUSH(go->reader.arena, &package->tests, place);
        unit->open = package->open = true;
        unit->paused = text_equal(action, "pause");
    } else if (unit == package) {
        end_package(go, package, event);
    } else {
        package->open = true;
        end_test(go, unit, event);
    }
}

static void take_line(struct results *reader, char *line)
{
    struct go_json *go = (struct go_json *)reader;
    json_t *event = *line == '{' ? json_loads(line, JSON_ALLOW_NUL, NULL) : NULL;
    if (*member(event, "Action")) {
        take_event(go, event);
    } else if (says_unbuilt(line)) { /* before Go 1.24 */
        char *package = line + strlen("FAIL");
        *strrchr(package, '[') = '\0';
        go->events++;
        results_notice(reader, NOTICE_BUILD_FAILED, text_trim(package), "");
    }
    json_decref(event);
}

static bool finish(struct results *reader, struct error *err)
{
    struct go_json *go = (struct go_json *)reader;
    size_t line = reader->line_number ? reader->line_number : 1;
    bool ok = go->events || FAIL(err, ERROR_INPUT, "%s:%zu: there is no event of 'go test -json'",
                                 reader->name, line);
    for (size_t i = 0; i < go->units.count; i++) {
        struct unit *unit = &go->units.items[i];
        if (unit->open && !*unit->test) {
            emit_unfinished(go, unit);
            ok = FAIL(err, ERROR_INPUT, "%s:%zu: it is cut off: package '%s' never ends",
                      reader->name, line, unit->package);
        }
    }
    for (size_t i = 0; i < go->units.count; i++)
        reset_unit(&go->units.items[i]);
    buffer_free(&go->key);
    buffer_free(&go->build_output);
    return ok;
}

struct results *go_json_open(const char *name, struct results_sink sink)
{
    struct go_json *go = results_new(sizeof *go, name, sink);
    go->reader.take_line = take_line;
    go->reader.finish = finish;
    return &go->reader;
}
