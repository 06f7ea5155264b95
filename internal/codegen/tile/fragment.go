package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// fragmentStart returns where fragment i of a worker starts along a side of a block. The workers take turns,
// so that neighbours read neighbouring vectors of a panel and write neighbouring vectors of the output.
func fragmentStart(b *ir.Builder, block *schedule.Block, worker linear.Expr, side int, i int64) linear.Expr {
	place := linear.Delinearize(b, worker, []linear.Expr{linear.Const(block.Workers[0]), linear.Const(block.Workers[1])})
	return place[side].Plus(i * block.Workers[side]).Scale(block.Fragment(side))
}

func (p *product) start(b *ir.Builder, worker linear.Expr, side int, i int64) linear.Expr {
	return fragmentStart(b, p.block, worker, side, i)
}

// eachFragment visits the fragments of a worker, row by row.
func (p *product) eachFragment(visit func(row, column int64)) {
	for row := range p.block.Fragments[kernel.Rows] {
		for column := range p.block.Fragments[kernel.Columns] {
			visit(row, column)
		}
	}
}

// registers holds each sum in a value of one invocation, row by row.
type registers struct{ *product }

func (r registers) zeros(b *ir.Builder) []*ir.Value {
	return slices.Repeat([]*ir.Value{arith.Zero(b, r.Sum)}, int(r.block.Fragments[0]*r.block.Fragments[1]*width*width))
}

func (r registers) multiply(b *ir.Builder, turn, step linear.Expr, sums []*ir.Value) []*ir.Value {
	sums = slices.Clone(sums)
	var bases [2]linear.Expr
	for side, panel := range r.panels {
		bases[side] = panel.index(b, turn, r.start(b, r.lane, side, 0), step)
	}
	for ahead := range r.block.Unroll / r.block.PerElement() {
		var factors [2][][]*ir.Value
		for side, panel := range r.panels {
			for i := range r.block.Fragments[side] {
				index := bases[side].Plus(ahead*panel.Pitch + i*r.block.Workers[side]*width)
				for _, element := range loadShared(b, panel.memory, index) {
					factors[side] = append(factors[side], panel.steps(b, element))
				}
			}
		}
		for i, x := range factors[kernel.Rows] {
			for j, y := range factors[kernel.Columns] {
				sum := &sums[i*len(factors[kernel.Columns])+j]
				for step := range x {
					*sum = multiplyAdd(b, x[step], y[step], *sum)
				}
			}
		}
	}
	return sums
}

func (r registers) deliver(b *ir.Builder, sums []*ir.Value) {
	pitch := r.block.Fragments[kernel.Columns] * width
	r.eachFragment(func(i, j int64) {
		at := [2]linear.Expr{r.start(b, r.lane, kernel.Rows, i), r.start(b, r.lane, kernel.Columns, j)}
		r.finish(b, at, width, width, func(row, column int64) *ir.Value { return sums[(i*width+row)*pitch+j*width+column] })
	})
}

// matrices holds the sums in cooperative matrices. Which lane has which element is not known, so they reach
// the other stages through scratch, in workgroup memory. That also serves the edges.
type matrices struct {
	*product
	scratch *ir.Value
}

func (m matrices) zeros(b *ir.Builder) []*ir.Value {
	t := gpu.Matrix{Rows: m.block.Matrix.M, Columns: m.block.Matrix.N, Elem: m.Sum, Use: "COp"}.Type()
	zero := b.Value(gpu.SubgroupMmaConstantMatrix, t, arith.Zero(b, m.Sum))
	return slices.Repeat([]*ir.Value{zero}, int(m.block.Fragments[0]*m.block.Fragments[1]))
}

func (m matrices) subgroup(b *ir.Builder) linear.Expr {
	return linear.Atom(b.Value(gpu.SubgroupID, ir.Index))
}

func (m matrices) multiply(b *ir.Builder, turn, step linear.Expr, sums []*ir.Value) []*ir.Value {
	sums, subgroup := slices.Clone(sums), m.subgroup(b)
	for ahead := int64(0); ahead < m.block.Unroll; ahead += m.block.Matrix.K {
		var factors [2][]*ir.Value
		for side, panel := range m.panels {
			for i := range m.block.Fragments[side] {
				factors[side] = append(factors[side], m.load(b, side, panel.index(b, turn, m.start(b, subgroup, side, i), step.Plus(ahead))))
			}
		}
		m.eachFragment(func(i, j int64) {
			sum := &sums[i*m.block.Fragments[kernel.Columns]+j]
			*sum = b.Value(gpu.SubgroupMmaCompute, (*sum).Type(), factors[kernel.Rows][i], factors[kernel.Columns][j], *sum)
		})
	}
	return sums
}

