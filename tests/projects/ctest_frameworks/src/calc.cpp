namespace calc {

int add(int a, int b)
{
    auto sum = a + b;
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

static int scale(int n)
{
    return n * 10;
}

int at_start = scale(4);

}
