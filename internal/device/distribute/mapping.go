// Package distribute spreads the trips of scf.forall loops on buffers over the workgroups and invocations of launches.
//
// A loop says where its trips run by a mapping, such as [#gpu.block<y>, #gpu.block<x>]. The code between the loops
// over blocks and those over threads is written as if one invocation ran it, and [Threads] keeps that meaning.
package distribute

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// level is the kind of thing that runs a trip, as the name of its attribute.
type level string

const (
	block     level = "gpu.block"
	warpgroup level = "gpu.warpgroup"
	warp      level = "gpu.warp"
	thread    level = "gpu.thread"
	lane      level = "gpu.lane"
)

// loop is an scf.forall with what its mapping says.
type loop struct {
	*ir.Op
	// level is empty if the loop has no mapping of the gpu dialect.
	level level
	// axes has the axis of each dimension, or if linear is set, its place in a number whose place 0 changes fastest.
	axes   []int
	linear bool
	// fault is set if the mapping makes no sense.
	fault error
}

func loopOf(op *ir.Op) (l loop) {
	l.Op = op
	list, ok := op.Attr("mapping").(*ir.ListAttr)
	if !ok || !op.Is(scf.Forall) {
		return l
	}
	for i, entry := range list.Elems {
		a, _ := entry.(ir.DialectAttr)
		if i == 0 && slices.Contains([]level{block, warpgroup, warp, thread, lane}, level(a.Name)) {
			l.level, l.linear = level(a.Name), strings.Contains(a.Body, "linear")
		}
		axis := slices.Index([]string{"x", "y", "z"}, strings.TrimSpace(a.Body))
		if place, ok := strings.CutPrefix(strings.TrimSpace(a.Body), "linear_dim_"); l.linear {
			if n, err := strconv.Atoi(place); ok && err == nil {
				axis = n
			} else {
				axis = -1
			}
		}
		if level(a.Name) != l.level || axis < 0 || slices.Contains(l.axes, axis) || l.level == lane && !l.linear {
			l.fault = op.Errorf("has %v in its mapping, whose entries must be of one kind, all linear or none, and all different", entry)
		}
		l.axes = append(l.axes, axis)
	}
	if len(l.axes) != l.rank() && l.fault == nil {
		l.fault = op.Errorf("needs one entry in its mapping for each of its %d loops", l.rank())
	}
	if op.NumResults() > 0 {
		l.fault = op.Errorf("works on tensors; only bufferized scf.forall can be mapped")
	}
	return l
}

func (l loop) rank() int { return len(l.Body(0).Args()) - l.NumResults() }

func (l loop) overThreads() bool { return l.level != "" && l.level != block }

// outermost returns the ops under root that pass a test and are in no other such op.
func outermost(root *ir.Op, test func(op *ir.Op) bool) (found []*ir.Op) {
	for _, region := range root.Regions() {
		for _, b := range region.Blocks() {
			for op := range b.Ops() {
				if test(op) {
					found = append(found, op)
				} else {
					found = append(found, outermost(op, test)...)
				}
			}
		}
	}
	return found
}

func isOverBlocks(op *ir.Op) bool { return loopOf(op).level == block }

func isOverThreads(op *ir.Op) bool { return loopOf(op).overThreads() }

func holds(root *ir.Op, test func(op *ir.Op) bool) bool { return len(outermost(root, test)) > 0 }

// Bounds returns the bounds and steps of a forall as values.
func Bounds(b *ir.Builder, op *ir.Op) (lo, hi, step []*ir.Value) {
	emit := func(list []shaped.Mixed) (values []*ir.Value) {
		for _, m := range list {
			values = append(values, m.Emit(b))
		}
		return values
	}
	l, h, s := scf.ForallBounds(op)
	return emit(l), emit(h), emit(s)
}

// trips returns the number of trips of each dimension.
func (l loop) trips(m launch.Math) (counts []*ir.Value) {
	lo, hi, step := Bounds(m.Builder, l.Op)
	for d := range lo {
		counts = append(counts, m.Trips(lo[d], hi[d], step[d]))
	}
	return counts
}

// most returns the greatest value that a size can have.
func most(v *ir.Value) int64 { return min(max(linear.Atom(v).Bounds().Hi, 0), linear.MaxSize) }
