/* killrate's side of adapters/ctest/server.c. */
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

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

struct reply {
    int status, timed_out;
    double wall_ms, cpu_ms;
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

static bool ask(struct fork_server *server, struct execution *execution, bool *answered,
                struct error *err)
{
    struct buffer request = { 0 };
    buffer_add(&request, &execution->limit, sizeof execution->limit);
    for (size_t i = 0; i < execution->launch.argv.count; i++)
        buffer_add(&request, execution->launch.argv.items[i],
                   strlen(execution->launch.argv.items[i]) + 1);
    struct reply reply = { 0 };
    struct transcript blank = execution->transcript;
    server->transcript = &execution->transcript;
    *answered = false;
    bool ok = send(server->socket, request.bytes, request.size, MSG_NOSIGNAL) < 0 ||
              await_message(server, &reply, sizeof reply, execution->limit.wall_ms + REPLY_GRACE_MS,
                            answered, err);
    server->transcript = NULL;
    buffer_free(&request);
    transcript_finish(&execution->transcript);
    if (!*answered)
        execution->transcript = blank;
    bool exited = WIFEXITED(reply.status);
    execution->result = (struct process_result){
        .end = reply.timed_out ? PROCESS_TIMED_OUT
               : exited        ? PROCESS_EXITED
                               : PROCESS_SIGNALED,
        .code = exited ? WEXITSTATUS(reply.status) : WTERMSIG(reply.status),
        .output = "",
        .wall_ms = reply.wall_ms,
        .cpu_ms = reply.cpu_ms,
    };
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
