package program

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/strided"
)

// Parameter is an array that a program knows by name. That of a constant global is bound when the program is loaded.
// That of a mutable one is state: it starts as zeros, and programs that are loaded together share it.
type Parameter struct {
	Name  string      `json:"name"`
	DType array.DType `json:"dtype"`
	Shape []int       `json:"shape,omitempty"`
	// Layout is nil if the global holds the elements as they are.
	Layout *Layout `json:"layout,omitempty"`
}

// Layout says which elements of a parameter a global holds. Element (i, j, ...) of the global is the one at
// Offset + i*Strides[0] + j*Strides[1] + ... in row-major order, or zero if that is outside the parameter.
type Layout = strided.Layout

func (g Global) validateParameter() error {
	p := g.Parameter
	if p == nil {
		return nil
	}
	size, err := array.ByteSize(p.DType, p.Shape)
	if err != nil {
		return err
	}
	if l := p.Layout; l != nil {
		// The bound keeps every position from overflowing.
		const far = 1 << 48
		if g.Mutable || p.DType.Size() > 8 || len(l.Sizes) != len(l.Strides) || l.Offset < -far || l.Offset > far {
			return errors.New("it cannot have this layout")
		}
		shape := make([]int, len(l.Sizes))
		for d, n := range l.Sizes {
			if most := far / max(n, 1); l.Strides[d] < -most || l.Strides[d] > most || n > array.MaxBytes {
				return errors.New("its layout reaches too far")
			}
			shape[d] = int(n)
		}
		if size, err = array.ByteSize(p.DType, shape); err != nil {
			return err
		}
	}
	if int64(size) != g.Size || len(g.Data) > 0 {
		return fmt.Errorf("it takes %d bytes, but its global has the size %d and %d bytes of data", size, g.Size, len(g.Data))
	}
	return nil
}
