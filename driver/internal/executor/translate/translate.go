// Package translate turns a checked SPIR-V module into the executor's code. It inlines all calls,
// splits composites into scalars, and follows pointers back to their variables.
package translate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Bounds on what a module may ask for, since running out of memory or stack would end the process.
const (
	maxWork    = 1 << 21 // instructions, after inlining
	callWork   = 64      // what a call counts as
	maxScalars = 1 << 16 // in one value
	maxDepth   = 256     // of types, constants and calls
)

// Options describe the kernel and the device.
type Options struct {
	Kernel       *program.Kernel
	SubgroupSize int
	Sanitize     bool
	// Strict, if it is set, has all that arithmetic keeps to beyond Vulkan's rules.
	Strict *target.Target
}

type translator struct {
	Options
	module  *spvbin.Module
	program *code.Program
	strict  *strictness // or nil

	notes     map[note][]uint32
	groups    map[note][]uint32 // by id and member
	names     map[uint32]string
	functions map[uint32]*spvbin.Func
	types     map[uint32]*typ
	globals   map[uint32]value
	constants map[code.RegInfo]code.Reg
	classes   map[spec.StorageClass]pointer
	// privateLoads are the results of loads from private regions.
	privateLoads map[code.Reg]bool

	frame       *frame
	block       *code.Block
	inst        *spvbin.Inst
	loc         string
	site        *code.Site
	work, depth int
}

// note is a decoration of an id, or of one of its members.
type note struct {
	id, member uint32
	decoration spec.Decoration
}

const noMember = ^uint32(0)

// value is the scalars of a SPIR-V value in order, or a pointer, or an image and a sampler or one of them.
type value struct {
	regs           []code.Reg
	pointer        *pointer
	image, sampler *descriptor
}

// refusal is the panic that stops a translation.
type refusal struct{ error }

// Kernel translates an entry point. Specialization constants have their default values.
func Kernel(m *spvbin.Module, options Options) (p *code.Program, err error) {
	t := &translator{
		Options: options,
		module:  m,
		program: &code.Program{WorkgroupSize: options.Kernel.WorkgroupSize, SubgroupSize: options.SubgroupSize, Regs: make([]code.RegInfo, 1)},

		notes:     map[note][]uint32{},
		groups:    map[note][]uint32{},
		names:     map[uint32]string{},
		functions: map[uint32]*spvbin.Func{},
		types:     map[uint32]*typ{},
		globals:   map[uint32]value{},
		constants: map[code.RegInfo]code.Reg{},
		classes:   map[spec.StorageClass]pointer{},

		privateLoads: map[code.Reg]bool{},
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			p, err = nil, r.error
		default: // the checker does not know every rule of SPIR-V
			p, err = nil, t.inst.Errorf("is malformed (%v)", r)
		}
	}()
	t.inst = &m.Insts[0]
	entry := t.readDeclarations()
	if entry == nil {
		return nil, errors.New("the module has no compute entry point of that name")
	}
	t.strict = newStrictness(t)
	t.start(&code.Block{})
	t.defineGlobals()
	t.inline(entry, nil)
	t.program.Finish(t.Sanitize || t.strict != nil)
	return t.program, nil
}

func (t *translator) refuse(format string, args ...any) {
	panic(refusal{t.inst.Errorf(format, args...)})
}

func (t *translator) unsupported(what string) {
	t.refuse("the built-in executor does not support %s", what)
}

// spend counts work against the bound.
func (t *translator) spend(work int) {
	if t.work += work; t.work > maxWork {
		t.refuse("the kernel is too large for the built-in executor: it has over %d scalar instructions", maxWork)
	}
}

// descend counts a level of recursion, until the result is called.
func (t *translator) descend() func() {
	if t.depth++; t.depth > maxDepth {
		t.refuse("types, constants or calls are recursive, or nest more than %d deep", maxDepth)
	}
	return func() { t.depth-- }
}

