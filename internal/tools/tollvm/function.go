package tollvm

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/llvm"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// function builds one llvm.func. After the parameters of its source, it takes one for each of needs.
type function struct {
	*module
	llvm.Builder
	op     *ir.Op
	needs  []need
	needed map[need]*ir.Value

	values  map[*ir.Value]*ir.Value
	layouts map[*ir.Value]layout // of pointers
	blocks  map[*ir.Block]*ir.Block
	// pending has the blocks that a branch has reached. In that order, definitions come before their uses.
	pending []*ir.Block
}

func (m *module) newFunction(op *ir.Op) *function {
	return &function{
		module: m, Builder: llvm.Builder{Builder: ir.AtEnd(op.Body(0), op.Loc)}, op: op, needed: map[need]*ir.Value{},
		values: map[*ir.Value]*ir.Value{}, layouts: map[*ir.Value]layout{}, blocks: map[*ir.Block]*ir.Block{},
	}
}

func (m *module) llvmTypes(types []*ir.Type) []*ir.Type {
	converted := make([]*ir.Type, len(types))
	for i, t := range types {
		converted[i] = m.llvmType(t)
	}
	return converted
}

// function converts a spirv.func once, after those that it calls.
func (m *module) function(source *ir.Op) *function {
	if f, seen := m.functions[source]; f != nil {
		return f
	} else if seen || source.Body(0) == nil {
		panic(m.refuse("@%s is recursive, or has no body", source.StringAttr("sym_name")))
	}
	m.functions[source] = nil
	needs := m.needsOf(source)
	m.at = source
	t := source.Attr("function_type").(*ir.Type)
	params := m.llvmTypes(t.Inputs())
	for _, n := range needs {
		params = append(params, n.llvmType())
	}
	name, exported := m.exports[source]
	if !exported {
		name = m.localName(source)
	}
	f := m.newFunction(m.top(source).Func(name, exported, params, m.llvmTypes(t.Outputs())))
	args := f.op.Body(0).Args()
	for i, n := range needs {
		f.needed[n] = args[len(t.Inputs())+i]
	}
	f.needs, m.functions[source] = needs, f
	ir.Mapping(f.values).SetAll(source.Body(0).Args(), args)
	for f.run(source.Body(0).First()); len(f.pending) > 0; f.pending = f.pending[1:] {
		f.Builder = llvm.Builder{Builder: ir.AtEnd(f.blocks[f.pending[0]], source.Loc)}
		f.run(f.pending[0].First())
	}
	return f
}

func (m *module) needsOf(source *ir.Op) (needs []need) {
	seen := map[need]bool{}
	for op := range source.Walk() {
		var own []need
		switch m.at = op; op.Def {
		case spirv.AddressOf:
			own = []need{{variable: m.lookup(op.Attr("variable"))}}
			m.checkResource(own[0].variable)
		case spirv.Inst(spec.OpArrayLength):
			own = []need{m.sizeNeed(op)}
		case spirv.Inst(spec.OpFunctionCall):
			own = m.function(m.lookup(op.Attr("callee"))).needs
		}
		for _, n := range own {
			if !seen[n] {
				seen[n], needs = true, append(needs, n)
			}
		}
	}
	return needs
}

func (f *function) value(v *ir.Value) *ir.Value {
	if f.values[v] == nil {
		return f.Zero(f.llvmType(v.Type())) // it is defined where control never comes
	}
	return f.values[v]
}

func (f *function) all(values []*ir.Value) []*ir.Value {
	converted := make([]*ir.Value, len(values))
	for i, v := range values {
		converted[i] = f.value(v)
	}
	return converted
}

// reach returns the block that stands for one of the source, which is converted later.
func (f *function) reach(source *ir.Block) *ir.Block {
	if f.blocks[source] == nil {
		f.blocks[source] = f.op.Region(0).AddBlock(f.llvmTypes(ir.TypesOf(source.Args()))...)
		ir.Mapping(f.values).SetAll(source.Args(), f.blocks[source].Args())
		f.pending = append(f.pending, source)
	}
	return f.blocks[source]
}

