package ops

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/onnx/internal/file"
)

// maxListed bounds the ops, and the nodes of each, that an error names.
const maxListed, maxListedNodes = 200, 5

// surveyor finds what a model needs before anything is built.
type surveyor struct {
	model *file.Model
	// missing has the nodes of each op that is not supported, and order the ops.
	missing map[string][]*file.Node
	order   []string
	// expanded has the extent of each function, or nil while it is being counted.
	expanded map[*file.Function]*extent
	err      error
}

// extent is the number of nodes that a graph expands to, and how deep they nest.
type extent struct{ nodes, depth int }

// survey lists every op that is not supported, and refuses functions that recur or expand too far.
func survey(path string, m *file.Model) error {
	s := surveyor{model: m, missing: map[string][]*file.Node{}, expanded: map[*file.Function]*extent{}}
	if s.graph(m.Graph, m.Opsets[""], 0); s.err != nil {
		return fmt.Errorf("%s: %w", path, s.err)
	}
	if len(s.order) == 0 {
		return nil
	}
	listed := s.order[:min(len(s.order), maxListed)]
	text := fmt.Sprintf("%s: %d op(s) are not supported: %s", path, len(s.order), strings.Join(listed, ", "))
	for _, name := range listed {
		nodes := s.missing[name]
		for _, n := range nodes[:min(len(nodes), maxListedNodes)] {
			text += "\n  " + n.Label()
		}
		if len(nodes) > maxListedNodes {
			text += fmt.Sprintf(", and %d more", len(nodes)-maxListedNodes)
		}
	}
	return errors.New(text)
}

func (s *surveyor) graph(g *file.Graph, opset, depth int) (total extent) {
	if opset > Opset {
		s.err = fmt.Errorf("opset %d is newer than the latest that is supported, %d", opset, Opset)
	}
	add := func(inner extent) { total = extent{total.nodes + inner.nodes, max(total.depth, inner.depth+1)} }
	for _, n := range g.Nodes {
		switch {
		case s.err != nil:
			return total
		case depth > file.MaxDepth:
			s.err = fmt.Errorf("graphs and calls are nested over the limit of %d", file.MaxDepth)
			return total
		}
		total.nodes++
		for _, a := range n.Attributes {
			if a.Graph != nil {
				add(s.graph(a.Graph, opset, depth+1))
			}
		}
		switch fn, name := s.model.Functions[n.Op], n.Op.String(); {
		case isKnown(n.Op) && n.Op.Domain == "" && opset < max(since[name], 1):
			s.miss(fmt.Sprintf("%s of opset %d", name, opset), n)
		case isKnown(n.Op):
		case fn != nil:
			add(s.function(n, fn, depth+1))
		default:
			s.miss(name, n)
		}
		if s.err == nil && (total.nodes > file.MaxNodes || total.depth > file.MaxDepth) {
			s.err = fmt.Errorf("functions expand over the limit of %d nodes, nested %d deep", file.MaxNodes, file.MaxDepth)
		}
	}
	return total
}

func (s *surveyor) miss(name string, n *file.Node) {
	if s.missing[name] == nil {
		s.order = append(s.order, name)
	}
	s.missing[name] = append(s.missing[name], n)
}

func (s *surveyor) function(call *file.Node, fn *file.Function, depth int) extent {
	switch known, seen := s.expanded[fn]; {
	case known != nil:
		return *known
	case seen:
		s.err = fmt.Errorf("%s: the function calls itself", call.Label())
		return extent{}
	}
	s.expanded[fn] = nil
	opset, ok := fn.Opsets[""]
	if !ok {
		opset = s.model.Opsets[""]
	}
	total := s.graph(&fn.Graph, opset, depth)
	for _, a := range fn.Defaults {
		if a.Graph != nil {
			s.err = fmt.Errorf("%s: a graph as the default of an attribute is not supported", call.Label())
		}
	}
	s.expanded[fn] = &total
	return total
}
