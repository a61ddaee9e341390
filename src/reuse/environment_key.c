#include "reuse/environment_key.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "reuse/dependencies.h"
#include "reuse/surroundings.h"
#include "reuse/tool_versions.h"

enum { LISTED_PARTS = 5 };

const struct option environment_key_options[] = {
    { .name = "ignore-env",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "GLOB",
      .help = "reuse results even if these variables change" },
    { 0 },
};

/* The shell, killrate or the runner sets these anew for the tests. */
static const char replaced_variables[] =
    "_|PWD|OLDPWD|SHLVL|TMPDIR|TMP|TEMP|KILLRATE_*|PYTEST_CURRENT_TEST|PYTEST_XDIST_*";
/* A test may read any variable, so all count but these, which describe a login, a terminal or a
 * job, and differ from one to the next. Even they count if the project names them. */
static const char passing_variables[] =
    "MAIL|HOSTNAME|PS[0-4]|PROMPT_COMMAND|VIRTUAL_ENV_PROMPT|CONDA_PROMPT_MODIFIER|HISTFILE*|"
    "HISTSIZE|HISTCONTROL|LS_COLORS|LINES|COLUMNS|TERM|TERM_PROGRAM*|TERM_SESSION_ID|TERMINATOR_*|"
    "COLORTERM|GPG_TTY|TTY|WINDOW|WINDOWID|WINDOWPATH|STY|TMUX*|ZELLIJ*|VTE_*|"
    "KITTY_*|KONSOLE_*|ALACRITTY_*|WEZTERM_*|GHOSTTY_*|GNOME_*|WT_*|WSL_*|VSCODE_*|XDG_SESSION_*|"
    "XDG_ACTIVATION_*|XDG_VTNR|XDG_SEAT|XAUTHORITY|DBUS_*|DESKTOP_S*|SSH_*|MOTD_*|DIRENV_*|ATUIN_*|"
    "INVOCATION_ID|JOURNAL_STREAM|*_PID|*_SESSION|*_SESSION_ID|*_SESSION_KEY|*_TOKEN|MAKEFLAGS|"
    "MAKELEVEL|MFLAGS|GIT_DIR|GIT_WORK_TREE|GIT_INDEX_FILE|"
    "SLURM*|SBATCH_*|PARALLEL|PARALLEL_*|GITHUB_*|ACTIONS_*|RUNNER_*|CI_*|"
    "GITLAB_*|BUILDKITE*|CIRCLE_*|JENKINS_*|HUDSON_*|BUILD_ID|BUILD_NUMBER|BUILD_TAG|BUILD_URL|"
    "BUILD_DISPLAY_NAME|RUN_*_URL|EXECUTOR_NUMBER|GIT_COMMIT|GIT_PREVIOUS_*";

struct notes {
    struct arena *arena;
    const struct project *project;
    struct strings parts;
};

/* A part keeps too little of its hash to give away a secret, and enough to see most changes. */
static uint64_t note(struct notes *notes, const char *name, uint64_t hash)
{
    LIST_PUSH(notes->arena, &notes->parts,
              arena_printf(notes->arena, "%s=%03x", name, (unsigned)(hash >> 52)));
    return hash_text(name, hash);
}

static uint64_t hash_values(const struct notes *notes, struct strings values)
{
    return hash_without_top(notes->project, strings_join(notes->arena, values, "\n"));
}

static uint64_t note_options(struct notes *notes, const struct reuse_scope *scope,
                             const struct settings *settings)
{
    static const char *const numbers[] = { "seed", "repeats", "timeout", "memory" };
    const char *base = settings->passed.count ? notes->project->start : NULL; /* of their paths */
    uint64_t sum =
        note(notes, "killrate's version", hash_text(KILLRATE_VERSION, 0)) +
        note(notes, "--runner", hash_text(scope->runner, 0)) +
        note(notes, "--engine", hash_text(settings_text(settings, "engine"), 0)) +
        note(notes, "the runner's arguments",
             hash_values(notes, settings->passed) + hash_without_top(notes->project, base));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double value = settings_number(settings, numbers[i]);
        sum += note(notes, arena_printf(notes->arena, "--%s", numbers[i]),
                    hash_bytes(&value, sizeof value, 0));
    }
    return sum;
}

