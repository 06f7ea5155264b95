package bufferize

import (
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// liveness says when the elements of each tensor are read. Times are positions in a walk of the function.
type liveness struct {
	spans map[*ir.Op]span
	reads map[*ir.Value][]read
	// lastRead is the latest time of any read of the tensor.
	lastRead map[*ir.Value]int
}

// span holds the times of an op and of the last op in it.
type span struct{ start, end int }

// read is a use that needs a tensor's elements.
type read struct {
	op      *ir.Op
	operand int
	// loop is the outermost op that repeats the read without defining the tensor anew, or nil.
	loop *ir.Op
	// until is the last time at which the read may happen.
	until int
}

func analyze(fn *ir.Op) *liveness {
	l := &liveness{spans: map[*ir.Op]span{}, reads: map[*ir.Value][]read{}, lastRead: map[*ir.Value]int{}}
	l.number(fn, 0)
	for op := range fn.Walk() {
		if op.Is(tensor.Dim) {
			continue
		}
		s, structured := linalg.AsStructured(op)
		for i, v := range op.Args() {
			if !v.Type().IsTensor() || structured && i >= len(s.Inputs) && overwrites(s, i) {
				continue
			}
			r := read{op: op, operand: i, until: l.spans[op].start}
			if structured {
				r.until = l.spans[op].end
			}
			for outer := op.Parent(); outer != v.Block().Parent(); outer = outer.Parent() {
				if !outer.Is(scf.If, scf.InParallel) {
					r.loop, r.until = outer, l.spans[outer].end
				}
			}
			l.reads[v] = append(l.reads[v], r)
			l.lastRead[v] = max(l.lastRead[v], r.until)
		}
	}
	return l
}

func (l *liveness) number(op *ir.Op, start int) (end int) {
	end = start
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := block.First(); inner != nil; inner = inner.Next() {
				end = l.number(inner, end+1)
			}
		}
	}
	l.spans[op] = span{start, end}
	return end
}

// follows reports whether r may happen during or after the write.
func (l *liveness) follows(r read, write *ir.Op) bool {
	if r.until < l.spans[write].start {
		return false
	}
	reader := r.op
	if r.loop != nil {
		reader = r.loop
	}
	for inner := write; !inner.Is(funcs.Func); inner = inner.Parent() {
		if branch := inner.Parent(); branch.Is(scf.If) && branch != reader && branch.Contains(reader) {
			return inner.Block().Ancestor(reader) != nil
		}
	}
	return true
}

// overwrites reports whether s writes every element of an output without reading any.
func overwrites(s *linalg.Structured, operand int) bool {
	if s.Reads(operand) {
		return false
	}
	shape := s.Op.Arg(operand).Type().Shape()
	covered := make([]bool, len(s.Iterators))
	for i, e := range s.Maps[operand].Results {
		if loop, ok := e.AsDim(); ok && !covered[loop] {
			covered[loop] = true
		} else if shape[i] != 1 {
			return false
		}
	}
	// Any other loop must run at least once.
	for loop, n := range s.StaticRanges() {
		if !covered[loop] && n <= 0 {
			return false
		}
	}
	return true
}
