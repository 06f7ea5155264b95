package structured

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// widestAccess is the most bits that a lane moves at once.
const widestAccess = 128

var _ = define(rewriter{
	name: "gpu.map_copy_to_threads", results: "forall_op:ops tiled_op:ops",
	syntax: "{target} total_num_threads = {int total_num_threads i64} desired_bit_alignment = {int desired_bit_alignment i64} {attrs} : {functype}",
	run: func(s *step) error {
		if s.target.Name() != "linalg.copy" && !s.target.Is(tensor.Pad) {
			return errors.New("needs a linalg.copy or a tensor.pad")
		}
		t, lanes := shaped.Written(s.target).Type(), s.Op.IntAttr("total_num_threads")
		if !t.IsStatic() || t.Rank() < 1 || t.Rank() > 3 || t.NumElements() == 0 || !t.Elem().IsScalar() || lanes < 1 {
			return fmt.Errorf("needs threads, and a static shape of rank 1 to 3, not %v", t)
		}
		counts := spread(t, lanes, s.Op.IntAttr("desired_bit_alignment"))
		if counts == nil {
			return fmt.Errorf("has too few threads for %v: each row needs one for every %d bits", t, widestAccess)
		}
		tiled, err := s.tile(scf.Forall, nil, shaped.Statics(counts...), nil)
		if err != nil {
			return err
		}
		var mapping []ir.Attr
		for dim := range counts {
			mapping = append(mapping, ir.DialectAttr{Name: "gpu.thread", Body: fmt.Sprint("linear_dim_", len(counts)-1-dim)})
		}
		s.AddOps(0, tiled.Loops[0].SetAttr("mapping", ir.List(mapping...)))
		s.AddOps(1, tiled.Op)
		return nil
	},
})

// spread returns the threads for each dimension of a copy, or nil. Each takes one vector of a row: the widest that
// keeps all threads busy, or else the narrowest for which there are enough.
func spread(t *ir.Type, threads, alignment int64) (counts []int64) {
	shape, bits := t.Shape(), int64(max(t.Elem().Width(), 1))
	row := shape[len(shape)-1]
	for width := linear.GCD(linear.GCD(max(alignment/bits, 1), row), max(widestAccess/bits, 1)); width >= 1 && row/width <= threads; width /= 2 {
		outer, busy := divide(shape[:len(shape)-1], threads/(row/width))
		if counts = append(outer, row/width); busy*(row/width) == threads {
			break
		}
	}
	return counts
}

// divide returns a divisor of each size, such that their product is as large as limit allows, and that product.
func divide(sizes []int64, limit int64) (best []int64, most int64) {
	if len(sizes) == 0 {
		return nil, 1
	}
	const maxThreads = 1 << 12
	for n := int64(1); n <= min(sizes[0], limit, maxThreads); n++ {
		if sizes[0]%n != 0 {
			continue
		}
		if rest, busy := divide(sizes[1:], limit/n); n*busy > most {
			best, most = append([]int64{n}, rest...), n*busy
		}
	}
	return best, most
}
