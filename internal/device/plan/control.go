package plan

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// nested returns the steps that write emits.
func (w *writer) nested(write func()) []program.Step {
	outer, sums := w.steps, w.sums
	w.steps, w.sums = nil, nil
	write()
	inner := w.steps
	w.steps, w.sums = outer, sums
	return inner
}

// declare gives registers of their own to values that control flow sets.
func (w *writer) declare(op *ir.Op, values []*ir.Value) {
	for _, v := range values {
		t := v.Type()
		switch {
		case !t.IsMemRef():
			w.scalars[v] = w.newReg()
		case t.IsUnranked():
			panic(op.Errorf("cannot carry the unranked %v", t))
		default:
			w.memrefs[v] = &descriptor{buffer: w.newBuf(), sizes: w.sizes(t, func(int) program.Reg { return w.newReg() }), dense: true}
		}
	}
}

// alias makes values stand for the same registers as others.
func (w *writer) alias(values, others []*ir.Value) {
	for i, v := range values {
		if v.Type().IsMemRef() {
			w.memrefs[v] = w.descriptor(others[i])
		} else {
			w.scalars[v] = w.reg(others[i])
		}
	}
}

// move sets values, which have been declared, to the operands of op from position first on.
func (w *writer) move(values []*ir.Value, op *ir.Op, first int) {
	s := program.Step{Op: program.OpMove}
	for i, v := range values {
		source := op.Arg(first + i)
		if !v.Type().IsMemRef() {
			s.Out, s.In = append(s.Out, w.reg(v)), append(s.In, w.reg(source))
			continue
		}
		to, from := w.descriptor(v), w.descriptor(source)
		if !from.dense {
			panic(op.Errorf("passes on a strided view, of type %v; control flow can carry only whole buffers", v.Type()))
		}
		s.OutBufs, s.Bufs = append(s.OutBufs, to.buffer), append(s.Bufs, from.buffer)
		for d, n := range v.Type().Shape() {
			if n == ir.Dynamic {
				s.Out, s.In = append(s.Out, to.sizes[d]), append(s.In, from.sizes[d])
			}
		}
	}
	if len(values) > 0 {
		w.emit(s)
	}
}

func (w *writer) ifElse(op *ir.Op) {
	w.declare(op, op.Results())
	branch := func(block *ir.Block) []program.Step {
		if block == nil {
			return nil
		}
		return w.nested(func() {
			w.ops(block)
			w.move(op.Results(), block.Last(), 0)
		})
	}
	w.emit(program.Step{Op: program.OpIf, In: w.regs(op.Args()), Body: branch(op.Body(0)), Else: branch(op.Body(1))})
}

func (w *writer) selectBuffer(op *ir.Op) {
	w.declare(op, op.Results())
	branch := func(operand int) []program.Step { return w.nested(func() { w.move(op.Results(), op, operand) }) }
	w.emit(program.Step{Op: program.OpIf, In: w.regs(op.Args()[:1]), Body: branch(1), Else: branch(2)})
}

func (w *writer) forLoop(op *ir.Op) {
	body := op.Body(0)
	iv, carried := body.Args()[:1], body.Args()[1:]
	bits, less := iv[0].Type().Width(), program.OpSLT
	if op.Attr("unsignedCmp") != nil {
		less = program.OpULT
	}
	hi, step := w.reg(op.Arg(1)), w.reg(op.Arg(2))
	if n, ok := op.Arg(2).ConstantInt(); !ok || n <= 0 {
		w.assert(op, w.integer(less, bits, w.constant(0), step), "the step of a loop must be positive")
	}
	w.declare(op, body.Args())
	w.move(iv, op, 0)
	w.move(carried, op, 3)
	counter := w.reg(iv[0])
	more := w.integer(less, bits, counter, hi)
	trip := w.nested(func() {
		w.ops(body)
		w.move(carried, body.Last(), 0)
		// Comparing the distance that is left cannot overflow, as comparing the next value could.
		left := w.integer(program.OpSubI, bits, hi, counter)
		w.emit(program.Step{Op: program.OpULT, Bits: bits, In: []program.Reg{step, left}, Out: []program.Reg{more}})
		w.emit(program.Step{Op: program.OpAddI, Bits: bits, In: []program.Reg{counter, step}, Out: []program.Reg{counter}})
	})
	w.emit(program.Step{Op: program.OpWhile, In: []program.Reg{more}, Body: trip})
	w.alias(op.Results(), carried)
}

func (w *writer) whileLoop(op *ir.Op) {
	before, after := op.Body(0), op.Body(1)
	w.declare(op, slices.Concat(before.Args(), after.Args()))
	w.move(before.Args(), op, 0)
	s := program.Step{Op: program.OpWhile}
	s.Cond = w.nested(func() {
		w.ops(before)
		w.move(after.Args(), before.Last(), 1)
	})
	s.In = w.regs(before.Last().Args()[:1])
	s.Body = w.nested(func() {
		w.ops(after)
		w.move(before.Args(), after.Last(), 0)
	})
	w.emit(s)
	w.alias(op.Results(), after.Args())
}
