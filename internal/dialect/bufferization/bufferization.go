// Package bufferization defines MLIR's bufferization dialect: the ops between tensors and memrefs.
package bufferization

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	ir.DefineDialect("bufferization", ir.Dialect{Op: func(name string) *ir.OpDef {
		if name == "bufferization.to_memref" {
			return ToBuffer
		}
		return nil
	}})
}

// ToTensor is the tensor of the elements that a memref has.
var ToTensor = ir.Define(ir.OpDef{
	Name:     "bufferization.to_tensor",
	Operands: "buffer:memref",
	Results:  "result:tensor",
	Traits:   ir.ReadOnly,
	Syntax:   "{buffer} {flag restrict restrict} {flag writable writable} {attrs} : {type buffer} to {type result}",
	Parse:    func(p *ir.Parser, op *ir.Op) { parseConversion(p, op, "restrict", "writable") },
	Check:    checkConversion,
})

// ToBuffer is a memref with the elements of a tensor.
var ToBuffer = ir.Define(ir.OpDef{
	Name:     "bufferization.to_buffer",
	Operands: "tensor:tensor",
	Results:  "buffer:memref",
	Traits:   ir.ReadOnly,
	Syntax:   "{tensor} {flag read_only read_only} {attrs} : {type tensor} to {type buffer}",
	Parse:    func(p *ir.Parser, op *ir.Op) { parseConversion(p, op, "read_only") },
	Check:    checkConversion,
})

// parseConversion also reads the older form, which only gives the memref's type.
func parseConversion(p *ir.Parser, op *ir.Op, flags ...string) {
	ref := p.Ref()
	for _, flag := range flags {
		if p.Accept(flag) {
			op.SetAttr(flag, ir.UnitAttr{})
		}
	}
	p.Attrs(op)
	p.Expect(":")
	from := p.Type()
	to := ir.TensorType(from.Elem(), from.Shape()...)
	if p.Accept("to") {
		to = p.Type()
	} else if op.Name() == "bufferization.to_buffer" {
		from, to = to, from
	}
	op.AddArgs(p.Resolve(ref, from))
	op.AddResults(to)
}

func checkConversion(op *ir.Op) error {
	from, to := op.Arg(0).Type(), op.Result(0).Type()
	if from.Elem() != to.Elem() || from.IsUnranked() != to.IsUnranked() || !slices.Equal(from.Shape(), to.Shape()) {
		return fmt.Errorf("cannot turn %v into %v", from, to)
	}
	return nil
}

// AllocTensor is a tensor with a buffer of its own: a copy of another, or one whose elements are not defined.
var AllocTensor = ir.Define(ir.OpDef{
	Name:     "bufferization.alloc_tensor",
	Operands: "dynamic_sizes:index... copy:same(result)? size_hint:index?",
	Results:  "result:tensor",
	Traits:   ir.ReadOnly,
	Syntax:   "({dynamic_sizes}) {?}copy({copy}){/} {?}size_hint={size_hint}{/} {attrs} : {type result}",
	Props:    []string{"memory_space"},
	Check: func(op *ir.Op) error {
		sizes := len(op.Group("dynamic_sizes"))
		if len(op.Group("copy")) == 0 {
			return shaped.CheckDynamicSizes(op.Result(0).Type(), sizes)
		}
		if sizes > 0 {
			return fmt.Errorf("takes no sizes when it copies")
		}
		return nil
	},
})

// DeallocTensor frees the buffer of a tensor.
var DeallocTensor = ir.Define(ir.OpDef{
	Name:     "bufferization.dealloc_tensor",
	Operands: "tensor:tensor",
	Syntax:   "{tensor} {attrs} : {type tensor}",
})

// Clone copies a memref to a new buffer.
var Clone = ir.Define(ir.OpDef{
	Name:     "bufferization.clone",
	Operands: "input:memref",
	Results:  "output:memref",
	Traits:   ir.ReadOnly,
	Syntax:   "{input} : {type input} to {type output} {attrs}",
	Check:    checkConversion,
})

// MaterializeInDestination copies a tensor to a memref, or to the buffer of another tensor, which it then returns.
var MaterializeInDestination = ir.Define(ir.OpDef{
	Name:     "bufferization.materialize_in_destination",
	Operands: "source:tensor dest:shaped",
	Results:  "result:same(dest)?",
	Traits:   ir.ViaMemRefs,
	Syntax:   "{source} in {flag restrict restrict} {flag writable writable} {dest} {attrs} : {functype}",
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Arg(1).Type()
		if to.IsVector() || !shaped.Compatible(from, to) {
			return fmt.Errorf("cannot copy %v to %v", from, to)
		}
		if to.IsTensor() != (op.NumResults() == 1) {
			return fmt.Errorf("has a result if, and only if, its destination is a tensor")
		}
		return nil
	},
})
