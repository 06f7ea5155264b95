package interp

import (
	"iter"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/sys/hostprint"
	"github.com/spvgen/spvgen/ir"
)

// maxInvocations is above the workgroup size of any device.
const maxInvocations = 1 << 12

func init() {
	register(map[*ir.OpDef]handler{
		gpu.Launch:         (*machine).launch,
		gpu.LaunchFunc:     (*machine).launch,
		gpu.Alloc:          (*machine).alloc,
		gpu.Dealloc:        (*machine).gpuDealloc,
		gpu.Memcpy:         (*machine).memcpy,
		gpu.Memset:         (*machine).memset,
		gpu.Printf:         (*machine).printf,
		gpu.Wait:           ignore,
		gpu.HostRegister:   ignore,
		gpu.HostUnregister: ignore,

		gpu.DynamicSharedMemory: (*machine).dynamicShared,
	})
}

func (m *machine) gpuDealloc(op *ir.Op) step {
	c := m.cell(op.Group("memref")[0])
	return func() { c.view.freed = true }
}

func (m *machine) memcpy(op *ir.Op) step {
	to, from := m.cell(op.Group("dst")[0]), m.cell(op.Group("src")[0])
	return func() { copyElements(op, to.view, from.view) }
}

func (m *machine) memset(op *ir.Op) step {
	to, value := m.cell(op.Group("dst")[0]), m.cell(op.Group("value")[0])
	return func() {
		to.view.checkWritable(op)
		eachPoint(to.view.sizes, func(at []int64) { to.view.store(to.view.place(op, at), *value) })
	}
}

func (m *machine) printf(op *ir.Op) step {
	cells := m.cells(op.Args())
	return func() {
		args := make([]*array.Array, len(cells))
		for i, c := range cells {
			args[i] = export(op, c, op.Arg(i).Type())
		}
		m.print(op, hostprint.Printf(op.StringAttr("format"), args))
	}
}

// launch is a compiled gpu.launch or gpu.launch_func.
type launch struct {
	host       *machine
	op, kernel *ir.Op
	// sizes has x, y and z of the grid, then of a workgroup.
	sizes   []int64
	blockID [3]int64
	lanes   int64 // of a subgroup
	// invocations are those of one workgroup. If they never meet, the first stands for each in turn.
	invocations []*invocation
	meets       bool
	// shared are the buffers in workgroup memory.
	shared []*ir.Value
	// dynamic is the workgroup's dynamic shared memory.
	dynamic *view
}

// invocation has a machine of its own, since it may be suspended.
type invocation struct {
	*launch
	machine *machine
	run     step
	number  int64 // in its workgroup
	// waitsAt is the op at which it is suspended, if any.
	waitsAt *ir.Op
	suspend func(struct{}) bool
}

func (m *machine) launch(op *ir.Op) step {
	l := &launch{host: m, op: op, kernel: op}
	if op.Is(gpu.LaunchFunc) {
		l.kernel = gpu.Kernel(op)
	}
	if m.invocation != nil || !l.kernel.Is(gpu.Launch, gpu.Func) {
		panic(op.Errorf("can only be interpreted on the host, and for a gpu.func"))
	}
	grid, workgroup := gpu.Sizes(op)
	sizes := m.indices(slices.Concat(grid[:], workgroup[:]))
	subgroupSize, _ := m.ctx.Value(subgroupSizeKey{}).(int)
	l.lanes, l.shared = gpu.Lanes(l.kernel, subgroupSize), sharedBuffers(l.kernel)
	l.addInvocation()
	return func() {
		l.sizes = sizes()
		if slices.Min(l.sizes) < 0 || slices.Max(l.sizes[3:]) > maxInvocations || l.workgroupSize() > maxInvocations {
			panic(op.Errorf("cannot run %v workgroups of %v invocations", l.sizes[:3], l.sizes[3:]))
		}
		for l.meets && int64(len(l.invocations)) < l.workgroupSize() {
			l.addInvocation()
		}
		eachPoint([]int64{l.sizes[2], l.sizes[1], l.sizes[0]}, func(at []int64) {
			m.tick(op)
			l.blockID = [3]int64{at[2], at[1], at[0]}
			l.runWorkgroup()
		})
	}
}

