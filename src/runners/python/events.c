#include "runners/python/events.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void python_take_result(struct request *request, const char *line)
{
    char *at, word[16] = "";
    size_t place = strtoul(line + 1, &at, 10), size = strcspn(at + (*at == ' '), " ");
    if (place != request->finished || place >= request->tests.count || *at != ' ' ||
        size >= sizeof word)
        return;
    memcpy(word, at + 1, size);
    struct event event = { .kind = EVENT_RESULT,
                           .test = request->tests.items[place],
                           .alone = !place,
                           .watched = request->entered.known,
                           .numbers = request->entered.functions };
    outcome_from_name(word, &event.outcome);
    event.ms = strtod(at + 1 + size, &at);
    long flags = strtol(at, &at, 10);
    event.shared_failure = flags & 1;
    event.tidy = flags & 2;
    event.detail = *at && at[1] ? at + 1 : NULL;
    request->finished++;
    job_report(request->job, event);
}

struct message {
    struct server *server;
    struct request *request;
    struct arena *scratch;
    json_t *fields;
};

static const char *text_of(const struct message *message, const char *key)
{
    return arena_strdup(message->scratch, json_string_value(json_object_get(message->fields, key)));
}

static struct strings strings_of(struct arena *arena, const struct message *message,
                                 const char *key)
{
    struct strings list = { 0 };
    const json_t *array = json_object_get(message->fields, key);
    for (size_t i = 0; i < json_array_size(array); i++)
        strings_add(arena, &list, arena_strdup(arena, json_string_value(json_array_get(array, i))),
                    NULL);
    return list;
}

/* The test that the message is about, or NULL. */
static const char *test_of(const struct message *message)
{
    const json_t *place = json_object_get(message->fields, "test");
    struct strings tests = message->request->tests;
    size_t at = (size_t)json_integer_value(place);
    return json_is_integer(place) && at < tests.count ? tests.items[at] : NULL;
}

static void take_test(const struct message *message)
{
    struct event event = {
        .kind = EVENT_TEST,
        .test = text_of(message, "id"),
        .file = text_of(message, "file"),
        .name = text_of(message, "names"),
        .line = (uint32_t)json_integer_value(json_object_get(message->fields, "line")),
        .weak = json_is_true(json_object_get(message->fields, "weak")),
        .test_code = json_is_true(json_object_get(message->fields, "test_code"))
    };
    if (!event.test)
        return;
    LIST_PUSH(message->scratch, &message->request->listed, event.test);
    job_report(message->request->job, event);
}

static void take_fixture(const struct message *message)
{
    struct event event = { .kind = EVENT_FIXTURE,
                           .test = test_of(message),
                           .name = text_of(message, "name"),
                           .ms = json_number_value(json_object_get(message->fields, "ms")),
                           .inherited = json_is_true(json_object_get(message->fields, "ahead")) };
    if (event.test && event.name)
        job_report(message->request->job, event);
}

static void report_lines(struct arena *arena, const struct message *message, const char *key,
                         struct event event)
{
    json_t *lines = json_object_get(message->fields, key);
    for (void *at = json_object_iter(lines); at; at = json_object_iter_next(lines, at)) {
        const json_t *numbers = json_object_iter_value(at);
        event.file = json_object_iter_key(at);
        event.numbers.count = 0;
        for (size_t i = 0; i < json_array_size(numbers); i++)
            LIST_PUSH(arena, &event.numbers,
                      (uint32_t)json_integer_value(json_array_get(numbers, i)));
        job_report(message->request->job, event);
    }
}

