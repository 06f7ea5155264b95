package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/ir"
)

// accelerator is the device of OpenACC. It has memory of its own, and reference counters for each element.
type accelerator struct {
	mirrors   map[*buffer]*mirror // by the buffer of either side
	clauses   map[*ir.Op]*clause
	computing bool
	gang      int64
}

type mirror struct {
	host, device *buffer
	width        int
	counts       []counters
}

type counters struct{ structured, dynamic int32 }

// clause is the state of an entry op.
type clause struct {
	variable, section *view // on the host
	counted           bool  // it holds a structured count
}

func (d *accelerator) mirrorOf(v *view) *mirror {
	if d.mirrors[v.buffer] == nil {
		m := &mirror{v.buffer, &buffer{data: make([]byte, len(v.data))}, v.width, make([]counters, len(v.data)/v.width)}
		if d.mirrors == nil {
			d.mirrors = map[*buffer]*mirror{}
		}
		d.mirrors[m.host], d.mirrors[m.device] = m, m
	}
	return d.mirrors[v.buffer]
}

func (v *view) in(b *buffer) *view { return &view{b, v.width, v.offset, v.sizes, v.strides} }

func (d *accelerator) onDevice(v *view) *view { return v.in(d.mirrorOf(v).device) }

func (d *accelerator) each(v *view, f func(c *counters)) {
	counts := d.mirrorOf(v).counts
	zip(v, v, func(place, _ int64) { f(&counts[place]) })
}

func (d *accelerator) presence(v *view) (some, all bool) {
	all = true
	d.each(v, func(c *counters) { some, all = some || *c != counters{}, all && *c != counters{} })
	return some, all
}

// compute runs body with one memory under both names of each variable: the device's where it is present, if the device is used.
func (d *accelerator) compute(used bool, body step) {
	if d.computing {
		body()
		return
	}
	var restores []step
	for b, m := range d.mirrors {
		if b != m.host {
			continue
		}
		host, device, both := m.host.data, m.device.data, slices.Clone(m.host.data)
		each := func(f func(own, shared []byte)) {
			for i, c := range m.counts {
				own := host
				if used && c != (counters{}) {
					own = device
				}
				f(own[i*m.width:][:m.width], both[i*m.width:][:m.width])
			}
		}
		each(func(own, shared []byte) { copy(shared, own) })
		m.host.data, m.device.data = both, both
		restores = append(restores, func() {
			each(func(own, shared []byte) { copy(own, shared) })
			m.host.data, m.device.data = host, device
		})
	}
	d.computing = true
	body()
	d.computing = false
	for _, restore := range restores {
		restore()
	}
}

func (m *machine) clauseOf(entry *ir.Op) *clause {
	d := &m.accelerator
	if d.clauses == nil {
		d.clauses = map[*ir.Op]*clause{}
	}
	if d.clauses[entry] == nil {
		d.clauses[entry] = &clause{}
	}
	return d.clauses[entry]
}

// acts returns a function that says whether a directive, which may be nil, uses the device.
func (m *machine) acts(directive *ir.Op) func() bool {
	if directive == nil {
		return func() bool { return true }
	}
	wanted, local := m.integer(acc.Group(directive, "if"), 1), m.integer(acc.Group(directive, "self"), 0)
	return func() bool { return wanted() != 0 && local() == 0 && directive.Attr("selfAttr") == nil }
}

// sectionOf returns the part of variable that bounds name, the innermost dimension first.
func sectionOf(op *ir.Op, variable *view, bounds []*cell) *view {
	if len(bounds) > 0 && len(bounds) != len(variable.sizes) {
		panic(op.Errorf("has %d bounds for a variable of rank %d", len(bounds), len(variable.sizes)))
	}
	v := variable.with(variable.offset, slices.Clone(variable.sizes), variable.strides)
	for i, c := range bounds {
		d, first, end := len(bounds)-1-i, c.view.sizes[0], c.view.sizes[1]+1
		if first < 0 || end < first || end > v.sizes[d] {
			panic(op.Errorf("has bounds outside its variable"))
		}
		v.offset, v.sizes[d] = v.offset+first*v.strides[d], end-first
	}
	v.check(op)
	return v
}

func (m *machine) accEntry(op *ir.Op) step {
	d, c, variable, bounds := &m.accelerator, m.clauseOf(op), m.cell(op.Arg(0)), m.cells(op.Group("bounds"))
	alone := acc.DirectiveOf(op) == nil
	return m.produce(op, func() *view {
		if d.computing {
			return variable.view
		}
		c.variable = variable.view.in(d.mirrorOf(variable.view).host)
		if c.section = sectionOf(op, c.variable, bounds); alone {
			m.enterClauses(nil, op)
		}
		if op.Is(acc.NoCreate, acc.DevicePtr, acc.Cache) {
			return variable.view
		}
		return d.onDevice(c.variable)
	})
}

func (d *accelerator) demand(op, directive *ir.Op, section *view) bool {
	_, all := d.presence(section)
	if !all && (directive == nil || directive.Attr("ifPresent") == nil) {
		panic(op.Errorf("needs its variable to be present on the device"))
	}
	return all
}

