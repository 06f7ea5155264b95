package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Confine keeps each access to a buffer inside the arrays of its bound range, for a device that does not.
// A stray load of a scalar or a vector gives zero, and a stray store or atomic does nothing. Other uses of a stray index go to element 0.
func Confine(words []uint32) ([]uint32, error) {
	return edit(words, func(e *editor) error {
		c := &confiner{editor: e, inside: map[uint32]uint32{}, truth: e.typeID(spec.OpTypeBool)}
		for i := range e.Insts {
			switch in := &e.Insts[i]; {
			case in.Block == nil:
			case isChain(in):
				c.chain(in)
			case len(in.Args) == 0 || c.inside[in.Args[0]] == 0:
			case in.Op == spec.OpLoad:
				c.load(in)
			case in.Op == spec.OpStore || strings.HasPrefix(in.Op.Inst().Name, "Atomic"):
				c.guard(in)
			}
		}
		return nil
	})
}

type confiner struct {
	*editor
	// inside has, for a pointer, whether all of its indices were in range.
	inside map[uint32]uint32
	truth  uint32
}

func (c *confiner) chain(in *spvbin.Inst) {
	root, indices := c.path(in.Result)
	class := spec.StorageClass(c.Def(in.Type).Args[0])
	if class != spec.StorageClassStorageBuffer && class != spec.StorageClassUniform || c.Def(root).Op != spec.OpVariable {
		return
	}
	var outer *spvbin.Inst
	t := c.Pointee(c.Def(root).Type)
	if t.Op != spec.OpTypeStruct { // an array of descriptors, which only other compilers make, and bind to whole buffers
		return
	}
	code, args, inside := c.replace(in), slices.Clone(in.Args), c.inside[in.Args[0]]
	earlier := len(indices) - len(args[1:]) // those of the chain that this one continues
	for i, index := range indices {
		_, isConstant := c.Integer(index)
		var length uint32
		switch {
		case i < earlier:
		case t.Op == spec.OpTypeRuntimeArray:
			length = c.value(code, spec.OpArrayLength, c.wordType(), root, uint32(len(outer.Args)-1))
		case t.Op == spec.OpTypeArray && !isConstant:
			length = t.Args[1]
			if n, ok := c.Integer(length); ok {
				length = c.word(uint32(n))
			}
		}
		if length != 0 {
			fits := c.below(code, index, length)
			indexType := c.Def(index).Type
			args[1+i-earlier], inside = c.value(code, spec.OpSelect, indexType, fits, index, c.null(indexType)), c.both(code, inside, fits)
		}
		member, _ := c.Integer(index)
		if t.Op != spec.OpTypeStruct {
			member = 0
		}
		outer, t = t, c.Def(t.Args[member])
	}
	code.emit(in.Op, append([]uint32{in.Type, in.Result}, args...)...)
	c.inside[in.Result] = inside
}

// below compares an index of any width with a length of 32 bits.
func (c *confiner) below(code *stream, index, length uint32) uint32 {
	switch width := c.widthOf(index); {
	case width > 32:
		length = c.value(code, spec.OpUConvert, c.typeID(spec.OpTypeInt, width, 0), length)
	case width < 32:
		index = c.value(code, spec.OpSConvert, c.wordType(), index)
	}
	return c.value(code, spec.OpULessThan, c.truth, index, length)
}

func (c *confiner) both(code *stream, x, y uint32) uint32 {
	if x == 0 {
		return y
	}
	return c.value(code, spec.OpLogicalAnd, c.truth, x, y)
}

func (c *confiner) null(t uint32) uint32 {
	key := fmt.Sprint(spec.OpConstantNull, t)
	if c.known[key] == 0 {
		c.known[key] = c.value(c.section(spvbin.Globals), spec.OpConstantNull, t)
	}
	return c.known[key]
}

// computes reports whether a type is a scalar or a vector that a kernel may do more with than load and store.
func (c *confiner) computes(t *spvbin.Inst) bool {
	switch t.Op {
	case spec.OpTypeVector:
		return c.computes(c.Def(t.Args[0]))
	case spec.OpTypeInt:
		return t.Args[0] >= 32 || c.Has(map[uint32]spec.Capability{8: spec.CapabilityInt8, 16: spec.CapabilityInt16}[t.Args[0]])
	case spec.OpTypeFloat:
		return t.Args[0] >= 32 || c.Has(spec.CapabilityFloat16)
	}
	return false
}

