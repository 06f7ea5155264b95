// Package alu computes SPIR-V's scalar operations on many lanes at a time. A lane holds the bits of
// one value, zero-extended to 64. No operand makes an operation trap, so idle lanes may hold anything.
package alu

import "github.com/spvgen/spvgen/spirv/spec"

// Operands are the result D and the arguments of an operation, with an element for each lane.
type Operands struct {
	D, A, B, C []uint64
}

// Span selects the lanes from Lo up to Hi.
type Span struct {
	*Operands
	Lo, Hi int
}

// Kernel applies an operation to a span.
type Kernel func(Span)

// Flow says which bits of a result depend on which bits of the arguments.
type Flow uint8

// The kinds of flow.
const (
	FlowAll     Flow = iota // every bit on every bit
	FlowXor                 // each bit on the same bit of both arguments
	FlowAnd                 // the same, but a 0 decides the result alone
	FlowOr                  // the same, but a 1 decides the result alone
	FlowCarry               // each bit on the same and on lower bits
	FlowProduct             // the same, but a power of two only moves the bits of the other factor
	FlowShift               // the bits of A move as B says
	FlowSelect              // A chooses between B and C
)

// Op is an operation on values of known widths. Run is nil if there is no such operation.
type Op struct {
	Run Kernel
	// Width is that of the result, in bits. A Boolean has 1.
	Width int
	Flow  Flow
	Name
}

// Name says which operation an Op is, for a compiler. It is zero for those that only Run defines.
type Name struct {
	Core spec.Op
	GL   spec.GL
	// From is the width of the arguments.
	From int
}

// Core returns an instruction whose arguments, other than a condition or a shift count, have the
// given width. The extended multiplications give their high half.
func Core(op spec.Op, width int) Op {
	found := core(op, width)
	found.Name = Name{Core: op, From: width}
	return found
}

func core(op spec.Op, width int) Op {
	if op == spec.OpSelect {
		return Op{Run: choose, Width: width, Flow: FlowSelect}
	}
	if run, flow := traceable(op, width); run != nil {
		return Op{Run: run, Width: width, Flow: flow}
	}
	if run := integer(op, width); run != nil {
		return Op{Run: run, Width: width}
	}
	if run := integerTest(op, width); run != nil {
		return Op{Run: run, Width: 1}
	}
	if run := floatTest(op, width); run != nil {
		return Op{Run: run, Width: 1}
	}
	return Op{Run: floating(op, width), Width: width}
}

// Func returns the operation that applies f to up to three arguments. f must bear any value.
func Func(width int, f func(x, y, z uint64) uint64) Op {
	return Op{Run: func(s Span) { s.map3(f) }, Width: width}
}

// Mask returns the value with the low width bits set.
func Mask(width int) uint64 { return 1<<width - 1 }

// Scalar applies an operation to single values. It is reused, so that nothing is allocated.
type Scalar struct {
	operands Operands
	values   [4]uint64
}

// Apply returns the result of run on a, b and c.
func (s *Scalar) Apply(run Kernel, a, b, c uint64) uint64 {
	if s.operands.D == nil {
		s.operands = Operands{s.values[0:1], s.values[1:2], s.values[2:3], s.values[3:4]}
	}
	s.values = [4]uint64{0, a, b, c}
	run(Span{&s.operands, 0, 1})
	return s.values[0]
}

// The map methods are small enough to be inlined, and with them a function literal that is passed
// in. Each kernel is thus one plain loop. That fails in the copy of a kernel that is made when the
// function that returns it is itself inlined, so the short ones are marked noinline.

func (s Span) map1(f func(x uint64) uint64) {
	d, a := s.D[s.Lo:s.Hi], s.A[s.Lo:s.Hi]
	for i := range d {
		d[i] = f(a[i])
	}
}

func (s Span) map2(f func(x, y uint64) uint64) {
	d, a, b := s.D[s.Lo:s.Hi], s.A[s.Lo:s.Hi], s.B[s.Lo:s.Hi]
	for i := range d {
		d[i] = f(a[i], b[i])
	}
}

func (s Span) map3(f func(x, y, z uint64) uint64) {
	d, a, b, c := s.D[s.Lo:s.Hi], s.A[s.Lo:s.Hi], s.B[s.Lo:s.Hi], s.C[s.Lo:s.Hi]
	for i := range d {
		d[i] = f(a[i], b[i], c[i])
	}
}

func choose(s Span) {
	s.map3(func(condition, x, y uint64) uint64 { return y ^ (x^y)&-condition })
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
