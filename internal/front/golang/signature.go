package golang

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/builtin"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// The function takes each scalar, slice and pointer in the kernel's arguments, in order. Package gpu/stub passes them so.
// A slice or a pointer is a tensor if the kernel only reads through it, and else a memref. Elements that are not scalars add an axis.

// mostScalars bounds the arguments and the results, each of which a device gets by itself.
const mostScalars = 128

func (t *translator) kernel(k *Kernel) {
	loc := t.loc(k.pkg.root, k.decl.Name.Pos())
	fn := t.begin(k.pkg.root, k.Name, loc)
	c := t.declared(k.Func, nil)

	var args []value
	var names, resultNames []*ir.DictAttr
	for i := range c.signature.Params().Len() {
		var v value
		for _, p := range t.passed(c.signature.Params().At(i), fmt.Sprint("arg", i), len(names)) {
			v, names = append(v, t.parameter(fn.Body(0), p)...), append(names, nameAttr(p))
		}
		args = append(args, v)
	}
	var results []part
	for i := range c.signature.Results().Len() {
		for _, p := range t.passed(c.signature.Results().At(i), fmt.Sprint("result", i), len(results)) {
			if basic(p.typ) == nil {
				panic(t.unsupported("a result of type "+t.name(p.typ), "write to a slice that is an argument"))
			}
			results, resultNames = append(results, p), append(resultNames, nameAttr(p))
		}
	}
	t.b.Loc = loc
	buffers := slices.Clone(t.variables)
	var returned []*ir.Value
	for i, l := range t.inline(k, c, args) {
		returned = append(returned, t.withSign(l.(*ir.Value), passedType(basic(results[i].typ))))
	}
	t.b.New(funcs.Return, nil, returned...)
	for _, v := range buffers {
		passReadOnly(v.buffer)
	}
	funcs.UpdateType(fn)
	if len(names) > 0 {
		fn.SetAttr("arg_attrs", ir.List(names...))
	}
	if len(resultNames) > 0 {
		fn.SetAttr("res_attrs", ir.List(resultNames...))
	}
}

// passed returns the parts of an argument or a result, which come after so many others.
func (t *translator) passed(v *types.Var, fallback string, others int) []part {
	t.at(&ast.Ident{NamePos: v.Pos()})
	if v.Name() != "" && v.Name() != "_" {
		fallback = v.Name()
	}
	parts := t.parts(part{typ: v.Type(), name: fallback})
	if others+len(parts) > mostScalars {
		panic(t.refuse("a kernel takes or returns at most %d scalars; pass a slice, or a pointer to this array or struct", mostScalars))
	}
	return parts
}

func nameAttr(p part) *ir.DictAttr {
	return ir.Dict(ir.NamedAttr{Name: "spvgen.name", Value: ir.StringAttr(p.name)})
}

func passedType(b *types.Basic) *ir.Type {
	if b.Kind() == types.Int {
		return ir.Index
	}
	return storedType(b)
}

// withSign adds or drops the sign of an integer type, which callers see and ops do not take.
func (t *translator) withSign(v *ir.Value, typ *ir.Type) *ir.Value {
	if typ != ir.Index {
		v = t.sized(v)
	}
	if v.Type() == typ {
		return v
	}
	return t.b.Value(builtin.UnrealizedConversionCast, typ, v)
}

// parameter adds an argument to the function, and returns its leaves.
func (t *translator) parameter(body *ir.Block, p part) value {
	var elem types.Type
	var shape []int64
	switch u := p.typ.Underlying().(type) {
	case *types.Basic:
		v := body.AddArg(passedType(u))
		return value{t.resize(t.withSign(v, signless(v.Type())), scalarType(u), false)}
	case *types.Slice:
		elem, shape = u.Elem(), []int64{ir.Dynamic}
	case *types.Pointer:
		elem = u.Elem()
	default:
		panic(t.unsupported("a function as its argument", "call the function by its name, or mark a kernel that passes it on"))
	}
	l := t.layout(elem)
	if _, isStruct := elem.Underlying().(*types.Struct); isStruct && !l.plain && shape == nil {
		panic(t.unsupported("an argument of type "+t.name(p.typ), "it holds a slice or a pointer, so take the struct by value"))
	}
	if !l.plain || l.leaves == 0 {
		panic(t.unsupported("an argument of type "+t.name(p.typ), "what it refers to must be made of numbers and booleans; put rows one after another in one slice"))
	}
	if n := t.bufferType(elem).NumElements(); n > 1 || shape == nil {
		shape = append(shape, n)
	}
	whole := t.withSign(body.AddArg(ir.MemRefType(l.unit, shape...)), ir.MemRefType(signless(l.unit), shape...))
	flat := view.NewCache().Flat(whole)
	at := t.placeOf(t.inBuffer(t.root.at(len(body.Args())), elem, flat))
	if shape[0] != ir.Dynamic {
		return t.pointerTo(at)
	}
	n := memref.Size(t.b, whole, 0)
	return span{at, n, n}.slice()
}

// passReadOnly makes a tensor of the argument behind a buffer, unless that may be written. It can then be another argument too.
func passReadOnly(buffer *ir.Value) {
	arg := buffer
	for arg.Op() != nil {
		arg = arg.Op().Arg(0)
	}
	if !isOnlyRead(arg) {
		return
	}
	typ := arg.Type()
	seen := ir.AtStart(arg.Block(), arg.Block().Parent().Loc).New(bufferization.ToBuffer, []*ir.Type{typ}).SetAttr("read_only", ir.UnitAttr{})
	arg.ReplaceUses(seen.Result(0))
	arg.SetType(ir.TensorType(typ.Elem(), typ.Shape()...))
	seen.AddArgs(arg)
}

func isOnlyRead(buffer *ir.Value) bool {
	for use := range buffer.Uses() {
		switch op := use.Op; {
		case op.Is(memref.Load, memref.Dim):
		case (op.Has(ir.ViewLike) || op.Is(builtin.UnrealizedConversionCast, arith.Select)) && isOnlyRead(op.Result(0)):
		default:
			return false
		}
	}
	return true
}
