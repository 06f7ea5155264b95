// Package patch fits the binary of a kernel to the device that it has come to. Only the runtime knows that device,
// so these changes cannot be left to the compiler. Each takes a valid module with one entry point.
package patch

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// stream is a run of instructions.
type stream []uint32

func (s *stream) emit(op spec.Op, operands ...uint32) { *s = spvbin.AppendInst(*s, op, operands...) }

// editor collects changes to a module.
type editor struct {
	*spvbin.Module
	bound uint32
	// known has the ids of types, constants and helper functions, by what defines them.
	known    map[string]uint32
	added    map[spvbin.Section]*stream // at the end of each
	replaced map[int32]*stream
}

// edit returns the module as change leaves it.
func edit(words []uint32, change func(e *editor) error) ([]uint32, error) {
	module, _, err := spvbin.DecodeWords(words)
	if err != nil {
		return nil, err
	}
	e := &editor{module, words[3], map[string]uint32{}, map[spvbin.Section]*stream{}, map[int32]*stream{}}
	for in := range e.Outline() {
		if spvbin.IsType(in.Op) {
			e.known[fmt.Sprint(in.Op, in.Args)] = in.Result
		}
	}
	if err := change(e); err != nil {
		return nil, err
	}
	return e.finish(), nil
}

func (e *editor) finish() []uint32 {
	words := slices.Clone(e.Words[:spvbin.HeaderWords])
	words[3] = e.bound
	var current spvbin.Section
	advance := func(to spvbin.Section) {
		for ; current < to; current++ {
			words = append(words, *e.section(current)...)
		}
	}
	for i := range e.Insts {
		in := &e.Insts[i]
		advance(spvbin.SectionOf(in.Op))
		if s := e.replaced[in.Index]; s != nil {
			words = append(words, *s...)
		} else {
			words = append(words, e.WordsOf(in)...)
		}
	}
	advance(spvbin.Functions + 1)
	return words
}

func (e *editor) section(s spvbin.Section) *stream {
	if e.added[s] == nil {
		e.added[s] = new(stream)
	}
	return e.added[s]
}

// add puts an instruction at the end of its section.
func (e *editor) add(op spec.Op, operands ...uint32) {
	e.section(spvbin.SectionOf(op)).emit(op, operands...)
}

// replace removes an instruction, and returns what stands in its place.
func (e *editor) replace(in *spvbin.Inst) *stream {
	e.replaced[in.Index] = new(stream)
	return e.replaced[in.Index]
}

func (e *editor) newID() uint32 {
	e.bound++
	return e.bound - 1
}

// value emits an instruction with a new result.
func (e *editor) value(s *stream, op spec.Op, t uint32, operands ...uint32) uint32 {
	id := e.newID()
	s.emit(op, append([]uint32{t, id}, operands...)...)
	return id
}

// typeID returns a type, which it declares if the module lacks it.
func (e *editor) typeID(op spec.Op, operands ...uint32) uint32 {
	key := fmt.Sprint(op, operands)
	if e.known[key] == 0 {
		e.known[key] = e.newID()
		e.add(op, append([]uint32{e.known[key]}, operands...)...)
	}
	return e.known[key]
}

func (e *editor) wordType() uint32 { return e.typeID(spec.OpTypeInt, 32, 0) }

func (e *editor) constant(t, value uint32) uint32 {
	key := fmt.Sprint(spec.OpConstant, t, value)
	if e.known[key] == 0 {
		e.known[key] = e.value(e.section(spvbin.Globals), spec.OpConstant, t, value)
	}
	return e.known[key]
}

func (e *editor) word(value uint32) uint32 { return e.constant(e.wordType(), value) }

// declared returns the instructions at module level that have an opcode.
func (e *editor) declared(op spec.Op) (all []*spvbin.Inst) {
	for in := range e.Outline() {
		if in.Op == op {
			all = append(all, in)
		}
	}
	return all
}

// decorated returns the decorations of one kind.
func (e *editor) decorated(d spec.Decoration) []*spvbin.Inst {
	return slices.DeleteFunc(e.declared(spec.OpDecorate), func(in *spvbin.Inst) bool { return spec.Decoration(in.Args[1]) != d })
}

// need declares a capability, unless the module has it.
func (e *editor) need(c spec.Capability) {
	if key := fmt.Sprint(spec.OpCapability, c); !e.Has(c) && e.known[key] == 0 {
		e.known[key] = 1
		e.add(spec.OpCapability, uint32(c))
	}
}

// needExtension declares an extension, unless the module has it or a version that includes it.
func (e *editor) needExtension(name string, coreSince spec.Version) {
	named := func(in *spvbin.Inst) bool { return in.Text(in.Operands[0]) == name }
	if e.Version < coreSince && !slices.ContainsFunc(e.declared(spec.OpExtension), named) {
		e.add(spec.OpExtension, spvbin.AppendString(nil, name)...)
	}
}

// newVariable declares a global variable, and lists it in the entry point where the version wants that.
func (e *editor) newVariable(pointer uint32, class spec.StorageClass) uint32 {
	id := e.value(e.section(spvbin.Globals), spec.OpVariable, pointer, uint32(class))
	if e.Version >= spec.V1_4 || class == spec.StorageClassInput {
		entry := e.declared(spec.OpEntryPoint)[0]
		operands := entry.Args
		if s := e.replaced[entry.Index]; s != nil {
			operands = (*s)[1:]
		}
		e.replace(entry).emit(entry.Op, append(slices.Clip(operands), id)...)
	}
	return id
}
