package transform_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// scripted returns a payload with a script of the given steps, which have %root and %f, a handle to the functions.
// In both, $1 to $4 are the signatures from one handle to so many, and find("x") is a match of the ops called x.
func scripted(payload, steps string, sequences ...string) string {
	text := payload + `
module attributes {transform.with_named_sequence} {` + strings.Join(sequences, "\n") + `
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
%f = find("func.func")
` + steps + `
transform.yield
}
}`
	text = regexp.MustCompile(`find\((.*?)\)`).ReplaceAllString(text, "transform.structured.match ops{[$1]} in %root $$1")
	for n := range 4 {
		text = strings.ReplaceAll(text, fmt.Sprint("$", n+1), ": (!op) -> (!op"+strings.Repeat(", !op", n)+")")
	}
	return strings.NewReplacer("!op", "!transform.any_op", "!value", "!transform.any_value", "!int", "!transform.param<i64>").Replace(text)
}

func patterns(sets ...string) string {
	return "transform.apply_patterns to %f {\ntransform.apply_patterns." + strings.Join(sets, "\ntransform.apply_patterns.") + "\n} : !op\n"
}

// interpret applies the script of a text, and returns the module and the remarks as "LINE: MESSAGE".
func interpret(text string) (module *ir.Op, remarks []string, err error) {
	if module, err = ir.Parse("test.mlir", []byte(text)); err != nil {
		return nil, nil, err
	}
	c := &pass.Context{Verify: true, Remark: func(at ir.Loc, message string) {
		_, line, _ := at.Position()
		remarks = append(remarks, fmt.Sprintf("%d: %s", line, message))
	}}
	return module, remarks, toolbox.Run(c, module, "transform-interpreter")
}

// rewriting is a script that must keep the meaning of a payload.
type rewriting struct {
	name, payload, steps string
	// inputs has the arguments of each call, separated by spaces.
	inputs []string
	// want has how many times each text is to be in the payload afterwards.
	want map[string]int
}

func checkRewritings(t *testing.T, cases []rewriting) {
	var printed []string
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			text := scripted(c.payload, c.steps)
			after, _, err := interpret(text)
			require.NoError(t, err)
			printed = append(printed, ir.Print(after), ir.PrintGeneric(after))
			transform.Erase(after)
			result := ir.Print(after)
			for part, n := range c.want {
				assert.Equal(t, n, strings.Count(result, part), "%s in\n%s", part, result)
			}
			require.NotEmpty(t, c.inputs)
			for _, inputs := range c.inputs {
				want, got := call(t, passtest.Parse(t, text), inputs), call(t, after, inputs)
				require.Len(t, got, len(want))
				for i := range want {
					require.NoError(t, array.Compare(got[i], want[i], array.Tolerance{Abs: 1e-5, Rel: 1e-5}), "array %d on %s\n%s", i, inputs, result)
				}
			}
		})
	}
	spvtest.MLIROpt(t, strings.Join(printed, "\n// -----\n"), "--split-input-file")
}

// three has a fill on line 3, a matmul on line 4 and an add on line 5.
const three = `func.func @main(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
%zero = arith.constant 0.0 : f32
%z = linalg.fill ins(%zero : f32) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
%m = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>) outs(%z : tensor<4x6xf32>) -> tensor<4x6xf32>
%r = linalg.add ins(%m, %c : tensor<4x6xf32>, tensor<4x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
return %r : tensor<4x6xf32>
}`

