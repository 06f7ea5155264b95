package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// maxListed bounds the ops or buffers that are listed for one step.
const maxListed = 24

func (r *report) writeGraph(w *writer) {
	d := &diagram{width: 264, height: 58, gap: 28}
	for i, s := range r.host.steps {
		d.boxes = append(d.boxes, s.box(i))
		for _, in := range s.inputs {
			d.edges = append(d.edges, edge{from: in.step, to: i, class: "data", tip: in.buffer.label()})
		}
	}
	w.printf("<h2>Kernels, in launch order</h2>")
	w.cut(len(r.host.steps), r.host.total, "step")
	d.write(w, "The graph of kernels")
}

func (s *step) box(index int) box {
	b := box{class: "transfer", depth: len(s.control)}
	if b.depth > 0 {
		b.tag = s.control[b.depth-1]
	}
	b.text = []string{fmt.Sprintf("%d  %s", index, s.title)}
	if s.kernel >= 0 {
		b.class, b.text = "kernel", append(b.text, summarize(s.ops))
	}
	if len(s.reads) > 0 {
		// Constants come last, as the line may be clipped.
		rank := map[role]int{constant: 1}
		reads := slices.SortedStableFunc(slices.Values(s.reads), func(x, y *buffer) int { return rank[x.role] - rank[y.role] })
		b.text = append(b.text, "← "+joinBuffers(reads, func(b *buffer) string { return clip(b.name, 12) }))
	}
	b.caption = joinBuffers(s.writes, (*buffer).label)
	return b
}

// summarize counts ops by name. It lists last those that say least about a kernel.
func summarize(ops []sourceOp) string {
	var names []string
	counts := map[string]int{}
	for _, op := range ops {
		name := strings.TrimPrefix(op.name, "linalg.")
		if counts[name]++; counts[name] == 1 {
			names = append(names, name)
		}
	}
	common := []string{"generic", "transpose", "broadcast", "fill"}
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(common, a) - slices.Index(common, b) })
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%s ×%d", name, counts[name])
		}
	}
	return strings.Join(names, ", ")
}

func joinBuffers(buffers []*buffer, text func(*buffer) string) string {
	var texts []string
	for _, b := range buffers {
		texts = append(texts, text(b))
	}
	return strings.Join(texts, ", ")
}

// maxName bounds the name of a global, which may be repeated at every step.
const maxName = 64

func (b *buffer) label() string { return clip(b.name, maxName) + ": " + cmp.Or(b.shape, size(b.size)) }

func (r *report) writeSource(w *writer) {
	w.printf("<h2>Source</h2>")
	w.cut(len(r.source.lines), r.source.total, "line")
	w.printf(`<div id="lines">`)
	for i, line := range r.source.lines {
		w.printf("<div data-n=\"%d\">%s</div>\n", i+1, line)
	}
	w.printf("</div>")
}

// lineRanges lists the source lines of a step as "3-5 9-9", for the page's script.
func (s *step) lineRanges(shown int) string {
	var merged []sourceOp
	for _, op := range s.ops {
		if n := len(merged); n > 0 && op.first <= merged[n-1].last+1 {
			merged[n-1].last = op.last
		} else if op.first <= shown {
			merged = append(merged, op)
		}
	}
	var ranges []string
	for _, op := range merged {
		ranges = append(ranges, fmt.Sprintf("%d-%d", op.first, min(op.last, shown)))
	}
	return strings.Join(ranges, " ")
}

func (r *report) writeSteps(w *writer) {
	for i, s := range r.host.steps {
		w.printf(`<div class="step" data-kernel="%d" data-lines="%s" hidden><h2>Step %d <b>%s</b></h2><dl>`,
			s.kernel, s.lineRanges(len(r.source.lines)), i, s.title)
		w.fact("Inside", strings.Join(s.control, " › "))
		if s.kernel >= 0 {
			k := r.program.Kernels[s.kernel]
			w.fact("Grid", strings.Join(s.grid, " × "))
			w.fact("Workgroup", fmt.Sprintf("%d × %d × %d", k.WorkgroupSize[0], k.WorkgroupSize[1], k.WorkgroupSize[2]))
			if k.SharedBytes > 0 {
				w.fact("Shared", size(int64(k.SharedBytes)))
			}
			s.writeOps(w)
		}
		w.printf("</dl>")
		s.writeBuffers(w)
		if s.kernel >= 0 {
			s.writeSchedule(w)
		}
		w.printf("</div>\n")
	}
}

func (s *step) writeOps(w *writer) {
	w.printf(`<div><dt>Made from</dt><dd class="ops">`)
	for _, op := range s.ops[:min(len(s.ops), maxListed)] {
		w.printf(`<button data-line="%d">%s<small>:%d</small></button>`, op.first, op.name, op.first)
	}
	if len(s.ops) > maxListed {
		w.printf("and %d more", len(s.ops)-maxListed)
	}
	w.printf("</dd></div>")
}

func (s *step) writeBuffers(w *writer) {
	buffers := slices.Clone(s.reads)
	for _, b := range s.writes {
		buffers = appendOnce(buffers, b)
	}
	if len(buffers) == 0 {
		return
	}
	w.printf("<h3>Buffers</h3>")
	w.cut(maxListed, len(buffers), "buffer")
	w.printf("<table>")
	for _, b := range buffers[:min(len(buffers), maxListed)] {
		access := "reads"
		if slices.Contains(s.writes, b) {
			access = "writes"
			if slices.Contains(s.reads, b) {
				access = "updates"
			}
		}
		w.printf(`<tr><th>%s<td>%s<td>%s<td class="number">%s`, access, clip(b.name, maxName), b.shape, size(b.size))
	}
	w.printf("</table>")
}

func (s *step) writeSchedule(w *writer) {
	w.printf("<h3>Schedule</h3>")
	if s.schedule == "" {
		w.printf(`<p class="hint">None: its loops were mapped to the grid as they stood.</p>`)
		return
	}
	var loops []string
	for _, l := range s.loops {
		text := "?"
		if l.size != ir.Dynamic {
			text = fmt.Sprint(l.size)
		}
		if l.reduces {
			text += " (reduced)"
		}
		loops = append(loops, text)
	}
	w.printf(`<dl class="schedule">`)
	w.fact("loops", strings.Join(loops, ", "))
	writeFields(w, s.schedule)
	w.printf("</dl>")
}

// writeFields writes the members of a JSON object in their order, so that it needs no list of a schedule's fields.
func writeFields(w *writer, object string) {
	decoder := json.NewDecoder(strings.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return
	}
	for decoder.More() {
		var value json.RawMessage
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return
		}
		if !bytes.Equal(value, []byte("null")) {
			w.fact(fmt.Sprint(name), strings.NewReplacer(",", ", ", ":", ": ", `"`, "").Replace(string(value)))
		}
	}
}
