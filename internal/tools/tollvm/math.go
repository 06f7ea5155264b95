package tollvm

import (
	"math"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
)

var infinity = math.Inf(1)

// call applies an intrinsic whose result has the type of its first operand.
func (f *function) call(name string, x ...*ir.Value) *ir.Value {
	return f.Intrinsic(name, x[0].Type(), x...)
}

func (f *function) dot(x, y *ir.Value) *ir.Value {
	return f.fold("fadd", f.components(f.Binary("fmul", x, y)))
}

func (f *function) scale(v, factor *ir.Value) *ir.Value {
	return f.Binary("fmul", v, f.splat(factor, v.Type()))
}

// columns returns those of the matrix that is operand i.
func (in inst) columns(i int) (columns []*ir.Value) {
	t := in.source.Arg(i).Type()
	for c := range in.count(t) {
		columns = append(columns, in.extract(in.x[i], t, c))
	}
	return columns
}

// linear converts the instructions of linear algebra.
func (in inst) linear() *ir.Value {
	x := in.x
	each := func(parts []*ir.Value, f func(part *ir.Value) *ir.Value) *ir.Value {
		return in.compose(in.t, int64(len(parts)), func(i int64) *ir.Value { return f(parts[i]) })
	}
	apply := func(v *ir.Value) *ir.Value {
		terms := in.columns(0)
		for i, weight := range in.components(v) {
			terms[i] = in.scale(terms[i], weight)
		}
		return in.fold("fadd", terms)
	}
	length := func(v *ir.Value) *ir.Value { return in.call("sqrt", in.dot(v, v)) }
	switch in.name {
	case "Dot":
		return in.dot(x[0], x[1])
	case "VectorTimesScalar":
		return in.scale(x[0], x[1])
	case "MatrixTimesScalar":
		return each(in.columns(0), func(column *ir.Value) *ir.Value { return in.scale(column, x[1]) })
	case "VectorTimesMatrix":
		return each(in.columns(1), func(column *ir.Value) *ir.Value { return in.dot(x[0], column) })
	case "MatrixTimesVector":
		return apply(x[1])
	case "MatrixTimesMatrix":
		return each(in.columns(1), apply)
	case "OuterProduct":
		return each(in.components(x[1]), func(weight *ir.Value) *ir.Value { return in.scale(x[0], weight) })
	case "Transpose":
		t, columns := in.source.Result(0).Type(), in.columns(0)
		return in.compose(in.t, in.count(t), func(row int64) *ir.Value {
			return in.compose(spirv.Element(t, 0), int64(len(columns)), func(c int64) *ir.Value { return in.Extract(columns[c], row, nil) })
		})
	case "GL.Length":
		return length(x[0])
	case "GL.Distance":
		return length(in.Binary("fsub", x[0], x[1]))
	case "GL.Normalize":
		return in.Binary("fdiv", x[0], in.splat(length(x[0]), in.t))
	case "GL.Cross":
		p, q := in.components(x[0]), in.components(x[1])
		return in.compose(in.t, 3, func(i int64) *ir.Value {
			j, k := (i+1)%3, (i+2)%3
			return in.Binary("fsub", in.Binary("fmul", p[j], q[k]), in.Binary("fmul", p[k], q[j]))
		})
	case "GL.Reflect":
		along := in.dot(x[1], x[0])
		return in.Binary("fsub", x[0], in.scale(x[1], in.Binary("fadd", along, along)))
	case "GL.FaceForward":
		return in.Select(in.Compare("olt", in.dot(x[2], x[1]), in.Zero(in.t.Elem())), x[0], in.Negate(x[0]))
	}
	return nil
}

