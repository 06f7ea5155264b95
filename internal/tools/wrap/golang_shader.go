package wrap

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/internal/device/abi"
)

// shader writes what an application needs to dispatch s through its own Vulkan.
func (g *goFile) shader(s *abi.Shader) {
	k := s.Kernel()
	g.line("// The interface of %sSPIRV, for an application that dispatches it itself.\n//", g.name)
	g.comment("\t", s.String())
	g.line("const (\n%sEntryPoint = %q\n%[1]sPushBytes = %[3]d", g.name, k.Name, s.PushBytes)
	if k.ParamBinding != nil {
		g.line("%sPushBinding = %d", g.name, *k.ParamBinding)
	}
	for _, b := range s.Buffers {
		g.line("%sSet%s, %[1]sBinding%[2]s = %d, %d", g.name, exported(b.Name), b.Set, b.Binding.Binding)
	}
	for _, scalar := range s.Passed(abi.Specialized) {
		g.line("%sSpecID%s = %d", g.name, exported(scalar.Name), scalar.At)
	}
	g.line(")\n")

	var params, args []string
	for way, name := range []string{abi.Pushed: "Push", abi.Specialized: "Spec"} {
		if g.structure(s, abi.Way(way), name) {
			params, args = append(params, strings.ToLower(name)+" "+g.name+name), append(args, strings.ToLower(name))
		}
	}
	if s.OwnGrid {
		params, args = append(params, "grid [3]uint32"), append(args, "grid")
	}
	g.line("// %sCheck returns the limit of the shader that these values break, or nil.\nfunc %[1]sCheck(%s) error {", g.name, strings.Join(params, ", "))
	c := g.coder(conditions(s))
	for _, limit := range s.Limits {
		g.use("errors")
		g.line("if !(%s) {\nreturn errors.New(%+q)\n}", c.expression(limit.Holds), limit.String())
	}
	g.line("return nil\n}\n")
	function := func(name, t, about string, formulas []*abi.Formula) {
		g.line("// %s%s returns %s.\nfunc %[1]s%[2]s(%[4]s) (out [%d]%s, err error) {", g.name, name, about, strings.Join(params, ", "), len(formulas), t)
		g.line("if err := %sCheck(%s); err != nil {\nreturn out, err\n}", g.name, strings.Join(args, ", "))
		c := g.coder(formulas)
		for i, f := range formulas {
			g.line("out[%d] = %s(%s)", i, t, c.expression(f))
		}
		g.line("return out, nil\n}\n")
	}
	if !s.OwnGrid {
		function("Grid", "uint32", "the numbers of workgroups to dispatch", s.Grid[:])
	}
	function("Bytes", "uint64", "the least range of each buffer: the arguments, then the results, then any scratch", byteSizes(s))
	g.line("func %sCeilDiv(x, y int64) int64 { return x/y + min(x%%y, 1) }\n", g.private)
	g.line("func %sSelect(first bool, x, y int64) int64 {\nif first {\nreturn x\n}\nreturn y\n}\n", g.private)
	g.line("// %sSPIRV is the module.\nvar %[1]sSPIRV = []uint32{", g.name)
	g.words("", s.Program.SPIRV)
	g.line("}\n")
}

// structure writes the type that holds the scalars that go one way, and reports whether there are any.
func (g *goFile) structure(s *abi.Shader, way abi.Way, name string) bool {
	scalars, offset := s.Passed(way), 0
	if len(scalars) == 0 {
		return false
	}
	g.use("structs")
	g.line("// %s%s has the layout of the %s constants.\ntype %[1]s%[2]s struct {\n_ structs.HostLayout",
		g.name, name, map[abi.Way]string{abi.Pushed: "push", abi.Specialized: "specialization"}[way])
	pad := func(to int) {
		if way == abi.Pushed && to > offset {
			g.line("_ uint32")
		}
	}
	for _, scalar := range scalars {
		pad(scalar.At)
		g.line("%s %s", exported(scalar.Name), g.goType(passedAs(scalar)))
		offset = scalar.At + passedAs(scalar).Size()
	}
	pad(s.PushBytes)
	g.line("}\n")
	return true
}

func (g *goFile) coder(all []*abi.Formula) *coder {
	return newCoder(&g.writer, g.form, "%[2]s := %[3]s", all)
}

func (g *goFile) form(f *abi.Formula) (_ abi.Form, alone bool) {
	switch f.Op {
	case abi.Truth:
		return abi.Form{Format: strconv.FormatBool(f.Value == 1)}, true
	case abi.Const:
		return abi.Form{Format: strconv.FormatInt(f.Value, 10)}, true
	case abi.Var:
		if f.Scalar.Way == abi.GridAxis {
			return abi.Form{Format: fmt.Sprintf("int64(grid[%d])", f.Scalar.At)}, true
		}
		return abi.Form{Format: "int64(" + map[abi.Way]string{abi.Pushed: "push.", abi.Specialized: "spec."}[f.Scalar.Way] + exported(f.Scalar.Name) + ")"}, true
	case abi.CeilDiv:
		return abi.Form{Format: g.private + "CeilDiv(%s, %s)"}, false
	case abi.Select:
		return abi.Form{Format: g.private + "Select(%s, %s, %s)"}, false
	case abi.Power:
		return abi.Form{Format: "(int64(1) << (%s))"}, false
	}
	return abi.Infix[f.Op], false
}
