package standalone

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/limits"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/ir"
)

// The limit that every shader with a dynamic size has.
const (
	usualLimit = "no array, and no range of indices, reaches 2^31 elements or 4 GiB"
	usualCause = "addresses have 32 bits"
)

// mustKnow returns the formula for a value that the application cannot do without.
func (c *closer) mustKnow(v *ir.Value, what string) *abi.Formula {
	f := c.of(v)
	if f == nil {
		panic(v.Op().Loc.Errorf("%s is not a formula of the integers and sizes among the arguments", what))
	}
	return f
}

// measure sets the shape and the bytes of buffer i, and limits them.
func (c *closer) measure(i int, shape []*ir.Value) {
	buffer := c.Shader.Buffers[i]
	size, unit := int64(buffer.DType.Size()), int64(4)
	most, text, why := min(linear.MaxSize, maxBytes/size), usualLimit, usualCause
	if slices.ContainsFunc(launch.Accesses(c.l.Op), func(a launch.Access) bool { return a.Root() == c.roots[i] && a.Op.Attr(launch.TexelAttr) != nil }) {
		if unit = 16; c.asked.MaxTexelElements*unit/size < most {
			most = c.asked.MaxTexelElements * unit / size
			text, why = fmt.Sprintf("%s has at most %d elements", buffer.Name, most), "it is a texel buffer"
		}
	}
	count := c.Const(1)
	for _, v := range shape {
		n := c.mustKnow(v, "the size of "+buffer.Name)
		c.require(c.New(abi.AtMost, c.Const(0), n), "", buffer.Name+" cannot have a negative size")
		c.require(c.New(abi.AtMost, n, c.Const(most)), text, why)
		count = c.New(abi.Mul, count, n)
		c.require(c.New(abi.AtMost, count, c.Const(most)), text, why)
		buffer.Shape = append(buffer.Shape, n)
	}
	// Narrow elements may be accessed as words.
	if buffer.Bytes = c.New(abi.Mul, count, c.Const(size)); size < unit {
		buffer.Bytes = c.New(abi.Mul, c.New(abi.CeilDiv, count, c.Const(unit/size)), c.Const(unit))
	}
}

// readAsserts makes a limit of each assertion of the host. It returns the conditions that say that two sizes agree.
func (c *closer) readAsserts() (agreements []*ir.Value) {
	for op := range c.entry.Walk() {
		if !op.Is(cf.Assert) {
			continue
		}
		holds := c.where(op, c.of(op.Arg(0)))
		if holds == nil {
			c.note("%v: this is not checked: %s", op.Loc, op.StringAttr("msg"))
			continue
		}
		c.require(holds, "", op.StringAttr("msg"))
		if op.Parent() == c.entry && holds.Op == abi.Equal && holds.Args[0].Op == abi.Var && len(holds.Args[1].Args) == 0 {
			agreements = append(agreements, op.Arg(0))
		}
	}
	return agreements
}

// describeGrid finds the formulas of the grid, and makes any larger one harmless.
func (c *closer) describeGrid(agreements []*ir.Value) {
	s, fits, total := c.Shader, c.Truth(1), c.Const(1)
	for axis, v := range c.l.Grid() {
		n := c.mustKnow(v, "the grid")
		if s.Grid[axis] = n; s.OwnGrid {
			continue
		}
		c.require(c.New(abi.AtMost, c.Const(0), n), "", "a grid cannot be negative")
		c.require(c.New(abi.AtMost, n, c.Const(linear.MaxSize)), usualLimit, usualCause)
		total = c.New(abi.Mul, total, n)
		c.require(c.New(abi.AtMost, total, c.Const(linear.MaxSize)), usualLimit, usualCause)
		fits = c.New(abi.Both, fits, c.New(abi.AtMost, n, c.Const(int64(c.target.MaxWorkgroupCount[axis]))))
	}
	if s.OwnGrid {
		s.GridText = "the application's choice"
		return
	}
	limits.AcceptAnyGrid(c.l, c.target, agreements)
	plain := s.Grid
	for axis, v := range c.l.Grid() {
		s.Grid[axis] = c.New(abi.Select, fits, plain[axis], c.mustKnow(v, "the grid"))
	}
	if fits.Is(0) {
		plain = s.Grid
	}
	s.GridText = fmt.Sprintf("(%v, %v, %v), or any other with at least as many workgroups", plain[0], plain[1], plain[2])
}

