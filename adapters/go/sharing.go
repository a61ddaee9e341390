package killrateswitch

// Lets tests share a process for as long as none leaves anything behind. Its other side is
// src/runners/native/sharing.c.

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const sharingSetting = "KILLRATE_SHARING"

// A goroutine that has reported its end may need a turn to get there.
const mostTurns = 20

type test interface {
	Name() string
	Cleanup(func())
	Fail()
	SkipNow()
}

var sharing struct {
	on, spoilt bool
	running    test
	// As the first test began.
	state      uint64
	goroutines int
	visited    []byte
}

// The processes that a test starts must not see the setting.
func init() {
	sharing.on = os.Getenv(sharingSetting) != "" && page != nil
	os.Unsetenv(sharingSetting)
}

// Share begins each test and subtest. What it returns is deferred.
func Share(parameter interface{}) func() {
	current, isTest := parameter.(test)
	// A test function that another calls is a part of that one, which may recover from its panic.
	if !sharing.on || !isTest || !isRunner(callerName(3)) {
		return func() {}
	}
	if !strings.Contains(current.Name(), "/") {
		begin(current)
	}
	return func() {
		// A panic may have no value, so only the stack shows it.
		if callerName(2) != "runtime.gopanic" {
			return
		}
		top := strings.SplitN(current.Name(), "/", 2)[0]
		say([]byte(fmt.Sprintf("\x16=== PANIC %s %.200q\n", top, fmt.Sprint(recover()))))
		current.Fail()
	}
}

func isRunner(name string) bool {
	return name == "testing.tRunner" || name == "testing.fRunner"
}

func callerName(depth int) string {
	counter, _, _, _ := runtime.Caller(depth)
	return runtime.FuncForPC(counter).Name()
}

func begin(current test) {
	// The one before may be parallel, and so wait for all others.
	if sharing.spoilt || sharing.running != nil {
		sharing.spoilt = true
		current.SkipNow()
	}
	if sharing.goroutines == 0 {
		sharing.visited = takeVisits(nil)
		sharing.state, sharing.goroutines = hashState(), runtime.NumGoroutine()
	}
	sharing.running = current
	current.Cleanup(report)
}

// takeVisits adds the counters that were visited, and starts anew.
func takeVisits(words []byte) []byte {
	visits := page.visits[:counters]
	for counter, count := range visits {
		if count != 0 {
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
	sharing.running = nil
	say(append(takeVisits(line), '\n'))
}

// A test may have replaced os.Stdout.
func say(line []byte) {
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
