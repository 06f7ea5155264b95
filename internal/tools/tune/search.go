package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// Job is a function to tune.
type Job struct {
	Name    string
	Source  []byte
	Options compiler.Options
	Device  *driver.Device
	Args    []*array.Array
	// Budget bounds when the last trial starts.
	Budget time.Duration
	// Report is called after each trial.
	Report func(Trial)
}

// Trial is what came of one schedule.
type Trial struct {
	Kernel   string // where it is in the source
	Schedule *schedule.Schedule
	// Speedup is that of the whole function, over the best schedules so far, and Total that of the best over the first.
	Speedup, Total float64
	// Err says why the schedule was of no use.
	Err error
}

const (
	// margin is the gain that tells a better schedule from noise.
	margin = 1.03
	// otherSeeds is how many other ways of spreading the lanes are tried before the best one is refined.
	otherSeeds = 5
)

// subject is a kernel under search.
type subject struct {
	*kernel.Kernel
	entry int // in the file
	loc   string
	// share is its part of the function's time, which decides its part of the trials.
	share float64
	queue []*schedule.Schedule
	tried map[string]bool
}

type search struct {
	Job
	file *File
	best *candidate
	want []outputs.Output
}

// Run returns the best schedules that it finds within the budget.
func Run(ctx context.Context, job Job) (*File, error) {
	deadline := time.Now().Add(job.Budget)
	s := &search{Job: job, file: &File{Version: version, Device: job.Device.Target().Name, Kernels: []Entry{}}}
	subjects, err := s.subjects()
	if err != nil {
		return nil, err
	}
	if s.best, s.want, err = s.build(ctx); err != nil {
		return nil, err
	}
	defer func() { s.best.close() }()
	if err := s.weigh(ctx, subjects); err != nil {
		return nil, err
	}
	total := 1.0
	for time.Now().Before(deadline) {
		subjects = slices.DeleteFunc(subjects, func(k *subject) bool { return len(k.queue) == 0 })
		if len(subjects) == 0 {
			break
		}
		k := slices.MaxFunc(subjects, func(a, b *subject) int {
			return cmp.Compare(a.share/float64(len(a.tried)), b.share/float64(len(b.tried)))
		})
		next := k.queue[0]
		if k.queue = k.queue[1:]; k.tried[next.String()] {
			continue
		}
		k.tried[next.String()] = true
		speedup, err := s.try(ctx, k, next)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if speedup > margin {
			total *= speedup
			waiting := k.queue[:max(0, min(len(k.queue), otherSeeds+1-len(k.tried)))]
			k.queue = slices.Concat(waiting, schedule.Neighbours(k.Kernel, s.Options.Target, next))
		}
		s.Report(Trial{k.loc, next, speedup, total, err})
	}
	return s.file, nil
}

// subjects returns one kernel for each signature, and enters the schedule that it starts from.
func (s *search) subjects() (subjects []*subject, err error) {
	module, err := ir.Parse(s.Name, s.Source)
	if err != nil {
		return nil, err
	}
	kernels, err := compiler.Kernels(module, s.Options)
	for _, k := range kernels {
		signature := k.Signature()
		if slices.ContainsFunc(s.file.Kernels, func(e Entry) bool { return e.Signature == signature }) {
			continue
		}
		seeds := schedule.Seeds(k, s.Options.Target)
		first, others := seeds[0], seeds[1:min(len(seeds), 1+otherSeeds)]
		if tuned, err := schedule.Parse(s.Options.Tuned[signature], k, s.Options.Target); err == nil {
			first = tuned
		}
		subjects = append(subjects, &subject{Kernel: k, entry: len(s.file.Kernels), loc: k.Heaviest().Op.Loc.String(),
			queue: slices.Concat(others, schedule.Neighbours(k, s.Options.Target, first)), tried: map[string]bool{first.String(): true}})
		s.file.Kernels = append(s.file.Kernels, Entry{signature, first})
	}
	return subjects, err
}

func (s *search) weigh(ctx context.Context, subjects []*subject) error {
	times, err := s.best.call.Profile(ctx)
	for _, k := range subjects {
		k.share = float64(time.Microsecond)
		for i, t := range times {
			if s.best.program.Kernels[i].Loc == k.loc {
				k.share += float64(t.Time)
			}
		}
	}
	return err
}

// try measures a schedule, and keeps it if it is better.
func (s *search) try(ctx context.Context, k *subject, next *schedule.Schedule) (speedup float64, err error) {
	entry := &s.file.Kernels[k.entry]
	old := entry.Schedule
	entry.Schedule = next
	c, got, err := s.build(ctx)
	entry.Schedule = old
	if err != nil {
		return 0, err
	}
	defer func() { c.close() }()
	if err := outputs.Compare(got, s.want, outputs.ReorderedSums); err != nil {
		return 0, fmt.Errorf("its result differs from that of the first schedule: %w", err)
	}
	// A promising time is measured again, at length, since the luckiest of many trials always looks good.
	if speedup, err = Race(ctx, s.best.call, c.call, 3); speedup > margin {
		speedup, err = Race(ctx, s.best.call, c.call, 15)
	}
	if speedup > margin {
		entry.Schedule, s.best, c = next, c, s.best
	}
	return speedup, err
}

// candidate is the function, ready to run with some schedules.
type candidate struct {
	program    *program.Program
	executable *driver.Executable
	call       *driver.Call
}

func (c *candidate) close() {
	c.call.Close()
	c.executable.Close()
}

// build compiles the function with the schedules now in the file, and runs it once.
func (s *search) build(ctx context.Context) (_ *candidate, _ []outputs.Output, err error) {
	c, options := &candidate{}, s.Options
	options.Tuned = s.file.schedules()
	if c.program, err = compiler.CompileText(s.Name, s.Source, options); err != nil {
		return nil, nil, err
	}
	if c.executable, err = s.Device.Load(c.program); err != nil {
		return nil, nil, err
	}
	args := outputs.CloneAll(s.Args)
	results, err := c.executable.Call(ctx, args...)
	if err == nil {
		c.call, err = c.executable.Bind(s.Args...)
	}
	if err != nil {
		c.executable.Close()
		return nil, nil, err
	}
	return c, outputs.Of(c.program, args, results), nil
}
