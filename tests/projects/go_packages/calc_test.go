package calc

import (
	"fmt"
	"testing"
	"time"
)

func TestStrong(t *testing.T) {
	fmt.Print("no line end")
	t.Run("small", func(t *testing.T) {
		if Add(2, 3) != 5 {
			t.Error("wrong sum")
		}
	})
}

func TestTautology(t *testing.T) { Add(2, 3) }

func TestSlow(t *testing.T) {
	time.Sleep(300 * time.Millisecond)
	if Add(1, 1) != 2 {
		t.Error("wrong sum")
	}
}

func TestCrashes(t *testing.T) { First(nil) }

func TestHangs(t *testing.T) { Halvings(0) }

func TestLast(t *testing.T) {
	if First([]int{2, 3}) != 2 {
		t.Error("wrong value")
	}
}

func TestAtStart(t *testing.T) {
	if AtStart != 40 {
		t.Error("wrong value")
	}
}
