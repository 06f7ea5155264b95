package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// modelBytes is the size from which a source is taken to be mostly weights, in two digits for each byte.
	modelBytes = 16 << 20
	// spareBytes is what the heap may take besides twice the weights.
	spareBytes = 64 << 20
)

// fitHeap suits the collector to a source of the given size. Left alone, it would allow garbage in proportion to the weights.
func fitHeap(sourceBytes int) {
	if sourceBytes < modelBytes || os.Getenv("GOGC") != "" {
		return
	}
	pace(int64(sourceBytes) + spareBytes)
}

// pace sets the next collection for when the heap reaches budget, and runs again after it.
// A heap that is over the budget anyway is given room in proportion to the work of collecting it.
func pace(budget int64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	const leastHeap = 4 << 20 // the runtime's own
	live, scanned := max(int64(samples[0].Value.Uint64()), leastHeap), int64(samples[1].Value.Uint64())
	debug.SetGCPercent(int(max(5, 100*max(budget-live, scanned/6)/live)))
	runtime.AddCleanup(new([32]byte), pace, budget)
}
