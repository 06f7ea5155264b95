// Package program holds a compiled function: its SPIR-V kernels, its constants, and the plan that the
// host follows to launch them. docs/plan-format.md describes the files that it is saved as.
//
// Data in buffers is dense, row-major and little-endian. An i1 takes one byte and an index eight.
package program

import (
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/target"
)

// Program is one compiled function. It is not changed once made.
type Program struct {
	// Entry is the name of the function.
	Entry string `json:"entry"`
	// Target is what the kernels were compiled for.
	Target  *target.Target `json:"target"`
	Args    []Type         `json:"args"`
	Results []Type         `json:"results"`
	// Flops counts the floating-point operations of one call. It is 0 where that is not known.
	Flops int64 `json:"flops,omitempty"`

	// SPIRV is one module, with an entry point for each kernel.
	SPIRV    []uint32  `json:"-"`
	Kernels  []Kernel  `json:"kernels"`
	Globals  []Global  `json:"-"`
	Messages []Message `json:"messages,omitempty"`
	Plan     Plan      `json:"plan"`
}

// Kind says how an argument or a result is passed.
type Kind string

// The kinds of arguments and results.
const (
	Scalar Kind = "scalar"
	Tensor Kind = "tensor" // a plan never writes to a tensor argument
	MemRef Kind = "memref" // the caller sees what the plan writes to a memref argument
)

// Dynamic stands in a shape for a size that is known only at the call.
const Dynamic = -1

// Type is the type of an argument or a result.
type Type struct {
	Kind  Kind        `json:"kind"`
	DType array.DType `json:"dtype"`
	Shape []int       `json:"shape,omitempty"`
}

// String spells the type as MLIR does.
func (t Type) String() string {
	if t.Kind == Scalar {
		return t.DType.String()
	}
	var dims strings.Builder
	for _, n := range t.Shape {
		if n == Dynamic {
			dims.WriteString("?x")
		} else {
			dims.WriteString(strconv.Itoa(n) + "x")
		}
	}
	return string(t.Kind) + "<" + dims.String() + t.DType.String() + ">"
}

// Kernel describes an entry point of the module.
type Kernel struct {
	// Name is the name of the entry point.
	Name string `json:"name"`
	// Loc is the FILE:LINE:COL of the operation that the kernel came from.
	Loc           string    `json:"loc,omitempty"`
	WorkgroupSize [3]int    `json:"workgroup_size"`
	SharedBytes   int       `json:"shared_bytes,omitempty"`
	Bindings      []Binding `json:"bindings"`
	Samplers      []Sampler `json:"samplers,omitempty"`
	// SubgroupSize is set if the kernel is right only in subgroups of that size, and FullSubgroups if its pipeline
	// must also ask for subgroups without idle lanes.
	SubgroupSize  int  `json:"subgroup_size,omitempty"`
	FullSubgroups bool `json:"full_subgroups,omitempty"`
	// Capabilities are those of the module that a device must list in its own.
	Capabilities []string `json:"capabilities,omitempty"`
	// Params are packed as 32-bit words from offset 0, with no padding.
	Params []Param `json:"params,omitempty"`
	// ParamBinding is the binding of the storage buffer that holds the parameters, which is not
	// among Bindings. If it is nil they are push constants.
	ParamBinding *int `json:"param_binding,omitempty"`
	// InBounds is set if no access can leave its binding's range, whatever the data. A driver may then
	// drop its own checks. If it is set wrongly, a software device may crash the process.
	InBounds bool `json:"in_bounds,omitempty"`
}

// ParamWords returns the number of 32-bit words that the parameters take.
func (k *Kernel) ParamWords() int {
	words := len(k.Params)
	for _, p := range k.Params {
		if p == ParamPair {
			words++
		}
	}
	return words
}

// Param says how a scalar register is passed to a kernel.
type Param string

// The ways to pass a scalar.
const (
	ParamIndex Param = "index" // one word; a value that does not fit a signed 32-bit integer is refused
	ParamWord  Param = "word"  // the low 32 bits
	ParamPair  Param = "pair"  // two words, the low one first
)

// Global is a buffer that lives as long as the loaded program.
type Global struct {
	Name string
	// Size is in bytes.
	Size int64
	// Data is the first content: Size bytes, or nil for zeros.
	Data []byte
	// Mutable globals may be written, and keep their content from call to call.
	Mutable bool
	// Parameter is nil unless the content has a name, and is no part of the program. There is then no Data.
	Parameter *Parameter
}

// Message is what a failed assertion reports.
type Message struct {
	Text string `json:"text"`
	// Loc is FILE:LINE:COL.
	Loc string `json:"loc,omitempty"`
}
