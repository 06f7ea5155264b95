package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/program"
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
		if s.kernel >= 0 {
			r.writeInterface(w, s)
			s.writeSchedule(w)
		} else {
			s.writeBuffers(w)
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

// writeInterface writes what is bound and pushed for a launch.
func (r *report) writeInterface(w *writer, s *step) {
	if r.shader != nil {
		w.printf(`<h3>Interface</h3><div class="assembly"><code>`)
		for line := range strings.Lines(r.shader.String()) {
			w.printf("%s\n", strings.TrimSuffix(line, "\n"))
		}
		w.printf("</code></div>")
		return
	}
	k := &r.program.Kernels[s.kernel]
	w.printf("<h3>Bindings</h3>")
	w.cut(maxListed, len(k.Bindings), "binding")
	w.printf("<table>")
	for i, binding := range k.Bindings[:min(len(k.Bindings), maxListed)] {
		b, access := s.bound[i], "reads"
		if binding.Write {
			access = map[bool]string{false: "writes", true: "updates"}[binding.Read]
		}
		w.printf(`<tr><th>set %d, binding %d<td>%s<td>%s %s<td>%s<td class="number">%s`, binding.Set, binding.Binding,
			strings.ReplaceAll(string(binding.Kind), "_", " "), access, clip(b.name, maxName), b.shape, size(b.size))
	}
	w.printf("</table><h3>Push constants</h3>")
	if len(k.Params) == 0 {
		w.printf(`<p class="hint">None.</p>`)
		return
	}
	if k.ParamBinding != nil {
		w.printf(`<p class="hint">These are in a storage buffer instead, at set 0, binding %d.</p>`, *k.ParamBinding)
	}
	w.cut(maxListed, len(k.Params), "constant")
	w.printf("<table>")
	offset := 0
	for i, param := range k.Params[:min(len(k.Params), maxListed)] {
		bytes := map[bool]int{false: 4, true: 8}[param == program.ParamPair]
		w.printf(`<tr><th>offset %d<td>%s<td class="number">%d B`, offset, s.params[i], bytes)
		offset += bytes
	}
	w.printf("</table>")
}
