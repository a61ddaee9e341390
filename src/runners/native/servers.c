/* killrate's side of adapters/native/server.c, adapters/cargo/server.rs and launcher.c. */
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "runners/common/ending.h"
#include "runners/native/execution.h"
#include "runners/native/launcher.h"

#define SERVER_SETTING "KILLRATE_SERVE"
/* For a server whose forks overwrite the arguments that it started with. */
#define OVERWRITING_SETTING "KILLRATE_SERVE_ARGUMENTS"

enum { MAX_RUNNING = 64, START_LIMIT_MS = 60000, REPLY_GRACE_MS = 30000, TAIL_BYTES = 16384 };

struct fork_server {
    bool usable, overwrites;
    struct process *process;
    int socket;
    uint32_t *start_visits;        /* what ran before main */
    struct transcript *transcript; /* of the fork that is running */
    struct buffer tail;            /* of that one's output */
};

static bool take_output(void *context, const char *bytes, size_t size)
{
    struct fork_server *server = context;
    if (!server->transcript)
        return true;
    transcript_feed(server->transcript, bytes, size);
    for (size_t i = size > TAIL_BYTES ? size - TAIL_BYTES : 0; i < size; i++)
        buffer_add_char(&server->tail, bytes[i] ? bytes[i] : ' ');
    if (server->tail.size > (size_t)2 * TAIL_BYTES)
        buffer_drop(&server->tail, server->tail.size - TAIL_BYTES);
    return true;
}

static void stop(struct fork_servers *servers, struct fork_server *server)
{
    if (!server->process)
        return;
    close(server->socket);
    process_close(NULL, server->process, NULL);
    server->process = NULL;
    servers->running--;
}

void fork_servers_close(struct fork_servers *servers)
{
    for (size_t i = 0; i < servers->all.count; i++)
        stop(servers, servers->all.items[i]);
    if (servers->launcher)
        stop(servers, servers->launcher);
}

static bool await_message(struct fork_server *server, void *message, size_t size, double limit_ms,
                          bool *came, struct error *err)
{
    enum process_wake wake;
    bool ok = process_wait(server->process, server->socket, limit_ms, &wake, err);
    *came = ok && wake == WAKE_READABLE && recv(server->socket, message, size, 0) == (ssize_t)size;
    process_output(server->process);
    return ok;
}

static bool start(struct fork_servers *servers, struct fork_server *server, struct launch launch,
                  struct error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return FAIL_SYSTEM(err, "cannot make a socket");
    launch.fds[launch.fd_count++] = pair[1];
    launch.on_stdout = take_output;
    launch.context = server;
    bool ok = process_open(&launch, &server->process, err);
    close(pair[1]);
    if (!ok) {
        close(pair[0]);
        return false;
    }
    server->socket = pair[0];
    servers->running++;
    char hello;
    ok = await_message(server, &hello, 1, START_LIMIT_MS, &server->usable, err);
    if (!server->usable)
        stop(servers, server);
    return ok;
}

static bool start_program(struct fork_servers *servers, struct fork_server *server,
                          const struct execution *execution, struct error *err)
{
    struct launch launch = execution->launch;
    launch.argv.count = server->overwrites ? launch.argv.count : 1;
    launch.env = (struct strings){ 0 };
    strings_extend(execution->arena, &launch.env, execution->launch.env);
    LIST_PUSH(execution->arena, &launch.env,
              server->overwrites ? OVERWRITING_SETTING "=1" : SERVER_SETTING "=1");
    switch_memory_reset(execution->memory);
    bool ok = start(servers, server, launch, err);
    if (!server->start_visits)
        server->start_visits = switch_memory_copy_visits(servers->arena, execution->memory);
    return ok;
}

static struct fork_server *server_for(struct fork_servers *servers,
                                      const struct execution *execution)
{
    const struct launch *launch = &execution->launch;
    const char *key =
        arena_printf(execution->arena, "%s\n%zu\n%s\n%s", *launch->argv.items, launch->argv.count,
                     launch->folder, strings_join(execution->arena, launch->env, "\n"));
    if (map_get(&servers->places, key) == NOT_FOUND) {
        struct fork_server *server = ARENA_NEW(servers->arena, struct fork_server);
        server->usable = program_file_holds(*launch->argv.items, SERVER_SETTING);
        server->overwrites =
            server->usable && program_file_holds(*launch->argv.items, OVERWRITING_SETTING);
        map_put(servers->arena, &servers->places, arena_strdup(servers->arena, key),
                (uint32_t)servers->all.count);
        LIST_PUSH(servers->arena, &servers->all, server);
    }
    return servers->all.items[map_get(&servers->places, key)];
}

