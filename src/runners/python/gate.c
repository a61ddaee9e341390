/* Runs chosen Python tests in the user's own tree. */
#include <jansson.h>

#include "base/file.h"
#include "runners/python/jobs.h"

enum { PYTEST_NO_TESTS = 5 };

static bool write_order(const struct python *python, const struct gate_request *selection,
                        const char *path, const char *answer, struct error *err)
{
    struct json_writer out = { 0 };
    json_open(&out, NULL, '{');
    json_put_text(&out, "driver", python->driver);
    json_put_strings(&out, "args", python->args);
    json_put_strings(&out, "tests", selection->tests);
    json_put_bool(&out, "except", selection->except);
    json_put_bool(&out, "list_only", selection->list_only);
    json_put_text(&out, "answer", answer);
    json_close(&out, '}');
    bool ok = file_write(path, out.text.bytes, out.text.size, err);
    buffer_free(&out.text);
    return ok;
}

bool python_gate(struct suite *suite, const struct gate_request *selection,
                 struct gate_result *result, struct error *err)
{
    struct arena *arena = suite->arena;
    const struct python *python = suite->state;
    const char *order = path_join(arena, suite->temp_root->path, "gate.json");
    const char *answer = path_join(arena, suite->temp_root->path, "gate-answer.json");
    struct launch launch = { .folder = suite->project->root, .foreground = !selection->list_only };
    strings_add(arena, &launch.argv, python->program,
                path_join(arena, python->adapter, "killrate_gate.py"), NULL);
    strings_add(arena, &launch.env, arena_printf(arena, "KILLRATE_GATE=%s", order),
                "PYTHONSAFEPATH", NULL);
    if (selection->list_only)
        strings_add(arena, &launch.env, "PYTHONDONTWRITEBYTECODE=1", NULL);
    struct process_result ended;
    folder_remove(answer);
    if (!write_order(python, selection, order, answer, err) ||
        !process_run(arena, &launch, &ended, err))
        return false;

    /* Without an answer the process ended early, whatever its exit code. */
    json_t *ran = json_load_file(answer, 0, NULL);
    *result = (struct gate_result){ .green = ran && ended.end == PROCESS_EXITED &&
                                             (!ended.code || ended.code == PYTEST_NO_TESTS) };
    for (size_t i = 0; i < json_array_size(ran); i++)
        strings_add(arena, &result->tests,
                    arena_strdup(arena, json_string_value(json_array_get(ran, i))), NULL);
    json_decref(ran);
    return result->green || !selection->list_only ||
           FAIL(err, ERROR_INPUT, "the tests cannot be collected:\n%s",
                text_last_lines(arena, ended.output, 20));
}
