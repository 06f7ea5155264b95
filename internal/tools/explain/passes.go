package explain

import (
	"crypto/sha256"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// snapshot is the module after a pass. It has no text if the pass changed nothing.
type snapshot struct {
	pass string
	ops  int
	sum  [sha256.Size]byte
	text listing
}

func (s snapshot) changed() bool { return s.text.total > 0 }

func (r *report) record(pass string, module *ir.Op) {
	text := []byte(printElided(module))
	s := snapshot{pass: pass, sum: sha256.Sum256(text)}
	for range module.Walk() {
		s.ops++
	}
	if len(r.passes) == 0 || r.passes[len(r.passes)-1].sum != s.sum {
		s.text = list(text, r.limits.lineBytes, r.limits.passBytes)
	}
	r.passes = append(r.passes, s)
}

// maxElements is the size of the largest constant that is printed.
const maxElements = 64

// printElided prints a module as mlir-opt does when told to elide large constants. It swaps them out for
// the while, since a copy of the module would cost as much as the printing.
func printElided(module *ir.Op) string {
	for op := range module.Walk() {
		for _, a := range op.Attrs() {
			if dense, ok := a.Value.(*ir.DenseAttr); ok && isLarge(dense) {
				op.SetAttr(a.Name, &ir.DenseAttr{Type: dense.Type, Resource: "__elided__"})
				defer op.SetAttr(a.Name, dense)
			}
		}
	}
	return ir.Print(module)
}

func isLarge(a *ir.DenseAttr) bool {
	if a.Resource != "" {
		return true
	}
	_, splat := a.Splat()
	return !splat && a.Type.NumElements() > maxElements
}

func (r *report) writePasses(w *writer) {
	changed, mostOps := 0, 0
	for _, s := range r.passes {
		mostOps = max(mostOps, s.ops)
		if s.changed() {
			changed++
		}
	}
	w.printf(`<h2>The IR after every pass</h2><p class="hint">Weights are elided: resources, and constants of more than %d elements.</p>`, maxElements)
	var idle []string
	writeIdle := func() {
		if len(idle) > 0 {
			w.printf(`<p class="idle">No change: %s</p>`, strings.Join(idle, ", "))
		}
		idle = nil
	}
	for _, s := range r.passes {
		if !s.changed() {
			idle = append(idle, s.pass)
			continue
		}
		writeIdle()
		w.printf(`<details class="pass"><summary><b>%s</b><span>%s</span><span class="bar"><i style="width:%d%%"></i></span></summary>`,
			s.pass, count(s.ops, "op"), max(1, 100*s.ops/mostOps))
		s.text.fit(r.limits.irBytes / changed)
		w.cut(len(s.text.lines), s.text.total, "line")
		w.printf("<pre>")
		for _, line := range s.text.lines {
			w.printf("%s\n", line)
		}
		w.printf("</pre></details>\n")
	}
	writeIdle()
}
