package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// RecordPrints turns each gpu.printf in l into the appending of a record to the print buffer.
func RecordPrints(l launch.Launch) {
	var prints []*ir.Op
	var formats []program.Format
	for op := range l.Walk() {
		if op.Is(gpu.Printf) {
			prints, formats = append(prints, op), append(formats, formatOf(op))
		}
	}
	if len(prints) == 0 {
		return
	}
	buffer, first := l.PrintBuffer(formats)
	for i, op := range prints {
		m := launch.Math{Builder: ir.Before(op)}
		number := func(n int) *ir.Value { return arith.Int(m.Builder, ir.I32, int64(n)) }
		words := []*ir.Value{number(first + i + 1)}
		for axis, size := range l.WorkgroupSize() {
			words = append(words, convert(m, m.Add(m.Mul(l.BlockIDs()[axis], m.Const(size)), l.ThreadIDs()[axis]), ir.I32))
		}
		for _, v := range op.Args() {
			if words = append(words, convert(m, v, ir.I32)); wordsOf(v.Type()) == 2 {
				high := arith.Binary(m.Builder, arith.ShRUI, convert(m, v, ir.I64), arith.Int(m.Builder, ir.I64, 32))
				words = append(words, convert(m, high, ir.I32))
			}
		}
		memref.NewAtomicRMW(m.Builder, "addi", number(1), buffer, m.Const(program.PrintCount))
		at := memref.NewAtomicRMW(m.Builder, "addi", number(len(words)), buffer, m.Const(program.PrintCursor))
		memref.NewAtomicRMW(m.Builder, "minu", number(program.PrintCapacity), buffer, m.Const(program.PrintCursor))
		start := convert(m, arith.Binary(m.Builder, arith.MinUI, at, number(program.PrintCapacity)), ir.Index)
		// The records that are lost share one place, so the stores are atomic. The first word comes last, to mark a whole record.
		for j, word := range slices.Backward(words) {
			memref.NewAtomicRMW(m.Builder, "assign", word, buffer, m.Add(start, m.Const(int64(program.PrintStart+j))))
		}
		op.Erase()
	}
}

func formatOf(op *ir.Op) program.Format {
	f := program.Format{Text: op.StringAttr("format")}
	for _, v := range op.Args() {
		t := v.Type()
		if !t.IsScalar() {
			panic(op.Errorf("prints only scalars, not %v", t))
		}
		if t == ir.Index {
			t = bitsOf(t)
		}
		f.Args = append(f.Args, t.String())
	}
	if _, err := f.Words(); err != nil {
		panic(op.Errorf("cannot print this: %v", err))
	}
	return f
}
