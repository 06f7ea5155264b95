package explain

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
)

// writeFlows writes the text and the control flow of each kernel that the graph shows, once.
func (r *report) writeFlows(w *writer) {
	written := map[int]bool{}
	var kernels []int
	for _, s := range r.host.steps {
		if s.kernel >= 0 && !written[s.kernel] {
			written[s.kernel], kernels = true, append(kernels, s.kernel)
		}
	}
	room, textRoom := r.limits.allBlocks, r.limits.assemblyBytes
	for n, kernel := range kernels {
		name := r.program.Kernels[kernel].Name
		blocks := r.functions[name].Blocks
		// A kernel may take more than its share, but leaves the later ones half of theirs.
		reserved := (len(kernels) - n - 1) * (r.limits.allBlocks / len(kernels) / 2)
		shown := min(len(blocks), r.limits.blocks, room-reserved)
		room -= shown

		instructions := 0
		for _, b := range blocks {
			instructions += len(b.Insts)
		}
		w.printf(`<div id="flow-%d" hidden>`, kernel)
		textRoom -= r.writeAssembly(w, kernel, textRoom-(len(kernels)-n-1)*(r.limits.assemblyBytes/len(kernels)/2))
		w.printf(`<h3>SPIR-V control flow</h3><p class="hint">%s in %s</p>`, count(instructions, "instruction"), count(len(blocks), "block"))
		w.printf(`<p class="legend"><i></i>branch <i class="back"></i>back <i class="merge"></i>merge <i class="continue"></i>continue</p>`)
		w.cut(shown, len(blocks), "block")
		flowDiagram(blocks[:shown]).write(w, "Control flow of "+name)
		w.printf("</div>")
	}
}

func flowDiagram(blocks []*spvbin.Block) *diagram {
	d := &diagram{width: 236, height: 40, gap: 16}
	for _, b := range blocks {
		d.boxes = append(d.boxes, blockBox(b))
		for _, to := range b.Succs {
			class := "branch"
			if to.Index <= b.Index {
				class = "back"
			}
			d.edges = append(d.edges, blockEdge(b, to, class))
		}
		if c := b.Heads; c != nil {
			d.edges = append(d.edges, blockEdge(b, c.Merge, "merge"))
			if c.IsLoop() {
				d.edges = append(d.edges, blockEdge(b, c.Continue, "continue"))
			}
		}
	}
	return d
}

func blockEdge(from, to *spvbin.Block, class string) edge {
	return edge{
		from: from.Index, to: to.Index, class: class, right: class == "merge" || class == "continue",
		tip: fmt.Sprintf("%s: %%%d → %%%d", class, from.Label.Result, to.Label.Result),
	}
}

func blockBox(b *spvbin.Block) box {
	result := box{text: []string{fmt.Sprintf("%%%d", b.Label.Result), count(len(b.Insts), "instruction")}}
	if len(b.Phis) > 0 {
		result.text[1] += ", " + count(len(b.Phis), "phi")
	}
	if b.In != nil {
		result.depth = b.In.Depth
	}
	var roles []string
	if b.Closes != nil {
		roles = append(roles, "merge")
	}
	if b.Continues != nil {
		roles = append(roles, "continue")
	}
	switch {
	case b.Heads.IsLoop():
		result.class, roles = "loop", append(roles, "loop")
	case b.Heads != nil:
		roles = append(roles, "selection")
	case len(b.Succs) == 0:
		roles = append(roles, "exit")
	}
	result.tag = strings.Join(roles, ", ")
	return result
}
