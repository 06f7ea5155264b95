package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

func isChain(in *spvbin.Inst) bool {
	return in.Op == spec.OpAccessChain || in.Op == spec.OpInBoundsAccessChain || in.Op == spec.OpPtrAccessChain
}

// indices returns those of an access chain that select a part of what its base points to.
func indices(chain *spvbin.Inst) []uint32 {
	if chain.Op == spec.OpPtrAccessChain {
		return chain.Args[2:]
	}
	return chain.Args[1:]
}

// origin returns what a pointer is derived from by access chains, and those, the last first.
func (m *module) origin(pointer uint32) (root *spvbin.Inst, chains []*spvbin.Inst) {
	for root = m.Def(pointer); isChain(root) || root.Op == spec.OpCopyObject; root = m.Def(root.Args[0]) {
		if isChain(root) {
			chains = append(chains, root)
		}
	}
	return root, chains
}

func (m *module) typeOf(value uint32) *spvbin.Inst { return m.Def(m.Def(value).Type) }

func hasClass(t *spvbin.Inst, classes ...spec.StorageClass) bool {
	return t.Op == spec.OpTypePointer && slices.Contains(classes, spec.StorageClass(t.Args[0]))
}

func isBuffer(t *spvbin.Inst) bool {
	return hasClass(t, spec.StorageClassStorageBuffer, spec.StorageClassUniform)
}

func isPhysical(t *spvbin.Inst) bool { return hasClass(t, spec.StorageClassPhysicalStorageBuffer) }

func isLogical(t *spvbin.Inst) bool { return t.Op == spec.OpTypePointer && !isPhysical(t) }

func isOpaque(t *spvbin.Inst) bool {
	return t.Op == spec.OpTypeImage || t.Op == spec.OpTypeSampledImage || t.Op == spec.OpTypeSampler
}

// mayVary reports whether pointers of a logical type can be chosen, stored and stepped.
func (m *module) mayVary(t *spvbin.Inst) bool {
	return hasClass(t, spec.StorageClassStorageBuffer) && m.Has(spec.CapabilityVariablePointersStorageBuffer) ||
		hasClass(t, spec.StorageClassWorkgroup) && m.Has(spec.CapabilityVariablePointers)
}

// memoryUse is an operand that an instruction reads or writes through, as its position in Args.
type memoryUse struct {
	arg    int
	writes bool
}

func memoryUses(in *spvbin.Inst) []memoryUse {
	switch {
	case in.Op == spec.OpLoad, in.Op == spec.OpAtomicLoad:
		return []memoryUse{{0, false}}
	case in.Op == spec.OpStore, in.Grammar.Class == "Atomic":
		return []memoryUse{{0, true}}
	case in.Op == spec.OpCopyMemory:
		return []memoryUse{{0, true}, {1, false}}
	case in.Op == spec.OpExtInst && (spec.GL(in.Args[1]) == spec.GLModf || spec.GL(in.Args[1]) == spec.GLFrexp):
		return []memoryUse{{3, true}}
	}
	return nil
}

// checkPointers applies the rules under which every logical pointer and every image leads into a variable.
func (u *usage) checkPointers(in *spvbin.Inst) error {
	if in.Type != 0 {
		if err := u.checkResult(in, u.Def(in.Type)); err != nil {
			return err
		}
	}
	for id := range in.IDs() {
		def := u.Def(id)
		if !def.IsValue() {
			continue
		}
		t := u.Def(def.Type)
		if def.Block == nil && def.Op != spec.OpVariable {
			if err := u.checkResult(def, t); err != nil {
				return err
			}
		}
		isCast := in.Op == spec.OpBitcast || in.Op == spec.OpConvertPtrToU
		compares := in.Op == spec.OpPtrEqual || in.Op == spec.OpPtrNotEqual || in.Op == spec.OpPtrDiff
		switch {
		case isCast && isLogical(t):
			return in.Errorf("only a pointer to PhysicalStorageBuffer has an address")
		case in.Op == spec.OpBitcast && (isPhysical(t) || isPhysical(u.Def(in.Type))) && (u.size(t) != 8 || u.size(u.Def(in.Type)) != 8):
			return in.Errorf("an address has 64 bits")
		case compares && (!u.mayVary(t) || t != u.typeOf(in.Args[0])):
			return in.Errorf("its operands must be variable pointers of one type")
		}
	}
	if in.Op == spec.OpPtrAccessChain {
		t := u.typeOf(in.Args[0])
		if stride, _ := u.decoration(t.Result, spec.DecorationArrayStride); stride == 0 && !hasClass(t, spec.StorageClassWorkgroup) {
			return in.Errorf("the type of its pointer needs an ArrayStride")
		}
	}
	for _, use := range memoryUses(in) {
		t := u.typeOf(in.Args[use.arg])
		switch class := spec.StorageClass(t.Args[0]); {
		case use.writes && hasClass(t, spec.StorageClassInput, spec.StorageClassPushConstant, spec.StorageClassUniformConstant):
			return in.Errorf("the storage class %v cannot be written", class)
		case in.Grammar.Class == "Atomic" && hasClass(t, spec.StorageClassFunction, spec.StorageClassPrivate):
			return in.Errorf("the storage class %v has no atomics", class)
		case in.Grammar.Class != "Atomic" && class == spec.StorageClassImage:
			return in.Errorf("a pointer to a texel is only for atomics")
		case in.Op == spec.OpCopyMemory && isLogical(u.Def(t.Args[1])):
			return in.Errorf("spvgen does not run shaders that copy a variable pointer in memory")
		}
	}
	return nil
}

