package spvbin

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/spvgen/spvgen/spirv/spec"
)

// maxBound is the specification's universal limit on ids.
const maxBound = 4_194_303

// Decode reads a binary of either byte order and checks it: the grammar of each instruction, the
// module's layout, ids, control flow, dominance, capabilities and the types of operands.
func Decode(data []byte) (*Module, error) {
	words, err := Words(data)
	if err != nil {
		return nil, err
	}
	m, unfit, err := DecodeWords(words)
	if err = cmp.Or(err, unfit); err != nil {
		return nil, err
	}
	return m, nil
}

// DecodeWords is Decode for words in the host's byte order, which the module keeps. It sets apart
// as unfit the first fault that leaves the module readable, though no driver may see it: a missing
// capability or entry point, or a shader's unstructured control flow.
func DecodeWords(words []uint32) (m *Module, unfit, err error) {
	m = &Module{Words: words, capabilities: map[spec.Capability]bool{}}
	for _, step := range []func() error{m.readHeader, m.readInsts, m.checkLayout, m.checkIDs, m.checkFlowAndTypes} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	return m, m.tolerated, nil
}

// sideBySide runs two checks that share no state, at once if they cover many instructions. If no
// processor takes up the second in time, it is run here, so that a busy machine causes no wait.
func sideBySide(insts int, first, second func()) {
	var once sync.Once
	if insts > 2000 {
		go once.Do(second)
	}
	first()
	once.Do(second)
}

func (m *Module) checkFlowAndTypes() error {
	var flow, missing, types error
	sideBySide(len(m.Insts), func() { flow = m.checkFlow() }, func() { missing, types = m.checkTypes() })
	m.tolerate(missing)
	return cmp.Or(flow, types)
}

func (m *Module) tolerate(err error) { m.tolerated = cmp.Or(m.tolerated, err) }

func (m *Module) readHeader() error {
	w := m.Words
	switch {
	case len(w) > 0 && w[0] != spec.Magic:
		return &Error{0, fmt.Sprintf("not SPIR-V: the magic number is %#08x", w[0])}
	case len(w) < HeaderWords:
		return &Error{len(w), "the file ends inside the header"}
	case len(w) > math.MaxInt32:
		return &Error{math.MaxInt32, "the file is too long"}
	case w[1] < uint32(spec.V1_0) || w[1] > uint32(spec.V1_6) || w[1]&0xff != 0:
		return &Error{1, fmt.Sprintf("the version word %#08x is not SPIR-V 1.0 to 1.6", w[1])}
	case w[3] == 0 || w[3] > maxBound:
		return &Error{3, fmt.Sprintf("the id bound %d is outside 1 to %d", w[3], maxBound)}
	case w[4] != 0:
		return &Error{4, fmt.Sprintf("the reserved word is %d, not 0", w[4])}
	}
	m.Version = spec.Version(w[1])
	if int(w[3]) <= 4*len(w) {
		m.dense = make([]int32, w[3])
	} else {
		m.sparse = map[uint32]int32{}
	}
	return nil
}

func (m *Module) readInsts() error {
	count := 0
	for at := HeaderWords; at < len(m.Words); count++ {
		size, op := int(m.Words[at]>>16), spec.Op(m.Words[at])
		switch {
		case op.Inst() == nil:
			return &Error{at, fmt.Sprintf("unknown %v", op)}
		case size == 0:
			return &Error{at, fmt.Sprintf("%v has a word count of 0", op)}
		case size > len(m.Words)-at:
			return &Error{at, fmt.Sprintf("the file ends inside %v, which has %d words", op, size)}
		}
		m.opcodes[op/64] |= 1 << (op % 64)
		at += size
	}
	m.Insts = make([]Inst, count)
	r := reader{m: m}
	at := HeaderWords
	for i := range m.Insts {
		end := at + int(m.Words[at]>>16)
		in := &m.Insts[i]
		in.Op, in.Index, in.Offset, in.Args = spec.Op(m.Words[at]), int32(i), int32(at), m.Words[at+1:end:end]
		if err := r.inst(in); err != nil {
			return err
		}
		at = end
	}
	return nil
}

