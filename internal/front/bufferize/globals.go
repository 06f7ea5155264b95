package bufferize

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/ir"
)

// globals makes the memref.global ops of a module.
type globals struct {
	module    *ir.Op
	symbols   weights.Table
	constants map[content]*ir.Op
	blobs     weights.Set
	next      int
}

// content is the same for equal constants. The resource tells apart those that the file lacks.
type content struct {
	t        *ir.Type
	blob     int
	resource string
}

func newGlobals(module *ir.Op) *globals {
	return &globals{module: module, symbols: weights.NewTable(module), constants: map[content]*ir.Op{}}
}

func (g *globals) define(b *ir.Builder, name string, t *ir.Type, initial ir.Attr, constant bool) *ir.Op {
	global := b.New(memref.Global, nil).
		SetAttr("sym_name", ir.StringAttr(name)).SetAttr("sym_visibility", ir.StringAttr("private")).
		SetAttr("type", t).SetAttr("initial_value", initial)
	if constant {
		global.SetAttr("constant", ir.UnitAttr{})
	}
	g.symbols[name] = global
	return global
}

func getGlobal(b *ir.Builder, global *ir.Op) *ir.Value {
	name := ir.SymbolAttr{Name: global.StringAttr("sym_name")}
	return b.New(memref.GetGlobal, []*ir.Type{global.Attr("type").(*ir.Type)}).SetAttr("name", name).Result(0)
}

// constant returns the memref that holds the value of a constant op. The two share their bytes.
func (g *globals) constant(b *ir.Builder, op *ir.Op) *ir.Value {
	dense, ok := op.Attr("value").(*ir.DenseAttr)
	if !ok {
		panic(op.Errorf("is supported on tensors only with a dense value"))
	}
	key := content{t: dense.Type, blob: g.blobs.Number(dense.Data)}
	if dense.Data == nil {
		key.resource = dense.Resource
	}
	for g.constants[key] == nil {
		name := fmt.Sprintf("constant%d", g.next)
		if g.next++; g.symbols[name] == nil {
			g.constants[key] = g.define(ir.AtEnd(g.module.Body(0), op.Loc), name, bufferType(dense.Type), dense, true)
		}
	}
	return getGlobal(b, g.constants[key])
}

func (g *globals) isConstant(get *ir.Op) bool {
	global := g.symbols[get.Attr("name").(ir.SymbolAttr).Name]
	return global != nil && global.Attr("constant") != nil
}

// lowerMLProgram turns the globals of the ml_program dialect into memrefs, a scalar into one of rank 0.
func (g *globals) lowerMLProgram() {
	found := false
	for op := range g.module.Body(0).Ops() {
		if !op.Is(mlprogram.Global) {
			continue
		}
		found = true
		t, initial := op.Attr("type").(*ir.Type), op.Attr("value")
		if !t.IsStatic() || !t.IsTensor() && !t.IsScalar() {
			panic(op.Errorf("is supported for scalars and tensors of static shape, not for %v", t))
		}
		switch value := initial.(type) {
		case nil:
			initial = ir.UnitAttr{}
		case ir.ScalarAttr:
			initial = ir.Dense(ir.TensorType(t.Elem()), value.Bits)
		case *ir.DenseAttr:
		default:
			panic(op.Errorf("has the value %v, which is not in this file", value))
		}
		g.define(ir.Before(op), op.StringAttr("sym_name"), bufferType(t), initial, op.Attr("is_mutable") == nil)
		op.Erase()
	}
	if !found {
		return
	}
	for op := range g.module.Walk() {
		if op.Is(mlprogram.GlobalLoad, mlprogram.GlobalLoadConst, mlprogram.GlobalStore) {
			g.lowerAccess(op)
		}
	}
}

func (g *globals) lowerAccess(op *ir.Op) {
	b := ir.Before(op)
	buffer := getGlobal(b, g.symbols[op.Attr("global").(ir.SymbolAttr).Name])
	switch store := op.Is(mlprogram.GlobalStore); {
	case store && op.Arg(0).Type().IsTensor():
		b.New(bufferization.MaterializeInDestination, nil, op.Arg(0), buffer)
	case store:
		memref.NewStore(b, op.Arg(0), buffer)
	case op.Result(0).Type().IsTensor():
		op.Result(0).ReplaceUses(b.Value(bufferization.ToTensor, op.Result(0).Type(), buffer))
	default:
		op.Result(0).ReplaceUses(memref.NewLoad(b, buffer))
	}
	op.Erase()
}

// maxStridedBytes bounds a global whose strides leave gaps, which are stored too.
const maxStridedBytes = 1 << 30

// flattenStrided gives each global whose strides are not row-major a flat type, with its elements where the strides put them.
// Each memref.get_global of it is then followed by a view with the old type.
func (g *globals) flattenStrided() {
	changed := false
	for op := range g.module.Body(0).Ops() {
		if t, _ := op.Attr("type").(*ir.Type); op.Is(memref.Global) && !acceptsRowMajor(t) {
			if _, _, strided := t.Strides(); strided {
				flattenGlobal(op, t)
				changed = true
			}
		}
	}
	if !changed {
		return
	}
	for op := range g.module.Walk() {
		if !op.Is(memref.GetGlobal) {
			continue
		}
		if t, global := op.Result(0).Type(), memref.GlobalOf(op); global.Attr("type") != t {
			b := ir.Before(op)
			// All parts of the view are in its type.
			op.ReplaceWith(view.View{Root: getGlobal(b, global)}.Emit(b, t))
		}
	}
}

func flattenGlobal(op *ir.Op, t *ir.Type) {
	strides, offset, _ := t.Strides()
	size, extent := int64(t.Elem().Bytes()), float64(offset)+1
	for dim, stride := range strides {
		extent += float64(max(t.Shape()[dim]-1, 0)) * float64(stride)
	}
	if slices.Min(append(strides, offset)) < 0 || extent*float64(size) > maxStridedBytes {
		panic(op.Errorf("needs strides and an offset that are static, not negative, and span at most 1 GiB, unlike those of %v", t))
	}
	op.SetAttr("type", t.WithShape(int64(extent)))
	dense, ok := op.Attr("initial_value").(*ir.DenseAttr)
	if !ok {
		return
	}
	flat := &ir.DenseAttr{Type: dense.Type.WithShape(int64(extent))}
	op.SetAttr("initial_value", flat)
	if dense.Data == nil {
		flat.Resource = dense.Resource
		return
	}
	flat.Data = make([]byte, int64(extent)*size)
	for i := range t.NumElements() {
		address, rest := offset, i
		for dim, n := range slices.Backward(t.Shape()) {
			address, rest = address+rest%n*strides[dim], rest/n
		}
		copy(flat.Data[address*size:][:size], dense.Data[i*size%int64(len(dense.Data)):])
	}
}
