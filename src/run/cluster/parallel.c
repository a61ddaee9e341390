/* Shards as jobs of GNU parallel, one at a time on each ssh host. A job takes the project, this
 * program and its store there, and brings the store back. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/git.h"
#include "base/shell.h"
#include "run/cluster/backend.h"

#define BUNDLE "bundle.tar"

static const struct option options[] = {
    { .name = "hosts",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "A,B",
      .help = "with --on parallel, the ssh logins (default: GNU parallel's own)" },
    { .name = "carry-env",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "GLOB",
      .help = "with --on parallel, give the hosts these variables too" },
    { 0 },
};

/* What chooses and configures a toolchain. Any other variable may be a secret. */
static const char carried_variables[] =
    "VIRTUAL_ENV|CONDA_PREFIX|PYTHON*|PYTEST_ADDOPTS|PYTEST_PLUGINS|PYTEST_DISABLE_*|NODE_ENV|"
    "NODE_OPTIONS|NODE_PATH|GOFLAGS|CGO_*|RUSTFLAGS|JAVA_HOME|CC|CXX|CFLAGS|CXXFLAGS|LDFLAGS|LANG|"
    "LC_*|TZ|CI";

/* The pristine copy reads git's objects in place, which a host cannot. */
static bool add_objects(struct arena *arena, const struct temp_root *scratch, struct error *err)
{
    const char *top = scratch->project->top;
    const char *objects = path_join(arena, scratch->pristine, ".git/objects");
    struct bytes answer;
    if (!file_exists(objects))
        return true;
    folder_remove(objects);
    return git_run(arena, top, &answer, err, "rev-parse", "--git-path", "objects", NULL) &&
           copy_verbatim(path_join(arena, top, text_trim(arena_strdup(arena, answer.data))),
                         objects, err);
}

static bool write_bundle(const struct batch *batch, struct error *err)
{
    struct arena *arena = batch->arena;
    const char *self = path_real(arena, "/proc/self/exe");
    struct temp_root scratch = { 0 };
    bool ok = temp_root_open(arena, batch->measurement->project, &scratch, err) &&
              temp_root_copy_project(arena, &scratch, err) && add_objects(arena, &scratch, err) &&
              copy_verbatim(self ? self : "", path_join(arena, scratch.path, "killrate"), err);
    if (ok) {
        struct launch launch = { .folder = scratch.path };
        struct process_result result;
        strings_add(arena, &launch.argv, "tar", "-cf", path_join(arena, batch->folder, BUNDLE),
                    "pristine", "killrate", NULL);
        ok = process_check(arena, &launch, "tar", &result, err);
    }
    temp_root_close(&scratch);
    return ok;
}

static void carry_variables(const struct batch *batch, struct buffer *script)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    struct arena *arena = batch->arena;
    const char *more =
        strings_join(arena, settings_list(batch->measurement->settings, "carry-env"), "|");
    for (char **entry = environ; *entry; entry++) {
        size_t size = strspn(*entry, letters);
        const char *name = arena_copy(arena, *entry, size);
        if ((*entry)[size] != '=')
            continue;
        if (text_equal(name, "PATH"))
            buffer_printf(script, "PATH=%s:$PATH\n", batch_word(batch, *entry + size + 1));
        else if (path_matches(carried_variables, name) || path_matches(more, name))
            buffer_printf(script, "export %s=%s\n", name, batch_word(batch, *entry + size + 1));
    }
}

static bool prepare(struct batch *batch, struct buffer *script, struct error *err)
{
    if (!path_find_program(batch->arena, "parallel")) {
        error_set(err, ERROR_INPUT, "cannot find the program 'parallel'");
        return FAIL_HINT(err, "install GNU parallel and rsync");
    }
    /* Nothing else tidies the host once ssh is gone. */
    buffer_printf(
        script,
        "shard=$1 folder=$PWD\n"
        "work=$(mktemp -d \"$folder/work.XXXXXX\") || exit\n"
        "trap 'rm -rf \"$work\"' EXIT\n"
        "trap 'case $folder in */.parallel/tmp/*-[0-9]) rm -rf \"$folder\" ;; "
        "*/.parallel/tmp/*-[0-9][0-9]) rm -rf \"$folder\" ;; esac; exit 130' HUP INT TERM\n"
        "top=$work/copy/%s killrate=$work/killrate\n"
        "tar -xf " BUNDLE " --no-same-owner -C \"$work\" && mkdir \"$work/copy\" && "
        "mv \"$work/pristine\" \"$top\" || exit\n"
        "\"$killrate\" --version >/dev/null 2>&1 || killrate=killrate\n",
        shell_quote(batch->arena, path_name(batch->measurement->project->top)));
    /* An environment that the host shares with us may have the project installed from here. */
    buffer_printf(script, "export KILLRATE_ORIGIN=%s\n",
                  shell_quote(batch->arena, batch->measurement->project->top));
    carry_variables(batch, script);
    return write_bundle(batch, err);
}

static void add_hosts(const struct batch *batch, struct strings *argv)
{
    struct arena *arena = batch->arena;
    struct strings hosts = settings_list(batch->measurement->settings, "hosts");
    const char *home = getenv("HOME"), *preset = getenv("PARALLEL");
    for (size_t i = 0; i < hosts.count; i++)
        strings_add(arena, argv, "--sshlogin", hosts.items[i], NULL);
    if (hosts.count || (preset && (strstr(preset, "-S") || strstr(preset, "--s"))))
        return;
    if (home && file_exists(path_join(arena, home, ".parallel/sshloginfile")))
        strings_add(arena, argv, "--sshloginfile", "..", NULL);
    else
        progress_warn(batch->measurement->progress,
                      "no --hosts are given, so the shards run here unless GNU parallel's config "
                      "names some");
}

static bool count_line(void *context, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '\n')
            progress_step(context);
    return true;
}

/* Ending parallel ends its ssh connections, and its wrapper on each host then ends the job. */
static bool run(struct batch *batch, struct ids shards, struct error *err)
{
    struct arena *arena = batch->arena;
    struct progress *progress = batch->measurement->progress;
    struct launch launch = { .folder = batch->folder,
                             .on_stdout = count_line,
                             .context = progress };
    strings_add(arena, &launch.argv, "parallel", "--jobs", "1", "--workdir", "...", "--cleanup",
                "--transferfile", BUNDLE, "--transferfile", BATCH_SCRIPT, "--transferfile",
                "shard-{}.db", "--return", "shard-{}.db", "--return", "shard-{}.log", NULL);
    /* By default SIGKILL follows at once, before a cancelled job has tidied up. */
    strings_add(arena, &launch.argv, "--termseq", "TERM,100", NULL);
    add_hosts(batch, &launch.argv);
    /* A job on this very machine gets no files carried to it, but it does get our variables. */
    strings_add(arena, &launch.env, arena_printf(arena, "KILLRATE_BATCH=%s", batch->folder), NULL);
    strings_add(arena, &launch.argv,
                "sh -c 'cd \"${KILLRATE_BATCH:-.}\" && sh " BATCH_SCRIPT " $0; echo' {}",
                ":::", NULL);
    for (size_t i = 0; i < shards.count; i++)
        LIST_PUSH(arena, &launch.argv, arena_printf(arena, "%u", shards.items[i]));
    struct process_result result;
    progress_begin(progress, "shards", shards.count);
    bool ok = process_run(arena, &launch, &result, err);
    progress_end(progress);
    batch->said = result.output;
    return ok;
}

const struct backend backend_parallel = { "parallel", options, prepare, run };
