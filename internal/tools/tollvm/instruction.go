package tollvm

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/llvm"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
)

// pairs makes a table of words of the form key:value.
func pairs(text string) map[string]string {
	table := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(pair, ":")
		table[key] = value
	}
	return table
}

// The instructions that are one op of LLVM, by their names in the spirv dialect.
var (
	binaries = pairs(`IAdd:add ISub:sub IMul:mul FAdd:fadd FSub:fsub FMul:fmul FDiv:fdiv FRem:frem
		BitwiseAnd:and BitwiseOr:or BitwiseXor:xor LogicalAnd:and LogicalOr:or`)
	divisions   = pairs("UDiv:udiv UMod:urem SDiv:sdiv SRem:srem")
	shifts      = pairs("ShiftLeftLogical:shl ShiftRightLogical:lshr ShiftRightArithmetic:ashr")
	comparisons = pairs(`IEqual:eq INotEqual:ne LogicalEqual:eq LogicalNotEqual:ne PtrEqual:eq PtrNotEqual:ne
		SLessThan:slt SLessThanEqual:sle SGreaterThan:sgt SGreaterThanEqual:sge ULessThan:ult ULessThanEqual:ule UGreaterThan:ugt UGreaterThanEqual:uge
		FOrdEqual:oeq FOrdNotEqual:one FOrdLessThan:olt FOrdLessThanEqual:ole FOrdGreaterThan:ogt FOrdGreaterThanEqual:oge Ordered:ord
		FUnordEqual:ueq FUnordNotEqual:une FUnordLessThan:ult FUnordLessThanEqual:ule FUnordGreaterThan:ugt FUnordGreaterThanEqual:uge Unordered:uno`)
	casts   = pairs("ConvertSToF:sitofp ConvertUToF:uitofp ConvertUToPtr:inttoptr ConvertPtrToU:ptrtoint")
	atomics = pairs(`AtomicExchange:xchg AtomicIAdd:add AtomicISub:sub AtomicAnd:_and AtomicOr:_or AtomicXor:_xor AtomicSMax:max AtomicSMin:min
		AtomicUMax:umax AtomicUMin:umin EXT.AtomicFAdd:fadd EXT.AtomicFMax:fmax EXT.AtomicFMin:fmin`)
	// The plain conversions to integers would give poison where SPIR-V gives any value.
	intrinsics = pairs(`ConvertFToS:fptosi.sat ConvertFToU:fptoui.sat BitReverse:bitreverse
		GL.FAbs:fabs GL.Floor:floor GL.Ceil:ceil GL.Trunc:trunc GL.Round:roundeven GL.RoundEven:roundeven GL.Sqrt:sqrt GL.Fma:fma
		GL.Exp:exp GL.Exp2:exp2 GL.Log:log GL.Log2:log2 GL.Pow:pow GL.Sin:sin GL.Cos:cos GL.Tan:tan GL.Asin:asin GL.Acos:acos GL.Atan:atan GL.Atan2:atan2
		GL.Sinh:sinh GL.Cosh:cosh GL.Tanh:tanh GL.FMin:minnum GL.FMax:maxnum GL.NMin:minnum GL.NMax:maxnum GL.SMin:smin GL.SMax:smax GL.UMin:umin GL.UMax:umax`)
)

// inst is an instruction whose operands, x, have been converted. Its result has type t.
type inst struct {
	*function
	source *ir.Op
	name   string
	x      []*ir.Value
	t      *ir.Type
}

// instruction converts an op that stands for one instruction, and returns its result if it has one.
func (f *function) instruction(op *ir.Op) *ir.Value {
	name, grammar := strings.TrimPrefix(op.Name(), "spirv."), op.Def.Info.(*spvop.Info).Grammar
	switch {
	case strings.Contains(name, "Barrier"):
		panic(f.refuse("invocations run one after another, so there are no barriers"))
	case grammar.Class == "Non-Uniform" || grammar.Class == "Group" || strings.Contains(name, "CooperativeMatrix"):
		panic(f.refuse("invocations run one after another, so there are no subgroup or group operations"))
	}
	in := inst{function: f, source: op, name: name, x: f.all(op.Args())}
	if op.NumResults() > 0 {
		in.t = f.llvmType(op.Result(0).Type())
	}
	if in.write() {
		return nil
	}
	for _, convert := range []func() *ir.Value{in.listed, in.access, in.composite, in.arithmetic, in.bits, in.linear, in.formula} {
		if v := convert(); v != nil {
			return v
		}
	}
	panic(f.refuse("the instruction is not supported"))
}

