// Package killrateswitch is the switch, as Go sees it. src/switch/switch_memory.h describes the page.
// It must compile under the oldest language version that a go.mod may name.
package killrateswitch

import (
	"bytes"
	"io/ioutil"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"unsafe"
)

const (
	setting = "KILLRATE_SWITCH"
	// See src/runners/native/short_stack.h.
	shortStackSetting = "KILLRATE_SHORT_STACK"
	shortStackBytes   = 64 << 20
)

type words struct {
	mutant, counter, process uint32
	visits                   [1 << 26]uint32
}

var page, counters = attach()

func findPage() string {
	path := os.Getenv(setting)
	for process := strconv.Itoa(os.Getppid()); path == ""; {
		environment, _ := ioutil.ReadFile("/proc/" + process + "/environ")
		for _, entry := range bytes.Split(environment, []byte{0}) {
			if bytes.HasPrefix(entry, []byte(setting+"=")) {
				path = string(entry[len(setting)+1:])
			}
		}
		status, _ := ioutil.ReadFile("/proc/" + process + "/stat")
		fields := bytes.Fields(status[bytes.LastIndexByte(status, ')')+1:])
		if len(fields) < 2 {
			break
		}
		process = string(fields[1])
	}
	return path
}

//go:nocheckptr
func attach() (*words, int) {
	fd, err := syscall.Open(findPage(), syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, 0
	}
	defer syscall.Close(fd)
	size, _ := syscall.Seek(fd, 0, 2)
	memory, err := syscall.Mmap(fd, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, 0
	}
	mapped := (*words)(unsafe.Pointer(&memory[0]))
	if mapped.process == 0 {
		mapped.process = uint32(os.Getpid())
	}
	if os.Getenv(shortStackSetting) != "" {
		os.Unsetenv(shortStackSetting)
		debug.SetMaxStack(shortStackBytes)
	}
	return mapped, int(uintptr(size)-unsafe.Offsetof(mapped.visits)) / 4
}

// Switch_at counts a visit, and tells whether the active mutant is at this counter.
//
//go:norace
func Switch_at(counter uint32) bool {
	if page == nil {
		return false
	}
	page.visits[counter]++
	return page.counter == counter
}

// Switch_on tells the same, and counts nothing.
//
//go:norace
func Switch_on(counter uint32) bool {
	return page != nil && page.counter == counter
}

// Switch_below tells whether the active mutant's number is lower.
//
//go:norace
func Switch_below(mutant uint32) bool {
	return page.mutant < mutant
}
