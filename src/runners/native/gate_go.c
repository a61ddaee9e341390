/* The gate of Go: `go test` with -skip, which keeps its cache of results. A pattern holds for all
 * packages of a command, so packages that differ on a name get commands of their own. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/gates.h"
#include "runners/native/go_arguments.h"
#include "runners/native/go_compile.h"
#include "runners/native/go_modules.h"
#include "runners/native/go_source.h"

#define PACKAGE_FORMAT                                                                             \
    "{{len context.ReleaseTags}}\t{{.ImportPath}}\t{{.Dir}}"                                       \
    "{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}"

enum { FIELD_MINOR_VERSION, FIELD_IMPORT, FIELD_FOLDER, FIELD_FILES };
enum { FIRST_WITH_SKIP = 20 };

struct package {
    const char *import;
    struct strings kept, unwanted; /* names */
};

/* The packages of one command. */
struct group {
    LIST_OF(const struct package *) packages;
    struct map kept, unwanted;
    size_t size; /* of the names in its pattern */
};

struct go_gate {
    const struct gate *gate;
    struct build *build;
    struct go_arguments theirs;
    bool has_skip_flag;
    LIST_OF(struct package) packages;
    struct strings failing; /* names, until the line that names their package */
};

static void add_package(struct go_gate *go, struct strings fields)
{
    struct arena *arena = go->build->arena;
    struct package package = { .import = fields.items[FIELD_IMPORT] };
    for (size_t f = FIELD_FILES; f < fields.count; f++) {
        struct bytes source = { "", 0 };
        file_read(arena, path_join(arena, fields.items[FIELD_FOLDER], fields.items[f]), &source,
                  &(struct error){ 0 });
        struct go_tests tests = go_source_tests(arena, source.data ? source.data : "");
        for (size_t i = 0; i < tests.count; i++) {
            const char *id = arena_printf(arena, "%s::%s", package.import, tests.items[i].name);
            struct strings *list = gate_wants_out(go->gate, id) ? &package.unwanted : &package.kept;
            LIST_PUSH(arena, list, tests.items[i].name);
        }
    }
    go->has_skip_flag = strtol(fields.items[FIELD_MINOR_VERSION], NULL, 10) >= FIRST_WITH_SKIP;
    go->theirs.one_command |= text_equal(package.import, "command-line-arguments");
    LIST_PUSH(arena, &go->packages, package);
}

/* If this fails, `go test` will too, and will say why. */
static bool list_packages(struct go_gate *go, struct error *err)
{
    struct arena *arena = go->build->arena;
    struct launch launch = build_launch(go->build, "go", "list", "-e", "-f", PACKAGE_FORMAT, NULL);
    struct process_result ended;
    strings_extend(arena, &launch.argv, go->theirs.listing_flags);
    strings_extend(arena, &launch.argv, go->theirs.patterns);
    launch.keep_stdout = true;
    if (!process_run(arena, &launch, &ended, err))
        return false;
    if (!process_succeeded(&ended))
        return go->gate->request->aim == GATE_RUN || gate_fail_to_list(go->gate, &ended, err);
    struct strings lines = text_split(arena, ended.out.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct strings fields = text_split(arena, lines.items[i], '\t');
        if (fields.count >= FIELD_FILES)
            add_package(go, fields);
    }
    return true;
}

static bool holds_any(const struct map *names, struct strings list)
{
    for (size_t i = 0; i < list.count; i++)
        if (map_get(names, list.items[i]) != NOT_FOUND)
            return true;
    return false;
}

/* The names that the pattern is made from. Before -skip, there was only -run. */
static struct strings named(const struct go_gate *go, const struct package *package)
{
    return go->has_skip_flag ? package->unwanted : package->kept;
}

static size_t size_of(const struct go_gate *go, const struct package *package)
{
    return strlen(strings_join(go->build->arena, named(go, package), "|")) + 1;
}

static bool fits(const struct go_gate *go, const struct group *group, const struct package *package)
{
    return go->theirs.one_command || (!holds_any(&group->kept, package->unwanted) &&
                                      !holds_any(&group->unwanted, package->kept) &&
                                      (!(group->unwanted.count + package->unwanted.count) ||
                                       group->size + size_of(go, package) < ARGUMENT_LIMIT_BYTES));
}

static void join(const struct go_gate *go, struct group *group, const struct package *package)
{
    struct arena *arena = go->build->arena;
    LIST_PUSH(arena, &group->packages, package);
    for (size_t i = 0; i < package->kept.count; i++)
        map_put(arena, &group->kept, package->kept.items[i], 0);
    for (size_t i = 0; i < package->unwanted.count; i++)
        map_put(arena, &group->unwanted, package->unwanted.items[i], 0);
    group->size += size_of(go, package);
}

