#include "runners/python/server.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/common/ending.h"
#include "runners/common/watchdog.h"
#include "runners/python/events.h"

/* Where a request has got to. */
struct following {
    struct server *server;
    struct request *request;
    bool in_test; /* the test at `finished` has started */
    struct watchdog watchdog;
};

/* Each number has eight hexadecimal digits. Adds them to the list. */
static void read_entered(struct arena *arena, const char *text, struct entered *entered)
{
    char digits[9] = "";
    entered->known = true;
    for (size_t left = strlen(text) / 8; left; left--, text += 8) {
        memcpy(digits, text, 8);
        LIST_PUSH(arena, &entered->functions, (uint32_t)strtoul(digits, NULL, 16));
    }
}

/* A test that has started has had the loading too. */
static void take_entered(const struct following *following, const char *text)
{
    const struct server *server = following->server;
    struct entered *entered = &following->request->entered;
    struct ids loaded = following->in_test ? server->loaded.functions : (struct ids){ 0 };
    entered->functions.count = 0;
    for (size_t i = 0; i < loaded.count; i++)
        LIST_PUSH(server->worker->scratch, &entered->functions, loaded.items[i]);
    read_entered(server->worker->scratch, text, entered);
    entered->known = !following->in_test || server->loaded.known;
}

static void take_line(struct following *following, const char *line)
{
    struct server *server = following->server;
    struct request *request = following->request;
    if (*line == 'P') {
        server->at_work = (pid_t)strtol(line + 1, NULL, 10);
    } else if (*line == 'C') {
        request->past_conftests = true;
    } else if (*line == 'L') {
        read_entered(server->worker->arena, line + 1, &server->loaded);
    } else if (*line == 'E') {
        take_entered(following, line + 1);
    } else if (*line == 'S' || *line == 'R' || *line == 'W') {
        if (*line == 'R')
            python_take_result(request, line);
        request->withdrawn = *line == 'W';
        request->entered.known = false;
        following->in_test = *line == 'S' && request->finished < request->tests.count;
        watchdog_restart(&following->watchdog, request->load_limit);
    } else {
        python_take_event(server, request, line);
    }
}

static void take_events(struct following *following)
{
    struct server *server = following->server;
    char chunk[16384];
    struct buffer *unread = &server->unread;
    for (ssize_t got; (got = read(server->events, chunk, sizeof chunk)) > 0;) {
        char *end;
        size_t done = 0, searched = unread->size;
        buffer_add(unread, chunk, (size_t)got);
        while ((end = memchr(unread->bytes + searched, '\n', unread->size - searched))) {
            *end = '\0';
            take_line(following, unread->bytes + done);
            searched = done = (size_t)(end - unread->bytes) + 1;
        }
        buffer_drop(unread, done);
    }
}

/* The process at work enforces its own CPU limit. No limit holds until there is one. */
static void follow(struct watchdog *watchdog, void *context)
{
    struct following *following = context;
    const struct request *request = following->request;
    take_events(following);
    watchdog->pid = following->server->at_work;
    if (watchdog->pid <= 0 || request->timed_out)
        watchdog->limit = (struct limit){ INFINITY, INFINITY };
    else
        watchdog->limit =
            following->in_test ? request->limits[request->finished] : request->load_limit;
}

/* The adapter ends with SIGPROF at its limit of time, and with SIGVTALRM at its limit of calls. */
static bool ended_by(int status, int signal)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == signal;
}

static void report_ending(struct server *server, struct request *request, int status,
                          size_t peak_mb)
{
    size_t cap_mb = server->worker->suite->memory_mb;
    struct process_result ending = ending_of_status(status, request->timed_out);
    struct event event = { .kind = EVENT_RESULT,
                           .test = request->tests.items[request->finished],
                           .outcome = outcome_of_ending(&ending),
                           .ms = NAN,
                           .alone = !request->finished,
                           .long_limit = ended_by(status, SIGVTALRM),
                           .watched = request->entered.known,
                           .numbers = request->entered.functions };
    bool signaled = ending.end == PROCESS_SIGNALED;
    /* It was on its way to the cap when its time ran out, or the kernel ended it. */
    if ((request->timed_out || (signaled && ending.code == SIGKILL)) && cap_mb &&
        peak_mb > server->base_mb + cap_mb / 4)
        event.outcome = OUTCOME_MEMORY;
    if (event.outcome == OUTCOME_CRASH)
        event.detail = arena_printf(server->worker->scratch, "%s %d", signaled ? "signal" : "exit",
                                    ending.code);
    request->finished++;
    job_report(request->job, event);
}

