#include "runners/native/cargo_targets.h"

#include "base/file.h"
#include "runners/native/execution.h"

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

void cargo_targets_add(const struct build *build, struct cargo_targets *targets,
                       const json_t *message)
{
    struct arena *arena = build->arena;
    const json_t *described = json_object_get(message, "target");
    const char *source = copy_at(arena, described, "src_path");
    const char *kind = json_string_value(json_array_get(json_object_get(described, "kind"), 0));
    struct cargo_target target = { .built = copy_at(arena, message, "executable"),
                                   .manifest = copy_at(arena, message, "manifest_path"),
                                   .is_integration = text_equal(kind, "test") };
    if (!target.built || !source || !kind || !target.manifest ||
        !json_is_true(json_object_get(json_object_get(message, "profile"), "test")))
        return;
    target.name = target.file =
        path_relative(arena, build->tree.root, path_normalize(arena, source));
    target.flag = text_in_list("bin|test|example|bench", '|', kind)
                      ? arena_printf(arena, "--%s=%s", kind, copy_at(arena, described, "name"))
                      : "--lib";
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
