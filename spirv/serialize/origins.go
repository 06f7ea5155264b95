package serialize

import (
	"errors"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// origins remembers which op made each instruction.
type origins struct {
	ofID map[uint32]*ir.Op
	// statements are the ops of the instructions that have no result and can only be in a block.
	statements []*ir.Op
}

func isStatement(inst *spec.Inst) bool {
	op := spec.Op(inst.Code)
	return !inst.HasResult && op != spec.OpFunctionEnd && spvbin.SectionOf(op) == spvbin.Functions
}

func resultOf(inst *spec.Inst, operands []uint32) uint32 {
	if inst.HasType {
		return operands[1]
	}
	return operands[0]
}

func (o *origins) note(op *ir.Op, inst *spec.Inst, operands []uint32) {
	if inst.HasResult {
		o.ofID[resultOf(inst, operands)] = op
	} else if isStatement(inst) {
		o.statements = append(o.statements, op)
	}
}

// blame turns a fault at a word into one at an op.
func (o *origins) blame(err error, words []uint32, op *ir.Op) error {
	var fault *spvbin.Error
	if !errors.As(err, &fault) {
		return err
	}
	statements := o.statements
	for at := spvbin.HeaderWords; at <= fault.Offset && at < len(words); at += int(words[at] >> 16) {
		switch inst := spec.Op(words[at]).Inst(); {
		case at == fault.Offset && inst.HasResult:
			op = o.ofID[resultOf(inst, words[at+1:])]
		case at == fault.Offset && isStatement(inst):
			op = statements[0]
		case isStatement(inst):
			statements = statements[1:]
		}
	}
	return op.Errorf("gives invalid SPIR-V: %v", err)
}
