package sample

import (
	"math"
	"reflect"
	"strconv"
)

// Scalars visits those in a value and in what it refers to, with their paths from a name.
func Scalars(v reflect.Value, name string, visit func(v reflect.Value, path string)) {
	switch v.Kind() {
	case reflect.Pointer:
		Scalars(v.Elem(), name, visit)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			Scalars(v.Index(i), name+"["+strconv.Itoa(i)+"]", visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			Scalars(v.Field(i), name+"."+v.Type().Field(i).Name, visit)
		}
	default:
		visit(v, name)
	}
}

// Outcome is a panic, or the text of each scalar in the results of a call and then in its arguments.
type Outcome struct {
	Panic   string
	Scalars []string
}

// Text is the same for two scalars just if they have the same bits, or are NaNs.
func Text(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, 128)
	}
	return strconv.FormatBool(v.Bool())
}

// Near reports whether the texts of two floats agree to a few digits.
func Near(x, y string) bool {
	a, _ := strconv.ParseFloat(x, 64)
	b, _ := strconv.ParseFloat(y, 64)
	return x == y || math.Abs(a-b) <= 1e-4*(1+min(math.Abs(a), math.Abs(b)))
}
