package spvbin

import (
	"slices"

	"github.com/spvgen/spvgen/spirv/spec"
)

// checkTypes checks declarations first, because the rules for the other instructions rely on
// well-formed types. It also returns the first use of a capability that is not declared.
func (m *Module) checkTypes() (missing, err error) {
	for in := range m.Outline() {
		if IsType(in.Op) {
			if err := m.checkTypeDecl(in); err != nil {
				return nil, err
			}
		}
	}
	for _, f := range m.Funcs {
		if err := m.checkFunc(f); err != nil {
			return nil, err
		}
	}
	for i := range m.Insts {
		in := &m.Insts[i]
		if err := m.checkInst(in); err != nil {
			return nil, err
		}
		if missing == nil {
			missing = m.checkCapability(in)
		}
	}
	return missing, nil
}

func (m *Module) checkCapability(in *Inst) error {
	needs := in.Op.Inst().Capabilities
	switch {
	case in.Op == spec.OpTypeInt && in.Args[0] == 64:
		needs = []spec.Capability{spec.CapabilityInt64}
	case in.Op == spec.OpTypeFloat && in.Args[0] == 64:
		needs = []spec.Capability{spec.CapabilityFloat64}
	case in.Op == spec.OpTypeInt && in.Args[0] == 8:
		needs = []spec.Capability{spec.CapabilityInt8, spec.CapabilityStorageBuffer8BitAccess,
			spec.CapabilityStoragePushConstant8, spec.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR}
	case len(needs) == 1 && needs[0] == spec.CapabilityGroups:
		return nil // SPV_AMD_shader_ballot allows these without the capability
	}
	if len(needs) > 0 && !slices.ContainsFunc(needs, m.Has) {
		return in.Errorf("needs the capability %v, which the module does not declare", needs[0])
	}
	return nil
}

func (m *Module) checkInst(in *Inst) error {
	op := in.Op
	switch {
	case op == spec.OpSpecConstantOp:
		op = spec.Op(in.Args[0])
		for id := range in.IDs() {
			if def := m.Def(id); def.IsExt() || def.Op == spec.OpString {
				return in.Errorf("%%%d is not a constant", id)
			}
		}
	case in.IsExt():
		return m.checkExt(in)
	}
	if s := signature(op); s != "" {
		if err := m.checkSignature(in, s); err != nil {
			return err
		}
	}
	args := in.Args
	if op != in.Op {
		args = args[1:]
	}
	if problem := m.problem(in, op, args); problem != "" {
		return in.Errorf("%s", problem)
	}
	return nil
}

// HasRules reports whether Decode checks the types of an instruction in a block. Of the others it
// checks only that their operands are defined and dominate them.
func (m *Module) HasRules(in *Inst) bool {
	switch in.Op {
	case spec.OpExtInst:
		return m.SetName(in) == "GLSL.std.450"
	case spec.OpLabel, spec.OpPhi, spec.OpLoopMerge, spec.OpSelectionMerge, spec.OpBranch, spec.OpBranchConditional,
		spec.OpSwitch, spec.OpReturn, spec.OpReturnValue, spec.OpUnreachable, spec.OpFunctionCall, spec.OpFunctionParameter,
		spec.OpVariable, spec.OpLine, spec.OpNoLine, spec.OpNop:
		return true
	}
	return signature(in.Op) != ""
}

func (m *Module) checkExt(in *Inst) error {
	if in.Grammar == &AnyIDs || m.SetName(in) != "GLSL.std.450" {
		return nil
	}
	if in.Block == nil {
		return in.Errorf("must be inside a function")
	}
	op := spec.GL(in.Args[1])
	if err := m.checkSignature(in, glslSignature(op)); err != nil {
		return err
	}
	if op == spec.GLModfStruct || op == spec.GLFrexpStruct {
		if t := m.Def(in.Type); t.Op != spec.OpTypeStruct || len(t.Args) != 2 || t.Args[0] != m.Def(in.Args[2]).Type {
			return in.Errorf("the result must be a structure of two members, the first of the operand's type")
		}
	}
	return nil
}

