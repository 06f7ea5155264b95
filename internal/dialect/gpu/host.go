package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

const dependencies = "asyncDependencies"

// Token is !gpu.async.token, which orders asynchronous ops.
var Token = ir.DialectType("!gpu.async.token", nil)

// Wait is gpu.wait, which waits for tokens or joins them into one.
var Wait = asyncOp("gpu.wait", nil, nil)

// Dealloc is gpu.dealloc, which frees what gpu.alloc returned.
var Dealloc = asyncOp("gpu.dealloc", []string{"memref:memref"}, nil)

// Memcpy is gpu.memcpy, which copies src to dst.
var Memcpy = asyncOp("gpu.memcpy", []string{"dst:memref", "src:memref"}, func(op *ir.Op) error {
	dst, src := op.Group("dst")[0].Type(), op.Group("src")[0].Type()
	if !shaped.Compatible(dst, src) {
		return fmt.Errorf("cannot copy %v to %v", src, dst)
	}
	return nil
})

// Memset is gpu.memset, which sets each element of dst to value.
var Memset = asyncOp("gpu.memset", []string{"dst:memref", "value:elem(dst)"}, nil)

// HostRegister and HostUnregister say that kernels may use a host buffer, and that they no longer do.
var (
	HostRegister   = ir.Define(ir.OpDef{Name: "gpu.host_register", Operands: "value:memref", Syntax: "{value} {attrs} : {type value}"})
	HostUnregister = ir.Define(ir.OpDef{Name: "gpu.host_unregister", Operands: "value:memref", Syntax: "{value} {attrs} : {type value}"})
)

// Alloc is gpu.alloc. Its results are the buffer and, if it is asynchronous, a token.
var Alloc = ir.Define(ir.OpDef{
	Name:     "gpu.alloc",
	Operands: "asyncDependencies:any... dynamicSizes:index... symbolOperands:index...",
	Results:  "memref:memref asyncToken:any?",
	Props:    []string{"hostShared"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		async, waits := parseAsync(p)
		if p.Accept("host_shared") {
			op.SetAttr("hostShared", ir.UnitAttr{})
		}
		p.Expect("(")
		sizes := p.ResolveAs(p.Refs(), ir.Index)
		p.Expect(")")
		var symbols []*ir.Value
		if p.Accept("[") {
			symbols = p.ResolveAs(p.Refs(), ir.Index)
			p.Expect("]")
		}
		p.Attrs(op)
		p.Expect(":")
		op.SetGroups(waits, sizes, symbols)
		op.AddResults(p.Type())
		op.AddResults(async...)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		printAsync(p, op)
		if op.Attr("hostShared") != nil {
			p.Printf(" host_shared")
		}
		p.Printf(" (%v)", op.Group("dynamicSizes"))
		if symbols := op.Group("symbolOperands"); len(symbols) > 0 {
			p.Printf("[%v]", symbols)
		}
		p.Attrs(op, "hostShared")
		p.Printf(" : %v", op.Result(0).Type())
	},
	Check: func(op *ir.Op) error {
		t := op.Result(0).Type()
		if t.IsUnranked() || shaped.CountDynamic(t.Shape()) != len(op.Group("dynamicSizes")) {
			return fmt.Errorf("needs a ranked memref and one operand for each of its dynamic sizes")
		}
		return checkTokens(op)
	},
})

// asyncOp defines an op spelled: async [%tokens] %operands {attrs} : types.
func asyncOp(name string, operands []string, check func(*ir.Op) error) *ir.OpDef {
	decl := dependencies + ":any..."
	for _, operand := range operands {
		decl += " " + operand
	}
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: decl,
		Results:  "asyncToken:any?",
		Parse: func(p *ir.Parser, op *ir.Op) {
			async, waits := parseAsync(p)
			op.AddResults(async...)
			op.AddArgs(waits...)
			if len(operands) == 0 {
				p.Attrs(op)
				return
			}
			refs := p.Refs()
			p.Attrs(op)
			p.Expect(":")
			op.AddArgs(p.ResolveAll(refs, p.Types())...)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			printAsync(p, op)
			values := op.Args()[op.NumArgs()-len(operands):]
			if len(values) == 0 {
				p.Attrs(op)
				return
			}
			p.Printf(" %v", values)
			p.Attrs(op)
			p.Printf(" : %v", ir.TypesOf(values))
		},
		Check: func(op *ir.Op) error {
			if err := checkTokens(op); err != nil || check == nil {
				return err
			}
			return check(op)
		},
	})
}

// parseAsync reads "async [%a, %b]", either part of which may be missing.
func parseAsync(p *ir.Parser) (results []*ir.Type, waits []*ir.Value) {
	if p.Accept("async") {
		results = []*ir.Type{Token}
	}
	if p.Accept("[") {
		waits = p.ResolveAs(p.Refs(), Token)
		p.Expect("]")
	}
	return results, waits
}

func printAsync(p *ir.Printer, op *ir.Op) {
	if slices.Contains(ir.TypesOf(op.Results()), Token) {
		p.Printf(" async")
	}
	if waits := op.Group(dependencies); len(waits) > 0 {
		p.Printf(" [%v]", waits)
	}
}

func checkTokens(op *ir.Op) error {
	tokens := op.Results()
	if op.Name() == "gpu.alloc" {
		tokens = tokens[1:]
	}
	for _, v := range append(tokens, op.Group(dependencies)...) {
		if v.Type() != Token {
			return errors.New("needs !gpu.async.token for its dependencies and its token")
		}
	}
	return nil
}
