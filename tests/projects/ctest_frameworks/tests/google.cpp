#include <gtest/gtest.h>
#include <unistd.h>

namespace calc {
int add(int a, int b);
int first(const int *values);
unsigned halvings(unsigned n);
extern int at_start;
}

TEST(Calc, Strong) { EXPECT_EQ(calc::add(2, 3), 5); }
TEST(Calc, Tautology) { calc::add(2, 3); }
TEST(Calc, Slow) { usleep(300000); EXPECT_EQ(calc::add(1, 1), 2); }
TEST(Calc, Crashes) { calc::first(nullptr); }
TEST(Calc, Hangs) { calc::halvings(0); }
TEST(Calc, Last) { int two = 2; EXPECT_EQ(calc::first(&two), 2); }
TEST(Calc, AtStart) { EXPECT_EQ(calc::at_start, 40); }
TEST(Calc, DISABLED_Never) { FAIL(); }
