// Package gpu defines the ops of MLIR's gpu dialect: kernels, their launches, and what runs inside them.
package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Attributes of the dialect.
const (
	// ContainerModule marks the builtin.module that holds gpu.module ops and launches their kernels.
	ContainerModule = "gpu.container_module"
	// KernelAttr marks a gpu.func that can be launched.
	KernelAttr = "gpu.kernel"
	// KnownBlockSize and KnownGridSize are arrays of three i32 that every launch of a gpu.func must match.
	KnownBlockSize = "known_block_size"
	KnownGridSize  = "known_grid_size"

	workgroupCount = "workgroup_attributions"
)

// WorkgroupSpace is the memory space of what the invocations of a workgroup share.
var WorkgroupSpace ir.Attr = ir.DialectAttr{Name: "gpu.address_space", Body: "workgroup"}

// IsShared reports whether the memref type t is in workgroup memory, which other dialects spell 3 or Workgroup.
func IsShared(t *ir.Type) bool {
	if number, ok := t.Space().(ir.ScalarAttr); ok {
		return number.Int() == 3
	}
	named, _ := t.Space().(ir.DialectAttr)
	return strings.EqualFold(named.Body, "workgroup")
}

func init() { ir.DefineDialect("gpu", ir.Dialect{Type: parseType}) }

// Module is gpu.module, which holds kernels.
var Module = ir.Define(ir.OpDef{
	Name:    "gpu.module",
	Regions: 1,
	Traits:  ir.NoTerminator | ir.SingleBlock | ir.Isolated | ir.SymbolTable,
	Syntax:  "{symbol sym_name}{?} <{attr offloadingHandler}>{/}{?} [{targets}]{/} {attributes} {contents}",
	Fields: map[string]ir.Field{
		"targets": {
			Attrs: []string{"targets"},
			Parse: func(p *ir.Parser, op *ir.Op) {
				targets := []ir.Attr{p.Attr()}
				for p.Accept(",") {
					targets = append(targets, p.Attr())
				}
				op.SetAttr("targets", ir.List(targets...))
			},
			Print: func(p *ir.Printer, op *ir.Op) {
				text := op.Attr("targets").String()
				p.Printf("%s", text[1:len(text)-1])
			},
		},
		"contents": {
			Parse: func(p *ir.Parser, op *ir.Op) { p.Region(op, []ir.Param{}) },
			Print: func(p *ir.Printer, op *ir.Op) { p.Region(op.Region(0), ir.HideArgs) },
		},
	},
})

// paramAttrs names the attributes of a gpu.func's arguments, workgroup attributions and private attributions.
var paramAttrs = [3]string{"arg_attrs", "workgroup_attrib_attrs", "private_attrib_attrs"}

var attributionKeywords = [2]string{"workgroup", "private"}

// Func is gpu.func. Its entry block takes the arguments, then the workgroup and the private buffers.
var Func = ir.Define(ir.OpDef{
	Name:    "gpu.func",
	Regions: 1,
	Traits:  ir.Isolated,
	Props:   append([]string{"function_type", "res_attrs", KnownBlockSize, KnownGridSize}, paramAttrs[:]...),
	Parse:   parseFunc,
	Print:   printFunc,
	Check:   checkFunc,
})

// Return is gpu.return, which ends a gpu.func.
var Return = ir.Define(ir.OpDef{
	Name:     "gpu.return",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs}{?} {operands} : {type operands}{/}",
	Check: func(op *ir.Op) error {
		if !op.Parent().Is(Func) {
			return errors.New("must be directly in a gpu.func")
		}
		if want := FuncType(op.Parent()).Outputs(); !slices.Equal(want, ir.TypesOf(op.Args())) {
			return fmt.Errorf("must return %v", want)
		}
		return nil
	},
})

// NewModule creates an empty gpu.module, and marks the module around it as its container.
func NewModule(b *ir.Builder, name string) *ir.Op {
	op := b.New(Module, nil).SetAttr("sym_name", ir.StringAttr(name))
	op.AddRegion().AddBlock()
	op.Parent().SetAttr(ContainerModule, ir.UnitAttr{})
	return op
}

