package tollvm

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/llvm"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// need is something that a function takes from its entry point: the address of a global variable, or the size of a buffer.
type need struct {
	variable *ir.Op
	size     bool
}

func (n need) llvmType() *ir.Type {
	if n.size {
		return ir.I64
	}
	return llvm.Ptr
}

// binding returns the set and binding of a resource.
func (n need) binding() [2]int64 {
	return [2]int64{n.variable.IntAttr("descriptor_set"), n.variable.IntAttr("binding")}
}

func typeOfVariable(variable *ir.Op) *ir.Type { return variable.Attr("type").(*ir.Type) }

func (m *module) isResource(n need) bool {
	_, class := m.pointee(typeOfVariable(n.variable))
	return class == spec.StorageClassStorageBuffer || class == spec.StorageClassUniform || class == spec.StorageClassUniformConstant
}

// idArguments are the built-in variables that the caller gives, each as three i32.
var idArguments = [...]string{"WorkgroupId", "LocalInvocationId", "NumWorkgroups"}

// entryPoint adds the function that gives one invocation its variables, and calls its code.
func (m *module) entryPoint(op *ir.Op) {
	if op.Attr("execution_model") != spirv.Enum(spec.ExecutionModelGLCompute) {
		panic(m.refuse("it is no GLCompute shader"))
	}
	source := m.lookup(op.Attr("fn"))
	if len(source.Attr("function_type").(*ir.Type).Inputs()) > 0 {
		panic(m.refuse("its function has parameters, where it must use global variables"))
	}
	code, size := m.function(source), m.workgroupSize(op)
	var params []*ir.Type
	var roles []ir.Attr
	param := func(t *ir.Type, role string, value ir.Attr) int {
		params, roles = append(params, t), append(roles, ir.Dict(ir.NamedAttr{Name: "spvgen." + role, Value: value}))
		return len(params) - 1
	}
	resources := func(sizes bool, role string) map[[2]int64]int {
		wanted := slices.DeleteFunc(slices.Clone(code.needs), func(n need) bool { return n.size != sizes || !m.isResource(n) })
		slices.SortFunc(wanted, func(x, y need) int { p, q := x.binding(), y.binding(); return slices.Compare(p[:], q[:]) })
		positions := map[[2]int64]int{}
		for _, n := range slices.CompactFunc(wanted, func(x, y need) bool { return x.binding() == y.binding() }) {
			at := n.binding()
			positions[at] = param(n.llvmType(), role, ir.Array(ir.I32, at[:]...))
		}
		return positions
	}
	buffers, push := resources(false, "buffer"), param(llvm.Ptr, "push_constants", ir.UnitAttr{})
	for _, name := range idArguments {
		for _, axis := range "xyz" {
			param(ir.I32, "id", ir.StringAttr(name+"."+string(axis)))
		}
	}
	sizes := resources(true, "size")
	fn := m.top(op).Func(m.exports[op], true, params, nil)
	fn.SetAttr("arg_attrs", ir.List(roles...)).SetAttr("spvgen.workgroup_size", ir.Array(ir.I32, size[:]...))
	f, args := m.newFunction(fn), fn.Body(0).Args()
	var passed []*ir.Value
	for _, n := range code.needs {
		m.at, m.parts = n.variable, 0
		switch _, class := m.pointee(typeOfVariable(n.variable)); {
		case n.size:
			passed = append(passed, args[sizes[n.binding()]])
		case m.isResource(n):
			passed = append(passed, args[buffers[n.binding()]])
		case class == spec.StorageClassPushConstant:
			passed = append(passed, args[push])
		default:
			passed = append(passed, f.global(n.variable, args[push+1:], size))
		}
	}
	f.Call(code.op, passed...)
	f.Return()
}

func (m *module) checkResource(variable *ir.Op) {
	if t, _ := m.pointee(typeOfVariable(variable)); m.isResource(need{variable: variable}) && kindOf(t) != spec.OpTypeStruct && !isTexels(t) {
		m.at = variable
		panic(m.refuse("%v is neither a buffer nor a texel buffer of four f32", t))
	}
}

// isTexels reports whether t is a texel buffer that can hold four f32 in a texel.
func isTexels(t *ir.Type) bool {
	if kindOf(t) != spec.OpTypeImage {
		return false
	}
	args := spirv.InfoOf(t).Args
	return args[0] == ir.F32 && args[1] == spirv.Enum(spec.DimBuffer) && (args[6] == spirv.Enum(spec.ImageFormatRgba32f) || args[6] == spirv.Enum(spec.ImageFormatUnknown))
}

