#include "runners/native/toolchain.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "runners/native/recording.h"

enum { SHOWN_LINES = 15, LIST_LIMIT_MS = 600000, LOW_DISK_MB = 256 };

struct tree tree_in(struct arena *arena, const struct workspace *workspace)
{
    return (struct tree){ .top = workspace->top,
                          .root = workspace->root,
                          .build = path_join(arena, workspace->folder, "build"),
                          .env = workspace->env };
}

struct launch build_launch(const struct build *build, ...)
{
    struct launch launch = { .folder = build->tree.root, .timeout_ms = build->timeout_ms };
    strings_extend(build->arena, &launch.env, build->tree.env);
    va_list arguments;
    va_start(arguments, build);
    for (const char *argument; (argument = va_arg(arguments, const char *));)
        LIST_PUSH(build->arena, &launch.argv, argument);
    va_end(arguments);
    return launch;
}

void build_move(struct build *build, const struct tree *from, struct tree to)
{
    struct arena *arena = build->arena;
    if (build->base)
        build->base = path_normalize(
            arena, path_join(arena, to.root, path_relative(arena, from->root, build->base)));
    build->tree = to;
}

const char *build_source_path(const struct build *build, const char *path)
{
    const char *base = build->base ? build->base : build->tree.root;
    const char *real = path_real(build->arena, path_join(build->arena, base, path));
    return real ? path_below(build->tree.root, real) : NULL;
}

bool build_has_argument(const struct build *build, const char *flags)
{
    for (size_t i = 0; i < build->arguments.count; i++) {
        const char *word = build->arguments.items[i];
        if (text_in_list(flags, '|', arena_copy(build->arena, word, strcspn(word, "="))))
            return true;
    }
    return false;
}

static bool fail_for_space(const char *folder, struct error *err)
{
    errno = ENOSPC;
    return FAIL_SYSTEM(err, "cannot write in '%s'", folder);
}

static bool complains_of_space(const char *output)
{
    return strcasestr(output, "no space left on device") ||
           strcasestr(output, "disk quota exceeded");
}

static bool has_less_room(const char *folder, size_t megabytes)
{
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize < megabytes << 20;
}

bool disk_check(const char *folder, const char *output, struct error *err)
{
    return !has_less_room(folder, complains_of_space(output) ? LOW_DISK_MB : 1) ||
           fail_for_space(folder, err);
}

bool build_step(struct build *build, struct launch launch, const char **output, struct error *err)
{
    /* Compilers write errors to stderr, of which a process keeps only the end. */
    struct strings argv = { 0 };
    strings_add(build->arena, &argv, "/bin/sh", "-c", "exec \"$@\" 2>&1", "sh", NULL);
    strings_extend(build->arena, &argv, launch.argv);
    const char *tool = launch.argv.items[0];
    launch.argv = argv;
    launch.keep_stdout = true;
    strings_add(build->arena, &launch.env, "LANGUAGE=C", NULL);
    struct process_result result;
    if (!process_run(build->arena, &launch, &result, err))
        return false;
    if (output)
        *output = result.out.data;
    if (process_succeeded(&result))
        return true;
    if (complains_of_space(result.out.data))
        return fail_for_space(build->tree.build, err);
    /* Neither says anything about the code. */
    if (result.end == PROCESS_SIGNALED || strstr(result.out.data, "Killed signal terminated"))
        return FAIL(err, ERROR_SYSTEM, "'%s' was killed, perhaps for lack of memory:\n%s", tool,
                    text_last_lines(build->arena, result.out.data, SHOWN_LINES));
    build->failed = true;
    build->log =
        arena_printf(build->arena, "%s%s%s", build->log ? build->log : "", result.out.data,
                     result.end == PROCESS_TIMED_OUT ? "\nthe build ran out of time\n" : "");
    return disk_check(build->tree.build, "", err);
}

bool build_query(struct build *build, struct launch launch, const char *what, const char **answer,
                 struct error *err)
{
    struct process_result result;
    launch.keep_stdout = true;
    bool ok = process_check(build->arena, &launch, what, &result, err);
    *answer = result.out.data;
    return ok;
}

/* Without cargo's JSON, and cut where a line is a whole compiler command. */
static struct strings readable_lines(const struct build *build)
{
    struct strings lines = text_split(build->arena, build->log, '\n'), kept = { 0 };
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] && !text_starts_with(lines.items[i], "{\"reason\""))
            LIST_PUSH(build->arena, &kept, arena_printf(build->arena, "%.240s", lines.items[i]));
    return kept;
}