static void watch_fork(struct watchdog *watchdog, void *context)
{
    execution_follow(context, watchdog);
}

/* What the launcher starts may be a script, so the process to watch is the first with the switch.
 */
static void watch_launched(struct watchdog *watchdog, void *context)
{
    struct execution *execution = context;
    watchdog->pid = (pid_t)execution->memory->words->process;
    execution_follow(execution, watchdog);
}

/* The server tells the fork's id, and later its status. */
static bool await_fork(struct fork_server *server, struct execution *execution, bool *answered,
                       struct error *err)
{
    struct watchdog watchdog = { .meters = true,
                                 .update = server->start_visits ? watch_fork : watch_launched,
                                 .context = execution };
    pid_t child;
    enum process_wake wake;
    int status = 0;
    bool began;
    if (!await_message(server, &child, sizeof child, REPLY_GRACE_MS, &began, err))
        return false;
    if (!began || child <= 1)
        return true;
    watchdog.pid = child;
    watchdog_restart(&watchdog, execution->limit);
    if (!watchdog_wait(&watchdog, server->process, server->socket, &wake, err))
        return false;
    if (wake == WAKE_TIMEOUT)
        kill(child, SIGKILL);
    bool ok = await_message(server, &status, sizeof status, REPLY_GRACE_MS, answered, err);
    process_end_orphans(server->process);
    execution->result = ending_of_status(status, wake == WAKE_TIMEOUT);
    execution->result.wall_ms = clock_ms() - watchdog.since_ms;
    return ok;
}

static bool ask(struct fork_servers *servers, struct fork_server *server, struct strings words,
                struct execution *execution, bool *answered, struct error *err)
{
    struct buffer request = { 0 };
    for (size_t i = 0; i < words.count; i++)
        buffer_add(&request, words.items[i], strlen(words.items[i]) + 1);
    struct transcript blank = execution->transcript;
    server->transcript = &execution->transcript;
    *answered = false;
    bool ok = send(server->socket, request.bytes, request.size, MSG_NOSIGNAL) < 0 ||
              await_fork(server, execution, answered, err);
    server->transcript = NULL;
    buffer_free(&request);
    transcript_finish(&execution->transcript);
    execution->result.output = buffer_finish(&server->tail, execution->arena);
    server->tail = (struct buffer){ 0 };
    if (*answered && !process_succeeded(&execution->result))
        transcript_scan_output(&execution->transcript, execution->result.output);
    /* The test ended its own parent. */
    if (!*answered) {
        execution->transcript = blank;
        stop(servers, server);
    }
    return ok;
}

static bool start_launcher(struct fork_servers *servers, struct arena *arena, struct error *err)
{
    if (!servers->launcher) {
        servers->launcher = ARENA_NEW(servers->arena, struct fork_server);
        servers->launcher->usable = true;
    }
    return !servers->launcher->usable || servers->launcher->process ||
           start(servers, servers->launcher, launcher_launch(arena), err);
}

bool fork_servers_run(struct fork_servers *servers, struct execution *execution, uint32_t mutant,
                      uint32_t counter, struct error *err)
{
    struct fork_server *server = execution->may_fork ? server_for(servers, execution) : NULL;
    struct strings words = execution->launch.argv;
    if (server && server->usable && !server->process && servers->running < MAX_RUNNING &&
        !start_program(servers, server, execution, err))
        return false;
    bool forks =
        server && server->process && (counter == NOT_FOUND || !server->start_visits[counter]);
    if (!forks) {
        if (!start_launcher(servers, execution->arena, err))
            return false;
        server = servers->launcher;
        words = launcher_request(execution->arena, &execution->launch);
    }
    bool answered = false;
    switch_memory_reset(execution->memory);
    switch_memory_set(execution->memory, mutant, counter);
    if (server->process && !ask(servers, server, words, execution, &answered, err))
        return false;
    execution->forked = forks && answered;
    if (answered)
        return true;
    switch_memory_reset(execution->memory);
    switch_memory_set(execution->memory, mutant, counter);
    return execution_run(execution, err);
}
