#include "runners/jvm/exclusions.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"

static const char *text_of(const struct exclusions *exclusions, struct test_source *source)
{
    struct arena *arena = exclusions->gate->arena;
    struct bytes content;
    if (!source->text)
        source->text =
            file_read(arena, project_path(arena, exclusions->gate->suite->project, source->path),
                      &content, &(struct error){ 0 })
                ? content.data
                : "";
    return source->text;
}

struct exclusions exclusions_open(const struct gate *gate)
{
    struct exclusions exclusions = { .gate = gate };
    struct strings files = { 0 };
    if (gate->request->left_out.count)
        project_list_files(gate->arena, gate->suite->project->root, &files, &(struct error){ 0 });
    for (size_t i = 0; i < files.count; i++) {
        struct test_source source = { .path = files.items[i] };
        if (text_equal(path_name(source.path), "pom.xml") ||
            (text_ends_with(source.path, ".java") && !strstr(source.path, "src/main/")))
            LIST_PUSH(gate->arena, &exclusions.sources, source);
    }
    return exclusions;
}

bool exclusions_sources_mention(const struct exclusions *exclusions, const char *ending,
                                const char *text)
{
    for (size_t i = 0; i < exclusions->sources.count; i++) {
        struct test_source *source = &exclusions->sources.items[i];
        if (text_ends_with(source->path, ending) && strstr(text_of(exclusions, source), text))
            return true;
    }
    return false;
}

static bool method_read(struct arena *arena, const char *id, struct exclusion *method)
{
    const char *mark = strchr(id, '#');
    if (!mark || strstr(mark, " ["))
        return false;
    char *class_path = arena_copy(arena, id, (size_t)(mark - id));
    for (char *dot; (dot = strchr(class_path, '.'));)
        *dot = '/';
    size_t size = strcspn(++mark, "([");
    const char *name = arena_copy(arena, mark, size);
    *method = (struct exclusion){ id, class_path, name, mark[size] == '[' ? mark : name, true };
    return true;
}

/* Adds the parameters of what may be declarations of the method. */
static void add_signatures(struct arena *arena, const char *text, const char *name,
                           struct strings *signatures)
{
    const char *opening = arena_printf(arena, " %s(", name);
    for (const char *at = text; (at = strstr(at, opening)); at++)
        if (at > text && (isalnum((unsigned char)at[-1]) || strchr(">]", at[-1])))
            LIST_PUSH(arena, signatures, arena_copy(arena, at, strcspn(at, ")")));
}

/* An exclude hits every method of that name, so all of them must be unwanted. */
static bool can_exclude(const struct exclusions *exclusions, struct exclusion *method,
                        struct test_source *source)
{
    struct arena *arena = exclusions->gate->arena;
    /* A nested class that is inherited goes by the name of the class that declares it. */
    const char *nested = strrchr(method->class_path, '$');
    if (nested && !strstr(text_of(exclusions, source), arena_printf(arena, "class %s", nested + 1)))
        return false;
    struct strings signatures = { 0 }, ids = exclusions->gate->request->left_out;
    add_signatures(arena, text_of(exclusions, source), method->name, &signatures);
    bool inherits = strstr(source->text, " extends ") || strstr(source->text, " implements ");
    bool inherited = inherits && !signatures.count;
    method->unique_name &= signatures.count == 1 && !inherits;
    for (size_t i = 0; inherited && i < exclusions->sources.count; i++)
        add_signatures(arena, text_of(exclusions, &exclusions->sources.items[i]), method->name,
                       &signatures);
    strings_sort(&signatures);
    const char *id = method->id;
    size_t stem = (size_t)(strchr(id, '#') + 1 - id) + strlen(method->name), unwanted = 0;
    for (size_t i = 0; signatures.count > 1 && i < ids.count; i++)
        unwanted += !strncmp(ids.items[i], id, stem) && strchr("(", ids.items[i][stem]);
    return signatures.count == 1 || (signatures.count && unwanted >= signatures.count);
}

/* Several modules may have a class of that name, and the exclude hits them all. */
static bool is_safe(const struct exclusions *exclusions, struct exclusion *method, bool by_class)
{
    const char *ending = arena_printf(exclusions->gate->arena, "/%.*s.java",
                                      (int)strcspn(method->class_path, "$"), method->class_path);
    size_t found = 0;
    for (size_t i = 0; i < exclusions->sources.count; i++) {
        struct test_source *source = &exclusions->sources.items[i];
        if (!text_ends_with(source->path, ending))
            continue;
        if (by_class ? !strings_contain(exclusions->gate->request->idle_files, source->path)
                     : !can_exclude(exclusions, method, source))
            return false;
        found++;
    }
    /* A name without a package stands for that class in every package. */
    return found == 1 || (found && strchr(method->class_path, '/'));
}

void exclusions_choose(struct exclusions *exclusions, bool by_class)
{
    const struct gate *gate = exclusions->gate;
    exclusions->chosen.count = 0;
    for (size_t i = 0; i < gate->request->left_out.count; i++) {
        struct exclusion method;
        if (method_read(gate->arena, gate->request->left_out.items[i], &method) &&
            is_safe(exclusions, &method, by_class))
            LIST_PUSH(gate->arena, &exclusions->chosen, method);
    }
}

/* A tool has "total(int)[2]" for each run of the test "total(int)". */
void exclusions_note_run(struct exclusions *exclusions, const char *outer, const char *class_name,
                         const char *method, bool failed)
{
    const struct gate *gate = exclusions->gate;
    const char *nested = strchr(class_name, '$');
    if (nested && outer && !strchr(outer, '$'))
        class_name = arena_printf(gate->arena, "%s%s", outer, nested);
    char *name = arena_strdup(gate->arena, method), *runs = strstr(name, ")[");
    if (runs && strchr(name, '(') < strchr(name, '['))
        runs[1] = '\0';
    if (text_ends_with(name, "()"))
        name[strlen(name) - 2] = '\0';
    const char *id = arena_printf(gate->arena, "%s#%s", class_name, name);
    map_put(gate->arena, &exclusions->ran, id, 0);
    if (*name)
        gate_note(gate, id, false);
    if (failed)
        LIST_PUSH(gate->arena, &gate->result->failed,
                  *name ? id : arena_strdup(gate->arena, class_name));
}

void exclusions_close(const struct exclusions *exclusions)
{
    for (size_t i = 0; i < exclusions->chosen.count; i++)
        if (map_get(&exclusions->ran, exclusions->chosen.items[i].id) == NOT_FOUND)
            gate_note(exclusions->gate, exclusions->chosen.items[i].id, true);
}
