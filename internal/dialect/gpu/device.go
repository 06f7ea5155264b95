package gpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// The ids and sizes that have an axis; see [Axis] and [NewID].
var (
	ThreadID = axisOp("gpu.thread_id")
	BlockID  = axisOp("gpu.block_id")
	GlobalID = axisOp("gpu.global_id")
	BlockDim = axisOp("gpu.block_dim")
	GridDim  = axisOp("gpu.grid_dim")
)

// The ids and sizes of subgroups.
var (
	LaneID       = idOp("gpu.lane_id", upperBound+" {attrs}")
	SubgroupID   = idOp("gpu.subgroup_id", upperBound+" {attrs} : {type result}")
	SubgroupSize = idOp("gpu.subgroup_size", upperBound+" {attrs} : {type result}")
	NumSubgroups = idOp("gpu.num_subgroups", upperBound+" {attrs} : {type result}")
)

const upperBound = "{?} upper_bound {int upper_bound index}{/}"

// enum is an attribute that is spelled #gpu<kind word>, and just as the word in a custom form.
type enum struct{ attr, kind, words string }

var (
	axes         = enum{"dimension", "dim", "x y z"}
	shuffleModes = enum{"mode", "shuffle_mode", "xor up down idx"}
	reduceKinds  = enum{"op", "all_reduce_op", "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf"}
)

func (e enum) set(op *ir.Op, word string) *ir.Op {
	return op.SetAttr(e.attr, ir.DialectAttr{Name: "gpu", Body: e.kind + " " + word})
}

// get returns the word that op has, or "".
func (e enum) get(op *ir.Op) string {
	a, _ := op.Attr(e.attr).(ir.DialectAttr)
	if words := strings.Fields(a.Body); len(words) == 2 && words[0] == e.kind && slices.Contains(strings.Fields(e.words), words[1]) {
		return words[1]
	}
	return ""
}

func (e enum) check(op *ir.Op) error {
	if e.get(op) == "" {
		return fmt.Errorf("needs one of %s as its %s", e.words, e.attr)
	}
	return nil
}

// fields returns the directive {word}. Whether the word may be missing is for check to say.
func (e enum) fields() map[string]ir.Field {
	return map[string]ir.Field{"word": {
		Attrs: []string{e.attr},
		Parse: func(p *ir.Parser, op *ir.Op) {
			if !p.Peek("%") {
				words := strings.Fields(e.words)
				e.set(op, words[p.OneOf(words...)])
			}
		},
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", e.get(op)) },
	}}
}

func idOp(name, syntax string) *ir.OpDef {
	return ir.Define(ir.OpDef{Name: name, Results: "result:index", Traits: ir.NoEffects, Syntax: syntax})
}

func axisOp(name string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:    name,
		Results: "result:index",
		Traits:  ir.NoEffects,
		Syntax:  "{word}" + upperBound + " {attrs}",
		Fields:  axes.fields(),
		Check:   axes.check,
	})
}

// NewID creates a [ThreadID], [BlockID], [GlobalID], [BlockDim] or [GridDim] for axis 0, 1 or 2.
func NewID(b *ir.Builder, def *ir.OpDef, axis int) *ir.Value {
	return axes.set(b.New(def, []*ir.Type{ir.Index}), "xyz"[axis:axis+1]).Result(0)
}

// Axis returns 0, 1 or 2 for an id or size along x, y or z.
func Axis(op *ir.Op) int { return strings.Index("xyz", axes.get(op)) }

// Barrier is gpu.barrier, which waits for the whole workgroup and makes its writes visible to it.
var Barrier = ir.Define(ir.OpDef{Name: "gpu.barrier", Syntax: "{attrs}"})

// Shuffle is gpu.shuffle, which reads value from another of the first width lanes; see [ShuffleMode].
var Shuffle = ir.Define(ir.OpDef{
	Name:     "gpu.shuffle",
	Operands: "value:any offset:i32 width:i32",
	Results:  "shuffleResult:same(value) valid:i1",
	Syntax:   "{word} {value}, {offset}, {width} {attrs} : {type value}",
	Fields:   shuffleModes.fields(),
	Check:    shuffleModes.check,
})

// NewShuffle creates a gpu.shuffle and returns the value read. The offset and width are i32.
func NewShuffle(b *ir.Builder, mode string, value, offset, width *ir.Value) *ir.Value {
	return shuffleModes.set(b.New(Shuffle, []*ir.Type{value.Type(), ir.I1}, value, offset, width), mode).Result(0)
}

// ShuffleMode returns "xor", "up", "down" or "idx".
func ShuffleMode(op *ir.Op) string { return shuffleModes.get(op) }

