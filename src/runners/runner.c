#include "runners/runner.h"

#include <math.h>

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
                       (*runner)->detect(*runner, project, settings))
            *chosen = *runner;
    }
    if (!*chosen && name) {
        error_set(err, ERROR_INPUT, "no runner is called '%s'", name);
        error_hint(err, "the runners are %s", buffer_text(&names));
    } else if (!*chosen && project_other_tool(project)) {
        error_set(err, ERROR_INPUT, "'%s' is built with %s, for which killrate has no runner",
                  project->root, project_other_tool(project));
        error_hint(err, "give its commands, as in: killrate run --build-command make "
                        "--test-command 'make test'; add --results to tell its tests apart");
    } else if (!*chosen) {
        error_set(err, ERROR_INPUT, "found no tests in '%s'", project->root);
        error_hint(err,
                   "run killrate in the project's folder, or give --test-command or --runner (%s)",
                   buffer_text(&names));
    }
    buffer_free(&names);
    return *chosen != NULL;
}

struct limit job_longest_limit(const struct job *job)
{
    struct limit longest = job->tests.count ? job->limits[0] : job->unlisted;
    for (size_t i = 1; i < job->tests.count; i++)
        longest = (struct limit){ fmax(longest.cpu_ms, job->limits[i].cpu_ms),
                                  fmax(longest.wall_ms, job->limits[i].wall_ms) };
    return longest;
}

enum outcome outcome_merge(enum outcome first, enum outcome second)
{
    bool stands = outcome_catches(first) || second == OUTCOME_UNKNOWN ||
                  (first == OUTCOME_PASS && second == OUTCOME_SKIP);
    return stands ? first : second;
}

struct launch worker_launch(const struct worker *worker)
{
    struct launch launch = { .folder = worker->workspace->root };
    strings_extend(worker->scratch, &launch.env, worker->workspace->env);
    return launch;
}