// unless returns the problem unless the condition holds.
func unless(ok bool, problem string) string {
	if ok {
		return ""
	}
	return problem
}

// problem applies the rules that a signature cannot express, and returns the one broken, if any.
func (m *Module) problem(in *Inst, op spec.Op, args []uint32) string {
	switch op {
	case spec.OpAccessChain, spec.OpInBoundsAccessChain:
		return m.accessChainProblem(in, args[0], args[1:])
	case spec.OpPtrAccessChain, spec.OpInBoundsPtrAccessChain:
		return m.accessChainProblem(in, args[0], args[2:])
	case spec.OpCompositeExtract:
		return m.pathProblem(m.Def(args[0]).Type, args[1:], in.Type)
	case spec.OpCompositeInsert:
		return m.pathProblem(in.Type, args[2:], m.Def(args[0]).Type)
	case spec.OpCompositeConstruct, spec.OpConstantComposite, spec.OpSpecConstantComposite:
		return m.compositeProblem(in, args)
	case spec.OpVectorShuffle:
		total := m.shapeOfValue(args[0]).count + m.shapeOfValue(args[1]).count
		outside := slices.ContainsFunc(args[2:], func(c uint32) bool { return int(c) >= total && c != 1<<32-1 })
		return unless(!outside && len(args)-2 == m.shapeOf(in.Type).count, "the components do not fit the operands and the result")
	case spec.OpSelect:
		count := m.shapeOfValue(args[0]).count
		return unless(count == 1 || count == m.shapeOf(in.Type).count, "the condition must have as many components as the result")
	case spec.OpBitcast:
		from, to := m.shapeOfValue(args[0]), m.shapeOf(in.Type)
		sameSize := from.width != 0 && int(from.width)*from.count == int(to.width)*to.count
		return unless(sameSize || from.class == 'p' || to.class == 'p', "the operand and the result must be numbers of the same size")
	case spec.OpIAddCarry, spec.OpISubBorrow, spec.OpUMulExtended, spec.OpSMulExtended:
		t, part := m.Def(in.Type), m.Def(args[0]).Type
		return unless(t.Op == spec.OpTypeStruct && slices.Equal(t.Args, []uint32{part, part}), "the result must be a pair of the operands' type")
	case spec.OpVectorTimesMatrix, spec.OpMatrixTimesVector, spec.OpMatrixTimesMatrix, spec.OpOuterProduct, spec.OpTranspose:
		return unless(m.productFits(op, in.Type, args), "the numbers of rows and columns do not agree")
	case spec.OpCopyLogical:
		return unless(m.Def(in.Type).Op == m.typeOf(args[0]).Op, "the operand and the result must match logically")
	case spec.OpCopyMemory:
		to, from := m.Pointee(m.Def(args[0]).Type), m.Pointee(m.Def(args[1]).Type)
		return unless(to == from || to == nil || from == nil, "the source and the target must point to the same type")
	case spec.OpArrayLength:
		t := m.Pointee(m.Def(args[0]).Type)
		isLast := t != nil && t.Op == spec.OpTypeStruct && int(args[1])+1 == len(t.Args)
		return unless(isLast && m.Def(t.Args[args[1]]).Op == spec.OpTypeRuntimeArray, "the member must be a structure's final runtime array")
	case spec.OpConstantTrue, spec.OpConstantFalse, spec.OpSpecConstantTrue, spec.OpSpecConstantFalse:
		return unless(m.Def(in.Type).Op == spec.OpTypeBool, "the result must be Boolean")
	case spec.OpConstantNull, spec.OpUndef:
		return unless(m.isData(in.Type), "the result type has no values")
	case spec.OpVariable:
		return m.variableProblem(in)
	}
	return m.controlProblem(in, args)
}