func (in inst) listed() *ir.Value {
	switch x, name := in.x, in.name; {
	case binaries[name] != "":
		return in.Binary(binaries[name], x[0], x[1])
	case divisions[name] != "":
		return in.divide(divisions[name], x[0], x[1])
	case shifts[name] != "":
		return in.shift(shifts[name], x[0], x[1])
	case comparisons[name] != "":
		return in.Compare(comparisons[name], x[0], x[1])
	case casts[name] != "":
		return in.Cast(casts[name], x[0], in.t)
	case atomics[name] != "":
		return in.Atomic(atomics[name], x[0], x[len(x)-1])
	case intrinsics[name] != "":
		return in.Intrinsic(intrinsics[name], in.t, x...)
	}
	return nil
}

// write converts the instructions that have no result, and reports whether this is one.
func (in inst) write() bool {
	switch op := in.source; in.name {
	case "Store":
		in.store(in.pointerOf(op.Arg(0)), in.x[1])
	case "CopyMemory":
		in.store(in.pointerOf(op.Arg(0)), in.load(in.pointerOf(op.Arg(1))))
	case "AtomicStore":
		in.Atomic("xchg", in.x[0], in.x[len(in.x)-1])
	case "ImageWrite":
		in.Store(in.texel(), in.x[2])
	default:
		return false
	}
	return true
}

func (in inst) texel() *ir.Value {
	const texelBytes = 16
	return in.advance(in.x[0], in.x[1], texelBytes)
}

func (in inst) access() *ir.Value {
	switch op, x := in.source, in.x; in.name {
	case "Load":
		return in.load(in.pointerOf(op.Arg(0)))
	case "AccessChain", "InBoundsAccessChain":
		return in.accessChain(op, in.pointerOf(op.Arg(0)), 1)
	case "PtrAccessChain", "InBoundsPtrAccessChain":
		p := in.pointerOf(op.Arg(0))
		if stride := decoration(spirv.InfoOf(op.Arg(0).Type()), "ArrayStride"); stride != nil {
			p.address = in.advance(p.address, x[1], in.integer(stride))
		} else {
			p.address = in.advance(p.address, x[1], in.sizeOf(p.t))
		}
		return in.accessChain(op, p, 2)
	case "ArrayLength":
		return in.arrayLength(op)
	case "ImageFetch", "ImageRead":
		return in.Load(in.texel(), in.t)
	case "AtomicLoad":
		return in.AtomicLoad(x[0], in.t)
	case "AtomicIIncrement":
		return in.Atomic("add", x[0], in.Int(in.t, 1))
	case "AtomicIDecrement":
		return in.Atomic("sub", x[0], in.Int(in.t, 1))
	case "AtomicCompareExchange", "AtomicCompareExchangeWeak":
		return in.CompareExchange(x[0], x[len(x)-1], x[len(x)-2])
	}
	return nil
}

func (in inst) composite() *ir.Value {
	switch op, x := in.source, in.x; in.name {
	case "Undef":
		return in.Zero(in.t)
	case "CopyObject", "CopyLogical":
		in.layouts[op.Result(0)] = in.layouts[op.Arg(0)]
		return x[0]
	case "Select":
		return in.Select(x[0], x[1], x[2])
	case "CompositeConstruct":
		if in.t.IsVector() {
			x = in.components(x...)
		}
		return in.Compose(in.t, x...)
	case "CompositeExtract":
		v, t := x[0], op.Arg(0).Type()
		for _, i := range ir.Ints(op.Attr("indices")) {
			v, t = in.extract(v, t, i), spirv.Element(t, int(i))
		}
		return v
	case "CompositeInsert":
		return in.insert(x[1], op.Arg(1).Type(), ir.Ints(op.Attr("indices")), x[0])
	case "VectorShuffle":
		from, picks := in.components(x...), ir.Ints(op.Attr("components"))
		return in.compose(in.t, int64(len(picks)), func(i int64) *ir.Value { return from[max(int32(picks[i]), 0)] })
	case "VectorExtractDynamic":
		return in.ExtractElement(x[0], in.within(x[1], x[0].Type()))
	case "VectorInsertDynamic":
		return in.InsertElement(x[0], x[1], in.within(x[2], in.t))
	case "Any":
		return in.fold("or", in.components(x[0]))
	case "All":
		return in.fold("and", in.components(x[0]))
	}
	return nil
}

