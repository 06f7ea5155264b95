package toolbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

func scriptTools() []tool {
	return []tool{
		{name: "transform-preload-library", help: "read named sequences for transform-interpreter", run: preload, options: []option{
			{"transform-library-paths", text, "", "files, or folders of .mlir files, separated by commas"}}},
		{name: "transform-interpreter", help: "apply the module's transform script, and leave it there", run: interpret, options: []option{
			{"entry-point", text, transform.Main, "the named sequence to start at"},
			{"debug-payload-root-tag", text, "", "apply it to the op whose transform.target_tag is this"},
			ignored("disable-expensive-checks", flag)}},
		{name: "test-transform-dialect-erase-schedule", help: "remove the module's transform script", run: simple(transform.Erase)},
	}
}

// ReadScripts parses files of named sequences. A folder stands for the .mlir files in it.
func ReadScripts(paths ...string) (scripts []*ir.Op, err error) {
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, e := range entries {
				if filepath.Ext(e.Name()) == ".mlir" {
					files = append(files, filepath.Join(path, e.Name()))
				}
			}
		}
		for _, file := range files {
			source, err := infile.Read(file, infile.MaxSmall)
			if err != nil {
				return nil, err
			}
			script, err := ir.Parse(file, source)
			if err != nil {
				return nil, err
			}
			scripts = append(scripts, script)
		}
	}
	return scripts, nil
}

func preload(c *pass.Context, _ *ir.Op, s settings) error {
	scripts, err := ReadScripts(strings.FieldsFunc(s["transform-library-paths"], func(r rune) bool { return r == ',' })...)
	c.Scripts = slices.Concat(c.Scripts, scripts)
	return err
}

func interpret(c *pass.Context, op *ir.Op, s settings) error {
	entries := transform.Entries(s["entry-point"], append([]*ir.Op{op}, c.Scripts...)...)
	if entries == nil {
		return op.Loc.Errorf("could not find a nested named sequence with name: %s", s["entry-point"])
	}
	if tag := s["debug-payload-root-tag"]; tag != "" {
		tagged := slices.DeleteFunc(slices.Collect(op.Walk()), func(op *ir.Op) bool { return op.StringAttr("transform.target_tag") != tag })
		if len(tagged) != 1 {
			return op.Loc.Errorf("needs one op with transform.target_tag = %q, not %d", tag, len(tagged))
		}
		op = tagged[0]
	}
	return transform.Run(c, op, entries...)
}

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.apply_registered_pass", Operands: "target:ops dynamic_options:params...", Results: "result:ops",
		Props: []string{"pass_name", "options"},
		Parse: parsePassCall,
		Print: printPassCall,
	},
	Consumes: "target",
	Each: func(c *transform.Call, target *ir.Op) error {
		var options []string
		for _, e := range passOptions(c.Op) {
			values := []ir.Attr{e.Value}
			if param := optionOperand(c.Op, e.Value); param != nil {
				values = c.Params(param)
			}
			options = append(options, e.Name+"={"+optionText(values)+"}")
		}
		s, err := newStep(c.Op.StringAttr("pass_name"), strings.Join(options, " "))
		if err != nil {
			return c.Abort(nil, "cannot be run: %v", err)
		}
		if err := c.Apart(target); err != nil {
			return err
		}
		c.AddOps(0, target)
		return quietly(c.Context, target, pass.Pass{Name: s.tool.name, Run: s.run})
	},
})

// operandOption is the attribute that stands for a parameter among the options of a pass.
const operandOption = "transform.param_operand"

func passOptions(op *ir.Op) []ir.NamedAttr {
	if options, ok := op.Attr("options").(*ir.DictAttr); ok {
		return options.Entries
	}
	return nil
}

// optionOperand returns the parameter that the value of an option stands for, or nil.
func optionOperand(op *ir.Op, value ir.Attr) *ir.Value {
	var i int
	if a, ok := value.(ir.DialectAttr); ok && a.Name == operandOption {
		if _, err := fmt.Sscanf(a.Body, "index=%d", &i); err == nil && i >= 0 && i < op.NumArgs()-1 {
			return op.Arg(1 + i)
		}
	}
	return nil
}

func optionText(values []ir.Attr) string {
	var texts []string
	for _, a := range values {
		text, _, _ := strings.Cut(a.String(), " : ")
		switch a := a.(type) {
		case ir.StringAttr:
			text = string(a)
		case *ir.ListAttr:
			text = optionText(a.Elems)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ",")
}

func parsePassCall(p *ir.Parser, op *ir.Op) {
	op.SetAttr("pass_name", ir.StringAttr(p.Quoted()))
	var params []ir.Ref
	if p.Accept("with") {
		p.Expect("options", "=")
		var options []ir.NamedAttr
		p.List("{", "}", func() {
			e := ir.NamedAttr{Name: p.Word()}
			if p.Expect("="); p.Peek("%") {
				e.Value, params = ir.DialectAttr{Name: operandOption, Body: fmt.Sprint("index=", len(params))}, append(params, p.Ref())
			} else {
				e.Value = p.Attr()
			}
			options = append(options, e)
		})
		op.SetAttr("options", ir.Dict(options...))
	}
	p.Expect("to")
	target := p.Ref()
	p.Attrs(op)
	op.AddArgs(transform.ParseSignature(p, op, append([]ir.Ref{target}, params...)...)...)
}

func printPassCall(p *ir.Printer, op *ir.Op) {
	p.Printf(" %v", op.Attr("pass_name"))
	types, separator := []*ir.Type{op.Arg(0).Type()}, " with options = {"
	for _, e := range passOptions(op) {
		if param := optionOperand(op, e.Value); param != nil {
			p.Printf("%s%v = %v", separator, ir.StringAttr(e.Name), param)
			types = append(types, param.Type())
		} else {
			p.Printf("%s%v = %v", separator, ir.StringAttr(e.Name), e.Value)
		}
		separator = ", "
	}
	if len(passOptions(op)) > 0 {
		p.Printf("}")
	}
	p.Printf(" to %v", op.Arg(0))
	p.Attrs(op, op.Def.Props...)
	p.Printf(" : %v", ir.FuncType(types, ir.TypesOf(op.Results())))
}
