// Package govalue takes Go values apart, for passing them to kernels and for comparing them.
package govalue

import (
	"reflect"
	"strconv"
	"unsafe"
)

// Walk calls visit for each part of an addressable value that is neither a struct nor an array, in order.
// A complex number is two floats. Each part can be set, and has its place in the value, such as ".At.X".
func Walk(v reflect.Value, path string, visit func(part reflect.Value, path string)) {
	at := v.Addr().UnsafePointer()
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			Walk(v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
	case reflect.Array:
		for i := range v.Len() {
			Walk(v.Index(i), path+"["+strconv.Itoa(i)+"]", visit)
		}
	case reflect.Complex64, reflect.Complex128:
		half := reflect.TypeFor[float32]()
		if v.Kind() == reflect.Complex128 {
			half = reflect.TypeFor[float64]()
		}
		visit(reflect.NewAt(half, at).Elem(), path+".real")
		visit(reflect.NewAt(half, unsafe.Add(at, half.Size())).Elem(), path+".imag")
	default:
		visit(reflect.NewAt(v.Type(), at).Elem(), path) // which forgets that a field was not exported
	}
}

// Elements returns a slice as it is, and a pointer as a slice of one element, or of none if it is nil. It returns false for any other part.
func Elements(part reflect.Value) (reflect.Value, bool) {
	switch {
	case part.Kind() != reflect.Pointer:
		return part, part.Kind() == reflect.Slice
	case part.IsNil():
		return reflect.Zero(reflect.SliceOf(part.Type().Elem())), true
	}
	return reflect.SliceAt(part.Type().Elem(), part.UnsafePointer(), 1), true
}

// Bytes returns the memory of a part, or that which it refers to.
func Bytes(part reflect.Value) []byte {
	if elems, ok := Elements(part); ok {
		return unsafe.Slice((*byte)(elems.UnsafePointer()), elems.Len()*int(elems.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(part.Addr().UnsafePointer()), part.Type().Size())
}

// Overlap reports whether two slices share memory.
func Overlap(x, y []byte) bool {
	startsIn := func(inner, outer []byte) bool {
		return uintptr(unsafe.Pointer(&inner[0]))-uintptr(unsafe.Pointer(&outer[0])) < uintptr(len(outer))
	}
	return len(x) > 0 && len(y) > 0 && (startsIn(x, y) || startsIn(y, x))
}
