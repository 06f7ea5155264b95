package golang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const refusedPrelude = `package k
import ("fmt"; "math/rand/v2"; "strconv"; "sync/atomic"; "unsafe"; "github.com/spvgen/spvgen/gpu")
var changed, Exported, lent, kept = 1, 2, [2]int{}, [2]int{}; var unset int; var next = counter(); func counter() func() int { n := 0; return func() int { n++; return n } }
func change() { changed++; LoadNotYetGenerated() }
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
func grow(f func()) func() { return func() { f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f() } }
func wrap(f func()) func() { return func() { f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f(); f() } }
func spoil(s []int) { rest := s[1:]; rest[0]++; spoil(lent[:]); p := &kept; *p = lent }
type mixed struct { n int32; b byte }
`

// Each body stands on a line of its own, in a function of x []int32 and n int.
var refused = [][2]string{
	{`m := map[int]int{}; n = m[1]`, "cannot use a map; use an array or a slice"},
	{`x = make([]int32, n)`, "cannot use make, since it cannot allocate; declare"},
	{`x = append(x, 1)`, "cannot use append"},
	{`var v any = n; n = v.(int)`, "cannot use an interface; use the concrete type"},
	{`s := "a"; n = len(s)`, "cannot use a string"},
	{`go change()`, "cannot use a goroutine; use gpu.For"},
	{`defer change()`, "cannot use defer"},
	{`var c chan int; c <- 1`, "cannot use a channel"},
	{`fmt.Println(n)`, "cannot use package fmt; to look at a value"},
	{`n = rand.IntN(3)`, "hash the index and a seed"},
	{`atomic.AddInt32(&x[0], 1)`, "use gpu.AtomicAdd"},
	{`_ = strconv.Itoa(n)`, "cannot call strconv.Itoa, which uses a string|cannot use a string"},
	{`_ = unsafe.SliceData(x)`, "cannot use package unsafe"},
	{`gpu.For(n, func(i int) { s := x; if i > 2 { var own [9]int32; own[i] = 1; s = own[:] }; x[i] = s[n] })`, "leaves the branch or the loop"},
	{`gpu.For(n, func(i int) { s := x; for range i { var own [9]int32; own[i] = s[n]; s = own[:] }; x[i] = s[n] })`, "leaves the branch or the loop"},
	{`n = cap(x)`, "use len"},
	{`if x == nil { n++ }`, "compare its length with 0"},
	{`again: n--; if n > 0 { goto again }`, "a goto that goes back; write a for loop"},
	{`n = changed`, `the package variable changed, which k.go:4:17 may change; pass its value`},
	{`n = lent[n]`, "the package variable lent, which k.go:8"},
	{`n = kept[n]`, "the package variable kept, which k.go:8"},
	{`n = unset`, "declared without a value"},
	{`n = Exported`, "which any package can change"},
	{`gpu.For(n, func(i int) { n += i })`, "data race; use gpu.Sum"},
	{`f := func() {}; if n > 0 { f = func() { n++ } }; f()`, "must be known when compiling"},
	{`var p *int; for i := 0; i < n; i++ { p = &i }; n = *p`, "leaves the branch or the loop"},
	{`var p *int; if n > 0 { v := 1; p = &v }; n = *p`, "leaves the branch or the loop"},
	{`var m [9]mixed; gpu.For(n, func(i int) { gpu.AtomicAdd(&m[i].n, 1) })`, "has smaller fields too"},
	{`gpu.Workgroups(gpu.X(1), gpu.X(n), func(gpu.Invocation, *int) {})`, "size of a workgroup must be constant"},
	{`gpu.Workgroups(gpu.X(1), gpu.X(8), func(at gpu.Invocation, _ *int) { gpu.SubgroupSum(at, 3, n) })`, "constant power of two"},
	{`gpu.Workgroups(gpu.X(1), gpu.X(8), func(at gpu.Invocation, _ *int) { gpu.For(2, func(int) { at.Barrier() }) })`, "only in the body of gpu.Workgroups"},
	{`var a [1 << 20]int32; b := a; x[0] = b[n]`, "too large to copy"},
	{`n = missing`, "undefined: missing"},
}

func TestRefusals(t *testing.T) {
	source := refusedPrelude
	for i, c := range refused {
		source += fmt.Sprintf("//spvgen:kernel\nfunc K%d(x []int32, n int) { %s }\n", i, c[0])
	}
	others := [][2]string{
		{`(n int) int { return fib(n) }`, `^k.go:5:\d+: error: a kernel cannot use recursion; write a loop`},
		{`(x []int) { grow(grow(grow(wrap(wrap(wrap(func() { x[0]++ }))))))() }`, "too large once its calls are inlined"},
		{`(rows [][]float32) {}`, "put rows one after another"},
		{`(m *struct{ x []int }) {}`, "take the struct by value"},
		{`() int { return next() }`, "a closure in a package variable"},
		{`(f func()) {}`, "a function as its argument"},
		{`(table [1000]int) {}`, "at most 128 scalars"},
		{`(x []int) []int { return x }`, "write to a slice that is an argument"},
		{`() error { return nil }`, "cannot use an interface"},
	}
	for i, c := range others {
		source += fmt.Sprintf("//spvgen:kernel\nfunc Other%d%s\n", i, c[0])
	}
	pkg, err := load(t, source)
	require.NoError(t, err, "an error that no kernel reaches does not count")
	for i, c := range append(refused, others...) {
		_, err := pkg.Kernels[i].Module()
		if assert.Error(t, err, c[0]) {
			assert.Regexp(t, c[1], err.Error())
		}
		if err != nil && i < len(refused) {
			assert.Regexp(t, fmt.Sprintf(`^k.go:%d:\d+: error: `, strings.Count(refusedPrelude, "\n")+2*i+2), err.Error())
		}
	}
}

func TestBadPackages(t *testing.T) {
	for source, want := range map[string]string{
		"func f( {":                             "k.go:2:9: error: expected",
		"//spvgen:kernel\n\nfunc f() {}":        "k.go:2:1: error: //spvgen:kernel must stand directly above a function",
		"//spvgen:kernal\nfunc f() {}":          "k.go:2:1: error: unknown directive",
		"//spvgen:kernel\nfunc f[T any]() {}":   "k.go:2:1: error: a kernel cannot be a method, generic",
		`import _ "github.com/spvgen/spvgen/x"`: "github.com/spvgen/spvgen/x",
	} {
		_, err := load(t, "package k\n"+source)
		assert.ErrorContains(t, err, want)
	}
}
