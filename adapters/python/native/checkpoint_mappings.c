/* Saves which addresses a process has mapped, and unmaps what it has added since. */
#include "checkpoint.h"

/* Moves past the digits, and the character after them. */
static uint64_t take_number(const char **at, unsigned base)
{
    uint64_t number = 0;
    for (char digit; (digit = *(*at)++), (digit >= '0' && digit <= '9') ||
                                             (base == 16 && digit >= 'a' && digit <= 'f');)
        number = number * base + (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    return number;
}

/* Reads a line of /proc/self/maps: "start-end rights offset major:minor inode name". */
static bool take_mapping(const char **at, struct mapping *mapping)
{
    static const char stack_name[] = " [stack]";
    if (!**at)
        return false;
    mapping->start = take_number(at, 16);
    mapping->end = take_number(at, 16);
    uint32_t rights;
    __builtin_memcpy(&rights, *at, sizeof rights);
    mapping->is_written = (*at)[1] == 'w' && (*at)[3] == 'p';
    *at += sizeof rights + 1;
    uint64_t offset = take_number(at, 16), major = take_number(at, 16), minor = take_number(at, 16);
    uint64_t inode = take_number(at, 10);
    mapping->identity =
        mix(mix(mix(rights, major << 32 | minor), inode), inode ? mapping->start - offset : 0);
    for (--*at; **at != '\n';)
        ++*at;
    mapping->is_stack = !inode && !__builtin_memcmp(*at - (sizeof stack_name - 1), stack_name,
                                                    sizeof stack_name - 1);
    ++*at;
    return true;
}

static const char *list_mappings(struct mappings *mappings)
{
    return read_text("/proc/self/maps", mappings->text, sizeof mappings->text) ? mappings->text
                                                                               : NULL;
}

bool mappings_save(struct mappings *saved, uintptr_t stack_start)
{
    const char *at = list_mappings(saved);
    bool has_stack = false;
    saved->heap_end = (uintptr_t)syscall(SYS_brk, 0);
    for (struct mapping mapping; at && take_mapping(&at, &mapping);) {
        if (saved->count == MOST_MAPPINGS)
            return false;
        if (mapping.is_stack) {
            has_stack = mapping.start <= stack_start && stack_start < mapping.end;
            mapping.start = stack_start;
        }
        saved->items[saved->count++] = mapping;
    }
    return has_stack;
}

/* The kernel joins and splits mappings, so a line may hold parts of several, and new memory. */
bool mappings_restore(struct mappings *saved)
{
    if ((uintptr_t)syscall(SYS_brk, saved->heap_end) != saved->heap_end)
        return false;
    const char *at = list_mappings(saved);
    const struct mapping *old = saved->items, *end = old + saved->count;
    uintptr_t wanted = old->start; /* all of the saved memory below this was found */
    for (struct mapping now; at && take_mapping(&at, &now);)
        while (now.start < now.end) {
            if (old < end && wanted < now.start)
                return false;
            if (old == end || now.start < wanted) {
                uintptr_t new_end = old == end || now.end < wanted ? now.end : wanted;
                if (!now.is_stack && syscall(SYS_munmap, now.start, new_end - now.start) != 0)
                    return false;
                now.start = new_end;
                continue;
            }
            if (now.identity != old->identity)
                return false;
            wanted = now.start = now.end < old->end ? now.end : old->end;
            if (wanted == old->end && ++old < end)
                wanted = old->start;
        }
    return old == end;
}