static void take_trace(const struct message *message)
{
    const struct job *job = message->request->job;
    struct arena *arena = arena_new();
    struct event event = { .kind = EVENT_LINES,
                           .test = test_of(message),
                           .group = message->request->group };
    report_lines(arena, message, "lines", event);
    event.in_setup = true;
    report_lines(arena, message, "setup", event);
    event.inherited = true;
    report_lines(arena, message, "inherited", event);
    event = (struct event){ .kind = EVENT_USES, .test = event.test, .group = event.group };
    if (json_is_null(json_object_get(message->fields, "uses")))
        job_report(job, event);
    struct strings used = strings_of(arena, message, "uses");
    for (size_t i = 0; i < used.count; i++) {
        event.file = used.items[i];
        job_report(job, event);
    }
    event.file = NULL;
    job_report(job, (struct event){ .kind = EVENT_READS,
                                    .test = event.test,
                                    .group = event.group,
                                    .name = text_of(message, "reads") });
    event.kind = EVENT_SPAWNS;
    if (json_is_true(json_object_get(message->fields, "spawns")))
        job_report(job, event);
    event.kind = EVENT_IDLE;
    if (json_is_true(json_object_get(message->fields, "idle")))
        job_report(job, event);
    event.kind = EVENT_CONTENDS;
    if (json_is_true(json_object_get(message->fields, "contends")))
        job_report(job, event);
    arena_free(arena);
}

static void take_calls(const struct message *message)
{
    struct python *python = message->server->worker->suite->state;
    if (test_of(message))
        call_limits_learn(&python->call_limits, test_of(message),
                          json_integer_value(json_object_get(message->fields, "count")));
}

static void take_control(const struct message *message)
{
    job_report(message->request->job,
               (struct event){ .kind = EVENT_CONTROL, .test = test_of(message) });
}

static void take_compiled(const struct message *message)
{
    job_report(message->request->job,
               (struct event){ .kind = EVENT_COLD_START,
                               .ms = json_number_value(json_object_get(message->fields, "ms")) });
}

static void take_server(const struct message *message)
{
    job_report(message->request->job,
               (struct event){ .kind = EVENT_SERVER, .name = text_of(message, "shared") });
}

static void take_shifts(const struct message *message)
{
    job_report(message->request->job,
               (struct event){ .kind = EVENT_SHIFTS, .test = text_of(message, "id") });
}

static void take_setting_up(const struct message *message)
{
    message->request->setting_up = true;
}

static void take_rewritten(const struct message *message)
{
    const struct suite *suite = message->server->worker->suite;
    if (!atomic_exchange(&((struct python *)suite->state)->told_of_rewriting, true))
        progress_warn(
            suite->progress,
            "the import hook %s rewrites '%s', so each mutant of such a file is loaded anew "
            "for every test that imports it, which is slow",
            text_of(message, "hook"), text_of(message, "file"));
}

static void take_unbuilt(const struct message *message)
{
    message->request->unbuilt = true;
    const char *detail =
        arena_printf(message->scratch, "it does not compile: %s", text_of(message, "detail"));
    job_report(message->request->job, (struct event){ .kind = EVENT_UNBUILT, .detail = detail });
}

static void take_unswappable(const struct message *message)
{
    message->request->unswappable = true;
}

static void take_imports_interfere(const struct message *message)
{
    message->server->imports_interfere = true;
}

static void take_unloaded(const struct message *message)
{
    message->request->unloaded = text_of(message, "detail");
    message->request->loading = strings_of(message->scratch, message, "loading");
    message->request->in_package = json_is_true(json_object_get(message->fields, "in_package"));
}

static void take_loaded_outside_copy(const struct message *message)
{
    message->request->loaded_outside_copy = text_of(message, "file");
}

static void take_startup(const struct message *message)
{
    message->server->startup_files = strings_of(message->server->worker->arena, message, "files");
}

void python_take_event(struct server *server, struct request *request, const char *line)
{
    static const struct {
        const char *kind;
        void (*take)(const struct message *message);
    } takers[] = {
        { "trace", take_trace },
        { "test", take_test },
        { "fixture", take_fixture },
        { "unbuilt", take_unbuilt },
        { "unloaded", take_unloaded },
        { "unswappable", take_unswappable },
        { "foreign", take_loaded_outside_copy },
        { "entangled", take_imports_interfere },
        { "startup", take_startup },
        { "control", take_control },
        { "calls", take_calls },
        { "cold-start", take_compiled },
        { "setting-up", take_setting_up },
        { "rewritten", take_rewritten },
        { "server", take_server },
        { "shifts", take_shifts },
    };
    struct message message = { server, request, server->worker->scratch,
                               json_loads(line, JSON_ALLOW_NUL, NULL) };
    const char *kind = json_string_value(json_object_get(message.fields, "kind"));
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        if (text_equal(takers[i].kind, kind))
            takers[i].take(&message);
    json_decref(message.fields);
}
