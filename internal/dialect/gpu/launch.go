package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

const (
	launchArgs = 12
	sharedSize = "dynamicSharedMemorySize"

	launchOperands = "asyncDependencies:any... gridSizeX:int gridSizeY:same(gridSizeX) gridSizeZ:same(gridSizeX) " +
		"blockSizeX:same(gridSizeX) blockSizeY:same(gridSizeX) blockSizeZ:same(gridSizeX) " +
		"clusterSizeX:int? clusterSizeY:int? clusterSizeZ:int? dynamicSharedMemorySize:i32?"
)

// Launch is gpu.launch, which runs its body once for each invocation of a grid; see [Params].
var Launch = ir.Define(ir.OpDef{
	Name:     "gpu.launch",
	Operands: launchOperands,
	Results:  "asyncToken:any?",
	Regions:  1,
	Props:    []string{"function", "module"},
	Parse:    parseLaunch,
	Print:    printLaunch,
	Check: func(op *ir.Op) error {
		if err := checkGrid(op); err != nil {
			return err
		}
		if op.Group("gridSizeX")[0].Type() != ir.Index {
			return errors.New("needs sizes of type index")
		}
		if err := checkParams(op, slices.Repeat([]*ir.Type{ir.Index}, launchArgs)); err != nil {
			return err
		}
		for _, block := range op.Region(0).Blocks() {
			if last := block.Last(); len(last.Successors) == 0 && !last.Is(Terminator) {
				return last.Errorf("cannot end a gpu.launch; use gpu.terminator")
			}
		}
		return nil
	},
})

// Terminator is gpu.terminator, which ends a gpu.launch.
var Terminator = ir.Define(ir.OpDef{Name: "gpu.terminator", Traits: ir.NoEffects | ir.Terminator, Syntax: "{attrs}"})

// LaunchFunc is gpu.launch_func, which runs the gpu.func named by "kernel" on the group kernelOperands.
var LaunchFunc = ir.Define(ir.OpDef{
	Name:     "gpu.launch_func",
	Operands: launchOperands + " kernelOperands:any... asyncObject:any?",
	Results:  "asyncToken:any?",
	Props:    []string{"kernel"},
	Parse:    parseLaunchFunc,
	Print:    printLaunchFunc,
	Check:    checkLaunchFunc,
})

// NewLaunchFunc creates a launch of kernel, which is in a gpu.module, on grid workgroups of block invocations.
func NewLaunchFunc(b *ir.Builder, kernel *ir.Op, grid, block [3]*ir.Value, args ...*ir.Value) *ir.Op {
	groups := launchGroups(nil, slices.Concat(grid[:], block[:]), nil)
	symbol := ir.SymbolAttr{Name: kernel.Parent().StringAttr("sym_name"), Nested: kernel.StringAttr("sym_name")}
	return b.NewGrouped(LaunchFunc, nil, append(groups, args, nil)...).SetAttr("kernel", symbol)
}

// Sizes returns the number of workgroups and of invocations in each, for a gpu.launch or gpu.launch_func.
func Sizes(op *ir.Op) (grid, block [3]*ir.Value) {
	sizes := op.Args()[len(op.Group(dependencies)):]
	return [3]*ir.Value(sizes), [3]*ir.Value(sizes[3:])
}

// Kernel returns the function that a gpu.launch_func runs, or nil.
func Kernel(op *ir.Op) *ir.Op {
	symbol, _ := op.Attr("kernel").(ir.SymbolAttr)
	return op.Resolve(symbol)
}

// NewLaunch returns a synchronous gpu.launch whose body holds only its terminator.
func NewLaunch(b *ir.Builder, grid, threads []*ir.Value) *ir.Op {
	const ids = 12
	op := b.NewGrouped(Launch, nil, launchGroups(nil, slices.Concat(grid, threads), nil)...).SetAttr("workgroup_attributions", ir.IntAttr(ir.I64, 0))
	ir.AtEnd(op.AddRegion().AddBlock(slices.Repeat([]*ir.Type{ir.Index}, ids)...), b.Loc).New(Terminator, nil)
	return op
}

func launchGroups(waits, sizes, shared []*ir.Value) [][]*ir.Value {
	groups := [][]*ir.Value{waits}
	for _, size := range sizes {
		groups = append(groups, []*ir.Value{size})
	}
	return append(groups, nil, nil, nil, shared)
}

func parseSharedSize(p *ir.Parser) []*ir.Value {
	if !p.Accept("dynamic_shared_memory_size") {
		return nil
	}
	return []*ir.Value{p.Resolve(p.Ref(), ir.I32)}
}

func printSharedSize(p *ir.Printer, op *ir.Op) {
	if size := op.Group(sharedSize); len(size) > 0 {
		p.Printf(" dynamic_shared_memory_size %v", size)
	}
}

// parseTriple reads (x, y, z).
func parseTriple(p *ir.Parser, item func()) {
	for _, before := range []string{"(", ",", ","} {
		p.Expect(before)
		item()
	}
	p.Expect(")")
}

func refuseClusters(p *ir.Parser) {
	if p.Peek("clusters") {
		p.Failf("clusters of workgroups are not supported")
	}
}

func parseLaunch(p *ir.Parser, op *ir.Op) {
	async, waits := parseAsync(p)
	refuseClusters(p)
	var ids, names []ir.Param
	var sizes []*ir.Value
	for _, keyword := range []string{"blocks", "threads"} {
		p.Expect(keyword)
		parseTriple(p, func() { ids = append(ids, ir.Param{Ref: p.Ref(), Type: ir.Index}) })
		p.Expect("in")
		parseTriple(p, func() {
			names = append(names, ir.Param{Ref: p.Ref(), Type: ir.Index})
			p.Expect("=")
			sizes = append(sizes, p.Resolve(p.Ref(), ir.Index))
		})
	}
	op.SetGroups(launchGroups(waits, sizes, parseSharedSize(p))...)
	op.AddResults(async...)
	for _, name := range []string{"module", "function"} {
		if p.Accept(name) {
			p.Expect("(")
			op.SetAttr(name, ir.SymbolAttr{Name: p.SymbolName()})
			p.Expect(")")
		}
	}
	p.Region(op, slices.Concat(ids, names, parseAttributions(p, op)))
	p.Attrs(op)
}

