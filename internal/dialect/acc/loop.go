package acc

import (
	"errors"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

var loopClauses = append([]clause{
	{word: "gang", group: "gang", alone: "gang", devices: "gangOperandsDeviceType", segments: "gangOperandsSegments"},
	{word: "worker", group: "worker", alone: "worker", devices: "workerNumOperandsDeviceType"},
	{word: "vector", group: "vector", alone: "vector", devices: "vectorOperandsDeviceType"},
	{word: "tile", group: "tile", devices: "tileOperandsDeviceType", segments: "tileOperandsSegments"},
}, plain("private firstprivate reduction cache")...)

var controls = [...]struct{ word, group string }{{"=", "lo"}, {"to", "hi"}, {"step", "step"}}

// Loop is acc.loop, a nest with one index for each argument of its body. With none, the body holds the loops.
var Loop = ir.Define(ir.OpDef{
	Name: "acc.loop", Results: "results:any...", Regions: 1,
	Operands: "lo:any... hi:any... step:any... gang:any... worker:any... vector:any... tile:any... cache:any... " +
		"private:any... firstprivate:any... reduction:any...",
	Props: append(strings.Fields("inclusiveUpperbound collapse collapseDeviceType seq independent auto_ combined unstructured"), attrsOf(loopClauses)...),
	Parse: parseLoop, Print: printLoop, Fits: fitting(loopClauses), Check: checkLoop,
})

func parseLoop(p *ir.Parser, op *ir.Op) {
	if p.Accept("combined") {
		kinds := []string{"parallel", "kernels", "serial"}
		p.Expect("(")
		op.SetAttr("combined", ir.DialectAttr{Name: "acc.combined_constructs", Body: kinds[p.OneOf(kinds...)] + "_loop"})
		p.Expect(")")
	}
	o := operands{}
	parseClauses(p, op, loopClauses, o)
	var indices []ir.Param
	if p.Accept("control") {
		p.List("(", ")", func() { indices = append(indices, p.Param()) })
		for _, c := range controls {
			p.Expect(c.word)
			o[c.group] = clause{}.parse(p, op)
		}
	}
	o.setOn(op)
	if p.Region(op, indices); p.Peek("(") {
		op.AddResults(p.ResultTypes()...)
	}
	p.KeywordAttrs(op)
}

func printLoop(p *ir.Printer, op *ir.Op) {
	if kind := body(op.Attr("combined")); kind != "" {
		p.Printf(" combined(%s)", strings.TrimSuffix(kind, "_loop"))
	}
	printClauses(p, op, loopClauses)
	if indices := op.Body(0).Args(); len(indices) > 0 {
		p.Printf(" control(")
		p.Params(indices)
		p.Printf(")")
		for _, c := range controls {
			p.Printf(" %s (%v : %v)", c.word, op.Group(c.group), ir.TypesOf(op.Group(c.group)))
		}
	}
	if p.Region(op.Region(0), ir.HideArgs); op.NumResults() > 0 {
		p.Printf(" (%v)", ir.TypesOf(op.Results()))
	}
	p.KeywordAttrs(op, append(attrsOf(loopClauses), "combined")...)
}

func checkLoop(op *ir.Op) error {
	if op.Body(0) == nil {
		return errors.New("needs a body")
	}
	indices := op.Body(0).Args()
	for _, c := range controls {
		if len(op.Group(c.group)) != len(indices) {
			return errors.New("needs a lower bound, an upper bound and a step for each index")
		}
	}
	if a := op.Attr("inclusiveUpperbound"); a != nil && len(ir.Ints(a)) != len(indices) {
		return errors.New("needs an entry of inclusiveUpperbound for each index")
	}
	if len(ir.Ints(op.Attr("collapse"))) != len(ir.Elems(op.Attr("collapseDeviceType"))) {
		return errors.New("needs an entry of collapseDeviceType for each of collapse")
	}
	for _, step := range op.Group("step") {
		if n, constant := step.ConstantInt(); constant && n == 0 {
			return errors.New("cannot have a step of 0")
		}
	}
	var devices []ir.Attr
	for _, name := range modeAttrs {
		for _, device := range ir.Elems(op.Attr(name)) {
			if slices.Contains(devices, device) {
				return errors.New("can have only one of seq, auto and independent")
			}
			devices = append(devices, device)
		}
	}
	for _, block := range op.Region(0).Blocks() {
		if end := block.Last(); len(end.Successors) == 0 && !slices.Equal(ir.TypesOf(end.Args()), ir.TypesOf(op.Results())) {
			return errors.New("must yield values of the types of its results")
		}
	}
	return errors.Join(checkIntegers(slices.Concat(indices, op.Args()[:3*len(indices)])), checkClauses(op, loopClauses), checkListed(op))
}

// Mode says whether the trips of a loop may run at once.
type Mode int

// The modes.
const (
	Seq Mode = iota
	Auto
	Independent
)

var modeAttrs = [...]string{"seq", "auto_", "independent"}

// ModeOf returns the mode of a loop, which is Auto if it names none.
func ModeOf(loop *ir.Op) Mode {
	var devices []ir.Attr
	var modes []Mode
	for mode, name := range modeAttrs {
		for _, device := range ir.Elems(loop.Attr(name)) {
			devices, modes = append(devices, device), append(modes, Mode(mode))
		}
	}
	if i := applying(devices); i >= 0 {
		return modes[i]
	}
	return Auto
}

// Collapsed returns the number of loops of a nest to which its clauses apply.
func Collapsed(loop *ir.Op) int {
	if i := applying(ir.Elems(loop.Attr("collapseDeviceType"))); i >= 0 {
		return int(max(ir.Ints(loop.Attr("collapse"))[i], 1))
	}
	return max(len(loop.Body(0).Args()), 1)
}

// Inclusive reports whether index d of a loop reaches its upper bound.
func Inclusive(loop *ir.Op, d int) bool {
	flags := ir.Ints(loop.Attr("inclusiveUpperbound"))
	return d < len(flags) && flags[d] != 0
}

// SharedByGangs reports whether the gangs of an acc.parallel divide the trips of op among them. They all run any other op.
func SharedByGangs(op *ir.Op) bool {
	gang := func(name string) bool { return applying(ir.Elems(op.Attr(name))) >= 0 }
	return op.Is(Loop) && (ModeOf(op) == Independent || gang("gang") || gang("gangOperandsDeviceType"))
}
