// Gen writes vk_gen.go from the Vulkan registry, whose path is its argument.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen vk.xml")
	}
	r, err := readRegistry(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	source, err := format.Source(generate(r))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("vk_gen.go", source, 0o644); err != nil {
		log.Fatal(err)
	}
}

type generator struct {
	out     bytes.Buffer
	types   map[string]typeDef
	values  map[string]string
	structs map[string]bool // those that are needed
}

func (g *generator) printf(format string, args ...any) {
	g.out.Write(fmt.Appendf(nil, format, args...))
}

func generate(r *registry) []byte {
	g := &generator{types: map[string]typeDef{}, values: r.values(), structs: map[string]bool{}}
	for _, t := range r.Types {
		g.types[t.NameAttr+t.Name] = t
	}
	g.printf("// Code generated from vk.xml by ./gen. DO NOT EDIT.\n\npackage vk\n\n")
	g.printf("import (\n\"unsafe\"\n\n\"github.com/ebitengine/purego\"\n)\n\n")
	g.printf("const (\n")
	for _, name := range constants {
		g.printf("%s = %s\n", camel(name), g.value("VK_"+name))
	}
	g.printf(")\n\n")
	g.commandTable()
	for _, name := range commands {
		at := slices.IndexFunc(r.Commands, func(c command) bool { return c.Proto.Name == "vk"+name })
		if at < 0 {
			log.Fatalf("the registry has no command vk%s", name)
		}
		g.command(name, r.Commands[at])
	}
	for _, name := range chained {
		g.baseType("Vk" + name)
	}
	for _, name := range slices.Sorted(maps.Keys(g.structs)) {
		g.structure(name)
	}
	return g.out.Bytes()
}

func (g *generator) value(name string) string {
	if g.values[name] == "" {
		log.Fatalf("the registry has no value for %s", name)
	}
	return g.values[name]
}

func camel(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(strings.TrimPrefix(name, "VK_"), "_") {
		b.WriteString(word[:1] + strings.ToLower(word[1:]))
	}
	return b.String()
}

func (g *generator) commandTable() {
	g.printf("// Commands holds the addresses of the functions of one instance.\ntype Commands struct {\n")
	for _, name := range commands {
		g.printf("vk%s uintptr\n", name)
	}
	g.printf("}\n\nfunc (c *Commands) load(address func(name string) uintptr) {\n")
	for _, name := range commands {
		g.printf("c.vk%s = address(\"vk%[1]s\")\n", name)
	}
	g.printf("}\n\n")
}

// command writes a wrapper. Pointers become uintptr only in the arguments of SyscallN, which keeps
// what they point to alive and off the stack.
func (g *generator) command(name string, c command) {
	var params, args []string
	for _, p := range forVulkan(c.Params) {
		goType := g.goType(p)
		if token.IsKeyword(p.Name) {
			p.Name += "_"
		}
		params = append(params, p.Name+" "+goType)
		if strings.HasPrefix(goType, "*") {
			args = append(args, "uintptr(unsafe.Pointer("+p.Name+"))")
		} else {
			args = append(args, "uintptr("+p.Name+")")
		}
	}
	call := fmt.Sprintf("purego.SyscallN(c.vk%s, %s)", name, strings.Join(args, ", "))
	g.printf("func (c *Commands) %s(%s) ", name, strings.Join(params, ", "))
	switch c.Proto.Type {
	case "void":
		g.printf("{\n%s\n}\n\n", call)
	case "VkDeviceAddress":
		g.printf("uint64 {\nr, _, _ := %s\nreturn uint64(r)\n}\n\n", call)
	default:
		g.printf("error {\nr, _, _ := %s\nreturn check(\"vk%s\", r)\n}\n\n", call, name)
	}
}

func forVulkan(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.API == "vulkansc" })
}

func (g *generator) structure(name string) {
	members := forVulkan(g.types[name].Members)
	if sType := members[0].Values; sType != "" {
		g.printf("const Type%s = %s\n\n", name[2:], g.value(sType))
	}
	g.printf("type %s struct {\n", name[2:])
	for _, m := range members {
		g.printf("%s %s\n", strings.ToUpper(m.Name[:1])+m.Name[1:], g.goType(m))
	}
	g.printf("}\n\n")
}

func (g *generator) goType(f field) string {
	stars, base := strings.Count(f.Text, "*"), "unsafe.Pointer"
	if f.Type == "void" || slices.Contains(opaque, f.Type) {
		stars--
	} else {
		base = g.baseType(f.Type)
	}
	base = strings.Repeat("*", stars) + base
	if f.Length != "" {
		return "[" + g.value(f.Length) + "]" + base
	}
	if at := strings.Index(f.Text, "["); at >= 0 {
		return strings.TrimSpace(f.Text[at:]) + base
	}
	return base
}

var scalars = map[string]string{
	"char": "byte", "uint8_t": "byte", "int32_t": "int32", "uint32_t": "uint32", "uint64_t": "uint64",
	"float": "float32", "size_t": "uintptr", "VkBool32": "Bool", "VkDeviceSize": "uint64",
}

// baseType names the Go type of a C type, and notes the structs that it needs.
func (g *generator) baseType(name string) string {
	if goType, ok := scalars[name]; ok {
		return goType
	}
	switch t := g.types[name]; t.Category {
	case "enum", "bitmask":
		return "uint32"
	case "handle":
		return "Handle"
	case "funcpointer":
		return "uintptr"
	case "struct":
		if !g.structs[name] {
			g.structs[name] = true
			for _, m := range t.Members {
				g.goType(m)
			}
		}
		return name[2:]
	}
	log.Fatalf("no Go type for %s", name)
	return ""
}
