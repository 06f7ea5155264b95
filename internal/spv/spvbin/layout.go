package spvbin

import (
	"strings"

	"github.com/spvgen/spvgen/spirv/spec"
)

// Section is a part of a module's logical layout. Sections come in the order of their values.
type Section uint8

// The sections.
const (
	Capabilities Section = iota
	Extensions
	Imports
	MemoryModel
	EntryPoints
	ExecutionModes
	Sources
	Names
	Processes
	Annotations
	Globals
	Functions
)

// IsType reports whether the opcode defines a type.
func IsType(op spec.Op) bool {
	inst := op.Inst()
	return inst.HasResult && !inst.HasType && strings.HasPrefix(inst.Name, "Type")
}

// IsConstant reports whether the opcode defines a constant or a specialization constant.
func IsConstant(op spec.Op) bool {
	name := op.Inst().Name
	return strings.HasPrefix(name, "Constant") || strings.HasPrefix(name, "SpecConstant")
}

// IsTerminator reports whether the opcode ends a block.
func IsTerminator(op spec.Op) bool {
	switch op {
	case spec.OpBranch, spec.OpBranchConditional, spec.OpSwitch, spec.OpReturn, spec.OpReturnValue, spec.OpKill,
		spec.OpUnreachable, spec.OpTerminateInvocation, spec.OpIgnoreIntersectionKHR, spec.OpTerminateRayKHR,
		spec.OpEmitMeshTasksEXT, spec.OpAbortKHR:
		return true
	}
	return false
}

// IsLine reports whether the opcode sets or clears the source position.
func IsLine(op spec.Op) bool { return op == spec.OpLine || op == spec.OpNoLine }

// SectionOf returns the first section in which the opcode may appear.
func SectionOf(op spec.Op) Section {
	if op >= spec.OpVectorExtractDynamic && op <= spec.OpUnreachable || op >= spec.OpLoad && op <= spec.OpAccessChain {
		return Functions // the bulk of a module
	}
	switch op {
	case spec.OpCapability, spec.OpConditionalCapabilityINTEL:
		return Capabilities
	case spec.OpExtension, spec.OpConditionalExtensionINTEL:
		return Extensions
	case spec.OpExtInstImport:
		return Imports
	case spec.OpMemoryModel, spec.OpSamplerImageAddressingModeNV:
		return MemoryModel
	case spec.OpEntryPoint, spec.OpConditionalEntryPointINTEL:
		return EntryPoints
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		return ExecutionModes
	case spec.OpString, spec.OpSource, spec.OpSourceContinued, spec.OpSourceExtension:
		return Sources
	case spec.OpName, spec.OpMemberName:
		return Names
	case spec.OpModuleProcessed:
		return Processes
	case spec.OpAsmTargetINTEL, spec.OpAsmINTEL, spec.OpAliasDomainDeclINTEL, spec.OpAliasScopeDeclINTEL,
		spec.OpAliasScopeListDeclINTEL, spec.OpGraphConstantARM:
		return Globals
	}
	switch inst := op.Inst(); {
	case inst.Class == "Annotation":
		return Annotations
	case strings.HasPrefix(inst.Name, "Type") || IsConstant(op) || InEitherScope(op):
		return Globals
	}
	return Functions
}

// InEitherScope reports whether the opcode may appear both at module level and in a block.
func InEitherScope(op spec.Op) bool {
	switch op {
	case spec.OpVariable, spec.OpUntypedVariableKHR, spec.OpUndef, spec.OpLine, spec.OpNoLine, spec.OpExtInst,
		spec.OpExtInstWithForwardRefsKHR:
		return true
	}
	return false
}

// checkLayout checks the order of sections and gathers the functions.
func (m *Module) checkLayout() error {
	section, models := Capabilities, 0
	for i := 0; i < len(m.Insts); i++ {
		in := &m.Insts[i]
		own := SectionOf(in.Op)
		switch {
		case in.Op == spec.OpFunction:
			f, err := m.readFunc(in)
			if err != nil {
				return err
			}
			m.Funcs = append(m.Funcs, f)
			i = int(f.End.Index)
		case in.Grammar.Class == "Graph" && own == Functions:
			return in.Errorf("graphs of SPV_ARM_graph are not supported")
		case own == Functions && in.Op != spec.OpNop:
			return in.Errorf("must be inside a function")
		case in.Op == spec.OpNop, section == Functions && (in.IsExt() || IsLine(in.Op)):
			continue
		case own < section:
			return in.Errorf("comes too late in the module's layout")
		case in.Op == spec.OpMemoryModel:
			if models++; models > 1 {
				return in.Errorf("the module already has a memory model")
			}
		}
		section = own
	}
	if models == 0 {
		return &Error{len(m.Words), "the module has no OpMemoryModel"}
	}
	return nil
}

