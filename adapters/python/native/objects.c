/* Reads objects without counting references, which would copy their pages into a fork. */
#include "common.h"

typedef int visitor(PyObject *, void *);
typedef int traverser(PyObject *, visitor *, void *);

int PyDict_Next(PyObject *dict, ptrdiff_t *at, PyObject **key, PyObject **value);

struct span {
    const unsigned char *start;
    size_t size;
};

static int mix_referent(PyObject *referent, void *hash)
{
    *(uint64_t *)hash = mix(*(uint64_t *)hash, (uintptr_t)referent);
    return 0;
}

static uint64_t mix_span(uint64_t hash, struct span span)
{
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= span.size; at += sizeof word) {
        __builtin_memcpy(&word, span.start + at, sizeof word);
        hash = mix(hash, word);
    }
    for (; at < span.size; at++)
        hash = mix(hash, span.start[at]);
    return hash;
}

/* Where Python counts a dict's changes, its entries are read only if the count has moved. */
struct dict_watch {
    PyObject *dict;
    const uint64_t *count; /* may be NULL */
    uint64_t last_count, hash;
};

static uint64_t hash_dict(struct dict_watch *watch)
{
    if (watch->hash && watch->count && *watch->count == watch->last_count)
        return watch->hash;
    PyObject *key, *value;
    watch->hash = 1;
    watch->last_count = watch->count ? *watch->count : 0;
    for (ptrdiff_t at = 0; PyDict_Next(watch->dict, &at, &key, &value);)
        watch->hash = mix(watch->hash, mix((uintptr_t)key, 0) ^ (uintptr_t)value);
    return watch->hash;
}

struct holder {
    PyObject *object;
    traverser *traverse;
    uint64_t hash;
};

/* A write would copy the table's page into a fork. */
static uint64_t hash_holder(struct holder *holder)
{
    uint64_t hash = 1;
    holder->traverse(holder->object, mix_referent, &hash);
    if (holder->hash != hash)
        holder->hash = hash;
    return hash;
}

struct watched {
    struct dict_watch *dicts;
    size_t dict_count;
    struct holder *holders;
    size_t holder_count;
    const struct span *spans;
    size_t span_count;
};

/* A hash of the addresses that the dicts and the holders hold, and of the bytes in the spans. */
uint64_t killrate_digest(const struct watched *watched)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < watched->dict_count; i++)
        hash = mix(hash, hash_dict(&watched->dicts[i]));
    for (size_t i = 0; i < watched->holder_count; i++)
        hash = mix(hash, hash_holder(&watched->holders[i]));
    for (size_t i = 0; i < watched->span_count; i++)
        hash = mix_span(hash, watched->spans[i]);
    return hash;
}
