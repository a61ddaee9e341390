#include "runners/jvm/overlay.h"

#include <string.h>

#include "base/file.h"

static bool has_text(const char *text, size_t size, const char *part)
{
    return memmem(text, size, part, strlen(part)) != NULL;
}

/* The length of the comment at `text`, or 0. */
static size_t comment_size(const char *text)
{
    const char *end = text_starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end + 2 - text) : text_starts_with(text, "//") ? strcspn(text, "\n") : 0;
}

bool java_shares_constants(struct bytes source)
{
    struct buffer head = { 0 }; /* the declaration so far, without comments */
    bool in_interface = false, shares = false;
    for (const char *at = source.data; *at && !shares; at++) {
        /* In a string, what looks like a comment has no blank before it. */
        size_t comment = at == source.data || strchr(" \t\n;{}", at[-1]) ? comment_size(at) : 0;
        const char *text = buffer_text(&head);
        if (comment) {
            at += comment - 1;
        } else if (*at == '=') {
            bool constant = in_interface || (has_text(text, head.size, "final") &&
                                             has_text(text, head.size, "static"));
            shares = constant && !has_text(text, head.size, "private ") &&
                     !text_starts_with(at, "= new ");
        } else if (strchr(";{}", *at)) {
            in_interface |= has_text(text, head.size, "interface ");
            buffer_clear(&head);
        } else {
            buffer_add_char(&head, *at);
        }
    }
    buffer_free(&head);
    return shares;
}

static bool open_compiler(struct overlay *overlay, struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    struct launch launch = worker_launch(overlay->worker);
    strings_add(arena, &launch.argv, jdk_program(arena, overlay->build->jdk, "java"), COMPILER_JIT,
                COMPILER_STACK, "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp",
                overlay->build->adapters, "killrate.Compiler", NULL);
    return javac_open(&overlay->javac, launch, err);
}

static const char *in_copy(const struct overlay *overlay, const char *path)
{
    return build_rebase(overlay->worker->scratch, overlay->build, overlay->worker->workspace->top,
                        path);
}

static bool compile(struct overlay *overlay, const struct source_set *set, struct strings files,
                    struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    const char *output = build_overlay(arena, overlay->folder, set), *refusal;
    if (!folder_make(output, err) || (!overlay->javac.process && !open_compiler(overlay, err)))
        return false;
    struct strings arguments = { 0 }, class_path = { 0 };
    LIST_PUSH(arena, &class_path, set->classes);
    strings_extend(arena, &class_path, set->class_path);
    strings_add(arena, &arguments, "-g", "-nowarn", "-Xmaxerrs", "1", "-implicit:none",
                "-sourcepath", output, "-d", output, "-cp",
                build_class_path(arena, overlay->build, class_path, overlay->worker->workspace->top,
                                 overlay->folder),
                NULL);
    for (size_t i = 0; i < set->javac_options.count; i++)
        LIST_PUSH(arena, &arguments, in_copy(overlay, set->javac_options.items[i]));
    strings_extend(arena, &arguments, files);
    if (!javac_compile(arena, &overlay->javac, arguments, &refusal, err))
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

/* The part of `path` below the innermost of the folders, or NULL. */
static const char *name_in(struct strings folders, const char *path)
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
    const char *name = name_in(set->sources, path);
    return name && class_filter_passes(&set->filter, name);
}

/* Whether the set compiles the file at that path of the built tree. A plugin may add source
 * folders, so a file that no set lists goes to the first whole set of its module. */
static bool set_compiles(const struct jvm_build *build, const struct source_set *set,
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

static bool copy_resource(const struct overlay *overlay, const struct source_set *set,
                          const char *path, struct error *err)
{
    struct arena *arena = overlay->worker->scratch;
    const char *name = name_in(set->resources, path);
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
            else if (set_compiles(overlay->build, set, edited.items[i]))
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
