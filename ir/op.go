package ir

import (
	"slices"
	"strings"
)

// Op is an operation. Its operands and attributes are those of MLIR's generic form.
type Op struct {
	Def *OpDef

	// What a walk reads comes first, in one cache line.
	block      *Block
	prev, next *Op
	regions    []*Region
	order      int

	operands []*Use
	results  []*Value
	attrs    []NamedAttr // sorted by name; replaced, never changed, so that clones can share it

	Loc Loc
	// Successors are the blocks to which a terminator may branch. The values
	// that it passes to them are among its operands.
	Successors []*Block
}

// NewOp returns an op that is in no block. It has no regions yet.
func NewOp(def *OpDef, loc Loc, results []*Type, operands ...*Value) *Op {
	op := allocateOp(results, len(operands))
	op.Def, op.Loc = def, loc
	for i, v := range operands {
		op.operands[i].Set(v)
	}
	return op
}

// allocateOp returns an op whose n operands are not set. The commonest shapes take one allocation rather than five.
func allocateOp(results []*Type, n int) *Op {
	switch {
	case len(results) != 1 || n > 3:
		op := &Op{}
		op.AddResults(results...)
		op.addUses(n)
		return op
	case n == 0:
		return new(smallOp).link(results[0], nil, nil)
	case n == 3:
		room := new(struct {
			smallOp
			uses [3]Use
			list [3]*Use
		})
		return room.link(results[0], room.uses[:], room.list[:])
	}
	room := new(struct {
		smallOp
		uses [2]Use
		list [2]*Use
	})
	return room.link(results[0], room.uses[:], room.list[:n:n])
}

// smallOp is an op together with its only result.
type smallOp struct {
	op      Op
	result  Value
	results [1]*Value
}

func (s *smallOp) link(t *Type, uses []Use, operands []*Use) *Op {
	op := &s.op
	op.results, op.operands = s.results[:], operands
	s.result.typ, s.result.op, s.results[0] = t, op, &s.result
	for i := range operands {
		uses[i].Op, uses[i].Index, operands[i] = op, i, &uses[i]
	}
	return op
}

// Name returns the op's name, such as "arith.addf".
func (op *Op) Name() string { return op.Def.Name }

// Is reports whether one of defs defines op, which may be nil.
func (op *Op) Is(defs ...*OpDef) bool { return op != nil && slices.Contains(defs, op.Def) }

// Has reports whether op's definition has the trait.
func (op *Op) Has(t Traits) bool { return op.Def.Traits&t != 0 }

// Errorf returns an error at op that starts with its name.
func (op *Op) Errorf(format string, args ...any) *Error {
	return op.Loc.Errorf("'"+op.Name()+"' "+format, args...)
}

// NumArgs returns the number of operands.
func (op *Op) NumArgs() int { return len(op.operands) }

// Arg returns operand i.
func (op *Op) Arg(i int) *Value { return op.operands[i].value }

// Args returns the operands in a new slice.
func (op *Op) Args() []*Value {
	values := make([]*Value, len(op.operands))
	for i, u := range op.operands {
		values[i] = u.value
	}
	return values
}

// SetArg changes operand i.
func (op *Op) SetArg(i int, v *Value) { op.operands[i].Set(v) }

// AddArgs appends operands.
func (op *Op) AddArgs(values ...*Value) {
	first := len(op.operands)
	op.addUses(len(values))
	for i, v := range values {
		op.operands[first+i].Set(v)
	}
}

// addUses appends n operands that are not set.
func (op *Op) addUses(n int) {
	var uses []Use
	// An op's first few uses share an allocation with their list.
	switch {
	case n == 0:
		return
	case op.operands == nil && n == 1:
		room := new(struct {
			uses [1]Use
			list [1]*Use
		})
		uses, op.operands = room.uses[:], room.list[:0]
	case op.operands == nil && n == 2:
		room := new(struct {
			uses [2]Use
			list [2]*Use
		})
		uses, op.operands = room.uses[:], room.list[:0]
	default:
		uses, op.operands = make([]Use, n), slices.Grow(op.operands, n)
	}
	for i := range uses {
		use := &uses[i]
		use.Op, use.Index = op, len(op.operands)
		op.operands = append(op.operands, use)
	}
}

// SetArgs replaces all operands.
func (op *Op) SetArgs(values ...*Value) {
	for _, u := range op.operands {
		u.Set(nil)
	}
	op.operands = nil
	op.AddArgs(values...)
}

// NumResults returns the number of results.
func (op *Op) NumResults() int { return len(op.results) }

// Result returns result i.
func (op *Op) Result(i int) *Value { return op.results[i] }

// Results returns the results. The slice must not be changed.
func (op *Op) Results() []*Value { return slices.Clip(op.results) }

// AddResults appends results of the given types.
func (op *Op) AddResults(ts ...*Type) {
	for _, t := range ts {
		op.results = appendValue(op.results, Value{typ: t, op: op})
	}
}

// appendValue numbers v and adds it to a list. The first value shares an allocation with the list.
func appendValue(values []*Value, v Value) []*Value {
	if values != nil {
		v.index = len(values)
		return append(values, new(v))
	}
	room := &struct {
		first Value
		list  [3]*Value
	}{first: v}
	return append(room.list[:0], &room.first)
}

// RemoveResult removes result i, which must be unused.
func (op *Op) RemoveResult(i int) { op.results = removeValue(op.results, i) }

