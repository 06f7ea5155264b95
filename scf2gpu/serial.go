package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// maxRepeated bounds the float ops that a kernel repeats in every invocation to spare a launch.
const maxRepeated = 8

// splitSerialCode moves the code of fn that the host cannot run into launches of one invocation.
func splitSerialCode(fn *ir.Op) {
	for op := range fn.Walk() {
		if op.Is(memref.Dealloc) {
			op.Erase() // the plan frees a buffer after its last use
		}
	}
	p := place(fn)
	if len(p.onDevice) == 0 {
		return
	}
	for _, l := range launch.All(fn) {
		p.repeatCheapOps(l)
	}
	rewrite.RemoveDead(fn)

	p = place(fn)
	var runs []launch.Launch
	for _, block := range p.blocks() {
		runs = append(runs, p.formRuns(block)...)
	}
	c := cells{}
	for _, run := range runs {
		c.storeResults(run)
	}
	c.carry(p)
	c.loadAtUses()
}

// repeatCheapOps copies into l the few device ops that compute its scalars from those of the host.
func (p *placement) repeatCheapOps(l launch.Launch) {
	var chain []*ir.Op
	var gather func(v *ir.Value, depth int) bool
	gather = func(v *ir.Value, depth int) bool {
		op := v.Op()
		if !p.remote[v] || slices.Contains(chain, op) {
			return true
		}
		if op == nil || depth > maxRepeated || len(op.Regions()) > 0 || op.Effects() != ir.Pure {
			return false
		}
		for _, arg := range op.Args() {
			if !gather(arg, depth+1) {
				return false
			}
		}
		chain = append(chain, op)
		return len(chain) <= maxRepeated
	}
	captures := l.Captures()
	for _, v := range captures {
		if kept := len(chain); !gather(v, 0) {
			chain = chain[:kept]
		}
	}
	b, copies := l.Start(), ir.Mapping{}
	for _, op := range chain {
		b.Clone(op, copies)
	}
	for _, v := range captures {
		if copied, ok := copies[v]; ok {
			launch.Replace(l.Op, v, copied)
		}
	}
}

// blocks returns the blocks that hold ops for the device.
func (p *placement) blocks() []*ir.Block {
	var blocks []*ir.Block
	seen := map[*ir.Block]bool{}
	for _, op := range p.ops {
		if p.onDevice[op] && !seen[op.Block()] {
			seen[op.Block()] = true
			blocks = append(blocks, op.Block())
		}
	}
	return blocks
}

// formRuns gathers the device ops of block into launches. A host op does not end a run if it can go before it.
func (p *placement) formRuns(block *ir.Block) []launch.Launch {
	var runs []launch.Launch
	var open launch.Launch
	for op := range block.Ops() {
		switch {
		case p.onDevice[op]:
			if open.Op == nil {
				b := ir.Before(op)
				ones := slices.Repeat([]*ir.Value{launch.Math{Builder: b}.Const(1)}, 3)
				open = launch.New(b, ones, ones)
				open.SetAttr(launch.NameAttr, ir.StringAttr("serial"))
				runs = append(runs, open)
			}
			open.End().Insert(op)
		case open.Op == nil:
		case isMovable(op) && !slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return v.DefinedIn(open.Op) }):
			op.MoveBefore(open.Op)
		default:
			open.Op = nil
		}
	}
	return runs
}

func isMovable(op *ir.Op) bool {
	return hostop.IsScalar(op) || op.Has(ir.ViewLike) || op.Has(ir.ConstantLike) ||
		op.Is(memref.Dim, memref.Alloc, memref.Alloca, memref.GetGlobal)
}

// cell is the element of a buffer that holds a scalar of the device between kernels.
type cell struct {
	value, buffer *ir.Value
	index         int64
	// home is the launch that computes the value, if one does.
	home *ir.Op
}

type cells struct {
	list []*cell
	of   map[*ir.Value]*cell
}

func (c *cells) add(added *cell) {
	if c.of == nil {
		c.of = map[*ir.Value]*cell{}
	}
	c.list, c.of[added.value] = append(c.list, added), added
}

// storeResults gives a cell to each value of run that is used after it. Cells of one type share a
// buffer, except for those that control flow carries.
func (c *cells) storeResults(run launch.Launch) {
	var groups [][]*ir.Value
	shared := map[*ir.Type]int{}
	for op := range run.Body(0).Ops() {
		for _, v := range op.Results() {
			escapes, carried := false, false
			for u := range v.Uses() {
				if !run.Contains(u.Op) {
					escapes = true
					carried = carried || u.Op.Is(scf.For, scf.While, scf.Yield, scf.Condition)
				}
			}
			group, found := shared[v.Type()]
			switch {
			case !escapes:
			case !v.Type().IsScalar():
				panic(op.Errorf("gives a %v outside a kernel, where only scalars and buffers can be", v.Type()))
			case found && !carried:
				groups[group] = append(groups[group], v)
			default:
				if !carried {
					shared[v.Type()] = len(groups)
				}
				groups = append(groups, []*ir.Value{v})
			}
		}
	}
	host, end := run.Host(), run.End()
	for _, values := range groups {
		buffer := host.Alloc(values[0].Type(), host.Const(int64(len(values))))
		for i, v := range values {
			memref.NewStore(end.Builder, v, buffer, end.Const(int64(i)))
			c.add(&cell{v, buffer, int64(i), run.Op})
		}
	}
}

// carry makes the host's control flow carry cells in place of the scalars of the device.
func (c *cells) carry(p *placement) {
	slots := slices.DeleteFunc(p.slots, func(s slot) bool { return !p.remote[s.values[0]] })
	for _, s := range slots {
		for _, v := range s.values {
			// The uses move to a stand-in, which loadAtUses leaves unused.
			scalar := ir.NewBlock(v.Type()).Arg(0)
			v.ReplaceUses(scalar)
			v.SetType(ir.MemRefType(v.Type(), 1))
			c.add(&cell{value: scalar, buffer: v})
		}
	}
	for _, s := range slots {
		for _, source := range s.sources {
			if held := c.of[source.value()]; held != nil {
				source.op.SetArg(source.index, held.buffer)
				continue
			}
			m := launch.Math{Builder: ir.Before(source.op)}
			buffer := m.Alloc(source.value().Type(), m.Const(1))
			memref.NewStore(m.Builder, source.value(), buffer, m.Const(0))
			source.op.SetArg(source.index, buffer)
		}
	}
}

// loadAtUses makes every use of a cell's value outside its kernel load it: at the start of another
// kernel, or on the host, where that is a read-back.
func (c *cells) loadAtUses() {
	for _, held := range c.list {
		loads := map[*ir.Block]*ir.Value{}
		for u := range held.value.Uses() {
			kernel, first := u.Op.Enclosing(gpu.Launch), u.Op
			if kernel != nil && kernel == held.home {
				continue
			}
			if kernel != nil {
				first = kernel.Body(0).First()
			}
			load := loads[first.Block()]
			if load == nil {
				m := launch.Math{Builder: ir.Before(first)}
				load = memref.NewLoad(m.Builder, held.buffer, m.Const(held.index))
				loads[first.Block()] = load
			} else if kernel == nil && first.Before(load.Op()) {
				load.Op().Arg(1).Op().MoveBefore(first)
				load.Op().MoveBefore(first)
			}
			u.Set(load)
		}
	}
}
