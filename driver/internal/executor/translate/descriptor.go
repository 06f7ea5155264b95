package translate

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// descriptor is an element of what a variable is bound to.
type descriptor struct {
	// all stands for the regions, of which each element has one for each level. bindings describes them.
	all      *code.Region
	regions  []*code.Region
	bindings []program.Binding
	samplers []program.Sampler
	count    int
	// element is 0 until an array is indexed.
	element code.Reg
}

func (d *descriptor) levels() int { return len(d.regions) / d.count }

// resource returns a pointer to a variable that has a binding.
func (t *translator) resource(name string, binding int, ty *typ) *pointer {
	d, k := &descriptor{all: t.newRegion(name, code.Buffer, code.Nowhere)}, t.Kernel
	isArray := ty.op == spec.OpTypeArray || ty.op == spec.OpTypeRuntimeArray
	t.spend(len(k.Bindings) / 64)
	for i, b := range k.Bindings {
		if b.Binding != binding || b.Kind == program.Unbound {
			continue
		}
		region := t.newRegion(name, code.Buffer, i)
		if isArray {
			region.Name += fmt.Sprintf("[%d]", b.Element)
		}
		d.regions, d.bindings, d.count = append(d.regions, region), append(d.bindings, b), b.Element+1
		if i > 0 && b.Level == 0 && b.Element > 0 && len(k.Levels(i)) != len(k.Levels(d.regions[0].Position)) {
			t.unsupported("an array of images with different numbers of levels")
		}
	}
	if k.ParamBinding != nil && *k.ParamBinding == binding {
		d.regions, d.count = []*code.Region{t.newRegion(name, code.Buffer, len(k.Bindings))}, 1
	}
	for _, s := range k.Samplers {
		if s.Binding == binding {
			d.count = max(d.count, s.Element+1)
			s.Binding, s.Element = 0, 0 // so that equal settings compare equal
			d.samplers = append(d.samplers, s)
		}
	}
	if d.count == 0 { // the variable of another entry point
		d.regions, d.count = []*code.Region{d.all}, 1
	}
	p := pointer{region: d.all, typ: ty, descriptor: d}
	if !isArray {
		p = t.chooseDescriptor(p, t.word(0), ty)
	}
	return &p
}

// chooseDescriptor takes an element of the type ty from an array of descriptors.
func (t *translator) chooseDescriptor(array pointer, index code.Reg, ty *typ) pointer {
	d := *array.descriptor
	if ty.op == spec.OpTypeStruct {
		p := t.among(d.all, d.regions, index)
		if p.typ = ty; t.Sanitize && p.Choice != nil {
			p.bounds = []bound{{index, d.count}}
		}
		return p
	}
	t.checkBelow(d.all, index, t.word(d.count), "elements")
	d.element = t.convert(spec.OpUConvert, t.gl(spec.GLUMin, index, t.intLike(index, d.count-1)), 32)
	return pointer{region: d.all, typ: ty, descriptor: &d}
}

// checkBelow has the sanitizer report an index that is not below the number of some things in a region.
func (t *translator) checkBelow(region *code.Region, index, length code.Reg, things string) {
	i, isKnown := t.known(index)
	if n, ok := t.known(length); t.Sanitize && (!isKnown || !ok || i >= n) {
		t.emit(code.Inst{Kind: code.Check, Args: []code.Reg{index, length}, Access: &code.Access{Region: region, Things: things}}, 0)
	}
}

// lookUp returns the entry of a table of n words, or its last for an index that is too large.
func (t *translator) lookUp(index code.Reg, n int, entry func(i int) int) code.Reg {
	t.spend(n / 16)
	table := make([]uint64, n)
	for i := range table {
		table[i] = uint64(entry(i))
	}
	if slices.Min(table) == slices.Max(table) {
		return t.constant(table[0], 32)
	}
	return t.apply(alu.Func(32, func(i, _, _ uint64) uint64 { return table[min(i, uint64(n-1))] }), index)
}

// eachKind translates f once for each kind of element that a descriptor may be, and chooses among the results.
// f gets a descriptor that is surely of the kind, an element that is so too, and whether it is the true one.
func eachKind[K comparable](t *translator, d *descriptor, kind func(element int) K, f func(d *descriptor, example int, isTrue code.Reg) []code.Reg) (result []code.Reg) {
	if n, ok := t.known(d.element); ok {
		return f(d, int(n), t.constant(1, 1))
	}
	seen := map[K]bool{}
	for example := range d.count {
		if seen[kind(example)] {
			continue
		}
		seen[kind(example)] = true
		isTrue := t.convert(spec.OpUConvert, t.lookUp(d.element, d.count, func(i int) int { return number(kind(i) == kind(example)) }), 32)
		isTrue = t.op(spec.OpINotEqual, isTrue, t.word(0))
		narrowed := *d
		narrowed.element = t.choose(isTrue, d.element, t.word(example))
		own, others := f(&narrowed, example, isTrue), result
		if result = own; others != nil {
			result = each(len(own), func(i int) code.Reg { return t.choose(isTrue, own[i], others[i]) })
		}
	}
	return result
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}
