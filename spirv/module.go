package spirv

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Module is spirv.module @name Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {...}.
var Module = ir.Define(ir.OpDef{
	Name: "spirv.module", Regions: 1, Traits: ir.NoTerminator | ir.SingleBlock | ir.Isolated | ir.SymbolTable,
	Props: moduleProps,
	Parse: func(p *ir.Parser, op *ir.Op) {
		if p.Peek("@") {
			parseSymbol(p, op)
		}
		op.SetAttr("addressing_model", parseEnum(p, spec.KindAddressingModel))
		op.SetAttr("memory_model", parseEnum(p, spec.KindMemoryModel))
		if p.Accept("requires") {
			op.SetAttr("vce_triple", p.Attr())
		}
		p.KeywordAttrs(op)
		p.Region(op, []ir.Param{})
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.Attr("sym_name") != nil {
			p.Printf(" %v", symbolOf(op))
		}
		p.Printf(" %s %s", bare(op.Attr("addressing_model"), nil), bare(op.Attr("memory_model"), nil))
		if vce := op.Attr("vce_triple"); vce != nil {
			p.Printf(" requires %v", vce)
		}
		p.KeywordAttrs(op, moduleProps...)
		p.Region(op.Region(0), ir.HideArgs)
	},
	Check: checkModule,
})

var moduleProps = []string{"addressing_model", "memory_model", "sym_name", "vce_triple"}

func atModuleLevel(op *ir.Op) bool { return op.Parent() != nil && op.Parent().Name() == "spirv.module" }

func checkModule(module *ir.Op) error {
	if vce := module.Attr("vce_triple"); vce != nil {
		if _, err := spvop.ParseVCE(vce); err != nil {
			return err
		}
	}
	return errors.Join(needs[ir.DialectAttr](module, "addressing_model"), needs[ir.DialectAttr](module, "memory_model"))
}

// needs checks that op has attributes of type T with these names.
func needs[T ir.Attr](op *ir.Op, names ...string) error {
	for _, name := range names {
		if _, ok := op.Attr(name).(T); !ok {
			return fmt.Errorf("needs a valid attribute %s", name)
		}
	}
	return nil
}

func checkTypedSymbol(op *ir.Op) error {
	return errors.Join(needs[ir.StringAttr](op, "sym_name"), needs[*ir.Type](op, "type"))
}

func parseSymbol(p *ir.Parser, op *ir.Op) { op.SetAttr("sym_name", ir.StringAttr(p.SymbolName())) }

func parseTypeAttr(p *ir.Parser, op *ir.Op) {
	p.Expect(":")
	op.SetAttr("type", p.Type())
}

// Func is spirv.func @name(%x: f32) -> f32 "None" {...}. A declaration has an empty region.
var Func = ir.Define(ir.OpDef{
	Name: "spirv.func", Regions: 1, Traits: ir.Isolated, Parse: parseFunc, Print: printFunc,
	Props: []string{"sym_name", "function_type", "function_control", "arg_attrs", "linkage_attributes"},
	Check: func(op *ir.Op) error {
		t, _ := op.Attr("function_type").(*ir.Type)
		if t == nil || !t.IsFunc() || len(t.Outputs()) > 1 {
			return errors.New("needs a function type with at most one result")
		}
		if body := op.Body(0); body != nil && !slices.Equal(ir.TypesOf(body.Args()), t.Inputs()) {
			return errors.New("has an entry block whose arguments are not those of its type")
		}
		return errors.Join(needs[ir.StringAttr](op, "sym_name"), needs[ir.DialectAttr](op, "function_control"))
	},
})

func parseFunc(p *ir.Parser, op *ir.Op) {
	parseSymbol(p, op)
	params := []ir.Param{}
	var inputs, outputs []*ir.Type
	var attrs []ir.Attr
	p.List("(", ")", func() {
		if p.Peek("%") {
			params = append(params, p.Param())
			inputs = append(inputs, params[len(params)-1].Type)
		} else {
			inputs = append(inputs, p.Type())
		}
		if attrs = append(attrs, ir.Dict()); p.Peek("{") {
			attrs[len(attrs)-1] = p.Attr()
		}
		p.SkipLoc()
	})
	if slices.ContainsFunc(attrs, func(a ir.Attr) bool { return a != ir.Dict() }) {
		op.SetAttr("arg_attrs", ir.List(attrs...))
	}
	if p.Accept("->") {
		outputs = p.ResultTypes()
	}
	op.SetAttr("function_type", ir.FuncType(inputs, outputs)).SetAttr("function_control", parseEnum(p, spec.KindFunctionControl))
	p.KeywordAttrs(op)
	if p.Peek("{") {
		p.Region(op, params)
	} else {
		op.AddRegion()
	}
}

