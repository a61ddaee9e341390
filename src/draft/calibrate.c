#include "draft/calibrate.h"

#include "analysis/catches.h"
#include "base/file.h"
#include "draft/needed_paths.h"
#include "draft/sandbox.h"
#include "draft/stage.h"
#include "run/measure.h"
#include "store/store.h"

/* Survivors need only the tests that vote. A candidate is new, so its flakiness gets a harder look
 * than `run` takes. */
#define SURVIVOR_REPEATS "2"
#define CANDIDATE_REPEATS "10"

static void assign(struct settings *settings, const char *name, struct strings values)
{
    struct setting *setting = settings_find(settings, name);
    if (setting)
        setting->values = values;
}

void calibrate_clear_scope(struct settings *settings)
{
    static const char *const names[] = { "since", "shard", "on" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assign(settings, names[i], (struct strings){ 0 });
}

/* The user's settings for a measurement of just those mutants. */
static struct settings settings_for(const struct calibration *calibration, struct ids mutants,
                                    const char *repeats)
{
    struct arena *arena = calibration->arena;
    struct settings settings = { 0 };
    measure_declare(arena, &settings);
    for (size_t i = 0; i < settings.all.count; i++)
        settings.all.items[i].values =
            settings_list(calibration->settings, settings.all.items[i].option->name);
    strings_extend(arena, &settings.passed, calibration->settings->passed);
    struct strings ids = { 0 };
    for (size_t i = 0; i < mutants.count; i++)
        LIST_PUSH(arena, &ids, calibration->subject->matrix->mutants.items[mutants.items[i]].id);
    assign(&settings, "only", ids);
    if (!settings_given(&settings, "repeats"))
        strings_add(arena, &settings_find(&settings, "repeats")->values, repeats, NULL);
    return settings;
}

bool calibrate_survivors(const struct calibration *calibration, struct ids *survivors,
                         struct error *err)
{
    struct arena *arena = calibration->arena;
    const struct subject *subject = calibration->subject;
    *survivors = subject->in_patch;
    if (!survivors->count || (!subject->bench && !settings_given(calibration->settings, "runner") &&
                              !stage_neighbour(arena, subject, calibration->settings->passed)))
        return true;
    struct settings settings = settings_for(calibration, subject->in_patch, SURVIVOR_REPEATS);
    struct measurement request = { .project = subject->project,
                                   .settings = &settings,
                                   .progress = calibration->progress,
                                   .runner = calibration->runner };
    struct matrix *matrix;
    if (!measure(arena, &request, &matrix, err) || !corpus_check(matrix, err))
        return false;
    struct catches catches = catches_index(arena, matrix);
    *survivors = (struct ids){ 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        if (catches.status[m] == STATUS_SURVIVED || catches.status[m] == STATUS_UNREACHED)
            LIST_PUSH(arena, survivors,
                      map_get(&subject->matrix->mutant_ids, matrix->mutants.items[m].id));
    return true;
}

static void add_options(struct arena *arena, const struct settings *settings, struct strings *argv)
{
    for (size_t i = 0; i < settings->all.count; i++) {
        const struct setting *setting = &settings->all.items[i];
        for (size_t k = 0; k < setting->values.count; k++)
            LIST_PUSH(
                arena, argv,
                arena_printf(arena, "--%s=%s", setting->option->name, setting->values.items[k]));
    }
    LIST_PUSH(arena, argv, "--");
    strings_extend(arena, argv, settings->passed);
}

static bool measure_in(const struct calibration *calibration, const char *folder,
                       struct candidates *candidates, struct matrix **matrix, struct error *err)
{
    struct arena *arena = calibration->arena;
    const struct subject *subject = calibration->subject;
    struct settings settings = settings_for(
        calibration, ids_up_to(arena, subject->matrix->mutants.count), CANDIDATE_REPEATS);
    const char *stage = path_join(arena, folder, "stage"), *temp = path_join(arena, folder, "tmp");
    const char *store = path_join(arena, folder, "matrix.db");
    const char *self = path_real(arena, "/proc/self/exe");
    if (!self)
        return FAIL_SYSTEM(err, "cannot find killrate's own program");
    struct strings readable = { 0 };
    strings_add(arena, &readable, self, NULL);
    if (!needed_paths_add(arena, calibration->runner, subject->project, &settings, &readable,
                          err) ||
        !stage_write(arena, subject, candidates, stage, &settings.passed, err) ||
        !folder_make(temp, err))
        return false;
    struct launch launch = sandbox_launch(arena, calibration->settings, readable, folder);
    struct process_result result;
    launch.folder = subject->project->start;
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "TMPDIR=%s", temp));
    strings_add(arena, &launch.argv, self, "draft-measure", "--quiet", "--stage", stage, "--store",
                store, NULL);
    add_options(arena, &settings, &launch.argv);
    if (process_check(arena, &launch, "the calibration", &result, err))
        return store_load(arena, store, matrix, err) && corpus_check(*matrix, err);
    if (err->kind != ERROR_INTERRUPTED)
        error_hint(err, "the suite runs here without network, /run, your home folder or most "
                        "variables: leave tests out with arguments after --, or give --keep-path "
                        "or --keep-env");
    return false;
}

bool calibrate_candidates(const struct calibration *calibration, struct candidates *candidates,
                          struct matrix **matrix, struct error *err)
{
    size_t left = candidates_left(candidates),
           mutants = calibration->subject->matrix->mutants.count;
    struct temp_root temp_root = { 0 };
    progress_note(calibration->progress, "calibrating %zu candidate%s on %zu mutant%s", left,
                  text_plural(left), mutants, text_plural(mutants));
    bool ok = temp_root_open(calibration->arena, calibration->subject->project, &temp_root, err) &&
              measure_in(calibration, temp_root.path, candidates, matrix, err);
    temp_root_close(&temp_root);
    return ok;
}
