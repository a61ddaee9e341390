package calc

func Add(a, b int) int {
	sum := a + b
	return sum
}

func First(values []int) int {
	if values == nil {
		return -1
	}
	return values[0]
}

func Halvings(n uint) (count int) {
	for n > 0 {
		n /= 2
		count++
	}
	return
}

// The mutant that subtracts the strings does not compile.
func Join(a, b string) string {
	return a + b
}

func scale(n int) int {
	return n * 10
}

var AtStart = scale(4)
