package rewrite

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/spvgen/spvgen/ir"
)

// Fingerprints tells equal functions. It may be used concurrently.
type Fingerprints struct {
	ids  sync.Map // a number for each definition, type and attribute
	last atomic.Int64
}

func (f *Fingerprints) id(x any) int {
	id, ok := f.ids.Load(x)
	if !ok {
		id, _ = f.ids.LoadOrStore(x, int(f.last.Add(1)))
	}
	return id.(int)
}

// Of returns a string that is the same for two isolated ops only if they differ in locations alone.
func (f *Fingerprints) Of(fn *ir.Op) string {
	var key []byte
	number := func(n int) { key = binary.AppendUvarint(key, uint64(n)) }
	thing := func(x any) {
		if dense, ok := x.(*ir.DenseAttr); ok {
			x = dense.String()
		}
		number(f.id(x))
	}
	values := map[*ir.Value]int{}
	define := func(list []*ir.Value) {
		number(len(list))
		for _, v := range list {
			values[v] = len(values)
			thing(v.Type())
		}
	}
	for op := range fn.Walk() {
		thing(op.Def)
		number(op.NumArgs())
		for i := range op.NumArgs() {
			number(values[op.Arg(i)])
		}
		number(len(op.Attrs()))
		for _, a := range op.Attrs() {
			thing(a.Name)
			thing(a.Value)
		}
		define(op.Results())
		for _, region := range op.Regions() {
			number(len(region.Blocks()))
			for _, block := range region.Blocks() {
				define(block.Args())
			}
		}
	}
	return string(key)
}
