// Package llvm defines the ops of MLIR's llvm dialect that spvgen writes. It does not read them.
package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Ptr is the type of all pointers.
var Ptr = ir.DialectType("!llvm.ptr", nil)

// Array returns the type of n elements.
func Array(elem *ir.Type, n int64) *ir.Type {
	return ir.DialectType(fmt.Sprintf("!llvm.array<%d x %v>", n, elem), nil)
}

// Struct returns the type of a structure.
func Struct(members ...*ir.Type) *ir.Type {
	names := make([]string, len(members))
	for i, t := range members {
		names[i] = t.String()
	}
	return ir.DialectType("!llvm.struct<("+strings.Join(names, ", ")+")>", nil)
}

func define(name, operands, syntax string, def ir.OpDef) *ir.OpDef {
	def.Name, def.Operands, def.Results, def.Syntax = "llvm."+name, operands, "result:any?", syntax
	def.Parse = func(_ *ir.Parser, op *ir.Op) {
		panic(op.Loc.Errorf("unknown or unsupported op '%s': spvgen writes the llvm dialect, but does not read it", op.Name()))
	}
	return ir.Define(def)
}

func plain(name, operands, syntax string, props ...string) *ir.OpDef {
	return define(name, operands, syntax, ir.OpDef{Props: props})
}

func family(names, operands, syntax string) map[string]*ir.OpDef {
	defs := map[string]*ir.OpDef{}
	for name := range strings.FieldsSeq(names) {
		defs[name] = plain(name, operands, syntax)
	}
	return defs
}

// The words for the values of enumerations, in order.
const (
	intPredicates   = "eq ne slt sle sgt sge ult ule ugt uge"
	floatPredicates = "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true"
	atomicKinds     = "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin"
)

func enum(words, word string) ir.Attr {
	return ir.IntAttr(ir.I64, int64(slices.Index(strings.Fields(words), word)))
}

func comparison(name, predicates string) *ir.OpDef {
	return plain(name, "x:any y:same(x)", `{enum predicate "`+strings.ReplaceAll(predicates, " ", `" "`)+`"} {x}, {y} : {type x}`)
}

var (
	binaries = family("add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem", "x:any y:same(x)", "{x}, {y} : {type x}")
	casts    = family("trunc zext sext fptrunc fpext sitofp uitofp bitcast inttoptr ptrtoint", "x:any", "{x} : {type x} to {type result}")
	fneg     = plain("fneg", "x:any", "{x} : {type x}")
	icmp     = comparison("icmp", intPredicates)
	fcmp     = comparison("fcmp", floatPredicates)
	choose   = plain("select", "c:any x:any y:same(x)", "{c}, {x}, {y} : {type c}, {type x}")

	constant  = plain("mlir.constant", "", "({attr value}) : {type result}")
	zero      = plain("mlir.zero", "", ": {type result}")
	addressOf = plain("mlir.addressof", "", "{attr global_name} : {type result}")

	extractElement = plain("extractelement", "v:vector i:any", "{v}[{i} : {type i}] : {type v}")
	insertElement  = plain("insertelement", "v:vector x:elem(v) i:any", "{x}, {v}[{i} : {type i}] : {type v}")
	extractValue   = plain("extractvalue", "v:any", "{v}{ints position} : {type v}")
	insertValue    = plain("insertvalue", "v:any x:any", "{x}, {v}{ints position} : {type v}")

	alloca = plain("alloca", "n:any", "{n} x {attr elem_type} {attrs} : {functype}", "alignment")
	load   = plain("load", "p:any", "{p}{?} atomic {enum ordering - - - - - - - seq_cst}{/} {attrs} : {type p} -> {type result}", "alignment")
	store  = plain("store", "x:any p:any", "{x}, {p} {attrs} : {type x}, {type p}", "alignment")
	offset = define("getelementptr", "p:any i:any", "", ir.OpDef{Props: []string{"elem_type", "rawConstantIndices", "noWrapFlags"}, Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v[%v] : (%v) -> %v, i8", op.Arg(0), op.Arg(1), ir.TypesOf(op.Args()), Ptr)
	}})
	atomicRMW = define("atomicrmw", "p:any x:any", "", ir.OpDef{Props: []string{"bin_op", "ordering"}, Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %s %v seq_cst : %v", strings.Fields(atomicKinds)[op.IntAttr("bin_op")], op.Args(), ir.TypesOf(op.Args()))
	}})
	cmpXchg = define("cmpxchg", "p:any old:any new:same(old)", "", ir.OpDef{Props: []string{"success_ordering", "failure_ordering"}, Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v seq_cst seq_cst : %v", op.Args(), ir.TypesOf(op.Args()[:2]))
	}})

	call      = plain("call", "args:any... bundles:any...", "{attr callee}({args}) : {functype}", "op_bundle_sizes")
	intrinsic = plain("call_intrinsic", "args:any... bundles:any...", "{attr intrin}({args}) : {functype}", "op_bundle_sizes")

	ends        = ir.OpDef{Traits: ir.Terminator}
	ret         = define("return", "x:any?", "{?}{x} : {type x}{/}", ends)
	unreachable = define("unreachable", "", "{attrs}", ends)
	branch      = define("br", "args:any...", "", ir.OpDef{Traits: ir.Terminator, Print: func(p *ir.Printer, op *ir.Op) {
		printEdge(p, op.Successors[0], op.Args())
	}})
	condBranch = define("cond_br", "c:i1 then:any... else:any...", "", ir.OpDef{Traits: ir.Terminator, Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v,", op.Arg(0))
		printEdge(p, op.Successors[0], op.Group("then"))
		p.Printf(",")
		printEdge(p, op.Successors[1], op.Group("else"))
	}})
)

func printEdge(p *ir.Printer, to *ir.Block, args []*ir.Value) {
	if p.Printf(" %v", to); len(args) > 0 {
		p.Printf("(%v : %v)", args, ir.TypesOf(args))
	}
}

var internal = ir.DialectAttr{Name: "llvm.linkage", Body: "internal"}

var function = define("func", "", "", ir.OpDef{
	Regions: 1, Traits: ir.Isolated, Props: []string{"sym_name", "function_type", "linkage", "arg_attrs", "unnamed_addr"},
	Print: func(p *ir.Printer, op *ir.Op) {
		if op.Attr("linkage") != nil {
			p.Printf(" internal")
		}
		p.Printf(" %v(", symbolOf(op))
		attrs, _ := op.Attr("arg_attrs").(*ir.ListAttr)
		for i, arg := range op.Body(0).Args() {
			if i > 0 {
				p.Printf(", ")
			}
			if p.Printf("%v: %v", arg, arg.Type()); attrs != nil {
				p.Printf(" %v", attrs.Elems[i])
			}
		}
		p.Printf(")")
		p.ResultTypes(resultsOf(op))
		p.KeywordAttrs(op, op.Def.Props...)
		p.Region(op.Region(0), ir.HideArgs)
	},
})

func symbolOf(op *ir.Op) ir.SymbolAttr { return ir.SymbolAttr{Name: op.StringAttr("sym_name")} }

func resultsOf(fn *ir.Op) []*ir.Type {
	results, _ := fn.Attr("function_type").(*ir.Type).Data().([]*ir.Type)
	return results
}

var global = define("mlir.global", "", "", ir.OpDef{
	Regions: 1, Props: []string{"sym_name", "global_type", "linkage", "thread_local_", "alignment", "unnamed_addr"},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" internal thread_local %v() {alignment = %v} : %v", symbolOf(op), op.Attr("alignment"), op.Attr("global_type"))
	},
})
