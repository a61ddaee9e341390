/* killrate's side of adapters/native/server.c. */
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "runners/common/ending.h"
#include "runners/common/watchdog.h"
#include "runners/native/execution.h"

#define SERVER_SETTING "KILLRATE_SERVE"

enum { MAX_RUNNING = 64, START_LIMIT_MS = 60000, REPLY_GRACE_MS = 30000 };

struct fork_server {
    bool usable;
    struct process *process;
    int socket;
    uint32_t *start_visits;        /* what ran before main */
    struct transcript *transcript; /* of the fork that is running */
};

static bool take_output(void *context, const char *bytes, size_t size)
{
    const struct fork_server *server = context;
    if (server->transcript)
        transcript_feed(server->transcript, bytes, size);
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

static bool start(struct fork_servers *servers, struct fork_server *server,
                  const struct execution *execution, struct error *err)
{
    if (servers->running == MAX_RUNNING)
        fork_servers_close(servers);
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return FAIL_SYSTEM(err, "cannot make a socket");
    struct launch launch = execution->launch;
    launch.argv.count = 1;
    launch.env = (struct strings){ 0 };
    strings_extend(execution->arena, &launch.env, execution->launch.env);
    LIST_PUSH(execution->arena, &launch.env, SERVER_SETTING "=1");
    launch.fds[launch.fd_count++] = pair[1];
    launch.on_stdout = take_output;
    launch.context = server;
    switch_memory_reset(execution->memory);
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
    if (!server->start_visits)
        server->start_visits = switch_memory_copy_visits(servers->arena, execution->memory);
    if (!server->usable)
        stop(servers, server);
    return ok;
}

static struct fork_server *server_for(struct fork_servers *servers,
                                      const struct execution *execution)
{
    const struct launch *launch = &execution->launch;
    const char *key =
        arena_printf(execution->arena, "%s\n%s\n%s", *launch->argv.items, launch->folder,
                     strings_join(execution->arena, launch->env, "\n"));
    if (map_get(&servers->places, key) == NOT_FOUND) {
        struct fork_server *server = ARENA_NEW(servers->arena, struct fork_server);
        server->usable = program_file_holds(*launch->argv.items, SERVER_SETTING);
        map_put(servers->arena, &servers->places, arena_strdup(servers->arena, key),
                (uint32_t)servers->all.count);
        LIST_PUSH(servers->arena, &servers->all, server);
    }
    return servers->all.items[map_get(&servers->places, key)];
}

/* The server tells the fork's id, and later its status. */
static bool await_fork(struct fork_server *server, struct execution *execution, bool *answered,
                       struct error *err)
{
    struct watchdog watchdog = { .meters = true };
    enum process_wake wake;
    int status = 0;
    bool began;
    if (!await_message(server, &watchdog.pid, sizeof watchdog.pid, REPLY_GRACE_MS, &began, err))
        return false;
    if (!began || watchdog.pid <= 1)
        return true;
    watchdog_restart(&watchdog, execution->limit);
    if (!watchdog_wait(&watchdog, server->process, server->socket, &wake, err))
        return false;
    if (wake == WAKE_TIMEOUT)
        kill(watchdog.pid, SIGKILL);
    bool ok = await_message(server, &status, sizeof status, REPLY_GRACE_MS, answered, err);
    execution->result = ending_of_status(status, wake == WAKE_TIMEOUT);
    execution->result.wall_ms = clock_ms() - watchdog.since_ms;
    return ok;
}

static bool ask(struct fork_server *server, struct execution *execution, bool *answered,
                struct error *err)
{
    struct buffer request = { 0 };
    for (size_t i = 0; i < execution->launch.argv.count; i++)
        buffer_add(&request, execution->launch.argv.items[i],
                   strlen(execution->launch.argv.items[i]) + 1);
    struct transcript blank = execution->transcript;
    server->transcript = &execution->transcript;
    *answered = false;
    bool ok = send(server->socket, request.bytes, request.size, MSG_NOSIGNAL) < 0 ||
              await_fork(server, execution, answered, err);
    server->transcript = NULL;
    buffer_free(&request);
    transcript_finish(&execution->transcript);
    if (!*answered)
        execution->transcript = blank;
    return ok;
}

bool fork_servers_run(struct fork_servers *servers, struct execution *execution, uint32_t mutant,
                      uint32_t counter, struct error *err)
{
    struct fork_server *server = server_for(servers, execution);
    if (server->usable && !server->process && !start(servers, server, execution, err))
        return false;
    switch_memory_set(execution->memory, mutant, counter);
    if (!server->usable || server->start_visits[counter])
        return execution_run(execution, err);
    bool answered;
    if (!ask(server, execution, &answered, err))
        return false;
    if (answered)
        return true;
    /* The test ended its own parent. */
    stop(servers, server);
    return execution_run(execution, err);
}
