#include "runners/jvm/surefire.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "formats/junit.h"
#include "runners/common/reports.h"
#include "runners/jvm/maven.h"

struct source {
    const char *path, *text; /* the text is read on demand */
};

/* A test's id in parts: "shop.CartTest$Inner#total(int)" or "shop.CartTest#total[2]". */
struct method {
    const char *class_path; /* "shop/CartTest$Inner" */
    const char *name;       /* "total" */
    const char *filter;     /* what Surefire calls it: "total" or "total[2]" */
};

struct surefire {
    const struct gate *gate;
    LIST_OF(struct source) sources;
    bool hides_nested;       /* a POM excludes nested classes */
    bool by_class;           /* this Surefire cannot exclude methods */
    struct strings excluded; /* ids */
    struct map ran;
};

static const char *text_of(const struct surefire *surefire, struct source *source)
{
    struct arena *arena = surefire->gate->arena;
    struct bytes content;
    if (!source->text) {
        file_read(arena, project_path(arena, surefire->gate->suite->project, source->path),
                  &content, &(struct error){ 0 });
        source->text = content.data;
    }
    return source->text;
}

/* With any excluded method, Surefire also applies its class patterns to @Nested classes. */
static void find_sources(struct surefire *surefire)
{
    struct arena *arena = surefire->gate->arena;
    struct strings files = { 0 };
    bool pattern = false, nested = false;
    project_list_files(arena, surefire->gate->suite->project->root, &files, &(struct error){ 0 });
    for (size_t i = 0; i < files.count; i++) {
        struct source source = { .path = files.items[i] };
        if (text_equal(path_name(source.path), "pom.xml"))
            pattern |= strstr(text_of(surefire, &source), "*$*") != NULL;
        else if (text_ends_with(source.path, ".java") && !strstr(source.path, "src/main/"))
            LIST_PUSH(arena, &surefire->sources, source);
    }
    for (size_t i = 0; pattern && i < surefire->sources.count; i++)
        nested |= strstr(text_of(surefire, &surefire->sources.items[i]), "@Nested") ||
                  strstr(surefire->sources.items[i].text, "Enclosed");
    surefire->hides_nested = nested;
}

static bool method_read(struct arena *arena, const char *id, struct method *method)
{
    const char *mark = strchr(id, '#');
    if (!mark || strstr(mark, " ["))
        return false;
    char *class_path = arena_copy(arena, id, (size_t)(mark - id));
    for (char *dot; (dot = strchr(class_path, '.'));)
        *dot = '/';
    size_t size = strcspn(++mark, "([");
    const char *name = arena_copy(arena, mark, size);
    *method = (struct method){ class_path, name, mark[size] == '[' ? mark : name };
    return true;
}

static struct source *source_of(const struct surefire *surefire, const struct method *method)
{
    const char *ending = arena_printf(surefire->gate->arena, "/%.*s.java",
                                      (int)strcspn(method->class_path, "$"), method->class_path);
    for (size_t i = 0; i < surefire->sources.count; i++)
        if (text_ends_with(surefire->sources.items[i].path, ending))
            return &surefire->sources.items[i];
    return NULL;
}

/* Adds the parameters of what may be declarations of the method. */
static void add_signatures(struct arena *arena, const char *text, const char *name,
                           struct strings *signatures)
{
    const char *opening = arena_printf(arena, " %s(", name);
    for (const char *at = text; (at = strstr(at, opening)); at++)
        if (at > text && (isalnum((unsigned char)at[-1]) || strchr(">]", at[-1])))
            LIST_PUSH(arena, signatures, arena_copy(arena, at, strcspn(at, ")")));
}

/* An exclude hits every method of that name, so all of them must be unwanted. */
static bool can_exclude(const struct surefire *surefire, size_t place, const struct method *method,
                        struct source *source)
{
    struct arena *arena = surefire->gate->arena;
    struct strings signatures = { 0 }, ids = surefire->gate->request->left_out;
    add_signatures(arena, text_of(surefire, source), method->name, &signatures);
    bool inherited = !signatures.count &&
                     (strstr(source->text, " extends ") || strstr(source->text, " implements "));
    for (size_t i = 0; inherited && i < surefire->sources.count; i++)
        add_signatures(arena, text_of(surefire, &surefire->sources.items[i]), method->name,
                       &signatures);
    strings_sort(&signatures);
    const char *id = ids.items[place];
    size_t stem = (size_t)(strchr(id, '#') + 1 - id) + strlen(method->name), unwanted = 0;
    for (size_t i = 0; signatures.count > 1 && i < ids.count; i++)
        unwanted += !strncmp(ids.items[i], id, stem) && strchr("(", ids.items[i][stem]);
    return signatures.count == 1 || (signatures.count && unwanted >= signatures.count);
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
    const struct gate *gate = surefire->gate;
    struct strings ids = gate->request->left_out;
    struct buffer text = { 0 };
    surefire->excluded.count = 0;
    for (size_t i = 0; i < ids.count; i++) {
        struct method method;
        struct source *source =
            method_read(gate->arena, ids.items[i], &method) ? source_of(surefire, &method) : NULL;
        if (!source ||
            !(surefire->by_class ? strings_contain(gate->request->idle_files, source->path)
                                 : can_exclude(surefire, i, &method, source)))
            continue;
        LIST_PUSH(gate->arena, &surefire->excluded, ids.items[i]);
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

/* A report has "total(int)[2]" for each run of the test "total(int)". */
static void take_case(void *context, const struct test_case *test)
{
    struct surefire *surefire = context;
    const struct gate *gate = surefire->gate;
    char *name = arena_strdup(gate->arena, test->name), *runs = strstr(name, ")[");
    if (runs && runs < strchr(name, '['))
        runs[1] = '\0';
    if (text_ends_with(name, "()"))
        name[strlen(name) - 2] = '\0';
    const char *id = arena_printf(gate->arena, "%s#%s", test->group, name);
    map_put(gate->arena, &surefire->ran, id, 0);
    if (*name)
        gate_note(gate, id, false);
    if (outcome_catches(test->outcome))
        LIST_PUSH(gate->arena, &gate->result->failed, *name ? id : test->group);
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
                surefire->excluded.count
                    ? arena_printf(gate->arena, "-Dsurefire.excludesFile=%s", excludes)
                    : NULL,
                NULL);
    gate->result->green = true;
    return gate_run(gate, launch, read_line, surefire, &ended, err);
}

bool surefire_gate(const struct gate *gate, struct error *err)
{
    struct arena *arena = gate->arena;
    struct surefire surefire = { .gate = gate };
    struct reports reports =
        reports_before(arena, gate->suite->project->root, "**/TEST-*.xml", NULL);
    if (gate->request->left_out.count)
        find_sources(&surefire);
    surefire.by_class = surefire.hides_nested;
    if (!run_tests(&surefire, err))
        return false;
    if (surefire.by_class && !surefire.hides_nested && !gate->result->green) {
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
        struct results_sink sink = { .take = take_case, .context = &surefire };
        gate->result->cut_short |=
            !results_read_file(junit_open(path, sink), path, &(struct error){ 0 });
    }
    for (size_t i = 0; i < surefire.excluded.count; i++)
        if (map_get(&surefire.ran, surefire.excluded.items[i]) == NOT_FOUND)
            gate_note(gate, surefire.excluded.items[i], true);
    return true;
}
