#include "runners/runner.h"

static const struct option options[] = {
    { .name = "runner",
      .kind = OPTION_TEXT,
      .value = "NAME",
      .help = "how to run the tests (default: detected)" },
    { 0 },
};

void runners_declare(struct arena *arena, struct settings *settings)
{
    settings_declare(arena, settings, options);
    for (const struct runner *const *runner = runners; *runner; runner++)
        settings_declare(arena, settings, (*runner)->options);
}

bool runner_choose(const struct project *project, const struct settings *settings,
                   const struct runner **chosen, struct error *err)
{
    const char *name = settings_text(settings, "runner");
    struct buffer names = { 0 };
    *chosen = NULL;
    for (const struct runner *const *runner = runners; *runner; runner++) {
        buffer_printf(&names, "%s%s", names.size ? ", " : "", (*runner)->name);
        if (name ? text_equal(name, (*runner)->name)
                 : (!*chosen || (*runner)->precedence > (*chosen)->precedence) &&
                       (*runner)->detect(project, settings))
            *chosen = *runner;
    }
    if (!*chosen && name) {
        error_set(err, ERROR_INPUT, "no runner is called '%s'", name);
        error_hint(err, "the runners are %s", buffer_text(&names));
    } else if (!*chosen) {
        error_set(err, ERROR_INPUT, "found no tests in '%s'", project->root);
        error_hint(err, "run killrate in the project's folder, or give --runner (%s)",
                   buffer_text(&names));
    }
    buffer_free(&names);
    return *chosen != NULL;
}

double job_wall_ms(const struct job *job)
{
    double total_ms = job->startup.wall_ms;
    for (size_t i = 0; i < job->tests.count; i++)
        total_ms += job->limits[i].wall_ms;
    return total_ms;
}

struct launch worker_launch(const struct worker *worker)
{
    struct launch launch = { .folder = worker->workspace->root };
    strings_extend(worker->scratch, &launch.env, worker->workspace->env);
    return launch;
}
