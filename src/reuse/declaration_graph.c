#include "reuse/declaration_graph.h"

#include <string.h>

#include "base/file.h"
#include "reuse/name_links.h"

/* What code outside the project may do with a class, through its bases. */
enum class_use { USE_NOT_KNOWN_YET, USE_NONE, USE_CALLS_METHODS, USE_ANY };

/* A declaration that reads the same in many files has a node in each, which only that file's names
 * lead to, and one for all the other files. So one more copy of it changes nothing for those. */
struct node {
    const struct declaration *it;
    uint32_t file; /* NOT_FOUND for the node that the other files share */
    enum class_use use;
};

struct declaration_graph {
    struct code_files *files;
    uint32_t *first_node; /* of each file; NOT_FOUND if it is not included */
    struct bitset product;
    LIST_OF(struct node) nodes;
    struct name_links named; /* sorted by name, like the next */
    struct name_links users; /* of a name; only in the product's graph */
};

static bool is_product(const struct code_files *files, uint32_t f)
{
    const char *path = files->matrix->files.items[f].path;
    const struct language *language = code_files_language(files, f);
    return language && language->declare && !path_matches(language->tests, path) &&
           !path_matches(language->outside, path) && !path_matches(NOT_OURS, path);
}

static enum class_use use_of(struct declaration_graph *graph, struct node *class)
{
    if (class->use)
        return class->use;
    class->use = USE_ANY; /* for a circle of namesakes */
    const struct declaration *it = class->it;
    enum class_use use = it->kind == DECLARATION_FOR_ALL ? USE_ANY
                         : it->library_bases.count       ? USE_CALLS_METHODS
                                                         : USE_NONE;
    for (size_t i = 0; i < it->bases.count; i++) {
        struct name_links found = name_links_of(graph->named, it->bases.items[i]);
        bool is_known = ids_contain(it->library_bases, it->bases.items[i]);
        for (size_t k = 0; k < found.count; k++) {
            struct node *base = &graph->nodes.items[found.items[k].node];
            if (base == class || base->it->text || base->it->is_function)
                continue;
            enum class_use inherited = base->it->is_class ? use_of(graph, base) : USE_ANY;
            use = inherited > use ? inherited : use;
            is_known = true;
        }
        use = is_known ? use : USE_ANY;
    }
    return class->use = use;
}

/* A library calls the methods of a mixin too. */
static void mark_bases(struct declaration_graph *graph, const struct declaration *class)
{
    for (size_t i = 0; i < class->bases.count; i++) {
        struct name_links found = name_links_of(graph->named, class->bases.items[i]);
        for (size_t k = 0; k < found.count; k++) {
            struct node *base = &graph->nodes.items[found.items[k].node];
            if (base->use != USE_NONE)
                continue;
            base->use = USE_CALLS_METHODS;
            mark_bases(graph, base->it);
        }
    }
}

/* Whoever needs a class whose methods a library may call needs their heads. */
static void link_methods(struct arena *arena, struct declaration_graph *graph)
{
    for (size_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].it->is_class)
            use_of(graph, &graph->nodes.items[n]);
    for (size_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].use > USE_NONE)
            mark_bases(graph, graph->nodes.items[n].it);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        struct node method = graph->nodes.items[n];
        const struct node *class =
            method.it->owner == NOT_FOUND
                ? NULL
                : &graph->nodes.items[graph->first_node[method.file] + method.it->owner];
        if (class && class->use != USE_NONE)
            name_links_add(arena, &graph->named, class->it->names, n);
    }
    name_links_sort(&graph->named);
}

struct declaration_graph *declaration_graph_new(struct arena *arena, struct code_files *files,
                                                struct ids included)
{
    size_t count = files->matrix->files.count;
    struct declaration_graph *graph = ARENA_NEW(arena, struct declaration_graph);
    *graph = (struct declaration_graph){ .files = files,
                                         .first_node = ARENA_ARRAY(arena, uint32_t, count),
                                         .product = bitset_new(arena, count) };
    memset(graph->first_node, 0xff, count * sizeof *graph->first_node);
    for (size_t i = 0; i < included.count; i++) {
        uint32_t f = included.items[i];
        const struct declarations *declarations = &code_files_get(files, f)->declarations;
        graph->first_node[f] = (uint32_t)graph->nodes.count;
        if (declarations->all.count && is_product(files, f))
            bitset_add(graph->product, f);
        for (size_t d = 0; d < declarations->all.count; d++)
            LIST_PUSH(arena, &graph->nodes, (struct node){ &declarations->all.items[d], f, 0 });
    }
    struct map shared = { 0 };
    for (size_t n = 0; n < graph->nodes.count; n++) {
        struct node node = graph->nodes.items[n];
        name_links_add(arena, &graph->named, node.it->names, n);
        if (!node.it->text || node.file == NOT_FOUND)
            continue;
        const char *key = arena_printf(arena, "%llx", (unsigned long long)node.it->text);
        if (map_get(&shared, key) == NOT_FOUND)
            LIST_PUSH(arena, &graph->nodes, (struct node){ node.it, NOT_FOUND, 0 });
        map_put(arena, &shared, key, 0);
    }
    name_links_sort(&graph->named);
    link_methods(arena, graph);
    return graph;
}

const struct declaration_graph *declaration_graph_of_product(struct code_files *files)
{
    if (files->product)
        return files->product;
    struct ids included = { 0 };
    for (uint32_t f = 0; f < files->matrix->files.count; f++)
        if (is_product(files, f))
            LIST_PUSH(files->arena, &included, f);
    struct declaration_graph *graph = declaration_graph_new(files->arena, files, included);
    for (size_t n = 0; n < graph->nodes.count; n++) {
        if (graph->nodes.items[n].file == NOT_FOUND)
            continue;
        name_links_add(files->arena, &graph->users, graph->nodes.items[n].it->mentions, n);
        name_links_add(files->arena, &graph->users, graph->nodes.items[n].it->head_mentions, n);
    }
    name_links_sort(&graph->users);
    return files->product = graph;
}

