package plan

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// marks holds the text of each punctuation of vector.print.
var marks = map[string]string{"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}

func (w *writer) printText(text string) {
	if text != "" {
		w.emit(program.Step{Op: program.OpPrintText, Text: text})
	}
}

func (w *writer) printScalar(v *ir.Value, dtype array.DType) {
	w.emit(program.Step{Op: program.OpPrint, In: []program.Reg{w.reg(v)}, DType: dtype})
}

func (w *writer) print(op *ir.Op) {
	if op.Attr("stringLiteral") != nil {
		w.printText(op.StringAttr("stringLiteral")) // with no punctuation, as in MLIR's runner
		return
	}
	for _, v := range op.Args() {
		if v.Type() == ir.Index {
			w.printScalar(v, array.U64)
		} else {
			w.printScalar(v, DTypeOf(op, v.Type()))
		}
	}
	w.printText(marks[vector.Punctuation(op)])
}

// call writes a call to a function of the runtime library of MLIR's runner.
func (w *writer) call(op *ir.Op) {
	callee := op.Attr("callee").(ir.SymbolAttr).Name
	name := strings.TrimPrefix(callee, "_mlir_ciface_")
	what, prints := strings.CutPrefix(name, "print")
	prints = prints && op.NumResults() == 0
	what = strings.ToLower(what)
	switch {
	case name == "rtclock" && op.NumArgs() == 0 && slices.Equal(ir.TypesOf(op.Results()), []*ir.Type{ir.F64}):
		w.scalars[op.Result(0)] = w.scalar(program.Step{Op: program.OpClock})
	case prints && op.NumArgs() == 0 && marks[what] != "":
		w.printText(marks[what])
	case prints && op.NumArgs() == 1 && op.Arg(0).Type().IsScalar() && what == op.Arg(0).Type().String():
		w.printScalar(op.Arg(0), DTypeOf(op, op.Arg(0).Type()))
	case prints && op.NumArgs() == 1 && op.Arg(0).Type() == ir.F32 && what == "f64": // demoted
		w.printScalar(op.Arg(0), array.F32)
	case prints && op.NumArgs() == 1 && op.Arg(0).Type() == ir.F32 && what == "flops":
		panic(op.Errorf("to @%s needs an f64; --demote-f64 cannot be used with it, and the host's f64 arithmetic does not need it", callee))
	case prints && op.NumArgs() == 1 && op.Arg(0).Type() == ir.F64 && what == "flops":
		billion := w.constant(int64(ir.F64.FloatBits(1e9)))
		rate := w.scalar(program.Step{Op: program.OpDivF, In: []program.Reg{w.reg(op.Arg(0)), billion}})
		w.emit(program.Step{Op: program.OpPrint, In: []program.Reg{rate}, DType: array.F64})
		w.printText(" GFLOPS\n")
	case prints && op.NumArgs() == 1 && op.Arg(0).Type() == ir.I64 && what == "u64":
		w.printScalar(op.Arg(0), array.U64)
	case prints && op.NumArgs() == 1 && op.Arg(0).Type().IsMemRef() && strings.HasPrefix(what, "memref") && !strings.Contains(what, "shape"):
		d := w.descriptor(op.Arg(0))
		offset, strides := w.layout(d)
		elem, sizes, places := op.Arg(0).Type().Elem(), d.sizes, append([]program.Reg{offset}, strides...)
		if source, ok := funcs.Callee(op).Attr(funcs.SourceTypeAttr).(*ir.Type); ok && source.Inputs()[0].Elem().IsComplex() {
			// The buffer has the parts of each number in a last dimension.
			elem, sizes, places = ir.ComplexType(elem), sizes[:len(sizes)-1], places[:len(sizes)]
			for i, r := range places {
				places[i] = w.integer(program.OpShRSI, 64, r, w.constant(1))
			}
		}
		w.emit(program.Step{
			Op: program.OpPrintMemRef, DType: DTypeOf(op, elem), Loc: op.Loc.String(),
			In: slices.Concat(places[:1], sizes, places[1:]), Bufs: []program.Buf{d.buffer},
		})
	default:
		panic(op.Errorf("calls @%s, which has no body and is not a host function of that type: "+
			"those are printMemrefF32 and its kin, printF32, printI64, printNewline, fillResource* and rtclock", callee))
	}
}
