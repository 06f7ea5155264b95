package structured

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "bufferize_to_allocation", results: "allocated_buffer:values new_ops:ops", syntax: "{target} {attrs} : {type target}",
	parse: func(p *ir.Parser, op *ir.Op) {
		target := p.Ref()
		p.Attrs(op)
		p.Expect(":")
		op.AddArgs(p.Resolve(target, p.Type()))
		op.AddResults(transform.AnyValue, transform.AnyOp)
	},
	attrs: "memory_space memcpy_op alloc_op bufferize_destination_only emit_dealloc",
	check: func(op *ir.Op) error {
		return cmp.Or(checkChoice(op, "memcpy_op", materialize, "memref.copy", "linalg.copy"), checkChoice(op, "alloc_op", "memref.alloc", "memref.alloca"))
	},
	run: func(s *step) error {
		block := s.target.Block()
		old := opsIn(block.Parent())
		buffer, err := s.bufferize()
		if err != nil {
			return err
		}
		s.AddValues(0, buffer)
		for op := range block.Ops() {
			if !old[op] || op == s.target && !s.flag("bufferize_destination_only") {
				s.AddOps(1, slices.Collect(op.Walk())...)
			}
		}
		return nil
	},
})

// bufferize makes the target compute its one tensor in a new buffer, which it returns.
func (s *step) bufferize() (*ir.Value, error) {
	b, op := s.b, s.target
	if op.NumResults() != 1 || !op.Result(0).Type().IsTensor() || op.Result(0).Type().IsUnranked() {
		return nil, errors.New("needs an op whose one result is a ranked tensor")
	}
	if op.Is(tensor.Pad) && op.Effects() != ir.Writes {
		buffer := s.allocate(emptyFor(b, op))
		box := shaped.Box(nil, linalg.Sizes(b, op.Arg(0)))
		if !padsNothing(op) {
			_, box = fillPadding(b, op, buffer)
		}
		s.copyTo(op.Arg(0), linalg.NewSlice(b, buffer, box, box.Shape()))
		op.ReplaceWith(toTensor(b, buffer))
		return buffer, nil
	}
	if op.Is(bufferization.AllocTensor) {
		copied := op.Group("copy")
		buffer := s.allocate(cmp.Or(entry(copied, 0), tensor.NewEmpty(b, op.Result(0).Type(), op.Group("dynamic_sizes")...)))
		for _, from := range copied {
			s.copyTo(from, buffer)
		}
		op.ReplaceWith(toTensor(b, buffer))
		return buffer, nil
	}
	writer, dest := destinationOf(op)
	only := s.flag("bufferize_destination_only")
	if writer == nil || !only && writer.Is(scf.For, scf.Forall, linalg.Pack, linalg.Unpack) {
		return nil, errors.New("needs a pad or an op that updates a tensor; for a loop, a pack or an unpack, it needs bufferize_destination_only")
	}
	buffer := s.allocate(writer.Arg(dest))
	if writer.Arg(dest).DefinedBy(tensor.Empty) == nil && !overwrites(useOf(writer, dest)) {
		s.copyTo(writer.Arg(dest), buffer)
	}
	if only {
		writer.SetArg(dest, toTensor(b, buffer))
		return buffer, nil
	}
	result := toTensor(ir.After(op), buffer)
	op.Result(0).ReplaceUses(result)
	switch {
	case writer.Is(tensor.Insert):
		memref.NewStore(b, op.Arg(0), buffer, op.Args()[2:]...)
		op.Erase()
	case writer.Is(tensor.InsertSlice):
		s.copyTo(op.Arg(0), linalg.NewSlice(b, buffer, shaped.SliceOf(op), op.Arg(0).Type().Shape()))
		op.Erase()
	case writer.Is(bufferization.MaterializeInDestination):
		s.copyTo(op.Arg(0), buffer)
		op.Erase()
	default:
		writer.SetArg(dest, buffer)
		for i, v := range writer.Args() {
			if v.Type().IsTensor() {
				writer.SetArg(i, toBuffer(b, v))
			}
		}
		if writer != op {
			op.Body(0).Last().SetArgs()
			writer.RemoveResult(0)
		}
		op.RemoveResult(0)
	}
	return buffer, nil
}

// destinationOf returns the op that computes the one result of op, and the operand of which that is a later version.
func destinationOf(op *ir.Op) (writer *ir.Op, operand int) {
	if op.Is(vector.Mask) {
		op = op.Body(0).First()
	}
	if _, ok := linalg.AsStructured(op); ok || op.Is(scf.For, scf.Forall) {
		return op, op.NumArgs() - 1
	}
	if op.Is(tensor.Insert, tensor.InsertSlice, vector.TransferWrite, bufferization.MaterializeInDestination, linalg.Softmax, linalg.Pack, linalg.Unpack) {
		return op, 1
	}
	return nil, 0
}

// allocate returns a buffer with the shape of like.
func (s *step) allocate(like *ir.Value) *ir.Value {
	shape, dynamic := shaped.Split(linalg.Sizes(s.b, like))
	t := ir.MemRefType(like.Type().Elem(), shape...).WithSpace(s.Op.Attr("memory_space"))
	if s.Op.StringAttr("alloc_op") == "memref.alloca" {
		return memref.NewAlloca(s.b, t, dynamic...)
	}
	buffer := memref.NewAlloc(s.b, t, dynamic...)
	if last := s.b.Block().Last(); s.flag("emit_dealloc") && last.Has(ir.Terminator) {
		ir.Before(last).New(memref.Dealloc, nil, buffer)
	}
	return buffer
}

func (s *step) copyTo(from, buffer *ir.Value) {
	switch s.Op.StringAttr("memcpy_op") {
	case "memref.copy":
		s.b.New(memref.Copy, nil, toBuffer(s.b, from), buffer)
	case "linalg.copy":
		newCopy(s.b, toBuffer(s.b, from), buffer)
	default:
		s.b.New(bufferization.MaterializeInDestination, nil, from, buffer).SetAttr("writable", ir.UnitAttr{})
	}
}

func toTensor(b *ir.Builder, buffer *ir.Value) *ir.Value {
	t := ir.TensorType(buffer.Type().Elem(), buffer.Type().Shape()...)
	return b.New(bufferization.ToTensor, []*ir.Type{t}, buffer).SetAttr("restrict", ir.UnitAttr{}).SetAttr("writable", ir.UnitAttr{}).Result(0)
}

// toBuffer returns a memref through which v can be read, whatever layout it gets.
func toBuffer(b *ir.Builder, v *ir.Value) *ir.Value {
	shape := v.Type().Shape()
	t := ir.MemRefType(v.Type().Elem(), shape...).WithLayout(ir.Strided(slices.Repeat([]int64{ir.Dynamic}, len(shape)), ir.Dynamic))
	return b.New(bufferization.ToBuffer, []*ir.Type{t}, v).SetAttr("read_only", ir.UnitAttr{}).Result(0)
}