// NewFunc creates a kernel with an empty entry block, which the caller ends with a [Return].
func NewFunc(b *ir.Builder, name string, args []*ir.Type) *ir.Op {
	op := b.New(Func, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("function_type", ir.FuncType(args, nil))
	op.SetAttr(KernelAttr, ir.UnitAttr{}).SetAttr(workgroupCount, ir.IntAttr(ir.I64, 0))
	op.AddRegion().AddBlock(args...)
	return op
}

// FuncType returns the type of a gpu.func, which leaves out its buffers.
func FuncType(op *ir.Op) *ir.Type { return op.Attr("function_type").(*ir.Type) }

// Params cuts the entry block's arguments of a gpu.func or gpu.launch in three.
// The args of a launch are x, y and z of the block id, thread id, grid size and block size.
func Params(op *ir.Op) (args, workgroup, private []*ir.Value) {
	n := launchArgs
	if op.Name() == "gpu.func" {
		n = len(FuncType(op).Inputs())
	}
	all, m := op.Body(0).Args(), n+int(op.IntAttr(workgroupCount))
	return all[:n:n], all[n:m:m], all[m:]
}

// KnownSizes returns the three sizes in the attribute [KnownBlockSize] or [KnownGridSize] of a gpu.func, or nil.
func KnownSizes(op *ir.Op, name string) []int64 {
	if sizes := ir.Ints(op.Attr(name)); len(sizes) == 3 {
		return sizes
	}
	if sizes := ir.Ints(op.Attr("gpu." + name)); len(sizes) == 3 {
		return sizes
	}
	return nil
}

// parseParams reads (%a: t {attrs}, ...), and keeps the dictionaries in the attribute called name.
func parseParams(p *ir.Parser, op *ir.Op, name string) (params []ir.Param) {
	var dicts []ir.Attr
	p.List("(", ")", func() {
		params, dicts = append(params, p.Param()), append(dicts, ir.Dict())
		if p.Peek("{") {
			dicts[len(dicts)-1] = p.Attr()
		}
		p.SkipLoc()
	})
	if slices.ContainsFunc(dicts, func(a ir.Attr) bool { return a != ir.Dict() }) {
		op.SetAttr(name, ir.List(dicts...))
	}
	return params
}

func printParams(p *ir.Printer, op *ir.Op, name string, params []*ir.Value) {
	dicts, _ := op.Attr(name).(*ir.ListAttr)
	p.Printf("(")
	for i, v := range params {
		if i > 0 {
			p.Printf(", ")
		}
		p.Printf("%v: %v", v, v.Type())
		if dicts != nil && i < len(dicts.Elems) && dicts.Elems[i] != ir.Dict() {
			p.Printf(" %v", dicts.Elems[i])
		}
	}
	p.Printf(")")
}

func parseAttributions(p *ir.Parser, op *ir.Op) []ir.Param {
	var buffers [2][]ir.Param
	for i, keyword := range attributionKeywords {
		if p.Accept(keyword) {
			buffers[i] = parseParams(p, op, paramAttrs[1+i])
		}
	}
	op.SetAttr(workgroupCount, ir.IntAttr(ir.I64, int64(len(buffers[0]))))
	return slices.Concat(buffers[:]...)
}

func printAttributions(p *ir.Printer, op *ir.Op) {
	_, workgroup, private := Params(op)
	for i, buffers := range [][]*ir.Value{workgroup, private} {
		if len(buffers) > 0 {
			p.Printf(" %s", attributionKeywords[i])
			printParams(p, op, paramAttrs[1+i], buffers)
		}
	}
}

func parseFunc(p *ir.Parser, op *ir.Op) {
	op.SetAttr("sym_name", ir.StringAttr(p.SymbolName()))
	params := parseParams(p, op, paramAttrs[0])
	var ins, outs []*ir.Type
	for _, param := range params {
		ins = append(ins, param.Type)
	}
	if p.Accept("->") {
		outs = p.ResultTypes()
	}
	op.SetAttr("function_type", ir.FuncType(ins, outs))
	params = append(params, parseAttributions(p, op)...)
	if p.Accept("kernel") {
		op.SetAttr(KernelAttr, ir.UnitAttr{})
	}
	p.KeywordAttrs(op)
	p.Region(op, params)
}

func printFunc(p *ir.Printer, op *ir.Op) {
	args, _, _ := Params(op)
	p.Printf(" %v", ir.SymbolAttr{Name: op.StringAttr("sym_name")})
	printParams(p, op, paramAttrs[0], args)
	p.ResultTypes(FuncType(op).Outputs())
	printAttributions(p, op)
	if op.Attr(KernelAttr) != nil {
		p.Printf(" kernel")
	}
	p.KeywordAttrs(op, append(paramAttrs[:], "sym_name", "function_type", KernelAttr, workgroupCount)...)
	p.Region(op.Region(0), ir.HideArgs)
}

func checkFunc(op *ir.Op) error {
	t, ok := op.Attr("function_type").(*ir.Type)
	switch {
	case !ok || !t.IsFunc() || op.StringAttr("sym_name") == "":
		return errors.New("needs a sym_name and a function_type")
	case !op.Parent().Is(Module):
		return errors.New("must be directly in a gpu.module")
	case op.Attr(KernelAttr) != nil && len(t.Outputs()) > 0:
		return errors.New("is a kernel, so it cannot return values")
	}
	for _, name := range []string{KnownBlockSize, KnownGridSize} {
		if op.Attr(name) != nil && len(ir.Ints(op.Attr(name))) != 3 {
			return fmt.Errorf("needs three sizes in %s", name)
		}
	}
	return checkParams(op, t.Inputs())
}

func checkParams(op *ir.Op, want []*ir.Type) error {
	body, shared := op.Body(0), op.IntAttr(workgroupCount)
	if body == nil || shared < 0 || int64(len(body.Args())-len(want)) < shared {
		return fmt.Errorf("needs a body with %d arguments, and one for each buffer", len(want))
	}
	args, workgroup, private := Params(op)
	if !slices.Equal(ir.TypesOf(args), want) {
		return fmt.Errorf("needs the arguments %v for its body, not %v", want, ir.TypesOf(args))
	}
	for i, buffers := range [][]*ir.Value{workgroup, private} {
		for _, t := range ir.TypesOf(buffers) {
			space, named := t.Space().(ir.DialectAttr)
			if !t.IsMemRef() || named && space.Name == "gpu.address_space" && space.Body != attributionKeywords[i] {
				return fmt.Errorf("cannot have %v as a %s buffer", t, attributionKeywords[i])
			}
		}
	}
	return nil
}

// DeclaredSize returns the workgroup size that the attributes of kernel promise, or nil.
func DeclaredSize(kernel *ir.Op) []int64 {
	size := KnownSizes(kernel, KnownBlockSize)
	if abi := kernel.Attr("spirv.entry_point_abi"); size == nil && abi != nil {
		_, text, _ := strings.Cut(strings.ReplaceAll(abi.String(), " ", ""), "workgroup_size=")
		var x, y, z int64
		if _, err := fmt.Sscanf(text, "[%d,%d,%d]", &x, &y, &z); err == nil {
			size = []int64{x, y, z}
		}
	}
	return size
}