func printFunc(p *ir.Printer, op *ir.Op) {
	t, body := op.Attr("function_type").(*ir.Type), op.Body(0)
	attrs := ir.Elems(op.Attr("arg_attrs"))
	p.Printf(" %v(", symbolOf(op))
	for i, input := range t.Inputs() {
		if i > 0 {
			p.Printf(", ")
		}
		if body != nil {
			p.Printf("%v: ", body.Arg(i))
		}
		p.Printf("%v", input)
		if i < len(attrs) && attrs[i] != ir.Dict() {
			p.Printf(" %v", attrs[i])
		}
	}
	p.Printf(")")
	p.ResultTypes(t.Outputs())
	p.Printf(" %q", bare(op.Attr("function_control"), nil))
	p.KeywordAttrs(op, "sym_name", "function_type", "function_control", "arg_attrs")
	if body != nil {
		p.Region(op.Region(0), ir.HideArgs)
	}
}

// GlobalVariable is spirv.GlobalVariable @name initializer(@c) bind(0, 1) built_in("X") : !spirv.ptr<...>.
var GlobalVariable = ir.Define(ir.OpDef{
	Name: "spirv.GlobalVariable", Check: checkTypedSymbol,
	Props: []string{"sym_name", "type", "initializer", "location", "binding", "descriptor_set", "built_in", "linkage_attributes"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		parseSymbol(p, op)
		if p.Accept("initializer") {
			op.SetAttr("initializer", parenthesized(p))
		}
		if p.Accept("bind") {
			p.Expect("(")
			op.SetAttr("descriptor_set", p.ScalarOf(ir.I32))
			p.Expect(",")
			op.SetAttr("binding", p.ScalarOf(ir.I32))
			p.Expect(")")
		}
		if p.Accept("built_in") {
			op.SetAttr("built_in", parenthesized(p))
		}
		p.Attrs(op)
		parseTypeAttr(p, op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		shown := []string{"sym_name", "type", "initializer", "built_in"}
		p.Printf(" %v", symbolOf(op))
		if a := op.Attr("initializer"); a != nil {
			p.Printf(" initializer(%v)", a)
		}
		if op.Attr("descriptor_set") != nil && op.Attr("binding") != nil {
			p.Printf(" bind(%d, %d)", op.IntAttr("descriptor_set"), op.IntAttr("binding"))
			shown = append(shown, "descriptor_set", "binding")
		}
		if a := op.Attr("built_in"); a != nil {
			p.Printf(" built_in(%v)", a)
		}
		p.Attrs(op, shown...)
		p.Printf(" : %v", op.Attr("type"))
	},
})

// SpecConstant is spirv.SpecConstant @name spec_id(0) = 3 : i32.
var SpecConstant = ir.Define(ir.OpDef{
	Name: "spirv.SpecConstant", Props: []string{"sym_name", "default_value"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		parseSymbol(p, op)
		if p.Accept("spec_id") {
			op.SetAttr("spec_id", parenthesized(p))
		}
		p.Expect("=")
		op.SetAttr("default_value", p.Attr())
	},
	Fits: func(op *ir.Op) bool { return onlyAttrs(op, "sym_name", "default_value", "spec_id") },
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", symbolOf(op))
		if op.Attr("spec_id") != nil {
			p.Printf(" spec_id(%d)", op.IntAttr("spec_id"))
		}
		p.Printf(" = %v", op.Attr("default_value"))
	},
	Check: func(op *ir.Op) error {
		return errors.Join(needs[ir.StringAttr](op, "sym_name"), needs[ir.Attr](op, "default_value"))
	},
})

