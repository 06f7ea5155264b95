package structured_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/transform"
	_ "github.com/spvgen/spvgen/internal/transform/all"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var update = flag.Bool("update", false, "rewrite testdata/applied.txt")

// recipes are scripts that suit any payload. A step is "RESULTS op", where the op takes the first result of the step before as %.
// "RESULTS:N" passes result N on instead, - stands for an op with one type, and * is one result more than the step has sizes.
//
// <3 2> repeats its numbers, one for each loop. <p 3 2> has zeros for the reduction loops, and <r 3 2> for the others.
// <first 3> is for the first loop of the reduction alone, <all> lists the loops, <rotate> permutes them, and <room 2> is more than each range.
var recipes = [][2]string{
	{"for", "* tile_using_for % tile_sizes <3 2 4>"},
	{"for-twice", "* tile_using_for % tile_sizes <4 5> interchange = <rotate>; * tile_using_for % tile_sizes <3 0 2>"},
	{"for-ordered", "* tile_using_for % tile_sizes <first 3>; * tile_using_for % tile_sizes <p 2>"},
	{"forall", "2 tile_using_forall % tile_sizes <p 3 2>"},
	{"threads", "2 tile_using_forall % tile_sizes <p 4>; 2 tile_using_forall % num_threads <p 3 6>"},
	{"fuse", `3:2 pad % {copy_back_op = "linalg.copy"}; 2 fuse % tile_sizes [2, 3, 2] {use_forall}`},
	{"scalarize", "* tile_using_for % tile_sizes <p 2>; 1 scalarize %"},
	{"split", "- split % after 2 {dimension = 0}"},
	{"partial-for", "4:1 tile_reduction_using_for % by tile_sizes = <4 3>"},
	{"partial-forall", "4:1 tile_reduction_using_forall % by num_threads = <r 4>"},
	{"partial-cyclic", "4:1 tile_reduction_using_forall % by num_threads = <r 2> tile_sizes = <r 2>"},
	{"split-reduction", "4 split_reduction % {split_factor = 2, insert_split_dimension = 0}"},
	{"split-inner", "4 split_reduction % {split_factor = 2, insert_split_dimension = 1, inner_parallel, use_alloc}"},
	{"split-scaling", "4 split_reduction % {split_factor = 2, insert_split_dimension = 1, use_scaling_algorithm}"},
	{"pad", "3 pad % pad_to_multiple_of <4 3> {padding_dimensions = <all>, nofold_flags = [1]}"},
	{"pad-nonzero", `* tile_using_for % tile_sizes <p 3>; 3 pad % pad_to_multiple_of <4> {padding_dimensions = <all>, padding_values = ["-3", "9"], copy_back_op = "linalg.copy"}`},
	{"pad-sizes", "2 pad_tiling_interface % to padding_sizes <room 2>"},
	{"pad-vectorize", `* tile_using_for % tile_sizes <3>; 3 pad % {padding_dimensions = <all>, copy_back_op = "none"}; - vectorize %`},
	{"hoist-pad", "* tile_using_for % tile_sizes <3 2>; 3:1 pad % {padding_dimensions = <all>, nofold_flags = [1]}; first; 1 hoist_pad % by 2 loops"},
	{"pack", "1 pack % packed_sizes = <3 2 4>"},
	{"pack-some", "1 pack % packed_sizes = <3 0>; lower"},
	{"pack-greedily", "1 pack_greedily % matmul_packed_sizes = [2, 0, 4] matmul_padded_sizes_next_multiple_of = [0, 4, 0] matmul_inner_dims_order = [1, 2, 0]"},
	{"promote", "* tile_using_for % tile_sizes <3 2 4>; 1 promote %"},
	{"promote-full", "* tile_using_for % tile_sizes <3 2 4>; 1 promote % {use_full_tiles_by_default, use_alloca}"},
	{"promote-one", "* tile_using_for % tile_sizes <3 2 4>; 1 promote % {operands_to_promote = [0], use_full_tiles_by_default}"},
	{"vectorize", "- vectorize %"},
	{"masks", "- vectorize % vector_sizes <room 1> {create_named_contraction}"},
	{"masked-threads", "2 tile_using_forall % num_threads <p 4>; - vectorize % vector_sizes <room 0>"},
	{"children", "* tile_using_for % tile_sizes <p 1>; function; 1 vectorize_children_and_apply_patterns % {fold_type_extensions_into_contract}"},
	{"interchange", "1 generalize %; 1 interchange % iterator_interchange = <rotate>"},
	{"specialize", "1 generalize %; 1 interchange % iterator_interchange = <rotate>; 1 specialize %"},
	{"decompose", "1 decompose %"},
	{"img2col", "2 convert_conv2d_to_img2col %; * tile_using_for % tile_sizes [0, 3]"},
	{"transpose-conv", "1 transpose_conv2d %"},
	{"transpose-matmul", "1 transpose_matmul % <rhs>; 1 transpose_matmul %"},
	{"flatten", "1 flatten_elementwise %"},
	{"loops", "1 convert_to_loops %"},
	{"allocation", "- bufferize_to_allocation % {emit_dealloc}"},
}

