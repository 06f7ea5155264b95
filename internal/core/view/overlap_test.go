package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
)

func TestDisjointViewsShareNoElement(t *testing.T) {
	root := ir.NewBlock().AddArg(ir.MemRefType(ir.F32, 64))
	grid := func(offset, outer, inner int64) (view.View, uint64) {
		var elements uint64
		for i := range int64(6) {
			elements |= 1 << (offset + i/3*outer + i%3*inner)
		}
		return view.View{
			Root: root, Offset: linear.Const(offset),
			Sizes: []linear.Expr{linear.Const(2), linear.Const(3)}, Strides: []linear.Expr{linear.Const(outer), linear.Const(inner)},
		}, elements
	}
	var views []view.View
	var covered []uint64
	strides := []int64{-4, -2, 0, 1, 2, 3, 4, 6}
	for offset := int64(12); offset < 17; offset++ {
		for _, outer := range strides {
			for _, inner := range strides {
				v, elements := grid(offset, outer, inner)
				views, covered = append(views, v), append(covered, elements)
			}
		}
	}
	for i, v := range views {
		for j, w := range views {
			if covered[i]&covered[j] != 0 && v.Disjoint(w) {
				require.Failf(t, "views that meet count as disjoint", "%v and %v", v, w)
			}
		}
	}
	even, _ := grid(12, 6, 2)
	odd, _ := grid(13, 6, 2)
	assert.True(t, even.Disjoint(odd))
}
