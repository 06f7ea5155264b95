package spvgentest_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/spvgentest"
)

// spy notes how a test would end.
type spy struct {
	testing.TB
	verdict string
}

func (s *spy) Error(args ...any) { s.verdict = "error: " + fmt.Sprint(args...) }

func (s *spy) Fatalf(format string, args ...any) { s.end("fatal: " + fmt.Sprintf(format, args...)) }

func (s *spy) Skipf(format string, args ...any) { s.end("skip: " + fmt.Sprintf(format, args...)) }

func (s *spy) end(verdict string) {
	s.verdict = verdict
	runtime.Goexit()
}

func verdict(t *testing.T, test func(t testing.TB)) string {
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { test(s) })
	wg.Wait()
	return s.verdict
}

func TestAMissingDeviceSkipsOrFails(t *testing.T) {
	open := func(t testing.TB) { spvgentest.Open(t, "no such card", vulkan.Options{}) }
	t.Setenv("CI", "")
	assert.Regexp(t, `^skip: .*"no such card"`, verdict(t, open))
	t.Setenv("CI", "true")
	assert.Regexp(t, `^fatal: .*"no such card"`, verdict(t, open))
}

func TestSwiftShader(t *testing.T) {
	assert.Contains(t, spvgentest.SwiftShader(t).Target().Name, "SwiftShader")
}

func TestNear(t *testing.T) {
	near := func(want []float32, shape ...int) string {
		return verdict(t, func(t testing.TB) {
			spvgentest.Near(t, array.Of([]float32{1, 2}, 2), array.Of(want, shape...), array.Tolerance{Abs: 0.1})
		})
	}
	assert.Empty(t, near([]float32{1, 2.05}, 2))
	assert.Equal(t, "error: element [1] is 2, expected 3 (1 of 2 differ)", near([]float32{1, 3}, 2))
	assert.Equal(t, "error: type is 2xf32, expected 1x2xf32", near([]float32{1, 2}, 1, 2))
	assert.Contains(t, near([]float32{1}, 2), "takes 8 bytes")
}
