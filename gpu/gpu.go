// Package gpu has the parallel loops, reductions, atomics and workgroups from which kernels are written in Go.
//
// A kernel is an ordinary function with the comment //spvgen:kernel above it:
//
//	//spvgen:kernel
//	func Saxpy(a float32, x, y []float32) {
//		gpu.For(len(y), func(i int) { y[i] += a * x[i] })
//	}
//
// Called as it is, it runs on the processor's cores, where it can be tested and debugged like any other code.
// "spvgen generate" compiles it for a GPU. docs/go-kernels.md is the manual.
package gpu

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// For calls body for each i from 0 to n-1, in any order and at the same time. It returns when all calls have.
// No call may write what another reads or writes, other than through the atomic functions.
func For(n int, body func(i int)) {
	spread(n, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			body(i)
		}
	})
}

// For2 is [For] over a rectangle. It is fastest if neighbouring values of x use neighbouring elements.
func For2(height, width int, body func(y, x int)) {
	For(height, func(y int) {
		for x := range width {
			body(y, x)
		}
	})
}

// For3 is [For] over a box.
func For3(depth, height, width int, body func(z, y, x int)) {
	For(max(depth, 0)*max(height, 0), func(row int) {
		for x := range width {
			body(row/height, row%height, x)
		}
	})
}

// helpers counts the goroutines that loops have started, so that a loop inside another starts none if the cores are busy.
var helpers atomic.Int64

// spread runs job on ranges that cover [0, n). If a job panics, so does spread.
func spread(n int, job func(lo, hi int)) {
	const rangesPerCore = 32
	cores := runtime.GOMAXPROCS(0)
	idle := min(cores-1-int(helpers.Load()), n-1)
	if n <= 0 || idle <= 0 {
		job(0, n)
		return
	}
	size := max(n/(cores*rangesPerCore), 1)
	var next atomic.Uint64
	var failure atomic.Pointer[panicked]
	work := func() {
		defer func() {
			if value := recover(); value != nil {
				failure.CompareAndSwap(nil, carry(value))
			}
		}()
		for failure.Load() == nil {
			lo := next.Add(uint64(size)) - uint64(size)
			if lo >= uint64(n) {
				return
			}
			job(int(lo), int(lo)+min(size, n-int(lo)))
		}
	}
	var group sync.WaitGroup
	helpers.Add(int64(idle))
	for range idle {
		group.Go(func() {
			defer helpers.Add(-1)
			work()
		})
	}
	work()
	group.Wait()
	if p := failure.Load(); p != nil {
		panic(p)
	}
}

// panicked takes a panic to the goroutine that started a loop, with the stack on which it arose.
type panicked struct {
	value any
	stack []byte
}

func carry(value any) *panicked {
	if p, ok := value.(*panicked); ok {
		return p
	}
	return &panicked{value, debug.Stack()}
}

func (p *panicked) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (p *panicked) Unwrap() error {
	err, _ := p.value.(error)
	return err
}
