package explain

import (
	"cmp"
	"slices"
	"strings"
)

// The measures of the chart of an arena, in pixels.
const (
	chartWidth, chartHeight = 960, 320
	axisLeft, axisBottom    = 72, 40
	maxTicks                = 16
)

// maxRows bounds the table of buffers.
const maxRows = 200

// charted reports whether b is an arena whose layout is known before the call.
func (b *buffer) charted() bool {
	return b.isArena && b.size > 0 && !slices.ContainsFunc(b.parts, func(p *buffer) bool { return p.offset == unknown || p.size == unknown })
}

// bytes adds up the buffers of a role whose size is known.
func (h *host) bytes(of role) (total int64) {
	for _, b := range h.buffers {
		if b.role == of && b.arena == nil {
			total += max(b.size, 0)
		}
	}
	return total
}

func (h *host) writeMemory(w *writer) {
	w.printf(`<h2>The memory plan</h2><div class="totals">`)
	for _, of := range []role{argument, constant, variable, temporary, result} {
		text := size(h.bytes(of))
		if slices.ContainsFunc(h.buffers, func(b *buffer) bool { return b.role == of && b.size == unknown }) {
			text = strings.TrimPrefix(text+" + dynamic", size(0)+" + ")
		}
		if text != size(0) {
			w.printf("<div><b>%s</b>%s buffers</div>", text, of)
		}
	}
	w.printf("</div>")
	var single []*buffer
	arenas := 0
	for _, b := range h.buffers {
		switch {
		case b.charted():
			arenas++
			h.writeArena(w, b)
		case b.isArena:
			arenas++
			single = append(single, b.parts...)
			w.printf(`<h3>%s</h3><p class="hint">It holds %s, at offsets that each call computes. They are in the table below.</p>`,
				b.name, count(len(b.parts), "buffer"))
		case b.role != carried && b.arena == nil:
			single = append(single, b)
		}
	}
	if arenas == 0 {
		w.printf(`<p class="hint">There is no arena of temporaries.</p>`)
	}
	writeTable(w, single)
}

func (h *host) writeArena(w *writer, arena *buffer) {
	var apart int64
	for _, b := range arena.parts {
		apart += b.size
	}
	w.printf(`<h3>%s</h3><p class="hint">%s holds %s, which would take %s apart. Click one to see the step that first uses it.</p>`,
		arena.name, size(arena.size), count(len(arena.parts), "buffer"), size(apart))
	steps := len(h.steps)
	w.cut(steps, h.total, "step")
	stepWidth, byteHeight := float64(chartWidth)/float64(steps), chartHeight/float64(arena.size)

	w.printf(`<svg class="arena" viewBox="%d %d %d %d" aria-label="Offset against lifetime">`,
		-axisLeft, -margin, axisLeft+chartWidth+margin, margin+chartHeight+axisBottom)
	const rules = 4
	for i := range int64(rules + 1) {
		y := chartHeight - chartHeight*i/rules
		w.printf(`<path class="rule" d="M0 %dh%d"/><text class="offset" x="-8" y="%d">%s</text>`, y, chartWidth, y+4, size(arena.size*i/rules))
	}
	for i := 0; i < steps; i += (steps + maxTicks - 1) / maxTicks {
		w.printf(`<text x="%.1f" y="%d">%d</text>`, (float64(i)+0.5)*stepWidth, chartHeight+lineHeight, i)
	}
	w.printf(`<text x="%d" y="%d">offset ↑ against step →</text>`, chartWidth/2, chartHeight+2*lineHeight+2)
	for i, b := range arena.parts {
		if !b.used || b.first >= steps {
			continue
		}
		x, width := float64(b.first)*stepWidth, float64(min(b.last+1, steps)-b.first)*stepWidth
		height := max(float64(b.size)*byteHeight, 2)
		y := chartHeight - float64(b.offset)*byteHeight - height
		w.printf(`<a href="#step-%d"><rect class="hue%d" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/><title>%s, %s at offset %d, steps %d to %d</title>`,
			b.first, i%hues, x, y, width, height, b.label(), size(b.size), b.offset, b.first, b.last)
		for _, label := range []string{b.label(), b.name} {
			if height >= lineHeight && float64(len(label)+1)*charWidth <= width {
				w.printf(`<text x="%.1f" y="%.1f">%s</text>`, x+width/2, y+height/2+4, label)
				break
			}
		}
		w.printf("</a>\n")
	}
	w.printf("</svg>")
}

// hues counts the colours of the style sheet.
const hues = 5

func writeTable(w *writer, buffers []*buffer) {
	if len(buffers) == 0 {
		return
	}
	slices.SortStableFunc(buffers, func(a, b *buffer) int { return cmp.Compare(uint64(b.size), uint64(a.size)) }) // unknown first
	w.printf("<h3>Other buffers, the largest first</h3>")
	w.cut(maxRows, len(buffers), "buffer")
	w.printf(`<table><tr><th>Buffer<th>Role<th>Shape<th class="number">Size<th class="number">First step<th class="number">Last step`)
	for _, b := range buffers[:min(len(buffers), maxRows)] {
		w.printf(`<tr><td>%s<td>%s<td>%s<td class="number">%s`, clip(b.name, maxName), b.role, b.shape, size(b.size))
		if b.used {
			w.printf(`<td class="number">%d<td class="number">%d`, b.first, b.last)
		}
	}
	w.printf("</table>")
}