bool declaration_graph_has(const struct declaration_graph *graph, uint32_t file)
{
    return graph->first_node[file] != NOT_FOUND;
}

uint64_t declaration_graph_users(const struct declaration_graph *graph, uint32_t file,
                                 uint32_t declaration)
{
    struct arena *arena = arena_new();
    struct bitset seen = bitset_new(arena, graph->nodes.count);
    struct ids pending = { 0 };
    uint64_t hash = 0;
    LIST_PUSH(arena, &pending, graph->first_node[file] + declaration);
    while (pending.count) {
        const struct declaration *it = graph->nodes.items[pending.items[--pending.count]].it;
        for (size_t i = 0; !it->is_function && i < it->names.count; i++) {
            struct name_links users = name_links_of(graph->users, it->names.items[i]);
            for (size_t k = 0; k < users.count; k++) {
                uint32_t n = users.items[k].node;
                const struct declaration *user = graph->nodes.items[n].it;
                if (bitset_has(seen, n) || user->kind == DECLARATION_MODULE)
                    continue;
                bitset_add(seen, n);
                hash += user->text ? 0 : user->hash; /* an import only hands the value on */
                LIST_PUSH(arena, &pending, n);
            }
        }
    }
    arena_free(arena);
    return hash;
}

struct needed_declarations needed_declarations_new(struct arena *arena,
                                                   const struct declaration_graph *graph)
{
    return (struct needed_declarations){ .arena = arena,
                                         .graph = graph,
                                         .seen = bitset_new(arena, graph->nodes.count) };
}

struct needed_declarations needed_declarations_copy(struct arena *arena,
                                                    struct needed_declarations needed)
{
    needed.arena = arena;
    needed.seen = bitset_copy(arena, needed.seen);
    return needed;
}

static void note(struct needed_declarations *needed, struct ids *pending, uint32_t n)
{
    if (bitset_has(needed->seen, n))
        return;
    bitset_add(needed->seen, n);
    LIST_PUSH(needed->arena, pending, n);
}

static void note_names(struct needed_declarations *needed, struct ids *pending, uint32_t file,
                       struct ids names)
{
    for (size_t i = 0; i < names.count; i++) {
        struct name_links found = name_links_of(needed->graph->named, names.items[i]);
        for (size_t k = 0; k < found.count; k++) {
            struct node node = needed->graph->nodes.items[found.items[k].node];
            if (!node.it->text || node.file == file || node.file == NOT_FOUND)
                note(needed, pending, found.items[k].node);
        }
    }
}

static void note_for_file(struct needed_declarations *needed, struct ids *pending, uint32_t file)
{
    struct ids places = code_files_get(needed->graph->files, file)->declarations.for_file;
    for (size_t i = 0; i < places.count; i++)
        note(needed, pending, needed->graph->first_node[file] + places.items[i]);
}

static void follow(struct needed_declarations *needed, struct ids pending)
{
    const struct declaration_graph *graph = needed->graph;
    while (pending.count) {
        uint32_t n = pending.items[--pending.count];
        struct node node = graph->nodes.items[n];
        note_names(needed, &pending, node.file, node.it->mentions);
        if (node.file == NOT_FOUND) {
            needed->hash += node.it->text;
            continue;
        }
        uint64_t hash = node.it->kind == DECLARATION_MODULE ? 0 : node.it->hash;
        needed->hash += hash;
        needed->beyond_product += bitset_has(graph->product, node.file) ? 0 : hash;
        note_for_file(needed, &pending, node.file);
        if (node.it->kind == DECLARATION_FOR_ALL || needed->to_compile)
            note_names(needed, &pending, node.file, node.it->head_mentions);
        for (uint32_t k = graph->first_node[node.file];
             node.it->kind == DECLARATION_MODULE && k < n; k++)
            note(needed, &pending, k);
    }
}

void needed_declarations_add_load(struct needed_declarations *needed)
{
    struct ids pending = { 0 };
    for (uint32_t n = 0; n < needed->graph->nodes.count; n++) {
        struct node node = needed->graph->nodes.items[n];
        if (node.file != NOT_FOUND && (node.it->kind == DECLARATION_FOR_ALL || node.use == USE_ANY))
            note(needed, &pending, n);
    }
    follow(needed, pending);
}

void needed_declarations_add_function(struct needed_declarations *needed, uint32_t f,
                                      uint32_t function)
{
    const struct code_file *file = code_files_get(needed->graph->files, f);
    struct declared_function declared = file->declarations.functions[function];
    struct ids pending = { 0 };
    note(needed, &pending, needed->graph->first_node[f] + declared.declaration);
    if (file->is_for_runner) /* and not a script for the browser */
        note_names(needed, &pending, f, file->names.functions[function].mentions);
    note_names(needed, &pending, f, declared.modules);
    follow(needed, pending);
}

void needed_declarations_add_names(struct needed_declarations *needed, uint32_t file,
                                   struct ids names)
{
    struct ids pending = { 0 };
    note_names(needed, &pending, file, names);
    follow(needed, pending);
}

void needed_declarations_add_all(struct needed_declarations *needed)
{
    struct ids pending = { 0 };
    for (uint32_t n = 0; n < needed->graph->nodes.count; n++)
        note(needed, &pending, n);
    follow(needed, pending);
}
