// Package memref defines MLIR's memref dialect.
package memref

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// Alloc allocates a buffer, and Alloca one that lasts until its scope ends.
var (
	Alloc  = allocation("memref.alloc")
	Alloca = allocation("memref.alloca")
)

func allocation(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "dynamicSizes:index... symbolOperands:index...",
		Results:  "memref:memref",
		Traits:   ir.ReadOnly,
		Syntax:   "({dynamicSizes}){?}[{symbolOperands}]{/} {attrs} : {type memref}",
		Props:    []string{"alignment"},
		Check: func(op *ir.Op) error {
			return shaped.CheckDynamicSizes(op.Result(0).Type(), len(op.Group("dynamicSizes")))
		},
	})
}

// Realloc frees a buffer of rank 1, and returns one of another size that starts with the same elements.
var Realloc = ir.Define(ir.OpDef{
	Name:     "memref.realloc",
	Operands: "source:memref dynamicResultSize:index?",
	Results:  "result:memref",
	Syntax:   "{source}{?}({dynamicResultSize}){/} {attrs} : {type source} to {type result}",
	Props:    []string{"alignment"},
	Check: func(op *ir.Op) error {
		from, to := op.Arg(0).Type(), op.Result(0).Type()
		for _, t := range []*ir.Type{from, to} {
			if t.IsUnranked() || t.Rank() != 1 || t.Layout() != nil || t.Elem() != from.Elem() {
				return fmt.Errorf("needs two memrefs of rank 1 with one element type and no layout, not %v and %v", from, to)
			}
		}
		return shaped.CheckDynamicSizes(to, op.NumArgs()-1)
	},
})

// Dealloc frees a buffer.
var Dealloc = ir.Define(ir.OpDef{
	Name:     "memref.dealloc",
	Operands: "memref:memref",
	Syntax:   "{memref} {attrs} : {type memref}",
})

// AllocaScope runs its body, and then frees what Alloca allocated in it.
var AllocaScope = ir.Define(ir.OpDef{
	Name:    "memref.alloca_scope",
	Results: "results:any...",
	Regions: 1,
	Traits:  ir.NoEffects | ir.SingleBlock,
	Yield:   AllocaScopeReturn,
	Syntax:  "{?}-> ({type results}){/} {region} {attrs}",
	Parse: func(p *ir.Parser, op *ir.Op) {
		if p.Accept("->") {
			op.AddResults(p.ResultTypes()...)
		}
		p.Region(op, nil)
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		return shaped.CheckBody(op.Body(0), nil, AllocaScopeReturn.Name, ir.TypesOf(op.Results()))
	},
})

// AllocaScopeReturn ends an AllocaScope.
var AllocaScopeReturn = ir.Define(ir.OpDef{
	Name:     "memref.alloca_scope.return",
	Operands: "results:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs} {?}{results} : {type results}{/}",
})

// Load reads one element.
var Load = ir.Define(ir.OpDef{
	Name:     "memref.load",
	Operands: "memref:memref indices:index...",
	Results:  "result:elem(memref)",
	Traits:   ir.ReadOnly | ir.Indexed,
	Syntax:   "{memref}[{indices}] {attrs} : {type memref}",
	Props:    []string{"nontemporal", "alignment"},
	Check:    indexed(0),
})

// Store writes one element.
var Store = ir.Define(ir.OpDef{
	Name:     "memref.store",
	Operands: "value:elem(memref) memref:memref indices:index...",
	Traits:   ir.Indexed,
	Syntax:   "{value}, {memref}[{indices}] {attrs} : {type memref}",
	Props:    []string{"nontemporal", "alignment"},
	Check:    indexed(1),
})

// indexed returns the Check of an op whose operand i is a memref, and whose later ones are indices.
func indexed(i int) func(*ir.Op) error {
	return func(op *ir.Op) error { return shaped.CheckIndices(op.Arg(i).Type(), op.NumArgs()-i-1) }
}

