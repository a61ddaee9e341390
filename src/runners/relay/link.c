#include "runners/relay/link.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* We hold both ends, so that the adapter's processes can come and go. */
static bool open_fifo(const char *path, int *fd, struct error *err)
{
    unlink(path);
    *fd = mkfifo(path, 0600) == 0 ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    return *fd >= 0 || FAIL_SYSTEM(err, "cannot make the pipe '%s'", path);
}

bool link_open(struct link *link, struct arena *arena, const struct relay *relay,
               const struct worker *worker, const struct workspace *workspace, size_t part,
               bool replies, struct request *request, struct error *err)
{
    const char *folder =
        arena_printf(arena, "%s/part%zu-%zu", workspace->folder, part, request->configuration);
    *link = (struct link){ .channel = -1, .reply = -1 };
    request->root = workspace->root;
    request->channel = path_join(arena, folder, "channel");
    request->reply = replies ? path_join(arena, folder, "reply") : NULL;
    request->cache = path_join(arena, folder, "cache");
    strings_extend(arena, &request->others, worker->suite->skipped.files);
    struct launch launch = { .memory_mb = worker->suite->memory_mb };
    strings_extend(arena, &launch.env, workspace->env);
    /* The runner keeps files there, which must outlast the tests' own. */
    if (request->temp)
        LIST_PUSH(arena, &launch.env, arena_printf(arena, "TMPDIR=%s", request->cache));
    return folder_make(request->cache, err) && open_fifo(request->channel, &link->channel, err) &&
           (!replies || open_fifo(request->reply, &link->reply, err)) &&
           relay_launch(relay, arena, part, request, folder, &launch, err) &&
           process_open(&launch, &link->process, err);
}

void link_reply(const struct link *link)
{
    if (link->reply >= 0)
        file_write_all(link->reply, "\n", 1);
}

bool link_take(struct arena *arena, struct link *link, struct message *message)
{
    char chunk[16384];
    for (;;) {
        struct bytes rest = { buffer_text(&link->heard) + link->taken,
                              link->heard.size - link->taken };
        bool found = message_take(arena, &rest, message);
        link->taken = link->heard.size - rest.size;
        if (found)
            return true;
        buffer_drop(&link->heard, link->taken);
        link->taken = 0;
        ssize_t size = read(link->channel, chunk, sizeof chunk);
        if (size <= 0)
            return false;
        buffer_add(&link->heard, chunk, (size_t)size);
    }
}

void link_close(struct arena *arena, struct link *link, struct process_result *result)
{
    process_close(arena, link->process, result);
    buffer_free(&link->heard);
    if (link->channel >= 0)
        close(link->channel);
    if (link->reply >= 0)
        close(link->reply);
    *link = (struct link){ .channel = -1, .reply = -1 };
}
