package acc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// boundsType is the type of [Bounds].
var boundsType = ir.DialectType("!acc.data_bounds_ty", nil)

var boundsParts = plain("lowerbound upperbound extent stride startIdx")

// Bounds is the part of one dimension that a clause names, counted from 0. A clause lists the innermost dimension first.
var Bounds = ir.Define(ir.OpDef{
	Name: "acc.bounds", Operands: "lowerbound:any? upperbound:any? extent:any? stride:any? startIdx:any?", Results: "result:any",
	Traits: ir.NoEffects, Props: []string{"strideInBytes"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		o := operands{}
		parseClauses(p, op, boundsParts, o)
		o.setOn(op)
		op.AddResults(boundsType)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		printClauses(p, op, boundsParts)
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error {
		if len(op.Group("upperbound"))+len(op.Group("extent")) == 0 {
			return errors.New("needs an upperbound or an extent")
		}
		return checkIntegers(op.Args())
	},
})

func checkIntegers(values []*ir.Value) error {
	for _, v := range values {
		if !v.Type().IsIntOrIndex() {
			return fmt.Errorf("needs integers as its bounds, not %v", v.Type())
		}
	}
	return nil
}

// These read a [Bounds] in a recipe. The upper bound is the last index.
var (
	GetLowerbound = getter("lowerbound")
	GetUpperbound = getter("upperbound")
	GetExtent     = getter("extent")
	GetStride     = getter("stride")
)

func getter(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name: "acc.get_" + name, Operands: "bounds:any", Results: "result:index", Traits: ir.NoEffects, Syntax: "{bounds} {attrs} : {functype}",
	})
}

// The entry ops take a variable, and give its counterpart on the device.
var (
	Copyin         = entry("copyin")
	Create         = entry("create")
	Present        = entry("present")
	NoCreate       = entry("nocreate")
	DevicePtr      = entry("deviceptr")
	GetDevicePtr   = entry("getdeviceptr")
	UpdateDevice   = entry("update_device")
	UseDevice      = entry("use_device")
	DeviceResident = entry("declare_device_resident")
	Cache          = entry("cache")
	Private        = entry("private")
	Firstprivate   = entry("firstprivate")
	Reduction      = entry("reduction")
)

// The exit ops take the result of an entry op and, but for Delete, the variable to copy it to.
var (
	Copyout    = exit("copyout", true)
	UpdateHost = exit("update_host", true)
	Delete     = exit("delete", false)
)

type entryInfo struct{}

// IsEntry reports whether op, which may be nil, is an entry op.
func IsEntry(op *ir.Op) bool { return op != nil && op.Def.Info == entryInfo{} }

// IsExit reports whether op is an exit op.
func IsExit(op *ir.Op) bool { return op.Is(Copyout, UpdateHost, Delete) }

// IsPrivate reports whether op is an entry op that makes new variables by a recipe.
func IsPrivate(op *ir.Op) bool { return op.Is(Private, Firstprivate, Reduction) }

// Variable returns the variable that v stands for: v itself, unless a data clause made it.
func Variable(v *ir.Value) *ir.Value {
	for IsEntry(v.Op()) && !IsPrivate(v.Op()) {
		v = v.Op().Arg(0)
	}
	return v
}

// Modified reports whether a clause has the modifier zero, alwaysin or alwaysout.
func Modified(op *ir.Op, modifier string) bool {
	words := strings.FieldsFunc(body(op.Attr("modifiers")), func(r rune) bool { return r == ' ' || r == ',' || r == '"' })
	if modifier == "zero" {
		return slices.Contains(words, modifier) || strings.HasSuffix(body(op.Attr("dataClause")), "_zero")
	}
	return slices.Contains(words, modifier) || slices.Contains(words, "always")
}

var (
	entryClauses = append(plain("varPtrPtr"), boundsClause, asyncClause, clause{word: "recipe"})
	exitClauses  = []clause{boundsClause, asyncClause}
	dataShown    = append(attrsOf(exitClauses), "varType", "recipe")
	dataProps    = append(strings.Fields("dataClause structured implicit modifiers name"), dataShown...)
)

// parseVariable reads varPtr(%x : type) or accPtr(...). Upstream leaves out the Ptr for types that are not like pointers.
func parseVariable(p *ir.Parser, op *ir.Op, word string) []*ir.Value {
	p.OneOf(word+"Ptr", word, word+"Var")
	p.Expect("(")
	param := p.Param()
	p.Expect(")")
	if word == "var" {
		if op.SetAttr("varType", param.Type.Elem()); p.Accept("varType") {
			p.Expect("(")
			op.SetAttr("varType", p.Type())
			p.Expect(")")
		}
	}
	return []*ir.Value{p.Resolve(param.Ref, param.Type)}
}

func printVariable(p *ir.Printer, op *ir.Op, v *ir.Value) {
	p.Printf(" varPtr(%v : %v)", v, v.Type())
	if t := op.Attr("varType"); t != nil && t != v.Type().Elem() {
		p.Printf(" varType(%v)", t)
	}
}