func (m *Module) controlProblem(in *Inst, args []uint32) string {
	switch in.Op {
	case spec.OpBranchConditional:
		if len(args) != 3 && len(args) != 5 {
			return "there must be two branch weights or none"
		}
		s := m.shapeOfValue(args[0])
		return unless(s.class == 'b' && s.count == 1, "the condition must be a Boolean scalar")
	case spec.OpSwitch:
		s := m.shapeOfValue(args[0])
		return unless(s.class == 'i' && s.count == 1, "the selector must be an integer scalar")
	case spec.OpReturn:
		return unless(m.Def(in.Block.Func.Def.Type).Op == spec.OpTypeVoid, "the function must return a value")
	case spec.OpReturnValue:
		want := in.Block.Func.Def.Type
		return unless(m.hasType(args[0], want) && m.isData(want), "the value must have the function's result type")
	case spec.OpFunctionCall:
		return m.callProblem(in)
	case spec.OpEntryPoint:
		for _, o := range in.Operands[3:] {
			if op := m.Def(in.Word(o)).Op; op != spec.OpVariable && op != spec.OpUntypedVariableKHR {
				return "the interface must list variables"
			}
		}
		return unless(m.Def(args[1]).Op == spec.OpFunction, "the entry point must be a function")
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		return unless(m.Def(args[0]).Op == spec.OpFunction, "the entry point must be a function")
	case spec.OpLine:
		return unless(m.Def(args[0]).Op == spec.OpString, "the file must be an OpString")
	case spec.OpMemberName, spec.OpMemberDecorate, spec.OpMemberDecorateString, spec.OpMemberDecorateIdEXT:
		return m.memberProblem(args[0], args[1])
	case spec.OpGroupDecorate, spec.OpGroupMemberDecorate:
		for i := 1; i < len(args) && in.Op == spec.OpGroupMemberDecorate; i += 2 {
			if problem := m.memberProblem(args[i], args[i+1]); problem != "" {
				return problem
			}
		}
		return unless(m.Def(args[0]).Op == spec.OpDecorationGroup, "the first operand must be a decoration group")
	}
	return ""
}

func (m *Module) memberProblem(id, member uint32) string {
	t := m.Def(id)
	return unless(t.Op == spec.OpTypeStruct && int(member) < len(t.Args), "the target must be a structure that has the member")
}

func (m *Module) shapeOfValue(id uint32) shape {
	if def := m.Def(id); def.IsValue() {
		return m.shapeOf(def.Type)
	}
	return shape{}
}

func (m *Module) typeOf(value uint32) *Inst { return m.Def(m.Def(value).Type) }

func (m *Module) hasType(value, typeID uint32) bool {
	def := m.Def(value)
	return def.IsValue() && def.Type == typeID
}

// isData reports whether the id is a type that has values.
func (m *Module) isData(id uint32) bool {
	op := m.Def(id).Op
	return IsType(op) && op != spec.OpTypeVoid && op != spec.OpTypeFunction
}

// Pointee returns the type that a pointer type points to; nil for any other type.
func (m *Module) Pointee(typeID uint32) *Inst {
	if t := m.Def(typeID); t.Op == spec.OpTypePointer {
		return m.Def(t.Args[1])
	}
	return nil
}

