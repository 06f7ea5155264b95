package schedule

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Plan says how a kernel's data moves under a schedule. The cost model prices it, and package tile follows it.
type Plan struct {
	*Schedule
	// transfers has one for each pattern.
	transfers []Transfer
	patternOf map[*kernel.Access]int
	// TexelViews is how many it may use.
	TexelViews int
}

// Transfer is how the elements of one access reach the registers of a tile.
type Transfer struct {
	Way Way
	// Width is the number of elements in a vector.
	Width int64
	// Packed is set if they come from a copy of a constant, rearranged for this schedule.
	// Late is set if the operand is no constant, so that a launch makes the copy.
	Packed, Late bool
	// Fixed is set if the copy has the layout that all functions share, whatever the tile.
	Fixed bool
	// Shared is set if each lane loads and decodes a part of the operand, and hands it round by shuffles.
	Shared bool
	footprint
}

// Fills reports whether so many needed elements make a vector worth loading whole.
func (t *Transfer) Fills(elements float64) bool { return elements >= 0.75*float64(t.Width) }

// Way is a kind of load.
type Way uint8

// The ways.
const (
	// Elements are loaded one by one.
	Elements Way = iota
	// Vectors are loaded whole, from aligned addresses, where the tile needs enough of one: see [Transfer.Fills].
	Vectors
	// Texels are vectors read through a texel view, which is so cheap that it pays to pick unaligned elements out of them.
	Texels
)

// NewPlan returns the plan for a schedule that passes [Schedule.Check].
func NewPlan(k *kernel.Kernel, s *Schedule, t *target.Target) *Plan {
	p := newPlanner(k, t)
	plan := p.plan(s)
	if s.Blocked() {
		p.planPanels(plan)
	}
	return plan
}

// Of returns the transfer for an access of the kernel.
func (p *Plan) Of(a *kernel.Access) *Transfer { return &p.transfers[p.patternOf[a]] }

// planner has what holds for a kernel under any schedule.
type planner struct {
	k            *kernel.Kernel
	target       *target.Target
	outer, inner []int
	sizes
	contiguous []bool
	// operands has those of each stage.
	operands [][]*kernel.Operand
	patterns []pattern
	// latest is the plan last made, and planned a copy of its schedule. The search makes thousands, and keeps none.
	latest  Plan
	planned Schedule
}

func newPlanner(k *kernel.Kernel, t *target.Target) *planner {
	p := &planner{k: k, target: t, outer: k.Outer(), inner: k.Inner(), sizes: guessSizes(k)}
	for loop := range k.Loops {
		p.contiguous = append(p.contiguous, k.Contiguous(loop))
	}
	p.latest.patternOf = map[*kernel.Access]int{}
	texels := texelRoots(k, t)
	p.latest.TexelViews = len(texels)
	for _, stage := range k.Stages {
		operands := k.Operands(stage)
		p.operands = append(p.operands, operands)
		for _, a := range stage.Accesses() {
			next := p.pattern(stage, a, operandOf(operands, a))
			next.texel = slices.Contains(texels, a.Root)
			i := slices.IndexFunc(p.patterns, next.equal)
			if i < 0 {
				i, p.patterns = len(p.patterns), append(p.patterns, next)
			}
			p.latest.patternOf[a] = i
		}
	}
	p.latest.transfers = make([]Transfer, len(p.patterns))
	return p
}

// operandOf returns the operand that a is a source of, or nil.
func operandOf(operands []*kernel.Operand, a *kernel.Access) *kernel.Operand {
	for _, o := range operands {
		if slices.Contains(o.Sources, a) {
			return o
		}
	}
	return nil
}

// texelRoots returns the buffers that the kernel can read through texel views.
func texelRoots(k *kernel.Kernel, t *target.Target) (roots []*ir.Value) {
	for _, a := range k.Accesses() {
		if len(roots) < launch.TexelViews(t) && FitsTexels(a.Root.Type(), t) && !k.Writes(a.Root) && !slices.Contains(roots, a.Root) {
			roots = append(roots, a.Root)
		}
	}
	return roots
}

// plan is valid until the next call.
func (p *planner) plan(s *Schedule) *Plan {
	old, rows := &p.planned, s.Rows(p.k)
	// Most moves of the search change only the steps, or the tile along a loop that few accesses move with.
	onlyTile := old.Tile != nil && !s.Align && !old.Align && s.Lanes == old.Lanes && s.Run == old.Run && s.Share == old.Share &&
		s.Texel == old.Texel && s.Pack == old.Pack && s.Abreast == old.Abreast && s.Repack == old.Repack && slices.Equal(s.Across, old.Across)
	for i := range p.patterns {
		o, t := &p.patterns[i], &p.latest.transfers[i]
		if onlyTile && !slices.ContainsFunc(o.levels, func(l level) bool { return s.Tile[l.loop] != old.Tile[l.loop] }) {
			continue
		}
		*t = Transfer{Width: o.width, Packed: o.packable && s.packsWhole(p.k, o.Access),
			Shared: s.Share >= 0 && !rows && slices.Contains(o.traded, s.Share) && !overlap(s.Across, o.traded)}
		if s.Abreast {
			t.Packed, t.Late = s.packsAbreast(p.k, o)
		} else if o.shared {
			t.Packed = t.Packed && s.suitsBlocks(p.k, o)
		}
		t.Fixed = o.shared && t.Packed && !t.Late
		t.footprint = p.footprint(o, s, t)
		switch {
		case s.Abreast:
		case o.texel && s.Texel:
			t.Way = Texels
		case t.Width > 1 && t.align%t.Width == 0 && t.Fills(float64(t.span)):
			t.Way = Vectors
		}
	}
	tile := append(old.Tile[:0], s.Tile...)
	*old, p.latest.Schedule = *s, s
	old.Tile = tile
	return &p.latest
}

// planPanels sets the ways in which the factors of a block are read. They have a piece of a panel for their tile.
func (p *planner) planPanels(plan *Plan) {
	set := func(f kernel.Factor, panel Panel) {
		for i, a := range f.Sources {
			// The pattern may serve another access too.
			plan.patternOf[a] = len(plan.transfers)
			t := Transfer{Width: LoadWidth(a.Root.Type().Elem()), Packed: i == 0 && panel.Packed}
			if i == 0 && panel.Width > 1 {
				t.Way = Vectors
			}
			plan.transfers = append(plan.transfers, t)
		}
	}
	if a := p.k.Attention(); a != nil {
		h := plan.Halves(p.k, a, p.target)
		for i, f := range append(a.Scores.Factors[:], a.Values.Factors[kernel.Columns]) {
			set(f, h.streamed()[i])
		}
		return
	}
	product := p.k.Product()
	for side, panel := range plan.Panels(p.k, product, p.target) {
		set(product.Factors[side], panel)
	}
}

func overlap(x, y []int) bool {
	return slices.ContainsFunc(x, func(loop int) bool { return slices.Contains(y, loop) })
}
