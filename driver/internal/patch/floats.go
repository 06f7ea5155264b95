package patch

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Floats gives a kernel the promises about floats that the device makes, and that the target it was compiled for does not.
func Floats(words []uint32, compiledFor, device *target.Target) ([]uint32, error) {
	keeps := map[uint32]bool{
		32: device.SignedZeroInfNanPreserve32 && !compiledFor.SignedZeroInfNanPreserve32,
		64: device.SignedZeroInfNanPreserve64 && !compiledFor.SignedZeroInfNanPreserve64,
	}
	exact := device.ExactDivision && !compiledFor.ExactDivision
	if !keeps[32] && !keeps[64] && !exact {
		return words, nil
	}
	return edit(words, func(e *editor) error {
		e.keepSpecials(keeps)
		for _, name := range e.declared(spec.OpName) {
			in := e.Def(name.Args[0])
			if exact && in.Op == spec.OpSpecConstantFalse && strings.HasSuffix(name.Text(name.Operands[1]), spvbin.ExactDivision) {
				e.replace(in).emit(spec.OpConstantTrue, in.Type, in.Result)
			}
		}
		return nil
	})
}

// keepSpecials forbids fast math on floats of some widths, unless the module has a way of its own to say so.
func (e *editor) keepSpecials(widths map[uint32]bool) {
	if e.Has(spec.CapabilitySignedZeroInfNanPreserve) || e.Has(spec.CapabilityFloatControls2) {
		return
	}
	floats := slices.DeleteFunc(e.declared(spec.OpTypeFloat), func(t *spvbin.Inst) bool { return !widths[t.Args[0]] })
	if len(floats) > 0 {
		e.need(spec.CapabilitySignedZeroInfNanPreserve)
		e.needExtension("SPV_KHR_float_controls", spec.V1_4)
	}
	for _, t := range floats {
		e.add(spec.OpExecutionMode, e.declared(spec.OpEntryPoint)[0].Args[1], uint32(spec.ExecutionModeSignedZeroInfNanPreserve), t.Args[0])
	}
}

// ForMetal removes NoContraction where Metal does not need it, since MoltenVK makes each such instruction a call of
// a function that is not optimized. A kernel that keeps NaN is compiled without fast math. All that Metal may
// then do is to fuse a product with a sum, and the decoration on the product is enough to prevent that.
func ForMetal(words []uint32) ([]uint32, error) {
	return edit(words, func(e *editor) error {
		if !e.Has(spec.CapabilitySignedZeroInfNanPreserve) {
			return nil
		}
		summed := map[uint32]bool{}
		for _, in := range slices.Backward(e.Insts) {
			isSum := in.Op == spec.OpFAdd || in.Op == spec.OpFSub
			// These may vanish, and leave their operand as the term.
			isClear := in.Op == spec.OpFNegate || in.Op == spec.OpCopyObject || in.Op == spec.OpBitcast || in.Op.Inst().Class == "Composite"
			if isSum || isClear && summed[in.Result] {
				for id := range in.IDs() {
					summed[id] = true
				}
			}
		}
		for _, decoration := range e.decorated(spec.DecorationNoContraction) {
			if in := e.Def(decoration.Args[0]); in.Op == spec.OpFAdd || in.Op == spec.OpFSub || in.Op == spec.OpFMul && !summed[in.Result] {
				e.replace(decoration)
			}
		}
		return nil
	})
}
