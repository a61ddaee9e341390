#include "runners/jvm/overlay.h"

#include <string.h>

#include "base/file.h"
#include "runners/jvm/shared_constants.h"

static const char *in_copy(const struct overlay *overlay, const char *path)
{
    return build_rebase(overlay->worker->scratch, overlay->build, overlay->worker->workspace->top,
                        path);
}

bool overlay_ask(struct overlay *overlay, struct strings arguments, const char **refusal,
                 struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    struct launch launch = worker_launch(overlay->worker);
    strings_add(arena, &launch.argv, jdk_program(arena, overlay->build->jdk, "java"), COMPILER_JIT,
                COMPILER_STACK, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Duser.language=en", "-cp",
                overlay->build->adapters, "killrate.Compiler", NULL);
    return (overlay->javac.process || javac_open(&overlay->javac, launch, err)) &&
           javac_compile(arena, &overlay->javac, arguments, refusal, err);
}

bool overlay_compile(struct overlay *overlay, const struct source_set *set, const char *output,
                     struct strings more, const char **refusal, struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    struct strings arguments = { 0 }, class_path = { 0 };
    if (!folder_make(output, err))
        return false;
    LIST_PUSH(arena, &class_path, set->classes);
    strings_extend(arena, &class_path, set->class_path);
    LIST_PUSH(arena, &class_path, overlay->build->adapters);
    strings_add(arena, &arguments, "-g", "-nowarn", "-implicit:none", "-sourcepath", output, "-d",
                output, "-cp",
                build_class_path(arena, overlay->build, class_path, overlay->worker->workspace->top,
                                 overlay->folder),
                NULL);
    for (size_t i = 0; i < set->javac_options.count; i++)
        LIST_PUSH(arena, &arguments, in_copy(overlay, set->javac_options.items[i]));
    strings_extend(arena, &arguments, more);
    return overlay_ask(overlay, arguments, refusal, err);
}

static bool compile(struct overlay *overlay, const struct source_set *set, struct strings files,
                    struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    const char *refusal;
    strings_add(arena, &files, "-Xmaxerrs", "1", NULL);
    if (!overlay_compile(overlay, set, build_overlay(arena, overlay->folder, set), files, &refusal,
                         err))
        return false;
    const char *root = refusal ? strstr(refusal, overlay->worker->workspace->root) : NULL;
    refusal = root ? root + strlen(overlay->worker->workspace->root) + 1 : refusal;
    if (refusal)
        overlay->refusal = arena_copy(overlay->worker->arena, refusal, strcspn(refusal, "\n"));
    return true;
}

/* Those that the build tool compiled: a project may leave some out. */
static void add_all_sources(const struct overlay *overlay, const struct source_set *set,
                            const char *sources, struct strings *files)
{
    struct arena *arena = overlay->worker->scratch;
    const char *folder = in_copy(overlay, sources), *classes = in_copy(overlay, set->classes);
    struct strings names;
    struct error ignored;
    project_list_files(arena, folder, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        int stem = (int)strlen(name) - (int)strlen(".java");
        if (text_ends_with(name, ".java") && !text_ends_with(name, "-info.java") &&
            class_filter_passes(&set->filter, name) &&
            file_exists(arena_printf(arena, "%s/%.*s.class", classes, stem, name)))
            LIST_PUSH(arena, files, path_join(arena, folder, name));
    }
}

static bool copy_resource(const struct overlay *overlay, const struct source_set *set,
                          const char *path, struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    const char *name = build_name_in(set->resources, path);
    const char *output = build_overlay(arena, overlay->folder, set);
    struct bytes content;
    return !name || (file_read(arena, in_copy(overlay, path), &content, err) &&
                     file_replace(path_join(arena, output, name), content.data, content.size, err));
}

/* `edited` are paths of the built tree. With `everything`, all else is compiled too. */
static bool build_sets(struct overlay *overlay, struct strings edited, bool everything,
                       struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    bool ok = true;
    for (size_t s = 0; ok && !overlay->refusal && s < overlay->build->sets.count; s++) {
        const struct source_set *set = &overlay->build->sets.items[s];
        struct strings files = { 0 };
        for (size_t i = 0; ok && i < edited.count; i++) {
            if (!text_ends_with(edited.items[i], ".java"))
                ok = copy_resource(overlay, set, edited.items[i], err);
            else if (build_set_compiles(overlay->build, set, edited.items[i]))
                LIST_PUSH(arena, &files, in_copy(overlay, edited.items[i]));
        }
        /* Only the edited set and those built after it can depend on the edit. */
        bool whole = everything && (files.count || file_exists(overlay->folder) || !edited.count);
        for (size_t i = 0; whole && i < set->sources.count; i++)
            add_all_sources(overlay, set, set->sources.items[i], &files);
        strings_sort(&files);
        ok = ok && (!files.count || compile(overlay, set, files, err));
    }
    return ok;
}

/* Whether other classes may have to be compiled again, for a constant or a signature. */
static bool reaches_others(const struct mutant *mutant, const struct edit *edit,
                           const struct source_file *file)
{
    if (!text_ends_with(file->path, ".java") || edit->unit_end)
        return false;
    return mutant->origin != ORIGIN_GENERATED || java_shares_constants(file->content);
}

static void empty(struct overlay *overlay)
{
    folder_remove(overlay->folder);
    overlay->mutant = NULL;
    overlay->refusal = NULL;
}

bool overlay_update(struct overlay *overlay, const struct mutant *mutant, struct error *err)
{
    if (mutant == overlay->mutant)
        return true;
    empty(overlay);
    overlay->mutant = mutant;
    struct arena *arena = overlay->worker->scratch;
    struct strings edited = { 0 };
    bool everything = false;
    for (size_t i = 0; mutant && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        const struct source_file *file = &overlay->worker->suite->matrix->files.items[edit->file];
        if (edit->kind == EDIT_DELETE_FILE) {
            overlay->refusal = "a file cannot be taken away from the class path";
            return true;
        }
        if (path_matches("*.kt|*.scala", path_name(file->path)) ||
            path_matches("src/*/groovy|*/src/*/groovy", file->path)) {
            overlay->refusal = "only Java sources are compiled again; the command runner takes any";
            return true;
        }
        LIST_PUSH(arena, &edited, path_join(arena, overlay->build->root, file->path));
        everything |= reaches_others(mutant, edit, file);
    }
    return build_sets(overlay, edited, everything, err);
}

bool overlay_check(struct overlay *overlay, struct error *err)
{
    if (!build_sets(overlay, (struct strings){ 0 }, true, err))
        return false;
    if (overlay->refusal) {
        error_set(err, ERROR_UNTRUSTED,
                  "the clean code does not compile without its build tool: %s", overlay->refusal);
        return FAIL_HINT(err, "make annotation processors dependencies of the module, or give "
                              "--test-command and --results to build for each mutant");
    }
    empty(overlay);
    return true;
}
