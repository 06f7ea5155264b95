package standalone

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/convert"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/limits"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// closer makes one launch depend on nothing but the interface.
type closer struct {
	*Build
	formulas
	l launch.Launch
	// scalars has the one value that stands for each.
	scalars map[*ir.Value]*abi.Scalar
}

// Close fits the launch to the target, describes it, and moves into it all that it takes from the host but the interface.
func (b *Build) Close(module *ir.Op) {
	c := &closer{Build: b, l: b.onlyLaunch(), formulas: formulas{shader: b.Shader, known: map[*ir.Value]*abi.Formula{}}}
	l, end := c.l, b.entry.Body(0).Last()
	l.MoveBefore(end)
	l.SetAttr(launch.NameAttr, ir.StringAttr(cmp.Or(b.EntryPoint, "main")))
	slots := l.Slots()
	c.ownMemory(module)
	alone := limits.FitAlone(l, b.target, b.WorkgroupSize)
	b.Shader.Notes = append(b.Shader.Notes, alone.Notes...)
	shapes := c.findBuffers(slots)
	c.nameScalars()
	for i, buffer := range b.Shader.Buffers {
		if buffer.Role == abi.Argument {
			c.measure(i, shapes[i])
		}
	}
	agreements := c.readAsserts()
	for i, buffer := range b.Shader.Buffers {
		if buffer.Role != abi.Argument {
			c.measure(i, shapes[i])
		}
	}
	c.describeGrid(agreements)
	if alone.Trips != nil {
		c.limitTrips(alone.Trips, alone.Budget)
	}
	c.sinkHost()
	c.fixSpecs()
	for _, limit := range b.Shader.Limits {
		if limit.Holds.Is(0) {
			panic(l.Loc.Errorf("this shader could never run: %v", limit))
		}
	}
}

// maxEmbedded bounds the constants in the code of a shader, which some drivers copy for each invocation.
const maxEmbedded = 16 << 10

// ownMemory puts in the kernel the constants that it reads, and the small temporaries if it has but one invocation.
func (c *closer) ownMemory(module *ir.Op) {
	globals, embedded := weights.NewTable(module), 0
	serial := !slices.ContainsFunc(c.l.Args(), func(v *ir.Value) bool { return !launch.Is(v, 1) })
	for _, root := range c.usedRoots() {
		switch op := root.Op(); {
		case op.Is(memref.GetGlobal):
			value := globals.Value(root)
			if value == nil {
				panic(op.Loc.Errorf("a standalone shader keeps no state, and the content of %v is not constant or not known; pass it as an argument", op.Attr("name")))
			}
			if embedded += len(value.Data); embedded > maxEmbedded {
				panic(op.Loc.Errorf("a standalone shader holds at most %d bytes of constants, and this one brings them to %d; pass it as an argument", maxEmbedded, embedded))
			}
			limits.Embed(c.l, root, value)
		case op != nil && !op.Is(memref.View) && serial && limits.FitsPrivately(root.Type()) && !c.isResult(root):
			private := memref.NewAlloca(c.l.Start().Builder, ir.MemRefType(root.Type().Elem(), root.Type().NumElements()))
			for _, a := range launch.Accesses(c.l.Op) {
				if a.Root() == root {
					a.Redirect(private, a.Index())
				}
			}
		}
	}
}

