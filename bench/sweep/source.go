package main

import (
	"fmt"
	"slices"
	"strings"
)

// form is a way to write a workload down.
type form struct {
	sizes                                map[rune]int // by the letter of a dimension
	transposed, generic, memref, dynamic bool
}

// value is a tensor or memref, with a letter for each dimension.
type value struct{ name, dims string }

// source builds the MLIR of a workload.
type source struct {
	form
	args []value
	body strings.Builder
	next int
}

func (s *source) container() string {
	if s.memref {
		return "memref"
	}
	return "tensor"
}

// isDynamic keeps the windows of a convolution static, as exporters do.
func (s *source) isDynamic(dim rune) bool { return s.dynamic && dim != 'r' && dim != 's' }

func (s *source) typeOf(v value) string {
	text := s.container() + "<"
	for _, d := range v.dims {
		if s.isDynamic(d) {
			text += "?x"
		} else {
			text += fmt.Sprint(s.sizes[d], "x")
		}
	}
	return text + "f32>"
}

func (s *source) list(values []value) string {
	var names, types []string
	for _, v := range values {
		names, types = append(names, v.name), append(types, s.typeOf(v))
	}
	return strings.Join(names, ", ") + " : " + strings.Join(types, ", ")
}

func (s *source) emit(format string, args ...any) string {
	s.next++
	name := fmt.Sprint("%", s.next)
	fmt.Fprintf(&s.body, "  %s = "+format+"\n", append([]any{name}, args...)...)
	return name
}

func (s *source) arg(dims string) value {
	s.args = append(s.args, value{fmt.Sprint("%arg", len(s.args)), dims})
	return s.args[len(s.args)-1]
}

// windows gives the input dimension over which each output dimension of a convolution slides.
var windows = map[rune]rune{'h': 'H', 'w': 'W'}

func (s *source) size(dim rune) string {
	if input, ok := windows[dim]; ok {
		return s.emit("arith.subi %s, %s : index", s.size(input), s.emit("arith.constant 2 : index"))
	}
	arg := s.args[slices.IndexFunc(s.args, func(v value) bool { return strings.ContainsRune(v.dims, dim) })]
	return s.emit("%s.dim %s, %s : %s", s.container(), arg.name, s.emit("arith.constant %d : index", strings.IndexRune(arg.dims, dim)), s.typeOf(arg))
}

func (s *source) empty(dims string) value {
	var sizes []string
	for _, d := range dims {
		if s.isDynamic(d) {
			sizes = append(sizes, s.size(d))
		}
	}
	op := "tensor.empty"
	if s.memref {
		op = "memref.alloc"
	}
	return value{s.emit("%s(%s) : %s", op, strings.Join(sizes, ", "), s.typeOf(value{dims: dims})), dims}
}

// apply emits a linalg op, given its text up to outs and from there on.
func (s *source) apply(head string, out value, tail string) value {
	text := fmt.Sprintf("%s outs(%s)%s", head, s.list([]value{out}), tail)
	if s.memref {
		fmt.Fprintf(&s.body, "  %s\n", text)
		return out
	}
	return value{s.emit("%s -> %s", text, s.typeOf(out)), out.dims}
}

func (s *source) constant(literal string) string { return s.emit("arith.constant %s : f32", literal) }

func (s *source) fill(dims, literal string) value {
	return s.apply("linalg.fill ins("+s.constant(literal)+" : f32)", s.empty(dims), "")
}

// structured emits a generic whose loops are the letters of its operands. body computes %y from %a, %b and %out.
func (s *source) structured(body string, out value, ins ...value) value {
	operands := append(slices.Clone(ins), out)
	subscript := strings.NewReplacer("H", "h + r", "W", "w + s")
	loops := strings.Split(out.dims, "")
	for _, v := range ins {
		for _, d := range strings.Split(v.dims, "") {
			if subscript.Replace(d) == d && !slices.Contains(loops, d) {
				loops = append(loops, d)
			}
		}
	}
	var maps, params []string
	for i, v := range operands {
		maps = append(maps, fmt.Sprintf("affine_map<(%s) -> (%s)>", strings.Join(loops, ", "), subscript.Replace(strings.Join(strings.Split(v.dims, ""), ", "))))
		params = append(params, fmt.Sprintf("%%%c: f32", 'a'+i))
	}
	params[len(ins)] = "%out: f32"
	iterators := slices.Concat(slices.Repeat([]string{`"parallel"`}, len(out.dims)), slices.Repeat([]string{`"reduction"`}, len(loops)-len(out.dims)))
	return s.apply(fmt.Sprintf("linalg.generic {indexing_maps = [%s], iterator_types = [%s]} ins(%s)", strings.Join(maps, ", "), strings.Join(iterators, ", "), s.list(ins)),
		out, fmt.Sprintf(" {\n  ^bb0(%s):\n    %s : f32\n    linalg.yield %%y : f32\n  }", strings.Join(params, ", "), body))
}

// each applies one scalar op, such as "arith.addf %a, %b", to every element.
func (s *source) each(op string, ins ...value) value {
	return s.structured("%y = "+op, s.empty(ins[0].dims), ins...)
}

func (s *source) reduce(op, identity, dims string, x value) value {
	return s.structured("%y = "+op+" %a, %out", s.fill(dims, identity), x)
}

// contract sums products, by the named op where the form allows it.
func (s *source) contract(named, dims string, a, b value) value {
	if s.generic || s.transposed {
		return s.structured("%p = arith.mulf %a, %b : f32\n    %y = arith.addf %out, %p", s.fill(dims, "0.0"), a, b)
	}
	return s.apply(named+" ins("+s.list([]value{a, b})+")", s.fill(dims, "0.0"), "")
}

// either returns the layout that the form asks for.
func (s *source) either(plain, transposed string) string {
	if s.transposed {
		return transposed
	}
	return plain
}

func (s *source) text(result value) string {
	var params []string
	for _, v := range s.args {
		params = append(params, v.name+": "+s.typeOf(v))
	}
	return fmt.Sprintf("func.func @main(%s) -> %s {\n%s  return %s\n}\n", strings.Join(params, ", "), s.typeOf(result), s.body.String(), s.list([]value{result}))
}

func (s *source) shape(v value) (shape []int) {
	for _, d := range v.dims {
		shape = append(shape, s.sizes[d])
	}
	return shape
}