func (t *translator) readDeclarations() (entry *spvbin.Func) {
	for _, f := range t.module.Funcs {
		t.functions[f.Def.Result] = f
	}
	for i := range t.module.Insts {
		switch in := &t.module.Insts[i]; in.Op {
		case spec.OpEntryPoint:
			if spec.ExecutionModel(in.Args[0]) == spec.ExecutionModelGLCompute && in.Text(in.Operands[2]) == t.Kernel.Name {
				entry = t.functions[in.Args[1]]
			}
		case spec.OpName:
			t.names[in.Args[0]] = in.Text(in.Operands[1])
		case spec.OpDecorate:
			t.notes[note{in.Args[0], noMember, spec.Decoration(in.Args[1])}] = in.Args[2:]
		case spec.OpMemberDecorate:
			t.notes[note{in.Args[0], in.Args[1], spec.Decoration(in.Args[2])}] = in.Args[3:]
		case spec.OpGroupDecorate:
			for _, id := range in.Args[1:] {
				t.groups[note{id: id, member: noMember}] = append(t.groups[note{id: id, member: noMember}], in.Args[0])
			}
		case spec.OpGroupMemberDecorate:
			for pair := range slices.Chunk(in.Args[1:], 2) {
				t.groups[note{id: pair[0], member: pair[1]}] = append(t.groups[note{id: pair[0], member: pair[1]}], in.Args[0])
			}
		}
	}
	return entry
}

// decoration returns the first parameter of a decoration, or 0, and whether it is present.
func (t *translator) decoration(id, member uint32, d spec.Decoration) (uint32, bool) {
	params, ok := t.notes[note{id, member, d}]
	for _, group := range t.groups[note{id: id, member: member}] {
		if !ok {
			params, ok = t.notes[note{group, noMember, d}]
		}
	}
	if len(params) == 0 {
		return 0, ok
	}
	return params[0], true
}

// at makes in the instruction that errors and reports point at.
func (t *translator) at(in *spvbin.Inst) {
	t.inst, t.site = in, nil
	t.spend(1)
}

func (t *translator) currentSite() *code.Site {
	if t.site == nil {
		t.site = &code.Site{Kernel: t.Kernel.Name, Loc: t.loc, Word: int(t.inst.Offset)}
	}
	return t.site
}

func (t *translator) setLine(in *spvbin.Inst) {
	t.loc = ""
	if in.Op == spec.OpLine {
		file := t.module.Def(in.Args[0])
		t.loc = strings.TrimSuffix(fmt.Sprintf("%s:%d:%d", file.Text(file.Operands[0]), in.Args[1], in.Args[2]), ":0") // 0 is no column
	}
}

func (t *translator) value(id uint32) value {
	def := t.module.Def(id)
	if def.Block != nil {
		return t.frame.values[id]
	}
	v, ok := t.globals[id]
	if !ok {
		defer t.descend()()
		user := t.inst
		t.at(def)
		v = t.evaluate(def)
		t.globals[id] = v
		t.at(user)
	}
	return v
}

// scalars returns a value that is data.
func (t *translator) scalars(id uint32) []code.Reg {
	v := t.value(id)
	if v.image != nil || v.sampler != nil {
		t.unsupported("images and samplers as data")
	}
	if v.pointer != nil {
		return []code.Reg{t.address(v.pointer)}
	}
	t.spend(len(v.regs) / 8)
	return v.regs
}

func (t *translator) scalar(id uint32) code.Reg { return t.scalars(id)[0] }

// number returns the value of an operand that must be a constant.
func (t *translator) number(id uint32) uint64 {
	n, ok := t.known(t.scalar(id))
	if !ok {
		t.refuse("%%%d must be a constant", id)
	}
	return n
}

