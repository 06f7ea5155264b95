package shader

import (
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

func isChain(in *spvbin.Inst) bool {
	return in.Op == spec.OpAccessChain || in.Op == spec.OpInBoundsAccessChain
}

// origin returns the variable or parameter that a pointer leads into, and the access chains on the way.
func (m *module) origin(pointer uint32) (root *spvbin.Inst, chains []*spvbin.Inst) {
	for root = m.Def(pointer); isChain(root) || root.Op == spec.OpCopyObject; root = m.Def(root.Args[0]) {
		if isChain(root) {
			chains = append(chains, root)
		}
	}
	return root, chains
}

func isBuffer(pointerType *spvbin.Inst) bool {
	class := spec.StorageClass(pointerType.Args[0])
	return class == spec.StorageClassStorageBuffer || class == spec.StorageClassUniform
}

// findUnchecked notes the access chains whose indices the driver would follow out of their variable.
func (r *rewriter) findUnchecked() error {
	r.unchecked = map[*spvbin.Inst]int64{}
	for i := range r.Insts {
		switch in := &r.Insts[i]; {
		case r.target.Sanitized || in.Block == nil || !r.isEntered(in):
		case isChain(in) && !isBuffer(r.Def(in.Type)):
			r.unchecked[in] = 0
		case in.Grammar.Class == "Atomic" && !r.target.RobustAtomics && isBuffer(r.Def(r.Def(in.Args[0]).Type)):
			root, chains := r.origin(in.Args[0])
			if root.Op != spec.OpVariable {
				return in.Errorf("its buffer is a parameter, so it cannot be kept in bounds on %s", r.target.Name)
			}
			for _, chain := range chains {
				r.unchecked[chain] = r.finalLength(root)
			}
		}
	}
	return nil
}

// finalLength returns the length that its argument gives to the array at the end of a buffer, or 0.
func (r *rewriter) finalLength(variable *spvbin.Inst) int64 {
	members := r.block(variable, r.Pointee(variable.Type)).Members
	last := members[len(members)-1]
	if last.Stride == 0 {
		return 0
	}
	return max(r.bytes[r.slots[variable.Result]]-last.Offset, 0) / last.Stride
}

// clamp emits an access chain with each index that may be out of range replaced by one that is not.
func (r *rewriter) clamp(chain *spvbin.Inst, finalLength int64) {
	operands := []uint32{chain.Type, chain.Result, chain.Args[0]}
	t := r.Pointee(r.Def(chain.Args[0]).Type)
	for _, index := range chain.Args[1:] {
		value, known := r.values[index]
		length, part := finalLength, t.Args[0]
		switch t.Op {
		case spec.OpTypeStruct:
			length, part = int64(len(t.Args)), t.Args[value]
		case spec.OpTypeArray:
			length = r.length(t)
		case spec.OpTypeVector, spec.OpTypeMatrix:
			length = int64(t.Args[1])
		}
		// An index is signed.
		if last := min(uint64(max(length-1, 0)), 1<<(r.width(index)-1)-1); !known || value > last {
			indexType := r.Def(index).Type
			limit := r.constant(indexType, r.width(index), last)
			index = r.value(spec.OpSelect, indexType, r.value(spec.OpULessThan, r.scalarType(spec.OpTypeBool), index, limit), index, limit)
		}
		operands, t = append(operands, index), r.Def(part)
	}
	r.emit(chain.Op, operands...)
}
