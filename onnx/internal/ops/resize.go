package ops

import (
	gomath "math"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var resizeOps = table{"Resize": resize, "Upsample": resize, "GridSample": gridSample, "AffineGrid": affineGrid}

// zoom is the resizing of one axis.
type zoom struct {
	axis    int
	in, out size.Size
	// scale is 0 if it is out / in.
	scale float64
	// from and to are the part that tf_crop_and_resize takes.
	from, to float64
}

// resizing has the attributes of a Resize.
type resizing struct {
	mode, coordinates, rounding string
	antialias, excludeOutside   bool
	cubic, outside              float64
}

func resize(n *node) tensor {
	x := n.ranked(0, 1)
	r := resizing{mode: n.choice("mode", "nearest", "linear", "cubic"), coordinates: "asymmetric", rounding: "simple"}
	if n.opset >= 11 {
		r.coordinates = n.choice("coordinate_transformation_mode", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
			"asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize")
		r.rounding = n.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
		r.antialias, r.excludeOutside = n.flag("antialias", false), n.flag("exclude_outside", false)
		r.cubic, r.outside = n.float("cubic_coeff_a", -0.75), n.float("extrapolation_value", 0)
	}
	crops, y := r.coordinates == "tf_crop_and_resize", x
	if r.mode != "nearest" {
		y = n.floats(0, 0).Wide()
	}
	zooms := slices.DeleteFunc(n.zooms(x, crops), func(z zoom) bool {
		return z.in == z.out && (z.scale == 0 || z.scale == 1) && (!crops || z.from == 0 && z.to == 1)
	})
	for _, z := range zooms {
		n.Require(zero.Less(z.in).Or(z.out.Equal(zero)), "axis %d is empty", z.axis)
		if r.mode == "nearest" {
			y = r.nearest(y, z)
		} else {
			y = r.interpolate(y, z)
		}
	}
	if crops {
		inner := y
		y = n.Generate(y.Shape, func(p point) scalar {
			e := p.At(inner, p.Out...)
			for _, z := range zooms {
				at := r.source(p.Out[z.axis], z)
				e = at.Less(0).Or(at.Greater(z.in.Plus(-1))).Select(r.outside, e)
			}
			return e
		})
	}
	return y.To(x.Type)
}

func (n *node) zooms(x tensor, crops bool) []zoom {
	present := func(i int) bool { return n.opt(i) != nil && !size.Product(n.in(i).Shape).Is(0) }
	axes, scales := x.Others(), n.attr("scales", file.KindFloats).Floats
	if n.has("axes") {
		axes = axesOrAll(n.list("axes", 0), x.Rank())
	}
	switch {
	case n.opset < 11 && scales == nil:
		scales = n.in(1).Floats("scales")
	case n.opset >= 11 && present(2):
		scales = n.in(2).Floats("scales")
	}
	zooms := make([]zoom, len(axes))
	for i, axis := range axes {
		zooms[i] = zoom{axis: axis, in: x.Shape[axis]}
	}
	if present(1); crops {
		roi := n.in(1).As(size.Of(2 * len(axes))).Floats("roi")
		for i := range zooms {
			zooms[i].from, zooms[i].to = roi[i], roi[len(axes)+i]
		}
	}
	policy := n.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
	if scales != nil {
		calc.Check(len(scales) == len(axes) && slices.Min(scales) > 0 && slices.Max(scales) <= gomath.MaxInt32 && !present(3),
			"it needs either sizes, or a positive scale for each axis")
		for i, scale := range scales {
			z := &zooms[i]
			if z.scale, z.out = scale, z.in.Times(int(scale)); scale != gomath.Trunc(scale) {
				z.out = n.Generate(nil, func(p point) scalar { return p.Of(array.F32, z.in).Mul(scale).To(array.I64) }).Size()
			}
		}
		return zooms
	}
	for i, out := range sizesOf(n.in(3), len(axes)) {
		if zooms[i].out = out; policy != "stretch" {
			scales = append(scales, float64(calc.Static(out))/float64(max(calc.Static(zooms[i].in), 1)))
		}
	}
	for i := range scales {
		z := &zooms[i]
		if z.scale = slices.Min(scales); policy == "not_smaller" {
			z.scale = slices.Max(scales)
		}
		z.out = size.Of(int64(z.scale*float64(calc.Static(z.in)) + 0.5))
	}
	return zooms
}

// source returns where in the input a position of the result lies.
func (r resizing) source(position scalar, z zoom) scalar {
	i := position.To(array.F32)
	in, out := i.Like(z.in), i.Like(z.out)
	scale, length := out.Div(in), out
	if z.scale != 0 {
		scale, length = i.Like(z.scale), in.Mul(z.scale)
	}
	centre := i.Add(0.5).Div(scale)
	switch r.coordinates {
	case "asymmetric":
		return i.Div(scale)
	case "tf_half_pixel_for_nn":
		return centre
	case "half_pixel_symmetric":
		return in.Div(2).Mul(i.Like(1).Sub(out.Div(length))).Add(centre).Sub(0.5)
	case "pytorch_half_pixel":
		return out.Equal(1).Select(0, centre.Sub(0.5))
	case "align_corners":
		return out.Equal(1).Select(0, i.Mul(in.Sub(1)).Div(length.Sub(1)))
	case "tf_crop_and_resize":
		return out.Equal(1).Select(in.Sub(1).Mul((z.from+z.to)/2), i.Mul(in.Sub(1)).Div(length.Sub(1)).Mul(z.to-z.from).Add(in.Sub(1).Mul(z.from)))
	}
	return centre.Sub(0.5)
}

func (r resizing) nearest(x tensor, z zoom) tensor {
	picks := x.G.Generate(shape{z.out}, func(p point) scalar {
		switch at := r.source(p.Out[0], z); {
		case r.rounding == "round_prefer_floor":
			return at.Sub(0.5).Math(math.Ceil)
		case r.rounding == "round_prefer_ceil":
			return at.Add(0.5).Math(math.Floor)
		case r.rounding == "ceil", r.rounding == "simple" && z.scale < 1:
			return at.Math(math.Ceil)
		default:
			return at.Math(math.Floor)
		}
	}).Map(func(at scalar) scalar { return folds["edge"](at.To(array.I32), z.in) })
	return x.G.Generate(calc.With(x.Shape, z.axis, z.out), func(p point) scalar {
		return p.At(x, calc.With(p.Out, z.axis, p.At(picks, p.Out[z.axis]).To(calc.Index))...)
	})
}

// kernel returns the weight of an element at a distance, for a radius of 1 (linear) or 2 (cubic).
func kernel(distance scalar, radius int, a float64) scalar {
	d := distance.Abs()
	if radius == 1 {
		return d.Like(1).Sub(d).Max(0)
	}
	return d.AtMost(1).Select(d.Mul(a+2).Sub(a+3).Mul(square(d)).Add(1), d.Less(2).Select(d.Sub(5).Mul(d).Add(8).Mul(d).Sub(4).Mul(a), 0))
}

func (r resizing) interpolate(x tensor, z zoom) tensor {
	g, radius, squeeze := x.G, 1, 1.0
	if r.mode == "cubic" {
		radius = 2
	}
	if r.antialias {
		if squeeze = min(z.scale, 1); z.scale == 0 {
			squeeze = min(float64(calc.Static(z.out))/float64(max(calc.Static(z.in), 1)), 1)
		}
	}
	reach := int(gomath.Ceil(float64(radius) / max(squeeze, 1e-9)))
	taps := shape{z.out, size.Of(2 * reach)}
	tap := func(p point) (at, place scalar) {
		at = r.source(p.Out[0], z)
		return at, at.Math(math.Floor).Add(p.Out[1].Add(1 - reach).To(array.F32))
	}
	picks := g.Generate(taps, func(p point) scalar {
		_, place := tap(p)
		return folds["edge"](place.To(array.I32), z.in)
	})
	weights := g.Generate(taps, func(p point) scalar {
		at, place := tap(p)
		w := kernel(place.Sub(at).Mul(squeeze), radius, r.cubic).To(x.Type)
		if r.excludeOutside {
			w = place.Inside(z.in).Select(w, 0)
		}
		return w
	})
	if r.excludeOutside || r.antialias {
		weights = weights.Apply(calc.Div, weights.Reduce(calc.Add, 1))
	}
	return g.Reduce(calc.With(x.Shape, z.axis, z.out), taps[1:], calc.Add, func(p point) scalar {
		return p.At(x, calc.With(p.Out, z.axis, p.At(picks, p.Out[z.axis], p.Over[0]).To(calc.Index))...).Mul(p.At(weights, p.Out[z.axis], p.Over[0]))
	})
}

func gridSample(n *node) tensor {
	x := n.floats(0, 3)
	grid, axes, corners := n.floats(1, 3).Ranked(x.Rank()), x.Rank()-2, n.flag("align_corners", false)
	n.Same(grid.Shape[axes+1], size.Of(axes))
	radius := map[string]int{"linear": 1, "bilinear": 1, "cubic": 2, "bicubic": 2}[n.choice("mode", "linear", "bilinear", "nearest", "cubic", "bicubic")]
	padding := n.choice("padding_mode", "zeros", "border", "reflection")
	return n.Reduce(slices.Concat(x.Shape[:2], grid.Shape[1:axes+1]), slices.Repeat(calc.Dims(max(2*radius, 1)), axes), calc.Add, func(p point) scalar {
		at, weight, inside := slices.Clone(p.Out[:2]), p.Of(calc.Wide(x.Type), 1), p.Of(array.Bool, 1)
		for i, length := range x.Shape[2:] {
			n.Require(zero.Less(length), "axis %d is empty", 2+i)
			c := p.At(grid, slices.Concat(p.Out[:1], p.Out[2:], []scalar{p.Index(axes - 1 - i)})...).To(weight.Type).Add(1)
			if corners {
				c = c.Div(2).Mul(length.Plus(-1))
			} else {
				c = c.Mul(length).Sub(1).Div(2)
			}
			place := c.Math(math.RoundEven)
			if radius > 0 {
				place = c.Math(math.Floor).Add(p.Over[i].Add(1 - radius).To(c.Type))
				weight = weight.Mul(kernel(place.Sub(c), radius, -0.75))
			}
			index := place.Clamp(-1<<29, 1<<29).To(array.I32)
			switch {
			case padding == "zeros":
				inside = inside.And(index.Inside(length))
			case padding == "reflection" && corners:
				index = folds["reflect"](index, length)
			case padding == "reflection":
				index = index.Mod(length.Times(2))
				index = index.Min(index.Like(length.Times(2).Plus(-1)).Sub(index))
			}
			at = append(at, folds["edge"](index, length).To(calc.Index))
		}
		return inside.Select(p.At(x, at...).Wide().Mul(weight), 0)
	}).To(x.Type)
}

func affineGrid(n *node) tensor {
	dims, corners := n.in(1).Sizes(), n.flag("align_corners", false)
	axes := len(dims) - 2
	calc.Check(axes > 0, "its size must have spatial axes")
	theta := n.floats(0, 3).As(dims[0], size.Of(axes), size.Of(axes+1))
	return n.Generate(slices.Concat(dims[:1], dims[2:], calc.Dims(axes)), func(p point) scalar {
		factor := func(i int) scalar { return p.At(theta, p.Out[0], p.Out[axes+1], p.Index(i)).Wide() }
		sum := factor(axes)
		for i, length := range dims[2:] {
			c := p.Out[1+i].To(sum.Type).Mul(2)
			if corners {
				c = c.Div(length.Plus(-1).Max(one))
			} else {
				c = c.Add(1).Div(length)
			}
			sum = sum.Add(c.Sub(1).Mul(factor(axes - 1 - i)))
		}
		return sum.To(theta.Type)
	})
}
