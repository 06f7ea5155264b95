package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		acc.Loop:          (*machine).accLoop,
		acc.Bounds:        (*machine).accBounds,
		acc.GetLowerbound: (*machine).accGetter,
		acc.GetUpperbound: (*machine).accGetter,
		acc.GetExtent:     (*machine).accGetter,
		acc.GetStride:     (*machine).accGetter,
		acc.AtomicRead:    (*machine).accAtomic,
		acc.AtomicWrite:   (*machine).accAtomic,
		acc.AtomicUpdate:  (*machine).accAtomic,
		acc.AtomicCapture: (*machine).scope,
	})
}

// accOp compiles the ops that come in families.
func (m *machine) accOp(op *ir.Op) step {
	switch {
	case acc.IsPrivate(op):
		return nil // its construct makes the variable
	case acc.IsEntry(op):
		return m.accEntry(op)
	case acc.IsExit(op):
		return m.accExits(op)
	case acc.IsDirective(op):
		return m.accDirective(op)
	}
	panic(op.Errorf("is not supported by the interpreter"))
}

// integer returns a function that reads the signed value of the first of values, or gives fallback.
func (m *machine) integer(values []*ir.Value, fallback int64) func() int64 {
	if len(values) == 0 {
		return func() int64 { return fallback }
	}
	c, t := m.cell(values[0]), values[0].Type()
	return func() int64 { return t.IntValue(c.bits) }
}

// accBounds keeps what the four getters give, in their order, as the sizes of a view.
func (m *machine) accBounds(op *ir.Op) step {
	lower, upper := m.integer(op.Group("lowerbound"), 0), m.integer(op.Group("upperbound"), ir.Dynamic)
	extent, stride := m.integer(op.Group("extent"), ir.Dynamic), m.integer(op.Group("stride"), 1)
	return m.produce(op, func() *view {
		first, last, n := lower(), upper(), extent()
		if last == ir.Dynamic {
			last = first + n - 1
		} else if n == ir.Dynamic {
			n = last - first + 1
		}
		return &view{sizes: []int64{first, last, n, stride()}}
	})
}

func (m *machine) accGetter(op *ir.Op) step {
	bounds, result := m.cell(op.Arg(0)), m.cell(op.Result(0))
	i := slices.Index([]*ir.OpDef{acc.GetLowerbound, acc.GetUpperbound, acc.GetExtent, acc.GetStride}, op.Def)
	return func() { result.bits = uint64(bounds.view.sizes[i]) }
}

func (m *machine) accAtomic(op *ir.Op) step {
	args := m.cells(op.Args())
	place := func(v *view) int64 { return v.place(op, make([]int64, len(v.sizes))) }
	var body *block
	if op.Is(acc.AtomicUpdate) {
		body = m.block(op.Body(0))
	}
	return func() {
		switch x := args[0].view; op.Def {
		case acc.AtomicRead:
			args[1].view.set(place(args[1].view), x.get(place(x)))
		case acc.AtomicWrite:
			x.set(place(x), args[1].bits)
		default:
			body.args[0].bits = x.get(place(x))
			body.run()
			x.set(place(x), body.yields[0].bits)
		}
	}
}

// privatizer replaces a variable by a private one, and returns the step that undoes that.
type privatizer func() (end step)

// privatizers compiles the reduction clauses of a construct or loop, and its other private ones.
func (m *machine) privatizers(op *ir.Op) (reductions, others []privatizer) {
	for _, entry := range acc.Privates(op) {
		if entry.Is(acc.Reduction) {
			reductions = append(reductions, m.privatizer(op, entry))
		} else {
			others = append(others, m.privatizer(op, entry))
		}
	}
	return reductions, others
}