func sharedBuffers(kernel *ir.Op) []*ir.Value {
	_, shared, _ := gpu.Params(kernel)
	shared = slices.Clone(shared)
	for op := range kernel.Walk() {
		if op.Is(memref.Alloc, memref.Alloca) && gpu.IsShared(op.Result(0).Type()) {
			shared = append(shared, op.Result(0))
		}
	}
	return shared
}

func (m *machine) dynamicShared(op *ir.Op) step {
	in := m.inKernel(op)
	return m.produce(op, func() *view { return in.dynamic })
}

func (l *launch) workgroupSize() int64 { return product(l.sizes[3:]) }

func (l *launch) addInvocation() {
	in, host := &invocation{launch: l}, l.host
	m := &machine{ctx: host.ctx, out: host.out, values: map[*ir.Value]*cell{}, functions: map[*ir.Op]*function{}, globals: host.globals, invocation: in}
	args, _, private := gpu.Params(l.kernel)
	for _, v := range l.kernel.Captures() {
		m.values[v] = host.cell(v)
	}
	for _, v := range l.shared {
		m.values[v] = host.cell(v)
	}
	enter := func() {
		threadID := in.threadID()
		for i, n := range slices.Concat(l.blockID[:], threadID[:], l.sizes) {
			m.cell(args[i]).bits = uint64(n)
		}
	}
	if l.op != l.kernel {
		enter = assign(m.cells(args), host.cells(l.op.Group("kernelOperands")))
	}
	body := m.region(l.kernel.Region(0), nil)
	in.machine, in.run = m, func() {
		enter()
		m.allocateBuffers(l.kernel, private)
		body()
	}
	l.invocations = append(l.invocations, in)
}

func (m *machine) allocateBuffers(op *ir.Op, buffers []*ir.Value) {
	for _, v := range buffers {
		m.cell(v).view = allocate(op, v.Type().Elem(), v.Type().Shape())
	}
}

func (in *invocation) threadID() [3]int64 {
	x, y := in.sizes[3], in.sizes[4]
	return [3]int64{in.number % x, in.number / x % y, in.number / (x * y)}
}

func (l *launch) runWorkgroup() {
	for _, v := range l.shared {
		l.host.cell(v).view = nil // see [machine.alloc]
	}
	_, attributions, _ := gpu.Params(l.kernel)
	l.host.allocateBuffers(l.kernel, attributions)
	var bytes int64
	if size := gpu.SharedSize(l.op); size != nil {
		bytes = ir.I32.IntValue(l.host.cell(size).bits)
	}
	l.dynamic = allocate(l.op, ir.I8, []int64{bytes})
	if !l.meets {
		for l.invocations[0].number = range l.workgroupSize() {
			l.invocations[0].run()
		}
		return
	}
	all := l.invocations[:l.workgroupSize()]
	resume := make([]func() (struct{}, bool), len(all))
	for i, in := range all {
		var stop func()
		in.number = int64(i)
		resume[i], stop = iter.Pull(in.coroutine)
		defer stop()
	}
	for ready := all; len(ready) > 0; ready = l.meet(all) {
		for _, in := range ready {
			in.waitsAt = nil
			resume[in.number]()
		}
	}
}

// abandoned unwinds an invocation that is suspended when another one fails.
type abandoned struct{}

func (in *invocation) coroutine(suspend func(struct{}) bool) {
	defer func() {
		if r := recover(); r != nil && r != (abandoned{}) {
			panic(r)
		}
	}()
	in.suspend = suspend
	in.run()
}
