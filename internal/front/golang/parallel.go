package golang

import (
	"go/token"
	"go/types"
	"math"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

const gpuPath = "github.com/spvgen/spvgen/gpu"

// launchSize is what a launch adds to the size of the code, so that no loop round one is unrolled.
const launchSize = 1 << 12

// gpu returns the result of a function of that package, or nil for one that is compiled from its source.
func (t *translator) gpu(in invocation) value {
	switch name := in.fn.Name(); name {
	case "For", "For2", "For3":
		t.parallel(in, nil)
		return value{}
	case "Sum", "Min", "Max":
		return value{t.parallel(in, map[string]family{"Sum": operators[token.ADD], "Min": minimum, "Max": maximum}[name].of(basic(in.typeArg())))}
	case "Reduce":
		if !t.inKernel() {
			return nil
		}
		fold := t.declared(in.Types.Scope().Lookup("fold").(*types.Func), []types.Type{in.typeArg()})
		return t.inline(in.key, fold, append([]value{{t.index(0)}}, in.args...))
	case "Workgroups":
		t.workgroups(in)
		return value{}
	case "Barrier":
		t.needWorkgroup()
		t.b.New(gpu.Barrier, nil)
		return value{}
	case "SubgroupSum", "SubgroupMin", "SubgroupMax", "Shuffle":
		return value{t.subgroup(in)}
	default:
		if operation, ok := strings.CutPrefix(name, "Atomic"); ok {
			return value{t.atomic(in, operation)}
		}
	}
	return nil
}

// parallel emits an scf.parallel. If combine is set, it returns the reduction of the body's results.
func (t *translator) parallel(in invocation, combine *ir.OpDef) leaf {
	rank := len(in.args) - 1
	var lo, hi, step, inits []*ir.Value
	for d := range rank {
		lo, hi, step = append(lo, t.index(0)), append(hi, in.scalar(d)), append(step, t.index(1))
	}
	if combine != nil {
		inits = append(inits, t.constant(arith.Identity(combine, signless(storedType(basic(in.typeArg())))).(ir.ScalarAttr)))
		if combine == arith.AddF {
			inits[0] = t.float(inits[0].Type(), 0) // and not -0, for an empty sum
		}
	}
	op := t.b.NewGrouped(scf.Parallel, ir.TypesOf(inits), lo, hi, step, inits)
	body, nested := op.AddRegion().AddBlock(ir.TypesOf(lo)...), t.inKernel()
	t.inside(body, true, func() {
		var args []value
		for _, i := range body.Args() {
			args = append(args, value{i})
		}
		term := t.apply(in.key, in.args[rank], args...)
		if combine == nil {
			t.b.New(scf.Reduce, nil)
			return
		}
		if term == nil {
			term = value{inits[0]}
		}
		end := t.b.New(scf.Reduce, nil, t.sized(term.scalar(0)))
		pair := end.AddRegion().AddBlock(inits[0].Type(), inits[0].Type())
		b := ir.AtEnd(pair, op.Loc)
		b.New(scf.ReduceReturn, nil, arith.Binary(b, combine, pair.Arg(0), pair.Arg(1)))
	})
	if t.size += 4; !nested {
		t.size += launchSize
	}
	if combine == nil {
		return nil
	}
	return t.resize(op.Result(0), scalarType(basic(in.typeArg())), false)
}

// group is a launch whose body is being translated.
type group struct {
	size int64
	body *region
}

func (t *translator) workgroups(in invocation) {
	if t.inKernel() {
		panic(t.unsupported("gpu.Workgroups inside another parallel loop", "make that loop an axis of its grid"))
	}
	var grid, threads []*ir.Value
	size := int64(1)
	for axis := range 3 {
		n, constant := in.args[1].scalar(axis).ConstantInt()
		if !constant || n < 1 || n > math.MaxInt16 {
			panic(t.refuse("the size of a workgroup must be constant, and from 1 to %d along each of X, Y and Z; gpu.X and gpu.XY fill in the ones", math.MaxInt16))
		}
		grid, threads, size = append(grid, t.op(arith.MaxSI, in.args[0].scalar(axis), t.index(0))), append(threads, t.index(n)), size*n
	}
	op := gpu.NewLaunch(t.b, grid, threads)
	body := op.Body(0)
	body.Last().Erase()
	t.inside(body, true, func() {
		t.group = group{size, t.region}
		groupID, local := body.Args()[:3], body.Args()[3:6]
		var at value
		for _, id := range body.Args()[:6] {
			at = append(at, id)
		}
		index, stride := t.index(0), int64(1)
		for axis, id := range local {
			n, _ := threads[axis].ConstantInt()
			at, index, stride = append(at, t.offset(id, groupID[axis], n)), t.offset(index, id, stride), stride*n
		}
		at = append(at, index, nil, t.index(0), t.truth(false))
		t.apply(in.key, in.args[2], at, t.pointerTo(t.placeOf(t.shared(in, index))))
		t.b.New(gpu.Terminator, nil)
	})
	t.size, t.group = t.size+launchSize, group{}
}

// shared returns the memory of a workgroup, which its invocations clear together.
func (t *translator) shared(in invocation, index *ir.Value) *variable {
	typ, key := in.typeArg(), [2]any{in.key, "shared"}
	switch l := t.layout(typ); {
	case !l.plain:
		panic(t.refuse("what a workgroup shares may hold only numbers and booleans, and %s has a pointer, a slice or a function", t.name(typ)))
	case l.leaves == 0:
		return t.declare(key, typ, nil)
	}
	buffer := memref.NewAlloca(t.b, t.bufferType(typ).WithSpace(gpu.WorkgroupSpace))
	t.clearBuffer(buffer, index, t.group.size)
	t.b.New(gpu.Barrier, nil)
	return t.inBuffer(t.frame.site.at(key), typ, buffer)
}

func (t *translator) needWorkgroup() {
	if t.size++; t.group.body == nil || t.crossesParallel(t.group.body) {
		panic(t.refuse("invocations can wait for each other only in the body of gpu.Workgroups, and not in a parallel loop inside it"))
	}
}

func (t *translator) subgroup(in invocation) *ir.Value {
	const widest = 128
	t.needWorkgroup()
	width, constant := in.scalar(1).ConstantInt()
	if !constant || width < 1 || width > widest || width&(width-1) != 0 || t.group.size%width != 0 {
		panic(t.refuse("the width of a subgroup must be a constant power of two, at most %d, that divides the %d invocations of the workgroup", widest, t.group.size))
	}
	if width == 1 {
		return in.scalar(2)
	}
	// Subgroup ops take no narrower type.
	b, own := basic(in.typeArg()), in.scalar(2).Type()
	v := t.sized(in.scalar(2))
	if own.Width() < 32 {
		v = t.resize(v, ir.I32, isUnsigned(b))
	}
	if in.fn.Name() == "Shuffle" {
		from := t.op(arith.AndI, t.resize(in.scalar(3), ir.I32, false), t.integer(ir.I32, width-1))
		v = gpu.NewShuffle(t.b, "idx", v, from, t.integer(ir.I32, width))
	} else {
		kind := "add"
		if f, ok := map[string]family{"SubgroupMin": minimum, "SubgroupMax": maximum}[in.fn.Name()]; ok {
			kind = strings.TrimPrefix(f.of(b).Name, "arith.")
		}
		v = gpu.NewSubgroupReduce(t.b, kind, v)
		v.Op().SetAttr("uniform", nil).SetAttr("cluster_size", ir.IntAttr(ir.I32, width))
	}
	return t.resize(v, own, false)
}