func (c *confiner) load(in *spvbin.Inst) {
	t := c.Def(in.Type)
	if !c.computes(t) {
		return
	}
	code, inside := c.replace(in), c.inside[in.Args[0]]
	if t.Op == spec.OpTypeVector {
		inside = c.value(code, spec.OpCompositeConstruct, c.typeID(spec.OpTypeVector, c.truth, t.Args[1]), slices.Repeat([]uint32{inside}, int(t.Args[1]))...)
	}
	code.emit(spec.OpSelect, in.Type, in.Result, inside, c.value(code, in.Op, in.Type, in.Args...), c.null(in.Type))
}

// guard moves a store or an atomic to a function that can skip it. A pointer cannot be passed, so that makes it anew.
func (c *confiner) guard(in *spvbin.Inst) {
	if in.Op == spec.OpStore && !c.mayPass(c.Def(c.Def(in.Args[1]).Type)) {
		return
	}
	result, id := in.Type, in.Result
	if result == 0 {
		result, id = c.typeID(spec.OpTypeVoid), c.newID()
	}
	root, indices := c.path(in.Args[0])
	operands := slices.Clone(in.Args)
	values, signature := []uint32{c.inside[in.Args[0]]}, []uint32{result, c.truth}
	var places []*uint32
	pass := func(place *uint32) {
		if def := c.Def(*place); def.Block != nil {
			values, signature, places, *place = append(values, *place), append(signature, def.Type), append(places, place), 0
		}
	}
	indices = slices.Clone(indices)
	for i := range indices {
		pass(&indices[i])
	}
	for _, o := range in.Operands[1:] {
		if o.Kind.IsID() {
			pass(&operands[o.Start])
		}
	}
	key := fmt.Sprint(in.Op, signature, root, indices, operands[1:])
	if c.known[key] == 0 {
		c.known[key] = c.newID()
		f := c.section(spvbin.Functions)
		f.emit(spec.OpFunction, result, c.known[key], 0, c.typeID(spec.OpTypeFunction, signature...))
		inside := c.value(f, spec.OpFunctionParameter, c.truth)
		for i, place := range places {
			*place = c.value(f, spec.OpFunctionParameter, signature[2+i])
		}
		c.onlyIf(f, inside, in.Type, func() uint32 {
			operands[0] = c.value(f, spec.OpAccessChain, c.Def(in.Args[0]).Type, append([]uint32{root}, indices...)...)
			if in.Type != 0 {
				return c.value(f, in.Op, in.Type, operands...)
			}
			f.emit(in.Op, operands...)
			return 0
		})
	}
	c.replace(in).emit(spec.OpFunctionCall, append([]uint32{result, id, c.known[key]}, values...)...)
}

// mayPass reports whether a function may take a value of type t.
func (c *confiner) mayPass(t *spvbin.Inst) bool {
	switch t.Op {
	case spec.OpTypeStruct:
		return !slices.ContainsFunc(t.Args, func(member uint32) bool { return !c.mayPass(c.Def(member)) })
	case spec.OpTypeArray, spec.OpTypeMatrix:
		return c.mayPass(c.Def(t.Args[0]))
	}
	return c.computes(t)
}

// onlyIf emits the body of a function that returns what body gives if a condition holds, and else zero.
func (c *confiner) onlyIf(f *stream, condition, t uint32, body func() uint32) {
	entry, then, merge := c.newID(), c.newID(), c.newID()
	f.emit(spec.OpLabel, entry)
	f.emit(spec.OpSelectionMerge, merge, 0)
	f.emit(spec.OpBranchConditional, condition, then, merge)
	f.emit(spec.OpLabel, then)
	result := body()
	f.emit(spec.OpBranch, merge)
	f.emit(spec.OpLabel, merge)
	if t == 0 {
		f.emit(spec.OpReturn)
	} else {
		f.emit(spec.OpReturnValue, c.value(f, spec.OpPhi, t, result, then, c.null(t), entry))
	}
	f.emit(spec.OpFunctionEnd)
}
