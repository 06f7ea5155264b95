package structured_test

import (
	"fmt"
	"regexp"
	"strings"
)

// payload is one op on integers, whose results are exact in any order.
type payload struct {
	name string
	// shapes has the inputs, an arrow, and the outputs. The elements are i32 unless a shape says otherwise.
	shapes string
	// op has OPERANDS in the place of its ins and outs, and RESULTS where its result types go.
	op string
}

// generic spells a linalg.generic. Its body takes %a, %b, ... and has %i, %j, %k as i32. Loops with capitals are reductions.
func generic(name, shapes, loops, maps, body string) payload {
	var its, all, args []string
	dims := strings.Join(strings.Split(strings.ToLower(loops), ""), ", ")
	indices := ""
	for i, loop := range loops {
		its = append(its, map[bool]string{true: `"reduction"`, false: `"parallel"`}[loop < 'a'])
		if own := "%" + strings.ToLower(string(loop)); regexp.MustCompile(own + `\b`).MatchString(body) {
			indices += fmt.Sprintf("%sx = linalg.index %d : index\n%[1]s = arith.index_cast %[1]sx : index to i32\n", own, i)
		}
	}
	for i, m := range strings.Split(maps, ";") {
		all, args = append(all, fmt.Sprintf("affine_map<(%s) -> (%s)>", dims, m)), append(args, fmt.Sprintf("%%%c: i32", 'a'+i))
	}
	return payload{name, shapes, fmt.Sprintf("linalg.generic {indexing_maps = [%s], iterator_types = [%s]} OPERANDS {\n^bb0(%s):\n%s%s\n} RESULTS",
		strings.Join(all, ", "), strings.Join(its, ", "), strings.Join(args, ", "), indices, strings.ReplaceAll(body, ";", " : i32\n")+" : i32")}
}

var payloads = []payload{
	{"matmul", "7x6 6x5 -> 7x5", "linalg.matmul OPERANDS RESULTS"},
	{"widening", "5x4xi8 4x3xi8 -> 5x3", "linalg.matmul OPERANDS RESULTS"},
	{"quantized", "5x6 6x3 scalar scalar -> 5x3", "linalg.quantized_matmul OPERANDS RESULTS"},
	{"dot", "10 10 -> x", "linalg.dot OPERANDS RESULTS"},
	{"divide", "5x7 5x7 -> 5x7", "linalg.div OPERANDS RESULTS"},
	{"transpose", "3x4x5 -> 4x5x3", "linalg.transpose OPERANDS permutation = [1, 2, 0]"},
	{"strided", "2x16x3 2x3x4 -> 2x5x4", "linalg.conv_1d_nwc_wcf {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>} OPERANDS RESULTS"},
	{"image", "1x2x5x6 3x2x2x3 -> 1x3x4x4", "linalg.conv_2d_nchw_fchw OPERANDS RESULTS"},
	{"flat", "2x1x6x2 3x1x2x2 -> 2x1x5x3", "linalg.conv_2d_nhwc_fhwc OPERANDS RESULTS"},
	{"depthwise", "1x5x4x3 2x2x3 -> 1x4x3x3", "linalg.depthwise_conv_2d_nhwc_hwc OPERANDS RESULTS"},
	{"pooling", "2x1x9x3 1x4 -> 2x1x6x3", "linalg.pooling_nhwc_min OPERANDS RESULTS"},
	generic("indexed", "5x7 7x5 7 -> 5x7", "ij", "i, j; j, i; j; i, j",
		"%p = arith.muli %i, %a; %q = arith.muli %j, %b; %r = arith.subi %p, %q; %s = arith.addi %r, %c; %t = arith.addi %s, %d; linalg.yield %t"),
	generic("minimum", "6x5 -> 5", "Ij", "i, j; j", "%p = arith.addi %a, %i; %q = arith.minsi %p, %b; linalg.yield %q"),
	generic("two", "4x5x3 -> 5 5", "IjK", "i, j, k; j; j", "%p = arith.muli %a, %b; %q = arith.addi %c, %a; linalg.yield %p, %q : i32, i32 //"),
	generic("horner", "3x4x5 -> 3", "iJK", "i, j, k; i", "%p = arith.addi %b, %b; %q = arith.subi %a, %p; linalg.yield %q"),
	generic("scan", "4x6 -> 4 4x6", "iJ", "i, j; i; i, j", "%p = arith.addi %a, %b; linalg.yield %p, %p : i32, i32 //"),
	generic("reversed", "7x5 4x9 -> 7x5", "ij", "6 - i, j; i floordiv 2, j + 3; i, j", "%p = arith.subi %a, %b; linalg.yield %p"),
	generic("diagonal", "5x5x2 -> 5", "i", "i, i, 1; i", "%p = arith.addi %a, %b; linalg.yield %p"),
	generic("scatter", "4x3 -> 6", "IJ", "i, j; i + j", "%p = arith.addi %a, %b; linalg.yield %p"),
	generic("lookup", "5x3 8x5 -> 5x3", "ij", "i, j; 0, 0; i, j",
		"%x = arith.index_cast %a : i32 to index\n%p = LOAD %arg1[%x, %ix] : TYPE1\n%q = LOAD %arg1[%jx, %ix] : TYPE1\n"+
			"%r = arith.addi %p, %q; %s = arith.addi %r, %i; %t = arith.addi %s, %j; linalg.yield %t"),
	{"softmax", "5x7xf32 -> 5x7xf32", "linalg.softmax dimension(1) OPERANDS RESULTS"},
}

