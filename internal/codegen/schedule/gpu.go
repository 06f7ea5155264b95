package schedule

import (
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/target"
)

// The rules here follow what is known of good GPU kernels. Nothing in them has been timed.

const (
	// fullLanes is the workgroup size that lets several workgroups share a multiprocessor.
	fullLanes = 256
	// guessedGPUSize stands in for a dynamic size: work for a GPU is taken to be large.
	guessedGPUSize = 1024
	// leastSide and leastDepth are the sizes below which a product reuses too little to pay for its barriers.
	leastSide, leastDepth = 16, 8
)

// gpu chooses the schedule of a kernel by rule.
type gpu struct {
	k      *kernel.Kernel
	target *target.Target
	lanes  int64
	// modest is set where the limits are those of the smallest devices, which get small tiles and little code.
	modest bool
}

func newGPU(k *kernel.Kernel, t *target.Target) gpu {
	lanes := floorPower(min(fullLanes, mostLanes(t)))
	return gpu{k, t, lanes, lanes < fullLanes}
}

func floorPower(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

func ceilPower(n int64) int64 { return floorPower(2*n - 1) }

// byRule returns the schedule for a GPU, or nil for a CPU or a kernel that is left to the model.
func byRule(k *kernel.Kernel, t *target.Target) *Schedule {
	if t.CPU {
		return nil
	}
	g := newGPU(k, t)
	rules := []func() *Schedule{g.product, g.rows, g.elementwise}
	if k.IsChain() {
		rules = []func() *Schedule{g.attention}
	}
	for _, rule := range rules {
		if s := rule(); s != nil && s.Check(k, t) == nil {
			return s
		}
	}
	return nil
}

func (g gpu) points(loops ...int) int64 { return int64(min(g.k.Points(loops, guessedGPUSize), 1<<40)) }

func (g gpu) plain(lanes int64, across []int) *Schedule {
	return &Schedule{Tile: slices.Repeat([]int64{1}, len(g.k.Loops)), Lanes: lanes, Across: across, Run: 1, Share: -1, Steps: 1}
}

// width returns the most elements that a vector has, of the accesses that move along a loop in aligned ones. It is 1 if none does.
func (g gpu) width(loop int) int64 {
	most := int64(1)
	for _, a := range g.k.Accesses() {
		n := LoadWidth(a.Root.Type().Elem())
		if len(a.Strides) == 1 && a.Strides[0].Is(1) && a.Offset.MultipleOf(n) || inVectors(g.k, a, loop, n) {
			most = max(most, n)
		}
	}
	return most
}

// elementwise gives neighbouring lanes neighbouring vectors. A transposed operand makes the tile square, so that it is read in vectors too.
func (g gpu) elementwise() *Schedule {
	outer := g.k.Outer()
	if len(outer) < len(g.k.Loops) || len(outer) == 0 || !g.k.Contiguous(outer[len(outer)-1]) {
		return nil
	}
	s, points := g.plain(g.lanes, outer), int64(1)
	for _, loop := range slices.Backward(outer) {
		if n := g.width(loop); points < VectorWidth*VectorWidth {
			s.Tile[loop], points = n, points*n
		}
	}
	s.Lanes = min(s.Lanes, max(ceilPower(g.points(outer...)/points), gpuLanes))
	return s
}

// rows gives each contiguous row to a workgroup. A row that fits stays in registers from stage to stage.
func (g gpu) rows() *Schedule {
	inner := g.k.Inner()
	if len(inner) == 0 {
		return nil
	}
	loop, least := inner[len(inner)-1], int64(max(g.target.SubgroupSize, 8))
	if g.target.SubgroupSize == 0 {
		least = gpuLanes
	}
	length := g.points(loop)
	if length < least || !g.k.Contiguous(loop) || slices.ContainsFunc(g.k.Outer(), g.k.Contiguous) {
		return nil
	}
	// Each lane wants several loads in flight, unless the rows are too few to fill the device that way.
	run, loads, held := g.width(loop), int64(4), int64(32)
	if g.modest {
		loads, held = 2, 8
	}
	lanes := length / (run * loads)
	if g.points(g.k.Outer()...) < int64(pricesOf(g.target).Groups) {
		lanes = length / run
	}
	s := g.plain(min(max(ceilPower(lanes), least), g.lanes), []int{loop})
	s.Run, s.Tile[loop] = run, run*loads
	if whole := ceilDiv(length, run*s.Lanes) * run; whole <= held && g.k.Loops[loop].Size.IsConst() {
		s.Tile[loop] = whole
	} else {
		s.OnePass = g.k.Totals() != nil
	}
	return s
}

func ceilDiv(x, y int64) int64 { return (x + y - 1) / y }

// gpuSeeds puts the schedule by rule before the model's seeds.
func gpuSeeds(k *kernel.Kernel, t *target.Target, seeds []*Schedule) []*Schedule {
	if s := byRule(k, t); s != nil {
		return slices.Insert(seeds, 0, s)
	}
	return seeds
}

// resized returns s with half and with twice the lanes, which only a GPU has a choice of.
func resized(t *target.Target, s *Schedule) (near []*Schedule) {
	if t.CPU || s.Lanes == 1 {
		return nil
	}
	for _, lanes := range []int64{s.Lanes / 2, s.Lanes * 2} {
		c := s.clone()
		c.Lanes = lanes
		near = append(near, c)
	}
	return near
}
