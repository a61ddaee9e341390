/* The gate of CMake: `cmake --build`, and then `ctest` on the numbers of the chosen tests. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/native/c_gate.h"
#include "runners/native/gates.h"

struct ctest_gate {
    const struct gate *gate;
    struct build *build;
    struct catalog catalog;
    struct bitset chosen, parted; /* programs that run; those of them that run only some cases */
    struct bitset ran;
    struct buffer choices;        /* CMake code that says which cases */
    const struct program *failed; /* whose output this is; may be NULL */
    size_t failed_cases;          /* that it has named */
};

/* DEPENDS only orders tests, but it mostly says that one reads what another wrote. */
static void choose_whole(struct ctest_gate *ctest, const char *name)
{
    for (size_t p = 0; p < ctest->catalog.programs.count; p++) {
        const struct program *program = &ctest->catalog.programs.items[p];
        if (bitset_has(ctest->chosen, p) || !text_equal(program->name, name))
            continue;
        bitset_add(ctest->chosen, p);
        for (size_t i = 0; i < program->depends.count; i++)
            choose_whole(ctest, program->depends.items[i]);
    }
}

static void choose_cases(struct ctest_gate *ctest, size_t p, struct strings names)
{
    const struct program *program = &ctest->catalog.programs.items[p];
    const char *filter = c_case_filter(ctest->build->arena, program, names);
    if (!filter)
        return;
    bitset_add(ctest->parted, p);
    buffer_add_text(&ctest->choices, "set(killrate_");
    for (const char *at = program->name; *at; at++)
        buffer_printf(&ctest->choices, "%02x", (unsigned char)*at);
    buffer_printf(&ctest->choices, " [=====[%s]=====])\n", filter);
}

static void choose(struct ctest_gate *ctest)
{
    const struct catalog *catalog = &ctest->catalog;
    for (size_t p = 0; p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        struct strings names = c_kept_cases(ctest->gate, catalog, program);
        if (names.count)
            choose_whole(ctest, program->name);
        choose_cases(ctest, p, names);
    }
}

/* Makes the folder from which ctest finds the project's tests, with their choices. */
static bool write_choices(struct ctest_gate *ctest, const char *folder, struct error *err)
{
    static const char *const settings[] = { "CTestCustom.cmake", "DartConfiguration.tcl" };
    struct arena *arena = ctest->build->arena;
    const char *text = arena_printf(arena, "%s%ssubdirs([=====[%s]=====])\n",
                                    embedded_get("adapters/ctest/gate.cmake").data,
                                    buffer_text(&ctest->choices), ctest->build->tree.build);
    bool ok = file_write(path_join(arena, folder, "CTestTestfile.cmake"), text, strlen(text), err);
    for (size_t i = 0; ok && i < COUNT_OF(settings); i++) {
        const char *theirs = path_join(arena, ctest->build->tree.build, settings[i]);
        ok = !file_exists(theirs) ||
             copy_verbatim(theirs, path_join(arena, folder, settings[i]), err);
    }
    return ok;
}

static bool write_numbers(const struct ctest_gate *ctest, struct ids chosen, const char *path,
                          struct error *err)
{
    struct buffer text = { 0 };
    buffer_add_text(&text, "0,0,0");
    for (size_t i = 0; i < chosen.count; i++)
        buffer_printf(&text, ",%u", chosen.items[i] + 1);
    buffer_add_char(&text, '\n'); /* ctest drops the file's last byte */
    const char *numbers = buffer_finish(&text, ctest->build->arena);
    return file_write(path, numbers, strlen(numbers), err);
}

static void end_failure(struct ctest_gate *ctest)
{
    if (ctest->failed && !ctest->failed_cases)
        LIST_PUSH(ctest->build->arena, &ctest->gate->result->failed, ctest->failed->name);
    ctest->failed = NULL;
    ctest->failed_cases = 0;
}

/* "1/3 Test #2: name ....***Failed    0.01 sec". ctest adds the fixtures of the chosen tests. */
static void read_line(void *context, const char *line)
{
    struct ctest_gate *ctest = context;
    struct arena *arena = ctest->build->arena;
    size_t p = ctest_result_number(line) - 1;
    if (p < ctest->catalog.programs.count) {
        end_failure(ctest);
        bitset_add(ctest->chosen, p);
        bitset_add(ctest->ran, p);
        if (strstr(line, "***") && !strstr(line, "***Skipped") && !strstr(line, "(Disabled)"))
            ctest->failed = &ctest->catalog.programs.items[p];
    } else if (ctest->failed) {
        const char *id = c_failed_case(arena, &ctest->catalog, ctest->failed->name, line);
        if (!id)
            return;
        LIST_PUSH(arena, &ctest->gate->result->failed, id);
        ctest->failed_cases++;
    }
}

static bool run_chosen(struct ctest_gate *ctest, const char *scratch, struct error *err)
{
    struct arena *arena = ctest->build->arena;
    struct ids chosen = bitset_ids(arena, ctest->chosen);
    struct launch launch = build_launch(ctest->build, "ctest", "--output-on-failure", NULL);
    const char *numbers = path_join(arena, scratch, "numbers");
    struct process_result ended;
    launch.folder = ctest->choices.size ? scratch : ctest->build->tree.build;
    if (chosen.count < ctest->catalog.programs.count)
        strings_add(arena, &launch.argv, "-I", numbers, NULL);
    bool ok = !chosen.count ||
              (write_numbers(ctest, chosen, numbers, err) && write_choices(ctest, scratch, err) &&
               gate_run(ctest->gate, launch, read_line, ctest, &ended, err));
    end_failure(ctest);
    bool filters = ctest->choices.size || chosen.count < ctest->catalog.programs.count;
    for (size_t i = 0; ok && filters && ctest->gate->result->green && i < chosen.count; i++)
        ok = bitset_has(ctest->ran, chosen.items[i]) ||
             FAIL(err, ERROR_UNTRUSTED, "ctest did not run '%s', which is in the gate",
                  ctest->catalog.programs.items[chosen.items[i]].name);
    return ok;
}

bool ctest_gate(const struct gate *gate, struct build *build, struct error *err)
{
    struct ctest_gate ctest = { .gate = gate, .build = build, .catalog.arena = build->arena };
    const struct catalog *catalog = &ctest.catalog;
    const char *scratch = build->tree.build;
    if (!ctest_build(build, err))
        return false;
    if (build->failed)
        return c_gate_unbuilt(gate, build, err);
    if (!ctest_list(build, &ctest.catalog, err))
        return false;
    ctest.chosen = bitset_new(build->arena, catalog->programs.count);
    ctest.parted = bitset_new(build->arena, catalog->programs.count);
    ctest.ran = bitset_new(build->arena, catalog->programs.count);
    choose(&ctest);
    bool ok = gate->request->aim != GATE_RUN || run_chosen(&ctest, scratch, err);
    buffer_free(&ctest.choices);
    c_note_cases(gate, catalog, ctest.chosen, ctest.parted);
    return ok;
}