func (m matrices) load(b *ir.Builder, side int, index linear.Expr) *ir.Value {
	panel, shape := m.panels[side], m.block.Matrix
	t := gpu.Matrix{Rows: shape.M, Columns: shape.K, Elem: ir.F16, Use: "AOp"}
	if side == kernel.Columns {
		t.Rows, t.Columns, t.Use = shape.K, shape.N, "BOp"
	}
	switch shape.Operand {
	case "si8":
		t.Elem = ir.IntType(8, ir.Signed)
	case "ui8":
		t.Elem = ir.IntType(8, ir.Unsigned)
	}
	v := b.Value(gpu.SubgroupMmaLoadMatrix, t.Type(), panel.memory, index.Emit(b))
	describeAccess(v.Op(), index, panel.Pitch, panel.Elem)
	if panel.LiesDeep == (side == kernel.Columns) {
		v.Op().SetAttr("transpose", ir.UnitAttr{})
	}
	return v
}

func describeAccess(op *ir.Op, index linear.Expr, pitch int64, elem *ir.Type) {
	inBounds(op).SetAttr("leadDimension", ir.IntAttr(ir.Index, pitch))
	unit := linear.GCD(index.Factor(), pitch)
	alignTo(op, linear.GCD(unit*int64(elem.Bytes()), schedule.VectorBytes))
}

func (m matrices) deliver(b *ir.Builder, sums []*ir.Value) {
	shape := m.block.Matrix
	own := m.subgroup(b).Scale(shape.M * shape.N)
	// The invocations of each subgroup's size share a matrix, and take turns at its vectors.
	size, perRow := int64(m.target.SubgroupSize), linear.Const(shape.N/width)
	worker, lane := linear.FloorDiv(b, m.lane, linear.Const(size)), linear.Mod(b, m.lane, linear.Const(size))
	m.eachFragment(func(i, j int64) {
		store := b.New(gpu.SubgroupMmaStoreMatrix, nil, sums[i*m.block.Fragments[kernel.Columns]+j], m.scratch, own.Emit(b))
		describeAccess(store, own, shape.N, m.Sum)
		barrier(b)
		for first := int64(0); first < shape.M*perRow.C; first += size {
			number := lane.Plus(first)
			values := loadShared(b, m.scratch, worker.Scale(shape.M*shape.N).Add(number.Scale(width)))
			at := [2]linear.Expr{
				m.start(b, worker, kernel.Rows, i).Add(linear.FloorDiv(b, number, perRow)),
				m.start(b, worker, kernel.Columns, j).Add(linear.Mod(b, number, perRow).Scale(width)),
			}
			m.finish(b, at, 1, width, func(_, column int64) *ir.Value { return values[column] })
		}
		barrier(b)
	})
}

// handOver returns the sums as the invocations of a plain block would hold them. They pass through a table that has room for so many columns.
func (m matrices) handOver(b *ir.Builder, sums []*ir.Value, table *panel, held *schedule.Block, room int64) []*ir.Value {
	result := make([]*ir.Value, held.Fragments[0]*held.Fragments[1]*width*width)
	// A column of fragments is so wide, of either kind.
	own, theirs := m.block.Workers[kernel.Columns]*m.block.Matrix.N, held.Workers[kernel.Columns]*width
	for first, end := int64(0), held.Extent(kernel.Columns); first < end; first += room {
		if first > 0 {
			barrier(b)
		}
		m.eachFragment(func(i, j int64) {
			if column := j*own - first; column >= 0 && column < room {
				index := table.index(b, linear.Const(0), m.start(b, m.subgroup(b), kernel.Rows, i), m.start(b, m.subgroup(b), kernel.Columns, j).Plus(-first))
				store := b.New(gpu.SubgroupMmaStoreMatrix, nil, sums[i*m.block.Fragments[kernel.Columns]+j], table.memory, index.Emit(b))
				describeAccess(store.SetAttr("transpose", ir.UnitAttr{}), index, table.Pitch, m.Sum)
			}
		})
		barrier(b)
		table.eachRun(b, held, first/theirs, min(first+room, end)/theirs, func(index linear.Expr, slots []int64) {
			for i, v := range loadShared(b, table.memory, index) {
				result[slots[i]] = v
			}
		})
	}
	return result
}