// global returns the memory of a variable that is neither a resource nor push constants.
func (f *function) global(variable *ir.Op, ids []*ir.Value, size [3]int64) *ir.Value {
	t, class := f.pointee(typeOfVariable(variable))
	initial := cmp.Or(variable.Attr("initializer"), variable.Attr(spvop.InitialValue))
	switch {
	case class == spec.StorageClassWorkgroup && initial == nil && decoration(spirv.InfoOf(t), "Block") == nil:
		if f.shared[variable] == nil {
			f.shared[variable] = f.top(variable).ThreadLocal(f.localName(variable), f.sizeOf(t))
		}
		return f.AddressOf(f.shared[variable])
	case class == spec.StorageClassWorkgroup:
		panic(f.refuse("it is workgroup memory with an initializer or an explicit layout"))
	case class != spec.StorageClassInput && class != spec.StorageClassPrivate:
		panic(f.refuse("its storage class is %v", class))
	}
	p := pointer{address: f.Alloca(f.sizeOf(t)), t: t}
	if class == spec.StorageClassInput {
		f.store(p, f.builtIn(variable.StringAttr("built_in"), f.llvmType(t), ids, size))
	} else if initial != nil {
		f.store(p, f.constant(initial, t))
	}
	return p.address
}

func (f *function) builtIn(name string, t *ir.Type, ids []*ir.Value, size [3]int64) *ir.Value {
	group, local := ids[0:3], ids[3:6]
	scaled := func(x *ir.Value, axis int, y *ir.Value) *ir.Value {
		return f.Binary("add", f.Binary("mul", x, f.Int(ir.I32, size[axis])), y)
	}
	switch i := slices.Index(idArguments[:], name); {
	case name == "LocalInvocationIndex" && t == ir.I32:
		return scaled(scaled(local[2], 1, local[1]), 0, local[0])
	case t != ir.VectorType(ir.I32, 3):
	case i >= 0:
		return f.Compose(t, ids[3*i:][:3]...)
	case name == "GlobalInvocationId":
		return f.Compose(t, scaled(group[0], 0, local[0]), scaled(group[1], 1, local[1]), scaled(group[2], 2, local[2]))
	case name == "WorkgroupSize":
		return f.Compose(t, f.Int(ir.I32, size[0]), f.Int(ir.I32, size[1]), f.Int(ir.I32, size[2]))
	}
	panic(f.refuse("it is the built-in %s, of type %v", name, t))
}

// workgroupSize returns that of an entry point. A constant that is decorated as the built-in overrides its modes.
func (m *module) workgroupSize(entry *ir.Op) (size [3]int64) {
	var declared, builtIn ir.Attr
	for _, a := range ir.Elems(m.source.Attr(spvop.ConstantAttrs)) {
		if notes := a.(*ir.DictAttr); notes.Get("built_in") == ir.StringAttr("WorkgroupSize") {
			builtIn = notes.Get("value")
		}
	}
	for op := range m.source.Body(0).Ops() {
		switch args := ir.Elems(op.Attr(spvop.Arguments)); {
		case op.StringAttr("built_in") == "WorkgroupSize" && !op.Is(spirv.GlobalVariable),
			m.source.Attr(spvop.WorkgroupSize) == ir.SymbolAttr{Name: op.StringAttr("sym_name")}:
			builtIn, _ = spvop.Untyped(cmp.Or(op.Attr("value"), op.Attr("constituents")))
		case op.Attr("fn") == entry.Attr("fn") && op.Attr("execution_mode") == spirv.Enum(spec.ExecutionModeLocalSize):
			declared = op.Attr("values")
		case op.Is(spirv.Inst(spec.OpExecutionModeId)) && args[0] == entry.Attr("fn") && args[1] == spirv.Enum(spec.ExecutionModeLocalSizeId):
			declared = ir.List(args[2:]...)
		}
	}
	m.at = entry
	parts := partsOf(cmp.Or(builtIn, declared))
	if len(parts) != len(size) {
		panic(m.refuse("it has no workgroup size"))
	}
	for axis, part := range parts {
		size[axis] = m.integer(part)
	}
	return size
}
