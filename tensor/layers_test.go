package tensor_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/tensor"
)

type ints = tensor.Expr[int32]

func TestBFloat16(t *testing.T) {
	assert.Equal(t, []array.BFloat16{0x3f80, 0x3f82, 0x7f80}, []array.BFloat16{
		array.BFloat16Of(1 + 1.0/256), array.BFloat16Of(1 + 3.0/256), array.BFloat16Of(math.MaxFloat32),
	})
	try(t, func(t *trial) {
		x := input(t, slices.Repeat([]array.BFloat16{array.BFloat16Of(1.5)}, 1024), 1024)
		expectData(t, tensor.Cast[float32](x.Sum()), nil, []float32{1536}) // bf16 itself cannot count so far
		expectData(t, x.Slice(0, 0, 1).MulScalar(array.BFloat16Of(-2)), []int{1}, []array.BFloat16{0xc040})
		expectData(t, tensor.Cast[float16.Float16](x.Slice(0, 0, 1)), []int{1}, []float16.Float16{0x3e00})
		expectData(t, tensor.Cast[array.BFloat16](input(t, []float16.Float16{0x3e00, 0xc400}, 2)), []int{2}, []array.BFloat16{0x3fc0, 0xc080})
	})
}

func TestShiftsAndBitcasts(t *testing.T) {
	try(t, func(t *trial) {
		values, counts := []int32{-77, 1 << 30, 5}, []int32{0, 3, 31, 32, 100, -1}
		x, by := input(t, values, 3, 1), input(t, counts, 6)
		expect(t, x.ShiftLeft(by), []int{3, 6}, func(i []int) int32 { return values[i[0]] << uint32(counts[i[1]]) })
		expect(t, x.ShiftRight(by), []int{3, 6}, func(i []int) int32 { return values[i[0]] >> uint32(counts[i[1]]) })
		expect(t, tensor.Cast[uint8](x).ShiftRight(tensor.Cast[uint8](by)), []int{3, 6}, func(i []int) uint8 { return uint8(values[i[0]]) >> uint8(counts[i[1]]) })

		f := input(t, []float32{1, -2.5}, 2)
		expectData(t, tensor.Bitcast[uint32](f), []int{2}, []uint32{0x3f800000, 0xc0200000})
		expectData(t, tensor.Bitcast[uint8](f), []int{2, 4}, []uint8{0, 0, 0x80, 0x3f, 0, 0, 0x20, 0xc0})
		expectData(t, tensor.Bitcast[float16.Float16](input(t, []int8{1, 0x3c, -1, -69}, 2, 2)), []int{2}, []float16.Float16{0x3c01, 0xbbff})
	})
}

func TestOffsetsAtRunTime(t *testing.T) {
	try(t, func(t *trial) {
		x, g := t.random(3, 7)
		part, h := t.random(3, 2)
		at := input(t, []int32{4})
		expect(t, x.SliceAt(1, at, 3), []int{3, 3}, func(i []int) float32 { return g.at(i[0], 4+i[1]) })
		expect(t, x.Exp().Log().Sum(1).SliceAt(0, input(t, []int32{0, 9, 1}, 3).ArgMax(0), 1), []int{1}, func([]int) float32 {
			return sum([]int{7}, func(k []int) float32 { return g.at(1, k[0]) })
		})
		updated := x.Update(1, at.AddScalar(1), part)
		expect(t, updated, []int{3, 7}, func(i []int) float32 {
			if i[1] >= 5 {
				return h.at(i[0], i[1]-5)
			}
			return g.at(i...)
		})
		between := updated.SliceBetween(1, at.Add(part.Size(1)), x.Size(-1))
		t.results, t.want = append(t.results, between), append(t.want, array.Of([]float32{h.at(0, 1), h.at(1, 1), h.at(2, 1)}, 3, 1))
		expectData(t, at.BroadcastTo(2, 1), []int{2, 1}, []int32{4, 4})
	})
}

