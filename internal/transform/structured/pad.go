package structured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

const materialize = "bufferization.materialize_in_destination"

var _ = define(rewriter{
	name: "pad", operands: "pad_to_multiple_of:any...", results: "padded:ops pad:ops copy:ops",
	syntax: "{target} {?}pad_to_multiple_of {mixed pad_to_multiple_of static_pad_to_multiple_of}{/}" +
		" {flag use_prescribed_tensor_shapes use_prescribed_tensor_shapes} {attrs} : {functype}",
	lists: "padding_dimensions nofold_flags", attrs: "padding_values transpose_paddings copy_back_op",
	check: func(op *ir.Op) error { return checkChoice(op, "copy_back_op", materialize, "linalg.copy", "none") },
	run: func(s *step) error {
		op, err := s.onTensors()
		if err != nil {
			return err
		}
		multiples, err := s.sizes("pad_to_multiple_of", "static_pad_to_multiple_of")
		if err != nil {
			return err
		}
		loops := s.list("padding_dimensions")
		if len(multiples) > 0 && len(multiples) != len(loops) || slices.Contains(multiples, shaped.Static(0)) {
			return errors.New("needs a positive multiple for each of its padding_dimensions")
		}
		ranges := make([]*shaped.Mixed, op.Loops())
		for i, loop := range loops {
			if loop < 0 || loop >= int64(op.Loops()) {
				return fmt.Errorf("cannot pad loop %d: the op has %d", loop, op.Loops())
			}
			size := op.Range(s.b, int(loop))
			if !s.flag("use_prescribed_tensor_shapes") {
				if size = bounding(size); size.Value != nil && len(multiples) == 0 {
					return fmt.Errorf("knows no bound for the range of loop %d: tile it first, or pad it to a multiple", loop)
				}
			}
			if len(multiples) > 0 {
				size = roundUp(s.b, size, mixed(s.b, atLeast(s.b, multiples[i], 1)))
			}
			ranges[loop] = &size
		}
		return s.pad(op, ranges, cmp.Or(s.Op.StringAttr("copy_back_op"), materialize))
	},
})

func checkChoice(op *ir.Op, name string, choices ...string) error {
	if op.Attr(name) != nil && !slices.Contains(choices, op.StringAttr(name)) {
		return fmt.Errorf("needs one of %q for %s, not %v", choices, name, op.Attr(name))
	}
	return nil
}

// bounding returns the most that a size can be, or the size itself if that is not known.
func bounding(size shaped.Mixed) shaped.Mixed {
	if bound := linalg.Bounds(size).Hi; bound >= 0 && bound < linalg.Unbounded {
		return shaped.Static(bound)
	}
	return size
}

var _ = define(rewriter{
	name: "pad_tiling_interface", operands: "padding_sizes:any...", results: "padded:ops pad:ops",
	syntax: "{target} to {?}padding_sizes {mixed padding_sizes static_padding_sizes}{/} {flag pad_to_multiple_of pad_to_multiple_of} {attrs} : {functype}",
	attrs:  "padding_values",
	run: func(s *step) error {
		op, err := s.onTensors()
		if err != nil {
			return err
		}
		sizes, err := s.sizes("padding_sizes", "static_padding_sizes")
		if err != nil {
			return err
		}
		if len(sizes) > op.Loops() {
			return fmt.Errorf("has %d sizes, but the op has %d loops", len(sizes), op.Loops())
		}
		return attempt(s.target, func(b *ir.Builder) error {
			ranges := make([]*shaped.Mixed, op.Loops())
			for loop, size := range sizes {
				switch whole := op.Range(b, loop); {
				case size.Static == 0:
					continue
				case s.flag("pad_to_multiple_of") && linalg.Bounds(whole).Hi > size.Static:
					size = roundUp(b, whole, mixed(b, atLeast(b, size, 1)))
				case size.Value != nil:
					size = shaped.Dynamic(arith.Binary(b, arith.MaxSI, size.Value, whole.Emit(b)))
				default:
					if err := atMost(b, whole, size.Static, "a padded size"); err != nil {
						return err
					}
				}
				ranges[loop] = &size
			}
			return s.pad(op, ranges, "none")
		})
	},
})

