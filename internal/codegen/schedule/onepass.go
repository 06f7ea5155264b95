package schedule

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Online returns how the stages run in one pass, or nil if they do not. Those of a chain do if they can, unless a whole row fits in registers.
func (s *Schedule) Online(k *kernel.Kernel) *kernel.Online {
	if s.OnePass && !k.IsChain() && !s.InRegisters(k) {
		return k.Totals()
	}
	if k.Online() == nil || !s.Blocked() && s.InRegisters(k) && s.Share != k.Inner()[0] {
		return nil
	}
	return k.Online()
}

// State returns how many values an invocation carries through that pass.
func (s *Schedule) State(k *kernel.Kernel) (values int64) {
	for _, stage := range k.Stages {
		if stage.Reduces {
			values += int64(s.points(k, stage, k.Outer())) * int64(len(stage.Outputs))
		}
	}
	return values
}

// LongRow returns the length from which a row is worth the second launch that Parts takes.
func LongRow(t *target.Target) int64 {
	if t.CPU {
		return 2048
	}
	return 512
}

func (s *Schedule) checkParts(k *kernel.Kernel) error {
	const most = 256
	if s.Parts == 0 || s.Parts == 1 {
		return nil
	}
	if s.Parts < 0 || s.Parts > most || s.Online(k) == nil || !k.IsChain() || s.Steps > 1 || !k.StateFitsWords() {
		return errors.New("the rows cannot be cut into parts")
	}
	return nil
}

func (s *Schedule) checkLocal(k *kernel.Kernel) error {
	for loop, l := range k.Loops {
		if !l.Local {
			continue
		}
		if s.Tile[loop] != l.Size.C || slices.Contains(s.Across, loop) || s.Steps > 1 && s.Serial == loop {
			return errors.New("a local loop must be unrolled")
		}
		if loop == s.Share && (!s.Rows(k) || slices.ContainsFunc(k.Stages, func(stage *kernel.Stage) bool {
			sums := func(a *kernel.Access) bool { return a.Write && !a.Uses(loop) }
			return !k.Skips(stage, loop) && (stage.Inner && !stage.Reduces || slices.ContainsFunc(stage.Accesses(), sums))
		})) {
			return errors.New("the lanes can share a local loop only for its results")
		}
	}
	return nil
}

// InOneLaunch takes the parts out of the schedules under root.
func InOneLaunch(root *ir.Op, t *target.Target) error {
	for _, k := range kernel.All(root, view.NewCache()) {
		s, err := Attached(k, t)
		if err != nil {
			return err
		}
		if s != nil && s.Parts > 0 {
			s.Parts = 0
			k.Op.SetAttr(kernel.ScheduleAttr, ir.StringAttr(s.String()))
		}
	}
	return nil
}
