/* The gate of Meson: a build, and then `meson test` on the names of the chosen tests. Meson gives
 * every test the same extra arguments, so a program that runs only some cases has its own command.
 */
#include <string.h>

#include "base/shell.h"
#include "runners/native/c_gate.h"
#include "runners/native/c_programs.h"
#include "runners/native/gates.h"
#include "runners/native/meson_listing.h"

struct meson_gate {
    const struct gate *gate;
    struct build *build;
    struct catalog catalog;
    struct bitset chosen, parted; /* programs that run; those of them that run only some cases */
    const char **filters;         /* for each of `parted` */
    struct bitset ran;
};

/* Meson chooses by name, so tests that share one go together. Since 1.2 it reads a name as a
 * pattern, which one with a bracket does not match. */
static void choose(struct meson_gate *meson)
{
    const struct catalog *catalog = &meson->catalog;
    struct arena *arena = meson->build->arena;
    struct map wanted = { 0 }, seen = { 0 }, shared = { 0 };
    bool all = false;
    for (size_t p = 0; p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        bool kept = c_kept_cases(meson->gate, catalog, program).count;
        map_put(arena, map_get(&seen, program->name) == NOT_FOUND ? &seen : &shared, program->name,
                0);
        if (kept)
            map_put(arena, &wanted, program->name, 0);
        all |= kept && strchr(program->name, '[');
    }
    for (size_t p = 0; p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        if (all || map_get(&wanted, program->name) != NOT_FOUND)
            bitset_add(meson->chosen, p);
        if (!all && map_get(&shared, program->name) == NOT_FOUND && !strpbrk(program->name, "*?"))
            meson->filters[p] =
                c_case_filter(arena, program, c_kept_cases(meson->gate, catalog, program));
        if (meson->filters[p])
            bitset_add(meson->parted, p);
    }
}

static void note_failure(const struct meson_gate *meson, const struct program *program,
                         const char *output)
{
    struct arena *arena = meson->build->arena;
    struct strings *failed = &meson->gate->result->failed, lines = text_split(arena, output, '\n');
    const struct listed_test *first = &meson->catalog.cases.items[*program->cases.items];
    size_t before = failed->count;
    for (size_t i = 0; !program->whole && i < lines.count; i++)
        strings_add(arena, failed,
                    c_failed_case(arena, &meson->catalog, program->name, lines.items[i]), NULL);
    if (failed->count == before)
        LIST_PUSH(arena, failed, program->whole ? first->id : program->name);
}

static void read_results(struct meson_gate *meson)
{
    json_t *results = meson_read_log(meson->build, "killrate-gate");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        for (size_t p = 0; p < meson->catalog.programs.count; p++) {
            const struct program *program = &meson->catalog.programs.items[p];
            if (!text_equal(program->label, json_text_at(result, "name")))
                continue;
            bitset_add(meson->chosen, p);
            bitset_add(meson->ran, p);
            if (!text_in_list("OK|SKIP|EXPECTEDFAIL|IGNORED", '|', json_text_at(result, "result")))
                note_failure(meson, program, json_text_at(result, "stdout"));
        }
    }
    json_decref(results);
}

static bool meson_test(struct meson_gate *meson, struct strings arguments, struct error *err)
{
    struct launch launch =
        build_launch(meson->build, "meson", "test", "-C", meson->build->tree.build, "--no-rebuild",
                     "--print-errorlogs", "--logbase=killrate-gate", NULL);
    struct process_result ended;
    strings_extend(meson->build->arena, &launch.argv, arguments);
    bool ok = gate_run(meson->gate, launch, NULL, NULL, &ended, err);
    read_results(meson);
    return ok;
}

static bool run_chosen(struct meson_gate *meson, struct error *err)
{
    struct arena *arena = meson->build->arena;
    const struct catalog *catalog = &meson->catalog;
    struct ids chosen = bitset_ids(arena, meson->chosen);
    struct strings names = { 0 };
    size_t whole = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < chosen.count; i++) {
        const char *filter = meson->filters[chosen.items[i]];
        const char *name =
            arena_printf(arena, ":%s", catalog->programs.items[chosen.items[i]].name);
        struct strings own = { 0 };
        whole += !filter;
        strings_add(arena, filter ? &own : &names, name, NULL);
        if (filter)
            LIST_PUSH(arena, &own,
                      arena_printf(arena, "--test-args=%s", shell_quote(arena, filter)));
        ok = !filter || meson_test(meson, own, err);
    }
    strings_sort(&names);
    ok = ok &&
         (!whole ||
          meson_test(meson, whole == catalog->programs.count ? (struct strings){ 0 } : names, err));
    for (size_t i = 0; ok && meson->gate->result->green && i < chosen.count; i++)
        ok = bitset_has(meson->ran, chosen.items[i]) ||
             FAIL(err, ERROR_UNTRUSTED, "meson did not run '%s', which is in the gate",
                  catalog->programs.items[chosen.items[i]].name);
    return ok;
}

bool meson_gate(const struct gate *gate, struct build *build, struct error *err)
{
    struct arena *arena = build->arena;
    struct meson_gate meson = { .gate = gate, .build = build, .catalog.arena = arena };
    if (!meson_build(build, err))
        return false;
    if (build->failed)
        return c_gate_unbuilt(gate, build, err);
    if (!meson_list(build, &meson.catalog, err))
        return false;
    size_t count = meson.catalog.programs.count;
    meson.chosen = bitset_new(arena, count);
    meson.parted = bitset_new(arena, count);
    meson.ran = bitset_new(arena, count);
    meson.filters = ARENA_ARRAY(arena, const char *, count);
    choose(&meson);
    bool ok = gate->request->aim != GATE_RUN || run_chosen(&meson, err);
    c_note_cases(gate, &meson.catalog, meson.chosen, meson.parted);
    return ok;
}
