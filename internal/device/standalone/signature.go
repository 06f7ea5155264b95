package standalone

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

var (
	entryName     = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	targetVersion = regexp.MustCompile(`vce<\s*v1\.([0-6])\b`)
)

// Kernel returns the gpu.func that is to be compiled by itself: the one called name if no function is, or else
// the only one of a module that has no function to launch it. It is nil if a function is to be compiled.
func Kernel(module *ir.Op, name string) (*ir.Op, error) {
	var kernels []*ir.Op
	var names []string
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) && op.Body(0) != nil && (name == "" || name == op.StringAttr("sym_name")) {
			return nil, nil
		}
		if !op.Is(gpu.Module) {
			continue
		}
		for fn := range op.Body(0).Ops() {
			if fn.Is(gpu.Func) && fn.Attr(gpu.KernelAttr) != nil && (name == "" || name == fn.StringAttr("sym_name")) {
				kernels, names = append(kernels, fn), append(names, "@"+fn.StringAttr("sym_name"))
			}
		}
	}
	switch len(kernels) {
	case 0:
		return nil, nil
	case 1:
		return kernels[0], nil
	}
	return nil, kernels[1].Loc.Errorf("there are several kernels; choose one with --entry: %s", strings.Join(names, ", "))
}

// Launch gives a kernel the function that launches it, on a grid that comes as three more arguments, and reads its interface.
func (b *Build) Launch(module, kernel *ir.Op) *ir.Op {
	inputs := gpu.FuncType(kernel).Inputs()
	b.readOptions(kernel)
	if known := gpu.KnownSizes(kernel, gpu.KnownBlockSize); known != nil && size3(known) != b.WorkgroupSize {
		panic(kernel.Errorf("has the %s %v, so its workgroup size cannot be %v", gpu.KnownBlockSize, known, b.WorkgroupSize))
	}
	if b.WorkgroupSize == [3]int{} {
		panic(kernel.Errorf("needs a workgroup size: give it a spirv.entry_point_abi, or use --workgroup-size"))
	}
	name := kernel.StringAttr("sym_name")
	for module.Lookup(name) != nil {
		name += "_"
	}
	signature := ir.FuncType(append(slices.Clip(inputs), ir.Index, ir.Index, ir.Index), nil)
	fn := ir.AtEnd(module.Body(0), kernel.Loc).New(funcs.Func, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr("function_type", signature)
	body := fn.AddRegion().AddBlock(signature.Inputs()...)
	at := ir.AtEnd(body, kernel.Loc)
	var threads [3]*ir.Value
	for axis, n := range b.WorkgroupSize {
		threads[axis] = arith.Idx(at, int64(n))
	}
	shared := arith.Int(at, ir.I32, dynamicSharedBytes(kernel))
	gpu.SetSharedSize(gpu.NewLaunchFunc(at, kernel, [3]*ir.Value(body.Args()[len(inputs):]), threads, body.Args()[:len(inputs)]...), shared)
	at.New(funcs.Return, nil)
	module.SetAttr(gpu.ContainerModule, ir.UnitAttr{})
	b.read(module, fn, kernel)
	for axis, letter := range []string{"x", "y", "z"} {
		name := b.names.Name("grid_"+letter, "")
		b.Shader.Scalars = append(b.Shader.Scalars, &abi.Scalar{Name: name, DType: array.U32, Arg: len(b.args), Dim: -1, Way: abi.GridAxis, At: axis})
		b.args, b.Shader.ArgNames = append(b.args, declared{name: name, t: ir.Index}), append(b.Shader.ArgNames, name)
	}
	b.Shader.OwnGrid = true
	kernel.SetAttr("arg_attrs", nil)
	return fn
}

// dynamicElements leaves 1 KiB of the 16 for other uses.
const dynamicElements = 15 << 10 / 4

// dynamicSharedBytes returns the workgroup memory that a kernel gets where no launch says. That is what its fixed views reach,
// or what fits in the 16 KiB that Vulkan guarantees if each element of the other views takes a word.
func dynamicSharedBytes(kernel *ir.Op) int64 {
	reach, narrowest := int64(0), 4
	for op := range kernel.Walk() {
		if !op.Is(memref.View) || !op.Arg(0).Op().Is(gpu.DynamicSharedMemory) {
			continue
		}
		t := op.Result(0).Type()
		if start, known := op.Arg(1).ConstantInt(); known && t.IsStatic() {
			reach = max(reach, min(start, linear.MaxSize)+min(t.NumElements(), linear.MaxSize)*int64(t.Elem().Bytes()))
		} else if !t.Elem().IsShaped() {
			narrowest = min(narrowest, t.Elem().Bytes())
		}
	}
	return min(max(reach, int64(narrowest)*dynamicElements), linear.MaxSize)
}

// Read takes the interface from the signature of the entry function, before any pass has changed that.
func (b *Build) Read(module, entry *ir.Op) {
	b.readOptions(entry)
	b.read(module, entry, entry)
	if b.WorkgroupSize == [3]int{} {
		b.WorkgroupSize = launchedSize(entry)
	}
}

// launchedSize returns the workgroup size that the source gives the one kernel that fn launches, or zeros.
func launchedSize(fn *ir.Op) [3]int {
	launches := slices.DeleteFunc(slices.Collect(fn.Walk()), func(op *ir.Op) bool { return !op.Is(gpu.Launch, gpu.LaunchFunc) })
	if len(launches) != 1 {
		return [3]int{}
	}
	var size [3]int
	if launches[0].Is(gpu.LaunchFunc) {
		size = size3(gpu.DeclaredSize(gpu.Kernel(launches[0])))
	}
	if slices.Min(size[:]) < 1 {
		_, threads := gpu.Sizes(launches[0])
		for axis, v := range threads {
			n, _ := v.ConstantInt()
			size[axis] = int(n)
		}
	}
	if slices.Min(size[:]) < 1 {
		return [3]int{}
	}
	return size
}

func size3(sizes []int64) (size [3]int) {
	for axis, n := range sizes {
		size[axis] = int(n)
	}
	return size
}

// readOptions fills in what the options leave to the attributes of fn and of the modules round it.
func (b *Build) readOptions(fn *ir.Op) {
	if b.WorkgroupSize == [3]int{} {
		b.WorkgroupSize = size3(gpu.DeclaredSize(fn))
		if a := fn.Attr("spirv.entry_point_abi"); a != nil && strings.Contains(a.String(), "workgroup_size") && slices.Min(b.WorkgroupSize[:]) < 1 {
			panic(fn.Errorf("needs three positive numbers as the workgroup_size of its spirv.entry_point_abi"))
		}
	}
	if size := &b.WorkgroupSize; *size != [3]int{} {
		*size = [3]int{max(size[0], 1), max(size[1], 1), max(size[2], 1)}
	}
	b.Version = versions[b.Vulkan]
	for op := fn; op != nil && b.Version == 0; op = op.Parent() {
		if env := op.Attr("spirv.target_env"); env != nil {
			if minor := targetVersion.FindStringSubmatch(env.String()); minor != nil {
				b.Version = spec.V1_0 + spec.Version(minor[1][0]-'0')<<8
			}
		}
	}
}

// AdmitWorkgroup lets the target have the workgroup size that was asked for. A device of which the target
// knows no more than Vulkan guarantees may well allow it, and the application is told what it needs.
func (b *Build) AdmitWorkgroup() {
	size, t, most := b.WorkgroupSize, b.target, b.target.Limits
	if t.SubgroupSize == 0 && t.API == target.APIVulkan {
		most.MaxWorkgroupSize, most.MaxWorkgroupInvocations = [3]int{1024, 1024, 64}, 1024
	}
	room, over := most.MaxWorkgroupInvocations, false
	for axis, n := range size {
		if n > min(room, most.MaxWorkgroupSize[axis]) {
			panic(b.entry.Errorf("cannot have workgroups of %v: for %s they are at most %v, with %d invocations in all",
				size, t.Name, most.MaxWorkgroupSize, most.MaxWorkgroupInvocations))
		}
		room, over = room/max(n, 1), over || n > t.MaxWorkgroupSize[axis]
	}
	if all := size[0] * size[1] * size[2]; over || all > t.MaxWorkgroupInvocations {
		b.note("its workgroups are larger than Vulkan guarantees; check maxComputeWorkGroupInvocations and maxComputeWorkGroupSize")
		t.MaxWorkgroupSize, t.MaxWorkgroupInvocations = most.MaxWorkgroupSize, all
	}
}

// read describes the arguments and results that from declares, which is entry or its kernel.
func (b *Build) read(module, entry, from *ir.Op) {
	b.Shader, b.entry, b.names, b.source = &abi.Shader{}, entry, abi.Namer{}, map[ir.Loc]string{}
	for op := range module.Walk() {
		b.source[op.Loc] = cmp.Or(b.source[op.Loc], op.Name())
	}
	declare := func(list string, types []*ir.Type, names []string) (all []declared) {
		for i, t := range types {
			d := declared{name: names[i], t: t}
			if slot, ok := launch.SlotOf(from, launch.Attrs(from, list, i)); ok {
				d.slot = &slot
			}
			if t.IsUnranked() || t.IsVector() || !isDense(t) {
				panic(from.Errorf("has %s of type %v; a standalone shader takes scalars, and ranked arrays that are dense and row-major", d.name, t))
			}
			if n := t.NumElements(); t.IsShaped() && t.IsStatic() && (n > linear.MaxSize || n*int64(t.Elem().Bytes()) > maxBytes) {
				panic(from.Errorf("has %s of type %v; a standalone shader needs that %s", d.name, t, usualLimit))
			}
			all = append(all, d)
		}
		return all
	}
	s, signature := b.Shader, funcs.Type(from)
	s.ArgNames, s.ResultNames = Names(from, b.names)
	b.args, b.results = declare("arg_attrs", signature.Inputs(), s.ArgNames), declare("res_attrs", signature.Outputs(), s.ResultNames)
	b.adoptSlots(entry)
	b.listScalars(from)
}

// Names returns identifiers for the arguments and the results of fn: their spvgen.name, or else their name in the text.
func Names(fn *ir.Op, taken abi.Namer) (args, results []string) {
	name := func(list string, i int, inText, fallback string) string {
		given, _ := launch.Attrs(fn, list, i).Get(launch.NameAttr).(ir.StringAttr)
		return taken.Name(cmp.Or(string(given), inText), fallback)
	}
	signature := funcs.Type(fn)
	for i := range signature.Inputs() {
		args = append(args, name("arg_attrs", i, fn.Body(0).ArgName(i), fmt.Sprint("arg", i)))
	}
	for i := range signature.Outputs() {
		fallback := "result"
		if len(signature.Outputs()) > 1 {
			fallback += strconv.Itoa(i)
		}
		results = append(results, name("res_attrs", i, "", fallback))
	}
	return args, results
}

// isDense reports whether a type allows its elements to be row-major from the start of the buffer.
func isDense(t *ir.Type) bool {
	if !t.IsMemRef() || t.Layout() == nil {
		return true
	}
	strides, offset, strided := t.Strides()
	dense, _, _ := t.WithLayout(nil).Strides()
	return strided && (offset == 0 || offset == ir.Dynamic) &&
		slices.EqualFunc(strides, dense, func(given, wanted int64) bool { return given == wanted || given == ir.Dynamic })
}

// adoptSlots gives the scalar arguments of entry the bindings that a hand-written kernel asks for them.
// Those of buffers are found at the launch, however it comes by them.
func (b *Build) adoptSlots(entry *ir.Op) {
	for op := range entry.Walk() {
		if !op.Is(gpu.LaunchFunc) {
			continue
		}
		kernel := gpu.Kernel(op)
		for i, v := range op.Group("kernelOperands") {
			slot, ok := launch.SlotOf(kernel, launch.Attrs(kernel, "arg_attrs", i))
			if !ok || !v.Type().IsScalar() {
				continue
			}
			if v.Op() != nil || v.Block() != entry.Body(0) {
				panic(op.Errorf("computes the scalar that is bound at %v; in a standalone shader it must be an argument of the function", slot))
			}
			b.args[v.Index()].slot = cmp.Or(b.args[v.Index()].slot, &slot)
			dicts := slices.Clone(kernel.Attr("arg_attrs").(*ir.ListAttr).Elems)
			dicts[i] = ir.Dict()
			kernel.SetAttr("arg_attrs", ir.List(dicts...))
		}
	}
}

// listScalars lists the scalar arguments and then the dynamic sizes, and lays out those that are push constants.
func (b *Build) listScalars(from *ir.Op) {
	s := b.Shader
	for i, d := range b.args {
		if d.t.IsScalar() && d.slot == nil {
			scalar := &abi.Scalar{Name: d.name, DType: plan.DTypeOf(from, d.t), Arg: i, Dim: -1}
			if d.t == ir.Index {
				scalar.DType = array.I32
			}
			s.Scalars = append(s.Scalars, scalar)
			b.readSpec(from, scalar, launch.Attrs(from, "arg_attrs", i))
		} else if launch.Attrs(from, "arg_attrs", i).Get(launch.SpecIDAttr) != nil {
			panic(from.Errorf("has a %s for %s, which is a buffer", launch.SpecIDAttr, d.name))
		}
	}
	for i, d := range b.args {
		for dim, n := range d.t.Shape() {
			if n == ir.Dynamic {
				s.Scalars = append(s.Scalars, &abi.Scalar{Name: b.names.Name(fmt.Sprintf("%s_dim%d", d.name, dim), ""), DType: array.U32, Arg: i, Dim: dim})
			}
		}
	}
	for _, given := range b.Spec {
		b.specialize(from, given)
	}
	alignment := 4
	for _, scalar := range s.Passed(abi.Pushed) {
		size := max(scalar.DType.Size(), 4)
		scalar.At = (s.PushBytes + size - 1) / size * size
		s.PushBytes, alignment = scalar.At+size, max(alignment, size)
	}
	s.PushBytes += -s.PushBytes & (alignment - 1)
}

func (b *Build) hasSpecID(id int) bool {
	return slices.ContainsFunc(b.Shader.Passed(abi.Specialized), func(s *abi.Scalar) bool { return s.At == id })
}

func (b *Build) makeSpec(from *ir.Op, scalar *abi.Scalar, id int) {
	if scalar.DType.Size() > 4 {
		panic(from.Errorf("has %s of type %v, and a specialization constant has at most 32 bits", scalar.Name, scalar.DType))
	}
	scalar.Way, scalar.At = abi.Specialized, id
}

func (b *Build) readSpec(from *ir.Op, scalar *abi.Scalar, attrs *ir.DictAttr) {
	if attrs.Get(launch.SpecIDAttr) == nil {
		return
	}
	id, ok := attrs.Get(launch.SpecIDAttr).(ir.ScalarAttr)
	if !ok || !id.Type.IsIntOrIndex() || id.Int() < 0 || id.Int() >= 1<<31 || b.hasSpecID(int(id.Int())) {
		panic(from.Errorf("needs a number of its own, from 0, as the %s of %s", launch.SpecIDAttr, scalar.Name))
	}
	b.makeSpec(from, scalar, int(id.Int()))
	if given := attrs.Get(launch.DefaultAttr); given != nil {
		value, ok := given.(ir.ScalarAttr)
		if t := b.args[scalar.Arg].t; !ok || value.Type != t || t == ir.Index && value.Int() != int64(int32(value.Int())) {
			panic(from.Errorf("needs a number of type %v, in at most 32 bits, as the %s of %s", t, launch.DefaultAttr, scalar.Name))
		}
		scalar.Default = uint32(value.Bits)
	}
}

// specialize follows one of the options' Spec. The scalar gets the least free id, unless an attribute gave it one.
func (b *Build) specialize(from *ir.Op, given string) {
	name, value, hasValue := strings.Cut(given, "=")
	at := slices.IndexFunc(b.Shader.Scalars, func(s *abi.Scalar) bool { return s.Name == name })
	if at < 0 {
		panic(from.Errorf("has no scalar %q to make a specialization constant of; it has: %s", name, cmp.Or(abi.Names(b.Shader.Scalars), "none")))
	}
	scalar, id := b.Shader.Scalars[at], 0
	for b.hasSpecID(id) {
		id++
	}
	if scalar.Way != abi.Specialized {
		b.makeSpec(from, scalar, id)
	}
	if hasValue {
		parsed, err := array.Parse(fmt.Sprintf("%v=%s", scalar.DType, value), 0)
		if err != nil {
			panic(from.Errorf("cannot have %q as the default of %s: %v", value, name, err))
		}
		scalar.Default = uint32(parsed.Bits(0))
	}
}