// formula converts the functions of GLSL.std.450 that take several ops.
func (in inst) formula() *ir.Value {
	x, t := in.x, in.t
	number := func(v float64) *ir.Value { return in.Float(t, v) }
	clamp := func(larger, smaller string, v, lo, hi *ir.Value) *ir.Value {
		return in.call(smaller, in.call(larger, v, lo), hi)
	}
	halves := ir.VectorType(ir.F16, 2)
	switch in.name {
	case "GL.SAbs":
		return in.call("abs", x[0], in.Int(ir.I1, 0))
	case "GL.SSign":
		return clamp("smax", "smin", x[0], in.Int(t, -1), in.Int(t, 1))
	case "GL.FSign":
		return in.Select(in.Compare("one", x[0], number(0)), in.call("copysign", number(1), x[0]), x[0])
	case "GL.FClamp", "GL.NClamp":
		return clamp("maxnum", "minnum", x[0], x[1], x[2])
	case "GL.SClamp":
		return clamp("smax", "smin", x[0], x[1], x[2])
	case "GL.UClamp":
		return clamp("umax", "umin", x[0], x[1], x[2])
	case "GL.Fract":
		return in.Binary("fsub", x[0], in.call("floor", x[0]))
	case "GL.InverseSqrt":
		return in.Binary("fdiv", number(1), in.call("sqrt", x[0]))
	case "GL.Radians":
		return in.Binary("fmul", x[0], number(math.Pi/180))
	case "GL.Degrees":
		return in.Binary("fmul", x[0], number(180/math.Pi))
	case "GL.FMix":
		return in.Binary("fadd", in.Binary("fmul", x[0], in.Binary("fsub", number(1), x[2])), in.Binary("fmul", x[1], x[2]))
	case "GL.Step":
		return in.Select(in.Compare("olt", x[1], x[0]), number(0), number(1))
	case "GL.SmoothStep":
		s := clamp("maxnum", "minnum", in.Binary("fdiv", in.Binary("fsub", x[2], x[0]), in.Binary("fsub", x[1], x[0])), number(0), number(1))
		return in.Binary("fmul", in.Binary("fmul", s, s), in.Binary("fsub", number(3), in.Binary("fadd", s, s)))
	case "GL.Ldexp":
		return in.call("ldexp", x[0], in.resize(x[1], t.WithElem(ir.I32), "sext"))
	case "GL.PackHalf2x16":
		return in.Cast("bitcast", in.Cast("fptrunc", x[0], halves), t)
	case "GL.UnpackHalf2x16":
		return in.Cast("fpext", in.Cast("bitcast", x[0], halves), t)
	case "GL.PackDouble2x32", "GL.UnpackDouble2x32":
		return in.Cast("bitcast", x[0], t)
	case "GL.PackUnorm4x8", "GL.PackUnorm2x16", "GL.PackSnorm4x8", "GL.PackSnorm2x16":
		floats := x[0].Type()
		fields, least, most, _ := norm(in.name, floats)
		v := in.Binary("fmul", clamp("maxnum", "minnum", x[0], in.Float(floats, least), in.Float(floats, 1)), in.Float(floats, most))
		return in.Cast("bitcast", in.Cast("trunc", in.Intrinsic("fptosi.sat", floats.WithElem(ir.I32), in.call("roundeven", v)), fields), t)
	case "GL.UnpackUnorm4x8", "GL.UnpackUnorm2x16", "GL.UnpackSnorm4x8", "GL.UnpackSnorm2x16":
		fields, least, most, toFloat := norm(in.name, t)
		return in.call("maxnum", in.Binary("fdiv", in.Cast(toFloat, in.Cast("bitcast", x[0], fields), t), number(most)), number(least))
	}
	return nil
}

// norm describes the word that holds a vector of floats as fractions: its fields, the least float, and the field that stands for 1.
func norm(name string, floats *ir.Type) (fields *ir.Type, least, most float64, toFloat string) {
	width := 32 / int(floats.NumElements())
	fields = floats.WithElem(ir.IntType(width, ir.Signless))
	if strings.Contains(name, "Snorm") {
		return fields, -1, math.Ldexp(1, width-1) - 1, "sitofp"
	}
	return fields, 0, math.Ldexp(1, width) - 1, "uitofp"
}
