package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/tools/tune"
)

const (
	// leastRuns are timed however long they take, unless one takes over slowRun.
	leastRuns = 3
	slowRun   = 2 * time.Second
)

type benchFlags struct {
	sessionFlags
	asJSON   bool
	duration time.Duration
}

// benchReport is what bench prints. Times are in milliseconds.
type benchReport struct {
	Device      string         `json:"device"`
	Median      float64        `json:"median_ms"`
	Min         float64        `json:"min_ms"`
	Runs        int            `json:"runs"`
	GFlops      float64        `json:"gflop_per_s,omitempty"`
	GBytes      float64        `json:"gb_per_s"`
	Compile     float64        `json:"compile_ms"`
	Pipeline    float64        `json:"pipeline_ms"`
	FirstRun    float64        `json:"first_run_ms"`
	Kernels     int            `json:"kernels"`
	DeviceBytes int64          `json:"device_bytes"`
	KernelTimes []kernelReport `json:"kernel_times"`
	// Interpreted is why the built-in executor has not compiled a kernel.
	Interpreted string `json:"interpreted,omitempty"`
}

type kernelReport struct {
	Name     string  `json:"name"`
	Loc      string  `json:"loc"`
	Launches int     `json:"launches"`
	Time     float64 `json:"ms"`
}

func benchCommand() *cobra.Command {
	var flags benchFlags
	cmd := &cobra.Command{
		Use:   "bench FILE",
		Short: "Time a function, with its data on the device",
		Args:  oneFile,
		RunE: action(func(cmd *cobra.Command, args []string) error {
			return flags.withSession(args[0], func(s *session) error {
				report, err := flags.measure(cmd.Context(), s)
				if err != nil {
					return err
				}
				if flags.asJSON {
					return printJSON(report)
				}
				return writeOutput(standardStream, report.text())
			})
		}),
	}
	flags.register(cmd)
	flags.foreign.register(cmd)
	flags.registerTimeout(cmd)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print one JSON object")
	cmd.Flags().DurationVar(&flags.duration, "time", 300*time.Millisecond, "how long to measure for")
	return cmd
}

func (f *benchFlags) measure(ctx context.Context, s *session) (*benchReport, error) {
	call, err := s.executable.Bind(s.args...)
	if err != nil {
		return nil, err
	}
	timeCall := func() (took time.Duration, err error) {
		err = f.timed(ctx, s, s.name, func(ctx context.Context) (err error) {
			took, err = tune.Time(ctx, call)
			return err
		})
		return took, err
	}
	loading := call.Stats().PipelineTime // auto has made the pipelines of a shader already
	first, err := timeCall()
	if err != nil {
		return nil, err
	}
	times, err := timeRuns(timeCall, f.duration)
	if err != nil {
		return nil, err
	}
	stats := call.Stats()
	median := (times[(len(times)-1)/2] + times[len(times)/2]) / 2
	bytes := stats.ResultBytes
	for _, a := range s.args {
		bytes += int64(len(a.Data))
	}
	report := &benchReport{
		Device:      s.device.Target().Name,
		Median:      milliseconds(median),
		Min:         milliseconds(times[0]),
		Runs:        len(times),
		GFlops:      float64(s.program.Flops) / float64(median.Nanoseconds()),
		GBytes:      float64(bytes) / float64(median.Nanoseconds()),
		Compile:     milliseconds(s.compileTime),
		Pipeline:    milliseconds(stats.PipelineTime),
		FirstRun:    milliseconds(first - (stats.PipelineTime - loading)),
		Kernels:     len(s.program.Kernels),
		DeviceBytes: stats.DeviceBytes,
	}
	if reason := s.executable.Interpreted(ctx); reason != nil {
		report.Interpreted = reason.Error()
	}
	report.KernelTimes, err = profile(ctx, s, call)
	return report, err
}

// timeRuns returns the times of one run or more, sorted.
func timeRuns(timeCall func() (time.Duration, error), duration time.Duration) ([]time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); ; {
		t, err := timeCall()
		if err != nil {
			return nil, err
		}
		times = append(times, t)
		if time.Since(start) >= duration && (len(times) >= leastRuns || t > slowRun) {
			slices.Sort(times)
			return times, nil
		}
	}
}

func profile(ctx context.Context, s *session, call *driver.Call) ([]kernelReport, error) {
	if err := call.Reset(); err != nil {
		return nil, err
	}
	times, err := call.Profile(ctx)
	reports := make([]kernelReport, len(times))
	for i, t := range times {
		k := &s.program.Kernels[i]
		reports[i] = kernelReport{k.Name, k.Loc, t.Launches, milliseconds(t.Time)}
	}
	return reports, err
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (r *benchReport) text() []byte {
	text := fmt.Appendf(nil, "device   %s\n", r.Device)
	text = fmt.Appendf(text, "call     median %.3f ms, min %.3f ms, %d runs\n", r.Median, r.Min, r.Runs)
	text = append(text, "rate     "...)
	if r.GFlops > 0 {
		text = fmt.Appendf(text, "%.2f GFLOP/s, ", r.GFlops)
	}
	text = fmt.Appendf(text, "%.2f GB/s of arguments and results\n", r.GBytes)
	text = fmt.Appendf(text, "set-up   compile %.1f ms, pipelines %.1f ms, first run %.1f ms\n", r.Compile, r.Pipeline, r.FirstRun)
	text = fmt.Appendf(text, "memory   %.2f MiB\n", float64(r.DeviceBytes)/(1<<20))
	if r.Interpreted != "" {
		text = fmt.Appendf(text, "slow     %s\n", r.Interpreted)
	}
	if len(r.KernelTimes) == 0 {
		return text
	}
	width, total := len("kernel"), 0.0
	for _, k := range r.KernelTimes {
		width, total = max(width, len(k.Name)), total+k.Time
	}
	text = fmt.Appendf(text, "\n%-*s  launches          ms  share  source\n", width, "kernel")
	for _, k := range r.KernelTimes {
		share := 100 * k.Time / max(total, 1e-9)
		text = fmt.Appendf(text, "%-*s  %8d  %10.3f  %4.0f%%  %s\n", width, k.Name, k.Launches, k.Time, share, k.Loc)
	}
	return text
}
