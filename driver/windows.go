package driver

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/program"
)

// A buffer over the binding range is bound as several windows, to a variant of the kernel that chooses among them.
// The compiler has done that for buffers of static shape. For the others it is done when a launch first needs it.

// splitLarge returns the kernel that can take accesses, which are padded, and the accesses for that.
// Each binding keeps its first window, and the others follow the last binding. unpadded gets their sizes.
func (e *Executable) splitLarge(kernel int, accesses []access, unpadded []int64) (int, []access, []int64, error) {
	t, k := e.device.target, e.kernels[kernel].Kernel
	size := t.MaxBindingBytes / bindingAlignment(t) * bindingAlignment(t)
	var owners []int // for each further window, the position of its binding
	var tooLarge error
	for i, b := range k.Bindings {
		whole := accesses[i]
		if b.Kind != program.StorageBuffer || whole.size <= t.MaxBindingBytes {
			continue
		}
		tooLarge = fmt.Errorf("binding %d: %w", b.Binding, within(t, "bytes in one buffer", whole.size, "maxStorageBufferRange", t.MaxBindingBytes))
		if b.Element > 0 || i+1 < len(k.Bindings) && k.Bindings[i+1].Element > 0 || addressTable(k) >= 0 {
			return 0, nil, nil, tooLarge
		}
		if size == 0 || whole.size/size > int64(t.MaxStorageBuffers) {
			return 0, nil, nil, fmt.Errorf("%w in each of %d bindings", tooLarge, t.MaxStorageBuffers)
		}
		for start := size; start < whole.size; start += size {
			accesses = append(accesses, access{span{whole.allocation, whole.offset + start, min(size, whole.size-start)}, whole.write})
			owners, unpadded = append(owners, i), append(unpadded, min(size, unpadded[i]-start))
		}
		accesses[i].size, unpadded[i] = size, size
	}
	if owners == nil {
		return kernel, accesses, unpadded, nil
	}
	variant, err := e.variant(kernel, owners, size)
	if err != nil {
		return 0, nil, nil, fmt.Errorf("%w; in parts, %w", tooLarge, err)
	}
	return variant, accesses, unpadded, nil
}

// variant returns the number of the kernel that has a further window of size bytes for each of owners.
func (e *Executable) variant(origin int, owners []int, size int64) (int, error) {
	if i := slices.IndexFunc(e.kernels, func(k *kernel) bool { return k.origin == origin && slices.Equal(k.owners, owners) }); i >= 0 {
		return i, nil
	}
	k := new(*e.kernels[origin].Kernel)
	unused := unusedBinding(k)
	further := map[int][]int{}
	k.Bindings = slices.Clone(k.Bindings)
	for i, owner := range owners {
		b := k.Bindings[owner]
		further[b.Binding] = append(further[b.Binding], unused+i)
		b.Binding = unused + i
		k.Bindings = append(k.Bindings, b)
	}
	if err := checkKernel(e.device.target, k); err != nil {
		return 0, err
	}
	module, err := patch.Split(e.kernels[origin].module, further, size)
	if err != nil {
		return 0, err
	}
	e.kernels = append(e.kernels, &kernel{Kernel: k, module: module, origin: origin, owners: owners})
	return len(e.kernels) - 1, nil
}

// unusedBinding returns the number after the last that a kernel has.
func unusedBinding(k *program.Kernel) int {
	last := 0
	if k.ParamBinding != nil {
		last = *k.ParamBinding
	}
	for _, b := range k.Bindings {
		last = max(last, b.Binding)
	}
	for _, s := range k.Samplers {
		last = max(last, s.Binding)
	}
	return last + 1
}