// SpecConstantComposite is spirv.SpecConstantComposite @name (@x, 1 : i32) : vector<2xi32>.
var SpecConstantComposite = ir.Define(ir.OpDef{
	Name: "spirv.SpecConstantComposite", Props: []string{"sym_name", "type", "constituents"}, Check: checkTypedSymbol,
	Parse: func(p *ir.Parser, op *ir.Op) {
		parseSymbol(p, op)
		var parts []ir.Attr
		p.List("(", ")", func() { parts = append(parts, p.Attr()) })
		parseTypeAttr(p, op.SetAttr("constituents", ir.List(parts...)))
	},
	Fits: func(op *ir.Op) bool { return onlyAttrs(op, op.Def.Props...) && op.Attr("constituents") != nil },
	Print: func(p *ir.Printer, op *ir.Op) {
		list := op.Attr("constituents").String()
		p.Printf(" %v (%s) : %v", symbolOf(op), list[1:len(list)-1], op.Attr("type"))
	},
})

// ForwardPointer defines the pointer type that !spirv.forward_ptr<@name, class> stands for, which
// lets a structure point to itself: spirv.mlir.forward_ptr @name : !spirv.ptr<...>.
var ForwardPointer = ir.Define(ir.OpDef{
	Name: "spirv.mlir.forward_ptr", Syntax: "{symbol sym_name} {attrs} : {attr type}", Check: checkTypedSymbol,
})

// GlobalConstant is a constant that needs an identity, for a decoration or a name, or that is too
// large to spell at each use: spirv.mlir.constant @name = 1 : i32 {relaxed_precision}.
var GlobalConstant = ir.Define(ir.OpDef{Name: "spirv.mlir.constant", Syntax: "{symbol sym_name} = {attr value} {attrs}"})

// EntryPoint is spirv.EntryPoint "GLCompute" @fn, @variable. The attribute name overrides the function's.
var EntryPoint = ir.Define(ir.OpDef{
	Name: "spirv.EntryPoint", Props: []string{"execution_model", "fn", "interface"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.SetAttr("execution_model", parseEnum(p, spec.KindExecutionModel)).SetAttr("fn", ir.SymbolAttr{Name: p.SymbolName()})
		var variables []ir.SymbolAttr
		for p.Accept(",") {
			variables = append(variables, ir.SymbolAttr{Name: p.SymbolName()})
		}
		op.SetAttr("interface", ir.List(variables...))
	},
	Fits: func(op *ir.Op) bool { return onlyAttrs(op, op.Def.Props...) },
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %q %v", bare(op.Attr("execution_model"), nil), op.Attr("fn"))
		for _, variable := range ir.Elems(op.Attr("interface")) {
			p.Printf(", %v", variable)
		}
	},
	Check: func(op *ir.Op) error {
		return errors.Join(needs[ir.DialectAttr](op, "execution_model"), needs[ir.SymbolAttr](op, "fn"))
	},
})

// ExecutionMode is spirv.ExecutionMode @fn "LocalSize", 8, 8, 1.
var ExecutionMode = ir.Define(ir.OpDef{
	Name: "spirv.ExecutionMode", Props: []string{"execution_mode", "fn", "values"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.SetAttr("fn", ir.SymbolAttr{Name: p.SymbolName()}).SetAttr("execution_mode", parseEnum(p, spec.KindExecutionMode))
		var values []ir.ScalarAttr
		for p.Accept(",") {
			values = append(values, p.ScalarOf(ir.I32))
		}
		op.SetAttr("values", ir.List(values...))
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v %q", op.Attr("fn"), bare(op.Attr("execution_mode"), nil))
		for _, v := range ir.Ints(op.Attr("values")) {
			p.Printf(", %d", v)
		}
	},
	Check: func(op *ir.Op) error {
		return errors.Join(needs[ir.DialectAttr](op, "execution_mode"), needs[ir.SymbolAttr](op, "fn"))
	},
})

// parseDeclaration reads the form of all other module-level instructions, whose operands are
// attributes: spirv.SpecConstantOp @name ["IAdd", @n, 1 : i32] {attrs} : i32.
func parseDeclaration(p *ir.Parser, op *ir.Op) {
	if p.Peek("@") {
		parseSymbol(p, op)
	}
	if !p.Peek("[") {
		p.Failf("expected the operands of a module-level instruction, in brackets")
	}
	op.SetAttr(spvop.Arguments, p.Attr())
	p.Attrs(op)
	if p.Peek(":") {
		parseTypeAttr(p, op)
	}
}

