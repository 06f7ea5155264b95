package target

import (
	"fmt"
	"reflect"
	"strings"
)

// CanRun returns an error unless the device t has every feature of compiledFor, and no fault that
// compiledFor lacks. Limits are left to the driver, which checks them against what a program uses.
func (t *Target) CanRun(compiledFor *Target) error {
	var reasons []string
	if missing := t.lacks(compiledFor.Features); len(missing) > 0 {
		reasons = append(reasons, "it lacks "+strings.Join(missing, ", "))
	}
	if want := compiledFor.SubgroupSize; want != 0 && want != t.SubgroupSize {
		reasons = append(reasons, fmt.Sprintf("its subgroup size is not %d", want))
	}
	if want := compiledFor.LoopBudget; t.LoopBudget != 0 && (want == 0 || want > t.LoopBudget) {
		reasons = append(reasons, fmt.Sprintf("it ends loops after %d iterations", t.LoopBudget))
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot run a program compiled for %s: %s; compile it for this device or for vulkan1.1",
		t.Name, compiledFor.Name, strings.Join(reasons, "; "))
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
	return names
}