/* Notes the group's tests in the result. Gives the flag that leaves some out, or NULL. */
static const char *choose(const struct go_gate *go, const struct group *group)
{
    struct arena *arena = go->build->arena;
    bool can = group->size < ARGUMENT_LIMIT_BYTES && (go->has_skip_flag || !go->theirs.has_run);
    struct strings names = { 0 };
    for (size_t p = 0; p < group->packages.count; p++) {
        const struct package *package = group->packages.items[p];
        for (size_t i = 0; i < package->kept.count + package->unwanted.count; i++) {
            const char *name = i < package->kept.count
                                   ? package->kept.items[i]
                                   : package->unwanted.items[i - package->kept.count];
            bool out = can && map_get(&group->kept, name) == NOT_FOUND;
            gate_note(go->gate, arena_printf(arena, "%s::%s", package->import, name), out);
            if (out == go->has_skip_flag)
                LIST_PUSH(arena, &names, name);
        }
    }
    if (!can || !group->unwanted.count)
        return NULL;
    strings_sort(&names);
    return arena_printf(arena, "-%s=^(%s)$%s%s", go->has_skip_flag ? "skip" : "run",
                        strings_join(arena, names, "|"), go->theirs.skip ? "|" : "",
                        go->theirs.skip ? go->theirs.skip : "");
}

/* "--- FAIL: TestA (0.01s)", and later "FAIL\timport/path\t0.1s" */
static void read_line(void *context, const char *line)
{
    struct go_gate *go = context;
    struct arena *arena = go->build->arena;
    if (text_starts_with(line, "--- FAIL: ")) {
        line += strlen("--- FAIL: ");
        LIST_PUSH(arena, &go->failing, arena_copy(arena, line, strcspn(line, " /")));
    } else if (text_starts_with(line, "FAIL\t")) {
        line += strlen("FAIL\t");
        for (size_t i = 0; i < go->failing.count; i++)
            LIST_PUSH(arena, &go->gate->result->failed,
                      arena_printf(arena, "%.*s::%s", (int)strcspn(line, "\t "), line,
                                   go->failing.items[i]));
        go->failing.count = 0;
    }
}

static bool go_test(struct go_gate *go, struct strings packages, struct strings ours,
                    struct error *err)
{
    struct arena *arena = go->build->arena;
    struct launch launch = build_launch(go->build, "go", "test", NULL);
    struct process_result ended;
    strings_extend(arena, &launch.argv, packages);
    strings_extend(arena, &launch.argv, go->theirs.flags);
    strings_extend(arena, &launch.argv, ours);
    strings_extend(arena, &launch.argv, go->theirs.program_arguments);
    return go->gate->request->aim != GATE_RUN ||
           gate_run(go->gate, launch, read_line, go, &ended, err);
}

/* They are compiled and vetted, since the project's command would fail on an error there. */
static bool check_idle(struct go_gate *go, const struct group *idle, struct error *err)
{
    struct arena *arena = go->build->arena;
    struct strings imports = { 0 }, ours = { 0 };
    for (size_t p = 0; p < idle->packages.count; p++) {
        const struct package *package = idle->packages.items[p];
        LIST_PUSH(arena, &imports, package->import);
        for (size_t i = 0; i < package->unwanted.count; i++)
            gate_note(go->gate,
                      arena_printf(arena, "%s::%s", package->import, package->unwanted.items[i]),
                      true);
    }
    return !imports.count ||
           (go_compile_flags(go->build, &ours, err) && go_test(go, imports, ours, err));
}

bool go_gate(const struct gate *gate, struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct go_gate go = { .gate = gate,
                          .build = build,
                          .theirs = go_arguments_sort(arena, build->arguments) };
    if ((!go.theirs.patterns.count && !go_all_packages(build, &go.theirs.patterns, err)) ||
        !list_packages(&go, err))
        return false;
    struct group idle = { 0 };
    LIST_OF(struct group) groups = { 0 };
    LIST_PUSH(arena, &groups, (struct group){ 0 });
    for (size_t p = 0; p < go.packages.count; p++) {
        const struct package *package = &go.packages.items[p];
        size_t g = 0;
        if (package->unwanted.count && !package->kept.count && !go.theirs.one_command) {
            join(&go, &idle, package);
            continue;
        }
        while (g < groups.count && !fits(&go, &groups.items[g], package))
            g++;
        if (g == groups.count)
            LIST_PUSH(arena, &groups, (struct group){ 0 });
        join(&go, &groups.items[g], package);
    }
    bool ok = true;
    for (size_t g = 0; ok && g < groups.count; g++) {
        const struct group *group = &groups.items[g];
        bool has_all = group->packages.count == go.packages.count;
        struct strings imports = has_all ? go.theirs.patterns : (struct strings){ 0 }, ours = { 0 };
        for (size_t p = 0; !has_all && p < group->packages.count; p++)
            LIST_PUSH(arena, &imports, group->packages.items[p]->import);
        strings_add(arena, &ours, choose(&go, group), NULL);
        ok = !imports.count || go_test(&go, imports, ours, err);
    }
    return ok && check_idle(&go, &idle, err);
}
