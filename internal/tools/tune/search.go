package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// Job is a function to tune.
type Job struct {
	// Module is left unchanged.
	Module  *ir.Op
	Options compiler.Options
	Device  *driver.Device
	Args    []*array.Array
	// Parameters is nil if the function has none.
	Parameters driver.ParameterSource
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
	entry Entry
	loc   string
	// inherited is set if the search started from a tuning file that has this kernel.
	inherited bool
	// share is its part of the function's time, which decides its part of the trials. It is 0 if it never runs on these arguments.
	share float64
	queue []*schedule.Schedule
	tried map[string]bool
}

type search struct {
	Job
	subjects []*subject
	best     *candidate
	want     []outputs.Output
}

// Run returns the best schedules that it finds within the budget.
func Run(ctx context.Context, job Job) (*File, error) {
	deadline := time.Now().Add(job.Budget)
	job.Options.Remark, job.Options.Print = nil, nil // each trial would repeat them
	s := &search{Job: job}
	err := s.findSubjects()
	if err != nil {
		return nil, err
	}
	if s.best, s.want, err = s.build(ctx); err != nil {
		return nil, err
	}
	defer func() { s.best.close() }()
	if err := s.weigh(ctx); err != nil {
		return nil, err
	}
	total, subjects := 1.0, slices.Clone(s.subjects)
	for time.Now().Before(deadline) {
		subjects = slices.DeleteFunc(subjects, func(k *subject) bool { return len(k.queue) == 0 || k.share == 0 })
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
	return s.file(), nil
}

// file has the schedules of the kernels that ran, and those that it was given for others.
func (s *search) file() *File {
	f := &File{Version: version, Device: s.Device.Target().Name, Kernels: []Entry{}}
	for _, k := range s.subjects {
		if k.share > 0 || k.inherited {
			f.Kernels = append(f.Kernels, k.entry)
		}
	}
	return f
}

// findSubjects takes one kernel for each signature, with the schedule that it starts from.
func (s *search) findSubjects() error {
	t := s.Options.Target
	kernels, err := compiler.Kernels(s.Module.Clone(ir.Mapping{}), s.Options)
	for _, k := range kernels {
		signature := k.Signature()
		if s.numberOf(signature) >= 0 {
			continue
		}
		seeds := schedule.Seeds(k, t)
		first, others := seeds[0], seeds[1:min(len(seeds), 1+otherSeeds)]
		tuned, err := schedule.Parse(s.Options.Tuned[signature], k, t)
		if err == nil {
			first = tuned
		}
		s.subjects = append(s.subjects, &subject{Kernel: k, entry: Entry{signature, first}, loc: k.Op.Loc.String(), inherited: err == nil,
			queue: slices.Concat(others, schedule.Neighbours(k, t, first)), tried: map[string]bool{first.String(): true}})
	}
	return err
}

func (s *search) numberOf(signature string) int {
	return slices.IndexFunc(s.subjects, func(k *subject) bool { return k.entry.Signature == signature })
}

// kernelName is how the entry points of a subject start. Locations would not tell the versions of a kernel apart.
const kernelName = "subject%dx"

// label names each kernel after its subject, once it has a schedule.
func (s *search) label(pass string, module *ir.Op) {
	if pass != "schedule" {
		return
	}
	for _, k := range kernel.All(module, view.NewCache()) {
		k.Op.SetAttr(launch.NameAttr, ir.StringAttr(fmt.Sprintf(kernelName, s.numberOf(k.Signature()))))
	}
}

func (s *search) weigh(ctx context.Context) error {
	times, err := s.best.call.Profile(ctx)
	for number, k := range s.subjects {
		for i, t := range times {
			if t.Launches > 0 && strings.HasPrefix(s.best.program.Kernels[i].Name, fmt.Sprintf(kernelName, number)) {
				k.share += float64(t.Time + time.Microsecond)
			}
		}
	}
	return err
}

// try measures a schedule, and keeps it if it is better.
func (s *search) try(ctx context.Context, k *subject, next *schedule.Schedule) (speedup float64, err error) {
	entry := &k.entry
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
	options.Tuned, options.After = s.file().schedules(), s.label
	if c.program, err = compiler.Compile(s.Module.Clone(ir.Mapping{}), options); err != nil {
		return nil, nil, err
	}
	if c.executable, err = s.Device.NewParameters(s.Parameters).Load(c.program); err != nil {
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
