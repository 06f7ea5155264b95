// Package schedule chooses how each kernel runs on a target. A schedule is plain data, which package tile applies.
package schedule

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Schedule says how the loops of a kernel are cut up. Loops are named by their position in the kernel.
type Schedule struct {
	// Tile has, for each loop, the points that an invocation takes at once, unrolled.
	Tile []int64 `json:"tile"`
	// Lanes is the size of a workgroup.
	Lanes int64 `json:"lanes"`
	// Across lists the loops that the lanes are spread over: some outer loops, or an inner one.
	// In the second case the lanes work on rows together, and take turns at Run elements each.
	// They do so along a single outer loop too, if Run is above 1 and divides its tile.
	Across []int `json:"across"`
	Run    int64 `json:"run"`
	// Share is an outer loop whose tile the lanes divide among them, or -1. Over rows, each finishes its part of the
	// results. Otherwise each loads its part of the operands that all need, and hands it round by shuffles.
	// In attention it may be the inner loop.
	Share int `json:"share"`
	// An invocation takes Steps tiles along the outer loop Serial, one after another, and keeps what they have in common.
	Serial int   `json:"serial"`
	Steps  int64 `json:"steps"`
	// Interleave advances the sums along the last outer loop together, rather than finishing one at a time.
	Interleave bool `json:"interleave"`
	// Align starts each row's tiles at an aligned address of the output, before the row if need be, so that stores are wide at any row length.
	Align bool `json:"align,omitempty"`
	// Texel reads buffers through texel views where that is possible.
	Texel bool `json:"texel"`
	// Pack rearranges constant operands when compiling, so that the elements of each tile lie together.
	Pack bool `json:"pack,omitempty"`
	// Abreast gives the lanes neighbouring points of their loop, and has each access single elements.
	// Repack then packs the operands that are no constants too, in launches of their own.
	Abreast bool `json:"abreast,omitempty"`
	Repack  bool `json:"repack,omitempty"`
	// OnePass finds the maximum and the sum of a softmax together, as attention always does.
	OnePass bool `json:"one_pass,omitempty"`
	// Parts, if above 1, cuts a long row of attention into so many, each for a workgroup of its own. A second launch merges them.
	Parts int64 `json:"parts,omitempty"`
	// Block, if set, computes a product from panels in workgroup memory.
	Block Block `json:"block,omitzero"`
}

func (s *Schedule) clone() *Schedule {
	c := *s
	c.Tile = slices.Clone(s.Tile)
	return &c
}

// Rows reports whether the lanes are spread over an inner loop.
func (s *Schedule) Rows(k *kernel.Kernel) bool {
	return len(s.Across) > 0 && k.Loops[s.Across[0]].Inner
}

// TakesTurns reports whether the tiles of the lanes along a loop are interleaved in runs.
func (s *Schedule) TakesTurns(k *kernel.Kernel, loop int) bool {
	return len(s.Across) == 1 && s.Across[0] == loop && (k.Loops[loop].Inner || (s.Run > 1 || s.Abreast) && s.Tile[loop]%s.Run == 0 && s.Lanes > 1)
}

// Shuffles reports whether a workgroup lies within one subgroup whose lanes can trade values.
func (s *Schedule) Shuffles(t *target.Target) bool {
	return t.SubgroupShuffle && s.Lanes <= int64(t.SubgroupSize)
}

// Clamps reports whether the points of a tile that are past the end of an outer loop repeat its last point.
// That needs no conditions, and the repeats are in one invocation, so they cannot race. It hides which elements
// are neighbours, though, so it is for dynamic loops that are no operand's rows. With lanes abreast it serves static loops too.
func (s *Schedule) Clamps(k *kernel.Kernel, loop int) bool {
	size := k.Loops[loop].Size
	if size.IsConst() && (!s.Abreast || size.C%s.Tile[loop] == 0 || size.C < s.Tile[loop] || loop == s.Share) || k.Loops[loop].Inner || slices.Contains(s.Across, loop) {
		return false
	}
	return s.Tile[loop] == 1 || !k.Contiguous(loop)
}