/* Reads the reply. Without one the server is gone, and its own ending stands for the fork's. */
static bool take_reply(struct following *following, struct error *err)
{
    struct server *server = following->server;
    struct request *request = following->request;
    char reply[64] = "", *at = reply;
    int status = 0;
    size_t peak_mb = 0;
    if (recv(server->channel, reply, sizeof reply - 1, MSG_DONTWAIT) > 0) {
        request->ready = text_starts_with(reply, "ready");
        status = (int)strtol(reply + strcspn(reply, " "), &at, 10);
        peak_mb = strtoul(at, NULL, 10);
        take_events(following);
    } else {
        struct process_result result;
        enum process_wake wake;
        if (!process_wait(server->process, -1, 5000, &wake, err))
            return false;
        process_close(server->worker->scratch, server->process, &result);
        server->process = NULL;
        status = result.end == PROCESS_EXITED ? W_EXITCODE(result.code, 0) : result.code;
        peak_mb = result.peak_mb;
        request->output = result.output;
        take_events(following);
        server_stop(server);
    }
    if (request->ready) {
        request->safe = status;
        server->base_mb = peak_mb;
        return true;
    }
    request->timed_out |= ended_by(status, SIGPROF) || ended_by(status, SIGVTALRM);
    if (following->in_test)
        report_ending(server, request, status, peak_mb);
    return true;
}

static bool await_reply(struct server *server, struct request *request, struct error *err)
{
    struct following following = { .server = server, .request = request };
    following.watchdog = (struct watchdog){ .update = follow, .context = &following };
    watchdog_restart(&following.watchdog, request->load_limit);
    server->at_work = 0;
    for (enum process_wake wake;;) {
        if (!watchdog_wait(&following.watchdog, server->process, server->channel, &wake, err))
            return false;
        if (wake != WAKE_TIMEOUT)
            return take_reply(&following, err);
        request->timed_out = true;
        kill(server->at_work, SIGKILL);
    }
}

bool server_request(struct server *server, struct json_writer *message, struct request *request,
                    struct error *err)
{
    /* If the server is gone, the wait finds out. */
    for (size_t sent = 0; sent < message->text.size;) {
        ssize_t put = send(server->channel, message->text.bytes + sent, message->text.size - sent,
                           MSG_NOSIGNAL);
        if (put < 0)
            break;
        sent += (size_t)put;
    }
    buffer_free(&message->text);
    if (!await_reply(server, request, err))
        return false;
    if (server->process && !request->ready)
        process_end_orphans(server->process);
    /* Nobody is writing now, and the adapter appends. */
    if (server->process && lseek(server->events, 0, SEEK_CUR) > 1 << 20 &&
        ftruncate(server->events, 0) == 0)
        lseek(server->events, 0, SEEK_SET);
    return true;
}

void server_put_load(struct json_writer *out, struct load load, const struct request *request)
{
    json_put_strings(out, "files", load.files);
    json_put_strings(out, "tests", load.tests);
    json_put_strings(out, "edited", load.edited);
    json_put_bool(out, "trace", load.trace);
    json_put_bool(out, "sets_up", load.sets_up);
    json_put_bool(out, "direct", request->job->isolation < ISOLATION_COLD);
    const struct mutant *mutant = request->job->mutant;
    json_put_bool(out, "describe", !mutant);
    json_put_bool(out, "hand_written", mutant && mutant->origin != ORIGIN_GENERATED);
    json_put_number(out, "limit", request->load_limit.cpu_ms, 1);
}

/* In the order of the matrix's files, with null for each that is not Python. */
static void put_sources(struct json_writer *out, const struct matrix *matrix)
{
    json_open(out, "sources", '[');
    for (size_t f = 0; f < matrix->files.count; f++) {
        const char *path = matrix->files.items[f].path;
        json_put_text(out, NULL, text_ends_with(path, ".py") ? path : NULL);
    }
    json_close(out, ']');
}

