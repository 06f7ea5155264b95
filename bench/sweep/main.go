// Command sweep shows how general the compiler's speed is. It times each benchmark workload at other sizes and in other
// forms, checks each against its -O0 build, and prints its rate over that of the base form as a Markdown table.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/ir"
)

var (
	deviceName = flag.String("device", "auto", "the device")
	only       = flag.String("k", "", "time only the cases whose workload/variant matches this regular expression")
	rounds     = flag.Int("rounds", 9, "how often a variant and its base take turns")
	check      = flag.Bool("check", true, "compare each result with that of the -O0 build")
	sourceDir  = flag.String("sources", "", "write the MLIR of each case to this folder")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	device, err := driver.Open(*deviceName)
	if err != nil {
		return err
	}
	fmt.Printf("%s\n\n| workload | base ms | %s | slowest set-up, s |\n|%s\n", device.Target().Name,
		strings.Join(variantNames, " | "), strings.Repeat(" --- |", len(variantNames)+3))
	for _, w := range workloads {
		variants := slices.DeleteFunc(w.variants(), func(v variant) bool { return v.name != "base" && !pattern.MatchString(w.name+"/"+v.name) })
		if len(variants) > 1 {
			if err := row(ctx, device, w, variants); err != nil {
				return err
			}
		}
	}
	if pattern.MatchString(attention.name) {
		if err := attentionTable(ctx, device); err != nil {
			return err
		}
	}
	return device.Close()
}

func row(ctx context.Context, device *driver.Device, w workload, variants []variant) error {
	base, err := prepare(ctx, device, w, variants[0], nil)
	if err != nil {
		return err
	}
	defer base.close()
	cells, setUp := slices.Repeat([]string{"-"}, len(variantNames)), base.setUp
	for _, v := range variants[1:] {
		c, err := prepare(ctx, device, w, v, nil)
		if err != nil {
			return err
		}
		ratio, err := tune.Race(ctx, base.call, c.call, *rounds)
		if c.close(); err != nil {
			return err
		}
		cells[slices.Index(variantNames, v.name)] = fmt.Sprintf("%.2f", ratio*c.work/base.work)
		setUp = max(setUp, c.setUp)
	}
	least, err := tune.Shortest(ctx, base.call)
	fmt.Printf("| %s | %.2f | %s | %.1f |\n", w.name, least.Seconds()*1e3, strings.Join(cells, " | "), setUp.Seconds())
	return err
}

// timed is a case that is ready to run.
type timed struct {
	executable *driver.Executable
	call       *driver.Call
	work       float64
	kernels    int
	// setUp is the time to the first result, nearly all of it in the driver's compiler.
	setUp time.Duration
}

func (t *timed) close() {
	t.call.Close()
	t.executable.Close()
}

func prepare(ctx context.Context, device *driver.Device, w workload, v variant, afterPass func(string, *ir.Op)) (*timed, error) {
	s := &source{form: v.form}
	name, text := w.name+"-"+v.name+".mlir", []byte(s.text(w.build(s)))
	if *sourceDir != "" {
		if err := os.WriteFile(filepath.Join(*sourceDir, name), text, 0o666); err != nil {
			return nil, err
		}
	}
	t := &timed{work: 1}
	for _, letter := range w.work {
		t.work *= float64(v.sizes[letter])
	}
	var args []*array.Array
	for i, arg := range s.args {
		a, err := array.Random(uint64(i), array.F32, s.shape(arg)...)
		if err != nil {
			return nil, err
		}
		args = append(args, a)
	}
	call := func(noOpt bool) (*driver.Executable, []outputs.Output, error) {
		p, err := compiler.CompileText(name, text, compiler.Options{Target: device.Target(), NoOpt: noOpt, After: afterPass})
		if err != nil {
			return nil, nil, err
		}
		if !noOpt {
			t.kernels = len(p.Kernels)
		}
		executable, err := device.Load(p)
		if err != nil {
			return nil, nil, err
		}
		results, err := executable.Call(ctx, args...)
		return executable, outputs.Of(p, args, results), err
	}
	start := time.Now()
	executable, got, err := call(false)
	if err != nil {
		return nil, err
	}
	t.executable, t.setUp = executable, time.Since(start)
	if *check {
		plain, want, err := call(true)
		if err != nil {
			return nil, err
		}
		plain.Close()
		if err := outputs.Compare(got, want, looseSums); err != nil {
			return nil, fmt.Errorf("%s differs from its -O0 build: %w", name, err)
		}
	}
	t.call, err = executable.Bind(args...)
	return t, err
}

// looseSums allows for -O0 adding millions of terms one by one, which is the less accurate way.
func looseSums(want *array.Array) array.Tolerance {
	tolerance := outputs.ReorderedSums(want)
	tolerance.Abs *= 20
	return tolerance
}
