// Package acc defines the ops of MLIR's OpenACC dialect.
package acc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

func init() { ir.DefineDialect("acc", ir.Dialect{}) }

// Yield and Terminator end the regions of this dialect.
var (
	Yield = ir.Define(ir.OpDef{
		Name: "acc.yield", Operands: "operands:any...", Traits: ir.NoEffects | ir.Terminator,
		Syntax: "{attrs}{?} {operands} : {type operands}{/}", Check: checkEnd,
	})
	Terminator = ir.Define(ir.OpDef{Name: "acc.terminator", Traits: ir.NoEffects | ir.Terminator, Syntax: "{attrs}", Check: checkEnd})
)

func checkEnd(op *ir.Op) error {
	if op.Parent().Def.Dialect() != "acc" {
		return fmt.Errorf("cannot end a region of '%s'", op.Parent().Name())
	}
	return nil
}

const (
	privateGroups = "reduction:any... private:any... firstprivate:any... "
	gangGroups    = "async:any... wait:any... gangs:any... workers:any... lanes:any... if:i1? self:i1? " + privateGroups + "data:any..."
	queueGroups   = "if:i1? async:any... wait:any... data:any..."
	moveGroups    = "if:i1? async:any? wait_devnum:any? wait:any... data:any..."
)

var (
	gangsClause   = clause{word: "num_gangs", group: "gangs", devices: "numGangsDeviceType", segments: "numGangsSegments"}
	serialClauses = append(plain("firstprivate private reduction"), dataClause, asyncClause, waitClause, ifClause, clause{word: "self", group: "self", implied: ir.I1})
	gangClauses   = append(slices.Clone(serialClauses), gangsClause, clause{word: "num_workers", group: "workers", devices: "numWorkersDeviceType"},
		clause{word: "vector_length", group: "lanes", devices: "vectorLengthDeviceType"})
	queueClauses = []clause{ifClause, asyncClause, waitClause, dataClause}
	oneQueue     = clause{word: "async", group: "async", alone: "async"}
	moveClauses  = append(plain("wait_devnum"), ifClause, oneQueue, clause{word: "wait", group: "wait", alone: "wait"}, dataClause)
)

// The compute constructs, whose regions run on the device.
var (
	Parallel = directive("parallel", gangGroups, 1, gangClauses, "selfAttr defaultAttr combined")
	Kernels  = directive("kernels", gangGroups, 1, gangClauses, "selfAttr defaultAttr combined")
	Serial   = directive("serial", "async:any... wait:any... if:i1? self:i1? "+privateGroups+"data:any...", 1, serialClauses, "selfAttr defaultAttr combined")
)

// The directives that list data clauses. The regions of the first three run on the host.
var (
	Data      = directive("data", queueGroups, 1, queueClauses, "defaultAttr")
	HostData  = directive("host_data", "if:i1? data:any...", 1, []clause{ifClause, dataClause}, "ifPresent")
	Declare   = directive("declare", "data:any...", 1, []clause{dataClause}, "")
	EnterData = directive("enter_data", moveGroups, 0, moveClauses, "")
	ExitData  = directive("exit_data", moveGroups, 0, moveClauses, "finalize")
	Update    = directive("update", queueGroups, 0, queueClauses, "ifPresent")
	_         = directive("declare_exit", "token:any? data:any...", 0, []clause{{word: "token", group: "token", implied: tokenType}, dataClause}, "")
	_         = directive("declare_enter", "data:any...", 0, []clause{dataClause}, "")
)

// These choose and wait for devices and queues. With one device that works in order, they do nothing.
var (
	_ = directive("wait", "wait:any... async:any? wait_devnum:any? if:i1?", 0, append(plain("wait_devnum"), oneQueue, ifClause), "")
	_ = directive("init", "device_num:any? if:i1?", 0, append(plain("device_num"), ifClause), "device_types")
	_ = directive("shutdown", "device_num:any? if:i1?", 0, append(plain("device_num"), ifClause), "device_types")
	_ = directive("set", "default_async:any? device_num:any? if:i1?", 0, append(plain("default_async device_num"), ifClause), "device_type")
)

var tokenType = ir.DialectType("!acc.declare_token", nil)

// directiveInfo marks the ops that [directive] defines.
type directiveInfo struct{}

// IsDirective reports whether op is a compute construct, or another directive that is no loop and no atomic.
func IsDirective(op *ir.Op) bool { return op.Def.Info == directiveInfo{} }

// IsCompute reports whether op is a compute construct.
func IsCompute(op *ir.Op) bool { return op.Is(Parallel, Kernels, Serial) }