func (m *machine) privatizer(op, entry *ir.Op) privatizer {
	recipe, err := acc.RecipeOf(entry)
	if err != nil {
		panic(err)
	}
	var regions []func(args ...*view) *view
	for i, r := range recipe.Regions() {
		if recipe.Body(i) == nil {
			regions = append(regions, func(...*view) *view { return nil })
			continue
		}
		params, bounds := m.cells(recipe.Body(i).Args()), m.cells(entry.Group("bounds"))
		var results []*cell
		if slices.ContainsFunc(r.Blocks(), func(b *ir.Block) bool { return len(b.Last().Successors) == 0 && b.Last().NumArgs() > 0 }) {
			results = []*cell{{}}
		}
		run := m.region(r, results)
		regions = append(regions, func(args ...*view) *view {
			for _, c := range bounds {
				args = append(args, c.view)
			}
			for i, c := range params {
				c.view = args[i]
			}
			if run(); results != nil {
				return results[0].view
			}
			return nil
		})
	}
	// The construct may know the variable by any of its names.
	names := m.cells([]*ir.Value{entry.Arg(0), entry.Result(0), acc.Variable(entry.Arg(0))})
	for _, v := range op.Captures() {
		if acc.Variable(v) == acc.Variable(entry.Arg(0)) {
			names = append(names, m.cell(v))
		}
	}
	return func() step {
		original := names[0].view
		private := regions[0](original)
		if entry.Is(acc.Firstprivate) {
			regions[1](original, private)
		}
		restore := rebind(names, private)
		return func() {
			if restore(); entry.Is(acc.Reduction) {
				if sum := regions[1](original, private); sum != nil {
					copyElements(entry, original, sum)
				}
			}
			regions[len(regions)-1](original, private)
		}
	}
}

func rebind(cells []*cell, v *view) (restore step) {
	var old []*view
	for _, c := range cells {
		old, c.view = append(old, c.view), v
	}
	return func() {
		for i, c := range slices.Backward(cells) {
			c.view = old[i]
		}
	}
}

// within returns the step that runs body with private variables.
func within(privatizers []privatizer, body step) step {
	for _, begin := range privatizers {
		inner := body
		body = func() {
			end := begin()
			inner()
			end()
		}
	}
	return body
}

func (m *machine) accLoop(op *ir.Op) step {
	body, indices := m.scope(op), op.Body(0).Args()
	reductions, others := m.privatizers(op)
	if acc.ModeOf(op) != acc.Seq && op.Enclosing(acc.Serial) == nil {
		body, others = within(others, body), nil
	}
	for d, index := range slices.Backward(indices) {
		lo, hi, stride := m.integer(op.Group("lo")[d:], 0), m.integer(op.Group("hi")[d:], 0), m.integer(op.Group("step")[d:], 0)
		inner, counter, inclusive := body, m.cell(index), acc.Inclusive(op, d)
		body = func() {
			for i, end, by := lo(), hi(), stride(); by > 0 && i < end || by < 0 && i > end || inclusive && i == end; i += by {
				m.tick(op)
				counter.bits = index.Type().IntBits(i)
				inner()
			}
		}
	}
	body = within(append(others, reductions...), body)
	shared := acc.SharedByGangs(op) && op.NumResults() == 0
	return func() {
		if !shared || m.accelerator.gang == 0 {
			body()
		}
	}
}

// accCompute returns the step that runs a compute construct, on the device if acts says so.
func (m *machine) accCompute(op *ir.Op, acts func() bool) step {
	reductions, others := m.privatizers(op)
	body := func() {}
	if op.Body(0) != nil {
		body = within(reductions, m.scope(op))
	}
	d := &m.accelerator
	for _, v := range op.Captures() {
		if c := m.cell(v); acc.IsLocalScalar(op, v) {
			others = append(others, func() step {
				if some, _ := d.presence(c.view); some {
					return func() {}
				}
				return rebind([]*cell{c}, c.view.clone(op))
			})
		}
	}
	gang := within(others, func() { d.compute(acts(), body) })
	var counts []func() int64
	if acc.CountsGangs(op) {
		for _, n := range acc.Gangs(op) {
			counts = append(counts, m.integer([]*ir.Value{n}, 1))
		}
	}
	return func() {
		gangs, outer := int64(1), d.gang
		for _, n := range counts {
			gangs *= n()
		}
		for n := range gangs {
			m.tick(op)
			d.gang = outer + n
			gang()
		}
		d.gang = outer
	}
}
