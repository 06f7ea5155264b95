package shader

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/spirv/spec"
)

// dispatch is a launch that has been checked against a kernel, and completed.
type dispatch struct {
	grid   [3]int
	push   []uint32
	inputs []driver.Value // one for each slot, and then those that only have an address
	// records has the caller's structured array for each input that is a copy of one in the shader's layout.
	records map[int]*array.Array
}

func (d *dispatch) scalars() []int64 {
	scalars := []int64{int64(d.grid[0]), int64(d.grid[1]), int64(d.grid[2])}
	for _, word := range d.push {
		scalars = append(scalars, int64(word))
	}
	return scalars
}

// header is the type of an input, wherever that is.
type header struct {
	dtype array.DType
	shape []int
	bytes int64
}

func headerOf(v driver.Value) header {
	if a, ok := v.(*array.Array); ok {
		return header{a.DType, slices.Clone(a.Shape), int64(len(a.Data))}
	}
	b := v.(*driver.Buffer)
	size, _ := array.ByteSize(b.DType(), b.Shape()) // the buffer exists
	return header{b.DType(), b.Shape(), int64(size)}
}

func checkValue(v driver.Value) error {
	if a, ok := v.(*array.Array); ok && a != nil {
		return a.Check()
	}
	if b, ok := v.(*driver.Buffer); ok && b != nil {
		return nil
	}
	return fmt.Errorf("it is nil, or neither an *array.Array nor a *driver.Buffer")
}

