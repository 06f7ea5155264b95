package schedule

import (
	"encoding/json"
	"errors"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Attach gives a schedule to each kernel under root that has none. tuned has the text of a schedule for
// some signatures; one that does not suit the target is passed over.
func Attach(root *ir.Op, t *target.Target, tuned map[string]string) {
	chosen := map[string]*Schedule{}
	for _, k := range kernel.All(root, view.NewCache()) {
		op := k.Op
		if op.Attr(kernel.ScheduleAttr) != nil {
			continue
		}
		key := k.Signature()
		if s, err := Parse(tuned[key], k, t); err == nil {
			chosen[key] = s
		} else if chosen[key] == nil || chosen[key].Check(k, t) != nil {
			chosen[key] = Choose(k, t)
		}
		op.SetAttr(kernel.ScheduleAttr, ir.StringAttr(chosen[key].String()))
	}
}

// Parse reads the text of a schedule, and checks that it can be applied to k.
func Parse(text string, k *kernel.Kernel, t *target.Target) (*Schedule, error) {
	s := &Schedule{}
	if text == "" {
		return nil, errors.New("it is empty")
	}
	if err := json.Unmarshal([]byte(text), s); err != nil {
		return nil, err
	}
	return s, s.Check(k, t)
}

func (s *Schedule) String() string {
	text, _ := json.Marshal(s) // plain data cannot fail
	return string(text)
}

// Attached returns the schedule of k, or nil if it has none.
func Attached(k *kernel.Kernel, t *target.Target) (*Schedule, error) {
	op := k.Op
	if op.Attr(kernel.ScheduleAttr) == nil {
		return nil, nil
	}
	s, err := Parse(op.StringAttr(kernel.ScheduleAttr), k, t)
	if err != nil {
		return nil, op.Errorf("has a bad %s: %v", kernel.ScheduleAttr, err)
	}
	return s, nil
}
