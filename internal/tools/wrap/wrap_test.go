package wrap_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/tools/wrap"
	"github.com/spvgen/spvgen/ir"
)

// fileName ends up in comments and in strings.
const fileName = "a */ \"b\" ??/\n\xff\\"

func parse(t *testing.T, source string) *ir.Op {
	module, err := ir.Parse(fileName, []byte(source))
	require.NoError(t, err)
	return module
}

func compile(t *testing.T, source string, options standalone.Options) *abi.Shader {
	s, err := compiler.Standalone(parse(t, source), compiler.Options{}, options)
	require.NoError(t, err)
	return s
}

// runC compiles a main function beside a header, as C and as C++, and returns what it prints.
func runC(t *testing.T, header []byte, main string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.h"), header, 0o600))
	source := []byte("#include <errno.h>\n#include <stdio.h>\n#include \"k.h\"\n#include \"k.h\"\nint main(void) {\n" + main + "}\n")
	flags := []string{"-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror", "-I", dir, "-"}
	spvtest.Run(t, source, "c++", append([]string{"-xc++", "-std=c++11", "-fsyntax-only"}, flags...)...)
	spvtest.Run(t, source, "cc", append([]string{"-xc", "-std=c99", "-ftrapv", "-o", filepath.Join(dir, "k")}, flags...)...)
	return string(spvtest.Run(t, nil, filepath.Join(dir, "k")))
}