func TestAnOffsetOutOfRangeFailsItsCall(t *testing.T) {
	x, at, part := in(4, tensor.Dynamic), tensor.Input[int32](), in(2, tensor.Dynamic)
	device, zeros := devices.Soft(t, soft.Options{Sanitize: true}), func(shape ...int) *array.Array { return array.Of(make([]float32, shape[0]*shape[1]), shape...) }
	for name, y := range map[string]floats{
		"SliceAt": x.SliceAt(0, at, 2), "Update": x.Update(0, at, part), "SliceBetween": x.SliceBetween(0, at, tensor.Scalar[int32](2)),
		"Scatter": tensor.Scatter(x, 0, at.AddScalar(1).BroadcastTo(2), part),
	} {
		exe := bound(t, device.NewParameters(nil), tensor.Func(x, at, part).Returns(y))
		results(t, exe, zeros(4, 3), array.Of([]int32{2}), zeros(2, 3))
		for _, bad := range []int32{3, -2, math.MaxInt32, math.MinInt32} {
			_, err := exe.Call(t.Context(), zeros(4, 3), array.Of([]int32{bad}), zeros(2, 3))
			assert.ErrorIs(t, err, driver.ErrAssertion, "%s at %d", name, bad)
		}
		if name == "Update" || name == "Scatter" {
			_, err := exe.Call(t.Context(), zeros(4, 3), array.Of([]int32{0}), zeros(2, 2))
			assert.ErrorIs(t, err, driver.ErrAssertion, name)
		}
	}
}

func TestScatterAndCumSum(t *testing.T) {
	try(t, func(t *trial) {
		x, updates := input(t, []int32{1, 2, 3, 4, 5, 6}, 2, 3), input(t, []int32{10, 20, 30, 40, 50, 60}, 2, 3)
		expectData(t, tensor.Scatter(x, 1, input(t, []uint8{2, 0, 2}, 3), updates), []int{2, 3}, []int32{20, 2, 30, 50, 5, 60})
		expectData(t, tensor.ScatterAdd(x, 0, input(t, []int64{1, 1}, 2), updates), []int{2, 3}, []int32{1, 2, 3, 54, 75, 96})
		expectData(t, x.CumSum(0), []int{2, 3}, []int32{1, 2, 3, 5, 7, 9})
		y, g := t.random(2, 9)
		expect(t, y.CumSum(-1), g.shape, func(i []int) float32 { return sum([]int{i[1] + 1}, func(k []int) float32 { return g.at(i[0], k[0]) }) })
	})
}

func TestSortAndTopK(t *testing.T) {
	try(t, func(t *trial) {
		nan := float32(math.NaN())
		sorted, from := input(t, []float32{2, nan, -1, 2, 0}, 5).Sort(0)
		expectData(t, sorted, []int{5}, []float32{-1, 0, 2, 2, nan})
		expectData(t, from, []int{5}, []int32{2, 4, 0, 3, 1})
		_, from = input(t, []uint8{200, 1, 7, 1, 200, 9}, 3, 2).TopK(0, tensor.End)
		expectData(t, from, []int{3, 2}, []int32{0, 2, 2, 0, 1, 1})

		x, g := t.random(300)
		order := slices.SortedFunc(slices.Values(slices.Concat(slices.Collect(points(300))...)), func(a, b int) int { return cmp.Compare(g.data[b], g.data[a]) })
		best, at := x.TopK(0, 3)
		expect(t, best, []int{3}, func(i []int) float32 { return g.data[order[i[0]]] })
		expect(t, at, []int{3}, func(i []int) int32 { return int32(order[i[0]]) })
	})
}

func TestNorms(t *testing.T) {
	try(t, func(t *trial) {
		x, g := t.random(3, 10)
		scaled := func(i []int, mean float32) float32 {
			squares := sum([]int{10}, func(k []int) float32 { return (g.at(i[0], k[0]) - mean) * (g.at(i[0], k[0]) - mean) })
			return (g.at(i...) - mean) / float32(math.Sqrt(float64(squares)/10+0.25))
		}
		expect(t, x.RMSNorm(0.25), g.shape, func(i []int) float32 { return scaled(i, 0) })
		expect(t, x.LayerNorm(0.25), g.shape, func(i []int) float32 {
			return scaled(i, sum([]int{10}, func(k []int) float32 { return g.at(i[0], k[0]) })/10)
		})
	})
}

func TestAttention(t *testing.T) {
	const heads, queries, keys, depth, width = 4, 3, 5, 8, 2
	try(t, func(t *trial) {
		for _, groups := range []int{2, heads} {
			q, qs := t.random(heads, queries, depth)
			k, ks := t.random(groups, keys, depth)
			v, vs := t.random(groups, keys, width)
			options, scale := tensor.AttentionOptions{Causal: true}, 1/math.Sqrt(depth)
			sees := func(_, query, key int) bool { return key <= query+keys-queries }
			if groups < heads {
				q, k, v = q.Reshape(heads, tensor.Keep, tensor.Keep), k.Reshape(groups, tensor.Keep, tensor.Keep), v.Reshape(groups, tensor.Keep, tensor.Keep)
				// The first head sees no key.
				var mask []bool
				for i := range points(heads, keys) {
					mask = append(mask, i[1] < i[0]*2)
				}
				options.Scale, options.Mask, scale = 0.7, input(t, mask, heads, 1, keys), 0.7
				sees = func(head, query, key int) bool { return key < head*2 && key <= query+keys-queries }
			}
			expect(t, tensor.Attention(q, k, v, options), []int{heads, queries, width}, func(i []int) float32 {
				group, total, weighted := i[0]/(heads/groups), 0.0, 0.0
				for key := range keys {
					if sees(i[0], i[1], key) {
						power := math.Exp(scale * float64(sum([]int{depth}, func(d []int) float32 { return qs.at(i[0], i[1], d[0]) * ks.at(group, key, d[0]) })))
						total, weighted = total+power, weighted+power*float64(vs.at(group, key, i[2]))
					}
				}
				return float32(weighted / cmp.Or(total, 1))
			})
		}
	})
}

