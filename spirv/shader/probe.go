package shader

import (
	"cmp"
	"fmt"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// A probe finds out whether a device with a loop budget has cut the shader's loops short. Once the budget is
// spent every loop ends after one trip, so a new entry point runs the shader and then a loop of three:
//
//	x = 2; for (i = 0; i < (status >> 29 | 3); i++) x *= x; if (x != 256) status = 1;
//
// The status buffer is bound after the arguments and any table of addresses. Reading it hides the bound from the driver.
type probe struct {
	function, status, block uint32
	// word is a workgroup variable for [rewriter.callIfLive], or 0.
	word uint32
}

func (r *rewriter) newProbe() *probe {
	const widestSubgroup = 16 // of a device with a loop budget
	p := &probe{function: r.newID(), status: r.newID(), block: r.newID()}
	padded := r.entry.WorkgroupSize[0]%cmp.Or(r.target.SubgroupSize, widestSubgroup) != 0
	if padded && r.sharedBytes+4 <= int64(r.target.MaxSharedBytes) {
		p.word = r.newID()
		r.added = append(r.added, p.word)
	}
	r.added = append(r.added, p.status)
	r.annotate(spec.OpDecorate, p.block, uint32(spec.DecorationBlock))
	r.annotate(spec.OpMemberDecorate, p.block, 0, uint32(spec.DecorationOffset), 0)
	r.bindAt(p.status, len(r.bytes)+count(r.table != nil))
	return p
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

// callIfLive calls main, but not in the lanes that pad a row of the workgroup to whole subgroups, and then starts the block next.
// lavapipe masks only their accesses, so they could spend the budget looping on zeros. Only they get 0 from an atomic on a word that holds 1.
func (r *rewriter) callIfLive(main *spvbin.Inst, next uint32) {
	const workgroup = uint32(spec.StorageClassWorkgroup)
	word, boolean, pointer, call := r.word(), r.scalarType(spec.OpTypeBool), r.newID(), r.newID()
	r.declare(spec.OpTypePointer, pointer, workgroup, word)
	r.declare(spec.OpVariable, pointer, r.probe.word, workgroup)
	one := r.number(1)
	exchange := func() uint32 {
		return r.value(spec.OpAtomicExchange, word, r.probe.word, r.number(int64(spec.ScopeWorkgroup)), r.number(0), one)
	}
	r.emit(spec.OpLabel, r.newID())
	exchange()
	live := r.value(spec.OpIEqual, boolean, exchange(), one)
	r.emit(spec.OpSelectionMerge, next, 0)
	r.emit(spec.OpBranchConditional, live, call, next)

	r.emit(spec.OpLabel, call)
	r.value(spec.OpFunctionCall, main.Type, main.Result)
	r.emit(spec.OpBranch, next)
	r.emit(spec.OpLabel, next)
}

func (r *rewriter) emitProbe() {
	const storage = uint32(spec.StorageClassStorageBuffer)
	p, main := r.probe, r.Def(r.entry.inst.Args[1])
	word, boolean, number := r.word(), r.scalarType(spec.OpTypeBool), r.number
	blockPointer, wordPointer := r.newID(), r.newID()
	r.declare(spec.OpTypeStruct, p.block, word)
	r.declare(spec.OpTypePointer, blockPointer, storage, p.block)
	r.declare(spec.OpTypePointer, wordPointer, storage, word)
	r.declare(spec.OpVariable, blockPointer, p.status, storage)
	start, header, body, after, cut, end := r.newID(), r.newID(), r.newID(), r.newID(), r.newID(), r.newID()
	nextTrip, square := r.newID(), r.newID()

	r.emit(spec.OpFunction, main.Type, p.function, 0, main.Args[1])
	if p.word != 0 {
		r.callIfLive(main, start)
	} else {
		r.emit(spec.OpLabel, start)
		r.value(spec.OpFunctionCall, main.Type, main.Result)
	}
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
