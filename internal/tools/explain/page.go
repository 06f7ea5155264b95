package explain

import (
	_ "embed" // the style sheet and the script
	"path/filepath"
)

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

func (r *report) page() []byte {
	w := &writer{}
	w.printf(`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>%s · spvgen explain</title>
`, filepath.Base(r.name))
	w.WriteString("<style>\n" + style + "</style></head><body>\n")
	r.writeHeader(w)

	w.printf(`<main id="kernels-view"><section id="graph" tabindex="0">`)
	r.writeGraph(w)
	w.printf(`</section><section id="source">`)
	r.writeSource(w)
	w.printf(`</section><section id="detail">`)
	r.writeSteps(w)
	r.writeFlows(w)
	w.printf(`</section></main><main id="memory-view" hidden><article>`)
	r.host.writeMemory(w)
	w.printf(`</article></main><main id="passes-view" hidden><article>`)
	r.writePasses(w)
	w.printf("</article></main>\n")

	// The arrowheads of all diagrams.
	w.printf(`<svg width="0" height="0" aria-hidden="true">`)
	for _, class := range []string{"plain", "lit", "back", "merge", "continue"} {
		w.printf(`<marker id="to-%s" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto">`+
			`<path class="%s" d="M0 0 8 4 0 8z"/></marker>`, class, class)
	}
	w.WriteString("</svg><script>\n" + script + "</script></body></html>\n")
	return w.Bytes()
}

func (r *report) writeHeader(w *writer) {
	p := r.program
	w.printf(`<header><h1 title="%s">%s <span>@%s</span></h1><p>%s`, r.name, filepath.Base(r.name), p.Entry, p.Target.Name)
	if r.noOpt {
		w.printf(" · -O0")
	}
	w.printf(" · %s · %s · %s of SPIR-V</p>", count(len(p.Kernels), "kernel"), count(r.host.launches, "launch"), size(int64(4*len(p.SPIRV))))
	w.printf(`<nav><a href="#kernels">Kernels</a><a href="#memory">Memory</a><a href="#passes">Passes</a></nav></header>`)
}
