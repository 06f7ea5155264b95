package driver

import (
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

// A device that works in the host's memory uses arrays where they are. They stand in for the memory
// of the call's own buffers, so that the recorded commands serve whatever the arrays.

// lend reports whether data now stands in for the memory of an allocation. Kernels may touch all of that, the padding too.
func (a *allocation) lend(data []byte, writable bool) bool {
	const wordBytes = 8
	borrower, ok := a.buffer.(hal.Borrower)
	return ok && int64(len(data)) == a.capacity && uintptr(unsafe.Pointer(&data[0]))%wordBytes == 0 && borrower.Borrow(data, writable)
}

// lendArgument does so unless a tensor would then see what is written through a memref, or a result overwrite it before all are fetched.
func (c *Call) lendArgument(i int, args []Value) bool {
	if slices.ContainsFunc(c.wanted, func(result Value) bool { return overlap(result, args[i]) }) {
		return false
	}
	isMemRef := func(i int) bool { return c.exe.program.Args[i].Kind == program.MemRef }
	for j := range args {
		if j != i && (isMemRef(i) || isMemRef(j)) && overlap(args[i], args[j]) {
			return false
		}
	}
	return c.lendFor(c.args[i].copy, args[i].(*array.Array).Data, isMemRef(i))
}

// lendResults lets results be made where they are wanted. Only the commands of an earlier run tell which buffers those are.
func (c *Call) lendResults(results, args []Value) {
	for i, v := range results {
		host, ok := v.(*array.Array)
		if r := c.results[i].data; ok && c.replay != nil && r.allocation != nil && r.pool != nil && r.offset == 0 && !slices.Contains(c.lent, r.allocation) &&
			r.size == int64(len(host.Data)) && !slices.ContainsFunc(args, func(arg Value) bool { return overlap(v, arg) }) {
			c.lendFor(r.allocation, host.Data, true)
		}
	}
}

// lendFor lends data until the end of the call.
func (c *Call) lendFor(a *allocation, data []byte, writable bool) bool {
	if !c.borrows || !a.lend(data, writable) {
		return false
	}
	c.lent = append(c.lent, a)
	return true
}

// borrowing runs work, which must not return before the device is done.
func (c *Call) borrowing(work func(*Call) error) error {
	c.borrows = true
	defer func() {
		for _, a := range c.lent {
			a.buffer.(hal.Borrower).GiveBack()
		}
		clear(c.lent)
		c.borrows, c.lent, c.wanted = false, c.lent[:0], nil
	}()
	return work(c)
}
