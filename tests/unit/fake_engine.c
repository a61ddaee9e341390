#include "fake_engine.h"

#include <stdlib.h>

#include "base/file.h"
#include "support.h"

const struct clean *measure_with(const struct runner *runner, struct matrix *matrix,
                                 long long audit_cells)
{
    char folder[] = "/tmp/engine-test-XXXXXX";
    struct project project;
    struct settings settings = { 0 };
    struct engine engine = { 0 };
    struct error err = { 0 };
    struct bytes first_run;
    double suite_ms;
    enum plan_answer answer = PLAN_TASK;
    settings_declare(matrix->arena, &settings, engine_options);
    assert_true(mkdtemp(folder) && project_find(matrix->arena, folder, &project, &err));
    bool ok = engine_open(&engine, runner, matrix, &project, &settings, 1, NULL, &err) &&
              engine_prepare(&engine, &err) &&
              engine_discover(&engine, false, &first_run, &suite_ms, &err);
    if (ok) {
        clean_take_first(engine.clean, first_run, suite_ms);
        struct plan *plan =
            plan_new(engine.clean, (struct plan_goal){ .clean_first = true,
                                                       .audit_cells = audit_cells,
                                                       .repeats = 5,
                                                       .jobs = 1,
                                                       .switched = engine.suite.switched });
        while ((ok = engine_follow(&engine, plan, &answer, &err)) && answer == PLAN_REUSE)
            plan_resume(plan, 0);
        plan_sum_up(plan);
    }
    engine_close(&engine);
    folder_remove(folder);
    assert_string_equal(ok ? "" : err.message, "");
    assert_int_equal(answer, PLAN_DONE);
    return engine.clean;
}
