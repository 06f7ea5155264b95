package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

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
	slots := slices.DeleteFunc(p.slots, func(s scf.Slot) bool { return !p.remote[s.Values[0]] })
	for _, s := range slots {
		for _, v := range s.Values {
			// The uses move to a stand-in, which loadAtUses leaves unused.
			scalar := ir.NewBlock(v.Type()).Arg(0)
			v.ReplaceUses(scalar)
			v.SetType(ir.MemRefType(v.Type(), 1))
			c.add(&cell{value: scalar, buffer: v})
		}
	}
	for _, s := range slots {
		for _, source := range s.Feeds {
			if held := c.of[source.Value()]; held != nil {
				source.Op.SetArg(source.Index, held.buffer)
				continue
			}
			m := launch.Math{Builder: ir.Before(source.Op)}
			buffer := m.Alloc(source.Value().Type(), m.Const(1))
			memref.NewStore(m.Builder, source.Value(), buffer, m.Const(0))
			source.Op.SetArg(source.Index, buffer)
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
