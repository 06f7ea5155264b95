package program

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
)

// CheckArgs returns an error unless the function takes arguments of the types of args. It ignores their Data.
func (p *Program) CheckArgs(args []*array.Array) error {
	if len(args) != len(p.Args) {
		types := make([]string, len(p.Args))
		for i, t := range p.Args {
			types[i] = t.String()
		}
		return fmt.Errorf("@%s(%s) needs %d input(s), and got %d", p.Entry, strings.Join(types, ", "), len(types), len(args))
	}
	for i, t := range p.Args {
		if err := t.accepts(args[i]); err != nil {
			return fmt.Errorf("argument %d of @%s is %s, but %w", i, p.Entry, t, err)
		}
	}
	return nil
}

func (t Type) accepts(a *array.Array) error {
	if a == nil {
		return fmt.Errorf("the input is nil")
	}
	if !slices.EqualFunc(t.Shape, a.Shape, func(want, got int) bool { return want == Dynamic || want == got }) {
		return fmt.Errorf("the input is %s", a.Type())
	}
	if !a.DType.PassesFor(t.DType) {
		module := "numpy"
		if t.DType == array.BF16 || t.DType.IsSmallFloat() {
			module = "ml_dtypes"
		}
		return fmt.Errorf("the input is %s (%s); convert it with .astype(%s.%s)",
			a.Type(), a.DType.NumpyName(), module, t.DType.NumpyName())
	}
	return nil
}

// maxRandomBytes bounds the arguments that a few bytes of signature can ask for.
const maxRandomBytes = 4 << 30

// RandomArgs returns seeded random arguments for the function, of at most 4 GiB in all.
// A dynamic dimension gets the size dynamicSize.
func (p *Program) RandomArgs(dynamicSize int) ([]*array.Array, error) {
	shapes := make([][]int, len(p.Args))
	var total int64
	for i, t := range p.Args {
		shapes[i] = slices.Clone(t.Shape)
		for d, n := range t.Shape {
			if n == Dynamic {
				shapes[i][d] = dynamicSize
			}
		}
		size, err := array.ByteSize(t.DType, shapes[i])
		if err != nil {
			return nil, fmt.Errorf("argument %d of @%s: %w", i, p.Entry, err)
		}
		if total += int64(size); total > maxRandomBytes {
			return nil, fmt.Errorf("random arguments for @%s would be over the limit of %d GiB; give the inputs", p.Entry, maxRandomBytes>>30)
		}
	}
	args := make([]*array.Array, len(p.Args))
	for i, t := range p.Args {
		var err error
		if args[i], err = array.Random(uint64(i), t.DType, shapes[i]...); err != nil {
			return nil, fmt.Errorf("argument %d of @%s: %w", i, p.Entry, err)
		}
	}
	return args, nil
}
