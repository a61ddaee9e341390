#include "syntax/c_family.h"

#include <string.h>

static bool includes(const char *line, const char *header)
{
    const char *name = line + strcspn(line, "<\"\n");
    return *name && *name != '\n' && text_starts_with(name + 1, header);
}

bool c_family_holds_tests(struct bytes content)
{
    static const char *const headers[] = { "gtest/gtest.h", "gmock/",     "catch2/",    "catch.hpp",
                                           "catch_amalg",   "doctest",    "cmocka.h",   "unity.h",
                                           "CUnit/",        "criterion/", "boost/test/" };
    static const char *const frameworks[] = { "TWOBLUECUBES_", "DOCTEST_VERSION_MAJOR",
                                              "UNITY_FRAMEWORK_H" };
    for (const char *line = content.data; (line = strstr(line, "#include")); line++)
        for (size_t i = 0; i < COUNT_OF(headers); i++)
            if (includes(line, headers[i]))
                return true;
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (strstr(content.data, frameworks[i]))
            return true;
    return false;
}
