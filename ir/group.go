package ir

import (
	"fmt"
	"slices"
	"strings"
)

// group is one declared run of operands or results; see [OpDef].
type group struct {
	name, rule, other  string
	variable, optional bool
}

func parseGroups(decl string) []group {
	var groups []group
	for _, word := range strings.Fields(decl) {
		var g group
		word, g.optional = strings.CutSuffix(word, "?")
		word, g.variable = strings.CutSuffix(word, "...")
		g.variable = g.variable || g.optional
		g.name, g.rule, _ = strings.Cut(word, ":")
		g.rule, g.other, _ = strings.Cut(strings.TrimSuffix(g.rule, ")"), "(")
		groups = append(groups, g)
	}
	return groups
}

func findGroup(groups []group, name string) int {
	return slices.IndexFunc(groups, func(g group) bool { return g.name == name })
}

// implied returns the one type that the rule allows, or nil. typeOf gives the type of another group.
func (g group) implied(typeOf func(name string) *Type) *Type {
	switch g.rule {
	case "index":
		return Index
	case "i1":
		return I1
	case "i32":
		return I32
	case "i64":
		return I64
	}
	if g.other == "" {
		return nil
	}
	t := typeOf(g.other)
	switch {
	case t == nil || g.rule == "same":
		return t
	case g.rule == "elem":
		return t.Elem()
	case g.rule == "part":
		return t.Part()
	}
	return t.WithElem(I1)
}

// admits checks the rules that name a class, and describes the class.
func (g group) admits(t *Type) (bool, string) {
	switch g.rule {
	case "int":
		return !t.IsMemRef() && t.Elem().IsIntOrIndex() && t.Elem().sign == Signless, "a signless integer"
	case "float":
		return !t.IsMemRef() && t.Elem().IsFloat(), "a float"
	case "complex":
		return t.Part().IsFloat() && t.IsComplex(), "a complex number of floats"
	case "tensor":
		return t.IsTensor(), "a tensor"
	case "memref":
		return t.IsMemRef(), "a memref"
	case "vector":
		return t.IsVector(), "a vector"
	case "shaped":
		return t.IsShaped(), "a tensor, memref or vector"
	}
	return true, ""
}

// split cuts values into groups, by the given sizes or, if there are none, by giving the rest to the variable group.
func split(groups []group, values []*Value, sizes []int64) ([][]*Value, error) {
	total, parts := len(values), make([][]*Value, len(groups))
	for i, g := range groups {
		n := int64(1)
		if sizes != nil {
			n = sizes[i]
		} else if g.variable {
			n = int64(total - len(groups) + 1)
		}
		if n < 0 || n > int64(len(values)) || g.optional && n > 1 || !g.variable && n != 1 {
			return nil, fmt.Errorf("cannot have %d", total)
		}
		parts[i], values = values[:n:n], values[n:]
	}
	if len(values) > 0 {
		return nil, fmt.Errorf("cannot have %d", total)
	}
	return parts, nil
}

func (op *Op) splitOperands() ([][]*Value, error) {
	c := op.Def.compiled()
	var sizes []int64
	if c.segmented {
		if sizes = Ints(op.Attr(segmentSizes)); len(sizes) != len(c.operands) {
			return nil, fmt.Errorf("needs %s with %d entries", segmentSizes, len(c.operands))
		}
	}
	parts, err := split(c.operands, op.Args(), sizes)
	if err != nil {
		err = fmt.Errorf("%w operands", err)
	}
	return parts, err
}

// Group returns the operands of the group that op's definition calls name.
func (op *Op) Group(name string) []*Value {
	parts, err := op.splitOperands()
	if err != nil {
		panic(op.Errorf("%v", err))
	}
	return parts[findGroup(op.Def.compiled().operands, name)]
}

// SetGroups replaces all operands, given one list for each group that op's definition declares.
func (op *Op) SetGroups(groups ...[]*Value) {
	values := make([]*Value, 0, 8)
	for _, g := range groups {
		values = append(values, g...)
	}
	op.SetArgs(values...)
	if c := op.Def.compiled(); c.segmented {
		sizes := make([]int64, len(c.operands))
		for i, g := range groups {
			sizes[i] = int64(len(g))
		}
		op.SetAttr(segmentSizes, Array(I32, sizes...))
	}
}

// checkGroups verifies the number and types of op's operands and results.
func (op *Op) checkGroups() error {
	c := op.Def.compiled()
	operands, err := op.splitOperands()
	if err != nil {
		return err
	}
	results, err := split(c.results, op.results, nil)
	if err != nil {
		return fmt.Errorf("%w results", err)
	}
	groups, parts := slices.Concat(c.operands, c.results), slices.Concat(operands, results)
	typeOf := func(name string) *Type {
		if part := parts[findGroup(groups, name)]; len(part) > 0 {
			return part[0].typ
		}
		return nil
	}
	for i, g := range groups {
		want := g.implied(typeOf)
		for _, v := range parts[i] {
			if want != nil && v.typ != want {
				return fmt.Errorf("needs %v for its %s, not %v", want, g.name, v.typ)
			}
			if ok, class := g.admits(v.typ); !ok {
				return fmt.Errorf("needs %s for its %s, not %v", class, g.name, v.typ)
			}
		}
	}
	return nil
}