func (c *closer) usedRoots() (roots []*ir.Value) {
	for _, a := range launch.Accesses(c.l.Op) {
		if root := a.Root(); !root.DefinedIn(c.l.Op) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (c *closer) isResult(root *ir.Value) bool {
	return slices.ContainsFunc(c.entry.Body(0).Last().Args(), func(v *ir.Value) bool { return view.Root(v) == root })
}

// findBuffers lists the buffers, gives each its slot, and returns their shapes.
func (c *closer) findBuffers(asked map[*ir.Value]launch.Slot) (shapes [][]*ir.Value) {
	body, taken := c.entry.Body(0), map[launch.Slot]string{}
	var slots []*launch.Slot
	add := func(d declared, role abi.Role, v *ir.Value) {
		root, host := view.Root(v), c.l.Host().Builder
		if slot, ok := asked[root]; ok && d.slot == nil {
			d.slot = &slot
		}
		if d.slot != nil {
			if other := taken[*d.slot]; other != "" {
				panic(c.entry.Errorf("has both %s and %s at %v", other, d.name, *d.slot))
			}
			taken[*d.slot] = d.name
		}
		c.Shader.Buffers = append(c.Shader.Buffers, &abi.Buffer{Name: d.name, Role: role, DType: plan.DTypeOf(c.entry, d.t.Elem())})
		// The two parts of a complex number are a further dimension of v.
		c.roots, slots, shapes = append(c.roots, root), append(slots, d.slot), append(shapes, linear.EmitAll(host, view.Of(host, v).Sizes[:d.t.Rank()]))
	}
	for i, d := range c.args {
		if body.Arg(i).Type().IsMemRef() {
			add(d, abi.Argument, body.Arg(i))
		}
	}
	for i, d := range c.results {
		add(d, abi.Result, body.Last().Arg(i))
	}
	for _, root := range c.usedRoots() {
		if op := root.Op(); op.Is(memref.View) {
			at := slices.Index(c.roots, view.Root(op.Arg(0)))
			if at < 0 {
				panic(op.Errorf("in a standalone shader must show an argument or an allocation; pass these bytes as an argument"))
			}
			c.roots[at] = root // the kernel sees the argument's bytes as another type
		} else if !slices.Contains(c.roots, root) {
			add(declared{name: c.names.Name("scratch", ""), t: root.Type()}, abi.Scratch, root)
		}
	}
	var free launch.Slot
	for i, buffer := range c.Shader.Buffers {
		if slots[i] == nil {
			for taken[free] != "" {
				free.Binding++
			}
			taken[free], slots[i] = buffer.Name, new(free)
		}
		buffer.Set, buffer.Binding.Binding = slots[i].Set, slots[i].Binding
	}
	return shapes
}

// nameScalars gives each scalar one value on the host, and its formula.
func (c *closer) nameScalars() {
	body := c.entry.Body(0)
	start := ir.AtStart(body, c.entry.Loc)
	for op := range c.entry.Walk() {
		if op.Is(memref.Dim) && op.Parent() != c.entry {
			d, _ := op.Arg(1).ConstantInt()
			op.Result(0).ReplaceUses(memref.Size(ir.Before(body.Ancestor(op)), op.Arg(0), int(d)))
		}
	}
	c.scalars, c.resolve = map[*ir.Value]*abi.Scalar{}, c.sameSize
	for _, s := range c.Shader.Scalars {
		v := body.Arg(s.Arg)
		if s.Dim >= 0 {
			v = memref.Size(start, v, s.Dim)
		}
		if c.scalars[v] = s; s.DType.IsFloat() {
			continue
		}
		lo, hi := int64(0), int64(math.MaxUint32)
		if s.Way == abi.GridAxis {
			hi = math.MaxInt32 // no device has more
		} else if s.DType.Size() == 8 {
			lo, hi = math.MinInt64, math.MaxInt64
		} else if s.DType.IsSigned() {
			lo, hi = math.MinInt32, math.MaxInt32
		}
		c.known[v] = c.wrap(c.Var(s, lo, hi), v.Type().Width())
	}
}

// sameSize returns, for the result of a memref.dim, the scalar that it is or the arithmetic that gives it. Any other value is its own.
func (c *closer) sameSize(v *ir.Value) *ir.Value {
	op := v.DefinedBy(memref.Dim)
	if op == nil || c.scalars[v] != nil {
		return v
	}
	buffer, at := op.Arg(0), ir.Before(op)
	d, ok := op.Arg(1).ConstantInt()
	if !ok || d < 0 || d >= int64(buffer.Type().Rank()) {
		panic(op.Errorf("needs a constant dimension below the rank"))
	}
	for value, s := range c.scalars {
		if buffer == c.entry.Body(0).Arg(s.Arg) && s.Dim == int(d) {
			return value
		}
	}
	if view.IsView(buffer) {
		return c.sameSize(view.Of(at, buffer).Sizes[d].Emit(at))
	}
	return c.sameSize(view.Sizes(at, buffer)[d].Emit(at))
}

// sinkHost makes the kernel compute for itself what it took from the host.
func (c *closer) sinkHost() {
	l, start, copies := c.l, c.l.Start(), ir.Mapping{}
	var sunk []*ir.Value
	var sink func(v *ir.Value)
	sink = func(v *ir.Value) {
		if copies[v] != nil || v.Type().IsMemRef() {
			return
		}
		switch s, same := c.scalars[v], c.sameSize(v); {
		case s != nil && s.Way == abi.GridAxis:
			copies[v] = l.SizeArgs()[s.At]
		case s != nil:
			copies[v] = v
		case same != v:
			sink(same)
			copies[v] = copies[same]
		case isLooseClamp(v):
			sink(v.Op().Arg(0))
			copies[v] = copies[v.Op().Arg(0)]
			c.limitIndex(v.Op().Arg(0))
		default:
			for _, input := range v.Op().Inputs() {
				sink(input)
			}
			for op := range start.Clone(v.Op(), copies).Walk() {
				if op.Is(cf.Assert) {
					op.Erase()
				}
			}
			for op := range v.Op().Walk() {
				sunk = append(sunk, op.Results()...)
			}
		}
	}
	for _, v := range l.Captures() {
		if sink(v); copies[v] != nil {
			launch.Replace(l.Op, v, copies[v])
		}
	}
	// The host had 64 bits for an index.
	for _, v := range sunk {
		if v.Type() == ir.Index && v.Constant() == nil && slices.ContainsFunc(slices.Collect(copies[v].Uses()), convert.TakesWhole) {
			c.limitIndex(v)
		}
	}
	rewrite.RemoveDead(l.Op)
	rewrite.CSE(l.Op)
}

// isLooseClamp reports whether v is the lesser of an index and a constant that no index of a kernel can reach.
func isLooseClamp(v *ir.Value) bool {
	if !v.Op().Is(arith.MinSI) || v.Type() != ir.Index {
		return false
	}
	n, _ := v.Op().Arg(1).ConstantInt()
	return n > math.MaxInt32
}

// fixSpecs makes the plan, which sets no specialization constant, refuse other values than their defaults.
func (c *closer) fixSpecs() {
	host := c.l.Host()
	for _, s := range c.Shader.Passed(abi.Specialized) {
		v, bits := c.hostValue(host.Builder, s), int64(int32(s.Default))
		if t := v.Type(); t.IsFloat() {
			v = host.Value(arith.Bitcast, ir.IntType(t.Width(), ir.Signless), v)
		}
		checkOnHost(host.Builder, arith.Compare(host.Builder, arith.EQ, v, arith.Int(host.Builder, v.Type(), bits)),
			fmt.Sprintf("%s is a specialization constant, which this program leaves at %v", s.Name, array.FromBits(s.DType, uint64(s.Default))))
	}
}

func (b *Build) hostValue(at *ir.Builder, s *abi.Scalar) *ir.Value {
	if s.Dim >= 0 {
		return memref.Size(at, b.entry.Body(0).Arg(s.Arg), s.Dim)
	}
	return b.entry.Body(0).Arg(s.Arg)
}
