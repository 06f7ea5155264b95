package tmtensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// scattering is a scatter into out, a copy of its output.
type scattering struct {
	op                    *ir.Op
	updates, indices, out *ir.Value
	indexed               []int64
	// missing is the number of leading dimensions of out that an update lacks.
	missing int
	// room has the last position, in each dimension of out, at which an update can start.
	room []*ir.Value
}

// scatter has the same result on every run, also where updates meet.
func scatter(b *ir.Builder, op *ir.Op) *ir.Value {
	s := scattering{op: op, updates: op.Arg(0), indices: op.Arg(1), out: bufferCopy(b, op.Arg(2)), indexed: tmtensor.IndexedDims(op)}
	s.missing = s.out.Type().Rank() - (s.updates.Type().Rank() - 1)
	sizes := sizesOf(b, s.updates)
	assertSizes(b, s.indices, sizes[:1], "matrix of indices")
	s.room = s.assertInside(b, sizes)
	switch {
	case tmtensor.Flag(op, "unique_indices"):
		inParallel(b, sizes, s.unlessDropped(s.apply))
	case op.Body(0).Arg(1).Unused():
		s.keepLast(b, sizes)
	default:
		s.inOrder(b, sizes)
	}
	return toTensor(b, s.out)
}

func (s scattering) index(b *ir.Builder, update *ir.Value, column int) *ir.Value {
	return tensor.NewExtract(b, s.indices, update, arith.Idx(b, int64(column)))
}

// assertInside checks that every update lies in the output, unless the others are dropped, and returns the room.
func (s scattering) assertInside(b *ir.Builder, sizes []*ir.Value) (room []*ir.Value) {
	room = make([]*ir.Value, s.out.Type().Rank())
	for dim := range room {
		extent := arith.Idx(b, 1)
		if dim >= s.missing {
			extent = sizes[dim-s.missing+1]
		}
		room[dim] = arith.Binary(b, arith.SubI, memref.Size(b, s.out, dim), extent)
		if !slices.Contains(s.indexed, int64(dim)) {
			cf.NewAssert(b, arith.Compare(b, arith.SGE, room[dim], arith.Idx(b, 0)), "the updates do not fit in the output")
		}
	}
	if s.room = room; !s.drops() {
		inParallel(b, sizes[:1], func(b *ir.Builder, update []*ir.Value) {
			for column := range s.indexed {
				cf.NewAssert(b, s.fits(b, update[0], column), "an index of the scatter is out of bounds")
			}
		})
	}
	return room
}

func (s scattering) drops() bool { return s.op.Attr(tmtensor.DropsAttr) != nil }

// fits tests one index of an update.
func (s scattering) fits(b *ir.Builder, update *ir.Value, column int) *ir.Value {
	// A kernel's index may be too narrow to show that an i64 is out of range.
	start := s.index(b, update, column)
	if start.Type() != ir.I64 {
		start = arith.CastIndex(b, arith.CastIndex(b, start, ir.Index), ir.I64)
	}
	above := arith.Compare(b, arith.SGE, start, arith.Zero(b, ir.I64))
	return arith.Binary(b, arith.AndI, above, arith.Compare(b, arith.SLE, start, arith.CastIndex(b, s.room[s.indexed[column]], ir.I64)))
}

// unlessDropped makes body leave out the elements of the updates that are dropped.
func (s scattering) unlessDropped(body func(b *ir.Builder, from []*ir.Value)) func(b *ir.Builder, from []*ir.Value) {
	if !s.drops() {
		return body
	}
	return func(b *ir.Builder, from []*ir.Value) {
		inside := arith.Int(b, ir.I1, 1)
		for column := range s.indexed {
			inside = arith.Binary(b, arith.AndI, inside, s.fits(b, from[0], column))
		}
		when(b, inside, func(b *ir.Builder) { body(b, from) })
	}
}

// target returns the position in the output for the element of the updates at from.
func (s scattering) target(b *ir.Builder, from []*ir.Value) []*ir.Value {
	at := append(slices.Repeat([]*ir.Value{arith.Idx(b, 0)}, s.missing), from[1:]...)
	for column, dim := range s.indexed {
		// A failed assertion is only reported when the call ends, so the updates still run after it.
		start := arith.Binary(b, arith.MinUI, arith.CastIndex(b, s.index(b, from[0], column), ir.Index), s.room[dim])
		at[dim] = arith.Binary(b, arith.AddI, at[dim], start)
	}
	return at
}

func (s scattering) apply(b *ir.Builder, from []*ir.Value) {
	at := s.target(b, from)
	combined := b.CloneBody(s.op.Body(0), tensor.NewExtract(b, s.updates, from...), memref.NewLoad(b, s.out, at...))
	memref.NewStore(b, combined[0], s.out, at...)
}

// keepLast is for updates that overwrite. It finds the last one for each element, and applies only those.
// All updates cover the same range of a dimension that is not indexed, so one position there stands for the rest.
func (s scattering) keepLast(b *ir.Builder, sizes []*ir.Value) {
	t := ir.MemRefType(ir.I32, perm.Pick(s.out.Type().Shape(), s.indexed)...)
	last := memref.NewAlloc(b, t, build.DynamicSizes(t, func(i int) *ir.Value { return memref.Size(b, s.out, int(s.indexed[i])) })...)
	build.Elementwise(b, nil, last, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return arith.Zero(b, ir.I32) })
	grid := slices.Clone(sizes)
	for dim := 1; dim < len(grid); dim++ {
		if !slices.Contains(s.indexed, int64(dim-1+s.missing)) {
			grid[dim] = arith.Idx(b, 1)
		}
	}
	inParallel(b, grid, s.unlessDropped(func(b *ir.Builder, from []*ir.Value) {
		memref.NewAtomicRMW(b, "maxs", arith.CastIndex(b, from[0], ir.I32), last, perm.Pick(s.target(b, from), s.indexed)...)
	}))
	inParallel(b, sizes, s.unlessDropped(func(b *ir.Builder, from []*ir.Value) {
		wins := arith.Compare(b, arith.EQ, memref.NewLoad(b, last, perm.Pick(s.target(b, from), s.indexed)...), arith.CastIndex(b, from[0], ir.I32))
		when(b, wins, func(b *ir.Builder) { s.apply(b, from) })
	}))
	b.New(memref.Dealloc, nil, last)
}

// inOrder takes the updates in turn, and is parallel in the dimensions that no index moves.
func (s scattering) inOrder(b *ir.Builder, sizes []*ir.Value) {
	var serial, parallel []int
	var grid []*ir.Value
	for dim, size := range sizes {
		if dim == 0 || slices.Contains(s.indexed, int64(dim-1+s.missing)) {
			serial = append(serial, dim)
		} else {
			parallel, grid = append(parallel, dim), append(grid, size)
		}
	}
	from := make([]*ir.Value, len(sizes))
	var nest func(b *ir.Builder, dims []int)
	nest = func(b *ir.Builder, dims []int) {
		if len(dims) == 0 {
			s.unlessDropped(s.apply)(b, from)
			return
		}
		scf.NewFor(b, arith.Idx(b, 0), sizes[dims[0]], arith.Idx(b, 1), nil, func(b *ir.Builder, i *ir.Value, _ []*ir.Value) []*ir.Value {
			from[dims[0]] = i
			nest(b, dims[1:])
			return nil
		})
	}
	inParallel(b, grid, func(b *ir.Builder, at []*ir.Value) {
		for i, dim := range parallel {
			from[dim] = at[i]
		}
		nest(b, serial)
	})
}