func entry(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name: "acc." + name, Operands: "variable:memref varPtrPtr:any? bounds:any... async:any...", Results: "result:same(variable)",
		Props: dataProps, Info: entryInfo{}, Fits: fitting(entryClauses),
		Parse: func(p *ir.Parser, op *ir.Op) {
			o := operands{"variable": parseVariable(p, op, "var")}
			parseClauses(p, op, entryClauses, o)
			o.setOn(op)
			p.Expect("->")
			op.AddResults(p.Type())
			p.Attrs(op)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			printVariable(p, op, op.Arg(0))
			printClauses(p, op, entryClauses)
			p.Printf(" -> %v", op.Result(0).Type())
			p.Attrs(op, dataShown...)
		},
		Check: checkData,
	})
}

func exit(name string, copies bool) *ir.OpDef {
	groups := "device:memref bounds:any... async:any..."
	if copies {
		groups = "device:memref variable:same(device) bounds:any... async:any..."
	}
	return ir.Define(ir.OpDef{
		Name: "acc." + name, Operands: groups, Props: dataProps, Fits: fitting(exitClauses),
		Parse: func(p *ir.Parser, op *ir.Op) {
			o := operands{"device": parseVariable(p, op, "acc")}
			if parseClauses(p, op, exitClauses, o); copies {
				p.Expect("to")
				o["variable"] = parseVariable(p, op, "var")
			}
			o.setOn(op)
			p.Attrs(op)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Printf(" accPtr(%v : %v)", op.Arg(0), op.Arg(0).Type())
			if printClauses(p, op, exitClauses); copies {
				p.Printf(" to")
				printVariable(p, op, op.Arg(1))
			}
			p.Attrs(op, dataShown...)
		},
		Check: checkData,
	})
}

func checkData(op *ir.Op) error {
	for _, v := range op.Group("bounds") {
		if v.Type() != boundsType {
			return fmt.Errorf("needs %v as its bounds, not %v", boundsType, v.Type())
		}
	}
	return checkClauses(op, exitClauses)
}

// The recipes say how to make, fill, combine and destroy private variables. Each region takes the original,
// then, but for the first, the private variable, and then any bounds.
var (
	_ = recipe("private", "init", "destroy")
	_ = recipe("firstprivate", "init", "copy", "destroy")
	_ = recipe("reduction", "init", "combiner", "destroy")
)

func recipe(kind string, regions ...string) *ir.OpDef {
	const operator = "reductionOperator"
	props := []string{"sym_name", "type", operator}
	return ir.Define(ir.OpDef{
		Name: "acc." + kind + ".recipe", Regions: len(regions), Traits: ir.Isolated, Props: props,
		Parse: func(p *ir.Parser, op *ir.Op) {
			op.SetAttr("sym_name", ir.StringAttr(p.SymbolName()))
			p.Expect(":")
			op.SetAttr("type", p.Type())
			if p.KeywordAttrs(op); kind == "reduction" {
				p.Expect("reduction_operator")
				op.SetAttr(operator, ir.DialectAttr{Name: "acc.reduction_operator", Body: p.AngleText()})
			}
			for _, word := range regions {
				if word == "destroy" && !p.Peek(word) {
					op.AddRegion()
					continue
				}
				p.Expect(word)
				p.Region(op, nil)
			}
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Printf(" %v : %v", ir.SymbolAttr{Name: op.StringAttr("sym_name")}, op.Attr("type"))
			if p.KeywordAttrs(op, props...); kind == "reduction" {
				p.Printf(" reduction_operator <%s>", body(op.Attr(operator)))
			}
			for i, word := range regions {
				if op.Body(i) != nil {
					p.Printf(" %s", word)
					p.Region(op.Region(i), 0)
				}
			}
		},
		Check: func(op *ir.Op) error {
			if _, typed := op.Attr("type").(*ir.Type); !typed || op.StringAttr("sym_name") == "" {
				return errors.New("needs a name and a type")
			}
			for i, word := range regions[:len(regions)-1] {
				if op.Body(i) == nil {
					return fmt.Errorf("needs ops in its %s region", word)
				}
			}
			return nil
		},
	})
}

// RecipeOf returns the recipe of a private, firstprivate or reduction clause, once it has checked that the two fit.
// Its regions are the initializer, for the last two the copy or the combiner, and the destructor, which may be empty.
func RecipeOf(entry *ir.Op) (*ir.Op, error) {
	symbol, named := entry.Attr("recipe").(ir.SymbolAttr)
	recipe, t := entry.Resolve(symbol), entry.Arg(0).Type()
	if !named || recipe == nil || recipe.Name() != entry.Name()+".recipe" {
		return nil, entry.Errorf("needs recipe(@name) with the name of an %s.recipe", entry.Name())
	}
	for i, region := range recipe.Regions() {
		if len(region.Blocks()) == 0 {
			continue
		}
		got := ir.TypesOf(recipe.Body(i).Args())
		want := slices.Concat(slices.Repeat([]*ir.Type{t}, min(i+1, 2)), ir.TypesOf(entry.Group("bounds")))
		if len(got) > len(want) || !slices.Equal(got, want[:len(got)]) || i == 1 && !entry.Is(Private) && len(got) < 2 {
			return nil, entry.Errorf("gives %v to a region of %v, which takes %v", want, symbol, got)
		}
		for _, block := range region.Blocks() {
			end := block.Last()
			yields := i == 0 || i == 1 && entry.Is(Reduction) && end.NumArgs() > 0
			if yields && len(end.Successors) == 0 && !slices.Equal(ir.TypesOf(end.Args()), want[:1]) {
				return nil, end.Errorf("must give a %v", t)
			}
		}
	}
	return recipe, nil
}