// variant says which types a payload has.
type variant struct {
	name, kind string
	dynamic    bool
}

var variants = []variant{{"static", "tensor", false}, {"dynamic", "tensor", true}, {"memref", "memref", false}, {"dynamic-memref", "memref", true}}

// spell returns a function @main that runs the payload, and its inputs.
func (p payload) spell(v variant) (text string, inputs []string) {
	var params, types, outputs []string
	operands := ""
	for side, shapes := range strings.Split(p.shapes, " -> ") {
		var names []string
		first := len(types)
		for shape := range strings.FieldsSeq(shapes) {
			if !regexp.MustCompile(`x[if]\d+$`).MatchString(shape) {
				shape = strings.TrimLeft(shape+"xi32", "x")
			}
			t := fmt.Sprintf("%s<%s>", v.kind, shape)
			if v.dynamic {
				t = regexp.MustCompile(`\d+x`).ReplaceAllString(t, "?x")
			}
			if shape == "scalarxi32" {
				shape, t = "i32", "i32"
			}
			names = append(names, fmt.Sprint("%arg", len(params)))
			params, types, inputs = append(params, names[len(names)-1]+": "+t), append(types, t), append(inputs, shape)
		}
		outputs = types[first:]
		operands += fmt.Sprintf("%s(%s : %s) ", [...]string{"ins", "outs"}[side], strings.Join(names, ", "), strings.Join(outputs, ", "))
	}
	results, define, give, load := "", "", "", "memref.load"
	if v.kind == "tensor" {
		results, load = "-> ("+strings.Join(outputs, ", ")+")", "tensor.extract"
		define, give = [...]string{"%o = ", "%o, %n = "}[len(outputs)-1], [...]string{"%o", "%o, %n"}[len(outputs)-1]+" : "+strings.Join(outputs, ", ")
	}
	own := results
	if len(outputs) == 1 {
		own = strings.NewReplacer("(", "", ")", "").Replace(results)
	}
	op := strings.NewReplacer("OPERANDS", operands, "RESULTS", own, "LOAD", load, "TYPE1", types[1]).Replace(p.op)
	return fmt.Sprintf("func.func @main(%s) %s {\n%s%s\nreturn %s\n}\n", strings.Join(params, ", "), results, define, op, give), inputs
}
