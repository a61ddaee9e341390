#include "runners/jvm/surefire.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "formats/junit.h"
#include "runners/common/reports.h"
#include "runners/jvm/exclusions.h"
#include "runners/jvm/maven.h"

struct surefire {
    const struct gate *gate;
    struct exclusions exclusions;
    bool by_class; /* this Surefire cannot exclude methods */
};

/* With any excluded method, Surefire also applies its class patterns to @Nested classes. */
static bool hides_nested_classes(const struct exclusions *exclusions)
{
    return exclusions_sources_mention(exclusions, "pom.xml", "*$*") &&
           (exclusions_sources_mention(exclusions, ".java", "@Nested") ||
            exclusions_sources_mention(exclusions, ".java", "Enclosed"));
}

static void add_literal(struct buffer *pattern, const char *text)
{
    for (const char *at = text; *at; at++)
        if (isalnum((unsigned char)*at) || *at == '/' || *at & 0x80)
            buffer_add_char(pattern, *at);
        else
            buffer_printf(pattern, "\\x%02x", *at);
}

static bool write_excludes(struct surefire *surefire, const char *path, struct error *err)
{
    struct buffer text = { 0 };
    exclusions_choose(&surefire->exclusions, surefire->by_class);
    for (size_t i = 0; i < surefire->exclusions.chosen.count; i++) {
        struct exclusion method = surefire->exclusions.chosen.items[i];
        buffer_add_text(&text, "%regex[");
        add_literal(&text, method.class_path);
        buffer_add_text(&text, surefire->by_class ? "\\.class" : "\\.class#");
        add_literal(&text, surefire->by_class ? "" : method.filter);
        buffer_add_text(&text, "]\n");
    }
    bool ok = file_write(path, buffer_text(&text), text.size, err);
    buffer_free(&text);
    return ok;
}

static void read_line(void *context, const char *line)
{
    struct surefire *surefire = context;
    surefire->by_class |= strstr(line, "[ERROR]") && strstr(line, "Method filter prohibited");
}

static void take_case(void *context, const struct test_case *test)
{
    const char *outer = test->parents.count ? test->parents.items[test->parents.count - 1] : NULL;
    exclusions_note_run(context, outer, test->group, test->name, outcome_catches(test->outcome));
}

static bool run_tests(struct surefire *surefire, struct error *err)
{
    const struct gate *gate = surefire->gate;
    const char *excludes = path_join(gate->arena, gate->suite->temp_root->path, "excludes.txt");
    struct launch launch = { 0 };
    struct process_result ended;
    if (!write_excludes(surefire, excludes, err))
        return false;
    strings_add(gate->arena, &launch.argv, maven_program(gate->arena, gate->suite->project->root),
                "--batch-mode", NULL);
    strings_extend(gate->arena, &launch.argv, gate->suite->settings->passed);
    strings_add(gate->arena, &launch.argv, "test",
                surefire->exclusions.chosen.count
                    ? arena_printf(gate->arena, "-Dsurefire.excludesFile=%s", excludes)
                    : NULL,
                NULL);
    gate->result->green = true;
    return gate_run(gate, launch, read_line, surefire, &ended, err);
}

bool surefire_gate(const struct gate *gate, struct error *err)
{
    struct arena *arena = gate->arena;
    struct surefire surefire = { .gate = gate, .exclusions = exclusions_open(gate) };
    struct reports reports =
        reports_before(arena, gate->suite->project->root, "**/TEST-*.xml", NULL);
    bool hides_nested = surefire.by_class = hides_nested_classes(&surefire.exclusions);
    if (!run_tests(&surefire, err))
        return false;
    if (surefire.by_class && !hides_nested && !gate->result->green) {
        progress_warn(gate->suite->progress,
                      "this Surefire cannot leave out a method, so only whole classes are left "
                      "out; Surefire 3 can");
        if (!run_tests(&surefire, err))
            return false;
    }
    size_t stale;
    struct strings files = reports_after(arena, &reports, &stale);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = project_path(arena, gate->suite->project, files.items[i]);
        struct results_sink sink = { .take = take_case, .context = &surefire.exclusions };
        gate->result->cut_short |=
            !results_read_file(junit_open(path, sink), path, &(struct error){ 0 });
    }
    exclusions_close(&surefire.exclusions);
    return true;
}
