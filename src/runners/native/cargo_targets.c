#include "runners/native/cargo_targets.h"

#include <string.h>

#include "base/file.h"
#include "runners/native/execution.h"

/* Each of these chooses the targets of `cargo test`. */
#define TARGET_FLAGS                                                                               \
    "--lib|--bin|--bins|--test|--tests|--example|--examples|--bench|--benches|--doc|--all-targets"

static const char *copy_at(struct arena *arena, const json_t *object, const char *key)
{
    return arena_strdup(arena, json_string_value(json_object_get(object, key)));
}

static const char *long_name(const struct build *build, const struct cargo_target *target)
{
    const char *package = path_relative(build->arena, build->tree.root, target->manifest);
    return text_equal(package, "Cargo.toml")
               ? arena_printf(build->arena, "%s (%s)", target->file, target->flag)
               : arena_printf(build->arena, "%s (%s in %s)", target->file, target->flag,
                              path_folder(build->arena, package));
}

const char *cargo_target_kind(const json_t *described)
{
    return json_string_value(json_array_get(json_object_get(described, "kind"), 0));
}

static const char *flag_of(struct arena *arena, const json_t *described)
{
    const char *kind = cargo_target_kind(described);
    return text_in_list("bin|test|example|bench", '|', kind)
               ? arena_printf(arena, "--%s=%s", kind, copy_at(arena, described, "name"))
               : "--lib";
}

static const char *file_of(const struct build *build, const char *source)
{
    return path_relative(build->arena, build->tree.root, path_normalize(build->arena, source));
}

void cargo_targets_add(const struct build *build, struct cargo_targets *targets,
                       const json_t *message)
{
    struct arena *arena = build->arena;
    const json_t *described = json_object_get(message, "target");
    const char *source = copy_at(arena, described, "src_path");
    const char *kind = cargo_target_kind(described);
    struct cargo_target target = { .built = copy_at(arena, message, "executable"),
                                   .manifest = copy_at(arena, message, "manifest_path"),
                                   .is_integration = text_equal(kind, "test") };
    if (!target.built || !source || !kind || !target.manifest ||
        !json_is_true(json_object_get(json_object_get(message, "profile"), "test")))
        return;
    target.name = target.file = file_of(build, source);
    target.flag = flag_of(arena, described);
    uint64_t hash = hash_text(long_name(build, &target), 0);
    target.link = arena_printf(arena, "%s/%016llx", build->tree.build, (unsigned long long)hash);
    for (size_t i = 0; i < targets->count; i++)
        if (text_equal(targets->items[i].file, target.file)) {
            targets->items[i].name = long_name(build, &targets->items[i]);
            target.name = long_name(build, &target);
        }
    LIST_PUSH(arena, targets, target);
}

bool cargo_target_is_whole(const struct cargo_target *target)
{
    return !program_file_holds(target->built, framework_libtest.mark);
}

bool cargo_targets_are_chosen(const struct build *build)
{
    return build_has_argument(build, TARGET_FLAGS);
}

json_t *cargo_metadata(struct build *build)
{
    const char *answer;
    struct launch launch =
        build_launch(build, "cargo", "metadata", "--no-deps", "--format-version=1", NULL);
    return build_query(build, launch, "cargo metadata", &answer, &(struct error){ 0 })
               ? json_loads(answer, 0, NULL)
               : NULL;
}

/* Adds the flags of the targets with that root file. False if there is none. */
static bool add_flags(const struct build *build, const json_t *packages, const char *file,
                      struct strings *flags)
{
    size_t before = flags->count;
    for (size_t p = 0; p < json_array_size(packages); p++) {
        const json_t *targets = json_object_get(json_array_get(packages, p), "targets");
        for (size_t i = 0; i < json_array_size(targets); i++) {
            const json_t *described = json_array_get(targets, i);
            const char *source = json_string_value(json_object_get(described, "src_path"));
            if (source && cargo_target_kind(described) && text_equal(file_of(build, source), file))
                LIST_PUSH(build->arena, flags, flag_of(build->arena, described));
        }
    }
    return flags->count > before;
}

struct strings cargo_targets_flags(struct build *build, struct strings tests)
{
    struct strings files = { 0 }, flags = { 0 };
    for (size_t i = 0; i < tests.count; i++) {
        const char *id = tests.items[i], *end = strstr(id, "::");
        LIST_PUSH(build->arena, &files,
                  end ? arena_copy(build->arena, id, (size_t)(end - id)) : id);
    }
    strings_sort(&files);
    json_t *metadata =
        files.count && !cargo_targets_are_chosen(build) ? cargo_metadata(build) : NULL;
    bool found = metadata != NULL;
    for (size_t i = 0; found && i < files.count; i++)
        found = add_flags(build, json_object_get(metadata, "packages"), files.items[i], &flags);
    json_decref(metadata);
    strings_sort(&flags);
    return found ? flags : (struct strings){ 0 };
}