func (m *Module) checkTypeDecl(in *Inst) error {
	args, problem := in.Args, ""
	switch in.Op {
	case spec.OpTypeInt:
		problem = unless(args[0] > 1 && args[0] <= 64 && args[1] <= 1, "the width or the signedness is invalid")
	case spec.OpTypeFloat:
		problem = unless(args[0] == 16 || args[0] == 32 || args[0] == 64 || len(args) > 1, "the width must be 16, 32 or 64")
	case spec.OpTypeVector, spec.OpTypeVectorIdEXT, spec.OpTypeCooperativeMatrixKHR, spec.OpTypeCooperativeMatrixNV:
		if op := m.Def(args[0]).Op; op != spec.OpTypeInt && op != spec.OpTypeFloat && op != spec.OpTypeBool && op != spec.OpTypePointer {
			problem = "the components must be scalars"
		} else if in.Op == spec.OpTypeVector {
			wide := (args[1] == 8 || args[1] == 16) && m.Has(spec.CapabilityVector16) || m.Has(spec.CapabilityLongVectorEXT) ||
				m.Has(spec.CapabilityVectorAnyINTEL)
			problem = unless(args[1] >= 2 && args[1] <= 4 || wide && args[1] > 0 && args[1] <= 1<<16, "the number of components is invalid")
		}
	case spec.OpTypeMatrix:
		isColumn := m.Def(args[0]).Op == spec.OpTypeVector && m.shapeOf(args[0]).class == 'f'
		problem = unless(isColumn && args[1] >= 2 && args[1] <= 4, "there must be 2 to 4 columns, each a floating-point vector")
	case spec.OpTypeArray:
		n, known := m.Integer(args[1])
		if s := m.shapeOfValue(args[1]); s.class != 'i' || s.count != 1 || !IsConstant(m.Def(args[1]).Op) || known && int64(n) <= 0 {
			problem = "the length must be a positive integer constant"
		} else {
			problem = unless(m.isData(args[0]), "the element must be a type with values")
		}
	case spec.OpTypeRuntimeArray, spec.OpTypeStruct:
		problem = unless(!slices.ContainsFunc(args, func(id uint32) bool { return !m.isData(id) }), "each element must be a type with values")
	case spec.OpTypePointer:
		problem = unless(IsType(m.Def(args[1]).Op), "the pointee must be a type")
	case spec.OpTypeFunction:
		problem = unless(IsType(m.Def(args[0]).Op) && m.Def(args[0]).Op != spec.OpTypeFunction &&
			!slices.ContainsFunc(args[1:], func(id uint32) bool { return !m.isData(id) }), "the result and the parameters must be types")
	case spec.OpTypeImage:
		op := m.Def(args[0]).Op
		problem = unless((op == spec.OpTypeInt || op == spec.OpTypeFloat || op == spec.OpTypeVoid) &&
			args[2] <= 2 && args[3] <= 1 && args[4] <= 1 && args[5] <= 2, "the sampled type or a flag is invalid")
	case spec.OpTypeSampledImage:
		problem = unless(m.Def(args[0]).Op == spec.OpTypeImage, "the operand must be an image type")
	}
	if problem != "" {
		return in.Errorf("%s", problem)
	}
	return nil
}

func (m *Module) checkFunc(f *Func) error {
	t := m.Def(f.Def.Args[1])
	if t.Op != spec.OpTypeFunction || t.Args[0] != f.Def.Type || len(t.Args)-1 != len(f.Params) {
		return f.Def.Errorf("the function type does not match the result and the parameters")
	}
	for i, param := range f.Params {
		if param.Type != t.Args[i+1] {
			return param.Errorf("the type is not the one in the function type")
		}
	}
	return nil
}

func (m *Module) callProblem(in *Inst) string {
	callee := m.Def(in.Args[0])
	if callee.Op != spec.OpFunction {
		return "the callee must be a function"
	}
	want := m.Def(callee.Args[1]).Args
	if want[0] != in.Type || len(want) != len(in.Args) {
		return "the result type or the number of arguments is not the callee's"
	}
	for i, arg := range in.Args[1:] {
		if m.hasType(arg, want[i+1]) {
			continue
		}
		// Before legalization, HLSL compilers pass pointers whose types match only logically.
		if m.shapeOfValue(arg).class != 'p' || m.shapeOf(want[i+1]).class != 'p' || m.Pointee(m.Def(arg).Type) != m.Pointee(want[i+1]) {
			return "an argument does not have its parameter's type"
		}
	}
	return ""
}

func (m *Module) variableProblem(in *Inst) string {
	t := m.Def(in.Type)
	local := spec.StorageClass(in.Args[0]) == spec.StorageClassFunction
	switch {
	case t.Op != spec.OpTypePointer || t.Args[0] != in.Args[0]:
		return "the result must be a pointer in the variable's storage class"
	case local != (in.Block != nil):
		return "the Function storage class is for the variables in functions, and only those"
	case local && in.Block.Index != 0:
		return "must be in the function's first block"
	case len(in.Args) > 1:
		return unless(m.hasType(in.Args[1], t.Args[1]) && m.Def(in.Args[1]).Block == nil, "the initializer must be a constant of the variable's type")
	}
	return ""
}