const sequences = `
transform.named_sequence @say(%op: !op {transform.readonly}) {
  transform.debug.emit_remark_at %op, "said" : !op
  transform.yield
}
transform.named_sequence @fails(%op: !op {transform.readonly}) {
  transform.match.operation_name %op ["no.such"] : !op
  transform.debug.emit_remark_at %op, "went on" : !op
  transform.yield
}
transform.named_sequence @reduces(%op: !op {transform.readonly}) -> !op {
  transform.match.structured %op : !op {
  ^bb0(%s: !op):
    transform.match.structured.dim %s[-1] {reduction} : !op
    transform.match.structured.body %s {contraction = ["arith.mulf", "arith.addf"]} : !op
  }
  transform.yield %op : !op
}
transform.named_sequence @takes(%op: !op {transform.consumed}) {
  %g = transform.apply_registered_pass "cse" to %op $1
  transform.yield
}`

// The same scripts are given to mlir-opt, which must say the same, and fail if they do here.
func TestScriptsDoWhatUpstreamDoes(t *testing.T) {
	const say = "\ntransform.debug.emit_remark_at %x, \"x\" : !op"
	const all = "%all = transform.structured.match interface{LinalgOp} in %root $1\n"
	const matmul = "%mm = find(\"linalg.matmul\")\n"
	const number = "\ntransform.debug.emit_param_as_remark %n at %f : !int, !op"
	const consume = "%g = transform.apply_registered_pass \"cse\" to %f $1\n"
	const invalid = "uses a handle invalidated by a previously executed transform op"
	for _, c := range []struct{ name, steps, remarks, fault string }{
		{"interface", all + "%x = transform.cast %all : !op to !op" + say, "3: x|4: x|5: x", ""},
		{"select", all + `%x = transform.select "linalg.add" in %all $1` + say, "5: x", ""},
		{"parent", all + "%x = transform.get_parent_op %all {deduplicate} $1" + say, "1: x", ""},
		{"no parent", all + `%x = transform.get_parent_op %all {op_name = "scf.for"} $1`, "", "could not find a parent"},
		{"producer", matmul + "%x = transform.get_producer_of_operand %mm[2] $1" + say, "3: x", ""},
		{"no producer", matmul + "%x = transform.get_producer_of_operand %mm[0] $1", "", "could not find a producer"},
		{"consumer", matmul + "%x = transform.get_consumers_of_result %mm[0] $1" + say, "5: x", ""},
		{"operand", matmul + "%v = transform.get_operand %mm[except(0, -2)] : (!op) -> !value\n%x = transform.get_defining_op %v : (!value) -> !op" + say, "3: x", ""},
		{"type", matmul + "%v = transform.get_result %mm[all] : (!op) -> !value\n%t = transform.get_type elemental %v : (!value) -> !transform.type\n" +
			`transform.debug.emit_param_as_remark %t, "of" at %mm : !transform.type, !op`, "4: of f32", ""},
		{"split", all + "%y, %x = transform.split_handle %all {overflow_result = 1} $2" + say, "4: x|5: x", ""},
		{"split into too few", all + "%y, %x = transform.split_handle %all $2", "", "expected to contain 2 payloads but it contains 3"},
		{"merge", all + matmul + "%x = transform.merge_handles deduplicate %mm, %all : !op" + say, "4: x|3: x|5: x", ""},
		{"replicate", all + "%x = transform.replicate num(%all) %f : !op, !op\n%n = transform.num_associations %x : (!op) -> !int" + number, "1: 3 : i64", ""},
		{"compare", "%n = transform.param.constant 2 : i64 -> !int\n%k = transform.param.constant 3 : i64 -> !int\n" +
			"transform.match.param.cmpi lt %n, %k : !int\ntransform.match.param.cmpi eq %n, %k : !int", "", "expected parameter to be equal to 3, got 2"},
		{"annotate", matmul + "%n = transform.param.constant 2 : i64 -> !int\ntransform.annotate %mm \"mark\" = %n : !op, !int\n" +
			"%x = transform.structured.match attributes {mark = 2 : i64} in %root $1" + say, "4: x", ""},
		{"cast", all + `%x = transform.cast %all : !op to !transform.op<"linalg.add">`, "", "incompatible payload operation name"},
		{"foreach", all + "%n = transform.foreach %all : !op -> !int {\n^bb0(%one: !op):\n%k = transform.num_associations %one : (!op) -> !int\n" +
			"transform.yield %k : !int\n}" + number, "1: 1 : i64, 1 : i64, 1 : i64", ""},
		{"include", matmul + "transform.include @fails failures(propagate) (%mm) : (!op) -> ()", "", "wrong operation name"},
		{"suppress", matmul + "transform.include @fails failures(suppress) (%mm) : (!op) -> ()", "4: went on", ""},
		{"sequence", matmul + "%x = transform.sequence %mm : !op -> !op failures(suppress) {\n^bb0(%s: !op):\n" +
			"%p = get_producer_of_operand %s[0] $1\nyield %s : !op\n}" + say, "4: x", ""},
		{"definite failures are not suppressed", all + "transform.sequence %all : !op failures(suppress) {\n^bb0(%s: !op):\n" +
			"transform.match.operation_name %s [\"a.b\"] : !op\n}", "", "single payload op"},
		{"collect", "%x = transform.collect_matching @reduces in %root $1" + say, "4: x", ""},
		{"foreach_match", "%x = transform.foreach_match in %f @reduces -> @say $1" + say, "4: said|1: x", ""},
		{"contraction", matmul + "%n = transform.match.structured %mm : (!op) -> !int {\n^bb0(%s: !op):\n" +
			"%d:4 = transform.match.structured.classify_contraction_dims %s : (!op) -> (!int, !int, !int, !int)\n" +
			"%e = transform.match.structured.dim %s[all] : (!op) -> !int\n%j = transform.merge_handles %d#0, %d#1, %d#2, %d#3, %e : !int\n" +
			"transform.match.structured.yield %j : !int\n}" + number, "1: 0 : i64, 1 : i64, 2 : i64, 4 : i64, 6 : i64, 8 : i64", ""},
		{"alternatives undo", "%x = transform.alternatives %f : !op -> !op {\n^bb0(%s: !op):\n" +
			"%mm = transform.structured.match ops{[\"linalg.matmul\"]} in %s $1\ntransform.annotate %mm \"mark\" : !op\n" +
			"%p = transform.get_producer_of_operand %mm[0] $1\ntransform.yield %p : !op\n}, {\n^bb0(%s: !op):\n" +
			"%marked = transform.structured.match attributes {mark} in %s $1\ntransform.match.operation_empty %marked : !op\ntransform.yield %s : !op\n}" + say, "1: x", ""},
		{"a consumed handle", consume + "%x = transform.cast %f : !op to !op", "", invalid},
		{"a handle to the same op", "%x = find(\"func.func\")\n" + consume + say, "", invalid},
		{"a handle to a nested op", "%x = find(\"linalg.add\")\n" + consume + say, "", invalid},
		{"a handle to a nested value", matmul + "%v = transform.get_operand %mm[0] : (!op) -> !value\n" + consume +
			"%t = transform.get_type %v : (!value) -> !transform.type", "", invalid},
		{"a handle that a sequence consumed", "%x = find(\"linalg.add\")\ntransform.include @takes failures(propagate) (%f) : (!op) -> ()" + say, "", invalid},
		{"a handle to an op around", "%x = transform.get_parent_op %f $1\n" + consume + "%n = transform.num_associations %x : (!op) -> !int\n" +
			"transform.debug.emit_param_as_remark %n at %g : !int, !op", "1: 1 : i64", ""},
		{"a repeated op", "%x = transform.merge_handles %f, %f : !op\n%g = transform.apply_registered_pass \"cse\" to %x $1", "", "more than once"},
		{"the script itself", "transform.apply_cse to %root : !op", "", "cannot apply transform to itself"},
		{"a read-only argument", "%g = transform.apply_registered_pass \"cse\" to %root $1", "", "consumed in the body but is not marked as such"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := scripted(three, c.steps, sequences)
			module, remarks, err := interpret(text)
			assert.Equal(t, c.remarks, strings.Join(remarks, "|"))
			upstream := exec.CommandContext(t.Context(), spvtest.Tool(t, "mlir-opt-22"), "--transform-interpreter", "-o", os.DevNull)
			if c.fault != "" {
				assert.ErrorContains(t, err, c.fault)
			} else if assert.NoError(t, err) {
				spvtest.MLIROpt(t, ir.Print(module)+"// -----\n"+ir.PrintGeneric(module), "--split-input-file")
			}
			upstream.Stdin = strings.NewReader(text)
			said, err := upstream.CombinedOutput()
			assert.Equal(t, c.fault != "", err != nil, "%s", said)
			var theirs []string
			for _, m := range regexp.MustCompile(`:(\d+):\d+: remark: (.*)`).FindAllStringSubmatch(string(said), -1) {
				theirs = append(theirs, m[1]+": "+m[2])
			}
			assert.Equal(t, remarks, theirs)
		})
	}
}

