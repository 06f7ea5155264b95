// Package scf2gpu splits a function on flat buffers into kernels and the host code that launches them.
//
// The steps, in order:
//
//   - [Inline] rewrites hand-written GPU code so that the other passes see only gpu.launch.
//   - [Map] tiles parallel loops into workgroups and invocations, and records that in their mapping attribute.
//   - [Convert] turns mapped loops, and the code between them that the host cannot run, into gpu.launch.
//     [Launch] takes only the loops.
//   - [Legalize] fits each launch to the limits and faults of a target.
//   - [Outline] moves the body of each launch to a gpu.func.
//
// Accesses must be flattened between Inline and Map. No pass may hoist code out of a launch after Convert.
package scf2gpu