// element returns the type and the number of a composite type's elements; 0 if that is not fixed.
// The type is 0 for a structure's missing member and for a type that is no composite.
func (m *Module) element(typeID uint32, index uint64) (element uint32, count uint64) {
	switch t := m.Def(typeID); t.Op {
	case spec.OpTypeVector, spec.OpTypeMatrix:
		return t.Args[0], uint64(t.Args[1])
	case spec.OpTypeArray:
		count, _ = m.Integer(t.Args[1])
		return t.Args[0], count
	case spec.OpTypeRuntimeArray, spec.OpTypeCooperativeMatrixKHR, spec.OpTypeCooperativeMatrixNV, spec.OpTypeVectorIdEXT,
		spec.OpTypeNodePayloadArrayAMDX:
		return t.Args[0], 0
	case spec.OpTypeStruct:
		if index < uint64(len(t.Args)) {
			return t.Args[index], uint64(len(t.Args))
		}
	}
	return 0, 0
}

func (m *Module) pathProblem(typeID uint32, path []uint32, want uint32) string {
	for _, index := range path {
		var count uint64
		if typeID, count = m.element(typeID, uint64(index)); typeID == 0 || count != 0 && uint64(index) >= count {
			return "an index is outside the composite"
		}
	}
	return unless(typeID == want, "the type of the element is not the one that the indices select")
}

func (m *Module) accessChainProblem(in *Inst, base uint32, indices []uint32) string {
	from, to := m.typeOf(base), m.Def(in.Type)
	if from.Op != spec.OpTypePointer || to.Op != spec.OpTypePointer || from.Args[0] != to.Args[0] {
		return "the base and the result must be typed pointers in one storage class"
	}
	typeID := from.Args[1]
	for _, id := range indices {
		if s := m.shapeOfValue(id); s.class != 'i' || s.count != 1 {
			return "each index must be an integer scalar"
		}
		index, known := m.Integer(id)
		if !known && m.Def(typeID).Op == spec.OpTypeStruct && m.Def(id).Op != spec.OpConstantNull {
			return "an index into a structure must be a constant"
		}
		if typeID, _ = m.element(typeID, index); typeID == 0 {
			return "an index is outside the composite"
		}
	}
	return unless(typeID == to.Args[1], "the result does not point to the type that the indices select")
}

func (m *Module) compositeProblem(in *Inst, parts []uint32) string {
	t := m.Def(in.Type)
	if t.Op == spec.OpTypeTensorARM || m.Has(spec.CapabilityLongCompositesINTEL) {
		return ""
	}
	first, count := m.element(in.Type, 0)
	if first == 0 && t.Op != spec.OpTypeStruct {
		return "the result must be a composite"
	}
	var given uint64
	for i, id := range parts {
		want, _ := m.element(in.Type, uint64(i))
		s := m.shapeOfValue(id)
		switch {
		case in.Op == spec.OpCompositeConstruct && s.component == want && s.class != 'm' &&
			(t.Op == spec.OpTypeVector || t.Op == spec.OpTypeVectorIdEXT):
			given += uint64(s.count)
		case want != 0 && s.id == want:
			given++
		default:
			return "a constituent does not have its element's type"
		}
		if def := m.Def(id); in.Block == nil && !IsConstant(def.Op) && def.Op != spec.OpUndef && s.class != 'p' {
			return "the constituents must be constants"
		}
	}
	return unless(count == 0 || given == count, "the constituents do not fill the composite")
}

// productFits checks the sizes in a product of matrices and vectors, or in a transpose.
func (m *Module) productFits(op spec.Op, resultType uint32, args []uint32) bool {
	size := func(typeID uint32, isRow bool) (rows, columns int) {
		s := m.shapeOf(typeID)
		switch {
		case s.class == 'm':
			return m.shapeOf(m.Def(typeID).Args[0]).count, s.count
		case isRow:
			return 1, s.count
		}
		return s.count, 1
	}
	rows, columns := size(resultType, op == spec.OpVectorTimesMatrix)
	leftRows, leftColumns := size(m.Def(args[0]).Type, op == spec.OpVectorTimesMatrix)
	if op == spec.OpTranspose {
		return rows == leftColumns && columns == leftRows
	}
	rightRows, rightColumns := size(m.Def(args[1]).Type, op == spec.OpOuterProduct)
	return rows == leftRows && leftColumns == rightRows && columns == rightColumns
}
