package target

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// CanRun returns an error unless the device t has every feature of compiledFor, and no fault that
// compiledFor lacks. Limits and the size of subgroups are left to the driver, which checks them against what a program uses.
func (t *Target) CanRun(compiledFor *Target) error {
	advice := "vulkan1.1"
	var reasons []string
	if t.API == APIOpenGL {
		advice = "opengl"
		if compiledFor.API != APIOpenGL {
			reasons = append(reasons, "that is a Vulkan target")
		}
	}
	if missing := t.lacks(compiledFor.Features); len(missing) > 0 {
		reasons = append(reasons, "it lacks "+strings.Join(missing, ", "))
	}
	// Wider subgroups would have more idle lanes, whose loops spend the budget too.
	if want := compiledFor.SubgroupSize; want != 0 && want < t.SubgroupSize && t.LoopBudget != 0 {
		reasons = append(reasons, fmt.Sprintf("its subgroup size is not %d", want))
	}
	if want := compiledFor.LoopBudget; t.LoopBudget != 0 && (want == 0 || want > t.LoopBudget) {
		reasons = append(reasons, fmt.Sprintf("it ends loops after %d iterations", t.LoopBudget))
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot run a program compiled for %s: %s; compile it for this device or for %s",
		t.Name, compiledFor.Name, strings.Join(reasons, "; "), advice)
}

// lacks names the features that are in want and not in f.
func (f Features) lacks(want Features) []string {
	var names []string
	have, wanted := reflect.ValueOf(f), reflect.ValueOf(want)
	for i := range have.NumField() {
		if have.Field(i).Kind() == reflect.Bool && wanted.Field(i).Bool() && !have.Field(i).Bool() {
			names = append(names, have.Type().Field(i).Tag.Get("json"))
		}
	}
	for _, shape := range want.Matrices {
		if !slices.Contains(f.Matrices, shape) {
			names = append(names, "the cooperative matrix "+shape.String())
		}
	}
	return names
}
