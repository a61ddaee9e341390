#include "runners/native/c_gate.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"

bool c_choose_gate_folder(struct build *build, const char *usual, const char *mark,
                          const char *ours, struct error *err)
{
    struct arena *arena = build->arena;
    const struct project *project = build->suite->project;
    const char *folder = settings_text(build->suite->settings, "build-dir");
    struct strings names = text_split(arena, usual, '|');
    for (size_t i = 0; !folder && i < names.count; i++)
        if (project_has(project, path_join(arena, names.items[i], mark)))
            folder = project_path(arena, project, names.items[i]);
    build->tree.build =
        folder ? folder : project_path(arena, project, path_join(arena, PROJECT_CACHE, ours));
    return folder || file_replace(path_join(arena, build->tree.build, ".gitignore"), "*\n", 2, err);
}

struct strings c_kept_cases(const struct gate *gate, const struct catalog *catalog,
                            const struct program *program)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < program->cases.count; i++) {
        const struct listed_test *test = &catalog->cases.items[program->cases.items[i]];
        if (!gate_wants_out(gate, test->id))
            LIST_PUSH(gate->arena, &names, test->name);
    }
    return names;
}

const char *c_case_filter(struct arena *arena, const struct program *program, struct strings names)
{
    struct strings argv = { 0 };
    if (!names.count || names.count == program->cases.count)
        return NULL;
    program->framework->select(arena, names, &argv);
    return strlen(*argv.items) > ARGUMENT_LIMIT_BYTES ? NULL : *argv.items;
}

const char *c_failed_case(struct arena *arena, const struct catalog *catalog, const char *prefix,
                          const char *line)
{
    static const char mark[] = "[  FAILED  ] ";
    if (!text_starts_with(line, mark))
        return NULL;
    line += strlen(mark);
    const char *id = arena_printf(arena, "%s::%.*s", prefix, (int)strcspn(line, " ,"), line);
    return map_get(&catalog->ids, id) == NOT_FOUND ? NULL : id;
}

bool c_gate_unbuilt(const struct gate *gate, const struct build *build, struct error *err)
{
    if (gate->request->aim != GATE_RUN)
        return build_fail(build, err);
    fputs(build->log, stderr);
    gate->result->green = false;
    return true;
}

void c_note_cases(const struct gate *gate, const struct catalog *catalog, struct bitset chosen,
                  struct bitset parted)
{
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct listed_test *test = &catalog->cases.items[i];
        gate_note(gate, test->id,
                  !bitset_has(chosen, test->program) ||
                      (bitset_has(parted, test->program) && gate_wants_out(gate, test->id)));
    }
}
