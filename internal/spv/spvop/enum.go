package spvop

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// upstreamNames lists by value, or by bit, the enumerants that upstream spells in its own way.
func upstreamNames(kind spec.Kind) []string {
	switch kind {
	case spec.KindMemorySemantics:
		return []string{"None"}
	case spec.KindDim:
		return []string{"Dim1D", "Dim2D", "Dim3D"}
	case spec.KindCooperativeMatrixLayout:
		return []string{"RowMajor", "ColumnMajor"}
	case spec.KindCooperativeMatrixUse:
		return []string{"MatrixA", "MatrixB", "MatrixAcc"}
	case spec.KindCooperativeMatrixOperands:
		return []string{"None", "ASigned", "BSigned", "CSigned", "ResultSigned", "AccSat"}
	}
	return nil
}

// enumText spells an enumerant or a mask as upstream does.
func enumText(kind spec.Kind, value uint32) string {
	text := kind.Format(value)
	for i, name := range upstreamNames(kind) {
		text = strings.Replace(text, kind.Enumerants()[i].Name, name, 1)
	}
	return text
}

// ParseEnum is the inverse of enumText.
func ParseEnum(kind spec.Kind, text string) (uint32, bool) {
	if names := upstreamNames(kind); names != nil {
		parts := strings.Split(text, "|")
		for i, part := range parts {
			if at := slices.Index(names, strings.TrimSpace(part)); at >= 0 {
				parts[i] = kind.Enumerants()[at].Name
			}
		}
		text = strings.Join(parts, "|")
	}
	return kind.Parse(text)
}

// EnumAttr returns an enumerant as an attribute, such as #spirv.scope<Workgroup>.
func EnumAttr(kind spec.Kind, value uint32) ir.DialectAttr {
	return ir.DialectAttr{Name: EnumName(kind), Body: enumText(kind, value)}
}

// EnumName returns the name of the attributes of an enumeration.
func EnumName(kind spec.Kind) string {
	switch kind {
	case spec.KindScope: // these four are common enough to spare the conversion
		return "spirv.scope"
	case spec.KindStorageClass:
		return "spirv.storage_class"
	case spec.KindSelectionControl:
		return "spirv.selection_control"
	case spec.KindLoopControl:
		return "spirv.loop_control"
	case spec.KindFPFastMathMode:
		return "spirv.fastmath_mode"
	case spec.KindCooperativeMatrixLayout:
		return "spirv.coop_matrix_layout_khr"
	case spec.KindCooperativeMatrixUse:
		return "spirv.coop_matrix_use_khr"
	case spec.KindCooperativeMatrixOperands:
		return "spirv.cooperative_matrix_operands_khr"
	}
	return "spirv." + Snake(kind.String())
}

// EnumValue reads an enumerant from an attribute made by EnumAttr, from its name or from its number.
func EnumValue(kind spec.Kind, a ir.Attr) (uint32, bool) {
	switch a := a.(type) {
	case ir.DialectAttr:
		return ParseEnum(kind, a.Body)
	case ir.StringAttr:
		return ParseEnum(kind, string(a))
	case ir.ScalarAttr:
		var room [4]*spec.Enumerant
		_, known := kind.Split(room[:0], uint32(a.Bits))
		return uint32(a.Bits), known && a.Type.IsInt()
	}
	return 0, false
}
