package killrateswitch

// Lets tests share a process for as long as none leaves anything behind. Its other side is
// src/runners/native/sharing.c.

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

// Its value is the first counter that belongs to a function.
const sharingSetting = "KILLRATE_SHARING"

// A goroutine that has reported its end may need a turn to get there.
const mostTurns = 20

type test interface {
	Name() string
	Cleanup(func())
}

var sharing struct {
	on, spoilt    bool
	firstFunction int
	running       test
	// As the first test began.
	state      uint64
	goroutines int
	visited    []byte
}

// The processes that a test starts must not see the setting.
func init() {
	first, err := strconv.Atoi(os.Getenv(sharingSetting))
	os.Unsetenv(sharingSetting)
	sharing.on, sharing.firstFunction = err == nil && page != nil, first
}

// Skips begins each test function, and tells whether it must do nothing.
func Skips(parameter interface{}) bool {
	current, isTest := parameter.(test)
	if !sharing.on || !isTest || isPartOfRunning(current) {
		return false
	}
	// The one before may be parallel, and so wait for all others.
	if sharing.spoilt || sharing.running != nil {
		sharing.spoilt = true
		return true
	}
	if sharing.goroutines == 0 {
		sharing.visited = takeVisits(nil)
		sharing.state, sharing.goroutines = hashState(), runtime.NumGoroutine()
	}
	sharing.running = current
	current.Cleanup(report)
	return false
}

// One test function may call another.
func isPartOfRunning(current test) bool {
	running := sharing.running
	if running == nil {
		return false
	}
	name, prefix := current.Name()+"/", running.Name()+"/"
	return len(name) >= len(prefix) && name[:len(prefix)] == prefix
}

// takeVisits adds the functions entered, and the mutant's counter if visited, and starts anew.
func takeVisits(words []byte) []byte {
	visits := page.visits[:counters]
	for counter, count := range visits {
		if count != 0 && (counter >= sharing.firstFunction || counter == int(page.counter)) {
			words = strconv.AppendInt(append(words, ' '), int64(counter), 10)
		}
	}
	for counter := range visits {
		visits[counter] = 0
	}
	return words
}

func report() {
	for turn := 0; turn < mostTurns && runtime.NumGoroutine() > sharing.goroutines; turn++ {
		runtime.Gosched()
	}
	state := " kept"
	// Another goroutine could change a map as it is read.
	if runtime.NumGoroutine() > sharing.goroutines || hashState() != sharing.state {
		state, sharing.spoilt = " changed", true
	}
	line := append([]byte("\x16=== STATE "+sharing.running.Name()+state), sharing.visited...)
	line = append(takeVisits(line), '\n')
	sharing.running = nil
	for len(line) > 0 {
		size, err := syscall.Write(syscall.Stdout, line)
		if err != nil && err != syscall.EINTR && err != syscall.EAGAIN {
			return
		}
		if size > 0 {
			line = line[size:]
		}
	}
}
