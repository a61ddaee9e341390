#include "calc.h"

int add(int a, int b)
{
    const int sum = a + b;
    return sum;
}

int first(const int *values)
{
    if (!values)
        return -1;
    return *values;
}

unsigned halvings(unsigned n)
{
    unsigned count = 0;
    while (n > 0) {
        n /= 2;
        count++;
    }
    return count;
}

/* The mutant that adds the pointers does not compile. */
long distance(const int *from, const int *to)
{
    return to - from;
}
