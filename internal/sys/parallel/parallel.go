// Package parallel spreads independent jobs over the processor's cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each runs job for every i in [0, n). It returns the error of the lowest i that has one, whatever the number of threads.
func Each(n int, job func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			errs[i] = job(i)
		}
	}
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	return cmp.Or(errs...)
}

// Ranges cuts [0, n) into ranges of at most size, and runs job on each.
func Ranges(n, size int, job func(lo, hi int)) {
	_ = Each((n+size-1)/size, func(i int) error { // no job fails
		job(i*size, min(n, (i+1)*size))
		return nil
	})
}
