// Package spvop says how SPIR-V's instructions, enumerants and decorations are named as ops and
// attributes. The dialect, the serializer and the deserializer share it.
package spvop

import (
	"fmt"
	"strings"
	"sync"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Attributes that carry what upstream's dialect has no place for.
const (
	DebugName      = "debug_name"      // an OpName that is not the symbol's name
	TypeAttrs      = "type_attrs"      // on a module: dictionaries of type, debug_name, member_names and decorations
	ConstantAttrs  = "constant_attrs"  // on a module: dictionaries of type, value, debug_name and decorations
	WorkgroupSize  = "workgroup_size"  // on a module: the composite of specialization constants that is this built-in
	InitialValue   = "initial_value"   // on a global variable: a dictionary of type and value, for an initializer that is no symbol
	IsNull         = "null"            // on a constant of zeros: it is an OpConstantNull
	Fixed          = "fixed"           // on a specialization constant: it is an ordinary one
	Implicit       = "implicit"        // on a Bitcast that only changes the signedness: it is no instruction
	Specialized    = "specialized"     // on an op of constants: it is an OpSpecConstantOp
	Unreachable    = "unreachable"     // on a Return or a ReturnValue: it is an OpUnreachable
	Sources        = "sources"         // on a module: OpSource and its kin, each a list of its name and its operands
	MemberNames    = "member_names"    // in type_attrs: a string for each member, or unit for one without
	ParameterAttrs = "parameter_attrs" // on a function: a dictionary for each parameter
	BlockAttrs     = "block_attrs"     // on a terminator: a dictionary for its block's label, then one for each argument
	ContinueBlock  = "continue_block"  // on a loop: the position of its continue target, if not last but one
	Arguments      = "arguments"       // on a module-level instruction: its operands
	Set            = "set"             // on an extended instruction: the name of its import, if not the usual one
	Variant        = "Variant"         // among a type's decorations: tells apart types that are otherwise equal
)

// Unnamed starts the names of symbols and structures that get no OpName.
const Unnamed = "spirv_"

// Constants that have no literal spelling.
var (
	Null  ir.Attr = ir.DialectAttr{Name: "spirv.null"}
	Undef ir.Attr = ir.DialectAttr{Name: "spirv.undef"}
)

// Info is the Info of the ir.OpDef of every op that stands for one instruction.
type Info struct {
	Op      spec.Op
	Set     *spec.ExtSet // for an extended instruction
	Grammar *spec.Inst
	// Operands are the grammar's, or any ids for a non-semantic instruction. Each has a slot.
	Operands []spec.Operand
	Slots    []Slot
}

// Slot says where an op keeps one entry of its grammar's operand list. An id is the op's next
// operand, unless the attribute is present.
type Slot struct {
	spec.Operand
	Attr     string
	Literals string    // the attribute for the literal parameters of an enumerant
	Enum     spec.Kind // for an id, the enumeration that a constant is shown in
	HasEnum  bool
}

// NewInfo describes a core instruction, or an extended one if set is not nil.
func NewInfo(set *spec.ExtSet, grammar *spec.Inst) *Info {
	info := &Info{Op: spec.Op(grammar.Code), Set: set, Grammar: grammar}
	if set != nil {
		info.Op = spec.OpExtInst
	}
	info.Operands = grammar.Operands
	if set != nil && spvbin.NonSemantic(set.Name) {
		info.Operands = spvbin.AnyIDs.Operands
	}
	for _, o := range info.Operands {
		slot := Slot{Operand: o, Attr: attrName(info.Op, o)}
		slot.Literals = slot.Attr + "_literals"
		switch {
		case o.Kind == spec.KindIdScope:
			slot.Enum, slot.HasEnum = spec.KindScope, true
		case o.Kind == spec.KindIdMemorySemantics:
			slot.Enum, slot.HasEnum = spec.KindMemorySemantics, true
		case slot.Attr == "matrix_layout":
			slot.Enum, slot.HasEnum = spec.KindCooperativeMatrixLayout, true
		case slot.Attr == "source_memory_access":
			slot.Literals = "source_alignment"
		case o.Kind == spec.KindMemoryAccess:
			slot.Literals = "alignment"
		}
		info.Slots = append(info.Slots, slot)
	}
	return info
}

// Owns reports whether an attribute name stands for one of the instruction's operands.
func (info *Info) Owns(name string) bool {
	for i := range info.Slots {
		if s := &info.Slots[i]; s.Attr == name || s.Literals == name {
			return true
		}
	}
	return info.Op == spec.OpExtInst && name == Set
}

// attrName gives the operands that upstream keeps in attributes their upstream names.
func attrName(op spec.Op, o spec.Operand) string {
	switch o.Name {
	case "execution", "memory":
		if o.Kind == spec.KindIdScope {
			return o.Name + "_scope"
		}
	case "equal", "unequal":
		return o.Name + "_semantics"
	case "semantics":
		if op.Inst().Class != "Atomic" {
			return "memory_semantics"
		}
	case "operation":
		return "group_operation"
	case "memory_access_2":
		return "source_memory_access"
	case "indexes":
		return "indices"
	case "packed_vector_format":
		return "format"
	case "cooperative_matrix_operands":
		return "matrix_operands"
	}
	switch {
	case op == spec.OpFunctionCall && o.Name == "function":
		return "callee"
	case op == spec.OpCooperativeMatrixLengthKHR:
		return "cooperative_matrix_type"
	case o.Name == "memory_layout" && (op == spec.OpCooperativeMatrixLoadKHR || op == spec.OpCooperativeMatrixStoreKHR):
		return "matrix_layout"
	}
	return o.Name
}

// OpName returns the name of the op for an instruction: spirv.FAdd, spirv.EXT.AtomicFAdd, spirv.GL.Sqrt.
func OpName(set *spec.ExtSet, inst *spec.Inst) string {
	if set != nil {
		return "spirv." + setPrefix(set.Name) + "." + inst.Name
	}
	if inst.Code != uint32(spec.OpGroupNonUniformRotateKHR) {
		for _, vendor := range [...]string{"KHR", "EXT", "NV", "INTEL", "ALTERA", "AMD", "AMDX", "ARM", "QCOM", "VALVE"} {
			if base, ok := strings.CutSuffix(inst.Name, vendor); ok {
				return "spirv." + vendor + "." + base
			}
		}
	}
	return "spirv." + inst.Name
}

func setPrefix(set string) string {
	switch set {
	case "GLSL.std.450":
		return "GL"
	case "OpenCL.std":
		return "CL"
	}
	set = strings.TrimPrefix(set, "NonSemantic.")
	return strings.ReplaceAll(strings.TrimRight(set, ".0123456789"), ".", "")
}

// Snake turns "NonWritable" and "FPRoundingMode" into "non_writable" and "fp_rounding_mode".
func Snake(name string) string {
	isUpper := func(i int) bool { return i < len(name) && name[i] >= 'A' && name[i] <= 'Z' }
	var s []byte
	for i := range len(name) {
		if i > 0 && isUpper(i) && (!isUpper(i-1) || i+1 < len(name) && name[i+1] >= 'a') {
			s = append(s, '_')
		}
		s = append(s, name[i])
	}
	return strings.ToLower(string(s))
}

// DecorationAttr returns the attribute name of a decoration. Where an op uses that for an operand,
// the decoration's own name serves. A repeated decoration gets a suffix such as ".002".
func DecorationAttr(d spec.Decoration, repeat int, info *Info) string {
	name := Snake(d.String())
	if info != nil && info.Owns(name) {
		name = d.String()
	}
	if repeat > 1 {
		return fmt.Sprintf("%s.%03d", name, repeat)
	}
	return name
}

// ParseDecoration is the inverse of DecorationAttr.
func ParseDecoration(attr string) (spec.Decoration, bool) {
	switch attr { // the compiler's own, which spare it the table
	case "no_contraction":
		return spec.DecorationNoContraction, true
	case "binding":
		return spec.DecorationBinding, true
	case "descriptor_set":
		return spec.DecorationDescriptorSet, true
	case "built_in":
		return spec.DecorationBuiltIn, true
	}
	name, _, _ := strings.Cut(attr, ".")
	if name != "" && name[0] < 'a' {
		value, ok := spec.KindDecoration.Parse(name)
		return spec.Decoration(value), ok
	}
	d, ok := decorations()[name]
	return d, ok
}

var decorations = sync.OnceValue(func() map[string]spec.Decoration {
	byName := map[string]spec.Decoration{}
	for _, e := range spec.KindDecoration.Enumerants() {
		for _, name := range append([]string{e.Name}, e.Aliases...) {
			byName[Snake(name)] = spec.Decoration(e.Value)
		}
	}
	return byName
})

// Typed pairs a constant with its type, for places where nothing else gives the type.
func Typed(value ir.Attr, t *ir.Type) ir.Attr {
	if _, own := Untyped(value); own == t {
		return value
	}
	return ir.Dict(ir.NamedAttr{Name: "type", Value: t}, ir.NamedAttr{Name: "value", Value: value})
}

// Untyped is the inverse of Typed. The type is nil for an attribute that has none.
func Untyped(a ir.Attr) (ir.Attr, *ir.Type) {
	switch a := a.(type) {
	case ir.ScalarAttr:
		return a, a.Type
	case *ir.DenseAttr:
		return a, a.Type
	case *ir.DictAttr:
		t, _ := a.Get("type").(*ir.Type)
		return a.Get("value"), t
	}
	return a, nil
}
