package golang

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/spvgen/spvgen/ir"
)

// sizes are those of every 64-bit system.
var sizes = types.SizesFor("gc", "amd64")

// The leaves of a reference. A pointer has the first three, a slice four, and a function its closure and a flag.
const (
	baseLeaf = iota // the *variable or the memref that it refers to, or nil
	atLeaf          // the position there
	lenLeaf         // the length of a slice, or whether a pointer is not nil
	capLeaf
)

const (
	// maxLeaves bounds a value that is handled whole, and maxBytes any type.
	maxLeaves = 1 << 14
	maxBytes  = 1 << 30
)

// layout describes a type.
type layout struct {
	leaves, bytes int64
	// plain is set if the type has only numbers and booleans, and so can be in memory.
	plain bool
	// unit is the element of the buffers that hold it: the type that all its scalars have, or else an integer as large as the smallest.
	unit *ir.Type
}

type layouts struct{ typeutil.Map }

// layout describes a type, or refuses it.
func (t *translator) layout(typ types.Type) layout {
	if l, ok := t.layouts.At(typ).(layout); ok {
		return l
	}
	l := layout{plain: true}
	add := func(part types.Type, count int64) {
		p := t.layout(part)
		if count > 0 && max(p.leaves, p.bytes) > maxBytes/count {
			panic(t.refuse("%s is too large; use a slice", t.name(typ)))
		}
		l.leaves, l.plain = l.leaves+count*p.leaves, l.plain && p.plain
		if l.unit == nil {
			l.unit = p.unit
		} else if p.unit != nil && p.unit != l.unit {
			l.unit = ir.IntType(8*min(l.unit.Bytes(), p.unit.Bytes()), ir.Unsigned)
		}
	}
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		if l.leaves, l.unit = 1, storedType(u); isComplex(u) {
			l.leaves = 2
		}
		if l.unit == nil {
			panic(t.badType(typ))
		}
	case *types.Array:
		add(u.Elem(), u.Len())
	case *types.Struct:
		for field := range u.Fields() {
			add(field.Type(), 1)
		}
	case *types.Pointer:
		l = layout{leaves: 3}
	case *types.Slice:
		l = layout{leaves: 4}
	case *types.Signature:
		l = layout{leaves: 2}
	default:
		panic(t.badType(typ))
	}
	l.bytes = sizes.Sizeof(typ)
	t.layouts.Set(typ, l)
	return l
}

func (t *translator) badType(typ types.Type) *ir.Error {
	switch u := typ.Underlying().(type) {
	case *types.Map:
		return t.unsupported("a map", "use an array or a slice, with the key as its index")
	case *types.Chan:
		return t.unsupported("a channel", "pass values through a slice, from one parallel loop to the next")
	case *types.Interface:
		return t.unsupported("an interface", "use the concrete type or a type parameter, and report failure in a bool or a number")
	case *types.Basic:
		if u.Info()&types.IsString != 0 {
			return t.unsupported("a string", "pass a []byte, or index a constant string")
		}
		if u.Kind() == types.Invalid && len(t.frame.TypeErrors) > 0 {
			first := t.frame.TypeErrors[0]
			return t.loc(t.frame.Package, first.Pos).Errorf("%s", first.Msg)
		}
	}
	return t.unsupported("the type "+t.name(typ), "use numbers, and arrays, structs and slices of them")
}

func (t *translator) name(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == t.frame.Types {
			return ""
		}
		return p.Name()
	})
}

// count returns the number of leaves of a value that is handled whole.
func (t *translator) count(typ types.Type) int {
	n := t.layout(typ).leaves
	if n > maxLeaves {
		panic(t.refuse("a value of type %s is too large to copy; use a pointer to it, or a slice of it", t.name(typ)))
	}
	t.spend(int(n) / 4)
	return int(n)
}

// storedType returns the type of a scalar, or of a part of a complex number, in a buffer. It is nil for any other.
func storedType(b *types.Basic) *ir.Type {
	switch kind := b.Kind(); {
	case kind == types.Bool:
		return ir.I1
	case kind == types.Float32, kind == types.Complex64:
		return ir.F32
	case kind == types.Float64, kind == types.Complex128:
		return ir.F64
	case isUnsigned(b):
		return ir.IntType(8*int(sizes.Sizeof(b)), ir.Unsigned)
	case b.Info()&types.IsInteger != 0 && b.Info()&types.IsUntyped == 0:
		return ir.IntType(8*int(sizes.Sizeof(b)), ir.Signless)
	}
	return nil
}

// scalarType returns the type that a scalar is computed in. An int is an index, so that kernels take 32 bits for it where that is enough.
func scalarType(b *types.Basic) *ir.Type {
	if slices.Contains([]types.BasicKind{types.Int, types.Uint, types.Uintptr}, b.Kind()) {
		return ir.Index
	}
	return signless(storedType(b))
}

