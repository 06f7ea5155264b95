package explain

import (
	"cmp"
	"slices"
)

// diagram draws a graph as a column of boxes in program order, with rails beside it for the edges that
// skip a box. That stays narrow and readable at any length.
type diagram struct {
	// width and height are those of a box, and gap is the room below it.
	width, height, gap int
	boxes              []box
	edges              []edge
}

type box struct {
	class string
	depth int
	// text has the lines in the box, the first a heading. tag stands at the right of that, and caption under the box.
	text         []string
	tag, caption string
}

type edge struct {
	from, to   int
	class, tip string
	// right puts the edge on a rail at the right, even between neighbours.
	right bool
}

// The measures of a diagram, in pixels.
const (
	margin     = 8
	indent     = 10
	maxIndent  = 6 * indent
	railGap    = 9
	maxGutter  = 72
	lineHeight = 16
	charWidth  = 6.7
)

func (e edge) straight() bool { return !e.right && e.to == e.from+1 }

// rail is shared by the edges of one class that leave a box.
type rail struct {
	from  int
	class string
}

func (e edge) rail() rail { return rail{e.from, e.class} }

// lanes gives each rail on one side a lane, counted from 1 outwards, the shortest rails innermost.
func (d *diagram) lanes(right bool) (lanes map[rail]int, used int) {
	type span struct{ top, bottom int }
	var rails []rail
	spans := map[rail]span{}
	for _, e := range d.edges {
		if e.straight() || e.right != right {
			continue
		}
		s, ok := spans[e.rail()]
		if !ok {
			rails, s = append(rails, e.rail()), span{d.exit(e), d.exit(e)}
		}
		spans[e.rail()] = span{min(s.top, d.entry(e)), max(s.bottom, d.entry(e))}
	}
	slices.SortStableFunc(rails, func(a, b rail) int {
		return cmp.Compare(spans[a].bottom-spans[a].top, spans[b].bottom-spans[b].top)
	})
	lanes = map[rail]int{}
	var taken [][]span
	for _, r := range rails {
		s := spans[r]
		lane := slices.IndexFunc(taken, func(others []span) bool {
			return !slices.ContainsFunc(others, func(o span) bool { return o.top <= s.bottom && s.top <= o.bottom })
		})
		if lane < 0 {
			lane, taken = len(taken), append(taken, nil)
		}
		lanes[r], taken[lane] = lane+1, append(taken[lane], s)
	}
	return lanes, len(taken)
}

func (d *diagram) top(i int) int    { return margin + i*(d.height+d.gap) }
func (d *diagram) inset(i int) int  { return min(d.boxes[i].depth*indent, maxIndent) }
func (d *diagram) exit(e edge) int  { return d.top(e.from) + d.height*3/4 }
func (d *diagram) entry(e edge) int { return d.top(e.to) + d.height/3 }

// gutter returns the width that some lanes take, with room for arrowheads.
func gutter(lanes int) int { return margin + min(lanes*railGap, maxGutter) }

func (d *diagram) write(w *writer, label string) {
	d.edges = slices.DeleteFunc(d.edges, func(e edge) bool { return max(e.from, e.to) >= len(d.boxes) })
	leftLanes, onLeft := d.lanes(false)
	rightLanes, onRight := d.lanes(true)
	left := margin + gutter(onLeft)
	right := left + d.width
	w.printf(`<svg class="diagram" width="%d" height="%d" aria-label="%s">`, right+gutter(onRight)+margin, d.top(len(d.boxes)), label)
	for _, e := range d.edges {
		w.printf(`<path class="edge %s" data-from="%d" data-to="%d" d="`, e.class, e.from, e.to)
		switch {
		case e.straight():
			w.printf("M%d %dv%d", left+max(d.inset(e.from), d.inset(e.to))+2*margin, d.top(e.from)+d.height, d.gap-1)
		case e.right:
			d.writeRail(w, e, right, right+margin+(gutter(onRight)-margin)*rightLanes[e.rail()]/onRight, right+1)
		default:
			d.writeRail(w, e, left+d.inset(e.from), left-margin-(gutter(onLeft)-margin)*leftLanes[e.rail()]/onLeft, left+d.inset(e.to)-1)
		}
		w.printf(`"><title>%s</title></path>`, e.tip)
	}
	for i := range d.boxes {
		d.writeBox(w, i, left)
	}
	w.printf("</svg>\n")
}

// writeRail writes a path from start out to x, along, and back in to end, with round corners.
func (d *diagram) writeRail(w *writer, e edge, start, x, end int) {
	const radius = 5
	from, to := d.exit(e), d.entry(e)
	dx, dy := radius*cmp.Compare(x, start), radius*cmp.Compare(to, from)
	w.printf("M%d %dH%dq%d 0 %d %dV%dq0 %d %d %dH%d", start, from, x-dx, dx, dx, dy, to-dy, dy, -dx, dy, end)
}

func (d *diagram) writeBox(w *writer, i, left int) {
	b, width := d.boxes[i], d.width-d.inset(i)
	room := int(float64(width-2*margin) / charWidth)
	w.printf(`<g class="box %s" transform="translate(%d %d)"><rect width="%d" height="%d" rx="6"/>`, b.class, left+d.inset(i), d.top(i), width, d.height)
	y := (d.height-len(b.text)*lineHeight)/2 + lineHeight*3/4
	tag := clip(b.tag, room*2/3)
	w.printf(`<text class="head" x="%d" y="%d">%s</text>`, margin, y, clip(b.text[0], room-len([]rune(tag))-1))
	w.printf(`<text class="tag" x="%d" y="%d">%s</text>`, width-margin, y, tag)
	for n, line := range b.text[1:] {
		w.printf(`<text x="%d" y="%d">%s</text>`, margin, y+(n+1)*lineHeight, clip(line, room))
	}
	if b.caption != "" {
		w.printf(`<text class="caption" x="%d" y="%d">%s</text>`, 4*margin, d.height+d.gap/2+4, clip(b.caption, room-3))
	}
	w.printf("</g>\n")
}
