package shader

import (
	"fmt"

	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// A probe finds out whether a device with a loop budget has cut the shader's loops short. Once the budget is
// spent every loop ends after one trip, so a new entry point runs the shader and then a loop of three:
//
//	x = 2; for (i = 0; i < (status >> 29 | 3); i++) x *= x; if (x != 256) status = 1;
//
// The status buffer is bound after the arguments. Reading it hides the bound from the driver.
type probe struct {
	function, status, block uint32
}

func cutMessage(t *target.Target) program.Message {
	return program.Message{Text: fmt.Sprintf("the shader needs more than the %d loop iterations after which %s ends loops early; "+
		"give each invocation less work, or use Mesa 26 or SwiftShader", t.LoopBudget, t.Name)}
}

// needsProbe reports whether the entry point reaches a loop that the target may cut short. The sanitizer counts trips itself.
func (u *usage) needsProbe() bool {
	for f := range u.entered {
		for _, b := range f.Blocks {
			if b.Heads.IsLoop() {
				return u.target.LoopBudget > 0 && !u.target.Sanitized
			}
		}
	}
	return false
}

func (r *rewriter) decorateProbe() {
	p := r.probe
	r.emit(spec.OpDecorate, p.block, uint32(spec.DecorationBlock))
	r.emit(spec.OpMemberDecorate, p.block, 0, uint32(spec.DecorationOffset), 0)
	r.bindAt(p.status, len(r.bytes))
}

func (r *rewriter) emitProbe() {
	const storage = uint32(spec.StorageClassStorageBuffer)
	p, main := r.probe, r.Def(r.entry.inst.Args[1])
	word, boolean := r.scalarType(spec.OpTypeInt, 32, 0), r.scalarType(spec.OpTypeBool)
	number := func(n uint64) uint32 { return r.constant(word, 32, n) }
	blockPointer, wordPointer := r.newID(), r.newID()
	r.declare(spec.OpTypeStruct, p.block, word)
	r.declare(spec.OpTypePointer, blockPointer, storage, p.block)
	r.declare(spec.OpTypePointer, wordPointer, storage, word)
	r.declare(spec.OpVariable, blockPointer, p.status, storage)
	start, header, body, after, cut, end := r.newID(), r.newID(), r.newID(), r.newID(), r.newID(), r.newID()
	nextTrip, square := r.newID(), r.newID()

	r.emit(spec.OpFunction, main.Type, p.function, 0, main.Args[1])
	r.emit(spec.OpLabel, start)
	r.value(spec.OpFunctionCall, main.Type, main.Result)
	status := r.value(spec.OpAccessChain, wordPointer, p.status, number(0))
	trips := r.value(spec.OpBitwiseOr, word, r.value(spec.OpShiftRightLogical, word, r.value(spec.OpLoad, word, status), number(29)), number(3))
	r.emit(spec.OpBranch, header)

	r.emit(spec.OpLabel, header)
	trip, x := r.value(spec.OpPhi, word, number(0), start, nextTrip, body), r.value(spec.OpPhi, word, number(2), start, square, body)
	more := r.value(spec.OpULessThan, boolean, trip, trips)
	r.emit(spec.OpLoopMerge, after, body, 0)
	r.emit(spec.OpBranchConditional, more, body, after)

	r.emit(spec.OpLabel, body)
	r.emit(spec.OpIAdd, word, nextTrip, trip, number(1))
	r.emit(spec.OpIMul, word, square, x, x)
	r.emit(spec.OpBranch, header)

	r.emit(spec.OpLabel, after)
	short := r.value(spec.OpINotEqual, boolean, x, number(256))
	r.emit(spec.OpSelectionMerge, end, 0)
	r.emit(spec.OpBranchConditional, short, cut, end)

	r.emit(spec.OpLabel, cut)
	r.emit(spec.OpStore, status, number(1))
	r.emit(spec.OpBranch, end)

	r.emit(spec.OpLabel, end)
	r.emit(spec.OpReturn)
	r.emit(spec.OpFunctionEnd)
}
