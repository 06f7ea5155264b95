// Package abi describes a standalone shader to the application that dispatches it.
package abi

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// Shader is a function that was compiled to one dispatch.
type Shader struct {
	// Program runs it through package driver. Its one kernel is the shader, and its SPIRV the module.
	Program *program.Program
	// ArgNames and ResultNames go with the program's signature.
	ArgNames, ResultNames []string

	Buffers []*Buffer
	// Scalars has the scalar arguments, and then the dynamic sizes.
	Scalars   []*Scalar
	PushBytes int
	// Grid is the number of workgroups on each axis, within what every device allows. Any grid with as many in all will do.
	// If OwnGrid is set the application chooses, as for a kernel written by hand, and these are its scalars.
	Grid     [3]*Formula
	OwnGrid  bool
	GridText string
	// Limits must hold. Each may be computed only once those before it do.
	Limits []Limit
	// Needs lists the SPIR-V version, capabilities and extensions, and Notes whatever else an application must know.
	Needs, Notes []string
}

// Kernel returns the entry point.
func (s *Shader) Kernel() *program.Kernel { return &s.Program.Kernels[0] }

// Role says what a buffer is to the function.
type Role string

// The roles. The content of a scratch buffer matters neither before the dispatch nor after it.
const (
	Argument Role = "argument"
	Result   Role = "result"
	Scratch  Role = "scratch"
)

// Buffer is a dense, row-major array at a binding.
type Buffer struct {
	Name string
	Role Role
	program.Binding
	DType array.DType
	Shape []*Formula
	// Bytes is the least range to bind.
	Bytes *Formula
}

// DescriptorType returns the VkDescriptorType of the binding.
func (b *Buffer) DescriptorType() int {
	return map[program.BindingKind]int{program.UniformTexel: 4, program.StorageTexel: 5, program.StorageBuffer: 7}[b.Kind]
}

// Way says how a scalar gets to the shader.
type Way uint8

// The ways.
const (
	Pushed Way = iota
	Specialized
	GridAxis
)

// Scalar is a scalar argument, or a dynamic size of an argument.
type Scalar struct {
	Name string
	// DType is how it is passed: a size is ui32, and an index i32. A narrower type takes the low bits of a word.
	DType array.DType
	// Arg is the position of the argument, and Dim that of the size in its shape, or -1.
	Arg, Dim int
	Way      Way
	// At is the offset among the push constants, the id of the specialization constant, or the axis of the grid.
	At int
	// Default has the bits of a specialization constant that is not set.
	Default uint32
}

// Passed returns the scalars that go one way.
func (s *Shader) Passed(way Way) (scalars []*Scalar) {
	for _, scalar := range s.Scalars {
		if scalar.Way == way {
			scalars = append(scalars, scalar)
		}
	}
	return scalars
}

// Limit is a condition on the scalars, without which the shader gives no right result.
type Limit struct {
	Holds *Formula
	// Text states it, and Why gives its cause.
	Text, Why string
}

func (l Limit) String() string { return l.Text + ": " + l.Why }

// Dispatch is what the scalars of one call come to.
type Dispatch struct {
	Grid [3]int
	Push []byte
	// Values has each scalar that is an integer.
	Values map[*Scalar]int64
}

// Dispatch works out the call with the given arguments, of which only scalars need data.
func (s *Shader) Dispatch(args []*array.Array) (*Dispatch, error) {
	if err := s.Program.CheckArgs(args); err != nil {
		return nil, err
	}
	d := &Dispatch{Push: make([]byte, s.PushBytes), Values: map[*Scalar]int64{}}
	for _, scalar := range s.Scalars {
		bits, err := scalar.read(args[scalar.Arg])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", scalar.Name, err)
		}
		unused := 64 - 8*scalar.DType.Size()
		if d.Values[scalar] = int64(bits); scalar.DType.IsSigned() {
			d.Values[scalar] = int64(bits) << unused >> unused
		}
		if scalar.Way == Pushed {
			copy(d.Push[scalar.At:], binary.LittleEndian.AppendUint64(nil, bits)[:scalar.DType.Size()])
		}
	}
	for _, limit := range s.Limits {
		if limit.Holds.Eval(d.Values) == 0 {
			return nil, fmt.Errorf("@%s needs %v", s.Program.Entry, limit)
		}
	}
	for axis, f := range s.Grid {
		d.Grid[axis] = int(f.Eval(d.Values))
	}
	return d, nil
}

func (s *Scalar) read(a *array.Array) (bits uint64, err error) {
	var n int64
	if s.Dim >= 0 {
		n = int64(a.Shape[s.Dim])
	} else if err := a.Check(); err != nil {
		return 0, err
	} else if a.DType == s.DType {
		return a.Bits(0), nil
	} else {
		n = a.Int(0)
	}
	if n != int64(int32(n)) || n < 0 && !s.DType.IsSigned() {
		return 0, errors.New("it is negative, or does not fit in 32 bits")
	}
	return uint64(uint32(n)), nil
}