// extent returns how much of a loop a workgroup covers in one trip, or one invocation if the lanes do not take turns along it.
func (s *Schedule) extent(k *kernel.Kernel, loop int) int64 {
	if s.TakesTurns(k, loop) {
		return s.Tile[loop] * s.Lanes
	}
	return s.Tile[loop]
}

func (s *Schedule) unrolled(k *kernel.Kernel, loop int) bool {
	size := k.Loops[loop].Size
	return size.IsConst() && s.extent(k, loop) >= size.C+s.Slack(loop)
}

// LastTile returns the tile of the trips that take what is left of an inner loop, where that is not one unrolled trip.
func (s *Schedule) LastTile(k *kernel.Kernel, loop int) int64 {
	switch {
	case slices.Contains(s.Across, loop):
		return min(s.Run, s.Tile[loop])
	case k.Online() != nil:
		return 1
	}
	return linear.GCD(k.Loops[loop].Size.Factor(), s.Tile[loop])
}

// InRegisters reports whether the inner loops are wholly unrolled.
func (s *Schedule) InRegisters(k *kernel.Kernel) bool {
	for loop, l := range k.Loops {
		if l.Inner && !s.unrolled(k, loop) {
			return false
		}
	}
	return true
}

// EnoughSums is how many a tile needs for its multiply-adds not to wait for each other.
const EnoughSums = 4

// maxPoints bounds the unrolling that a schedule from outside can ask for.
const maxPoints = 1 << 14

func mostLanes(t *target.Target) int64 {
	return int64(min(t.MaxWorkgroupInvocations, t.MaxWorkgroupSize[0]))
}

// Check reports why s cannot be applied to k, if so.
func (s *Schedule) Check(k *kernel.Kernel, t *target.Target) error {
	if s.Blocked() && (s.Abreast || s.Repack) {
		return errors.New("a block has no lanes abreast")
	}
	if s.Blocked() && k.IsChain() {
		return s.checkAttention(k, t)
	}
	if s.Blocked() && s.Parts > 1 {
		return errors.New("a block has no parts")
	}
	if s.Blocked() {
		return s.checkBlock(k, t)
	}
	isLoop := func(loop int) bool { return loop >= 0 && loop < len(k.Loops) }
	isOuter := func(loop int) bool { return isLoop(loop) && !k.Loops[loop].Inner }
	loops := slices.Concat(k.Outer(), k.Inner())
	misfits := func(stage *kernel.Stage) bool { n := s.points(k, stage, loops); return n < 1 || n > maxPoints }
	switch {
	case len(s.Tile) != len(k.Loops) || slices.ContainsFunc(k.Stages, misfits):
		return errors.New("the tile does not fit the loops")
	case !isPowerUpTo(s.Lanes, mostLanes(t)) || len(s.Across) == 0 && s.Lanes > 1:
		return errors.New("the workgroup size is not possible")
	case s.Steps < 1 || s.Steps > 1<<20 || s.Steps > 1 && !isOuter(s.Serial):
		return errors.New("the steps are not along an outer loop")
	case len(s.Across) > 0 && !isLoop(s.Across[0]):
		return errors.New("the lanes are not spread over a loop")
	case s.checkAbreast(k) != nil:
		return s.checkAbreast(k)
	case s.Align && s.checkAlign(k) != nil:
		return s.checkAlign(k)
	case s.Share != -1 && (!isOuter(s.Share) && (!isLoop(s.Share) || k.Online() == nil) || slices.Contains(s.Across, s.Share) || !s.Shuffles(t) || s.Lanes == 1 ||
		s.Tile[s.Share]%s.Lanes != 0 || k.Loops[s.Share].Size.IsConst() && s.Tile[s.Share]/s.Lanes > k.Loops[s.Share].Size.C):
		return errors.New("the lanes cannot share that loop")
	case s.checkLocal(k) != nil:
		return s.checkLocal(k)
	case s.checkParts(k) != nil:
		return s.checkParts(k)
	case !s.keepsOrder(k):
		return errors.New("an inner loop is unrolled around one that is not")
	case !s.keepsPointsApart(k):
		return errors.New("the tile is wider than a row of an output")
	case s.Rows(k):
		return s.checkRows(k, t)
	case slices.ContainsFunc(s.Across, func(loop int) bool { return !isOuter(loop) }):
		return errors.New("the lanes are spread over both outer and inner loops")
	}
	return nil
}