func TestFailureNamesTheScriptAndThePayload(t *testing.T) {
	_, _, err := interpret(scripted(three, "%x = find(\"linalg.add\")\ntransform.loop.unroll %x {factor = 2} : !op"))
	require.Error(t, err)
	assert.Regexp(t, `(?s)^test.mlir:12:1: error: 'transform.loop.unroll' .*\ntest.mlir:5:6: note: when applied to this 'linalg.add'`, err.Error())
}

func TestWhatIsLackingIsRefusedByName(t *testing.T) {
	for steps, name := range map[string]string{
		"transform.nvgpu.create_async_groups %f : !op":         "transform.nvgpu.create_async_groups",
		patterns("vector.lower_scan"):                          "transform.apply_patterns.vector.lower_scan",
		`%g = transform.apply_registered_pass "sccp" to %f $1`: `there is no pass "sccp"`,
	} {
		_, _, err := interpret(scripted(three, steps))
		assert.ErrorContains(t, err, name)
	}
}

func TestRecursionEnds(t *testing.T) {
	const call = "transform.include @again failures(suppress) (%f) : (!op) -> ()\n"
	_, _, err := interpret(scripted(three, call, "transform.named_sequence @again(%f: !op {transform.readonly}) {\n"+call+"transform.yield }"))
	assert.ErrorContains(t, err, "recursion is not allowed")
}

