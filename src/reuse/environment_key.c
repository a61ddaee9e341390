#include "reuse/environment_key.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "reuse/tool_versions.h"
#include "store/store.h"

enum { LISTED_PARTS = 5 };

const struct option environment_key_options[] = {
    { .name = "ignore-env",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "GLOB",
      .help = "reuse results even if these variables change" },
    { 0 },
};

/* A test may read any variable, so all count but these, which describe a login, a terminal or a
 * job, and differ from one to the next. */
static const char passing_variables[] =
    "_|PWD|OLDPWD|SHLVL|TMPDIR|TMP|TEMP|MAIL|HOSTNAME|PS[0-4]|PROMPT*|*_PROMPT|HIST*|LS_COLORS|"
    "LINES|COLUMNS|TERM|TERM_*|TERMINATOR_*|COLORTERM|*TTY|WINDOW*|STY|TMUX*|ZELLIJ*|VTE_*|"
    "KITTY_*|KONSOLE_*|ALACRITTY_*|WEZTERM_*|GHOSTTY_*|GNOME_*|WT_*|WSL_*|VSCODE_*|XDG_SESSION_*|"
    "XDG_ACTIVATION_*|XDG_VTNR|XDG_SEAT|XAUTHORITY|DBUS_*|DESKTOP_*|SSH_*|MOTD_*|DIRENV_*|ATUIN_*|"
    "INVOCATION_ID|JOURNAL_STREAM|*PID|*SESSION|*SESSION_ID|*SESSION_KEY|*TOKEN|MAKEFLAGS|"
    "MAKELEVEL|MFLAGS|GIT_DIR|GIT_WORK_TREE|GIT_INDEX_FILE|PYTEST_CURRENT_TEST|PYTEST_XDIST_*|"
    "KILLRATE_*|SLURM*|SBATCH_*|PARALLEL*|GITHUB_*|ACTIONS_*|RUNNER_*|CI_*|"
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

/* The same wherever the project is checked out. */
static uint64_t hash_value(const struct notes *notes, const char *value)
{
    const char *top = notes->project->top;
    uint64_t hash = 0;
    for (const char *at; value && (at = strstr(value, top)); value = at + strlen(top))
        hash = hash_bytes(value, (size_t)(at - value), hash);
    return hash_text(value, hash);
}

static uint64_t hash_values(const struct notes *notes, struct strings values)
{
    return hash_value(notes, strings_join(notes->arena, values, "\n"));
}

static uint64_t note_options(struct notes *notes, const struct reuse_scope *scope,
                             const struct settings *settings)
{
    static const char *const numbers[] = { "seed", "repeats", "timeout", "memory" };
    const char *base = settings->passed.count ? notes->project->start : NULL; /* of their paths */
    uint64_t sum = note(notes, "killrate's version", hash_text(KILLRATE_VERSION, 0)) +
                   note(notes, "--runner", hash_text(scope->runner, 0)) +
                   note(notes, "--engine", hash_text(settings_text(settings, "engine"), 0)) +
                   note(notes, "the runner's arguments",
                        hash_values(notes, settings->passed) + hash_value(notes, base));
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

static uint64_t note_variables(struct notes *notes, const struct settings *settings)
{
    const char *ignored = strings_join(notes->arena, settings_list(settings, "ignore-env"), "|");
    uint64_t sum = 0;
    for (char **entry = environ; *entry; entry++) {
        const char *name = arena_copy(notes->arena, *entry, strcspn(*entry, "=\n"));
        if (!path_matches(passing_variables, name) && !path_matches(ignored, name))
            sum += note(notes, arena_printf(notes->arena, "$%s", name), hash_value(notes, *entry));
    }
    return sum;
}

/* What a link leads to outside the repository may be huge, so only sizes and times count. */
static uint64_t hash_far(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return 0;
    if (!S_ISDIR(info.st_mode)) {
        long long marks[] = { info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec };
        return S_ISREG(info.st_mode) ? hash_bytes(marks, sizeof marks, 0) : 0;
    }
    struct arena *arena = arena_new();
    struct strings names = { 0 };
    struct error unreadable;
    if (project_folder_role(path) == FOLDER_OWN)
        folder_list(arena, path, &names, &unreadable);
    uint64_t sum = 0;
    for (size_t i = 0; i < names.count; i++)
        sum += hash_text(names.items[i], hash_far(path_join(arena, path, names.items[i])));
    arena_free(arena);
    return sum;
}

static uint64_t hash_link(struct arena *arena, const struct notes *notes, const char *path)
{
    const char *real = path_real(arena, path), *top = notes->project->top;
    if (!real || (file_is_folder(real) && project_folder_role(real) != FOLDER_OWN))
        return 0;
    bool near = path_below(top, real) || path_below(real, top);
    return hash_value(notes, real) + (near ? 0 : hash_far(real));
}

/* What the copies hold beyond the matrix's files: links, and the rest of the repository. */
static uint64_t hash_surroundings(const struct notes *notes, const char *folder)
{
    struct arena *arena = arena_new();
    struct strings names;
    struct error unreadable;
    folder_list(arena, folder, &names, &unreadable);
    bool listed = path_below(notes->project->root, folder);
    uint64_t sum = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct stat info;
        uint64_t hash = 0;
        if (lstat(path, &info) != 0 || text_equal(names.items[i], ".git"))
            continue;
        if (S_ISLNK(info.st_mode))
            hash = hash_link(arena, notes, path);
        else if (S_ISDIR(info.st_mode) && project_folder_role(path) == FOLDER_OWN)
            hash = hash_surroundings(notes, path);
        else if (S_ISREG(info.st_mode) && listed)
            hash = info.st_mode & S_IXUSR;
        else if (S_ISREG(info.st_mode) && !store_is_at(path))
            hash = file_hash(path);
        sum += hash ? hash_text(names.items[i], hash) : 0;
    }
    arena_free(arena);
    return sum;
}

void environment_key_take(const struct reuse_scope *scope, struct run_inputs *inputs)
{
    struct notes notes = { .arena = arena_new(), .project = scope->project };
    inputs->options = note_options(&notes, scope, scope->settings);
    inputs->environment = note(&notes, "killrate's build", file_hash("/proc/self/exe")) +
                          note(&notes, "the tools or installed packages",
                               scope->tools ? scope->tools : tool_versions_hash(scope)) +
                          note(&notes, "links, modes or files around the project",
                               hash_surroundings(&notes, scope->project->top)) +
                          note_variables(&notes, scope->settings);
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
