/* python_names.h: the names that Python itself brings, and those that a candidate may not use. */
#ifndef KILLRATE_DRAFT_PYTHON_NAMES_H
#define KILLRATE_DRAFT_PYTHON_NAMES_H

#include "base/text.h"

bool python_is_builtin(const char *name);
/* A module of the standard library that a test may want, or pytest. */
bool python_is_library(const char *module);
/* An attribute of a built-in type, or of what the standard library commonly returns. */
bool python_is_common_attribute(const char *name);
/* "mock", "network" or "clock" if the dotted name is one or lies within one; else NULL. */
const char *python_forbidden_kind(const char *dotted);

#endif
