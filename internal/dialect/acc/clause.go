package acc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// clause is one of the parts of a directive, which may come in any order.
type clause struct {
	word, group string
	// implied is the type of the operands, if the text leaves it out.
	implied *ir.Type
	// alone is the attribute that the word sets when it has no operands.
	alone string
	// devices is the attribute with the device type of each operand, or with segments of each {list}.
	devices, segments string
}

var (
	ifClause     = clause{word: "if", group: "if", implied: ir.I1}
	dataClause   = clause{word: "dataOperands", group: "data"}
	asyncClause  = clause{word: "async", group: "async", alone: "asyncOnly", devices: "asyncOperandsDeviceType"}
	waitClause   = clause{word: "wait", group: "wait", alone: "waitOnly", devices: "waitOperandsDeviceType", segments: "waitOperandsSegments"}
	boundsClause = clause{word: "bounds", group: "bounds", implied: boundsType}
)

// The attributes for what may precede an operand in a list: devnum: in wait, and num=, dim= or static= in gang.
const hasDevnum, gangArgs = "hasWaitDevnum", "gangOperandsArgType"

func plain(words string) (clauses []clause) {
	for word := range strings.FieldsSeq(words) {
		clauses = append(clauses, clause{word: word, group: word})
	}
	return clauses
}

func attrsOf(clauses []clause) (names []string) {
	for _, c := range clauses {
		names = append(names, c.alone, c.devices, c.segments)
	}
	return append(names, hasDevnum, gangArgs)
}

// operands collects the groups of an op that is being read.
type operands map[string][]*ir.Value

func groupNames(def *ir.OpDef) (names []string) {
	for decl := range strings.FieldsSeq(def.Operands) {
		name, _, _ := strings.Cut(decl, ":")
		names = append(names, name)
	}
	return names
}

func (o operands) setOn(op *ir.Op) {
	var groups [][]*ir.Value
	for _, name := range groupNames(op.Def) {
		groups = append(groups, o[name])
	}
	op.SetGroups(groups...)
}

func parseClauses(p *ir.Parser, op *ir.Op, clauses []clause, o operands) {
	for left := slices.Clone(clauses); ; {
		i := slices.IndexFunc(left, func(c clause) bool { return p.Accept(c.word) })
		if i < 0 {
			return
		}
		o[left[i].group] = left[i].parse(p, op)
		left = slices.Delete(left, i, i+1)
	}
}

func (c clause) parse(p *ir.Parser, op *ir.Op) (values []*ir.Value) {
	if c.alone != "" && !p.Peek("(") {
		if op.SetAttr(c.alone, ir.UnitAttr{}); c.devices != "" {
			op.SetAttr(c.alone, ir.List(anyDevice))
		}
		return nil
	}
	p.Expect("(")
	switch {
	case c.word == "recipe":
		op.SetAttr("recipe", p.Attr())
	case c.implied != nil:
		values = p.ResolveAs(p.Refs(), c.implied)
	case c.devices == "":
		values = p.TypedValues()
	default:
		values = c.parseByDevice(p, op)
	}
	p.Expect(")")
	return values
}

// parseByDevice reads [#device, ...], %a : t [#device], ... or, with segments, {%a : t, %b : t} [#device], ...
func (c clause) parseByDevice(p *ir.Parser, op *ir.Op) (values []*ir.Value) {
	var devices, devnums, kinds []ir.Attr
	var sizes []int64
	operand := func() {
		if c.word == "gang" {
			kinds = append(kinds, ir.DialectAttr{Name: "acc.gang_arg_type", Body: [...]string{"Num", "Dim", "Static"}[p.OneOf("num", "dim", "static")]})
			p.Expect("=")
		}
		param := p.Param()
		values = append(values, p.Resolve(param.Ref, param.Type))
	}
	more := true
	if c.alone != "" && p.Peek("[") {
		op.SetAttr(c.alone, p.Attr())
		more = p.Accept(",")
	} else if c.word == "wait" || c.word == "gang" {
		op.SetAttr(c.alone, ir.List[ir.Attr]())
	}
	for ; more; more = p.Accept(",") {
		if before := len(values); c.segments == "" {
			operand()
		} else {
			p.Expect("{")
			devnum := c.word == "wait" && p.Accept("devnum") && p.Accept(":")
			for operand(); p.Accept(","); {
				operand()
			}
			p.Expect("}")
			sizes, devnums = append(sizes, int64(len(values)-before)), append(devnums, ir.BoolAttr(devnum))
		}
		if devices = append(devices, anyDevice); p.Accept("[") {
			devices[len(devices)-1] = p.Attr()
			p.Expect("]")
		}
	}
	if len(values) == 0 {
		return nil
	}
	if op.SetAttr(c.devices, ir.List(devices...)); c.segments != "" {
		op.SetAttr(c.segments, ir.Array(ir.I32, sizes...))
	}
	switch c.word {
	case "wait":
		op.SetAttr(hasDevnum, ir.List(devnums...))
	case "gang":
		op.SetAttr(gangArgs, ir.List(kinds...))
	}
	return values
}