// checkResult checks that an instruction can give a value of the type t.
func (u *usage) checkResult(in, t *spvbin.Inst) error {
	passesOn := in.Op == spec.OpCopyObject || in.Op == spec.OpFunctionParameter
	switch {
	case isOpaque(t):
		if !passesOn && in.Op != spec.OpLoad && in.Op != spec.OpSampledImage && in.Op != spec.OpImage {
			return in.Errorf("Vulkan does not let it give an image or a sampler")
		}
	case !isLogical(t):
		if t.Op != spec.OpTypeVoid {
			return u.checkLayout(t, false)
		}
	case hasClass(t, spec.StorageClassImage) != (in.Op == spec.OpImageTexelPointer):
		return in.Errorf("only OpImageTexelPointer gives a pointer to a texel")
	case passesOn, in.Op == spec.OpAccessChain, in.Op == spec.OpInBoundsAccessChain, in.Op == spec.OpImageTexelPointer:
	case !u.mayVary(t):
		return in.Errorf("cannot make a pointer without variable pointers")
	case !slices.Contains([]spec.Op{spec.OpPtrAccessChain, spec.OpPhi, spec.OpSelect, spec.OpLoad, spec.OpFunctionCall,
		spec.OpConstantNull, spec.OpUndef}, in.Op):
		return in.Errorf("cannot make a variable pointer")
	}
	return nil
}

// traceFlow notes where the pointers and images that pass through calls and variables come from.
func (u *usage) traceFlow(in *spvbin.Inst) {
	switch in.Op {
	case spec.OpFunctionCall:
		for i, param := range u.functions[in.Args[0]].Params {
			u.flow[param.Result] = append(u.flow[param.Result], in.Args[1+i])
		}
	case spec.OpReturnValue:
		function := in.Block.Func.Def.Result
		u.flow[function] = append(u.flow[function], in.Args[0])
	case spec.OpStore, spec.OpVariable:
		if len(in.Args) > 1 && isLogical(u.typeOf(in.Args[1])) {
			t := u.Def(in.Args[1]).Type
			u.flow[t] = append(u.flow[t], in.Args[1])
		}
	}
}

// alternatives returns the values that a pointer, an image or a sampler may be a copy of, or nil if it is no copy.
func (u *usage) alternatives(in *spvbin.Inst) (ids []uint32) {
	switch in.Op {
	case spec.OpCopyObject:
		return in.Args
	case spec.OpSelect:
		return in.Args[1:]
	case spec.OpPhi:
		for pair := range slices.Chunk(in.Args, 2) {
			ids = append(ids, pair[0])
		}
	case spec.OpFunctionParameter:
		return u.flow[in.Result]
	case spec.OpFunctionCall:
		return u.flow[in.Args[0]]
	case spec.OpLoad:
		return u.flow[in.Type] // all that are stored in any variable
	}
	return ids
}

// trace returns the instructions that a value may come from, through copies and whatever further leads on.
func (u *usage) trace(id uint32, further func(*spvbin.Inst) []uint32) (reached []*spvbin.Inst) {
	seen := map[uint32]bool{id: true}
	for queue := []uint32{id}; len(queue) > 0; queue = queue[1:] {
		in := u.Def(queue[0])
		reached = append(reached, in)
		for _, next := range slices.Concat(u.alternatives(in), further(in)) {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return reached
}

// ancestors returns all that a logical pointer, an image or a sampler may be derived from, with itself.
func (u *usage) ancestors(id uint32) []*spvbin.Inst {
	return u.trace(id, func(in *spvbin.Inst) []uint32 {
		switch {
		case in.Op == spec.OpSampledImage:
			return in.Args
		case isChain(in), in.Op == spec.OpImage, in.Op == spec.OpImageTexelPointer, in.Op == spec.OpLoad && isOpaque(u.Def(in.Type)):
			return in.Args[:1]
		}
		return nil
	})
}

// roots returns the variables among the ancestors.
func (u *usage) roots(id uint32) []*spvbin.Inst {
	return slices.DeleteFunc(u.ancestors(id), func(in *spvbin.Inst) bool { return in.Op != spec.OpVariable })
}

// mayBeNull reports whether a logical pointer may lead nowhere.
func (u *usage) mayBeNull(pointer uint32) bool {
	return slices.ContainsFunc(u.ancestors(pointer), func(in *spvbin.Inst) bool {
		return in.Op == spec.OpConstantNull || in.Op == spec.OpUndef || in.Op == spec.OpLoad && isLogical(u.Def(in.Type)) && !u.isSetBefore(in)
	})
}

// isSetBefore reports whether a load is from a variable that surely has a value.
func (u *usage) isSetBefore(load *spvbin.Inst) bool {
	variable := u.Def(load.Args[0])
	return variable.Op == spec.OpVariable && len(variable.Args) > 1 || slices.ContainsFunc(u.insts, func(in *spvbin.Inst) bool {
		return in.Op == spec.OpStore && in.Args[0] == load.Args[0] && in.Index < load.Index &&
			in.Block.Func == load.Block.Func && in.Block.Dominates(load.Block)
	})
}
