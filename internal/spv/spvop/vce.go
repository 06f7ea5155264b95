package spvop

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// VCE is a module's version, capabilities and extensions.
type VCE struct {
	Version      spec.Version
	Capabilities []spec.Capability
	Extensions   []string
}

// Attr returns #spirv.vce<v1.0, [Shader], []>.
func (v VCE) Attr() ir.Attr {
	names := make([]string, len(v.Capabilities))
	for i, c := range v.Capabilities {
		if names[i] = c.String(); c == spec.CapabilityUniformAndStorageBuffer16BitAccess {
			names[i] = "StorageUniform16" // the alias that upstream knows
		}
	}
	extensions := make([]string, len(v.Extensions))
	for i, name := range v.Extensions {
		extensions[i] = ir.SymbolAttr{Name: name}.String()[1:] // quoted only if it has to be
	}
	body := fmt.Sprintf("v%v, [%s], [%s]", v.Version, strings.Join(names, ", "), strings.Join(extensions, ", "))
	return ir.DialectAttr{Name: "spirv.vce", Body: body}
}

// ParseVCE is the inverse of VCE.Attr.
func ParseVCE(a ir.Attr) (v VCE, err error) {
	attr, _ := a.(ir.DialectAttr)
	parts := strings.Split(attr.Body, "[")
	if attr.Name != "spirv.vce" || len(parts) != 3 {
		return v, fmt.Errorf("%v is not of the form #spirv.vce<version, [capabilities], [extensions]>", a)
	}
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,]"`, r) })
	}
	for version := spec.V1_0; version <= spec.V1_6; version += spec.V1_1 - spec.V1_0 {
		if strings.Join(words(parts[0]), "") == "v"+version.String() {
			v.Version = version
		}
	}
	if v.Version == 0 {
		return v, fmt.Errorf("the version in %v is not v1.0 to v1.6", a)
	}
	for _, name := range words(parts[1]) {
		c, ok := spec.KindCapability.Parse(name)
		if !ok {
			return v, fmt.Errorf("unknown capability %s", name)
		}
		v.Capabilities = append(v.Capabilities, spec.Capability(c))
	}
	v.Extensions = words(parts[2])
	return v, nil
}

// Linkage returns #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Export>>.
func Linkage(name string, linkage uint32) ir.Attr {
	body := fmt.Sprintf("linkage_name = %v, linkage_type = <%s>", ir.StringAttr(name), spec.KindLinkageType.Format(linkage))
	return ir.DialectAttr{Name: "spirv.linkage_attributes", Body: body}
}

// ParseLinkage returns the name and the type in an attribute made by Linkage, or nil.
func ParseLinkage(a ir.DialectAttr) []ir.Attr {
	first, last := strings.IndexByte(a.Body, '"'), strings.LastIndexByte(a.Body, '"')
	if first == last {
		return nil
	}
	// MLIR writes a byte as a backslash and two digits, where Go has an x between them.
	quoted := strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\n`, `\n`, `\t`, `\t`, `\`, `\x`).Replace(a.Body[first : last+1])
	name, err := strconv.Unquote(quoted)
	_, linkage, found := strings.Cut(a.Body[:first]+a.Body[last+1:], "<")
	if linkage, _, _ = strings.Cut(linkage, ">"); err != nil || !found {
		return nil
	}
	return []ir.Attr{ir.StringAttr(name), ir.StringAttr(strings.TrimSpace(linkage))}
}