// enterClauses does the clauses of one directive. All copy before any counts.
func (m *machine) enterClauses(directive *ir.Op, entries ...*ir.Op) {
	d := &m.accelerator
	var counted []*ir.Op
	for _, op := range entries {
		section := m.clauseOf(op).section
		some, all := d.presence(section)
		switch {
		case op.Is(acc.UpdateDevice, acc.UseDevice):
			if d.demand(op, directive, section) && op.Is(acc.UpdateDevice) {
				copyElements(op, d.onDevice(section), section)
			}
			continue
		case op.Is(acc.GetDevicePtr, acc.DevicePtr, acc.Cache), op.Is(acc.NoCreate) && !all:
			continue
		case op.Is(acc.Present):
		case some && !all:
			panic(op.Errorf("has a variable that is only partly present on the device"))
		case op.Is(acc.Copyin) && (!some || acc.Modified(op, "alwaysin")):
			copyElements(op, d.onDevice(section), section)
		case !some && acc.Modified(op, "zero"):
			copyElements(op, d.onDevice(section), allocateBytes(op, section.width, section.sizes))
		}
		if op.Is(acc.Present) {
			counted = append(counted, op)
		} else {
			counted = slices.Insert(counted, 0, op)
		}
	}
	for _, op := range counted {
		c := m.clauseOf(op)
		if op.Is(acc.Present) {
			d.demand(op, nil, c.section)
		}
		if c.counted = !acc.IsDynamic(op); c.counted {
			d.each(c.section, func(n *counters) { n.structured++ })
		} else {
			d.each(c.section, func(n *counters) { n.dynamic++ })
		}
	}
}

// releaser returns a function that gives up the count of a clause, or else a dynamic one, and reports whether there was any.
func (m *machine) releaser(entry *ir.Op) func(section *view) bool {
	d, c := &m.accelerator, m.clauseOf(entry)
	directive := append(acc.Listing(entry, acc.ExitData), nil)[0]
	acts, dynamic := m.acts(directive), directive != nil || entry.Is(acc.GetDevicePtr) || acc.IsDynamic(entry)
	return func(section *view) bool {
		if c.counted {
			c.counted = false
			d.each(c.section, func(n *counters) { n.structured-- })
			return true
		}
		if _, all := d.presence(section); !dynamic || !all || !acts() {
			return false
		}
		d.each(section, func(n *counters) {
			if n.dynamic = max(n.dynamic-1, 0); directive != nil && directive.Attr("finalize") != nil {
				n.dynamic = 0
			}
		})
		return true
	}
}

// accExits compiles a run of exit ops at its first. All give up their counts before any copies.
func (m *machine) accExits(first *ir.Op) step {
	if acc.IsExit(first.Prev()) {
		return nil
	}
	d, all := &m.accelerator, &block{}
	var copies []step
	for op := first; acc.IsExit(op); op = op.Next() {
		entry := op.Arg(0).Op()
		if !acc.IsEntry(entry) {
			panic(op.Errorf("needs the result of a data clause, such as acc.copyin or acc.getdeviceptr"))
		} else if acc.IsPrivate(entry) {
			continue
		}
		c, bounds, release := m.clauseOf(entry), m.cells(op.Group("bounds")), m.releaser(entry)
		update := append(acc.Listing(entry, acc.Update), nil)[0]
		updates := m.acts(update)
		var section *view
		var acts bool
		all.steps = append(all.steps, func() {
			if section = c.section; len(bounds) > 0 {
				section = sectionOf(op, c.variable, bounds)
			}
			if op.Is(acc.UpdateHost) {
				acts = updates() && d.demand(op, update, section)
			} else {
				acts = release(section)
			}
		})
		copies = append(copies, func() {
			if some, _ := d.presence(section); acts && !op.Is(acc.Delete) && (!some || op.Is(acc.UpdateHost) || acc.Modified(op, "alwaysout")) {
				copyElements(op, section, d.onDevice(section))
			}
		})
	}
	all.steps = append(all.steps, copies...)
	return func() {
		if !d.computing {
			all.run()
		}
	}
}

func (m *machine) accDirective(op *ir.Op) step {
	var entries []*ir.Op
	for _, v := range acc.Group(op, "data") {
		if entry := v.Op(); !acc.IsPrivate(entry) && acc.DirectiveOf(entry) == op && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	acts, body, ends := m.acts(op), func() {}, &block{}
	if acc.IsCompute(op) {
		body = m.accCompute(op, acts)
	} else if len(op.Regions()) > 0 && op.Body(0) != nil {
		body = m.scope(op)
	}
	for _, entry := range acc.Unpaired(op) {
		c, release := m.clauseOf(entry), m.releaser(entry)
		ends.steps = append(ends.steps, func() { release(c.section) })
	}
	return func() {
		onHost := !m.accelerator.computing
		if onHost && acts() {
			m.enterClauses(op, entries...)
		}
		if body(); onHost {
			ends.run()
		}
	}
}
