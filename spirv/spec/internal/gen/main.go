// Command gen writes the tables of package spec from the Khronos grammar files in a folder.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// extSets pairs each import name with its grammar file.
var extSets = [][2]string{
	{"GLSL.std.450", "glsl.std.450"},
	{"OpenCL.std", "opencl.std.100"},
	{"DebugInfo", "debuginfo"},
	{"OpenCL.DebugInfo.100", "opencl.debuginfo.100"},
	{"NonSemantic.Shader.DebugInfo.100", "nonsemantic.shader.debuginfo"},
	{"NonSemantic.ClspvReflection", "nonsemantic.clspvreflection"},
	{"NonSemantic.VkspReflection", "nonsemantic.vkspreflection"},
	{"NonSemantic.DebugPrintf", "nonsemantic.debugprintf"},
	{"NonSemantic.DebugBreak", "nonsemantic.debugbreak"},
	{"SPV_AMD_gcn_shader", "spv-amd-gcn-shader"},
	{"SPV_AMD_shader_ballot", "spv-amd-shader-ballot"},
	{"SPV_AMD_shader_explicit_vertex_parameter", "spv-amd-shader-explicit-vertex-parameter"},
	{"SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax"},
	{"TOSA.001000.1", "tosa.001000.1"},
	{"Arm.MotionEngine.100", "arm.motion-engine.100"},
}

// typed lists the enumerations that get a Go type and constants. Kind.Parse reaches the others.
var typed = strings.Fields(`AddressingModel BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel
	FunctionControl GroupOperation ImageFormat ImageOperands LoopControl MemoryAccess MemoryModel
	MemorySemantics Scope SelectionControl StorageClass`)

type grammar struct {
	Major        int `json:"major_version"`
	Minor        int `json:"minor_version"`
	Revision     int
	Instructions []instruction
	Kinds        []kind `json:"operand_kinds"`
}

type requirement struct {
	Version      string
	Capabilities []string
	Extensions   []string
}

type instruction struct {
	Opname, Class string
	Opcode        uint32
	Operands      []operand
	requirement
}

type operand struct{ Kind, Name, Quantifier string }

type kind struct {
	Category, Kind string
	Bases          []string
	Enumerants     []enumerant
}

type enumerant struct {
	Enumerant  string
	Aliases    []string
	Value      number
	Parameters []operand
	requirement
}

// number is written in the grammar as an integer or as a hexadecimal string.
type number uint32

func (n *number) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseUint(strings.Trim(string(text), `"`), 0, 32)
	*n = number(v)
	return err
}

type generator struct {
	bytes.Buffer
	core         grammar
	ext          []grammar
	kinds        map[string]bool
	capabilities map[string]number
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen SPIRV-Headers/include/spirv/unified1")
	}
	g := generator{core: load("spirv.core"), kinds: map[string]bool{}, capabilities: map[string]number{}}
	for _, set := range extSets {
		g.ext = append(g.ext, load("extinst."+set[1]))
	}
	for _, k := range g.core.Kinds {
		g.kinds[k.Kind] = true
		slices.SortStableFunc(k.Enumerants, func(a, b enumerant) int { return cmp.Compare(a.Value, b.Value) })
		if k.Kind != "Capability" {
			continue
		}
		for _, e := range k.Enumerants {
			for _, name := range append([]string{e.Enumerant}, e.Aliases...) {
				g.capabilities[name] = e.Value
			}
		}
	}
	g.file("names_gen.go", g.names)
	g.file("tables_gen.go", g.tables)
}

func load(name string) (g grammar) {
	text, err := os.ReadFile(filepath.Join(os.Args[1], name+".grammar.json"))
	if err == nil {
		err = json.Unmarshal(text, &g)
	}
	if err != nil {
		log.Fatal(err)
	}
	return g
}

func (g *generator) printf(format string, args ...any) {
	fmt.Fprintf(&g.Buffer, format, args...)
}

