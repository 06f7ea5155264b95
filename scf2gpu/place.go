package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/limits"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

func isHostCall(op *ir.Op) bool { return op.Is(funcs.Call, vector.Print) }

func isControl(op *ir.Op) bool { return op.Is(scf.For, scf.If, scf.While) }

func isMemRef(v *ir.Value) bool { return v.Type().IsMemRef() }

// needsHost reports whether control flow holds something that a kernel cannot do, or not well.
func needsHost(control *ir.Op) bool {
	for op := range control.Walk() {
		switch {
		case isHostCall(op) || op.Is(gpu.Launch, memref.Copy),
			op.Is(memref.Alloc, memref.Alloca) && !limits.FitsPrivately(op.Result(0).Type()),
			op.Is(scf.Yield, scf.Condition, arith.Select) && slices.ContainsFunc(op.Args(), isMemRef):
			return true
		}
	}
	return false
}

// isIntegerChoice reports whether op is an scf.if with nothing in it but arithmetic that the host can do.
func isIntegerChoice(op *ir.Op) bool {
	for inner := range op.Walk() {
		if !inner.Is(scf.If, scf.Yield, memref.Dim, cf.Assert) && !hostop.IsScalar(inner) {
			return false
		}
	}
	return true
}

// slotsOf returns the scalars that control flow on the host carries.
func slotsOf(op *ir.Op) []scf.Slot {
	return slices.DeleteFunc(scf.Slots(op), func(s scf.Slot) bool { return isMemRef(s.Values[0]) })
}

// placement says where the ops and scalars outside the launches of a function are.
type placement struct {
	// ops are the ops outside launches and outside control flow that is all on the device, in order.
	ops   []*ir.Op
	slots []scf.Slot
	// controls holds the control flow that the host runs, and onDevice the ops that a kernel runs.
	controls, onDevice map[*ir.Op]bool
	// needed holds the scalars that decide the host's control flow and sizes, and remote those on the device.
	needed, remote map[*ir.Value]bool
}

func place(fn *ir.Op) *placement {
	p := &placement{
		controls: map[*ir.Op]bool{}, onDevice: map[*ir.Op]bool{},
		needed: map[*ir.Value]bool{}, remote: map[*ir.Value]bool{},
	}
	p.collect(fn.Body(0))
	for p.spreadNeeds() {
	}
	for p.spreadRemote() {
	}
	return p
}

func (p *placement) collect(block *ir.Block) {
	for op := range block.Ops() {
		p.ops = append(p.ops, op)
		if isControl(op) && needsHost(op) {
			p.controls[op] = true
			p.slots = append(p.slots, slotsOf(op)...)
			for _, region := range op.Regions() {
				for _, inner := range region.Blocks() {
					p.collect(inner)
				}
			}
		}
	}
}

// isEither reports whether both the host and the device can run op.
func (p *placement) isEither(op *ir.Op) bool {
	return hostop.IsScalar(op) || op.Is(cf.Assert) || op.Is(scf.If) && !p.controls[op] && isIntegerChoice(op)
}

// isHostOnly reports whether op is the host's whatever its operands are.
func (p *placement) isHostOnly(op *ir.Op) bool {
	return p.controls[op] || isHostCall(op) || op.Has(ir.Terminator) || op.Has(ir.ConstantLike) ||
		op.Is(gpu.Launch, memref.Dim, memref.Copy) || slices.ContainsFunc(op.Results(), isMemRef)
}

func (p *placement) isNeeded(op *ir.Op) bool {
	return slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return p.needed[v] })
}

// spreadNeeds marks what the host needs, from uses back to definitions. It reports whether it marked any.
func (p *placement) spreadNeeds() bool {
	before := len(p.needed)
	for _, op := range slices.Backward(p.ops) {
		var needs []*ir.Value
		switch {
		case p.controls[op] && op.Is(scf.For):
			needs = op.Args()[:3]
		case p.controls[op] && op.Is(scf.If), op.Is(scf.Condition), op.Attr(cf.GuardAttr) != nil:
			needs = op.Args()[:1]
		case isHostCall(op), op.Is(funcs.Return):
			// Only the host has all 64 bits of an index.
			needs = slices.DeleteFunc(op.Args(), func(v *ir.Value) bool { return v.Type() != ir.Index })
		case isControl(op) && p.controls[op], op.Has(ir.Terminator):
		case p.isHostOnly(op):
			needs = op.Args()
		case p.isEither(op) && p.isNeeded(op):
			needs = op.Inputs()
		}
		for _, v := range needs {
			p.needed[v] = true
		}
	}
	for _, s := range p.slots {
		if slices.ContainsFunc(s.Values, func(v *ir.Value) bool { return p.needed[v] }) {
			for _, source := range s.Feeds {
				p.needed[source.Value()] = true
			}
			p.needed[s.Values[0]] = true
		}
	}
	return len(p.needed) > before
}

// spreadRemote marks what is on the device, from definitions on to uses. It reports whether it marked any.
func (p *placement) spreadRemote() bool {
	before := len(p.remote)
	isRemote := func(v *ir.Value) bool { return p.remote[v] }
	for _, op := range p.ops {
		switch {
		case p.onDevice[op] || p.isHostOnly(op):
			continue
		case p.isEither(op) && (p.isNeeded(op) || !slices.ContainsFunc(op.Inputs(), isRemote)):
			continue
		case op.Is(memref.Load) && p.isReadBack(op.Result(0)) && !slices.ContainsFunc(op.Args(), isRemote):
			continue
		}
		p.onDevice[op] = true
		for _, v := range op.Results() {
			p.remote[v] = true
		}
	}
	for _, s := range p.slots {
		if !p.needed[s.Values[0]] && slices.ContainsFunc(s.Feeds, func(o scf.Operand) bool { return p.remote[o.Value()] }) {
			for _, v := range s.Values {
				p.remote[v] = true
			}
		}
	}
	return len(p.remote) > before
}

// isReadBack reports whether v goes to the host in any case, so that a kernel to load it would be wasted.
func (p *placement) isReadBack(v *ir.Value) bool {
	for u := range v.Uses() {
		if !isHostCall(u.Op) && !u.Op.Is(funcs.Return) {
			return p.needed[v]
		}
	}
	return true
}
