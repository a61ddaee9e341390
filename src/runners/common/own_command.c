#include "runners/common/own_command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_LIMIT_BYTES = 64 << 10, SHOWN_LINES = 20 };

static int compare_id(const void *id, const void *item)
{
    return strcmp(id, *(const char *const *)item);
}

bool gate_wants_out(const struct gate *gate, const char *id)
{
    struct strings ids = gate->request->left_out;
    return ids.count && bsearch(id, ids.items, ids.count, sizeof *ids.items, compare_id);
}

void gate_note(const struct gate *gate, const char *id, bool left_out)
{
    struct strings *list = left_out ? &gate->result->left_out : &gate->result->tests;
    LIST_PUSH(gate->arena, list, id);
}

struct echo {
    line_reader *reader;
    void *context;
    bool shows;
    bool in_escape, in_private;
    struct buffer line;
};

static void end_line(struct echo *echo)
{
    echo->reader(echo->context, buffer_text(&echo->line));
    buffer_clear(&echo->line);
    echo->in_escape = echo->in_private = false;
}

static bool take_output(void *context, const char *bytes, size_t size)
{
    struct echo *echo = context;
    for (const char *at = bytes; at < bytes + size; at++) {
        echo->in_private |= *at == PRIVATE_LINE && !echo->line.size;
        if (echo->shows && !echo->in_private)
            putchar(*at);
        if (*at == '\n')
            end_line(echo);
        else if (*at == '\x1b' || echo->in_escape)
            echo->in_escape = *at != 'm';
        else if (echo->line.size < LINE_LIMIT_BYTES)
            buffer_add_char(&echo->line, *at);
    }
    fflush(stdout);
    return true;
}

bool gate_run(const struct gate *gate, struct launch launch, line_reader *reader, void *context,
              struct process_result *ended, struct error *err)
{
    struct echo echo = { reader, context, .shows = gate->request->aim == GATE_RUN };
    launch.foreground = echo.shows;
    launch.on_stdout = reader ? take_output : NULL;
    launch.context = &echo;
    launch.folder = launch.folder ? launch.folder : gate->suite->project->root;
    LIST_PUSH(gate->arena, &launch.env, arena_printf(gate->arena, "PWD=%s", launch.folder));
    fflush(stdout);
    bool ok = process_run(gate->arena, &launch, ended, err);
    if (echo.line.size)
        end_line(&echo);
    buffer_free(&echo.line);
    gate->result->green &= process_succeeded(ended);
    return ok;
}

bool gate_fail_to_list(const struct gate *gate, const struct process_result *ended,
                       struct error *err)
{
    return FAIL(err, ERROR_INPUT, "the tests cannot be collected:\n%s",
                text_last_lines(gate->arena, ended->output, SHOWN_LINES));
}
