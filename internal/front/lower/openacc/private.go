package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// scopePrivates gives each private, firstprivate and reduction clause an op of its own just before its construct,
// and makes the construct use that op's result by whichever name it knew the variable.
func scopePrivates(fn *ir.Op) {
	var originals, constructs []*ir.Op
	for op := range fn.Walk() {
		if acc.IsPrivate(op) {
			originals = append(originals, op)
		} else if acc.IsCompute(op) || op.Is(acc.Loop) {
			constructs = append(constructs, op)
		}
	}
	for _, op := range slices.Backward(constructs) {
		for _, entry := range acc.Privates(op) {
			own := ir.Before(op).Clone(entry, ir.Mapping{}).Result(0)
			for use := range entry.Result(0).Uses() {
				if op.Contains(use.Op) {
					use.Set(own)
				}
			}
		}
	}
	for _, entry := range slices.Backward(originals) {
		for use := range entry.Result(0).Uses() {
			if !acc.IsExit(use.Op) {
				panic(use.Op.Errorf("uses the result of an '%s' outside the constructs that list it", entry.Name()))
			}
			use.Op.Erase()
		}
		entry.Erase()
	}
	for _, op := range constructs {
		for _, entry := range acc.Privates(op) {
			for _, v := range op.Captures() {
				if acc.Variable(v) == acc.Variable(entry.Arg(0)) {
					for _, use := range usesIn(op, v) {
						if !acc.IsDirective(use.Op) {
							use.Set(entry.Result(0))
						}
					}
				}
			}
		}
	}
}

// recipe emits the regions of the recipe of a clause, for one variable.
type recipe struct {
	entry, regions *ir.Op
	variable       *ir.Value
	bounds         []*ir.Value
}

func recipeOf(entry *ir.Op) recipe {
	regions, err := acc.RecipeOf(entry)
	if err != nil {
		panic(err)
	}
	return recipe{entry, regions, entry.Arg(0), entry.Group("bounds")}
}

func (r recipe) region(b *ir.Builder, i int, private ...*ir.Value) []*ir.Value {
	if r.regions.Body(i) == nil {
		return nil
	}
	return b.CloneBody(r.regions.Body(i), slices.Concat([]*ir.Value{r.variable}, private, r.bounds)...)
}

// create returns a new private variable.
func (r recipe) create(b *ir.Builder) *ir.Value {
	private := r.region(b, 0)[0]
	if r.entry.Is(acc.Firstprivate) {
		r.region(b, 1, private)
	}
	return private
}

// combine adds a private variable of a reduction to the original.
func (r recipe) combine(b *ir.Builder, private *ir.Value) {
	if results := r.region(b, 1, private); len(results) > 0 && results[0] != r.variable {
		copyInto(b, results[0], r.variable)
	}
}

func (r recipe) destroy(b *ir.Builder, private *ir.Value) {
	r.region(b, len(r.regions.Regions())-1, private)
}

func copyInto(b *ir.Builder, from, to *ir.Value) {
	if from.Type().Rank() == 0 {
		memref.NewStore(b, memref.NewLoad(b, from), to)
	} else {
		b.New(memref.Copy, nil, from, to)
	}
}

// materialize replaces a clause by one private variable that lives from start to end.
func materialize(entry *ir.Op, start, end *ir.Builder) {
	r := recipeOf(entry)
	private := r.create(start)
	if entry.Is(acc.Reduction) {
		r.combine(end, private)
	}
	r.destroy(end, private)
	entry.ReplaceWith(private)
}

// isScratch reports whether one copy of buffer for each trip of loop would do: nothing reads what a trip writes but that trip.
func isScratch(buffer *ir.Value, loop *ir.Op) bool {
	if !buffer.Op().Is(memref.Alloc, memref.Alloca) || holds(loop, func(op *ir.Op) bool {
		return isAtomic(op) && slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return base(v) == buffer })
	}) {
		return false
	}
	around := loop.Enclosing(scf.For, scf.While)
	repeated := around != nil && !buffer.DefinedIn(around)
	for use := range buffer.Uses() {
		switch op := use.Op; {
		case loop.Contains(op) && !repeated, op.Is(memref.Store, memref.Dealloc, memref.Dim):
		case !touches(op):
			return false
		case !repeated && precedes(op, loop):
		case buffer.Type().Rank() > 0 || !overwrittenFor(buffer, op, loop):
			return false
		}
	}
	return true
}

// precedes reports whether x ends before y starts.
func precedes(x, y *ir.Op) bool {
	for ; x != nil; x = x.Parent() {
		if later := x.Block().Ancestor(y); later != nil {
			return x.Before(later)
		}
	}
	return false
}

// overwrittenFor reports whether a store to a scalar always comes between loop and reader.
func overwrittenFor(scalar *ir.Value, reader, loop *ir.Op) bool {
	for use := range scalar.Uses() {
		store := use.Op
		read, between := store.Block().Ancestor(reader), store.Block().Ancestor(loop)
		if store.Is(memref.Store) && read != nil && store.Before(read) && (between == nil || between.Before(store) || read.Before(between)) {
			return true
		}
	}
	return false
}

// copyForEachTrip gives the trips of loop their own copies of a buffer. They go into the block body.
func copyForEachTrip(buffer *ir.Value, loop *ir.Op, body *ir.Block) {
	b := ir.AtStart(body, loop.Loc)
	own := b.Clone(buffer.Op(), ir.Mapping{}).Result(0)
	replaceIn(loop, buffer, own)
	around := loop.Enclosing(scf.For, scf.While)
	if slices.ContainsFunc(slices.Collect(buffer.Uses()), func(u *ir.Use) bool {
		return writes(u.Op, u.Index) && (precedes(u.Op, loop) || around != nil && !buffer.DefinedIn(around))
	}) {
		copyInto(b, buffer, own)
	}
}

// allocCopies returns a buffer with a row for each of n private variables.
func (r recipe) allocCopies(b *ir.Builder, n linear.Expr) *ir.Value {
	like := r.variable
	if !like.Type().IsStatic() {
		like = r.create(b) // only the recipe knows its sizes
	}
	static, dynamic := shaped.Split(linear.EmitMixed(b, append([]linear.Expr{n}, view.Sizes(b, like)...)...))
	return memref.NewAlloc(b, ir.MemRefType(like.Type().Elem(), static...), dynamic...)
}

// row returns element i of the first dimension of buffer.
func row(b *ir.Builder, buffer *ir.Value, i linear.Expr) *ir.Value {
	sizes := view.Sizes(b, buffer)
	offsets := make([]linear.Expr, len(sizes))
	offsets[0], sizes[0] = i, linear.Const(1)
	box := shaped.Box(linear.EmitMixed(b, offsets...), linear.EmitMixed(b, sizes...))
	return memref.NewSubView(b, buffer, box, box.Shape()[1:])
}
