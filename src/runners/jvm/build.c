#include "runners/jvm/build.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/file.h"

const char *jdk_program(struct arena *arena, const char *jdk, const char *name)
{
    const char *home = jdk ? jdk : getenv("JAVA_HOME");
    return home && *home ? arena_printf(arena, "%s/bin/%s", home, name) : name;
}

struct strings javac_options_to_keep(struct arena *arena, struct strings options)
{
    static const char valued[] = "--release|-source|-target|-encoding|-processor|-processorpath|"
                                 "--add-exports|--add-modules";
    struct strings kept = { 0 };
    for (size_t i = 0; i < options.count; i++) {
        const char *option = options.items[i];
        if (text_in_list(valued, '|', option) && i + 1 < options.count)
            strings_add(arena, &kept, option, options.items[++i], NULL);
        else if (text_in_list("-parameters|--enable-preview|-proc:none", '|', option) ||
                 text_starts_with(option, "-A") ||
                 text_in_list(valued, '|', arena_copy(arena, option, strcspn(option, "="))))
            LIST_PUSH(arena, &kept, option);
    }
    return kept;
}

const char *class_path_find(struct strings class_path, const char *artifact)
{
    size_t size = strlen(artifact);
    for (size_t i = 0; i < class_path.count; i++) {
        const char *name = path_name(class_path.items[i]);
        if (text_starts_with(name, artifact) && name[size] == '-' &&
            isdigit((unsigned char)name[size + 1]))
            return class_path.items[i];
    }
    return NULL;
}

const char *build_rebase(struct arena *arena, const struct jvm_build *build, const char *top,
                         const char *text)
{
    struct buffer moved = { 0 };
    for (const char *at; (at = strstr(text, build->top)); text = at + strlen(build->top))
        buffer_printf(&moved, "%.*s%s", (int)(at - text), text, top);
    buffer_add_text(&moved, text);
    return buffer_finish(&moved, arena);
}

const char *build_overlay(struct arena *arena, const char *overlay, const struct source_set *set)
{
    return arena_printf(arena, "%s/%016" PRIx64, overlay, hash_text(set->classes, 0));
}

/* Whether the build has packed this jar from what we cannot tell, so from any set. */
static bool is_unknown_jar(const struct jvm_build *build, const char *path)
{
    bool unknown = false;
    for (size_t i = 0; i < build->modules.count && text_ends_with(path, ".jar"); i++)
        unknown |= path_below(build->modules.items[i].output, path) != NULL;
    for (size_t i = 0; i < build->sets.count && unknown; i++)
        unknown = !text_equal(build->sets.items[i].jar, path);
    return unknown;
}

const char *build_class_path(struct arena *arena, const struct jvm_build *build,
                             struct strings class_path, const char *top, const char *overlay)
{
    struct strings entries = { 0 };
    for (size_t i = 0; i < class_path.count; i++) {
        const char *entry = class_path.items[i];
        bool any = is_unknown_jar(build, entry);
        for (size_t s = 0; s < build->sets.count; s++) {
            const struct source_set *set = &build->sets.items[s];
            bool packed = text_equal(entry, set->jar);
            if (!any && !packed && !text_equal(entry, set->classes) &&
                !text_equal(entry, set->copied_resources))
                continue;
            const char *stand_in = overlay ? build_overlay(arena, overlay, set) : NULL;
            if (stand_in && !strings_contain(entries, stand_in) && file_exists(stand_in))
                LIST_PUSH(arena, &entries, stand_in);
            if (packed)
                strings_add(arena, &entries, build_rebase(arena, build, top, set->classes),
                            build_rebase(arena, build, top, set->copied_resources), NULL);
        }
        LIST_PUSH(arena, &entries, build_rebase(arena, build, top, entry));
    }
    return strings_join(arena, entries, ":");
}

const char *build_name_in(struct strings folders, const char *path)
{
    const char *shortest = NULL;
    for (size_t i = 0; i < folders.count; i++) {
        const char *name = path_below(folders.items[i], path);
        shortest = name && (!shortest || strlen(name) < strlen(shortest)) ? name : shortest;
    }
    return shortest;
}

static bool set_lists(const struct source_set *set, const char *path)
{
    const char *name = build_name_in(set->sources, path);
    return name && class_filter_passes(&set->filter, name);
}

bool build_set_compiles(const struct jvm_build *build, const struct source_set *set,
                        const char *path)
{
    const struct source_set *holder = NULL;
    for (size_t s = 0; s < build->sets.count; s++) {
        const struct source_set *other = &build->sets.items[s];
        const char *folder = build->modules.items[other->module].folder;
        if (set_lists(other, path))
            return set_lists(set, path);
        if (path_below(folder, path) && !other->filter.includes.count &&
            (!holder || strlen(folder) > strlen(build->modules.items[holder->module].folder)))
            holder = other;
    }
    return holder == set;
}

const char *build_source_of(struct arena *arena, const struct jvm_build *build, const char *path)
{
    bool is_class = text_ends_with(path, ".class"), built = is_unknown_jar(build, path);
    for (size_t s = 0; s < build->sets.count; s++) {
        const struct source_set *set = &build->sets.items[s];
        const char *name = path_below(is_class ? set->classes : set->copied_resources, path);
        struct strings folders = is_class ? set->sources : set->resources;
        built |= name != NULL;
        if (name && is_class)
            name = arena_printf(arena, "%.*s.java", (int)strcspn(name, "$."), name);
        for (size_t i = 0; name && i < folders.count; i++)
            if (file_exists(path_join(arena, folders.items[i], name)))
                return path_join(arena, folders.items[i], name);
    }
    return built ? NULL : path;
}
