package killrateswitch

// What a test can leave behind for the next one in its process.

import (
	"math"
	"os"
	"reflect"
)

// For each variable. What lies beyond is not compared.
const mostValues = 2000

var variables []interface{}

// Watch takes the addresses of a file's variables.
func Watch(addresses ...interface{}) {
	variables = append(variables, addresses...)
}

type place struct {
	address uintptr
	kind    reflect.Type
}

type walk struct {
	seen    map[place]bool
	waiting []reflect.Value
	left    int
}

func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9E3779B97F4A7C15
	return hash ^ hash>>29
}

func hashText(text string) uint64 {
	hash := uint64(len(text))
	for i := 0; i < len(text) && i < mostValues; i++ {
		hash = mix(hash, uint64(text[i]))
	}
	return hash
}

// Of the value itself. What it points to waits for its turn, so the nearest values come first.
func (w *walk) hashValue(value reflect.Value) uint64 {
	w.left--
	switch value.Kind() {
	case reflect.Bool:
		if value.Bool() {
			return 1
		}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return uint64(value.Int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return value.Uint()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(value.Float())
	case reflect.Complex64, reflect.Complex128:
		return mix(math.Float64bits(real(value.Complex())), math.Float64bits(imag(value.Complex())))
	case reflect.String:
		return hashText(value.String())
	case reflect.Interface:
		if !value.IsNil() {
			return mix(uint64(reflect.ValueOf(value.Elem().Type()).Pointer()), w.hashValue(value.Elem()))
		}
	case reflect.Struct:
		hash := uint64(0)
		for i := 0; i < value.NumField(); i++ {
			hash = mix(hash+1, w.hashValue(value.Field(i)))
		}
		return hash
	case reflect.Array:
		return w.hashItems(value)
	case reflect.Func, reflect.UnsafePointer:
		return uint64(value.Pointer())
	case reflect.Ptr:
		w.queue(value)
		return uint64(value.Pointer())
	case reflect.Chan:
		return mix(uint64(value.Pointer()), uint64(value.Len()))
	case reflect.Map, reflect.Slice:
		w.queue(value)
		return mix(uint64(value.Pointer()), uint64(value.Len()))
	}
	return 0
}

func (w *walk) hashItems(list reflect.Value) uint64 {
	hash := uint64(0)
	for i := 0; i < list.Len() && w.left > 0; i++ {
		hash = mix(hash+1, w.hashValue(list.Index(i)))
	}
	return hash
}

func (w *walk) queue(value reflect.Value) {
	if at := (place{value.Pointer(), value.Type()}); !value.IsNil() && !w.seen[at] {
		w.seen[at] = true
		w.waiting = append(w.waiting, value)
	}
}

// A map has no order, so its parts are summed, and it is read whole or not at all.
func (w *walk) hashTarget(value reflect.Value) uint64 {
	switch value.Kind() {
	case reflect.Ptr:
		return w.hashValue(value.Elem())
	case reflect.Slice:
		return w.hashItems(value)
	}
	sum := uint64(0)
	for entries, fits := value.MapRange(), 2*value.Len() <= w.left; fits && entries.Next(); {
		sum += mix(mix(1, w.hashValue(entries.Key())), w.hashValue(entries.Value()))
	}
	return sum
}

func hashState() uint64 {
	folder, _ := os.Getwd()
	sum := hashText(folder)
	for _, text := range append(os.Environ(), os.Args...) {
		sum += hashText(text)
	}
	w := walk{seen: map[place]bool{}}
	for _, address := range append([]interface{}{&os.Stdin, &os.Stdout, &os.Stderr}, variables...) {
		w.left, w.waiting = mostValues, w.waiting[:0]
		w.queue(reflect.ValueOf(address))
		for next := 0; next < len(w.waiting) && w.left > 0; next++ {
			sum += mix(uint64(w.waiting[next].Pointer()), w.hashTarget(w.waiting[next]))
		}
	}
	return sum
}