func signless(t *ir.Type) *ir.Type {
	if t.IsInt() {
		return ir.IntType(t.Width(), ir.Signless)
	}
	return t
}

func basic(typ types.Type) *types.Basic {
	b, _ := typ.Underlying().(*types.Basic)
	return b
}

func isUnsigned(b *types.Basic) bool { return b.Info()&types.IsUnsigned != 0 }
func isFloat(b *types.Basic) bool    { return b.Info()&types.IsFloat != 0 }
func isComplex(b *types.Basic) bool  { return b.Info()&types.IsComplex != 0 }

var intType, boolType = types.Typ[types.Int], types.Typ[types.Bool]

// part is a scalar or a reference inside a value.
type part struct {
	typ  types.Type
	name string
	// offset is in bytes, and blank is set inside a field called _.
	offset int64
	blank  bool
}

// parts lists those of a type, in order. A complex number has two.
func (t *translator) parts(whole part) (all []part) {
	t.count(whole.typ)
	var visit func(p part)
	inner := func(p part, typ types.Type, name string, offset int64) {
		if p.name != "" {
			p.name += "_" + name
		}
		visit(part{typ, p.name, p.offset + offset, p.blank || name == "_"})
	}
	visit = func(p part) {
		switch u := p.typ.Underlying().(type) {
		case *types.Array:
			for i := int64(0); i < u.Len() && t.layout(u.Elem()).leaves > 0; i++ {
				inner(p, u.Elem(), strconv.FormatInt(i, 10), i*t.layout(u.Elem()).bytes)
			}
		case *types.Struct:
			fields := slices.Collect(u.Fields())
			for i, offset := range sizes.Offsetsof(fields) {
				inner(p, fields[i].Type(), fields[i].Name(), offset)
			}
		default:
			if b := basic(u); b != nil && isComplex(b) {
				inner(p, halfOf(b), "re", 0)
				inner(p, halfOf(b), "im", sizes.Sizeof(b)/2)
			} else {
				all = append(all, p)
			}
		}
	}
	visit(whole)
	return all
}

func halfOf(complexType *types.Basic) *types.Basic {
	if complexType.Kind() == types.Complex64 {
		return types.Typ[types.Float32]
	}
	return types.Typ[types.Float64]
}

// zero returns the zero value of a type.
func (t *translator) zero(typ types.Type) (v value) {
	for _, p := range t.parts(part{typ: typ}) {
		switch u := p.typ.Underlying().(type) {
		case *types.Basic:
			v = append(v, t.constant(ir.ScalarAttr{Type: scalarType(u)}))
		case *types.Pointer:
			v = append(v, nil, t.index(0), t.truth(false))
		case *types.Slice:
			v = append(v, nil, t.index(0), t.index(0), t.index(0))
		default:
			v = append(v, nil, t.truth(false))
		}
	}
	return v
}

// typeOf returns the type of an expression in the current call.
func (t *translator) typeOf(e ast.Expr) types.Type {
	typ := t.frame.TypesInfo.TypeOf(e)
	if typ == nil {
		panic(t.badType(types.Typ[types.Invalid]))
	}
	return t.concrete(types.Default(typ))
}

// concrete replaces the type parameters in a type with the current call's arguments.
func (t *translator) concrete(typ types.Type) types.Type {
	if len(t.frame.typeArgs) == 0 {
		return typ
	}
	return substitution{t.frame.typeArgs, map[*types.Named]bool{}}.apply(typ)
}

type substitution struct {
	args map[*types.TypeParam]types.Type
	open map[*types.Named]bool
}

func (s substitution) apply(typ types.Type) types.Type {
	switch u := types.Unalias(typ).(type) {
	case *types.TypeParam:
		return cmp.Or(s.args[u], typ)
	case *types.Pointer:
		return types.NewPointer(s.apply(u.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(u.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(u.Elem()), u.Len())
	case *types.Struct:
		var fields []*types.Var
		for f := range u.Fields() {
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), s.apply(f.Type()), f.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Tuple:
		return s.tuple(u)
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, s.tuple(u.Params()), s.tuple(u.Results()), u.Variadic())
	case *types.Named:
		return s.named(u)
	}
	return typ
}

func (s substitution) tuple(list *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range list.Variables() {
		vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), v.Name(), s.apply(v.Type())))
	}
	return types.NewTuple(vars...)
}

func (s substitution) named(n *types.Named) types.Type {
	var typ types.Type = n
	if n.TypeArgs().Len() > 0 {
		var args []types.Type
		for arg := range n.TypeArgs().Types() {
			args = append(args, s.apply(arg))
		}
		typ, _ = types.Instantiate(nil, n.Origin(), args, false) // it fails only when it validates
	}
	// A type that is declared in a generic function may use its parameters, and has no methods of its own.
	if obj := n.Obj(); obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() && !s.open[n] {
		s.open[n] = true
		defer delete(s.open, n)
		return s.apply(typ.Underlying())
	}
	return typ
}