func removeValue(values []*Value, i int) []*Value {
	values = slices.Concat(values[:i], values[i+1:])
	for j, v := range values {
		v.index = j
	}
	return values
}

// Attr returns the attribute called name, or nil.
func (op *Op) Attr(name string) Attr { return lookup(op.attrs, name) }

// Attrs returns the attributes, sorted by name. The slice must not be changed.
func (op *Op) Attrs() []NamedAttr { return op.attrs }

// SetAttr sets an attribute, or removes it if a is nil. It returns op.
func (op *Op) SetAttr(name string, a Attr) *Op {
	if len(op.attrs) == 0 && a != nil {
		op.attrs = []NamedAttr{{name, a}}
		return op
	}
	i, found := slices.BinarySearchFunc(op.attrs, name, func(e NamedAttr, name string) int { return strings.Compare(e.Name, name) })
	rest := op.attrs[i:]
	if found {
		rest = rest[1:]
	}
	if a == nil {
		op.attrs = slices.Concat(op.attrs[:i], rest)
	} else {
		op.attrs = slices.Concat(op.attrs[:i], []NamedAttr{{name, a}}, rest)
	}
	return op
}

// IntAttr returns the value of an integer attribute, or 0.
func (op *Op) IntAttr(name string) int64 {
	if s, ok := op.Attr(name).(ScalarAttr); ok {
		return s.Int()
	}
	return 0
}

// StringAttr returns the value of a string attribute, or "".
func (op *Op) StringAttr(name string) string {
	s, _ := op.Attr(name).(StringAttr)
	return string(s)
}

// Regions returns the regions. The slice must not be changed.
func (op *Op) Regions() []*Region { return op.regions }

// Region returns region i.
func (op *Op) Region(i int) *Region { return op.regions[i] }

// Body returns the first block of region i, or nil if the region is empty.
func (op *Op) Body(i int) *Block {
	if blocks := op.regions[i].blocks; len(blocks) > 0 {
		return blocks[0]
	}
	return nil
}

// AddRegion appends an empty region.
func (op *Op) AddRegion() *Region {
	room := new(struct {
		region Region
		list   [1]*Region
		blocks [5]*Block
	})
	room.region = Region{op, room.blocks[:0]}
	if op.regions == nil {
		op.regions = room.list[:0]
	}
	op.regions = append(op.regions, &room.region)
	return &room.region
}

// Block returns the block that holds op. It is nil for a root and for an erased op.
func (op *Op) Block() *Block { return op.block }

// Parent returns the op that holds op, or nil.
func (op *Op) Parent() *Op {
	if op.block == nil {
		return nil
	}
	return op.block.Parent()
}

// Enclosing returns the closest op around op that one of defs defines, or nil.
func (op *Op) Enclosing(defs ...*OpDef) *Op {
	for op = op.Parent(); op != nil && !op.Is(defs...); {
		op = op.Parent()
	}
	return op
}

// Contains reports whether other is op or is nested in it.
func (op *Op) Contains(other *Op) bool {
	for other != nil && other != op {
		other = other.Parent()
	}
	return other != nil
}

// Next returns the following op of the block, or nil.
func (op *Op) Next() *Op { return op.next }

// Prev returns the preceding op of the block, or nil.
func (op *Op) Prev() *Op { return op.prev }

// Before reports whether op precedes other, which is in the same block.
func (op *Op) Before(other *Op) bool {
	op.block.number()
	return op.order < other.order
}

// MoveBefore moves op to just before other.
func (op *Op) MoveBefore(other *Op) { other.block.Insert(op, other) }

// Detach takes op out of its block. It keeps its operands and may be inserted elsewhere.
func (op *Op) Detach() {
	b := op.block
	if b == nil {
		return
	}
	if op.prev != nil {
		op.prev.next = op.next
	} else {
		b.first = op.next
	}
	if op.next != nil {
		op.next.prev = op.prev
	} else {
		b.last = op.prev
	}
	b.resize(-1)
	op.block, op.prev, op.next = nil, nil, nil
}

// Erase removes op and all that it holds. Its results must have no uses that stay.
func (op *Op) Erase() {
	for _, r := range op.regions {
		for _, b := range r.blocks {
			for b.last != nil {
				b.last.Erase()
			}
		}
	}
	op.SetArgs()
	op.Detach()
}

// ReplaceWith moves the uses of op's results to values and erases op.
func (op *Op) ReplaceWith(values ...*Value) {
	for i, v := range op.results {
		v.ReplaceUses(values[i])
	}
	op.Erase()
}

// Unused reports whether no result of op is used.
func (op *Op) Unused() bool {
	return !slices.ContainsFunc(op.results, func(v *Value) bool { return v.firstUse != nil })
}

// Lookup returns the op in op's first region whose sym_name is name, or nil.
func (op *Op) Lookup(name string) *Op {
	if body := op.Body(0); body != nil {
		for inner := body.first; inner != nil; inner = inner.next {
			if inner.Attr("sym_name") == StringAttr(name) {
				return inner
			}
		}
	}
	return nil
}

// Resolve returns the op that a symbol used by op refers to, or nil.
func (op *Op) Resolve(symbol SymbolAttr) *Op {
	for op = op.Parent(); op != nil && !op.Has(SymbolTable); {
		op = op.Parent()
	}
	if op != nil {
		op = op.Lookup(symbol.Name)
	}
	if op == nil || symbol.Nested == "" {
		return op
	}
	if !op.Has(SymbolTable) {
		return nil
	}
	return op.Lookup(symbol.Nested)
}
