package transform

import (
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// Kind says what a handle lists.
type Kind string

// The kinds of handle.
const (
	Ops    Kind = "ops"
	Values Kind = "values"
	Params Kind = "params"
)

// handleType is the data of a type of the dialect.
type handleType struct {
	kind Kind
	// op is the name of each payload op, or empty.
	op string
	// admits, if set, tests each parameter.
	admits func(ir.Attr) bool
	// integer is the type of each parameter, or nil.
	integer *ir.Type
}

// The types of handles to any ops, and to any values.
var (
	AnyOp    = ir.DialectType("!transform.any_op", &handleType{kind: Ops})
	AnyValue = ir.DialectType("!transform.any_value", &handleType{kind: Values})
)

func init() {
	ir.DefineDialect("transform", ir.Dialect{Type: parseType})
	ir.DefineDialect("pdl", ir.Dialect{Type: parseType})
}

func parseType(p *ir.Parser, name string) *ir.Type {
	t, text := handleType{kind: Params}, "!"+name
	switch name {
	case "transform.any_op", "pdl.operation": // the latter is in older scripts
		t.kind = Ops
	case "transform.op":
		p.Expect("<")
		t.kind, t.op = Ops, p.Quoted()
		p.Expect(">")
		text += fmt.Sprintf("<%v>", ir.StringAttr(t.op))
	case "transform.any_value":
		t.kind = Values
	case "transform.any_param":
	case "transform.type":
		t.admits = is[*ir.Type]
	case "transform.affine_map":
		t.admits = is[*ir.AffineMap]
	case "transform.param":
		p.Expect("<")
		if t.integer = p.Type(); !t.integer.IsInt() {
			p.Failf("a parameter needs an integer type, not %v", t.integer)
		}
		p.Expect(">")
		t.admits = func(a ir.Attr) bool {
			s, ok := a.(ir.ScalarAttr)
			return ok && s.Type == t.integer
		}
		text += fmt.Sprintf("<%v>", t.integer)
	default:
		p.Failf("unknown or unsupported type !%s", name)
	}
	return ir.DialectType(text, &t)
}

func is[T any](a ir.Attr) bool {
	_, ok := a.(T)
	return ok
}

// KindOf returns what the handles of a type list, or "" for a type of another dialect.
func KindOf(t *ir.Type) Kind {
	if h, ok := t.Data().(*handleType); ok {
		return h.kind
	}
	return ""
}

func typeOf(v *ir.Value) *handleType { return v.Type().Data().(*handleType) }
