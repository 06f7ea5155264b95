package shader

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Launch says how to run a compute shader.
type Launch struct {
	// Entry names the entry point. If empty it is main, or else the only compute entry point.
	Entry string
	// Grid is the number of workgroups on each axis. Zeros at its end are axes left out, and count as 1.
	Grid [3]int
	// Inputs has an array for each binding, in order of set and binding; its bytes are the buffer's.
	// Those that Bind or Values give are passed over, and in a module with several entry points, those that this
	// one does not use. If nothing is given, seeded random ones are made, with an element for each invocation.
	Inputs []*array.Array
	// Bind gives bindings by name, or as "SET:BINDING". For a Pipeline they may be buffers on its device.
	Bind map[string]driver.Value
	// Push gives push constants, by name or by position. A value is a number, or numbers
	// separated by commas for a vector, matrix or array.
	Push map[string]string
	// Values gives members of uniform blocks and push constants, by paths such as "scale", "params.scale" and
	// "lights[1].color". A value is a number or a bool; a slice, array or struct of them; or text as for Push.
	Values map[string]any
	// Spec overrides specialization constants, by name or by id.
	Spec map[string]string
	// Zeros fills every binding, member and push constant that is not given.
	Zeros bool
}

func (l *Launch) grid() [3]int {
	grid := l.Grid
	for axis := len(grid) - 1; axis >= 0 && grid[axis] == 0; axis-- {
		grid[axis] = 1
	}
	return grid
}

// dispatch is a launch that has been checked against a kernel, and completed.
type dispatch struct {
	grid   [3]int
	push   []uint32
	inputs []driver.Value // one for each slot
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

func (k *kernel) dispatch(launch *Launch) (d *dispatch, err error) {
	d = &dispatch{grid: launch.grid()}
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
		if d.inputs[i], err = k.input(i, d.inputs[i], launch, values[&aliases[0].Block]); err != nil {
			return nil, err
		}
	}
	d.push, err = k.pushWords(values, launch.Zeros)
	return d, err
}

// findSlot returns the position of the slot that has a name.
func (k *kernel) findSlot(name string) (int, error) {
	var found []int
	var all []string
	for i, aliases := range k.slots {
		if slices.ContainsFunc(aliases, func(b Binding) bool { return slices.Contains(k.module.blockNames(&b.Block), name) }) {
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
		if inputs[i] != nil {
			return nil, fmt.Errorf("%s is given twice", k.slots[i][0].label())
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
		open = slices.DeleteFunc(open, func(i int) bool { return k.isMadeOf(i, values[&k.slots[i][0].Block]) })
	}
	mayLack := launch.Zeros || len(launch.Inputs)+len(launch.Bind) == 0
	if len(launch.Inputs) > len(open) || len(launch.Inputs) < len(open) && !mayLack {
		labels := make([]string, len(open))
		for n, i := range open {
			labels[n] = k.slots[i][0].label()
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

// isMadeOf reports whether values for its members stand in for a slot's input.
func (k *kernel) isMadeOf(slot int, values []setting) bool {
	b := &k.slots[slot][0]
	return len(values) > 0 && k.module.Def(b.data.Args[len(b.data.Args)-1]).Op != spec.OpTypeRuntimeArray
}

// input returns what is bound at a slot: the given value or a new one, with its members set.
func (k *kernel) input(slot int, given driver.Value, launch *Launch, values []setting) (_ driver.Value, err error) {
	b, complete := &k.slots[slot][0], true
	if given == nil {
		complete = launch.Zeros || !k.isMadeOf(slot, values)
		if given, err = k.newInput(slot, launch, launch.Zeros || !complete); err != nil {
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
		if bindingKind(b.Kind) != program.StorageBuffer && (h.bytes == 0 || h.bytes%program.Padding != 0) {
			return fmt.Errorf("input %d has %d bytes, and the texel buffer at %s needs a multiple of %d", slot, h.bytes, b.label(), program.Padding)
		}
	}
	return nil
}

const (
	// maxMadeBytes bounds an input that the user did not ask for.
	maxMadeBytes = 1 << 28
	// An array of zeros has leastZeros elements, if they fit in leastZeroBytes, since an invocation often takes several.
	leastZeros     = 1024
	leastZeroBytes = 1 << 20
)

// newInput makes zeros or random data for a slot, with an element for each invocation.
func (k *kernel) newInput(slot int, launch *Launch, zeros bool) (*array.Array, error) {
	invocations := int64(1)
	for axis, n := range launch.grid() {
		invocations = product(product(invocations, int64(n)), int64(k.entry.WorkgroupSize[axis]))
	}
	elements := func(stride int64) int64 {
		if zeros {
			return product(max(invocations, min(leastZeros, leastZeroBytes/stride)), stride)
		}
		return product(invocations, stride)
	}
	dtype, size := array.F32, int64(0)
	for _, b := range slices.Backward(k.slots[slot]) {
		if bindingKind(b.Kind) != program.StorageBuffer {
			size = (elements(16) + program.Padding - 1) / program.Padding * program.Padding
			continue
		}
		last, own := k.module.Def(b.data.Args[len(b.data.Args)-1]), b.Size
		if last.Op == spec.OpTypeRuntimeArray {
			own += elements(b.Members[len(b.Members)-1].Stride)
		}
		dtype, size = k.module.dtype(last), max(size, own)
	}
	if size > maxMadeBytes {
		return nil, fmt.Errorf("%s would take %d bytes of made-up data; give the input", k.slots[slot][0].label(), size)
	}
	length := (int(size) + dtype.Size() - 1) / dtype.Size()
	if zeros {
		return array.New(dtype, length)
	}
	return array.Random(uint64(slot), dtype, length)
}