// runGo runs a main function beside generated files, as a package of this module, and returns what it prints.
func runGo(t *testing.T, main string, files ...[]byte) string {
	dir, folder, replace := t.TempDir(), spvtest.Path("internal/tools/wrap/generated"), map[string]string{}
	for i, data := range append(files, []byte(main)) {
		name := fmt.Sprintf("file%d.go", i)
		replace[filepath.Join(folder, name)] = filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	return string(spvtest.Run(t, nil, "go", "run", "-overlay", filepath.Join(dir, "overlay.json"), "./generated"))
}

// sized returns a function with a result for each op, whose length is the low byte of that op on two integers.
func sized() string {
	var body, results, types []string
	add := func(text string) {
		n := len(results)
		body = append(body, strings.ReplaceAll(text+`
			%low$ = arith.trunci %v$ : TYPE to i8
			%n$ = arith.index_castui %low$ : i8 to index
			%r$ = tensor.splat %one[%n$] : tensor<?xi32>`, "$", fmt.Sprint(n)))
		results, types = append(results, fmt.Sprint("%r", n)), append(types, "tensor<?xi32>")
	}
	for _, t := range []string{"i32", "i64"} {
		first := len(body)
		for op := range strings.FieldsSeq("subi muli minsi maxui xori") {
			add(fmt.Sprintf("%%v$ = arith.%s %%x%s, %%y%[2]s : TYPE", op, t))
		}
		for op := range strings.FieldsSeq("divsi remsi floordivsi ceildivsi shrsi shli") {
			add(fmt.Sprintf("%%v$ = arith.%s %%x%s, %%by%[2]s : TYPE", op, t))
		}
		for predicate := range strings.FieldsSeq("ult sge ne") {
			add(fmt.Sprintf("%%c$ = arith.cmpi %s, %%x%s, %%y%[2]s : TYPE\n%%v$ = arith.extsi %%c$ : i1 to TYPE", predicate, t))
		}
		if t == "i32" {
			add("%v$ = arith.divui %xi32, %byi32 : TYPE")
		}
		for i := first; i < len(body); i++ {
			body[i] = strings.ReplaceAll(body[i], "TYPE", t)
		}
	}
	return fmt.Sprintf(`func.func @main(%%byi32: i32, %%xi64: i64, %%yi64: i64) -> (%s) {
		%%one = arith.constant 1 : i32
		%%xi32 = arith.trunci %%xi64 : i64 to i32
		%%yi32 = arith.trunci %%yi64 : i64 to i32
		%%byi64 = arith.extsi %%byi32 : i32 to i64
		%s
		return %s : %[1]s
	}`, strings.Join(types, ", "), strings.Join(body, "\n"), strings.Join(results, ", "))
}

func TestFormulasAgreeWithTheInterpreter(t *testing.T) {
	s := compile(t, sized(), standalone.Options{})
	var want, inC, inGo strings.Builder
	for _, v := range [][3]int64{{3, 100, 7}, {7, -100, 7}, {1, 5, 5}, {31, math.MinInt64 + 1, -3}, {5, math.MaxInt64, math.MaxInt64 - 9}, {2, -7 << 31, 1 << 33}, {0, 1, 1}, {32, 1, 1}} {
		fmt.Fprintf(&inC, "{ k_push p = {%d, 0, %dLL, %dLL}; uint64_t n[K_BUFFER_COUNT]; uint32_t g[3];\n"+
			"if (k_bytes(&p, n) && k_grid(&p, g)) { for (int i = 0; i < K_BUFFER_COUNT; i++) printf(\"%%d \", (int)n[i]); printf(\"%%d\\n\", (int)g[0]); }\n"+
			"else puts(k_check(&p)); }\n", v[0], v[1], v[2])
		fmt.Fprintf(&inGo, "show(KPush{Byi32: %d, Xi64: %d, Yi64: %d})\n", v[0], v[1], v[2])
		args := []*array.Array{array.Of([]int32{int32(v[0])}), array.Of(v[1:2]), array.Of(v[2:])}
		d, err := s.Dispatch(args)
		if v[0] == 0 || v[0] == 32 {
			require.Error(t, err)
			fmt.Fprintln(&want, strings.TrimPrefix(err.Error(), "@main needs "))
			continue
		}
		require.NoError(t, err)
		results, err := interp.Run(t.Context(), parse(t, sized()).Lookup("main"), args, nil)
		require.NoError(t, err)
		for i, r := range results {
			assert.EqualValues(t, len(r.Data), s.Buffers[i].Bytes.Eval(d.Values), "result %d of %v", i, v)
			fmt.Fprint(&want, len(r.Data), " ")
		}
		fmt.Fprintln(&want, d.Grid[0])
	}
	assert.Equal(t, want.String(), runC(t, wrap.Header(s, "k"), inC.String()))
	file, err := wrap.GoShader(s, "main", "k")
	require.NoError(t, err)
	assert.Equal(t, want.String(), runGo(t, `package main
		import "fmt"
		func show(p KPush) {
			sizes, err := KBytes(p)
			if err != nil {
				fmt.Println(err)
				return
			}
			for _, n := range sizes {
				fmt.Print(n, " ")
			}
			grid, _ := KGrid(p)
			fmt.Println(grid[0])
		}
		func main() {`+inGo.String()+"}", file))
}

const awkward = `func.func @"a*/\0A\22%s"(%int: f32, %func: i1, %errno: f16, %0: i64, %NULL: ui8, %x.y: tensor<?x?xf32>, %x_y: tensor<?x2xbf16>,
    %len: memref<?xi32> {spvgen.name = "\FF 9\0A"}, %ctx: index, %uint32_t: i32, %Err: i32, %__: i32)
    -> (tensor<?x?xf32> {spvgen.name = "type"}, tensor<?x2xbf16> {spvgen.name = "out"}, f16) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %len, %c0 : memref<?xi32>
  %some = arith.cmpi sgt, %n, %ctx : index
  cf.assert %some, "*/ \22 ??/ \5C\0A\FF %d"
  memref.store %Err, %len[%ctx] : memref<?xi32>
  %square = arith.mulf %x.y, %x.y : tensor<?x?xf32>
  %twice = arith.addf %x_y, %x_y : tensor<?x2xbf16>
  return %square, %twice, %errno : tensor<?x?xf32>, tensor<?x2xbf16>, f16
}`

func TestNamesAndTypes(t *testing.T) {
	s := compile(t, awkward, standalone.Options{Spec: []string{"int_arg=0.5"}})
	assert.Equal(t, "int_arg func_arg errno_arg arg3 null x_y x_y_2 arg7 ctx uint32_t_arg Err arg11", strings.Join(s.ArgNames, " "))
	last := s.Scalars[len(s.Scalars)-1]
	assert.Equal(t, fmt.Sprintln(s.PushBytes, last.At, "*/ \" ??/ \\\n\xff %d"), runC(t, wrap.Header(s, "k"), `
		static k_push p; static k_spec s;
		const char *why = k_check(&p, &s);
		while (*why++ != ':') {}
		printf("%d %d%s\n", (int)sizeof p, (int)offsetof(k_push, `+last.Name+`), why);`))

	alone, err := wrap.GoShader(s, "main", "9 lives")
	require.NoError(t, err)
	whole := wrap.Function{ArgNames: s.ArgNames, ResultNames: s.ResultNames}
	whole.Program, err = compiler.Compile(parse(t, awkward), compiler.Options{})
	require.NoError(t, err)
	planned, err := wrap.Go(whole, "main", "func")
	require.NoError(t, err)
	call := `
		if fn, err := Load%s(device); err != nil {
			panic(err)
		} else {
			m := []int32{0, 0}
			fmt.Println(fn.Call(context.Background(), 0.5, true, 0x3c00, 1, 2, []float32{1, 2, 3}, [2]int{1, 3}, []uint16{0x3f80, 0}, m, 1, 0, 7, 0))
			fmt.Println(m)
		}`
	assert.Equal(t, strings.Repeat("[1 4 9] [1 3] [16384 0] 1 <nil>\n[0 7]\n", 2), runGo(t, `package main
		import ("context"; "fmt"; "github.com/spvgen/spvgen/driver")
		func main() {
			device, err := driver.Open("go")
			if err != nil {
				panic(err)
			}`+fmt.Sprintf(call, "Shader9Lives")+fmt.Sprintf(call, "Func")+"}", alone, planned))

	_, err = wrap.Go(whole, "two words", "k")
	assert.ErrorContains(t, err, "cannot name a Go package")
}
