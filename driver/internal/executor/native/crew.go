package native

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/spvgen/spvgen/driver/internal/executor/machine"
)

const (
	// A helper looks for the next launch this long before it ends, since starting one takes tens of microseconds.
	lingering = 300 * time.Microsecond
	// leastShare is the work that is worth a further core.
	leastShare = 2 * time.Microsecond
	// A share is claimed in so many pieces, so that others can take over from a worker that is late or slow.
	pieces = 16
)

// Crew runs launches on all cores, one after another. Its zero value is ready, and an idle one has no goroutines.
type Crew struct {
	// turn is odd while helpers may join a launch. The fields below it change only while it is even and busy is 0.
	turn atomic.Uint64
	busy atomic.Int32

	kernel *Kernel
	launch *machine.Launch
	// workers has those with a share of the launch. The first is the caller.
	workers []*worker
	piece   uint64
	stopped atomic.Bool

	all []*worker
}

// share is a run of workgroups. A worker has the same in each launch of a size, and so finds much of their data in its cache.
type share struct {
	next atomic.Uint64
	end  uint64
	_    [112]byte // keeps it off the cache lines of the rest
}

// Run runs a launch. A load out of bounds gives 0, and such a store is dropped.
func (c *Crew) Run(k *Kernel, l *machine.Launch) {
	total := l.Count()
	if total == 0 {
		return
	}
	n := min(uint64(runtime.GOMAXPROCS(0)), total)
	if k.groupTime > 0 {
		n = uint64(max(1, min(float64(n), float64(total)*float64(k.groupTime)/float64(leastShare))))
	}
	for uint64(len(c.all)) < n {
		c.all = append(c.all, &worker{crew: c, number: len(c.all)})
	}
	c.kernel, c.launch, c.workers, c.piece = k, l, c.all[:n], max(1, total/n/pieces)
	c.stopped.Store(false)
	for i, w := range c.workers {
		w.next.Store(total / n * uint64(i))
		w.end = total / n * uint64(i+1)
	}
	c.workers[n-1].end = total
	if n > 1 {
		c.turn.Add(1)
	}
	for _, w := range c.workers[1:] {
		if !w.awake.Swap(true) {
			go c.help(w)
		}
	}
	start := time.Now()
	if done := c.work(c.workers[0]); done > 0 {
		k.groupTime = time.Since(start)/time.Duration(done) + 1
	}
	if n > 1 {
		c.turn.Add(1)
		spin(func() bool { return c.busy.Load() == 0 }, 1<<62)
	}
	c.kernel, c.launch = nil, nil
}

// spin reports whether a condition has come to hold within a time. Other goroutines get their turns.
func spin(holds func() bool, limit time.Duration) bool {
	const tries = 1 << 13
	for start := time.Now(); ; runtime.Gosched() {
		for range tries {
			if holds() {
				return true
			}
		}
		if time.Since(start) > limit {
			return false
		}
	}
}

func (c *Crew) help(w *worker) {
	defer w.awake.Store(false) // a launch that just misses it is done by the others
	var seen, turn uint64
	for spin(func() bool { turn = c.turn.Load(); return turn&1 == 1 && turn != seen }, lingering) {
		if c.busy.Add(1); c.turn.Load() == turn && w.number < len(c.workers) {
			c.work(w)
		}
		c.busy.Add(-1)
		seen = turn
	}
}

// work runs a worker's own share, and then what is left of the others. It returns how many workgroups that was.
func (c *Crew) work(w *worker) (done uint64) {
	defer w.unbind()
	for i := range c.workers {
		s := &c.workers[(w.number+i)%len(c.workers)].share
		for s.next.Load() < s.end && !c.stopped.Load() {
			first := s.next.Add(c.piece) - c.piece
			if first >= s.end {
				break
			}
			if done == 0 {
				w.bind(c.kernel, c.launch)
			}
			count := min(c.piece, s.end-first)
			w.runGroups(first, count)
			done += count
		}
	}
	return done
}
