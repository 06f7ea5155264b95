package shader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// maxSlots bounds the descriptors and the levels of images that a shader can have in all.
const maxSlots = 4096

// resource is a binding of the rewritten shader: variables of one type of descriptor that share a set and a binding.
// Each level of each of its elements is a slot, which takes an input, unless it is a sampler.
type resource struct {
	aliases       []Binding
	count, levels int
	first         int // its first slot
	// guessed is set if nothing says how long its array is.
	guessed bool

	used, written, compared, shifted bool
	// samplers has the setting of each element, and partners the samplers that an image is read through, or the other way round.
	samplers []program.Sampler
	partners []*resource
}

var bindingKinds = map[string]program.BindingKind{
	storageBuffer: program.StorageBuffer, uniformBuffer: program.StorageBuffer,
	storageTexels: program.StorageTexel, uniformTexels: program.UniformTexel,
	storageImage: program.StorageImage, sampledImage: program.SampledImage, combinedImage: program.CombinedImage,
}

// kind is empty for a sampler.
func (r *resource) kind() program.BindingKind { return bindingKinds[r.aliases[0].Kind] }

func (r *resource) suits(b *Binding) bool {
	first := &r.aliases[0]
	return first.Set == b.Set && first.Binding == b.Binding && r.kind() == bindingKinds[b.Kind] && (b.Image == nil || *b.Image == *first.Image)
}

// findResources gives the kernel its resources and its slots.
func (k *kernel) findResources(launch *Launch) error {
	u := k.used
	k.resourceOf = map[*spvbin.Inst]*resource{}
	for _, b := range k.Bindings {
		used := u.variables[b.variable]
		// An unused resource still takes its input, as the shader's source suggests.
		if !used && (len(k.EntryPoints) > 1 || b.Kind == "other" || u.checkUnused(b.variable) != nil) {
			continue
		}
		if b.Kind == "other" {
			return b.variable.Errorf("has a binding, but is not a resource")
		}
		at := slices.IndexFunc(k.resources, func(r *resource) bool { return r.suits(&b) })
		if at < 0 {
			at, k.resources = len(k.resources), append(k.resources, &resource{levels: 1})
		}
		r := k.resources[at]
		r.aliases, r.used, r.count = append(r.aliases, b), r.used || used, max(r.count, b.Count)
		if k.resourceOf[b.variable] = r; len(k.resourceOf) > maxSlots {
			return b.variable.Errorf("the shader has more than %d resources", maxSlots)
		}
	}
	k.noteUses()
	if err := k.setSizes(launch); err != nil {
		return err
	}
	for _, r := range k.resources {
		r.first = len(k.slots)
		for i := 0; i < r.count*r.levels && r.kind() != ""; i++ {
			k.slots = append(k.slots, r.part(i/r.levels, i%r.levels))
		}
	}
	if err := k.setFormats(launch.Formats); err != nil {
		return err
	}
	return k.setSamplers(launch.Samplers)
}

// checkUnused checks a variable without noting that the kernel needs what it does.
func (u *usage) checkUnused(variable *spvbin.Inst) error {
	defer func(needs []string) { u.needs = needs }(u.needs)
	defer delete(u.variables, variable)
	return u.useVariable(variable)
}

// part returns the aliases of one level of one element.
func (r *resource) part(element, level int) (aliases []Binding) {
	for _, b := range r.aliases {
		if b.Count != 0 && element >= b.Count {
			continue
		}
		if r.count > 1 || b.Count == 0 {
			b.suffix = fmt.Sprintf("[%d]", element)
		}
		if level > 0 {
			b.suffix += fmt.Sprint(".level", level)
		}
		if b.Name != "" {
			b.Name += b.suffix
		}
		b.Count, b.resource, b.element, b.level = 1, r, element, level
		aliases = append(aliases, b)
	}
	return aliases
}

func (k *kernel) resourcesOf(id uint32) (list []*resource) {
	for _, variable := range k.used.roots(id) {
		if r := k.resourceOf[variable]; r != nil {
			list = append(list, r)
		}
	}
	return list
}

// noteUses finds out what the shader does with each resource.
func (k *kernel) noteUses() {
	for _, in := range k.used.insts {
		var written []uint32
		for _, use := range memoryUses(in) {
			if t := k.module.typeOf(in.Args[use.arg]); use.writes && isPhysical(t) {
				k.writesAddressed = true
			} else if use.writes && (isBuffer(t) || hasClass(t, spec.StorageClassImage)) {
				written = append(written, in.Args[use.arg])
			}
		}
		switch a, _ := in.ImageAccess(); {
		case a.Texel != 0:
			written = append(written, a.Image)
		case a.Samples || a.Gathers:
			list := k.resourcesOf(a.Image)
			for _, r := range list {
				r.compared, r.shifted = r.compared || a.Dref != 0, r.shifted || a.Samples && a.Offset != 0
				for _, other := range list {
					if pairs := (r.kind() == "") != (other.kind() == "") || r == other && r.kind() == program.CombinedImage; pairs && !slices.Contains(r.partners, other) {
						r.partners = append(r.partners, other)
					}
				}
			}
		}
		for _, id := range written {
			for _, r := range k.resourcesOf(id) {
				r.written = true
			}
		}
	}
}