func printLaunch(p *ir.Printer, op *ir.Op) {
	printAsync(p, op)
	args, _, _ := Params(op)
	grid, block := Sizes(op)
	for i, sizes := range [][3]*ir.Value{grid, block} {
		names := args[6+3*i:]
		p.Printf(" %s(%v) in ", [...]string{"blocks", "threads"}[i], args[3*i:3*i+3])
		p.Printf("(%v = %v, %v = %v, %v = %v)", names[0], sizes[0], names[1], sizes[1], names[2], sizes[2])
	}
	printSharedSize(p, op)
	for _, name := range []string{"module", "function"} {
		if a := op.Attr(name); a != nil {
			p.Printf(" %s(%v)", name, a)
		}
	}
	printAttributions(p, op)
	p.Region(op.Region(0), ir.HideArgs)
	p.Attrs(op, "module", "function", workgroupCount)
}

func parseLaunchFunc(p *ir.Parser, op *ir.Op) {
	async, waits := parseAsync(p)
	op.SetAttr("kernel", p.Attr())
	refuseClusters(p)
	var refs []ir.Ref
	for _, keyword := range []string{"blocks", "threads"} {
		p.Expect(keyword, "in")
		parseTriple(p, func() { refs = append(refs, p.Ref()) })
	}
	t := ir.Index
	if p.Accept(":") {
		t = p.Type()
	}
	groups := launchGroups(waits, p.ResolveAs(refs, t), parseSharedSize(p))
	var args []*ir.Value
	if p.Accept("args") {
		p.List("(", ")", func() {
			param := p.Param()
			args = append(args, p.Resolve(param.Ref, param.Type))
		})
	}
	op.SetGroups(append(groups, args, nil)...)
	op.AddResults(async...)
	p.Attrs(op)
}

func printLaunchFunc(p *ir.Printer, op *ir.Op) {
	printAsync(p, op)
	grid, block := Sizes(op)
	p.Printf(" %v blocks in (%v) threads in (%v)", op.Attr("kernel"), grid[:], block[:])
	if t := grid[0].Type(); t != ir.Index {
		p.Printf(" : %v", t)
	}
	printSharedSize(p, op)
	if args := op.Group("kernelOperands"); len(args) > 0 {
		p.Printf(" args(")
		p.Params(args)
		p.Printf(")")
	}
	p.Attrs(op, "kernel")
}

func checkGrid(op *ir.Op) error {
	if len(op.Group("clusterSizeX"))+len(op.Group("clusterSizeY"))+len(op.Group("clusterSizeZ")) > 0 {
		return errors.New("has clusters of workgroups, which are not supported")
	}
	return checkTokens(op)
}

func checkLaunchFunc(op *ir.Op) error {
	if err := checkGrid(op); err != nil {
		return err
	}
	if len(op.Group("asyncObject")) > 0 {
		return errors.New("has a stream operand, which is not supported")
	}
	kernel := Kernel(op)
	switch {
	case kernel == nil:
		return fmt.Errorf("launches %v, which is not defined", op.Attr("kernel"))
	case kernel.Attr(KernelAttr) == nil:
		return fmt.Errorf("launches %v, which is not a kernel", op.Attr("kernel"))
	case !kernel.Is(Func):
		return nil
	}
	if want, got := FuncType(kernel).Inputs(), ir.TypesOf(op.Group("kernelOperands")); !slices.Equal(want, got) {
		return fmt.Errorf("passes %v to a kernel that takes %v", got, want)
	}
	return nil
}

// LoopMapping returns the entry of an scf.parallel's mapping that gives a dimension to a processor, such as "block_x".
func LoopMapping(processor string) ir.Attr {
	return ir.DialectAttr{Name: "gpu.loop_dim_map", Body: "processor = " + processor + ", map = (d0) -> (d0), bound = (d0) -> (d0)"}
}

// DynamicSharedMemory is the bytes of workgroup memory that the launch has asked for. Each such op of a kernel gives the same ones.
var DynamicSharedMemory = ir.Define(ir.OpDef{
	Name:    "gpu.dynamic_shared_memory",
	Results: "result:memref",
	Traits:  ir.NoEffects,
	Syntax:  "{attrs} : {type result}",
	Check: func(op *ir.Op) error {
		if t, want := op.Result(0).Type(), ir.MemRefType(ir.I8, ir.Dynamic).WithSpace(WorkgroupSpace); t != want {
			return fmt.Errorf("has the type %v, not %v", want, t)
		}
		return nil
	},
})

// SharedSize returns the i32 that says how many bytes of [DynamicSharedMemory] a gpu.launch or gpu.launch_func asks for, or nil.
func SharedSize(op *ir.Op) *ir.Value {
	if size := op.Group(sharedSize); len(size) > 0 {
		return size[0]
	}
	return nil
}

// SetSharedSize sets what [SharedSize] returns, for a gpu.launch_func.
func SetSharedSize(op *ir.Op, size *ir.Value) {
	grid, block := Sizes(op)
	op.SetGroups(append(launchGroups(op.Group(dependencies), slices.Concat(grid[:], block[:]), []*ir.Value{size}), op.Group("kernelOperands"), nil)...)
}
