package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/ir"
)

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
	var parsed schedule.Schedule
	if json.Unmarshal([]byte(s.schedule), &parsed) == nil {
		w.printf("<p>%s</p>", strings.Join(inWords(&parsed, s.loops), " "))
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

// inWords says what a schedule does with some loops, a sentence for each choice.
func inWords(s *schedule.Schedule, loops []loop) (sentences []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	name := func(i int) string {
		if i < 0 || i >= len(loops) || loops[i].size == ir.Dynamic {
			return fmt.Sprintf("loop %d", i)
		}
		return fmt.Sprintf("loop %d (of %s)", i, digits(int(loops[i].size)))
	}
	lanes, attends := count(int(s.Lanes), "invocation"), slices.ContainsFunc(loops, func(l loop) bool { return l.local })
	if b := &s.Block; s.Blocked() && attends {
		say(true, "A workgroup of %s takes %d queries through %d keys at a time, with both products in workgroup memory.",
			lanes, b.Workers[0]*b.Fragments[0]*schedule.VectorWidth, b.Workers[1]*b.Fragments[1]*schedule.VectorWidth)
		say(b.Cooperative(), "Cooperative matrices multiply the factors that are f16.")
	} else if s.Blocked() {
		say(true, "A workgroup of %s computes a block of %d × %d results of the product.", lanes, b.Extent(0), b.Extent(1))
		say(true, "It copies %d steps of the sum from each factor to workgroup memory at a time, and multiplies from there.", b.Depth)
		say(!b.Cooperative(), "Each invocation keeps %d × %d sums in registers.", b.Fragments[0]*b.Fragment(0), b.Fragments[1]*b.Fragment(1))
		say(b.Cooperative(), "Each subgroup keeps %d × %d cooperative matrices of %d × %d sums.", b.Fragments[0], b.Fragments[1], b.Fragment(0), b.Fragment(1))
		say(b.Double, "The next part of the factors is loaded while this one is multiplied.")
	} else {
		var across, tiled, unrolled []string
		for i, n := range s.Tile[:min(len(s.Tile), len(loops))] {
			if slices.Contains(s.Across, i) {
				across = append(across, name(i))
			}
			if part := fmt.Sprintf("%d points of %s", n, name(i)); n > 1 && loops[i].reduces {
				unrolled = append(unrolled, part)
			} else if n > 1 {
				tiled = append(tiled, part)
			}
		}
		rows := len(across) == 1 && loops[s.Across[0]].reduces
		say(len(across) == 0, "A workgroup has %s.", lanes)
		say(len(across) > 0 && !rows, "A workgroup has %s, spread over %s, each with results of its own.", lanes, strings.Join(across, " and "))
		say(rows, "A workgroup's %s share each row of %s: they take %s each in turn, and then combine what they have found.",
			lanes, strings.Join(across, ""), count(int(s.Run), "element"))
		say(len(tiled) > 0, "An invocation takes a tile of %s at once, in straight code.", strings.Join(tiled, " by "))
		say(len(unrolled) > 0, "Each trip of its reduction covers %s.", strings.Join(unrolled, " by "))
		say(s.Steps > 1, "It takes up to %d tiles along %s one after another, and keeps what they have in common.", s.Steps, name(s.Serial))
		say(s.Share >= 0 && rows, "Each invocation finishes a part of the results along %s.", name(s.Share))
		say(s.Share >= 0 && !rows, "Each loads a part of what all need along %s, and hands it round by subgroup shuffles.", name(s.Share))
		say(s.Interleave && slices.ContainsFunc(loops, func(l loop) bool { return l.reduces }), "The sums of a tile advance together.")
		say(s.OnePass, "It finds the maximum and the sum in one pass, rescaling the sum as the maximum rises.")
		say(s.Align, "Each row's tiles start at an aligned address, so that stores are wide at any length.")
		say(s.Texel, "Inputs are read through texel buffers where they fit one.")
	}
	say(s.Parts > 1, "A long row is cut into %d parts, each for a workgroup, and a second launch merges their sums.", s.Parts)
	say(s.Pack, "Constant weights were rearranged so that the elements of a tile lie together.")
	return sentences
}