const char *build_reason(const struct build *build)
{
    struct strings lines = readable_lines(build);
    struct diagnostic found;
    for (size_t i = 0; i < lines.count; i++)
        if (diagnostic_read(build->arena, lines.items[i], &found) && found.is_error)
            return arena_printf(build->arena, "it does not build: %s:%u: %s", path_name(found.path),
                                found.line, found.message);
    return arena_printf(build->arena, "it does not build: %s",
                        lines.count ? lines.items[lines.count - 1] : "the tool printed nothing");
}

bool build_fail(const struct build *build, struct error *err)
{
    struct strings lines = readable_lines(build);
    /* A build that keeps going may end far from its error. */
    struct diagnostic found;
    const char *first = "";
    for (size_t i = 0; i + SHOWN_LINES < lines.count && !*first; i++)
        if (diagnostic_read(build->arena, lines.items[i], &found) && found.is_error)
            first = arena_printf(build->arena, "  %s\n  ...\n", lines.items[i]);
    error_set(err, ERROR_INPUT, "the clean code does not build:\n%s%s", first,
              text_last_lines(build->arena, strings_join(build->arena, lines, "\n"), SHOWN_LINES));
    return FAIL_HINT(err, "make it build without killrate, and give the build's options after -- "
                          "or with --build-arg");
}

bool diagnostic_read(struct arena *arena, const char *line, struct diagnostic *diagnostic)
{
    const char *colon = strchr(line, ':');
    if (!colon || isspace((unsigned char)*line) || !isdigit((unsigned char)colon[1]))
        return false;
    char *rest;
    unsigned long number = strtoul(colon + 1, &rest, 10);
    if (*rest != ':')
        return false;
    rest += strspn(rest, ":0123456789");
    bool backtrace = text_starts_with(rest, "  ");
    rest += strspn(rest, " ");
    *diagnostic = (struct diagnostic){
        .path = arena_copy(arena, line, (size_t)(colon - line)),
        .message = rest,
        .line = (uint32_t)number,
        .is_error = *rest && !backtrace && !text_starts_with(rest, "note:") &&
                    !text_starts_with(rest, "warning"),
    };
    return true;
}

uint32_t catalog_add_program(struct catalog *catalog, struct program program)
{
    LIST_PUSH(catalog->arena, &catalog->programs, program);
    return (uint32_t)catalog->programs.count - 1;
}

void catalog_add_case(struct catalog *catalog, struct listed_test test)
{
    const char *id = test.id;
    for (int number = 2; map_get(&catalog->ids, test.id) != NOT_FOUND; number++)
        test.id = arena_printf(catalog->arena, "%s#%d", id, number);
    uint32_t place = (uint32_t)catalog->cases.count;
    map_put(catalog->arena, &catalog->ids, test.id, place);
    LIST_PUSH(catalog->arena, &catalog->programs.items[test.program].cases, place);
    LIST_PUSH(catalog->arena, &catalog->cases, test);
}

bool program_list_tests(struct arena *arena, const struct build *build,
                        const struct program *program, const char *label, struct strings *names,
                        struct error *err)
{
    const struct framework *framework = program->framework;
    struct launch launch = build_launch(build, NULL);
    launch.folder = program->folder;
    launch.keep_stdout = true;
    launch.timeout_ms = LIST_LIMIT_MS;
    if (program->env_file)
        strings_extend(arena, &launch.env, recording_load_env(arena, program->env_file));
    framework_add_env(arena, framework, &launch.env);
    strings_extend(arena, &launch.env, program->env);
    strings_extend(arena, &launch.argv, program->argv);
    strings_extend(arena, &launch.argv, text_split(arena, framework->listing, ' '));
    strings_extend(arena, &launch.argv, program->last_arguments);
    struct process_result result;
    if (!process_run(arena, &launch, &result, err))
        return false;
    framework->read_listing(arena, text_split(arena, result.out.data, '\n'), names);
    /* Catch2 2 exits with the number of tests. */
    if (result.end != PROCESS_EXITED || (result.code && !names->count))
        return FAIL(
            err, ERROR_INPUT, "cannot list the tests of '%s':\n%s", label,
            text_last_lines(arena, *result.output ? result.output : result.out.data, SHOWN_LINES));
    return true;
}

bool catalog_list_program(struct catalog *catalog, const struct build *build, uint32_t place,
                          const char *prefix, struct error *err)
{
    struct arena *arena = catalog->arena;
    const struct framework *framework = catalog->programs.items[place].framework;
    struct strings names = { 0 };
    if (!program_list_tests(arena, build, &catalog->programs.items[place], prefix, &names, err))
        return false;
    struct map seen = { 0 };
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (map_get(&seen, name) == NOT_FOUND)
            catalog_add_case(
                catalog, (struct listed_test){ .id = arena_printf(arena, "%s::%s", prefix, name),
                                               .name = name,
                                               .program = place,
                                               .disabled = framework->disabled &&
                                                           strstr(name, framework->disabled) });
        map_put(arena, &seen, name, 0);
    }
    return true;
}