// reader divides instructions into operands by the grammar.
type reader struct {
	m        *Module
	lists    Slab[Operand]
	forms    Slab[Form]
	recent   [251]*Inst // by a hash of the opcode and the word count
	operands []Operand  // of in, so far
	in       *Inst
	grammar  *spec.Inst // of in
	at       int
	slot     uint8
}

func (r *reader) inst(in *Inst) error {
	r.in, r.at = in, 0
	r.grammar = in.Op.Inst()
	if err := r.result(); err != nil {
		return err
	}
	if err := r.selectGrammar(); err != nil {
		return err
	}
	recent := &r.recent[r.m.Words[in.Offset]%uint32(len(r.recent))]
	if r.dividesLike(*recent) {
		in.Form = (*recent).Form
	} else if err := r.divide(); err != nil {
		return err
	}
	*recent = in
	return r.define()
}

// dividesLike reports whether r.in differs from an earlier instruction only in ids that have no
// bearing on the sizes of its operands. Most instructions have such a twin, and share its Form.
func (r *reader) dividesLike(earlier *Inst) bool {
	in := r.in
	if earlier == nil || in.Op != earlier.Op || r.grammar != earlier.Grammar || len(in.Args) != len(earlier.Args) || in.Op == spec.OpSwitch {
		return false
	}
	for _, o := range earlier.Operands {
		if !o.Kind.IsID() && (o.Len > 1 || in.Word(o) != earlier.Word(o) || o.Kind == spec.KindLiteralContextDependentNumber) {
			return false
		}
	}
	return true
}

func (r *reader) divide() error {
	in := r.in
	r.operands = r.operands[:0]
	for i, slot := range r.grammar.Operands {
		r.slot = uint8(i)
		if err := r.repeat(slot); err != nil {
			return err
		}
	}
	if r.at < len(in.Args) {
		return in.Errorf("%d words follow the last operand", len(in.Args)-r.at)
	}
	in.Form = r.forms.New(Form{r.lists.Take(len(r.operands)), r.grammar})
	copy(in.Operands, r.operands)
	return nil
}

func (r *reader) result() error {
	in := r.in
	if r.grammar.HasType {
		if len(in.Args) == 0 || in.Args[0] == 0 {
			return in.Errorf("the result type is missing")
		}
		in.Type, in.Args = in.Args[0], in.Args[1:]
		if def := r.m.Def(in.Type); def == nil || !IsType(def.Op) {
			return in.Errorf("the result type %%%d is not a type defined earlier", in.Type)
		}
	}
	if r.grammar.HasResult {
		if len(in.Args) == 0 || in.Args[0] == 0 {
			return in.Errorf("the result id is missing")
		}
		in.Result, in.Args = in.Args[0], in.Args[1:]
	}
	return nil
}

func (r *reader) define() error {
	m, in := r.m, r.in
	switch {
	case in.Op == spec.OpCapability:
		Imply(m.capabilities, spec.Capability(in.Args[0]))
	case in.Result == 0:
	case in.Result >= m.Words[3]:
		return in.Errorf("the result %%%d is not below the id bound %d", in.Result, m.Words[3])
	case m.Def(in.Result) != nil:
		return in.Errorf("%%%d is already defined at word %d", in.Result, m.Def(in.Result).Offset)
	case m.sparse != nil:
		m.sparse[in.Result] = in.Index + 1
	default:
		m.dense[in.Result] = in.Index + 1
	}
	return nil
}

// AnyIDs is the grammar of every non-semantic instruction, known or not.
var AnyIDs = spec.Inst{Name: "ExtInst", HasType: true, HasResult: true,
	Operands: []spec.Operand{{Name: "operands", Kind: spec.KindIdRef, Variadic: true}}}

// NonSemantic reports whether the instructions of a set can be ignored.
func NonSemantic(set string) bool { return strings.HasPrefix(set, "NonSemantic.") }