// readFunc divides the function that starts at def into blocks.
func (m *Module) readFunc(def *Inst) (*Func, error) {
	f := &Func{Def: def}
	var open *Block
	var between []*Inst // debug instructions outside the blocks
	for i := int(def.Index) + 1; i < len(m.Insts); i++ {
		in := &m.Insts[i]
		switch {
		case open != nil && (in.Op == spec.OpFunctionEnd || in.Op == spec.OpLabel):
			return nil, in.Errorf("the block %%%d has no terminator", open.Label.Result)
		case in.Op == spec.OpFunctionEnd:
			f.End = in
			for _, outside := range append(between, f.Params...) {
				if len(f.Blocks) > 0 {
					outside.Block = f.Blocks[0]
				}
			}
			return f, nil
		case in.Op == spec.OpFunctionParameter && len(f.Blocks) == 0:
			f.Params = append(f.Params, in)
		case in.Op == spec.OpLabel:
			open = &m.blocks.Take(1)[0]
			open.Func, open.Label, open.Index = f, in, len(f.Blocks)
			f.Blocks = append(f.Blocks, open)
		case in.Op == spec.OpFunction, in.Op == spec.OpFunctionParameter, SectionOf(in.Op) != Functions && !InEitherScope(in.Op):
			return nil, in.Errorf("cannot be here, inside the function %%%d", def.Result)
		case open == nil && m.IsDebug(in):
			between = append(between, in)
		case open == nil && !IsLine(in.Op):
			return nil, in.Errorf("must be inside a block")
		}
		in.Block = open
		if IsTerminator(in.Op) {
			open.Insts = m.Insts[open.Label.Index+1 : i+1]
			open = nil
		}
	}
	return nil, &Error{len(m.Words), "the file ends inside a function"}
}

// checkIDs checks that every id is defined, and early enough at module level.
func (m *Module) checkIDs() error {
	forward := map[uint32]bool{}
	entries := 0
	for i := range m.Insts {
		in := &m.Insts[i]
		section := SectionOf(in.Op)
		ordered := in.Block == nil && section >= Globals && !in.IsExt() && in.Op != spec.OpConstantFunctionPointerINTEL
		switch in.Op {
		case spec.OpTypeForwardPointer:
			forward[in.Args[0]] = true
		case spec.OpEntryPoint, spec.OpConditionalEntryPointINTEL:
			entries++
		}
		for j, o := range in.Operands {
			if !o.Kind.IsID() {
				continue
			}
			id := in.Word(o)
			def := m.Def(id)
			isTarget := j == 0 && (section == Names || section == Annotations)
			switch {
			case def == nil:
				return in.Errorf("%%%d is not defined", id)
			case len(forward) > 0 && forward[id] && def.Op != spec.OpTypePointer && def.Op != spec.OpTypeUntypedPointerKHR:
				return in.Errorf("%%%d is not a pointer type", id)
			case ordered && def.Index >= in.Index && (!forward[id] || section != Globals):
				return in.Errorf("%%%d is used before its definition", id)
			case isTarget || in.Op == spec.OpGroupDecorate:
				continue
			case def.Block != nil && def.IsExt() && (def.Index < def.Block.Label.Index || def.Index > def.Block.Terminator().Index):
				return in.Errorf("%%%d stands between blocks, so it cannot be an operand", id)
			case in.Block == nil && (def.Block != nil || def.Op == spec.OpFunctionParameter):
				return in.Errorf("%%%d is local to a function", id)
			}
			def.Used = true
		}
	}
	if entries == 0 && !m.Has(spec.CapabilityLinkage) {
		m.tolerate(&Error{len(m.Words), "the module has neither an entry point nor the Linkage capability"})
	}
	return nil
}
