/* Notes which of the project's functions are entered, and how often, at a cost that every run on a
 * mutant can bear. It is the interpreter's frame evaluator (PEP 523), and hands each frame on to
 * the usual one. It takes `raise` from the process's own libc. See entries.py. */
#include "common.h"

typedef PyObject *evaluator(void *thread, PyObject **frame, int throws);

#define IF_PRESENT __attribute__((weak))
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
evaluator _PyEval_EvalFrameDefault;
evaluator *_PyInterpreterState_GetEvalFrameFunc(void *interpreter) IF_PRESENT;
void _PyInterpreterState_SetEvalFrameFunc(void *interpreter, evaluator *function) IF_PRESENT;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
PyObject *PyUnstable_InterpreterFrame_GetCode(PyObject **frame) IF_PRESENT; /* from 3.12 */
void *PyInterpreterState_Main(void);
PyObject *PyDict_GetItemWithError(PyObject *dict, PyObject *key);
long PyLong_AsLong(PyObject *number);
ptrdiff_t PyUnicode_Tailmatch(PyObject *text, PyObject *part, ptrdiff_t start, ptrdiff_t end,
                              int direction);
int raise(int signal) IF_PRESENT;

/* Each frame that passes here takes room on the C stack, which Python 3.12 also counts. So in a
 * deep recursion the watch ends. */
enum { MOST_DEPTH = 160 };
enum { SLOTS = 1024, PROBES = 32, CODE_IN_OLD_FRAME = 4, IS_FUNCTION = 1 };

/* In memory that forks share, so that one which is killed loses nothing. */
struct entered {
    uint64_t is_whole;
    uint64_t slots[SLOTS]; /* a file's number, and below it a function's first line; or 0 */
};

static struct watch {
    struct entered *entered;
    PyObject *numbers, *root; /* of files, by their paths; and what those start with */
    size_t path_at, first_line_at, flags_at; /* in a code object */
    size_t hang_signal;
} watch;
static int depth;
static uint64_t calls, most_calls;

enum { RECENT_PATHS = 509, OTHER_FILE = -1, UNLISTED_FILE = -2 };
static struct recent_path {
    PyObject *path; /* a reference, so that no other path gets its address */
    long number;
} recent_paths[RECENT_PATHS];

static evaluator evaluate;

static bool evaluates_with(evaluator *function)
{
    return _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Main()) == function;
}

void killrate_entries_stop(void)
{
    watch.entered->is_whole = false;
    if (evaluates_with(evaluate))
        _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Main(), _PyEval_EvalFrameDefault);
}

static void note(uint64_t function)
{
    for (uint64_t at = function * 0x9e3779b97f4a7c15 >> 40, end = at + PROBES; at < end; at++) {
        uint64_t *slot = &watch.entered->slots[at % SLOTS];
        if (!*slot)
            *slot = function;
        if (*slot == function)
            return;
    }
    watch.entered->is_whole = false;
}

static long number_of(PyObject *path)
{
    struct recent_path *recent = &recent_paths[((uintptr_t)path >> 4) % RECENT_PATHS];
    if (recent->path == path)
        return recent->number;
    PyObject *listed = PyDict_GetItemWithError(watch.numbers, path);
    if (!listed && PyUnicode_Tailmatch(path, watch.root, 0, PTRDIFF_MAX, -1))
        return UNLISTED_FILE;
    Py_IncRef(path);
    Py_DecRef(recent->path);
    *recent = (struct recent_path){ path, listed ? PyLong_AsLong(listed) : OTHER_FILE };
    return recent->number;
}

static void note_code(const char *code)
{
    if (!(*(const int *)(code + watch.flags_at) & IS_FUNCTION))
        return;
    long number = number_of(*(PyObject *const *)(code + watch.path_at));
    if (number == UNLISTED_FILE)
        watch.entered->is_whole = false;
    if (number < 0)
        return;
    note((uint64_t)number << 32 | *(const uint32_t *)(code + watch.first_line_at));
    if (++calls == most_calls && raise)
        raise((int)watch.hang_signal);
}

static PyObject *evaluate(void *thread, PyObject **frame, int throws)
{
    PyObject *code = PyUnstable_InterpreterFrame_GetCode
                         ? PyUnstable_InterpreterFrame_GetCode(frame)
                         : frame[CODE_IN_OLD_FRAME];
    note_code((const char *)code);
    if (PyUnstable_InterpreterFrame_GetCode)
        Py_DecRef(code);
    if (++depth > MOST_DEPTH)
        killrate_entries_stop();
    PyObject *result = _PyEval_EvalFrameDefault(thread, frame, throws);
    depth--;
    return result;
}

/* Returns the size that `entered` must have. */
size_t killrate_entries_size(void)
{
    return sizeof(struct entered);
}

void killrate_entries_open(const struct watch *given)
{
    watch = *given;
}

/* Forgets what was entered. The evaluator of a debugger or a compiler stays in place. The
 * process gets the hang signal at `most` calls, unless that is 0. */
void killrate_entries_begin(unsigned most)
{
    calls = 0;
    most_calls = most;
    if (evaluates_with(_PyEval_EvalFrameDefault))
        _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Main(), evaluate);
    for (size_t i = 0; i < SLOTS; i++)
        if (watch.entered->slots[i])
            watch.entered->slots[i] = 0;
    watch.entered->is_whole = evaluates_with(evaluate);
}

/* Since `begin`; 0 if some may be missing. */
uint64_t killrate_entries_calls(void)
{
    return watch.entered->is_whole ? calls : 0;
}

/* Each function since `begin` as 16 hexadecimal digits; NULL if any may be missing, or if they have
 * been taken already. `own` says that this process was the one at work. */
const char *killrate_entries_take(bool own)
{
    static char text[SLOTS * 16 + 1];
    char *end = text;
    most_calls = 0;
    if (!watch.entered->is_whole)
        return NULL;
    watch.entered->is_whole = false;
    for (size_t i = 0; i < SLOTS; i++)
        for (int shift = 60; watch.entered->slots[i] && shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[watch.entered->slots[i] >> shift & 15];
    *end = '\0';
    return !own || evaluates_with(evaluate) ? text : NULL;
}