// fitting returns the Fits of an op with these clauses. Upstream refuses or drops the list in worker([#device]) and its kin.
func fitting(clauses []clause) func(op *ir.Op) bool {
	return func(op *ir.Op) bool {
		return !slices.ContainsFunc(clauses, func(c clause) bool {
			alone := op.Attr(c.alone)
			return len(ir.Elems(alone)) > 0 && (alone != ir.List(anyDevice) || len(op.Group(c.group)) > 0)
		})
	}
}

func printClauses(p *ir.Printer, op *ir.Op, clauses []clause) {
	for _, c := range clauses {
		if c.word == "recipe" {
			if recipe := op.Attr("recipe"); recipe != nil {
				p.Printf(" recipe(%v)", recipe)
			}
			continue
		}
		values, alone := op.Group(c.group), op.Attr(c.alone)
		switch {
		case len(values) == 0 && (alone == ir.UnitAttr{} || alone == ir.List(anyDevice)):
			p.Printf(" %s", c.word)
		case len(values) == 0:
		case c.implied != nil:
			p.Printf(" %s(%v)", c.word, values)
		case c.devices == "":
			p.Printf(" %s(%v : %v)", c.word, values, ir.TypesOf(values))
		default:
			p.Printf(" %s(%s)", c.word, c.textByDevice(p, op))
		}
	}
}

func (c clause) textByDevice(p *ir.Printer, op *ir.Op) string {
	var parts []string
	kinds := ir.Elems(op.Attr(gangArgs))
	for i, values := range c.lists(op) {
		var items []string
		for _, v := range values {
			item := p.Name(v) + " : " + v.Type().String()
			if c.word == "gang" {
				item, kinds = strings.ToLower(body(kinds[0]))+"="+item, kinds[1:]
			}
			items = append(items, item)
		}
		text := strings.Join(items, ", ")
		if devnums := ir.Elems(op.Attr(hasDevnum)); c.word == "wait" && i < len(devnums) && devnums[i] == ir.BoolAttr(true) {
			text = "devnum: " + text
		}
		if c.segments != "" {
			text = "{" + text + "}"
		}
		if device := ir.Elems(op.Attr(c.devices))[i]; device != anyDevice {
			text += " [" + device.String() + "]"
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

// lists returns the operands for each entry of c.devices, or nil if the attributes do not account for them.
func (c clause) lists(op *ir.Op) (lists [][]*ir.Value) {
	values, sizes := op.Group(c.group), ir.Ints(op.Attr(c.segments))
	if c.segments == "" {
		sizes = slices.Repeat([]int64{1}, len(values))
	}
	for _, n := range sizes {
		if n < 0 || n > int64(len(values)) {
			return nil
		}
		lists, values = append(lists, values[:n]), values[n:]
	}
	if len(values) > 0 || len(lists) != len(ir.Elems(op.Attr(c.devices))) {
		return nil
	}
	return lists
}

func checkClauses(op *ir.Op, clauses []clause) error {
	for _, c := range clauses {
		if c.devices == "" {
			continue
		}
		n := len(op.Group(c.group))
		if n > 0 && c.lists(op) == nil || c.word == "gang" && len(ir.Elems(op.Attr(gangArgs))) != n {
			return fmt.Errorf("has attributes that do not match the operands of its %s clause", c.word)
		}
	}
	return nil
}

var anyDevice ir.Attr = ir.DialectAttr{Name: "acc.device_type", Body: "none"}

// applying returns the position in a list of device types of the one that counts here, or -1.
// A clause for every type of device overrides one for no type in particular. Those for named types do not apply.
func applying(devices []ir.Attr) int {
	if i := slices.IndexFunc(devices, func(a ir.Attr) bool { return body(a) == "star" }); i >= 0 {
		return i
	}
	return slices.Index(devices, anyDevice)
}

func body(a ir.Attr) string {
	d, _ := a.(ir.DialectAttr)
	return strings.TrimSpace(d.Body)
}
