/* The gate of Rust: `cargo test`, with adapters/cargo/gate.sh as the runner of its programs. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "runners/native/cargo_dependencies.h"
#include "runners/native/cargo_targets.h"
#include "runners/native/doctests.h"
#include "runners/native/execution.h"
#include "runners/native/gates.h"

struct cargo_gate {
    const struct gate *gate;
    struct build *build;
    struct strings arguments, test_arguments; /* before and after "--" */
    const char *folder;                       /* for gate.sh */
    struct cargo_targets targets;
    bool spared_tests;                  /* cargo found one of those compiled already */
    struct map programs;                /* by file name: places in `targets` */
    const struct cargo_target *current; /* whose output this is; may be NULL */
    bool heard;                         /* from gate.sh */
    struct strings doctests;            /* listed ahead, if any is unwanted */
    struct ids whole;                   /* the places of the targets that are one test */
};

void cargo_check_members(const struct build *build)
{
    const char *manifest = project_path(build->arena, build->suite->project, "Cargo.toml");
    if (!build_has_argument(build, "-p|--package|--workspace|--all") &&
        program_file_holds(manifest, "\nmembers") &&
        (program_file_holds(manifest, "[package]") ||
         program_file_holds(manifest, "\ndefault-members")))
        progress_warn(build->suite->progress,
                      "like 'cargo test', this leaves out members of the workspace; for all of "
                      "them, give -- --workspace");
}

static struct launch cargo_test(const struct cargo_gate *cargo)
{
    struct launch launch = build_launch(cargo->build, "cargo", "test", NULL);
    strings_extend(cargo->build->arena, &launch.argv, cargo->arguments);
    return launch;
}

static bool write_unwanted(const struct cargo_gate *cargo, const char *program, const char *target,
                           struct error *err)
{
    struct arena *arena = cargo->build->arena;
    const char *prefix = arena_printf(arena, "%s::", target);
    struct strings ids = cargo->gate->request->left_out;
    struct buffer names = { 0 };
    for (size_t i = 0; i < ids.count; i++)
        if (text_starts_with(ids.items[i], prefix))
            buffer_printf(&names, "%s\n", ids.items[i] + strlen(prefix));
    bool ok =
        file_write(path_join(arena, cargo->folder, program), buffer_text(&names), names.size, err);
    buffer_free(&names);
    return ok;
}

static bool note_target(struct cargo_gate *cargo, uint32_t place, struct error *err)
{
    struct arena *arena = cargo->build->arena;
    const struct cargo_target *target = &cargo->targets.items[place];
    const char *program = path_name(target->built);
    map_put(arena, &cargo->programs, program, place);
    if (!cargo_target_is_whole(target))
        return write_unwanted(cargo, program, target->name, err);
    ids_insert(arena, &cargo->whole, place);
    return !gate_wants_out(cargo->gate, target->name) ||
           file_write(arena_printf(arena, "%s/%s.out", cargo->folder, program), "", 0, err);
}

/* Builds as the command will, to learn which program comes from which file. */
static bool find_targets(struct cargo_gate *cargo, struct error *err)
{
    struct arena *arena = cargo->build->arena;
    struct launch launch = cargo_test(cargo);
    struct process_result ended;
    strings_add(arena, &launch.argv, "--no-run", "--message-format=json-render-diagnostics", NULL);
    launch.keep_stdout = true;
    bool ok = process_run(arena, &launch, &ended, err);
    if (ok && !process_succeeded(&ended) && cargo->gate->request->aim != GATE_RUN)
        return gate_fail_to_list(cargo->gate, &ended, err);
    struct strings lines = text_split(arena, ended.out.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        json_t *message = json_loads(lines.items[i], 0, NULL);
        size_t known = cargo->targets.count;
        cargo_targets_add(cargo->build, &cargo->targets, message);
        cargo->spared_tests |=
            cargo->targets.count > known && json_is_true(json_object_get(message, "fresh"));
        json_decref(message);
    }
    for (uint32_t i = 0; ok && i < cargo->targets.count; i++)
        ok = note_target(cargo, i, err);
    return ok;
}