// SubgroupReduce is gpu.subgroup_reduce, which combines value over a subgroup, or over each cluster of cluster_size lanes.
var SubgroupReduce = ir.Define(ir.OpDef{
	Name:     "gpu.subgroup_reduce",
	Operands: "value:any",
	Results:  "result:same(value)",
	Syntax: "{word} {value} {flag uniform uniform}" +
		"{?} cluster(size = {int cluster_size i32}{stride}){/} {attrs} : {functype}",
	Fields: map[string]ir.Field{
		"word": reduceKinds.fields()["word"],
		"stride": {
			Attrs: []string{"cluster_stride"},
			Parse: func(p *ir.Parser, op *ir.Op) {
				if p.Accept(",") {
					p.Expect("stride", "=")
					op.SetAttr("cluster_stride", p.ScalarOf(ir.I32))
				}
			},
			Print: func(p *ir.Printer, op *ir.Op) {
				if stride := op.IntAttr("cluster_stride"); stride > 1 {
					p.Printf(", stride = %d", stride)
				}
			},
		},
	},
	Check: func(op *ir.Op) error {
		for _, name := range []string{"cluster_size", "cluster_stride"} {
			if n := op.IntAttr(name); op.Attr(name) != nil && (n <= 0 || n&(n-1) != 0) {
				return fmt.Errorf("needs a power of two as its %s", name)
			}
		}
		return checkReduceKind(op)
	},
})

// AllReduce is gpu.all_reduce, which combines value over a workgroup, by its [ReduceKind] or else by its body.
var AllReduce = ir.Define(ir.OpDef{
	Name:     "gpu.all_reduce",
	Operands: "value:any",
	Results:  "result:same(value)",
	Regions:  1,
	Traits:   ir.Isolated,
	Syntax:   "{word} {value} {flag uniform uniform} {region} {attrs} : {functype}",
	Fields:   reduceKinds.fields(),
	Check: func(op *ir.Op) error {
		body, t := op.Body(0), op.Arg(0).Type()
		if body == nil {
			return checkReduceKind(op)
		}
		if op.Attr("op") != nil || !slices.Equal(ir.TypesOf(body.Args()), []*ir.Type{t, t}) {
			return fmt.Errorf("needs either a kind of reduction or a body that takes two of %v", t)
		}
		return nil
	},
})

// Yield is gpu.yield, which ends the body of a gpu.all_reduce or a gpu.warp_execute_on_lane_0.
var Yield = ir.Define(ir.OpDef{
	Name:     "gpu.yield",
	Operands: "values:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{attrs}{?} {values} : {type values}{/}",
	Check: func(op *ir.Op) error {
		if op.Parent().Def.Name != warpExecute && !slices.Equal(ir.TypesOf(op.Args()), ir.TypesOf(op.Parent().Results())) {
			return errors.New("must yield the result types of the op around it")
		}
		return nil
	},
})

// NewSubgroupReduce creates a gpu.subgroup_reduce that every lane runs; see [ReduceKind].
func NewSubgroupReduce(b *ir.Builder, kind string, value *ir.Value) *ir.Value {
	op := b.New(SubgroupReduce, []*ir.Type{value.Type()}, value).SetAttr("uniform", ir.UnitAttr{})
	return reduceKinds.set(op, kind).Result(0)
}

// NewAllReduce combines value over the workgroup, all of whose invocations must reach it.
func NewAllReduce(b *ir.Builder, kind string, value *ir.Value) *ir.Value {
	op := b.New(AllReduce, []*ir.Type{value.Type()}, value).SetAttr("uniform", ir.UnitAttr{})
	op.AddRegion()
	return reduceKinds.set(op, kind).Result(0)
}

// ReduceKind returns add, mul, and, or, xor, or the name of one of arith's minima and maxima, such as "maxnumf".
// It is "" for a gpu.all_reduce that has a body.
func ReduceKind(op *ir.Op) string { return reduceKinds.get(op) }

func checkReduceKind(op *ir.Op) error {
	if err := reduceKinds.check(op); err != nil {
		return err
	}
	kind, t := ReduceKind(op), op.Arg(0).Type()
	if !t.Elem().IsScalar() || kind != "add" && kind != "mul" && strings.HasSuffix(kind, "f") != t.Elem().IsFloat() {
		return fmt.Errorf("cannot reduce %v by %s", t, kind)
	}
	return nil
}

// Printf is gpu.printf.
var Printf = ir.Define(ir.OpDef{
	Name:     "gpu.printf",
	Operands: "args:any...",
	Syntax:   "{attr format} {attrs}{?}, {args} : {type args}{/}",
})
