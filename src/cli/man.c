#include "cli/man.h"

#include "analysis/verdict.h"
#include "base/buffer.h"
#include "cli/help.h"

static const char opening[] =
    ".TH KILLRATE 1 \"\" \"killrate " KILLRATE_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nkillrate \\- rank tests by the defects they detect per second\n"
    ".SH SYNOPSIS\n.B killrate\n.I COMMAND\n.RI [ OPTIONS ]\n"
    ".br\n.B killrate completions\n.BR bash | zsh | fish\n"
    ".br\n.B killrate \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "killrate runs every test against known-bad variants of the code (mutants), ranks the tests\n"
    "by what they detect per second, and proves what a smaller suite would lose.\n"
    "Its conclusions hold for the mutants that it ran, and no further.\n"
    "It measures in copies of the project, and mutated code runs with your rights.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nFine. Verdicts and unknown cells do not make a run fail.\n"
    ".TP\n.B 1\nA check failed: detection lost, freeze expired, gate red or test not admitted.\n"
    ".TP\n.B 2\nBad usage or input, or a measurement that cannot be trusted.\n"
    ".TP\n.B 130\nInterrupted.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.BR GITHUB_ACTIONS \", \" GITHUB_STEP_SUMMARY\n"
    "A ranking comes with annotations and a job summary.\n"
    ".TP\n.B KILLRATE_WORKER\nSet for the tests, to tell parallel workers apart.\n"
    ".SH FILES\n"
    ".TP\n.I " PROJECT_POLICY "/config.yaml\nAny option, under its long name. So may\n"
    "[tool.killrate] in pyproject.toml, and killrate in package.json.\n"
    ".TP\n.I " CONTEXT_STORE "\nThe stored matrix.\n";

/* Text that roff shows as it is. */
static char *roff(struct arena *arena, const char *text)
{
    struct buffer escaped = { 0 };
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            buffer_add_text(&escaped, "\\&.");
        else if (*at == '\'')
            buffer_add_text(&escaped, "\\(aq");
        else if (*at == '\\')
            buffer_add_text(&escaped, "\\e");
        else
            buffer_printf(&escaped, "%s%c", *at == '-' ? "\\" : "", *at);
    }
    return buffer_finish(&escaped, arena);
}

static void print_option(struct arena *arena, const struct option *option, FILE *out)
{
    fprintf(out, ".TP\n\\fB%s\\fR", roff(arena, help_option_names(arena, option)));
    if (option->value)
        fprintf(out, " \\fI%s\\fR", roff(arena, option->value));
    fprintf(out, "\n%s\n", roff(arena, help_option_text(arena, option)));
}

static void print_command(struct arena *arena, const struct command *command,
                          const struct settings *common, FILE *out)
{
    fprintf(out, ".SS \"%s\"\n%s\n", roff(arena, help_usage(arena, command)),
            roff(arena, command->summary));
    if (command->about)
        fprintf(out, ".PP\n%s\n", roff(arena, command->about));
    fprintf(out, ".PP\n.RS 4\n.nf\n%s\n.fi\n.RE\n", roff(arena, command->examples));
    struct settings settings = command_settings(arena, command);
    for (size_t i = 0; i < settings.all.count; i++) {
        const struct option *option = settings.all.items[i].option;
        const struct setting *shared = settings_find(common, option->name);
        if (!shared || shared->option != option)
            print_option(arena, option, out);
    }
}

void man_print(struct arena *arena, FILE *out)
{
    fputs(opening, out);
    struct settings common = command_settings(arena, &(struct command){ .formats = "table|json" });
    fputs(".SH COMMON OPTIONS\n", out);
    for (size_t i = 0; i < common.all.count; i++)
        print_option(arena, common.all.items[i].option, out);
    fputs(".SH COMMANDS\n", out);
    struct command_list list = help_commands(arena);
    for (size_t i = 0; i < list.count; i++)
        print_command(arena, list.items[i], &common, out);
    fputs(".SH VERDICTS\n", out);
    static const struct judgement verdicts[] = { { VERDICT_KEEP, NULL },
                                                 { VERDICT_DEFER, NULL },
                                                 { VERDICT_TAUTOLOGY, NULL },
                                                 { VERDICT_UNMEASURED, "unreached" },
                                                 { VERDICT_QUARANTINE, "flaky" } };
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        fprintf(out, ".TP\n.B %s\n%s%s\n", verdict_name(verdicts[i].verdict),
                verdicts[i].reason ? "For example: " : "",
                roff(arena, verdict_advice(verdicts[i])));
    fputs(closing, out);
}
