/* Finds the command, runs it, and turns its error into a message and an exit code. */
#include <fcntl.h>
#include <malloc.h>

#include "cli/arguments.h"
#include "cli/completions.h"
#include "cli/config.h"
#include "cli/help.h"
#include "cli/man.h"

enum { KEPT_FREE_BYTES = 16 << 20 };

static bool refuse_command(struct arena *arena, const char *name, struct error *err)
{
    struct strings names = { 0 };
    struct command_list list = help_commands(arena);
    for (size_t i = 0; i < list.count; i++)
        LIST_PUSH(arena, &names, list.items[i]->name);
    struct strings near = text_closest(arena, name, names, 1);
    error_set(err, ERROR_INPUT, "no command is called '%s'", name);
    return near.count ? FAIL_HINT(err, "did you mean 'killrate %s'?", near.items[0])
                      : FAIL_HINT(err, "'killrate --help' lists the commands");
}

static bool run_without_command(struct arena *arena, struct strings words, struct error *err)
{
    if (strings_contain(words, "--version") || strings_contain(words, "-V")) {
        puts("killrate " KILLRATE_VERSION);
        return true;
    }
    if (strings_contain(words, "--help") || strings_contain(words, "-h")) {
        help_overview(arena, stdout);
        return true;
    }
    help_overview(arena, stderr);
    fputc('\n', stderr);
    error_set(err, ERROR_INPUT, "no command is given");
    return FAIL_HINT(err, "start with 'killrate run'");
}

static bool dispatch(struct arena *arena, struct strings words, struct error *err)
{
    const char *name = arguments_take_command(&words);
    if (text_equal(name, "help")) {
        name = arguments_take_command(&words);
        LIST_PUSH(arena, &words, "--help");
    }
    if (!name)
        return run_without_command(arena, words, err);
    /* These two describe the commands, and need no project. */
    if (text_equal(name, "completions"))
        return completions_print(arena, arguments_take_command(&words), stdout, err);
    if (text_equal(name, "man")) {
        man_print(arena, stdout);
        return true;
    }
    const struct command *command = command_find(name);
    if (!command)
        return refuse_command(arena, name, err);

    struct context context = { .arena = arena, .settings = command_settings(arena, command) };
    if (!arguments_parse(arena, command, words, &context.settings, err))
        return false;
    if (settings_flag(&context.settings, "help")) {
        help_command(arena, command, stdout);
        return true;
    }
    const char *folder = settings_text(&context.settings, "directory");
    if (!project_find(arena, folder ? folder : ".", &context.project, err) ||
        !config_load(&context, command, err))
        return false;
    context.progress = progress_new(arena, settings_flag(&context.settings, "quiet"));
    return command->run(&context, err);
}

int main(int argc, char **argv)
{
    /* Each task frees its arenas, and the next would fault the same pages in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES / 4);
    /* A closed standard stream would hand its number to the next file that we open. */
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    struct arena *arena = arena_new();
    struct strings words = { 0 };
    for (int i = 1; i < argc; i++)
        LIST_PUSH(arena, &words, argv[i]);
    struct error err = { 0 };
    bool ok = dispatch(arena, words, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = FAIL_SYSTEM(&err, "cannot write the output");
    if (!ok)
        progress_print("error: ", err.message);
    if (!ok && *err.hint)
        progress_print("hint: ", err.hint);
    arena_free(arena);
    return ok ? 0 : error_exit_code(&err);
}
