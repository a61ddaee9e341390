#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace calc {
int add(int a, int b);
int first(const int *values);
}

TEST_CASE("crashes") { calc::first(nullptr); }
TEST_CASE("adds <two>, & more") { SECTION("small") { CHECK(calc::add(2, 3) == 5); } }
TEST_CASE("adds") { calc::add(2, 3); }