func (g *generator) file(name string, body func()) {
	g.Reset()
	g.printf("// Code generated from the Khronos SPIR-V %d.%d revision %d grammar. DO NOT EDIT.\n\npackage spec\n\n",
		g.core.Major, g.core.Minor, g.core.Revision)
	body()
	text, err := format.Source(g.Bytes())
	if err == nil {
		err = os.WriteFile(name, text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (g *generator) names() {
	g.printf("// The core opcodes.\nconst (\n")
	for _, inst := range g.core.Instructions {
		g.printf("%s Op = %d\n", inst.Opname, inst.Opcode)
	}
	g.printf(")\n\n// GL is an instruction of GLSL.std.450.\ntype GL uint32\n\n// The instructions of GLSL.std.450.\nconst (\n")
	for _, inst := range g.ext[0].Instructions {
		g.printf("GL%s GL = %d\n", inst.Opname, inst.Opcode)
	}
	g.printf(")\n\n// The kinds of operand.\nconst (\n")
	for i, k := range g.core.Kinds {
		g.printf("Kind%s Kind = %d\n", k.Kind, i)
	}
	g.printf(")\n")
	for _, k := range g.core.Kinds {
		if !slices.Contains(typed, k.Kind) {
			continue
		}
		g.printf(`
// %[1]s is the SPIR-V enumeration of that name.
type %[1]s uint32

// Kind returns Kind%[1]s.
func (%[1]s) Kind() Kind { return Kind%[1]s }

func (v %[1]s) String() string { return Kind%[1]s.Format(uint32(v)) }

// The values of %[1]s.
const (
`, k.Kind)
		for _, e := range k.Enumerants {
			g.printf("%[1]s%[2]s %[1]s = %[3]d\n", k.Kind, e.Enumerant, e.Value)
		}
		g.printf(")\n")
	}
}

func (g *generator) tables() {
	g.printf("var core = [...]Inst{\n")
	for _, inst := range g.core.Instructions {
		inst.Opname = strings.TrimPrefix(inst.Opname, "Op")
		g.instruction(inst)
	}
	g.printf("}\n\n// coreIndex holds, by opcode, the position in core plus one.\nvar coreIndex = [...]uint16{")
	for i, inst := range g.core.Instructions {
		if i%12 == 0 {
			g.printf("\n")
		}
		g.printf("%d: %d, ", inst.Opcode, i+1)
	}
	g.printf("\n}\n\nvar extSets = [...]ExtSet{\n")
	for i, set := range g.ext {
		g.printf("{Name: %q, Insts: []Inst{\n", extSets[i][0])
		for _, inst := range set.Instructions {
			g.instruction(inst)
		}
		g.printf("}},\n")
	}
	g.printf("}\n\nvar kinds = [...]kindInfo{\n")
	for _, k := range g.core.Kinds {
		g.kind(k)
	}
	g.printf("}\n")
}

func (g *generator) instruction(inst instruction) {
	g.printf("{Name: %q, Code: %d", inst.Opname, inst.Opcode)
	if inst.Class != "" {
		g.printf(", Class: %q", inst.Class)
	}
	operands := inst.Operands
	for _, lead := range [][2]string{{"IdResultType", "HasType"}, {"IdResult", "HasResult"}} {
		if len(operands) > 0 && operands[0].Kind == lead[0] {
			g.printf(", %s: true", lead[1])
			operands = operands[1:]
		}
	}
	g.operands("Operands", operands)
	g.requirement(inst.requirement)
	g.printf("},\n")
}

func (g *generator) kind(k kind) {
	g.printf("{name: %q, category: category%s", k.Kind, strings.Replace(k.Category, "Id", "ID", 1))
	var parts []operand
	for _, base := range k.Bases {
		parts = append(parts, operand{Kind: base})
	}
	g.operands("parts", parts)
	if len(k.Enumerants) > 0 {
		g.printf(", enumerants: []Enumerant{\n")
		for _, e := range k.Enumerants {
			g.printf("{Name: %q, Value: %d", e.Enumerant, e.Value)
			if len(e.Aliases) > 0 {
				g.printf(", Aliases: %#v", e.Aliases)
			}
			g.operands("Params", e.Parameters)
			g.requirement(e.requirement)
			g.printf("},\n")
		}
		g.printf("}")
	}
	g.printf("},\n")
}

func (g *generator) operands(field string, list []operand) {
	if len(list) == 0 {
		return
	}
	seen := map[string]int{}
	var items []string
	for _, o := range list {
		name := snake(cmp.Or(o.Name, o.Kind))
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprint("_", seen[name])
		}
		if !g.kinds[o.Kind] {
			// The debug sets' own enumerations, which conflict by name, are followed by literals only.
			o.Kind = "LiteralInteger"
		}
		items = append(items, fmt.Sprintf("{%q, Kind%s, %t, %t}", name, o.Kind, o.Quantifier == "?", o.Quantifier == "*"))
	}
	g.printf(", %s: []Operand{%s}", field, strings.Join(items, ", "))
}

func (g *generator) requirement(r requirement) {
	var fields []string
	if r.Version != "None" {
		fields = append(fields, "Version: V"+strings.Replace(cmp.Or(r.Version, "1.0"), ".", "_", 1))
	}
	if len(r.Capabilities) > 0 {
		var values []string
		for _, name := range r.Capabilities {
			values = append(values, fmt.Sprint(g.capabilities[name]))
		}
		fields = append(fields, "Capabilities: []Capability{"+strings.Join(values, ", ")+"}")
	}
	if len(r.Extensions) > 0 {
		fields = append(fields, fmt.Sprintf("Extensions: %#v", r.Extensions))
	}
	g.printf(", Requirement: Requirement{%s}", strings.Join(fields, ", "))
}

var (
	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	nonWord   = regexp.MustCompile(`[^a-z0-9]+`)
)

// snake turns "Sampled Image" and "ImageOperands" into "sampled_image" and "image_operands".
func snake(name string) string {
	name, _, _ = strings.Cut(name, ",")
	name = strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
	return strings.Trim(nonWord.ReplaceAllString(name, "_"), "_")
}
