#include "reuse/code_needs.h"

#include <string.h>

#include "base/file.h"
#include "reuse/declaration_graph.h"
#include "reuse/name_links.h"

/* Where nothing but its name in the test's id tells which function is the test's own. */
#define NAMED_TESTS "*.go|*.rs"

struct node {
    uint64_t hash;
    uint32_t file, function;
    const struct function_names *names;
    bool is_watched;
};

struct code_needs {
    struct code_files *files;
    struct arena *kept;
    uint32_t *first_node; /* of each file; NOT_FOUND if its functions do not stand apart */
    LIST_OF(struct node) nodes;
    struct name_links callers;
    struct bitset common; /* the nodes that all of these tests need */
    struct needed_code common_code;
    struct needed_declarations common_declarations, common_named;
};

struct walk {
    struct arena *arena;
    const struct code_needs *needs;
    struct bitset seen, ran;
    struct ids pending;
    struct needed_code code;
    struct needed_declarations declarations, named; /* for the code's `hash`, and for its `named` */
};

static void visit(struct walk *walk, uint32_t node)
{
    if (bitset_has(walk->seen, node))
        return;
    bitset_add(walk->seen, node);
    const struct node *found = &walk->needs->nodes.items[node];
    *(found->is_watched ? &walk->code.named : &walk->code.hash) += found->hash;
    needed_declarations_add_function(found->is_watched ? &walk->named : &walk->declarations,
                                     found->file, found->function);
    LIST_PUSH(walk->arena, &walk->pending, node);
}

static void visit_named(struct walk *walk, struct ids names)
{
    for (size_t i = 0; i < names.count; i++) {
        struct name_links found = name_links_of(walk->needs->callers, names.items[i]);
        for (size_t k = 0; k < found.count; k++)
            visit(walk, found.items[k].node);
    }
}

static void visit_as_run(struct walk *walk, uint32_t node)
{
    const struct node *found = &walk->needs->nodes.items[node];
    visit(walk, node);
    if (!found->is_watched || bitset_has(walk->ran, node))
        return;
    bitset_add(walk->ran, node);
    walk->code.hash += found->hash;
    needed_declarations_add_function(&walk->declarations, found->file, found->function);
    LIST_PUSH(walk->needs->kept, &walk->code.ran, found->hash);
}

static void visit_lines(struct walk *walk, const struct line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t first = walk->needs->first_node[lines[i].file];
        const struct digest *digest =
            first == NOT_FOUND ? NULL : &code_files_get(walk->needs->files, lines[i].file)->digest;
        const struct function_digest *function =
            digest ? digest_function_at(digest, lines[i].number) : NULL;
        if (function)
            visit_as_run(walk, first + (uint32_t)(function - digest->functions.items));
    }
}

static struct needed_code finish(struct walk *walk)
{
    while (walk->pending.count)
        visit_named(
            walk,
            walk->needs->nodes.items[walk->pending.items[--walk->pending.count]].names->mentions);
    keys_sort(&walk->code.ran);
    return walk->code;
}

static void add_nodes(struct arena *arena, struct code_needs *needs, uint32_t f,
                      struct bitset watched)
{
    const struct code_file *file = code_files_get(needs->files, f);
    for (uint32_t i = 0; i < file->digest.functions.count; i++) {
        const struct function_names *names = &file->names.functions[i];
        name_links_add(arena, &needs->callers, names->called_by, needs->nodes.count);
        LIST_PUSH(arena, &needs->nodes,
                  (struct node){ file->keys.items[i], f, i, names,
                                 watched.size && bitset_has(watched, i) });
    }
}

/* Test code is not traced, so its helpers and fixtures count for all. So do the methods that a
 * library may call in any file that is not traced. */
static void visit_roots(struct walk *walk, uint32_t f, const char *path, bool is_traced)
{
    const struct code_file *file = code_files_get(walk->needs->files, f);
    bool is_python = text_ends_with(path, ".py") && file->is_for_runner;
    bool is_test_code = file->is_test_code || (is_python && !is_traced);
    visit_named(walk, file->names.mentions);
    for (size_t i = 0; i < file->digest.functions.count; i++) {
        const struct function_digest *function = &file->digest.functions.items[i];
        bool is_own = path_matches(NAMED_TESTS, path) || (function->is_test && is_python);
        if ((file->names.functions[i].is_implicit && !function->is_test) ||
            (is_test_code && !is_own) || (file->names.functions[i].is_open_method && !is_traced))
            visit(walk, walk->needs->first_node[f] + (uint32_t)i);
    }
}

/* Whether it is Python code around the product, such as an example, that these tests do not load.
 * What it names does not count, or one computed import would bring in all that any example names.
 */
static bool is_unused_example(const struct code_files *files, struct ids used, uint32_t f)
{
    const char *path = files->matrix->files.items[f].path;
    return text_ends_with(path, ".py") && !ids_contain(used, f) &&
           path_matches(language_of(path, NULL)->outside, path);
}

