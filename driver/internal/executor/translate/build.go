package translate

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// start makes b the next block of the program, and the one that instructions go to.
func (t *translator) start(b *code.Block) {
	t.spend(1)
	t.block = b
	t.program.Blocks = append(t.program.Blocks, b)
}

// emit adds an instruction, with a new result unless width is 0.
func (t *translator) emit(in code.Inst, width int) code.Reg {
	t.spend(1 + len(in.Args)/8)
	if width != 0 {
		in.Dst = t.program.NewReg(code.RegInfo{Width: width})
	}
	in.Args, in.Site = slices.Clone(in.Args), t.currentSite()
	t.block.Insts = append(t.block.Insts, in)
	return in.Dst
}

// input returns a register that the machine fills.
func (t *translator) input(source code.Source, value uint64, width int) code.Reg {
	info := code.RegInfo{Source: source, Value: value, Width: width}
	if t.constants[info] == 0 {
		t.constants[info] = t.program.NewReg(info)
	}
	return t.constants[info]
}

func (t *translator) constant(bits uint64, width int) code.Reg {
	return t.input(code.Constant, bits&alu.Mask(width), width)
}

func (t *translator) word(n int) code.Reg { return t.constant(uint64(n), 32) }

// intLike and floatLike return constants as wide as another value.
func (t *translator) intLike(x code.Reg, n int) code.Reg { return t.constant(uint64(n), t.width(x)) }

func (t *translator) floatLike(x code.Reg, f float64) code.Reg {
	return t.constant(alu.Encode(f, t.width(x)), t.width(x))
}

func (t *translator) width(r code.Reg) int { return t.program.Regs[r].Width }

func (t *translator) known(r code.Reg) (uint64, bool) {
	info := &t.program.Regs[r]
	return info.Value, info.Source == code.Constant
}

// apply emits an operation, or folds it if the arguments are constants.
func (t *translator) apply(op alu.Op, args ...code.Reg) code.Reg {
	if op.Run == nil || len(args) > 3 {
		t.unsupported("this instruction")
	}
	var values [3]uint64
	for i, arg := range args {
		var ok bool
		if values[i], ok = t.known(arg); !ok {
			return t.emit(code.Inst{Kind: code.Compute, Op: op, Args: args}, op.Width)
		}
	}
	t.spend(1)
	return t.constant(new(alu.Scalar).Apply(op.Run, values[0], values[1], values[2]), op.Width)
}

func (t *translator) op(op spec.Op, args ...code.Reg) code.Reg {
	if t.strict.applies() {
		return t.strict.core(op, args)
	}
	return t.apply(alu.Core(op, t.width(args[0])), args...)
}

func (t *translator) gl(op spec.GL, args ...code.Reg) code.Reg {
	if t.strict.applies() {
		return t.strict.glsl(op, args)
	}
	return t.apply(alu.GLSL(op, t.width(args[0])), args...)
}

func (t *translator) choose(condition, x, y code.Reg) code.Reg {
	if holds, ok := t.known(condition); ok {
		return []code.Reg{y, x}[holds&1]
	}
	return t.apply(alu.Core(spec.OpSelect, t.width(x)), condition, x, y)
}

func (t *translator) convert(op spec.Op, x code.Reg, width int) code.Reg {
	if t.width(x) == width && (op == spec.OpUConvert || op == spec.OpSConvert || op == spec.OpFConvert) {
		return x
	}
	if t.strict.applies() {
		return t.strict.conversion(op, x, width)
	}
	return t.apply(alu.Convert(op, t.width(x), width), x)
}

func (t *translator) fadd(x, y code.Reg) code.Reg { return t.op(spec.OpFAdd, x, y) }
func (t *translator) fsub(x, y code.Reg) code.Reg { return t.op(spec.OpFSub, x, y) }
func (t *translator) fmul(x, y code.Reg) code.Reg { return t.op(spec.OpFMul, x, y) }

// each returns f of each position.
func each(n int, f func(i int) code.Reg) []code.Reg {
	regs := make([]code.Reg, n)
	for i := range regs {
		regs[i] = f(i)
	}
	return regs
}

// zip applies f to the components of the operands. A scalar operand serves for all.
func (t *translator) zip(n int, operands []uint32, f func(x ...code.Reg) code.Reg) []code.Reg {
	lists := make([][]code.Reg, len(operands))
	for i, id := range operands {
		lists[i] = t.scalars(id)
	}
	return each(n, func(i int) code.Reg {
		return f(each(len(lists), func(j int) code.Reg { return lists[j][i%len(lists[j])] })...)
	})
}

// fold combines a list from the left.
func (t *translator) fold(op spec.Op, list []code.Reg) code.Reg {
	total := list[0]
	for _, x := range list[1:] {
		total = t.op(op, total, x)
	}
	return total
}

// repack divides the bits of a list, the lowest first, into values of another width.
func (t *translator) repack(list []code.Reg, width int) []code.Reg {
	from := t.width(list[0])
	if from == width {
		return list
	}
	return each(len(list)*from/width, func(i int) code.Reg {
		if from > width {
			whole := list[i*width/from]
			return t.convert(spec.OpUConvert, t.op(spec.OpShiftRightLogical, whole, t.word(i*width%from)), width)
		}
		parts := list[i*width/from:]
		return t.fold(spec.OpBitwiseOr, each(width/from, func(j int) code.Reg {
			return t.op(spec.OpShiftLeftLogical, t.convert(spec.OpUConvert, parts[j], width), t.word(j*from))
		}))
	})
}