// evaluate translates an instruction other than a phi or a branch.
func (t *translator) evaluate(in *spvbin.Inst) value {
	op, args := in.Op, in.Args
	if op == spec.OpSpecConstantOp {
		op, args = spec.Op(args[0]), args[1:]
	}
	switch op {
	case spec.OpNop, spec.OpLoopMerge, spec.OpSelectionMerge, spec.OpAssumeTrueKHR:
	case spec.OpLine, spec.OpNoLine:
		t.setLine(in)
	case spec.OpCopyObject, spec.OpCopyLogical, spec.OpImage, spec.OpExpectKHR:
		return t.value(args[0])
	case spec.OpSampledImage:
		return value{image: t.value(args[0]).image, sampler: t.value(args[1]).sampler}
	case spec.OpImageTexelPointer:
		return value{pointer: t.texelPointer(in)}
	case spec.OpPtrAccessChain:
		return value{pointer: t.accessChain(*t.step(args[0], args[1]), args[2:])}
	case spec.OpFunctionCall:
		return t.call(args)
	case spec.OpVariable:
		return value{pointer: t.variable(in)}
	case spec.OpAccessChain, spec.OpInBoundsAccessChain:
		return value{pointer: t.accessChain(*t.pointer(args[0]), args[1:])}
	case spec.OpLoad:
		return t.load(t.aligned(args[0]))
	case spec.OpStore:
		t.store(t.aligned(args[0]), t.scalars(args[1]))
	case spec.OpCopyMemory:
		t.store(t.pointer(args[0]), t.load(t.pointer(args[1])).regs)
	case spec.OpImageWrite:
		a, _ := in.ImageAccess()
		t.writeTexel(a)
	case spec.OpAtomicStore:
		t.atomic(op, args)
	case spec.OpCooperativeMatrixStoreKHR:
		t.storeCooperative(args)
	case spec.OpControlBarrier, spec.OpMemoryBarrier:
		t.barrier(op, args)
	default:
		if in.Grammar == &spvbin.AnyIDs {
			break
		}
		if in.Type == 0 {
			t.unsupported("this instruction")
		}
		result := t.dataType(in.Type)
		regs := t.compute(in, op, result, args)
		if len(regs) != result.scalars {
			t.refuse("the operands do not fit the result")
		}
		return value{regs: regs}
	}
	return value{}
}

// compute translates an instruction whose result is data.
func (t *translator) compute(in *spvbin.Inst, op spec.Op, result *typ, args []uint32) []code.Reg {
	switch op {
	case spec.OpExtInst:
		if set := t.module.SetName(in); set != "GLSL.std.450" {
			t.unsupported("the instructions of " + set)
		}
		return t.glsl(spec.GL(args[1]), result, args[2:])
	case spec.OpArrayLength:
		return []code.Reg{t.convert(spec.OpUConvert, t.arrayLength(args), result.width)}
	case spec.OpPtrEqual, spec.OpPtrNotEqual, spec.OpPtrDiff:
		return []code.Reg{t.comparePointers(op, result.width, args)}
	case spec.OpConvertPtrToU, spec.OpConvertUToPtr:
		return []code.Reg{t.convert(spec.OpUConvert, t.scalar(args[0]), result.width)}
	case spec.OpCooperativeMatrixLoadKHR:
		return t.loadCooperative(result, args)
	case spec.OpCooperativeMatrixMulAddKHR:
		return t.mulAddCooperative(result, args)
	case spec.OpCooperativeMatrixLengthKHR:
		return []code.Reg{t.constant(uint64(t.typ(args[0]).scalars), result.width)}
	}
	switch op.Inst().Class {
	case "Constant-Creation", "Miscellaneous":
		return t.literal(in, result)
	case "Composite":
		return t.composite(op, result, args)
	case "Image":
		return t.imageInst(in, result)
	case "Atomic":
		return []code.Reg{t.atomic(op, args)}
	case "Non-Uniform":
		return t.subgroup(op, result, args)
	}
	return t.arithmetic(op, result, args)
}
