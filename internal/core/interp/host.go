package interp

import (
	"io"
	"math"
	"strings"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/hostprint"
	"github.com/spvgen/spvgen/ir"
)

var printedMarks = map[string]string{"printNewline": "\n", "printComma": ", ", "printOpen": "( ", "printClose": " )"}

// hostCall compiles a call of one of the functions that MLIR's runner offers.
func (m *machine) hostCall(op *ir.Op, name string) step {
	name = strings.TrimPrefix(name, "_mlir_ciface_")
	args, ts, procedure := m.cells(op.Args()), ir.TypesOf(op.Args()), op.NumResults() == 0
	switch {
	case name == "rtclock" && op.NumResults() == 1 && op.Result(0).Type() == ir.F64:
		result := m.cell(op.Result(0))
		return func() { result.bits = ir.F64.FloatBits(float64(time.Now().UnixMicro()) / 1e6) }
	case procedure && printedMarks[name] != "":
		return func() { m.print(op, printedMarks[name]) }
	case procedure && strings.HasPrefix(name, "printMemref") && len(ts) == 1 && ts[0].IsShaped():
		return func() { m.printMemRef(op, args[0].view, ts[0].Elem()) }
	case procedure && name == "printFlops" && len(ts) == 1 && ts[0] == ir.F64:
		return func() {
			rate := array.FromBits(array.F64, math.Float64bits(math.Float64frombits(args[0].bits)/1e9))
			m.print(op, hostprint.Element(rate, 0)+" GFLOPS\n")
		}
	case procedure && strings.HasPrefix(name, "print") && len(ts) == 1 && ts[0].IsScalar():
		return func() { m.print(op, hostprint.Element(export(op, args[0], ts[0]), 0)) }
	case procedure && strings.HasPrefix(name, "fillResource") && len(ts) == 2 && ts[0].IsMemRef() && ts[0].Elem() == ts[1]:
		return func() {
			v := args[0].view
			v.checkWritable(op)
			eachPoint(v.sizes, func(at []int64) { v.set(v.place(op, at), args[1].bits) })
		}
	}
	panic(op.Errorf("calls @%s, which has no body", name))
}

func (m *machine) print(op *ir.Op, text string) {
	if _, err := io.WriteString(m.out, text); err != nil {
		panic(op.Errorf("cannot print: %v", err))
	}
}

func (m *machine) printMemRef(op *ir.Op, v *view, elem *ir.Type) {
	v.check(op)
	dtype, err := array.ParseDType(elem.String())
	if err != nil {
		panic(op.Errorf("cannot print elements of type %v", elem))
	}
	whole := &array.Array{DType: dtype, Shape: []int{len(v.data) / v.width}, Data: v.data}
	text, err := hostprint.MemRef(whole, hostprint.View{Offset: v.offset, Sizes: v.sizes, Strides: v.strides})
	if err != nil {
		panic(op.Errorf("cannot print: %v", err))
	}
	m.print(op, text)
}
