package twice

import "example.test/calc"

func Twice(n int) int { return calc.Add(n, n) }