func (f *function) within(index *ir.Value, vector *ir.Type) *ir.Value {
	return f.Intrinsic("umin", index.Type(), index, f.Int(index.Type(), vector.NumElements()-1))
}

// components returns the scalars of some scalars and vectors.
func (f *function) components(values ...*ir.Value) (scalars []*ir.Value) {
	for _, v := range values {
		if !v.Type().IsVector() {
			scalars = append(scalars, v)
			continue
		}
		for i := range v.Type().NumElements() {
			scalars = append(scalars, f.Extract(v, i, nil))
		}
	}
	return scalars
}

func (f *function) fold(name string, values []*ir.Value) *ir.Value {
	result := values[0]
	for _, v := range values[1:] {
		result = f.Binary(name, result, v)
	}
	return result
}

// splat returns v if it has type t, and else a vector of it.
func (f *function) splat(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	return f.Compose(t, slices.Repeat([]*ir.Value{v}, int(t.NumElements()))...)
}

func (f *function) insert(whole *ir.Value, t *ir.Type, path []int64, x *ir.Value) *ir.Value {
	if len(path) == 0 {
		return x
	}
	if len(path) > 1 {
		x = f.insert(f.extract(whole, t, path[0]), spirv.Element(t, int(path[0])), path[1:], x)
	}
	return f.Replace(whole, path[0], x)
}

// resize gives integers or floats another width. It widens by the cast of the given name.
func (f *function) resize(v *ir.Value, t *ir.Type, widen string) *ir.Value {
	switch from, to := v.Type().Elem(), t.Elem(); {
	case from.Width() < to.Width() || from == to:
		return f.Cast(widen, v, t)
	case !to.IsFloat():
		return f.Cast("trunc", v, t)
	case from.Width() == to.Width():
		v = f.Cast("fpext", v, t.WithElem(ir.F32))
	}
	return f.Cast("fptrunc", v, t)
}

// divide divides by 1 where the processor would trap, and SPIR-V gives any value.
func (f *function) divide(name string, x, y *ir.Value) *ir.Value {
	t := x.Type()
	traps := f.Compare("eq", y, f.Int(t, 0))
	if name[0] == 's' {
		least := f.Compare("eq", x, f.Bits(t, 1<<(t.Elem().Width()-1)))
		traps = f.Binary("or", traps, f.Binary("and", least, f.Compare("eq", y, f.Int(t, -1))))
	}
	return f.Binary(name, x, f.Select(traps, f.Int(t, 1), y))
}

// shift takes the amount modulo the width, since a greater one would give poison.
func (f *function) shift(name string, x, amount *ir.Value) *ir.Value {
	t := x.Type()
	return f.Binary(name, x, f.Binary("and", f.resize(amount, t, "zext"), f.Int(t, int64(t.Elem().Width()-1))))
}

func (in inst) arithmetic() *ir.Value {
	switch x, t := in.x, in.t; in.name {
	case "SNegate":
		return in.Binary("sub", in.Int(t, 0), x[0])
	case "FNegate":
		return in.Negate(x[0])
	case "Not", "LogicalNot":
		return in.Binary("xor", x[0], in.Int(t, -1))
	case "SMod":
		return in.withSignOf(x[1], in.divide("srem", x[0], x[1]), "slt", "ne", "add")
	case "FMod":
		return in.withSignOf(x[1], in.Binary("frem", x[0], x[1]), "olt", "one", "fadd")
	case "UConvert":
		return in.resize(x[0], t, "zext")
	case "SConvert":
		return in.resize(x[0], t, "sext")
	case "FConvert":
		return in.resize(x[0], t, "fpext")
	case "Bitcast":
		return in.bitcast(x[0], t)
	case "IsNan":
		return in.Compare("uno", x[0], x[0])
	case "IsInf", "IsFinite":
		predicate := map[string]string{"IsInf": "oeq", "IsFinite": "olt"}[in.name]
		return in.Compare(predicate, in.call("fabs", x[0]), in.Float(x[0].Type(), infinity))
	case "IAddCarry":
		sum := in.Binary("add", x[0], x[1])
		return in.Compose(t, sum, in.Cast("zext", in.Compare("ult", sum, x[0]), sum.Type()))
	case "ISubBorrow":
		return in.Compose(t, in.Binary("sub", x[0], x[1]), in.Cast("zext", in.Compare("ult", x[0], x[1]), x[0].Type()))
	case "UMulExtended", "SMulExtended":
		narrow, widen := x[0].Type(), map[byte]string{'U': "zext", 'S': "sext"}[in.name[0]]
		wide := narrow.WithElem(ir.IntType(2*narrow.Elem().Width(), ir.Signless))
		product := in.Binary("mul", in.Cast(widen, x[0], wide), in.Cast(widen, x[1], wide))
		high := in.Binary("lshr", product, in.Cast("zext", in.Int(narrow, int64(narrow.Elem().Width())), wide))
		return in.Compose(t, in.Cast("trunc", product, narrow), in.Cast("trunc", high, narrow))
	}
	return nil
}

