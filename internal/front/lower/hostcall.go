package lower

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

var hostFunctions = []string{
	"printF16", "printBF16", "printF32", "printF64", "printI64", "printU64", "printI32", "printIndex",
	"printOpen", "printClose", "printComma", "printNewline", "printFlops", "rtclock",
}

// lowerHostCall deals with a call to a function that has no body.
func lowerHostCall(call *ir.Op, name string) error {
	name = strings.TrimPrefix(name, "_mlir_ciface_")
	switch {
	case strings.HasPrefix(name, "printMemref") || slices.Contains(hostFunctions, name):
		return nil
	case strings.HasPrefix(name, "fillResource"):
		return lowerFillResource(call, name)
	}
	return call.Errorf("to @%s cannot be compiled: the function is declared but has no body", name)
}

func lowerFillResource(call *ir.Op, name string) error {
	if call.NumArgs() != 2 || call.NumResults() != 0 || !call.Arg(0).Type().IsMemRef() ||
		call.Arg(0).Type().IsUnranked() || call.Arg(0).Type().Elem() != call.Arg(1).Type() {
		return call.Errorf("to @%s needs a ranked memref and a value of its element type, and has no result", name)
	}
	buffer := call.Arg(0)
	if cast := buffer.DefinedBy(memref.Cast); cast != nil && cast.Arg(0).Type().IsStatic() {
		buffer = cast.Arg(0)
	}
	build.Elementwise(ir.Before(call), nil, buffer, func(*ir.Builder, []*ir.Value) *ir.Value { return call.Arg(1) })
	call.Erase()
	return nil
}
