#include "runners/native/meson_listing.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/c_programs.h"
#include "runners/native/recording.h"

/* Passes by every protocol, and runs nothing. */
#define STAND_IN "sh -c 'echo 1..1; echo ok'"
#define LISTING_LOG "killrate-listing"
/* Meson draws this anew for each run, unless it is set. */
#define PERTURB "MALLOC_PERTURB_"

enum { SKIP_CODE = 77, STAND_IN_WORDS = 3 };

json_t *meson_read_log(const struct build *build, const char *name)
{
    struct arena *arena = build->arena;
    const char *folder = path_join(arena, build->tree.build, "meson-logs");
    struct strings names = { 0 };
    json_t *results = json_array();
    folder_list(arena, folder, &names, &(struct error){ 0 });
    /* Meson adds the name of a wrapper or a setup to the log's. */
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct bytes content;
        if (!text_starts_with(names.items[i], name) || !text_ends_with(path, ".json") ||
            !file_read(arena, path, &content, &(struct error){ 0 }))
            continue;
        struct strings lines = text_split(arena, content.data, '\n');
        for (size_t k = 0; k < lines.count; k++)
            json_array_append_new(results, json_loads(lines.items[k], JSON_ALLOW_NUL, NULL));
        folder_remove(path);
    }
    return results;
}

/* Whether the result in the log is that of the declared test. */
static bool is_result_of(const json_t *result, const json_t *declared)
{
    const json_t *command = json_object_get(declared, "cmd");
    const json_t *logged = json_object_get(result, "command");
    bool same = text_ends_with(json_text_at(result, "name"), json_text_at(declared, "name"));
    for (size_t i = 0; same && i < json_array_size(command); i++)
        same = json_equal(json_array_get(command, i), json_array_get(logged, STAND_IN_WORDS + i));
    return same;
}

static struct strings added_env(struct arena *arena, const struct launch *launch,
                                const json_t *result, const json_t *declared)
{
    struct strings env = { 0 };
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(result, "env"), name, value)
    {
        const char *entry = arena_printf(arena, "%s=%s", name, json_string_value(value));
        if (recording_is_inherited(launch, entry))
            continue;
        bool drawn =
            text_equal(name, PERTURB) && !json_object_get(json_object_get(declared, "env"), name);
        LIST_PUSH(arena, &env, drawn ? PERTURB "=165" : entry);
    }
    return env;
}

static bool add_test(struct c_listing *listing, const struct launch *launch, const json_t *result,
                     const json_t *declared, struct error *err)
{
    struct arena *arena = listing->catalog->arena;
    const char *name = arena_strdup(arena, json_text_at(declared, "name"));
    const char *build = listing->build->tree.build, *folder = json_text_at(declared, "workdir");
    struct listed_test test = { .id = name, .name = name };
    struct program program = {
        .env = added_env(arena, launch, result, declared),
        .folder = path_join(arena, build, folder),
        .inverted = text_equal(json_text_at(result, "result"), "UNEXPECTEDPASS"),
        .skip_code = SKIP_CODE,
        .timeout_ms = 1e3 * fmax(0, json_number_value(json_object_get(declared, "timeout"))),
        .sharing =
            json_is_false(json_object_get(declared, "is_parallel")) ? SHARES_NOTHING : SHARES_ALL,
        .name = name,
        .label = arena_strdup(arena, json_text_at(result, "name")),
    };
    json_add_texts(arena, &program.argv, json_object_get(declared, "cmd"));
    const char *target = program.argv.count ? path_below(build, *program.argv.items) : NULL;
    c_listing_probe(listing, arena_printf(arena, " -o %s.p/", target ? target : "/"), &program,
                    &test);
    if (text_equal(json_text_at(declared, "protocol"), "tap")) {
        program.framework = &framework_tap;
        program.whole = true;
    }
    return c_listing_add(listing, program, test, err);
}

/* Only `meson test` itself tells which tests run by default, their whole environment, and which
 * are meant to fail. Its log has them in the order in which they are declared. */
bool meson_list(struct build *build, struct catalog *catalog, struct error *err)
{
    struct launch launch =
        build_launch(build, "meson", "test", "-C", build->tree.build, "--no-rebuild",
                     "--num-processes=1", "--logbase=" LISTING_LOG, "--wrapper=" STAND_IN, NULL);
    struct process_result ended;
    if (!process_run(build->arena, &launch, &ended, err))
        return false;
    json_t *results = meson_read_log(build, LISTING_LOG);
    json_t *tests = json_load_file(
        path_join(build->arena, build->tree.build, "meson-info/intro-tests.json"), 0, NULL);
    struct c_listing listing = c_listing_open(build, catalog);
    size_t taken = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(tests); i++)
        if (is_result_of(json_array_get(results, taken), json_array_get(tests, i)))
            ok = add_test(&listing, &launch, json_array_get(results, taken++),
                          json_array_get(tests, i), err);
    if (ok && (taken < json_array_size(results) || (!taken && !process_succeeded(&ended)))) {
        error_set(err, ERROR_INPUT, "cannot learn how meson starts the tests:\n%s",
                  text_last_lines(build->arena, ended.output, 5));
        ok = FAIL_HINT(err, "if a wrapper runs them, give --test-command instead");
    }
    c_listing_close(&listing);
    json_decref(tests);
    json_decref(results);
    return ok;
}
