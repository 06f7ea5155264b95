package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// source is a kernel whose every op the converter knows.
type source struct {
	fn *ir.Op
	// highWords gives the extra argument that holds the upper half of a 64-bit one.
	highWords map[*ir.Value]*ir.Value
	size      int // about the number of values
}

// needs lists the rewriting that a kernel calls for. Most call for none, and are then not even copied.
type needs struct {
	flatten, structure, memory, types, math bool
}

// legalize returns fn, or a rewritten copy of it.
func legalize(fn *ir.Op, t *target.Target) source {
	n, size := survey(fn, t)
	s := source{fn: fn, size: size}
	if n == (needs{}) {
		return s
	}
	s.fn = fn.Clone(make(ir.Mapping, size))
	if n.flatten {
		flatten(s.fn)
	}
	if n.structure {
		simplifyStructure(s.fn, t)
	}
	if n.memory || n.types {
		emulate.Memory(s.fn, t)
	}
	if n.types {
		s.highWords = passAsWords(s.fn)
		rewrite.Apply(s.fn)
		emulate.Promote(s.fn)
	}
	mathlib.Expand(s.fn, t)
	if n.types {
		emulate.Narrow(s.fn)
		if !t.Int64 {
			emulate.Wide(s.fn)
		}
	}
	return s
}

func survey(fn *ir.Op, t *target.Target) (n needs, size int) {
	_, shared, private := gpu.Params(fn)
	n.flatten = len(shared)+len(private) > 0
	note := func(op *ir.Op, v *ir.Value) {
		vt := v.Type()
		if vt == ir.F32 || vt == ir.Index || vt == ir.I32 {
			return
		}
		if m, ok := vt.Data().(gpu.Matrix); ok {
			checkMatrix(op, m, t)
			return
		}
		elem := vt.Elem()
		checkType(op, elem, t)
		stored := vt.IsMemRef() || v.Op() == nil && v.Block().Parent() == fn
		n.types = n.types || elem != ir.F32 && elem != ir.I32 && (stored || elem != ir.I1 && elem != ir.Index)
		if vt.IsMemRef() {
			isRoot := v.Op().Is(memref.Alloca) || v.Block().Parent() == fn && v.Op() == nil
			n.flatten = n.flatten || !isRoot || vt.Rank() != 1 || vt.Layout() != nil || v.Op() != nil && !vt.IsStatic()
		}
	}
	for op := range fn.WalkPost() {
		size++
		if op.Is(arith.Constant) && op.Unused() {
			continue
		}
		for i := range op.NumArgs() {
			note(op, op.Arg(i))
		}
		if !op.Is(arith.Constant) {
			for _, v := range op.Results() {
				note(op, v)
			}
		}
		if op.Has(ir.Elementwise) && !op.Result(0).Type().IsScalar() {
			panic(op.Errorf("must work on scalars in a kernel, not on %v", op.Result(0).Type()))
		}
		n.math = n.math || mathlib.Expands(op, t)
		n.types = n.types || emulate.Promotes(op) || op.Is(gpu.AllReduce, gpu.SubgroupReduce, scf.For) && isOddlyTyped(op)
		n.memory = n.memory || op.Is(memref.AtomicRMW, memref.GenericAtomicRMW)
		n.structure = n.structure || isCompound(op)
	}
	return n, size
}

// isOddlyTyped reports whether a compound op expands to arithmetic on i1 or to an array of index.
func isOddlyTyped(op *ir.Op) bool {
	return op.Arg(0).Type() == ir.I1 || op.Arg(0).Type() == ir.Index && op.Is(gpu.AllReduce)
}

func checkType(op *ir.Op, elem *ir.Type, t *target.Target) {
	switch {
	case elem == ir.F64 && (!t.Float64 || !t.Int64):
		panic(op.Loc.Errorf("f64 is not supported by the target %s; use f32, --demote-f64, or a device that has f64", t.Name))
	case !arith.Computable(elem):
		panic(op.Errorf("has the type %v, which is not supported in a kernel", elem))
	}
}

// passAsWords turns each scalar argument of an emulated type into one or two i32.
func passAsWords(fn *ir.Op) map[*ir.Value]*ir.Value {
	body := fn.Body(0)
	highWords := map[*ir.Value]*ir.Value{}
	for _, arg := range body.Args() {
		t := arg.Type()
		if !t.IsScalar() || t == ir.Index || t.Width() == 32 || arg.Unused() {
			continue
		}
		var uses []*ir.Use
		for use := range arg.Uses() {
			uses = append(uses, use)
		}
		arg.SetType(ir.I32)
		b := formula.In(fn)
		b.Before(body.First())
		bits := b.Of(arg)
		if t.Width() > 32 {
			highWords[arg] = body.AddArg(ir.I32)
			bits = formula.Join(bits, b.Of(highWords[arg]))
		}
		value := bits.Unsigned(ir.IntType(t.Width(), ir.Signless)).As(t)
		for _, use := range uses {
			use.Set(value.Value)
		}
	}
	return highWords
}
