package schedule

import (
	"encoding/json"

	"github.com/spvgen/spvgen/internal/kernel"
	"github.com/spvgen/spvgen/internal/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// attribute holds a kernel's schedule, as JSON, on its first op.
const attribute = "spvgen.schedule"

// Attach gives a schedule to each kernel under root that has none. It asks tuned first, which may be nil or return nil.
func Attach(root *ir.Op, t *target.Target, tuned func(*kernel.Kernel) *Schedule) {
	chosen := map[string]*Schedule{}
	for _, k := range kernel.All(root, view.NewCache()) {
		op := k.Stages[0].Op
		if op.Attr(attribute) != nil {
			continue
		}
		key := k.Signature()
		if chosen[key] == nil && tuned != nil {
			chosen[key] = tuned(k)
		}
		if chosen[key] == nil || chosen[key].Check(k, t) != nil {
			chosen[key] = Choose(k, t)
		}
		op.SetAttr(attribute, ir.StringAttr(chosen[key].String()))
	}
}

func (s *Schedule) String() string {
	text, _ := json.Marshal(s) // plain data cannot fail
	return string(text)
}

// Attached returns the schedule of k, or nil if it has none.
func Attached(k *kernel.Kernel, t *target.Target) (*Schedule, error) {
	op := k.Stages[0].Op
	if op.Attr(attribute) == nil {
		return nil, nil
	}
	s := &Schedule{}
	err := json.Unmarshal([]byte(op.StringAttr(attribute)), s)
	if err == nil {
		err = s.Check(k, t)
	}
	if err != nil {
		return nil, op.Errorf("has a bad %s: %v", attribute, err)
	}
	return s, nil
}