// withSignOf turns a remainder into one that has the sign of the divisor. less, differs and add suit its type.
func (f *function) withSignOf(divisor, rest *ir.Value, less, differs, add string) *ir.Value {
	zero := f.Zero(rest.Type())
	opposed := f.Binary("xor", f.Compare(less, rest, zero), f.Compare(less, divisor, zero))
	return f.Select(f.Binary("and", opposed, f.Compare(differs, rest, zero)), f.Binary(add, rest, divisor), rest)
}

func (f *function) bitcast(v *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case v.Type() == t:
	case v.Type() == llvm.Ptr:
		v = f.Cast("ptrtoint", v, ir.I64)
	case t == llvm.Ptr:
		return f.Cast("inttoptr", f.Cast("bitcast", v, ir.I64), t)
	}
	return f.Cast("bitcast", v, t)
}

func (in inst) bits() *ir.Value {
	x, t := in.x, in.t
	like := func(v *ir.Value) *ir.Value { return in.splat(in.resize(v, t.Elem(), "zext"), t) }
	// unless gives fallback where v is 0.
	unless := func(v, fallback, result *ir.Value) *ir.Value {
		return in.Select(in.Compare("eq", v, in.Zero(t)), fallback, result)
	}
	spare := func(count *ir.Value) *ir.Value { return in.Binary("sub", in.Int(t, int64(t.Elem().Width())), count) }
	switch in.name {
	case "BitCount":
		return in.resize(in.call("ctpop", x[0]), t, "zext")
	case "BitFieldInsert":
		offset, count := like(x[2]), like(x[3])
		mask := in.shift("shl", in.shift("lshr", in.Int(t, -1), spare(count)), offset)
		changed := in.Binary("and", in.Binary("xor", x[0], in.shift("shl", x[1], offset)), mask)
		return unless(count, x[0], in.Binary("xor", x[0], changed))
	case "BitFieldUExtract", "BitFieldSExtract":
		offset, count, down := like(x[1]), like(x[2]), map[string]string{"BitFieldUExtract": "lshr", "BitFieldSExtract": "ashr"}[in.name]
		return unless(count, count, in.shift(down, in.shift("shl", x[0], spare(in.Binary("add", offset, count))), spare(count)))
	case "GL.FindILsb":
		return unless(x[0], in.Int(t, -1), in.call("cttz", x[0], in.Int(ir.I1, 0)))
	case "GL.FindSMsb", "GL.FindUMsb":
		v := x[0]
		if in.name == "GL.FindSMsb" {
			v = in.Binary("xor", v, in.shift("ashr", v, in.Int(t, -1)))
		}
		return in.Binary("sub", spare(in.call("ctlz", v, in.Int(ir.I1, 0))), in.Int(t, 1))
	case "SDot", "UDot", "SUDot":
		var factors [2]*ir.Value
		for i, widen := range map[string][]string{"SDot": {"sext", "sext"}, "UDot": {"zext", "zext"}, "SUDot": {"sext", "zext"}}[in.name] {
			v := x[i]
			if !v.Type().IsVector() {
				v = in.Cast("bitcast", v, ir.VectorType(ir.I8, 4))
			}
			factors[i] = in.resize(v, v.Type().WithElem(t), widen)
		}
		return in.fold("add", in.components(in.Binary("mul", factors[0], factors[1])))
	}
	return nil
}