func (s *Schedule) keepsOrder(k *kernel.Kernel) bool {
	unrolling := false
	for loop, l := range k.Loops {
		if l.Inner && unrolling && !s.unrolled(k, loop) {
			return false
		}
		unrolling = unrolling || l.Inner && s.Tile[loop] > 1
	}
	return true
}

// keepsPointsApart reports whether the points of a tile write different addresses, even those past the end of a dynamic loop.
func (s *Schedule) keepsPointsApart(k *kernel.Kernel) bool {
	if !slices.ContainsFunc(k.Loops, func(l kernel.Loop) bool { return !l.Size.IsConst() }) {
		return true
	}
	for _, a := range k.Accesses() {
		for _, stride := range a.Strides {
			if unit, n := factor(stride); a.Write && n > 0 && s.overlaps(k, a, unit) {
				return false
			}
		}
	}
	return true
}

// factor writes a stride as unit * n, with n as large as can be. The unit of a constant is 1.
func factor(stride linear.Expr) (unit linear.Expr, n int64) {
	n = stride.Factor()
	if stride.IsConst() {
		return linear.Const(1), n
	}
	unit, _ = stride.Split(n)
	return unit, n
}

// overlaps reports whether two points of a tile may meet, along the loops whose strides are multiples of unit.
func (s *Schedule) overlaps(k *kernel.Kernel, a *kernel.Access, unit linear.Expr) bool {
	var levels [][2]int64
	for loop, stride := range a.Strides {
		extent := s.extent(k, loop)
		// Points past a static end are dropped, unless the origin is cut from a number that has no known bounds.
		if size := k.Loops[loop].Size; size.IsConst() && (len(s.Across) < 2 || loop != slices.Min(s.Across)) {
			extent = min(extent, size.C)
		}
		if own, n := factor(stride); n > 0 && own.Equal(unit) && extent > 1 {
			levels = append(levels, [2]int64{n, extent})
		}
	}
	slices.SortFunc(levels, func(x, y [2]int64) int { return cmp.Compare(x[0], y[0]) })
	reach := int64(0)
	for _, level := range levels {
		if level[0] <= reach {
			return true
		}
		reach += level[0] * (level[1] - 1)
	}
	return false
}

// combines reports whether the lanes can reduce values of type elem among them.
func (s *Schedule) combines(elem *ir.Type, t *target.Target) bool {
	return Vectorizable(elem) || s.Shuffles(t) && (elem == ir.I1 || elem == ir.F64)
}

func (s *Schedule) checkRows(k *kernel.Kernel, t *target.Target) error {
	if loop := s.Across[0]; len(s.Across) != 1 || s.Run < 1 || s.Tile[loop]%s.Run != 0 {
		return errors.New("the lanes must take whole runs of one inner loop")
	}
	innerStages := 0
	for _, stage := range k.Stages {
		divided := stage.Inner && s.Divides(k, stage)
		if divided {
			innerStages++
		}
		if stage.Reduces && (stage.Combiner == nil || stage.Combiner.Ordered()) {
			return errors.New("a reduction must run in order")
		}
		for _, a := range stage.Accesses() {
			switch {
			case stage.Reduces && a.Write && !s.combines(a.Root.Type().Elem(), t):
				return errors.New("the lanes cannot combine values of that type")
			case divided && (innerStages > 1 || !a.Write && k.Writes(a.Root) && (a.Uses(s.Share) || !k.Loops[s.Share].Local)):
				return errors.New("every lane needs every result")
			}
		}
	}
	return nil
}

// points returns how many points of some loops a stage has in a tile.
func (s *Schedule) points(k *kernel.Kernel, stage *kernel.Stage, loops []int) float64 {
	points := 1.0
	for _, loop := range loops {
		if !k.Skips(stage, loop) {
			points *= float64(max(s.Tile[loop], 0))
		}
	}
	return points
}

// Divides reports whether the lanes, which share rows, divide the results of a stage among them.
func (s *Schedule) Divides(k *kernel.Kernel, stage *kernel.Stage) bool {
	return s.Share >= 0 && s.Rows(k) && !k.Skips(stage, s.Share)
}
