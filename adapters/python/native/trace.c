/* Traces: passes on only the first call of each function, and the first run of each line. */
#include "common.h"

typedef int tracer(PyObject *, PyObject *, int, PyObject *);

PyObject *PyFrame_GetCode(PyObject *frame) __attribute__((weak)); /* from 3.9 */
int PyFrame_GetLineNumber(PyObject *frame);
void PyEval_SetTrace(tracer *function, PyObject *argument);
PyObject *PyObject_CallFunction(PyObject *callable, const char *format, ...);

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
