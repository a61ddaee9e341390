int add(int a, int b);
int first(const int *values);
unsigned halvings(unsigned n);
