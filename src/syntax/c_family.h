/* c_family.h: what the rows of C and C++ have in common. */
#ifndef KILLRATE_SYNTAX_C_FAMILY_H
#define KILLRATE_SYNTAX_C_FAMILY_H

#include "syntax/language.h"

#define C_FAMILY_BLOCKS "translation_unit|compound_statement|case_statement"
#define C_FAMILY_TESTS                                                                             \
    "test|tests|testing|testsuite|unittest|unittests|unit_tests|test.*|tests.*|test_*.*|test-*.*|" \
    "*_test.*|*_tests.*|*-test.*|*_unittest.*|*Test.*|*Tests.*"
#define C_FAMILY_OUTSIDE                                                                           \
    "/docs|/doc|examples|example|samples|/demo|benchmarks|benchmark|/bench|fuzz|fuzzing|/tools|"   \
    "/cmake|/build|CMakeFiles|_deps|deps|extern|external|3rdparty|subprojects|googletest|*.pb.*"

/* Whether the file includes a test framework's header, or is one. */
bool c_family_holds_tests(struct bytes content);

#endif
