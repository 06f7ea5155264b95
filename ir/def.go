package ir

import (
	"slices"
	"strings"
	"sync"
)

// Traits are facts about every op of a definition.
type Traits uint32

// The traits. An op with none of the first three may have any effect.
const (
	// NoEffects: the op itself has no effect, though those in its regions may.
	NoEffects Traits = 1 << iota
	// ReadOnly: the op reads or allocates memory, and does nothing else.
	ReadOnly
	// ViaMemRefs: the op has effects only if an operand is a memref.
	ViaMemRefs
	// Terminator: the op ends a block.
	Terminator
	// NoTerminator: the op's blocks need no terminator, and their ops are in no order.
	NoTerminator
	// SingleBlock: each region has at most one block.
	SingleBlock
	// Isolated: the op's regions use no value from outside.
	Isolated
	// SymbolTable: the ops in the first region are found by their sym_name.
	SymbolTable
	// ConstantLike: the result is the attribute "value".
	ConstantLike
	// Commutative: the two operands may trade places.
	Commutative
	// Elementwise: on vectors and tensors the op applies to each element.
	Elementwise
	// ViewLike: the first result shows elements of the first operand, a tensor or memref, without copying them.
	ViewLike
	// Indexed: the op reads or writes a memref at one position, whose indices are the operands after the memref.
	Indexed
	// Divides: the op is undefined if its second operand, an integer, is zero.
	Divides
	// Positional: the result depends on the op that holds this one.
	Positional
)

// ScalarFunc computes one scalar from up to three. All are given as bits; see [Type.IntBits].
type ScalarFunc func(x, y, z uint64) uint64

// OpDef says all that is known about one kind of op.
//
// Operands and Results declare groups of values, separated by spaces, as name:rule.
// A suffix of "..." allows any number of values and "?" at most one. The rule is
// a scalar type (index, i1, i32, i64), a class (any, int, float, complex, tensor, memref, vector,
// shaped; int and float also admit vectors and tensors of them), or a relation to
// another group: same(g), elem(g), part(g) of a complex number, or bools(g) for i1 in the shape of g.
// Rules are checked by [Verify], and give the parser the types that the text leaves out.
// With several groups of variable size, the attribute operandSegmentSizes holds their sizes.
//
// Syntax is the custom form after the op's name. Text stands for itself, and braces hold directives:
//
//	{g}                  the operands of group g
//	{type g}             the types of operand or result group g
//	{functype}           (operand types) -> result types
//	{attrs}              the attributes that no directive shows, as a dictionary
//	{attributes}         the same, after the keyword "attributes"
//	{attr a}             attribute a
//	{int a T}            attribute a, an integer of type T, without the type
//	{ints a}             attribute a, an array<i64>, as [1, 2]
//	{mixed g a}          [%x, 4]: array a, whose Dynamic entries come from group g
//	{symbol a}           attribute a, a string, as @name
//	{flag a word}        word, if the unit attribute a is there
//	{enum a w0 w1 ...}   attribute a, an i64, as the word at that position
//	{body a dialect.x}   attribute a, which is #dialect.x<text>, as <text>
//	{region}             the next region, with the arguments that it declares
//	{name}               an entry of Fields
//	{?} ... {/}          a part that starts with text, an operand group or a flag, and that is
//	                     printed if its first directive has something to show
//
// An op whose form is too irregular for that has Parse and Print instead. One with neither has only the generic form.
type OpDef struct {
	Name     string
	Operands string
	Results  string
	// Regions is the number of regions, or -1 for any.
	Regions int
	Traits  Traits

	Syntax string
	Fields map[string]Field
	Parse  func(p *Parser, op *Op)
	Print  func(p *Printer, op *Op)
	// Fits, if set, says whether Print can show the op. One that it cannot gets the generic form.
	Fits func(op *Op) bool
	// Props names the op's own attributes beyond those in Syntax. The generic form shows both as properties.
	Props []string
	// Yield is the terminator that the parser adds to a block that has none.
	Yield *OpDef

	// Check verifies what the rules cannot. It runs after them, and before the ops inside are checked.
	Check func(op *Op) error
	// Eval returns the function that computes one element of the given result. It serves the folder and the interpreter.
	Eval func(op *Op, result int) ScalarFunc
	// Fold returns a value that exists already and equals the op's only result, or nil.
	Fold func(op *Op) *Value
	// Info is for the dialect's own use.
	Info any

	compiled func() *compiledDef
}

