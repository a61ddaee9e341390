/* Runs pytest, unittest, `manage.py test` or a bench in the user's own tree. The adapter leaves
 * tests out, and writes an account: a line with a JSON pair of kind and name for each event. */
#include <jansson.h>

#include "base/file.h"
#include "runners/common/own_command.h"
#include "runners/python/jobs.h"

/* Of pytest and unittest. `gate` has its own word for it. */
enum { EXIT_NO_TESTS = 5 };

static bool write_order(const struct python *python, const struct gate_request *request,
                        const char *path, const char *account, struct error *err)
{
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "driver", python->driver);
    json_put_strings(&out, "args", python->args);
    json_put_strings(&out, "left_out", request->left_out);
    json_put_strings(&out, "idle_files", request->idle_files);
    json_put_bool(&out, "list_only", request->aim != GATE_RUN);
    json_put_text(&out, "account", account);
    json_close(&out, '}');
    bool ok = file_write(path, out.text.bytes, out.text.size, err);
    buffer_free(&out.text);
    return ok && file_write(account, "", 0, err);
}

static bool read_account(const struct gate *gate, const char *path, struct error *err)
{
    struct gate_result *result = gate->result;
    const struct {
        const char *kind;
        struct strings *list;
    } lists[] = { { "test", &result->tests },
                  { "out", &result->left_out },
                  { "unloaded", &result->unloaded },
                  { "fail", &result->failed } };
    struct bytes content;
    if (!file_read(gate->arena, path, &content, err))
        return false;
    struct strings lines = text_split(gate->arena, content.data, '\n');
    result->cut_short = true;
    for (size_t i = 0; i < lines.count; i++) {
        json_t *pair = json_loads(lines.items[i], 0, NULL);
        const char *kind = json_string_value(json_array_get(pair, 0));
        const char *name = arena_strdup(gate->arena, json_string_value(json_array_get(pair, 1)));
        result->cut_short &= !text_equal(kind, "done");
        for (size_t k = 0; name && k < COUNT_OF(lists); k++)
            if (text_equal(kind, lists[k].kind))
                LIST_PUSH(gate->arena, lists[k].list, name);
        json_decref(pair);
    }
    return true;
}

bool python_gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err)
{
    struct arena *arena = suite->arena;
    const struct gate gate = { arena, suite, request, result };
    const struct python *python = suite->state;
    const char *order = path_join(arena, suite->temp_root->path, "gate.json");
    const char *account = path_join(arena, suite->temp_root->path, "account");
    struct launch launch = { 0 };
    strings_add(arena, &launch.argv, python->program,
                path_join(arena, python->adapter, "killrate_gate.py"), NULL);
    strings_add(arena, &launch.env, arena_printf(arena, "KILLRATE_GATE=%s", order),
                "PYTHONSAFEPATH", request->aim == GATE_RUN ? NULL : "PYTHONDONTWRITEBYTECODE=1",
                NULL);
    struct process_result ended;
    if (!write_order(python, request, order, account, err) ||
        !gate_run(&gate, launch, NULL, NULL, &ended, err) || !read_account(&gate, account, err))
        return false;
    result->green |=
        ended.end == PROCESS_EXITED && ended.code == EXIT_NO_TESTS && !result->tests.count;
    return request->aim == GATE_RUN || (result->green && !result->cut_short) ||
           gate_fail_to_list(&gate, &ended, err);
}