/* Only dependencies may come from another build, and that must not be why this one fails. Nor may
 * the flags that spare it the targets without a sought test. */
static bool find_targets_of_copy(struct cargo_gate *cargo, struct error *err)
{
    const struct gate_request *request = cargo->gate->request;
    struct cargo_gate before = *cargo;
    bool took = cargo_dependencies_take(cargo->build);
    struct strings flags = cargo_targets_flags(cargo->build, request->sought);
    strings_extend(cargo->build->arena, &cargo->arguments, flags);
    cargo_add_target_env(cargo->build, &cargo->build->tree.env);
    bool ok = find_targets(cargo, err), stands = ok && !cargo->spared_tests;
    if (stands && flags.count)
        strings_extend(cargo->build->arena, &cargo->gate->result->unloaded, request->idle_files);
    if (stands || !(took || flags.count) || (!ok && err->kind == ERROR_INTERRUPTED))
        return ok;
    folder_remove(cargo_target_folder(cargo->build));
    *cargo = before;
    return find_targets(cargo, err);
}

static bool list_doctests(struct cargo_gate *cargo, struct error *err)
{
    struct arena *arena = cargo->build->arena;
    struct strings ids = cargo->gate->request->left_out;
    bool wanted = false;
    for (size_t i = 0; i < ids.count; i++)
        wanted |= doctest_name(arena, ids.items[i]) != NULL;
    if (!wanted)
        return true;
    struct launch launch = cargo_test(cargo);
    struct process_result ended;
    strings_add(arena, &launch.argv, "--doc", "--", "--list", NULL);
    launch.keep_stdout = true;
    if (!process_run(arena, &launch, &ended, err))
        return false;
    struct strings lines = text_split(arena, process_succeeded(&ended) ? ended.out.data : "", '\n');
    for (size_t i = 0; i < lines.count; i++)
        strings_add(arena, &cargo->doctests, doctest_name(arena, lines.items[i]), NULL);
    return true;
}

/* rustdoc splits its arguments at spaces, so this takes a word that no kept doctest's name holds.
 * NULL if there is none. */
static const char *word_to_skip(const struct cargo_gate *cargo, const char *doctest)
{
    struct strings words = text_split(cargo->build->arena, doctest, ' ');
    for (size_t w = 0; w < words.count; w++) {
        bool unique = *words.items[w] && !text_in_list("-|(line", '|', words.items[w]);
        for (size_t i = 0; unique && i < cargo->doctests.count; i++)
            unique = !strstr(cargo->doctests.items[i], words.items[w]) ||
                     gate_wants_out(cargo->gate, cargo->doctests.items[i]);
        if (unique)
            return words.items[w];
    }
    return NULL;
}

static void add_setting(struct arena *arena, struct launch *launch, const char *key,
                        struct strings values)
{
    struct json_writer list = { 0 };
    json_put_strings(&list, NULL, values);
    strings_add(arena, &launch->argv, "--config",
                arena_printf(arena, "%s=%s", key, text_trim(buffer_finish(&list.text, arena))),
                NULL);
}

static void skip_doctests(const struct cargo_gate *cargo, struct launch *launch)
{
    struct arena *arena = cargo->build->arena;
    struct strings flags = { 0 };
    for (size_t i = 0; i < cargo->doctests.count; i++) {
        const char *doctest = cargo->doctests.items[i];
        const char *word =
            gate_wants_out(cargo->gate, doctest) ? word_to_skip(cargo, doctest) : NULL;
        if (!word)
            continue;
        gate_note(cargo->gate, doctest, true);
        LIST_PUSH(arena, &flags, arena_printf(arena, "--test-args=--skip=%s", word));
    }
    strings_sort(&flags);
    const char *theirs = getenv("RUSTDOCFLAGS");
    if (flags.count && theirs)
        LIST_PUSH(
            arena, &launch->env,
            arena_printf(arena, "RUSTDOCFLAGS=%s %s", theirs, strings_join(arena, flags, " ")));
    else if (flags.count)
        add_setting(arena, launch, "build.rustdocflags", flags);
}

