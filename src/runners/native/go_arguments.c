#include "runners/native/go_arguments.h"

#include <string.h>

/* Flags whose value may be a word of its own. */
#define VALUED_FLAGS                                                                               \
    "asmflags|bench|benchtime|blockprofile|blockprofilerate|buildmode|compiler|count|covermode|"   \
    "coverpkg|coverprofile|cpu|cpuprofile|exec|fuzz|fuzzminimizetime|fuzztime|gccgoflags|gcflags|" \
    "installsuffix|ldflags|list|memprofile|memprofilerate|mod|modfile|mutexprofile|"               \
    "mutexprofilefraction|o|outputdir|overlay|p|parallel|pgo|pkgdir|run|shuffle|skip|tags|"        \
    "timeout|toolexec|trace|vet"
#define LISTING_FLAGS "tags|mod|modfile|overlay|race|msan|asan"
#define ONE_COMMAND_FLAGS "coverprofile|o|c|bench|fuzz|toolexec|exec"

static void note_flag(struct arena *arena, struct go_arguments *sorted, const char *flag)
{
    const char *name = flag + strspn(flag, "-"), *key = arena_copy(arena, name, strcspn(name, "="));
    LIST_PUSH(arena, &sorted->flags, flag);
    if (text_in_list(LISTING_FLAGS, '|', key))
        LIST_PUSH(arena, &sorted->listing_flags, flag);
    if (text_equal(key, "skip") && strchr(name, '='))
        sorted->skip = strchr(name, '=') + 1;
    sorted->one_command |= text_in_list(ONE_COMMAND_FLAGS, '|', key);
    sorted->has_overlay |= text_equal(key, "overlay");
    sorted->has_run |= text_equal(key, "run");
}

/* As for `go test`, the packages are the first run of words that are no flags. */
struct go_arguments go_arguments_sort(struct arena *arena, struct strings words)
{
    struct go_arguments sorted = { 0 };
    bool past_packages = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *name = word + strspn(word, "-");
        if (sorted.program_arguments.count || (name != word && text_equal(name, "args"))) {
            LIST_PUSH(arena, &sorted.program_arguments, word);
        } else if (name == word) {
            struct strings *list = past_packages ? &sorted.flags : &sorted.patterns;
            LIST_PUSH(arena, list, word);
        } else {
            if (i + 1 < words.count && text_in_list(VALUED_FLAGS, '|', name))
                word = arena_printf(arena, "%s=%s", word, words.items[++i]);
            note_flag(arena, &sorted, word);
            past_packages = sorted.patterns.count > 0;
        }
    }
    return sorted;
}