// selectGrammar handles the instructions whose first words say what the others mean.
func (r *reader) selectGrammar() error {
	in := r.in
	switch {
	case in.Op == spec.OpSpecConstantOp:
		if len(in.Args) == 0 {
			return in.Errorf("the operation is missing")
		}
		r.at, r.grammar = 1, spec.Op(in.Args[0]).Inst()
		if in.Args[0] > math.MaxUint16 || !IsSpecOperation(spec.Op(in.Args[0])) {
			return in.Errorf("opcode %d cannot compute a specialization constant", in.Args[0])
		}
	case in.IsExt():
		if len(in.Args) < 2 {
			return in.Errorf("the instruction number is missing")
		}
		if def := r.m.Def(in.Args[0]); def == nil || def.Op != spec.OpExtInstImport {
			return in.Errorf("%%%d is not an imported instruction set", in.Args[0])
		}
		r.at, r.grammar = 2, &AnyIDs
		name := r.m.SetName(in)
		if NonSemantic(name) {
			return nil
		}
		set := spec.FindExtSet(name)
		if set == nil {
			return in.Errorf("unknown instruction set %q", name)
		}
		if r.grammar = set.Inst(in.Args[1]); r.grammar == nil {
			return in.Errorf("%s has no instruction %d", name, in.Args[1])
		}
	}
	return nil
}

// IsSpecOperation reports whether OpSpecConstantOp can apply the opcode.
func IsSpecOperation(op spec.Op) bool {
	inst := op.Inst()
	if inst == nil || !inst.HasType {
		return false
	}
	switch inst.Class {
	case "Arithmetic", "Bit", "Composite", "Conversion", "Relational_and_Logical":
		return true
	}
	return strings.Contains(inst.Name, "AccessChain") || strings.HasPrefix(inst.Name, "CooperativeMatrixLength")
}

func (r *reader) repeat(slot spec.Operand) error {
	for {
		if r.at == len(r.in.Args) && (slot.Optional || slot.Variadic) {
			return nil
		}
		if err := r.operand(slot); err != nil || !slot.Variadic {
			return err
		}
	}
}

func (r *reader) operand(slot spec.Operand) error {
	kind, in := slot.Kind, r.in
	if parts := kind.Parts(); parts != nil {
		if err := r.operand(parts[0]); err != nil {
			return err
		}
		return r.operand(parts[1])
	}
	size, err := r.size(kind)
	if err != nil {
		return err
	}
	if size > len(in.Args)-r.at {
		return in.Errorf("the operand %q is missing or cut short", slot.Name)
	}
	r.operands = append(r.operands, Operand{kind, r.slot, uint16(r.at), uint16(size)})
	value := in.Args[r.at]
	r.at += size
	if !kind.IsEnum() {
		return nil
	}
	var room [4]*spec.Enumerant
	enumerants, ok := kind.Split(room[:0], value)
	if !ok {
		return in.Errorf("unknown %v %d", kind, value)
	}
	for _, e := range enumerants {
		for _, param := range e.Params {
			if err := r.repeat(param); err != nil {
				return err
			}
		}
	}
	return nil
}

// size returns the number of words in the next operand.
func (r *reader) size(kind spec.Kind) (int, error) {
	in := r.in
	switch {
	case kind == spec.KindLiteralString:
		for i, w := range in.Args[r.at:] {
			if w>>24 == 0 || w>>16&0xff == 0 || w>>8&0xff == 0 || w&0xff == 0 {
				return i + 1, nil
			}
		}
		return 0, in.Errorf("a string has no terminating zero")
	case kind == spec.KindLiteralContextDependentNumber:
		return r.numberSize(in.Type)
	case kind == spec.KindLiteralInteger && in.Op == spec.OpSwitch:
		selector := r.m.Def(in.Args[0])
		if selector == nil {
			return 0, in.Errorf("the selector %%%d is not defined earlier", in.Args[0])
		}
		return r.numberSize(selector.Type)
	}
	return 1, nil
}

func (r *reader) numberSize(typeID uint32) (int, error) {
	t := r.m.Def(typeID)
	if t == nil || t.Op != spec.OpTypeInt && t.Op != spec.OpTypeFloat || t.Args[0] == 0 || t.Args[0] > 64 {
		return 0, r.in.Errorf("a literal needs an integer or floating-point type of 1 to 64 bits")
	}
	return int(t.Args[0]+31) / 32, nil
}