func printDeclaration(p *ir.Printer, op *ir.Op) {
	if op.Attr("sym_name") != nil {
		p.Printf(" %v", symbolOf(op))
	}
	p.Printf(" %v", op.Attr(spvop.Arguments))
	p.Attrs(op, "sym_name", spvop.Arguments, "type")
	if t := op.Attr("type"); t != nil {
		p.Printf(" : %v", t)
	}
}

// AddressOf gives the pointer to a global variable: spirv.mlir.addressof @name : !spirv.ptr<...>.
var AddressOf = reference("spirv.mlir.addressof", "variable")

// ReferenceOf gives the value of any other symbol, such as a specialization constant.
var ReferenceOf = reference("spirv.mlir.referenceof", "spec_const")

func reference(name, attr string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name: name, Results: "result:any", Traits: ir.NoEffects, Props: []string{attr},
		Parse: func(p *ir.Parser, op *ir.Op) {
			if p.Peek("@") {
				op.SetAttr(attr, ir.SymbolAttr{Name: p.SymbolName()})
			} else {
				op.SetAttr(attr, p.Type()) // an extended instruction may take a type as an operand
			}
			p.Attrs(op)
			p.Expect(":")
			op.AddResults(p.Type())
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Printf(" %v", op.Attr(attr))
			p.Attrs(op, attr)
			p.Printf(" : %v", op.Result(0).Type())
		},
		Check: func(op *ir.Op) error { return needs[ir.Attr](op, attr) },
	})
}

// Constant is spirv.Constant 1 : i32. Its value may also be dense, #spirv.null, or a list of
// values, symbols and #spirv.undef.
var Constant = ir.Define(ir.OpDef{
	Name: "spirv.Constant", Results: "result:any", Traits: ir.NoEffects | ir.ConstantLike, Props: []string{"value"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		value := p.Attr()
		_, t := spvop.Untyped(value)
		if t == nil || p.Peek(":") {
			p.Expect(":")
			t = p.Type()
		}
		op.SetAttr("value", value).AddResults(t)
	},
	Fits: func(op *ir.Op) bool { return onlyAttrs(op, "value") },
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Attr("value"))
		if _, t := spvop.Untyped(op.Attr("value")); t != op.Result(0).Type() {
			p.Printf(" : %v", op.Result(0).Type())
		}
	},
	Check: func(op *ir.Op) error { return needs[ir.Attr](op, "value") },
})

// SpecConstantOperation is upstream's form of OpSpecConstantOp inside a function:
// spirv.SpecConstantOperation wraps "spirv.IAdd"(%a, %b) : (i32, i32) -> i32.
var SpecConstantOperation = ir.Define(ir.OpDef{
	Name: "spirv.SpecConstantOperation", Results: "result:any", Regions: 1, Traits: ir.SingleBlock,
	Parse: func(p *ir.Parser, op *ir.Op) {
		p.Expect("wraps")
		b := ir.AtEnd(op.AddRegion().AddBlock(), p.Loc())
		name := p.Quoted()
		def := ir.LookupOp(name)
		if def == nil {
			panic(b.Loc.Errorf("unknown op '%s'", name))
		}
		inner := b.New(def, nil)
		p.Expect("(")
		refs := p.Refs()
		p.Expect(")")
		if p.Accept("<") {
			p.Attrs(inner)
			p.Expect(">")
		}
		p.Attrs(inner)
		p.Expect(":")
		t := p.FuncType()
		inner.AddArgs(p.ResolveAll(refs, t.Inputs())...)
		inner.AddResults(t.Outputs()...)
		b.New(yield, nil, inner.Results()...)
		op.AddResults(t.Outputs()...)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		inner := op.Body(0).First()
		p.Printf(" wraps %q(%v)", inner.Name(), inner.Args())
		p.Attrs(inner)
		p.Printf(" : %v", ir.FuncType(ir.TypesOf(inner.Args()), ir.TypesOf(inner.Results())))
	},
	Check: func(op *ir.Op) error {
		if body := op.Body(0); body == nil || !body.First().Next().Is(yield) || body.First().NumResults() != 1 {
			return errors.New("must wrap one op with one result")
		}
		return nil
	},
})

var yield = ir.Define(ir.OpDef{Name: "spirv.mlir.yield", Operands: "value:any", Traits: ir.Terminator, Syntax: "{value} : {type value}"})
