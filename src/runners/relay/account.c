#include "runners/relay/account.h"

#include "base/file.h"

bool account_open(const struct gate *gate, struct request *request, struct error *err)
{
    bool runs = gate->request->aim == GATE_RUN;
    *request = (struct request){
        .root = gate->suite->project->root,
        .channel = path_join(gate->arena, gate->suite->temp_root->path, "messages"),
        .tests = gate->request->left_out,
        .others = gate->request->idle_files,
        .except = true,
        .gate = true,
        .list_only = !runs,
    };
    return file_write(request->channel, "", 0, err);
}

/* `last` has the kind of the latest message about each test, since a test may be retried. */
static void take(const struct gate *gate, const struct message *message, struct map *last)
{
    if (message->kind == MESSAGE_TEST || message->kind == MESSAGE_LEFT_OUT)
        gate_note(gate, message->test, message->kind == MESSAGE_LEFT_OUT);
    else if (message->kind == MESSAGE_UNLOADED)
        LIST_PUSH(gate->arena, &gate->result->unloaded, message->file);
    else if (*message->test)
        map_put(gate->arena, last, message->test, message->kind);
}

bool account_read(const struct gate *gate, const struct request *request, struct error *err)
{
    struct arena *arena = gate->arena;
    struct gate_result *result = gate->result;
    struct bytes content;
    if (!file_read(arena, request->channel, &content, err))
        return false;
    struct message message, broken = { 0 };
    struct map last = { 0 };
    for (struct bytes rest = content; message_take(arena, &rest, &message);) {
        take(gate, &message, &last);
        broken = !broken.file && message.kind == MESSAGE_BROKEN ? message : broken;
    }
    result->unseen = !content.size;
    for (size_t i = 0; i < result->tests.count; i++) {
        uint32_t kind = map_get(&last, result->tests.items[i]);
        result->cut_short |= kind == MESSAGE_START;
        if (kind == MESSAGE_FAIL || kind == MESSAGE_HOOK)
            LIST_PUSH(arena, &result->failed, result->tests.items[i]);
    }
    return !request->list_only || !broken.file ||
           FAIL(err, ERROR_INPUT, "cannot load '%s': %s", broken.file,
                failure_detail(arena, &broken.failure));
}