static bool write_spec(const struct server *server, const char *path, const char *mode,
                       struct load load, const struct request *request, struct error *err)
{
    const struct python *python = server->worker->suite->state;
    const struct workspace *workspace = server->worker->workspace;
    const char *const texts[][2] = { { "driver", python->driver },
                                     { "mode", mode },
                                     { "user_top", server->worker->suite->project->top },
                                     { "top", workspace->top },
                                     { "root", workspace->root },
                                     { "folder", workspace->folder },
                                     { "temp", workspace->temp } };
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_put_text(&out, texts[i][0], texts[i][1]);
    json_put_integer(&out, "seed", request->job->seed);
    json_put_strings(&out, "args", python->args);
    json_put_strings(&out, "skipped_files", server->worker->suite->skipped.files);
    /* The first clean pass notes there what the suite loads, for the later processes. */
    json_put_text(&out, "learnt_file",
                  path_join(server->worker->scratch, python->adapter, "learnt.json"));
    json_put_bool(&out, "learns", request->job->kind == JOB_DISCOVER);
    json_put_bool(&out, "watched", !workspace->changes.blind);
    if (server->opens.blind)
        json_put_null(&out, "folders");
    else
        json_put_strings(&out, "folders", server->opens.folders);
    put_sources(&out, server->worker->suite->matrix);
    json_open(&out, "load", '{');
    server_put_load(&out, load, request);
    json_close(&out, '}');
    json_close(&out, '}');
    bool ok = file_write(path, out.text.bytes, out.text.size, err);
    buffer_free(&out.text);
    return ok;
}

bool server_start(struct server *server, struct worker *worker, const char *mode, struct load load,
                  struct request *request, struct error *err)
{
    struct arena *arena = worker->scratch;
    const struct python *python = worker->suite->state;
    const struct workspace *workspace = worker->workspace;
    const char *spec = arena_printf(arena, "%s/%s.json", workspace->folder, mode);
    bool forks = text_in_list("warm|cold", '|', mode);
    *server = (struct server){ .worker = worker, .opens = { .fd = -1, .blind = true } };
    if (forks)
        server->opens = workspace_watch_opens(worker->arena, workspace);
    int pair[2] = { -1, -1 }, null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    server->events = memfd_create("events", MFD_CLOEXEC);
    int appender = open(arena_printf(arena, "/proc/self/fd/%d", server->events),
                        O_WRONLY | O_APPEND | O_CLOEXEC);
    bool ok = (appender >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) ||
              FAIL_SYSTEM(err, "cannot connect to Python");
    server->channel = pair[0];

    struct launch launch = worker_launch(worker);
    launch.memory_mb = worker->suite->memory_mb;
    const int fds[] = { pair[1], appender, workspace->changes.fd, server->opens.fd };
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        launch.fds[launch.fd_count++] = fds[i] < 0 ? null : fds[i];
    strings_add(arena, &launch.argv, python->program,
                path_join(arena, python->adapter, "killrate_main.py"), spec, NULL);
    strings_add(
        arena, &launch.env, "PYTHONDONTWRITEBYTECODE=1", "PYTHONSAFEPATH", "PYTHONINSPECT",
        "COVERAGE_PROCESS_START", arena_printf(arena, "PYTHONHASHSEED=%u", request->job->seed),
        arena_printf(arena, "HYPOTHESIS_STORAGE_DIRECTORY=%s/hypothesis", workspace->folder), NULL);
    ok = ok && write_spec(server, spec, mode, load, request, err) &&
         process_open(&launch, &server->process, err);
    const int theirs[] = { pair[1], appender, null };
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        if (theirs[i] >= 0)
            close(theirs[i]);
    ok = ok && await_reply(server, request, err);
    if (!ok || !request->ready)
        server_stop(server);
    return ok;
}

void server_stop(struct server *server)
{
    if (!server->worker)
        return;
    process_close(NULL, server->process, NULL);
    server->process = NULL;
    int *const fds[] = { &server->channel, &server->events };
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (*fds[i] >= 0)
            close(*fds[i]);
        *fds[i] = -1;
    }
    watch_close(&server->opens);
    buffer_free(&server->unread);
}
