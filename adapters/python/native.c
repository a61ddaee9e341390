/* The two loops that are too slow in Python. The adapter loads this with ctypes, and does without
 * it if it cannot (see native.py). It needs no header and no libc, so one build serves CPython 3.8
 * and all later versions. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct object PyObject;
typedef int visitor(PyObject *, void *);
typedef int traverser(PyObject *, visitor *, void *);
typedef int tracer(PyObject *, PyObject *, int, PyObject *);

PyObject *PyFrame_GetCode(PyObject *frame) __attribute__((weak)); /* from 3.9 */
int PyFrame_GetLineNumber(PyObject *frame);
void PyEval_SetTrace(tracer *function, PyObject *argument);
PyObject *PyObject_CallFunction(PyObject *callable, const char *format, ...);
int PyDict_Next(PyObject *dict, ptrdiff_t *at, PyObject **key, PyObject **value);
void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

/* Tracing: passes on only the first call of each function, and the first run of each line. */

enum { TRACE_CALL = 0, TRACE_RETURN = 3, CODE_IN_OLD_FRAME = 4, SLOTS = 8192, PROBES = 8 };

/* A cache: what drops out of it is only passed on again. */
static struct sight {
    PyObject *code;
    int32_t place; /* a line; 0 for the call; negative for a return */
    uint32_t round : 31, unwanted : 1;
} sights[SLOTS];
static uint32_t round_now = 1;
static bool lost;
/* Where a frame holds `f_trace_lines`, which spares the calls for its lines; 0 if not known. */
static int lines_flag_at;

static bool is_sight_of(const struct sight *sight, PyObject *code, int32_t place)
{
    return sight->round == round_now && sight->code == code && sight->place == place;
}

static struct sight *sight_for(PyObject *code, int32_t place)
{
    uint64_t first = mix((uintptr_t)code, (uint64_t)place << 40);
    for (unsigned i = 0; i < PROBES; i++) {
        struct sight *sight = &sights[(first + i) % SLOTS];
        if (sight->round != round_now || is_sight_of(sight, code, place))
            return sight;
    }
    return &sights[first % SLOTS];
}

static int pass_on(PyObject *callback, PyObject *frame, int what, struct sight *sight)
{
    struct sight noted = *sight;
    const char *event = what == TRACE_CALL ? "call" : what == TRACE_RETURN ? "return" : "line";
    PyObject *answer = PyObject_CallFunction(callback, "Osi", frame, event, 0);
    if (!answer) {
        lost = true;
        return -1;
    }
    if (is_sight_of(sight, noted.code, noted.place))
        sight->unwanted = answer != callback;
    Py_DecRef(answer);
    return 0;
}

static int trace(PyObject *callback, PyObject *frame, int what, PyObject *argument)
{
    (void)argument;
    PyObject *code =
        PyFrame_GetCode ? PyFrame_GetCode(frame) : ((PyObject **)frame)[CODE_IN_OLD_FRAME];
    if (PyFrame_GetCode)
        Py_DecRef(code);
    const struct sight *call = sight_for(code, 0);
    if (is_sight_of(call, code, 0) && (call->unwanted || what == TRACE_CALL)) {
        if (call->unwanted && lines_flag_at)
            ((char *)frame)[lines_flag_at] = 0;
        return 0;
    }
    int32_t line = what == TRACE_CALL ? 0 : PyFrame_GetLineNumber(frame);
    int32_t place = what == TRACE_RETURN ? -line - 2 : line;
    struct sight *sight = sight_for(code, place);
    if (is_sight_of(sight, code, place) || (what != TRACE_CALL && !place))
        return 0;
    Py_IncRef(code); /* for good, so that no other code gets its address */
    *sight = (struct sight){ code, place, round_now, false };
    return pass_on(callback, frame, what, sight);
}

/* As sys.settrace. `callback` returns itself if it wants the lines of the frame's code. */
void killrate_trace(PyObject *callback)
{
    PyEval_SetTrace(trace, callback);
}

void killrate_find_lines_flag(int at)
{
    lines_flag_at = at;
}

/* Passes everything on once more. Returns whether a callback has raised since the last time. */
int killrate_forget(void)
{
    bool was_lost = lost;
    lost = false;
    round_now++;
    return was_lost;
}

/* State: reads objects without counting references, which would copy their pages into a fork. */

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