func (k *kernel) isNamed(aliases []Binding, name string) bool {
	return slices.ContainsFunc(aliases, func(b Binding) bool { return slices.Contains(k.module.blockNames(&b.Block), name) })
}

// eachNamed calls set for each key of a setting, with each element that the key names among the resources that it can apply to.
func eachNamed[T any](k *kernel, settings map[string]T, what string, applies func(*resource) bool, set func(r *resource, element int, value T) error) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) { // so an array comes before its elements
		found := false
		var all []string
		for _, r := range k.resources {
			if !applies(r) {
				continue
			}
			all = append(all, r.aliases[0].label())
			for element := range max(r.count, 1) {
				if !k.isNamed(r.aliases, name) && !k.isNamed(r.part(element, 0), name) {
					continue
				}
				found = true
				if err := set(r, element, settings[name]); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
		}
		if !found {
			return fmt.Errorf("the shader has no %s %q%s", what, name, strings.TrimSuffix(", only: "+strings.Join(all, "; "), ", only: "))
		}
	}
	return nil
}

// setSizes settles the length of each array of descriptors, and the levels of each image.
func (k *kernel) setSizes(launch *Launch) error {
	isOpen := func(r *resource) bool {
		return slices.ContainsFunc(r.aliases, func(b Binding) bool { return b.Count == 0 })
	}
	for _, r := range k.resources {
		if r.guessed = isOpen(r); r.guessed {
			r.count = max(r.count, 1)
		}
	}
	for _, in := range k.used.insts {
		if isChain(in) && len(indices(in)) > 0 {
			if r := k.resourceOf[k.module.Def(in.Args[0])]; r != nil && k.module.Pointee(k.module.Def(in.Args[0]).Type).Op == spec.OpTypeRuntimeArray {
				r.count = max(r.count, int(min(k.module.values[indices(in)[0]], maxSlots))+1)
			}
		}
	}
	if err := k.checkTotal(); err != nil {
		return err
	}
	counts := map[*resource]int{}
	err := eachNamed(k, launch.Counts, "array of descriptors without a length", isOpen, func(r *resource, _, n int) error {
		if counts[r] = n; n < r.count || n > maxSlots {
			return fmt.Errorf("its length must be from %d to %d", r.count, maxSlots)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for r, n := range counts {
		r.count, r.guessed = n, false
	}
	isSampled := func(r *resource) bool { return r.kind() == program.SampledImage || r.kind() == program.CombinedImage }
	err = eachNamed(k, launch.Levels, "sampled image", isSampled, func(r *resource, _, n int) error {
		const most = 32
		if r.levels = n; n < 1 || n > most {
			return fmt.Errorf("an image has from 1 to %d levels", most)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return k.checkTotal()
}

func (k *kernel) checkTotal() error {
	total := 0
	for _, r := range k.resources {
		if total += r.count * r.levels; total > maxSlots {
			return fmt.Errorf("with %s the shader has more than %d descriptors and levels", r.aliases[0].label(), maxSlots)
		}
	}
	return nil
}

// bindings describes the inputs to the driver. A resource's binding is the number of its first slot.
func (k *kernel) bindings(d *dispatch) ([]program.Binding, error) {
	list := make([]program.Binding, len(d.inputs))
	for i := range list {
		list[i] = program.Binding{Binding: i, Kind: program.Unbound, Read: true, Write: k.writesAddressed}
		if i >= len(k.slots) || !k.slots[i][0].resource.used {
			continue
		}
		b, r := &k.slots[i][0], k.slots[i][0].resource
		list[i].Binding, list[i].Kind, list[i].Element, list[i].Level = r.first, r.kind(), b.element, b.level
		list[i].Write = r.written || k.writesAddressed && !r.kind().IsImage()
		if b.Image == nil {
			continue
		}
		format, shape, err := k.texelsOf(b, headerOf(d.inputs[i]))
		if err == nil && b.level > 0 {
			err = checkLevel(&list[i-b.level], b.level, format, shape)
		}
		if err == nil {
			list[i].Filtered, err = k.used.checkSampling(r, b.element, format)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", b.label(), err)
		}
		list[i].Format, list[i].Image = format.Name, shape
	}
	return list, nil
}

func (b *Binding) label() string {
	return strings.TrimSuffix(fmt.Sprintf("set %d, binding %d (%s)", b.Set, b.Binding, cmp.Or(b.Name, b.suffix)), " ()")
}
