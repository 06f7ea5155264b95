// Package workers keeps lavapipe's compute threads on different processors.
//
// They sleep between dispatches, and Linux often wakes them all on one processor. A short kernel is over before
// it would move them, so a whole run of such kernels may use a single core.
package workers