func TestLoop(t *testing.T) {
	try(t, func(t *trial) {
		a, b, count := input(t, []int32{0, 2}, 2), input(t, []int32{1, 1}, 2), input(t, []int32{4})
		untouched := a
		tensor.Loop(count.Neg(), func(ints) { untouched = untouched.AddScalar(1) }, &untouched)
		expectData(t, untouched, []int{2}, []int32{0, 2})

		x, g := t.random(5)
		sums, trips := tensor.Scalar[float32](0).BroadcastTo(4), tensor.Scalar[int32](0)
		tensor.Loop(count, func(i ints) {
			a, b = b, a.Add(b)
			sums = sums.Update(0, i, x.SliceBetween(0, tensor.Scalar[int32](0), i.AddScalar(1)).Sum().ExpandDims(0))
			tensor.Loop(i, func(j ints) { trips = trips.Add(i.Mul(j)) }, &trips)
		}, &a, &b, &sums, &trips)
		expectData(t, b, []int{2}, []int32{5, 11})
		expectData(t, trips, nil, []int32{11})
		expect(t, sums, []int{4}, func(i []int) float32 { return sum([]int{i[0] + 1}, func(k []int) float32 { return g.data[k[0]] }) })
	})
}

func TestMisusesOfModelOperations(t *testing.T) {
	x, at, state := in(2, 3), tensor.Input[int32](), tensor.State[float32]("s", 2, 3)
	compiled := func(f *tensor.Function) error {
		_, err := spvgen.Compile(f, spvgen.Options{})
		return err
	}
	grown, leaked, failed := x, floats{}, x
	tensor.Loop(at, func(ints) { grown = tensor.Concat(0, grown, grown) }, &grown)
	tensor.Loop(at, func(i ints) { leaked = tensor.Cast[float32](i) })
	tensor.Loop(at, func(ints) { failed = failed.Sum(5) }, &failed)
	_, indices := x.TopK(1, 4)
	for want, err := range map[string]error{
		"Loop of [] and [2 3]: the sizes 4 and 2":  grown.Err(),
		"used outside the loop":                    compiled(tensor.Func(at).Returns(leaked)),
		"Sum of [2 3]: there is no axis 5":         failed.Err(),
		"TopK of [2 3]: axis 1 must have a size":   indices.Err(),
		"must be a scalar, not of shape [1]":       x.SliceAt(0, at.ExpandDims(0), 1).Err(),
		"Update of [2 3], [] and [1 2]: the sizes": x.Update(0, at, in(1, 2)).Err(),
		"the indices must have one axis":           tensor.Scatter(x, 0, at, x).Err(),
		"ShiftLeft of [2 3] and [2 3]: it is not":  x.ShiftLeft(x).Err(),
		"Bitcast of [2 3]: the sizes 3 and 2":      tensor.Bitcast[int64](x).Err(),
		"BroadcastTo of [2 3]: the sizes 2 and 1":  x.BroadcastTo(1, 3).Err(),
		"2 heads cannot be shared among 3":         tensor.Attention(in(3, 1, 4), in(2, 1, 4), in(2, 1, 4), tensor.AttentionOptions{}).Err(),
		"a name and a static shape":                tensor.Parameter[float32]("p", tensor.Dynamic).Err(),
		`the name "s" stands for something else`:   compiled(tensor.Func().Returns(state, tensor.Parameter[float32]("s", 2, 3))),
		"the first operand is not a State":         compiled(tensor.Func(x).Sets(x, x)),
		`does not have the type of the state "s"`:  compiled(tensor.Func(at).Sets(state, at)),
		`the state "s" is set twice`:               compiled(tensor.Func(x).Sets(state, x).Sets(state, x)),
	} {
		require.Error(t, err, want)
		assert.ErrorContains(t, err, want)
	}
}