// limitTrips keeps the sizes within the loop budget of the target.
func (c *closer) limitTrips(trips *ir.Value, budget int64) {
	why := fmt.Sprintf("lavapipe 22 ends loops after %d iterations; --no-loop-budget lifts this for other drivers", c.target.LoopBudget)
	count := c.of(trips)
	if count == nil {
		c.note("its loops have no known bound, and %s", why)
		return
	}
	holds := c.New(abi.AtMost, count, c.Const(budget))
	if holds.Is(0) {
		panic(c.l.Loc.Errorf("an invocation of this shader may take %d loop iterations, and %s", count.Lo, why))
	}
	text := c.stateTrips(holds, budget)
	c.require(holds, text, why)
	if host := c.l.Host(); !holds.Is(1) {
		checkOnHost(host.Builder, arith.Compare(host.Builder, arith.SLE, trips, host.Const(budget)), "this shader needs that "+text+": "+why)
	}
}

// stateTrips says how large each scalar can be while the others are 1.
func (c *closer) stateTrips(holds *abi.Formula, budget int64) string {
	scalars := holds.Scalars()
	// most returns the greatest value of s that the budget allows, and whether that is much less than s could be anyway.
	most := func(s *abi.Scalar, others int64) (n int, bounded bool) {
		values, hi := map[*abi.Scalar]int64{}, int(min(c.Var(s, 0, 0).Hi, math.MaxInt32))
		for _, other := range scalars {
			values[other] = others
		}
		n = sort.Search(hi, func(n int) bool {
			values[s] = int64(n + 1)
			return holds.Eval(values) == 0
		})
		return n, n < hi/2
	}
	var bounds []string
	alone := true
	for _, s := range scalars {
		if n, bounded := most(s, 1); bounded {
			withLarger, _ := most(s, 16)
			bounds, alone = append(bounds, fmt.Sprintf("%s <= %d", s.Name, n)), alone && n == withLarger
		}
	}
	text := fmt.Sprintf("%s give an invocation at most %d loop iterations", abi.Names(scalars), budget)
	switch {
	case len(bounds) == 0:
		return text
	case alone:
		return strings.Join(bounds, ", ")
	}
	return fmt.Sprintf("%s (with the others at 1: %s)", text, strings.Join(bounds, ", "))
}

// limitIndex requires an index that the kernel now computes to fit in its 32 bits.
func (c *closer) limitIndex(v *ir.Value) {
	f := c.of(v)
	if f == nil {
		c.note("%v: this index must fit in 32 bits, which is not checked", v.Op().Loc)
		return
	}
	holds := c.New(abi.Both, c.New(abi.AtMost, c.Const(math.MinInt32), f), c.New(abi.AtMost, f, c.Const(math.MaxInt32)))
	if !holds.Is(1) {
		holds = c.where(v.Op(), holds)
	}
	if holds == nil || holds.Is(1) {
		return
	}
	text := usualLimit
	if slices.ContainsFunc(f.Scalars(), func(s *abi.Scalar) bool { return s.Dim < 0 }) {
		text = f.String() + " fits in 32 bits"
	}
	c.require(holds, text, usualCause)
	at := ir.After(v.Op())
	biased := arith.Binary(at, arith.SubI, v, arith.Idx(at, math.MinInt32))
	checkOnHost(at, arith.Compare(at, arith.ULE, biased, arith.Idx(at, math.MaxUint32)), "this shader needs that "+text)
}