struct code_needs *code_needs_new(struct arena *arena, struct arena *kept, struct code_files *files,
                                  const struct matrix *matrix, struct ids used, struct ids needed,
                                  const struct line *loaded, size_t count,
                                  const struct bitset *watched)
{
    struct code_needs *needs = ARENA_NEW(arena, struct code_needs);
    struct walk walk = { .arena = arena, .needs = needs };
    needs->files = files;
    needs->kept = kept;
    needs->first_node = ARENA_ARRAY(arena, uint32_t, matrix->files.count);
    memset(needs->first_node, 0xff, matrix->files.count * sizeof *needs->first_node);
    struct ids followed = { 0 };
    bool names_anything = false;
    for (size_t i = 0; i < needed.count; i++) {
        uint32_t f = needed.items[i];
        const struct source_file *source = &matrix->files.items[f];
        const struct digest *digest = &code_files_get(files, f)->digest;
        if (!digest->parsed || !watched) {
            walk.code.hash +=
                hash_text(source->path, digest->parsed ? digest->whole : source->hash);
            names_anything |= code_files_get(files, f)->is_for_runner;
        } else if (is_unused_example(files, used, f)) {
            walk.code.hash += hash_text(source->path, digest->outside);
        } else {
            walk.code.outside += hash_text(source->path, digest->outside);
            needs->first_node[f] = (uint32_t)needs->nodes.count;
            add_nodes(arena, needs, f, watched[f]);
            LIST_PUSH(arena, &followed, f);
        }
    }
    name_links_sort(&needs->callers);
    walk.seen = needs->common = bitset_new(arena, needs->nodes.count);
    walk.ran = bitset_new(arena, needs->nodes.count);
    const struct declaration_graph *graph = declaration_graph_new(arena, files, followed);
    walk.declarations = needed_declarations_new(arena, graph);
    walk.named = needed_declarations_new(arena, graph);
    needed_declarations_add_load(&walk.declarations);
    for (size_t i = 0; i < followed.count; i++)
        visit_roots(&walk, followed.items[i], matrix->files.items[followed.items[i]].path,
                    watched[followed.items[i]].size > 0);
    for (uint32_t node = 0; names_anything && node < needs->nodes.count; node++)
        visit(&walk, node);
    if (names_anything)
        needed_declarations_add_all(&walk.declarations);
    visit_lines(&walk, loaded, count);
    needs->common_code = finish(&walk);
    needs->common_code.loaded = needs->common_code.ran;
    needs->common_code.ran = (struct keys){ 0 };
    needs->common_declarations = walk.declarations;
    needs->common_named = walk.named;
    return needs;
}

/* A decorator may give a Python test another name than its function has. */
static bool is_renamed(struct arena *arena, const struct code_needs *needs, struct test_code test)
{
    if (test.file == NOT_FOUND || !code_files_get(needs->files, test.file)->is_test_code ||
        !text_ends_with(needs->files->matrix->files.items[test.file].path, ".py"))
        return false;
    const char *end = test.id + strcspn(test.id, "["), *start = end;
    while (start > test.id && !strchr(":.", start[-1]))
        start--;
    const char *name = arena_copy(arena, start, (size_t)(end - start));
    for (size_t n = 0; n < needs->nodes.count; n++) {
        struct node node = needs->nodes.items[n];
        const struct code_file *file = code_files_get(needs->files, node.file);
        if (file->is_test_code &&
            text_equal(file->digest.functions.items[node.function].short_name, name))
            return false;
    }
    return true;
}

static void visit_test_code(struct walk *walk)
{
    for (uint32_t n = 0; n < walk->needs->nodes.count; n++) {
        struct node node = walk->needs->nodes.items[n];
        const struct code_file *file = code_files_get(walk->needs->files, node.file);
        if (file->is_test_code || file->digest.functions.items[node.function].is_test)
            visit(walk, n);
    }
}

struct needed_code code_needs_find(const struct code_needs *needs, struct test_code test,
                                   const struct line *lines, size_t count)
{
    struct arena *arena = arena_new();
    struct walk walk = { .arena = arena,
                         .needs = needs,
                         .seen = bitset_copy(arena, needs->common),
                         .ran = bitset_new(arena, needs->nodes.count),
                         .code = needs->common_code,
                         .declarations =
                             needed_declarations_copy(arena, needs->common_declarations),
                         .named = needed_declarations_copy(arena, needs->common_named) };
    struct ids words = { 0 };
    names_add_words(arena, &words, test.id, strlen(test.id));
    needed_declarations_add_names(&walk.declarations, test.file, words);
    needed_declarations_add_names(&walk.declarations, test.file, test.examples);
    if (test.is_unread)
        needed_declarations_add_all(&walk.declarations);
    visit_named(&walk, words);
    if (test.is_whole_program || is_renamed(arena, needs, test))
        visit_test_code(&walk);
    visit_lines(&walk, lines, count);
    struct needed_code code = finish(&walk);
    /* The key of a stray has only the product's declarations. */
    code.hash +=
        walk.declarations.hash + hash_bytes(&walk.named.beyond_product, sizeof(uint64_t), 0);
    code.named += walk.named.hash;
    arena_free(arena);
    return code;
}