func TestLibrariesDefineWhatIsDeclared(t *testing.T) {
	library := filepath.Join(t.TempDir(), "library.mlir")
	require.NoError(t, os.WriteFile(library, []byte(scripted("", "", sequences)), 0o644))
	text := scripted(three, "transform.include @say failures(propagate) (%f) : (!op) -> ()", "transform.named_sequence private @say(!op {transform.readonly})")
	_, _, err := interpret(text)
	require.ErrorContains(t, err, "unresolved external named sequence")

	var said []string
	c := &pass.Context{Remark: func(_ ir.Loc, message string) { said = append(said, message) }}
	require.NoError(t, toolbox.Run(c, passtest.Parse(t, text), "transform-preload-library{transform-library-paths="+library+"},transform-interpreter"))
	assert.Equal(t, []string{"said"}, said)
}

func TestTheOlderSequenceRuns(t *testing.T) {
	_, remarks, err := interpret(three + `
transform.sequence failures(propagate) {
^bb0(%root: !pdl.operation):
  %x = transform.structured.match ops{["linalg.add"]} in %root : (!pdl.operation) -> !pdl.operation
  transform.debug.emit_remark_at %x, "x" : !pdl.operation
}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"5: x"}, remarks)
}

// call interprets @main, which may be in a nested module.
func call(t *testing.T, module *ir.Op, inputs string) []*array.Array {
	if module.Lookup("main") == nil {
		module = module.Body(0).First()
	}
	return passtest.Run(t, module, strings.Fields(inputs)...)
}