// expandSizes replaces the lists in angle brackets.
func expandSizes(step string, ranges []int64, its []linalg.Iterator) string {
	return regexp.MustCompile(`<(rotate|all|[a-z]* ?[\d ]+)>`).ReplaceAllStringFunc(step, func(text string) string {
		words, kind := strings.Fields(text[1:len(text)-1]), ""
		if words[0][0] >= 'a' {
			kind, words = words[0], words[1:]
		}
		list := make([]string, len(its))
		for i, it := range its {
			switch {
			case kind == "rotate":
				list[i] = fmt.Sprint((i + 1) % len(its))
			case kind == "all":
				list[i] = fmt.Sprint(i)
			case kind == "room":
				list[i] = fmt.Sprint(ranges[i] + int64(words[0][0]-'0'))
			case kind == "p" && it == linalg.Reduction, kind == "r" && it == linalg.Parallel, kind == "first" && i != slices.Index(its, linalg.Reduction):
				list[i] = "0"
			default:
				list[i] = words[i%len(words)]
			}
		}
		return "[" + strings.Join(list, ", ") + "]"
	})
}

// spellRecipe returns a script for a payload with the given loops.
func spellRecipe(recipe string, ranges []int64, its []linalg.Iterator) string {
	lines, current := []string{"%h = S.match interface{TilingInterface} in %root : (H) -> H"}, "%h"
	for n, step := range strings.Split(recipe, "; ") {
		results, op, _ := strings.Cut(expandSizes(step, ranges, its), " ")
		op, own := "S."+strings.Replace(op, "%", current, 1), fmt.Sprint("%h", n)
		if results == "*" {
			sizes := regexp.MustCompile(`\[.*?\]`).FindString(op)
			results = fmt.Sprint(1 + len(regexp.MustCompile(`[1-9]\d*`).FindAllString(sizes, -1)))
		}
		switch results {
		case "-":
			op += " : H"
		case "function":
			op, current = own+` = S.match ops{["func.func"]} in %root : (H) -> H`, own
		case "first":
			op, current = own+":2 = transform.split_handle "+current+" {overflow_result = 1, fail_on_payload_too_small = false} : (H) -> (H, H)", own+"#0"
		case "lower":
			op = `%p = S.match ops{["linalg.pack"]} in %root : (H) -> !transform.op<"linalg.pack">
				S.lower_pack %p : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
				%u = S.match ops{["linalg.unpack"]} in %root : (H) -> !transform.op<"linalg.unpack">
				S.lower_unpack %u : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
					!transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)`
		default:
			total, next, _ := strings.Cut(results+":0", ":")
			op, current = fmt.Sprintf("%s:%s = %s : (H) -> (%s)", own, total, op, strings.Repeat(", H", int(total[0]-'0'))[2:]), own+"#"+next[:1]
		}
		lines = append(lines, op)
	}
	return script(strings.Join(lines, "\n"))
}

// script spells a sequence in which H is a handle, and S. starts the name of a structured op.
func script(body string) string {
	body = regexp.MustCompile(`\bH\b`).ReplaceAllString(strings.ReplaceAll(body, "S.", "transform.structured."), "!transform.any_op")
	return "module attributes {transform.with_named_sequence} {\ntransform.named_sequence @__transform_main(%root: !transform.any_op) {\n" +
		body + "\ntransform.yield\n}\n}\n"
}

// apply runs the script in text, and checks that the payload then gives what it did, whether or not the script was refused.
func apply(t *testing.T, text string, inputs ...[]string) (after *ir.Op, refusal error) {
	t.Helper()
	after = passtest.Preserves(t, text, func(module *ir.Op) error {
		refusal = transform.Run(&pass.Context{}, module, transform.Entries(transform.Main, module)...)
		if f, ok := errors.AsType[*transform.Failure](refusal); ok && f.Silenceable {
			return nil
		}
		return refusal
	}, inputs...)
	return after, refusal
}

// eachCase calls run with every payload in every variant, under a recipe.
func eachCase(t *testing.T, recipe string, run func(p payload, v variant, text string, inputs []string)) {
	t.Helper()
	for _, p := range payloads {
		ranges, its := []int64{5, 7}, make([]linalg.Iterator, 2)
		static, _ := p.spell(variants[0])
		if s, ok := linalg.AsStructured(passtest.Parse(t, static).Lookup("main").Body(0).First()); ok {
			ranges, its = s.StaticRanges(), s.Iterators
		}
		for _, v := range variants {
			text, inputs := p.spell(v)
			run(p, v, text+spellRecipe(recipe, ranges, its), inputs)
		}
	}
}

// Each recipe keeps the results of each payload or is refused, and MLIR accepts what it leaves.
// The file lists which payloads each recipe is applied to, so that a new refusal shows.
func TestEveryRecipeOnEveryPayload(t *testing.T) {
	var table strings.Builder
	var results []string
	for _, recipe := range recipes {
		applied := map[string]string{}
		t.Run(recipe[0], func(t *testing.T) {
			eachCase(t, recipe[1], func(p payload, v variant, text string, inputs []string) {
				t.Run(p.name+"-"+v.name, func(t *testing.T) {
					if after, refusal := apply(t, text, inputs); refusal == nil {
						applied[p.name] += fmt.Sprint(slices.Index(variants, v))
						results = append(results, ir.Print(after))
					} else {
						t.Log(refusal)
					}
				})
			})
		})
		table.WriteString(recipe[0] + ":")
		for _, p := range payloads {
			if which := applied[p.name]; which != "" {
				table.WriteString(" " + strings.TrimSuffix(p.name+"/"+which, "/0123"))
			}
		}
		table.WriteString("\n")
	}
	const file = "testdata/applied.txt"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(table.String()), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(want), table.String())
	spvtest.MLIROpt(t, strings.Join(results, "// -----\n"), "--split-input-file")
}
