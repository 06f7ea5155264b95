package toolbox

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spvgen/spvgen/ir"
)

// Watcher prints the module after passes, and times them, as mlir-opt does.
type Watcher struct {
	// Log gets remarks, dumps, timings, and the errors of a file that has several.
	Log io.Writer

	Generic, PrintAfterAll, Timing bool
	PrintAfter                     []string

	timings []timing
	mark    time.Time
}

// Check refuses a name in PrintAfter that no pass has.
func (w *Watcher) Check() error {
	for _, name := range w.PrintAfter {
		if !Has(name) {
			return fmt.Errorf("--mlir-print-ir-after: there is no pass %q", name)
		}
	}
	return nil
}

// Parse starts the clock, and parses a source.
func (w *Watcher) Parse(name string, source []byte) (*ir.Op, error) {
	return w.Read(func() (*ir.Op, error) { return ir.Parse(name, source) })
}

// Read is Parse for any kind of source.
func (w *Watcher) Read(parse func() (*ir.Op, error)) (*ir.Op, error) {
	w.mark = time.Now()
	defer w.Charge("Parser")
	return parse()
}

func (w *Watcher) print(op *ir.Op) string {
	if w.Generic {
		return ir.PrintGeneric(op)
	}
	return ir.Print(op)
}

// After is the hook that follows each pass.
func (w *Watcher) After(name string, op *ir.Op) {
	w.Charge(name)
	if w.PrintAfterAll || slices.Contains(w.PrintAfter, name) {
		w.log("// -----// IR Dump After %s //----- //\n%s\n", name, w.print(op))
		w.Charge("Output")
	}
}

func (w *Watcher) log(format string, args ...any) { _, _ = fmt.Fprintf(w.Log, format, args...) }

type timing struct {
	name  string
	spent time.Duration
}

// Charge adds the time since the last charge to a name.
func (w *Watcher) Charge(name string) {
	i := slices.IndexFunc(w.timings, func(t timing) bool { return t.name == name })
	if i < 0 {
		i, w.timings = len(w.timings), append(w.timings, timing{name: name})
	}
	now := time.Now()
	w.timings[i].spent += now.Sub(w.mark)
	w.mark = now
}

// Report prints the timings, if they were asked for.
func (w *Watcher) Report() {
	if !w.Timing {
		return
	}
	total := timing{name: "Total"}
	for _, t := range w.timings {
		total.spent += t.spent
	}
	rule := "===" + strings.Repeat("-", 73) + "==="
	w.log("%s\n%54s\n%s\n", rule, "... Execution time report ...", rule)
	w.log("  Total Execution Time: %.4f seconds\n\n  ----Wall Time----  ----Name----\n", total.spent.Seconds())
	for _, t := range append(w.timings, total) {
		w.log("  %8.4f (%5.1f%%)  %s\n", t.spent.Seconds(), 100*float64(t.spent)/float64(max(total.spent, 1)), t.name)
	}
}