func directive(name, groups string, regions int, clauses []clause, props string) *ir.OpDef {
	shown := append(attrsOf(clauses), "combined")
	def := ir.OpDef{
		Name: "acc." + name, Operands: groups, Regions: regions, Props: append(strings.Fields(props), attrsOf(clauses)...), Info: directiveInfo{},
		Fits: fitting(clauses),
		Parse: func(p *ir.Parser, op *ir.Op) {
			o := operands{}
			if strings.Contains(props, "combined") && p.Accept("combined") {
				p.Expect("(", "loop", ")")
				op.SetAttr("combined", ir.UnitAttr{})
			} else if name == "wait" && p.Peek("(") {
				o["wait"] = clause{}.parse(p, op)
			} else if name == "declare_enter" {
				op.AddResults(tokenType)
			}
			parseClauses(p, op, clauses, o)
			if o.setOn(op); regions > 0 {
				p.Region(op, nil)
			}
			p.KeywordAttrs(op)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			if op.Attr("combined") != nil {
				p.Printf(" combined(loop)")
			} else if waits := Group(op, "wait"); name == "wait" && len(waits) > 0 {
				p.Printf("(%v : %v)", waits, ir.TypesOf(waits))
			}
			if printClauses(p, op, clauses); regions > 0 {
				p.Region(op.Region(0), 0)
			}
			p.KeywordAttrs(op, shown...)
		},
		Check: func(op *ir.Op) error {
			if regions > 0 && op.Body(0) != nil && len(op.Body(0).Args()) > 0 {
				return errors.New("cannot have a region with arguments")
			}
			return errors.Join(checkClauses(op, clauses), checkListed(op))
		},
	}
	if name == "declare_enter" {
		def.Results = "token:any"
	}
	return ir.Define(def)
}

// checkListed verifies that each variable of a directive or loop comes from an op of the right clause.
func checkListed(op *ir.Op) error {
	for _, group := range []string{"data", "private", "firstprivate", "reduction"} {
		for _, v := range Group(op, group) {
			entry := v.Op()
			if group == "data" && !IsEntry(entry) {
				return errors.New("needs the results of data clauses, such as acc.copyin, as its dataOperands")
			}
			if group != "data" && (entry == nil || entry.Name() != "acc."+group) {
				return fmt.Errorf("needs results of acc.%s in its %s clause", group, group)
			}
		}
	}
	return nil
}

// Group is [ir.Op.Group], but returns nil if ops of this kind have no such group.
func Group(op *ir.Op, name string) []*ir.Value {
	if !slices.Contains(groupNames(op.Def), name) {
		return nil
	}
	return op.Group(name)
}

// Privates returns the ops of the private, firstprivate and reduction clauses of a loop or compute construct.
func Privates(op *ir.Op) (entries []*ir.Op) {
	for _, v := range slices.Concat(Group(op, "private"), Group(op, "firstprivate"), Group(op, "reduction")) {
		entries = append(entries, v.Op())
	}
	return entries
}

// Gangs returns the numbers of gangs, in up to three dimensions, that an acc.parallel asks for.
func Gangs(op *ir.Op) []*ir.Value {
	if i := applying(ir.Elems(op.Attr(gangsClause.devices))); op.Is(Parallel) && i >= 0 && len(op.Group("gangs")) > 0 {
		return gangsClause.lists(op)[i]
	}
	return nil
}

// NeedsPresent reports whether a compute construct, or a data construct around it, has default(present) or default(none).
func NeedsPresent(op *ir.Op) bool {
	for ; op != nil; op = op.Enclosing(Data) {
		if op.Attr("defaultAttr") != nil {
			return true
		}
	}
	return false
}

// Calls are inlined, so acc.routine @name func(@f) seq says nothing that is needed, unless it has a bind clause.
var _ = ir.Define(ir.OpDef{
	Name: "acc.routine", Props: []string{"sym_name", "func_name", "gang", "worker", "vector", "seq", "nohost", "implicit"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.SetAttr("sym_name", ir.StringAttr(p.SymbolName()))
		p.Expect("func", "(")
		op.SetAttr("func_name", p.Attr())
		p.Expect(")")
		for word := p.PeekWord(); word == "bind" || slices.Contains(op.Def.Props[2:], word); word = p.PeekWord() {
			if p.Expect(word); p.Peek("(") {
				panic(op.Errorf("is not supported with a %s(...) clause", word))
			}
			if op.SetAttr(word, ir.List(anyDevice)); word == "nohost" || word == "implicit" {
				op.SetAttr(word, ir.UnitAttr{})
			}
		}
		p.KeywordAttrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v func(%v)", ir.SymbolAttr{Name: op.StringAttr("sym_name")}, op.Attr("func_name"))
		shown := slices.Clone(op.Def.Props[:2])
		for _, word := range op.Def.Props[2:] {
			if a := op.Attr(word); a == (ir.UnitAttr{}) || a == ir.List(anyDevice) {
				p.Printf(" %s", word)
				shown = append(shown, word)
			}
		}
		p.KeywordAttrs(op, shown...)
	},
	Check: func(op *ir.Op) error {
		if op.Attr("bindIdName") != nil || op.Attr("bindStrName") != nil {
			return errors.New("is not supported with a bind(...) clause")
		}
		if _, ok := op.Attr("func_name").(ir.SymbolAttr); !ok || op.StringAttr("sym_name") == "" {
			return errors.New("needs a name and a function")
		}
		return nil
	},
})