// dispatch may convert an input that the shader writes only if the caller gets the inputs back.
func (k *kernel) dispatch(launch *Launch, returnsInputs bool) (d *dispatch, err error) {
	d = &dispatch{grid: launch.grid(), records: map[int]*array.Array{}}
	if slices.Min(d.grid[:]) < 0 {
		return nil, fmt.Errorf("the grid %v has a negative count", d.grid)
	}
	values, err := k.settings(launch)
	if err != nil {
		return nil, err
	}
	if d.inputs, err = k.given(launch, values); err != nil {
		return nil, err
	}
	for i, aliases := range k.slots {
		if a, ok := d.inputs[i].(*array.Array); ok && a.Record != nil {
			if d.inputs[i], err = k.module.arrange(&aliases[0], a); err != nil {
				return nil, err
			}
			if aliases[0].resource.written && d.inputs[i] != a {
				d.records[i] = a
			}
		} else if ok && aliases[0].Image != nil {
			if d.inputs[i], err = k.fromPicture(&aliases[0], a, returnsInputs); err != nil {
				return nil, err
			}
		}
		if d.inputs[i], err = k.input(i, d, launch.Zeros, values[&aliases[0].Block]); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(d.inputs, func(v driver.Value) bool { return k.module.hasAddresses() && headerOf(v).bytes >= int64(Address(0)) }); i >= 0 {
		return nil, fmt.Errorf("input %d has 4 GiB or more, which is too much for a shader with addresses", i)
	}
	d.push, err = k.pushWords(values, launch.Zeros)
	return d, err
}

// findSlot returns the position of the slot that has a name.
func (k *kernel) findSlot(name string) (int, error) {
	if number, ok := strings.CutPrefix(name, "&"); ok && k.module.hasAddresses() {
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < maxSlots {
			return i, nil
		}
	}
	var found []int
	var all []string
	for i, aliases := range k.slots {
		if k.isNamed(aliases, name) {
			found = append(found, i)
		}
		all = append(all, aliases[0].label())
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("the shader takes no binding %q, only: %s", name, strings.Join(all, "; "))
	case 1:
		return found[0], nil
	}
	b := k.slots[found[0]][0]
	return 0, fmt.Errorf("several bindings are named %q; give the set and the binding, as in %d:%d", name, b.Set, b.Binding)
}

// given returns the launch's input for each slot, or nil where one is to be made.
func (k *kernel) given(launch *Launch, values settings) ([]driver.Value, error) {
	inputs := make([]driver.Value, len(k.slots))
	for _, name := range slices.Sorted(maps.Keys(launch.Bind)) {
		i, err := k.findSlot(name)
		if err != nil {
			return nil, err
		}
		if inputs = append(inputs, make([]driver.Value, max(i+1-len(inputs), 0))...); inputs[i] != nil {
			return nil, fmt.Errorf("%s is given twice", k.label(i))
		}
		if err := checkValue(launch.Bind[name]); err != nil {
			return nil, fmt.Errorf("the input %s: %w", name, err)
		}
		inputs[i] = launch.Bind[name]
	}
	var open []int
	for i := range inputs {
		if inputs[i] == nil {
			open = append(open, i)
		}
	}
	if len(launch.Inputs) < len(open) {
		open = slices.DeleteFunc(open, func(i int) bool { return i < len(k.slots) && k.isMadeOf(i, values[&k.slots[i][0].Block]) })
	}
	for k.module.hasAddresses() && len(open) < min(len(launch.Inputs), maxSlots) {
		open, inputs = append(open, len(inputs)), append(inputs, nil)
	}
	// An index past a length that was guessed would choose the wrong input.
	if at := slices.IndexFunc(k.resources, func(r *resource) bool { return r.guessed && r.used }); at >= 0 && !launch.Zeros && len(launch.Inputs)+len(launch.Bind) > 0 {
		return nil, fmt.Errorf("%s is an array of descriptors without a length; give its count", k.resources[at].aliases[0].label())
	}
	mayLack := (launch.Zeros || len(launch.Inputs)+len(launch.Bind) == 0) && (len(open) == 0 || open[len(open)-1] < len(k.slots))
	if len(launch.Inputs) > len(open) || len(launch.Inputs) < len(open) && !mayLack {
		labels := make([]string, len(open))
		for n, i := range open {
			labels[n] = k.label(i)
		}
		if len(launch.Inputs) == 0 {
			return nil, fmt.Errorf("no input was given for %s", strings.Join(labels, "; "))
		}
		return nil, fmt.Errorf("%d inputs were given, and the shader takes %d: %s", len(launch.Inputs), len(open), strings.Join(labels, "; "))
	}
	for n, a := range launch.Inputs {
		if err := checkValue(a); err != nil {
			return nil, fmt.Errorf("input %d: %w", n, err)
		}
		inputs[open[n]] = a
	}
	return inputs, nil
}

func (k *kernel) label(input int) string {
	if input >= len(k.slots) {
		return fmt.Sprint("&", input)
	}
	return k.slots[input][0].label()
}

// isMadeOf reports whether values for its members stand in for a slot's input.
func (k *kernel) isMadeOf(slot int, values []setting) bool {
	b := &k.slots[slot][0]
	return len(values) > 0 && k.module.Def(b.data.Args[len(b.data.Args)-1]).Op != spec.OpTypeRuntimeArray
}

// input returns what is bound at a slot: the given value or a new one, with its members set.
func (k *kernel) input(slot int, d *dispatch, zeros bool, values []setting) (_ driver.Value, err error) {
	b, given, complete := &k.slots[slot][0], d.inputs[slot], true
	if given == nil {
		complete = zeros || !k.isMadeOf(slot, values)
		if given, err = k.newInput(slot, d, zeros || !complete); err != nil {
			return nil, err
		}
	}
	if err := k.checkInput(slot, headerOf(given)); err != nil || len(values) == 0 {
		return given, err
	}
	a, ok := given.(*array.Array)
	if !ok {
		return nil, fmt.Errorf("%s: %s is on the device, so its members cannot be set", values[0].name, b.label())
	}
	if b.Kind == uniformBuffer {
		a = a.Clone() // the shader writes nothing that the caller could miss
	}
	return a, k.module.fill(a.Data, &b.Block, values, complete, "member")
}

func (k *kernel) checkInput(slot int, h header) error {
	for _, b := range k.slots[slot] {
		if h.bytes < b.Size {
			return fmt.Errorf("input %d has %d bytes, and %s needs at least %d", slot, h.bytes, b.label(), b.Size)
		}
	}
	return nil
}