/* Cargo refuses two runners that are chosen by a cfg. One for a named target just wins over ours.
 */
static bool has_own_runner(const struct cargo_gate *cargo)
{
    struct arena *arena = cargo->build->arena;
    for (const char *folder = cargo->build->tree.root;; folder = path_folder(arena, folder)) {
        if (program_file_holds(path_join(arena, folder, ".cargo/config.toml"), "\nrunner"))
            return true;
        if (text_equal(folder, "/"))
            return false;
    }
}

static void read_private_line(struct cargo_gate *cargo, const char *line)
{
    const char *name = strchr(line, ' ') ? strchr(line, ' ') + 1 : "";
    cargo->heard = true;
    if (text_starts_with(line, "program ")) {
        uint32_t place = map_get(&cargo->programs, name);
        cargo->current = place == NOT_FOUND ? NULL : &cargo->targets.items[place];
        if (cargo->current && ids_contain(cargo->whole, place))
            gate_note(cargo->gate, cargo->current->name,
                      gate_wants_out(cargo->gate, cargo->current->name));
    } else if (cargo->current) {
        gate_note(cargo->gate,
                  arena_printf(cargo->build->arena, "%s::%s", cargo->current->name, name),
                  text_starts_with(line, "out "));
    }
}

/* "test NAME ... FAILED", "---- NAME stdout ----", or in a list "NAME: test" */
static void read_line(void *context, const char *line)
{
    struct cargo_gate *cargo = context;
    struct arena *arena = cargo->build->arena;
    bool is_result = text_starts_with(line, "test ") && strstr(line, " ... ");
    bool is_failure = is_result ? text_ends_with(line, " FAILED")
                                : text_starts_with(line, "---- ") && text_ends_with(line, " ----");
    const char *name = is_result || is_failure ? line + strlen("test ") : line;
    const char *doctest = doctest_name(arena, name);
    if (*line == PRIVATE_LINE)
        read_private_line(cargo, line + 1);
    else if (doctest && (is_result || text_ends_with(line, ": test")))
        gate_note(cargo->gate, doctest, false);
    if (is_failure && (doctest || cargo->current))
        LIST_PUSH(arena, &cargo->gate->result->failed,
                  doctest ? doctest
                          : arena_printf(arena, "%s::%.*s", cargo->current->name,
                                         (int)strcspn(name, " "), name));
}

bool cargo_gate(const struct gate *gate, struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct cargo_gate cargo = { .gate = gate, .build = build, .folder = build->tree.build };
    bool past = false;
    for (size_t i = 0; i < build->arguments.count; i++) {
        struct strings *list = past ? &cargo.test_arguments : &cargo.arguments;
        if (past || !(past = text_equal(build->arguments.items[i], "--")))
            LIST_PUSH(arena, list, build->arguments.items[i]);
    }
    cargo_check_members(build);
    if (!(build->suite->project->copy_of ? find_targets_of_copy : find_targets)(&cargo, err) ||
        !list_doctests(&cargo, err))
        return false;
    struct launch launch = cargo_test(&cargo);
    struct strings runner = { 0 };
    strings_add(arena, &runner, path_join(arena, build->adapter, "gate.sh"), NULL);
    if (!has_own_runner(&cargo))
        add_setting(arena, &launch, "target.'cfg(all())'.runner", runner);
    skip_doctests(&cargo, &launch);
    strings_add(arena, &launch.env, arena_printf(arena, "KILLRATE_GATE=%s", cargo.folder), NULL);
    strings_add(arena, &launch.argv, "--", gate->request->aim == GATE_RUN ? NULL : "--list", NULL);
    strings_extend(arena, &launch.argv, cargo.test_arguments);
    struct process_result ended;
    if (!gate_run(gate, launch, read_line, &cargo, &ended, err))
        return false;
    gate->result->unseen = cargo.targets.count && !cargo.heard;
    return gate->request->aim == GATE_RUN || gate->result->green ||
           gate_fail_to_list(gate, &ended, err);
}