// Field is a directive of an op's own.
type Field struct {
	// Attrs names the attributes that the field shows.
	Attrs []string
	Parse func(p *Parser, op *Op)
	Print func(p *Printer, op *Op)
}

// Dialect extends the parser.
type Dialect struct {
	// Op is asked for the ops that have not been defined, and may return nil.
	// It lets a large dialect call [Define] on demand.
	Op func(name string) *OpDef
	// Type parses the rest of a type whose name, such as "spirv.ptr", has been read.
	// If it is nil or returns nil, the type is kept as text.
	Type func(p *Parser, name string) *Type
}

var defs, dialects sync.Map

// Define registers an op and returns its definition. If the name is taken, it returns the earlier definition.
func Define(def OpDef) *OpDef {
	def.compiled = sync.OnceValue(def.compile)
	known, _ := defs.LoadOrStore(def.Name, &def)
	return known.(*OpDef)
}

// DefineDialect registers the hooks of a dialect. The types of other dialects are refused.
func DefineDialect(name string, d Dialect) { dialects.Store(name, d) }

func dialectOf(name string) (Dialect, bool) {
	prefix, _, _ := strings.Cut(name, ".")
	d, _ := dialects.Load(prefix)
	dialect, ok := d.(Dialect)
	return dialect, ok
}

// LookupOp returns the definition of the op called name, or nil.
func LookupOp(name string) *OpDef {
	if def, ok := defs.Load(name); ok {
		return def.(*OpDef)
	}
	if d, _ := dialectOf(name); d.Op != nil {
		return d.Op(name)
	}
	return nil
}

// Dialect returns the part of the name before the first dot.
func (def *OpDef) Dialect() string {
	prefix, _, _ := strings.Cut(def.Name, ".")
	return prefix
}

// compiledDef is what the strings of an OpDef say. It is made on first use, to keep start-up short.
type compiledDef struct {
	operands, results []group
	segmented         bool
	elements          []element
	shown             []string // the attributes that the syntax shows
	required          []string
	props             []string
}

const segmentSizes = "operandSegmentSizes"

func (def *OpDef) compile() *compiledDef {
	c := &compiledDef{operands: parseGroups(def.Operands), results: parseGroups(def.Results)}
	variable := 0
	for _, g := range c.operands {
		if g.variable {
			variable++
		}
	}
	if c.segmented = variable > 1; c.segmented {
		c.shown = append(c.shown, segmentSizes)
	}
	c.compileSyntax(def)
	c.props = slices.Concat(c.shown, def.Props)
	return c
}

// Module is builtin.module, the root of a program.
var Module = Define(OpDef{
	Name:    "builtin.module",
	Regions: 1,
	Traits:  NoTerminator | SingleBlock | Isolated | SymbolTable,
	Props:   []string{"sym_name", "sym_visibility"},
	Parse: func(p *Parser, op *Op) {
		if p.Peek("@") {
			op.SetAttr("sym_name", StringAttr(p.SymbolName()))
		}
		p.KeywordAttrs(op)
		p.Region(op, []Param{})
	},
	Print: func(p *Printer, op *Op) {
		if name := op.StringAttr("sym_name"); name != "" {
			p.Printf(" %v", SymbolAttr{Name: name})
		}
		p.KeywordAttrs(op, "sym_name")
		p.Region(op.regions[0], HideArgs)
	},
	Check: func(op *Op) error {
		if len(op.Body(0).args) > 0 {
			return op.Errorf("cannot have arguments")
		}
		return nil
	},
})

// NewModule returns an empty module.
func NewModule(loc Loc) *Op {
	op := NewOp(Module, loc, nil)
	op.AddRegion().AddBlock()
	return op
}
