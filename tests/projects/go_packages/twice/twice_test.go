package twice

import "fmt"

func ExampleTwice() {
	fmt.Println(Twice(4))
	// Output: 8
}