/* A tool named by its path belongs to the host, so shards may differ in it. */
static void note_runner_options(struct notes *notes, const struct reuse_scope *scope,
                                const struct settings *settings, struct run_inputs *inputs)
{
    for (const struct option *option = scope->runner_options; option && option->name; option++) {
        struct strings values = settings_list(settings, option->name);
        if (!values.count)
            continue;
        bool tool = *values.items[0] == '/' && file_exists(values.items[0]);
        *(tool ? &inputs->environment : &inputs->options) += note(
            notes, arena_printf(notes->arena, "--%s", option->name), hash_values(notes, values));
    }
}

/* All of its code and settings. */
static const char *project_text(struct arena *arena, const struct reuse_scope *scope)
{
    struct buffer text = { 0 };
    struct arena *scratch = arena_new();
    for (size_t f = 0; f < scope->matrix->files.count; f++, arena_reset(scratch)) {
        const char *path = scope->matrix->files.items[f].path;
        struct bytes content;
        if ((language_of(path, NULL) || dependencies_is_settings(path) ||
             path_matches("*.sh", path)) &&
            file_read(scratch, project_path(scratch, scope->project, path), &content,
                      &(struct error){ 0 }))
            buffer_printf(&text, "%s\n", content.data);
    }
    arena_free(scratch);
    for (size_t i = 0; i < scope->settings->all.count; i++)
        buffer_printf(&text, "%s\n",
                      strings_join(arena, scope->settings->all.items[i].values, " "));
    buffer_add_text(&text, strings_join(arena, scope->settings->passed, " "));
    return buffer_finish(&text, arena);
}

/* Libraries for settings read WINDOW_SIZE into a field called window_size. */
static bool is_named(struct arena *arena, const char *text, const char *variable)
{
    char *lower = arena_strdup(arena, variable);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return text_has_name(text, variable) || (strchr(lower, '_') && text_has_name(text, lower));
}

static uint64_t note_variables(struct notes *notes, const struct settings *settings,
                               const char *text)
{
    const char *ignored = strings_join(notes->arena, settings_list(settings, "ignore-env"), "|");
    uint64_t sum = 0;
    for (char **entry = environ; *entry; entry++) {
        const char *name = arena_copy(notes->arena, *entry, strcspn(*entry, "=\n"));
        if (!path_matches(replaced_variables, name) && !path_matches(ignored, name) &&
            (!path_matches(passing_variables, name) || is_named(notes->arena, text, name)))
            sum += note(notes, arena_printf(notes->arena, "$%s", name),
                        hash_without_top(notes->project, *entry));
    }
    return sum;
}

void environment_key_take(const struct reuse_scope *scope, struct run_inputs *inputs)
{
    struct notes notes = { .arena = arena_new(), .project = scope->project };
    const char *text = project_text(notes.arena, scope);
    inputs->options = note_options(&notes, scope, scope->settings);
    inputs->environment = note(&notes, "killrate's build", file_hash("/proc/self/exe")) +
                          note(&notes, "the tools or installed packages",
                               scope->tools ? scope->tools : tool_versions_hash(scope)) +
                          note(&notes, "links, modes or files around the project",
                               surroundings_hash(scope->project, text)) +
                          note_variables(&notes, scope->settings, text);
    note_runner_options(&notes, scope, scope->settings, inputs);
    inputs->parts = strings_join(scope->matrix->arena, notes.parts, "\n");
    arena_free(notes.arena);
}

char *environment_key_compare(struct arena *arena, const struct run_inputs *a,
                              const struct run_inputs *b)
{
    struct strings sides[] = { text_split(arena, a->parts ? a->parts : "", '\n'),
                               text_split(arena, b->parts ? b->parts : "", '\n') };
    struct strings names = { 0 };
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            const char *part = sides[side].items[i];
            if (*part && !strings_contain(sides[!side], part))
                LIST_PUSH(arena, &names, arena_copy(arena, part, strcspn(part, "=")));
        }
    strings_sort(&names);
    if (names.count > LISTED_PARTS) {
        names.items[LISTED_PARTS] = "...";
        names.count = LISTED_PARTS + 1;
    }
    return strings_join(arena, names, ", ");
}