// run converts the ops from op on, up to a branch. A loop or selection is a branch into its region, and its merge block goes on after it.
func (f *function) run(op *ir.Op) {
	for ; ; op = op.Next() {
		switch f.at, f.parts, f.Loc = op, 0, op.Loc; op.Def {
		case spirv.Loop, spirv.Selection:
			if op.Body(0) == nil {
				continue
			}
			f.Branch(f.reach(op.Body(0)))
		case spirv.Merge:
			ir.Mapping(f.values).SetAll(op.Parent().Results(), f.all(op.Args()))
			op = op.Parent()
			continue
		case spirv.Branch:
			f.Branch(f.reach(op.Successors[0]), f.all(op.Args())...)
		case spirv.Break, spirv.Continue:
			f.Branch(f.reach(spirv.ExitTarget(op)), f.all(op.Args())...)
		case spirv.BranchConditional:
			f.BranchIf(f.value(op.Arg(0)), f.reach(op.Successors[0]), f.reach(op.Successors[1]), f.all(op.Args()[1:])...)
		case spirv.Switch:
			f.switchOn(op)
		case spirv.Inst(spec.OpReturn), spirv.Inst(spec.OpReturnValue):
			f.Return(f.all(op.Args())...)
		case spirv.Inst(spec.OpUnreachable):
			f.Unreachable()
		default:
			if v := f.statement(op); v != nil {
				f.values[op.Result(0)] = v
			}
			continue
		}
		return
	}
}

// switchOn tests one case after another, of which LLVM makes a switch again.
func (f *function) switchOn(op *ir.Op) {
	selector, args := f.value(op.Arg(0)), f.all(op.Group("cases"))
	for i, to := range op.Successors[1:] {
		literal := f.Bits(selector.Type(), op.Attr("literals").(*ir.DenseAttr).At(i).Bits)
		next, n := f.op.Region(0).AddBlock(), len(to.Args())
		f.BranchIf(f.Compare("eq", selector, literal), f.reach(to), next, args[:n]...)
		f.Builder, args = llvm.Builder{Builder: ir.AtEnd(next, op.Loc)}, args[n:]
	}
	f.Branch(f.reach(op.Successors[0]), f.all(op.Group("fallback"))...)
}

// statement converts an op that is no branch, and returns its result if it has one.
func (f *function) statement(op *ir.Op) *ir.Value {
	var t *ir.Type
	if op.NumResults() > 0 {
		t = op.Result(0).Type()
	}
	switch op.Def {
	case spirv.Constant:
		return f.constant(op.Attr("value"), t)
	case spirv.AddressOf:
		return f.needed[need{variable: f.lookup(op.Attr("variable"))}]
	case spirv.ReferenceOf:
		if kindOf(t) == spec.OpTypeVoid { // a string, or debug information
			return nil
		}
		return f.constant(op.Attr("spec_const"), t)
	case spirv.SpecConstantOperation:
		return f.instruction(op.Body(0).First())
	case spirv.Inst(spec.OpFunctionCall):
		callee, args := f.functions[f.lookup(op.Attr("callee"))], f.all(op.Args())
		if slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return f.layouts[v] != layout{} }) {
			panic(f.refuse("it passes a pointer to a matrix in a buffer"))
		}
		for _, n := range callee.needs {
			args = append(args, f.needed[n])
		}
		return cmp.Or(f.Call(callee.op, args...)...)
	case spirv.Inst(spec.OpVariable):
		pointee, _ := f.pointee(t)
		p := pointer{address: llvm.Builder{Builder: ir.AtStart(f.op.Body(0), op.Loc)}.Alloca(f.sizeOf(pointee)), t: pointee}
		if op.NumArgs() > 0 {
			f.store(p, f.value(op.Arg(0)))
		}
		return p.address
	}
	if info := op.Def.Info.(*spvop.Info); info.Op == spec.OpLine || info.Op == spec.OpNoLine || info.Op == spec.OpNop ||
		info.Set != nil && spvbin.IsDebugSet(info.Set.Name) && info.Grammar.Name != "DebugPrintf" {
		return nil
	}
	return f.instruction(op)
}
