/* This folder has the work that is too slow in Python. The adapter loads it with ctypes, and does
 * without it if it cannot (see native.py). It needs no header of Python's and links to no libc, so
 * one build serves CPython 3.8 and all later versions. */
#ifndef KILLRATE_NATIVE_COMMON_H
#define KILLRATE_NATIVE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct object PyObject;

void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

#endif