// pad makes op run on padded operands, with the given range for each loop that has one.
func (s *step) pad(op *linalg.Structured, ranges []*shaped.Mixed, copyBack string) error {
	fills, err := s.paddingValues(op)
	if err != nil {
		return err
	}
	b, ends := s.b, make([]*shaped.Mixed, op.Loops())
	var growing []int
	for loop, size := range ranges {
		if whole := op.Range(b, loop); size != nil && *size != whole {
			ends[loop], growing = &whole, append(growing, loop)
		}
	}
	if err := op.Reorderable(); err != nil && growing != nil {
		return fmt.Errorf("cannot pad the op: %w", err)
	}
	args := slices.Clone(op.Body().Args())
	if err := op.LookUp(growing); err != nil {
		return fmt.Errorf("cannot pad the op: %w", err)
	}
	// The inputs that the body now looks up are no longer operands.
	var kept []int
	for _, arg := range op.Body().Args() {
		kept = append(kept, slices.Index(args, arg))
	}
	fills = perm.Pick(fills, kept)
	confine(op, ends, fills)
	operands := op.Operands()
	for i, v := range operands {
		if !v.Type().IsTensor() {
			continue
		}
		sizes, changed := paddedSizes(b, op, i, ranges)
		if keep := entry(s.list("nofold_flags"), kept[i]) != 0; changed || keep {
			pad := padUpTo(b, v, sizes, constant(b, fills[i], v.Type().Elem()))
			if keep {
				pad.SetAttr("nofold", ir.UnitAttr{})
			}
			operands[i] = pad.Result(0)
			s.AddOps(1, pad)
		}
	}
	padded := op.CloneOn(b, operands, nil)
	s.AddOps(0, padded)
	results := slices.Clone(padded.Results())
	for i, out := range op.Outputs {
		if operands[len(op.Inputs)+i] != out {
			results[i] = corner(b, results[i], linalg.Sizes(b, out))
		}
		switch copyBack {
		case materialize:
			results[i] = b.Value(bufferization.MaterializeInDestination, out.Type(), results[i], out)
		case "linalg.copy":
			results[i] = newCopy(b, results[i], out).Result(0)
		default:
			continue
		}
		s.AddOps(2, results[i].Op())
	}
	s.target.ReplaceWith(results...)
	return nil
}

// paddedSizes returns the sizes that an operand needs for the loops to have the given ranges, and whether those are new.
func paddedSizes(b *ir.Builder, op *linalg.Structured, operand int, ranges []*shaped.Mixed) (sizes []shaped.Mixed, changed bool) {
	v := op.Op.Arg(operand)
	sizes = linalg.Sizes(b, v)
	for dim, e := range op.Maps[operand].Results {
		size, grows := sizes[dim], false
		weights, constant, _ := e.Linear(op.Loops())
		reach := linear.Const(constant + 1)
		for loop, w := range weights {
			n := op.Range(b, loop)
			if w != 0 && ranges[loop] != nil {
				grows = grows || *ranges[loop] != n || e.Kind == ir.AffineDim && n.Value == nil
				n = *ranges[loop]
			}
			reach = reach.Add(linalg.Expr(n).Plus(-1).Scale(w))
		}
		switch room := bounding(size); {
		case !grows:
			continue
		case e.Kind == ir.AffineDim:
			size = mixed(b, reach)
		case reach.IsConst() && room.Value == nil:
			size = shaped.Static(max(reach.C, room.Static))
		default:
			size = shaped.Dynamic(arith.Binary(b, arith.MaxSI, reach.Emit(b), size.Emit(b)))
		}
		sizes[dim], changed = size, changed || size != sizes[dim]
	}
	return sizes, changed
}

// paddingValues returns the value for each operand. Zero stands for poison, and for a value that is left out.
func (s *step) paddingValues(op *linalg.Structured) ([]ir.Attr, error) {
	var given []ir.Attr
	if list, ok := s.Op.Attr("padding_values").(*ir.ListAttr); ok {
		given = list.Elems
	} else if a := s.Op.Attr("padding_values"); a != nil {
		return nil, fmt.Errorf("needs a list of padding_values, not %v", a)
	}
	fills := make([]ir.Attr, op.Op.NumArgs())
	for i, v := range op.Operands() {
		elem := v.Type().Elem()
		switch a := entry(given, i).(type) {
		case ir.StringAttr:
			module, err := ir.Parse("", fmt.Appendf(nil, "module attributes {a.b = %s : %v} {}", string(a), elem))
			if err != nil {
				return nil, fmt.Errorf("cannot read %v as a padding value of type %v", a, elem)
			}
			fills[i] = module.Attr("a.b")
		case nil, ir.DialectAttr:
			if elem.IsScalar() {
				fills[i] = ir.ScalarAttr{Type: elem}
			}
			continue
		default:
			fills[i] = a
		}
		if v.Type().IsTensor() && arith.TypeOf(fills[i]) != elem && partsOf(fills[i], elem) == nil {
			return nil, fmt.Errorf("needs a padding value of type %v for operand %d, not %v", elem, i, fills[i])
		}
	}
	return fills, nil
}

// partsOf returns the two parts of a value of the complex type t, or nil.
func partsOf(value ir.Attr, t *ir.Type) []ir.Attr {
	pair, ok := value.(*ir.ListAttr)
	if !ok || !t.IsComplex() || len(pair.Elems) != 2 || arith.TypeOf(pair.Elems[0]) != t.Part() || arith.TypeOf(pair.Elems[1]) != t.Part() {
		return nil
	}
	return pair.Elems
}

// constant returns a padding value, or zero for nil.
func constant(b *ir.Builder, value ir.Attr, t *ir.Type) *ir.Value {
	if parts := partsOf(value, t); parts != nil {
		return cplx.NewConstant(b, parts[0].(ir.ScalarAttr), parts[1].(ir.ScalarAttr))
	}
	if value == nil {
		return arith.Zero(b, t)
	}
	return arith.Const(b, value)
}