// Prefetch is a hint that an element will be used. It may be dropped.
var Prefetch = ir.Define(ir.OpDef{
	Name:     "memref.prefetch",
	Operands: "memref:memref indices:index...",
	Traits:   ir.ReadOnly,
	Syntax:   "{memref}[{indices}], {access}, locality<{int localityHint i32}>, {cache} {attrs} : {type memref}",
	Fields:   map[string]ir.Field{"access": choice("isWrite", "read", "write"), "cache": choice("isDataCache", "instr", "data")},
	Check:    indexed(0),
})

// choice shows a boolean attribute as one of two words.
func choice(attr string, words ...string) ir.Field {
	return ir.Field{
		Attrs: []string{attr},
		Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr(attr, ir.BoolAttr(p.OneOf(words...) == 1)) },
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", words[op.IntAttr(attr)&1]) },
	}
}

// Copy copies the elements of one memref to another of the same shape.
var Copy = ir.Define(ir.OpDef{
	Name:     "memref.copy",
	Operands: "source:memref target:memref",
	Syntax:   "{source}, {target} {attrs} : {type source} to {type target}",
	Check: func(op *ir.Op) error {
		if from, to := op.Arg(0).Type(), op.Arg(1).Type(); !shaped.Compatible(from, to) {
			return fmt.Errorf("cannot copy %v to %v", from, to)
		}
		return nil
	},
})

// Dim returns one size of a memref.
var Dim = ir.Define(ir.OpDef{
	Name:     "memref.dim",
	Operands: "source:memref index:index",
	Results:  "result:index",
	Traits:   ir.NoEffects,
	Syntax:   "{attrs} {source}, {index} : {type source}",
	Check:    shaped.CheckDim,
})

// Rank returns the number of dimensions of a memref.
var Rank = ir.Define(ir.OpDef{
	Name:     "memref.rank",
	Operands: "memref:memref",
	Results:  "result:index",
	Traits:   ir.NoEffects,
	Syntax:   "{memref} {attrs} : {type memref}",
})

// ExtractAlignedPointerAsIndex returns the address of a buffer.
var ExtractAlignedPointerAsIndex = ir.Define(ir.OpDef{
	Name:     "memref.extract_aligned_pointer_as_index",
	Operands: "source:memref",
	Results:  "aligned_pointer:index",
	Traits:   ir.NoEffects,
	Syntax:   "{source} : {type source} -> {type aligned_pointer} {attrs}",
})

// ExtractStridedMetadata returns the buffer of a memref, and its offset, sizes and strides.
var ExtractStridedMetadata = ir.Define(ir.OpDef{
	Name:     "memref.extract_strided_metadata",
	Operands: "source:memref",
	Results:  "results:any...",
	Traits:   ir.NoEffects | ir.ViewLike,
	Syntax:   "{source} : {type source} -> {type results} {attrs}",
	Check: func(op *ir.Op) error {
		t := op.Arg(0).Type()
		want := append([]*ir.Type{t.WithShape()}, shaped.IndexTypes(1+2*t.Rank())...)
		if _, _, ok := t.Strides(); !ok || !slices.Equal(ir.TypesOf(op.Results()), want) {
			return fmt.Errorf("needs a strided memref, and the results %v", want)
		}
		return nil
	},
})

// NewAlloc allocates a buffer of type t.
func NewAlloc(b *ir.Builder, t *ir.Type, dynamic ...*ir.Value) *ir.Value {
	return b.NewGrouped(Alloc, []*ir.Type{t}, dynamic, nil).Result(0)
}

// NewAlloca allocates a scratch buffer of type t.
func NewAlloca(b *ir.Builder, t *ir.Type, dynamic ...*ir.Value) *ir.Value {
	return b.NewGrouped(Alloca, []*ir.Type{t}, dynamic, nil).Result(0)
}

// NewLoad reads an element of m.
func NewLoad(b *ir.Builder, m *ir.Value, at ...*ir.Value) *ir.Value {
	return b.Value(Load, m.Type().Elem(), append([]*ir.Value{m}, at...)...)
}

// NewStore writes an element of m.
func NewStore(b *ir.Builder, value, m *ir.Value, at ...*ir.Value) *ir.Op {
	return b.New(Store, nil, append([]*ir.Value{value, m}, at...)...)
}

// Size returns a size of m, which is a constant if it is static.
func Size(b *ir.Builder, m *ir.Value, dim int) *ir.Value { return shaped.Size(b, Dim, m, dim) }
