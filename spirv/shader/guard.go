package shader

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// findUnchecked notes the access chains whose indices the driver would follow out of their variable.
func (r *rewriter) findUnchecked() error {
	r.unchecked = map[*spvbin.Inst][]int64{}
	for _, in := range r.insts {
		if err := r.checkDescriptorIndex(in); err != nil {
			return err
		}
		if r.target.Sanitized {
			continue
		}
		for _, use := range memoryUses(in) {
			if pointer := in.Args[use.arg]; r.mayVary(r.typeOf(pointer)) && r.mayBeNull(pointer) {
				return in.Errorf("its pointer may be null or unset, which can crash a driver; only the sanitizer runs this")
			}
		}
		if isChain(in) && isLogical(r.Def(in.Type)) && !isBuffer(r.Def(in.Type)) {
			r.unchecked[in] = nil
		}
		if in.Grammar.Class == "Atomic" && !r.target.RobustAtomics && isBuffer(r.typeOf(in.Args[0])) {
			root, chains := r.origin(in.Args[0])
			if root.Op != spec.OpVariable {
				return in.Errorf("its buffer is a parameter, so it cannot be kept in bounds on %s", r.target.Name)
			}
			for _, chain := range chains {
				r.unchecked[chain] = r.finalLengths(root)
			}
		}
	}
	return nil
}

// arrayOf returns the resource whose elements an access chain chooses among, or nil.
func (r *rewriter) arrayOf(chain *spvbin.Inst) *resource {
	if !isChain(chain) || len(indices(chain)) == 0 {
		return nil
	}
	base := r.Def(chain.Args[0])
	if res := r.resourceOf[base]; res != nil && isArray(r.Pointee(base.Type)) {
		return res
	}
	return nil
}

func isArray(t *spvbin.Inst) bool { return t.Op == spec.OpTypeArray || t.Op == spec.OpTypeRuntimeArray }

var indexingCapabilities = map[string]string{
	storageBuffer: "StorageBuffer", uniformBuffer: "StorageBuffer", storageTexels: "StorageTexelBuffer", uniformTexels: "UniformTexelBuffer",
	storageImage: "StorageImage", sampledImage: "SampledImage", combinedImage: "SampledImage", sampler: "SampledImage",
}

// checkDescriptorIndex checks a choice among descriptors. Compilers do not declare the capability that one at run time needs.
func (r *rewriter) checkDescriptorIndex(in *spvbin.Inst) error {
	res := r.arrayOf(in)
	for id := range in.IDs() {
		if def := r.Def(id); res == nil && r.resourceOf[def] != nil && isArray(r.Pointee(def.Type)) {
			return in.Errorf("spvgen runs only shaders that index an array of descriptors where they name it")
		}
	}
	if res == nil {
		return nil
	}
	name := indexingCapabilities[res.aliases[0].Kind] + "ArrayDynamicIndexing"
	if _, known := r.values[indices(in)[0]]; !known && !r.need(name) {
		return in.Errorf("its index is not a constant, and the capability %s is not available on %s", name, r.target.Name)
	}
	return nil
}

// finalLengths returns the length that its input gives to the array at the end of each element of a buffer, or 0.
func (r *rewriter) finalLengths(variable *spvbin.Inst) (lengths []int64) {
	t, res := r.Pointee(variable.Type), r.resourceOf[variable]
	elements := int64(1)
	if isArray(t) {
		elements, t = cmp.Or(r.length(t), int64(res.count)), r.Def(t.Args[0])
	}
	members := r.block(variable, t).Members
	last := members[len(members)-1]
	for _, bytes := range r.bytes[res.first:][:elements] {
		lengths = append(lengths, max(bytes-last.Offset, 0)/max(last.Stride, 1))
	}
	return lengths
}

// within returns an index that is at most last, and is the given one if that is.
func (r *rewriter) within(index uint32, last uint64) uint32 {
	last = min(last, 1<<(r.width(index)-1)-1) // an index is signed
	t := r.Def(index).Type
	if value, known := r.values[index]; known && value <= last {
		return index
	} else if known {
		return r.constant(t, r.width(index), last)
	}
	return r.atMost(index, r.constant(t, r.width(index), last))
}

func (r *rewriter) atMost(index, limit uint32) uint32 {
	t := r.Def(index).Type
	clamped := r.value(spec.OpSelect, t, r.value(spec.OpULessThan, r.scalarType(spec.OpTypeBool), index, limit), index, limit)
	r.varyAs(clamped, index)
	return clamped
}

// guardChain emits an access chain with each index that may lead astray replaced by one that does not.
func (r *rewriter) guardChain(chain *spvbin.Inst) (err error) {
	args := slices.Clone(chain.Args)
	finalLengths, all := r.unchecked[chain]
	if chain.Op == spec.OpPtrAccessChain && all {
		if args[1], err = r.guardStep(chain); err != nil {
			return err
		}
	}
	t, res := r.Pointee(r.Def(args[0]).Type), r.arrayOf(chain)
	for i := len(args) - len(indices(chain)); i < len(args); i++ {
		length, part := int64(0), t.Args[0]
		switch {
		case t.Op == spec.OpTypeStruct:
			length, part = int64(len(t.Args)), t.Args[r.values[args[i]]]
		case t.Op == spec.OpTypeArray:
			length = r.length(t)
		case t.Op == spec.OpTypeVector, t.Op == spec.OpTypeMatrix:
			length = int64(t.Args[1])
		case res != nil:
			length = int64(res.count)
		case len(finalLengths) > 0:
			lasts := make([]int64, len(finalLengths))
			for element, n := range finalLengths {
				lasts[element] = min(max(n-1, 0), 1<<(r.width(args[i])-1)-1)
			}
			args[i] = r.atMost(args[i], r.byElement(chain.Result, r.Def(args[i]).Type, lasts))
			t = r.Def(part)
			continue
		}
		if all || res != nil && !r.target.Sanitized {
			args[i] = r.within(args[i], uint64(max(length-1, 0)))
		}
		t, res = r.Def(part), nil
	}
	r.guarded[chain] = args
	r.emit(chain.Op, append([]uint32{chain.Type, chain.Result}, args...)...)
	return nil
}

// position is where a pointer stands in the array that it can step through.
type position struct {
	length int64
	// chain is the access chain whose last index it is, unless it is a constant.
	chain *spvbin.Inst
	index int64
}

// positionOf returns false unless a pointer to workgroup memory has the same position whichever way it came.
func (r *rewriter) positionOf(pointer uint32, depth int) (found position, ok bool) {
	for _, in := range r.trace(pointer, func(*spvbin.Inst) []uint32 { return nil }) {
		p, known := position{length: 1}, true
		switch {
		case len(r.alternatives(in)) > 0:
			continue
		case !isChain(in):
		case len(indices(in)) > 0:
			p = r.lastIndex(in)
			known = p.chain == nil || in.Result == pointer
		case depth == 0:
			known = false
		default:
			if p, known = r.positionOf(in.Args[0], depth-1); in.Op == spec.OpPtrAccessChain {
				step, isConstant := r.values[in.Args[1]]
				p.index += signed(step, r.width(in.Args[1]))
				known = known && isConstant && p.chain == nil && p.index >= 0 && p.index < p.length
			}
		}
		if !known || ok && p != found {
			return found, false
		}
		found, ok = p, true
	}
	return found, ok
}

func (r *rewriter) lastIndex(chain *spvbin.Inst) (p position) {
	t := r.Pointee(r.Def(chain.Args[0]).Type)
	for _, index := range indices(chain) {
		value, known := r.values[index]
		if t.Op == spec.OpTypeStruct {
			p, t = position{length: 1}, r.Def(t.Args[value])
			continue
		}
		if p = (position{length: int64(t.Args[1]), chain: chain}); t.Op == spec.OpTypeArray {
			p.length = r.length(t)
		}
		if known {
			p.chain, p.index = nil, int64(min(value, uint64(p.length-1)))
		}
		t = r.Def(t.Args[0])
	}
	return p
}

// guardStep returns the number of elements that a pointer to workgroup memory moves by, or 0 if it would leave its array.
func (r *rewriter) guardStep(chain *spvbin.Inst) (uint32, error) {
	step := chain.Args[1]
	if value, known := r.values[step]; known && value == 0 {
		return step, nil
	}
	const maxDepth = 4
	t, width := r.Def(step).Type, r.width(step)
	p, ok := r.positionOf(chain.Args[0], maxDepth)
	from := r.constant(t, width, uint64(p.index))
	if ok && p.chain != nil {
		ok = r.guarded[p.chain] != nil && r.width(p.chain.Args[len(p.chain.Args)-1]) == width
	}
	if !ok || width < 32 {
		return 0, chain.Errorf("spvgen cannot tell where its pointer is in workgroup memory, to keep it in bounds; only the sanitizer runs this")
	}
	if args := r.guarded[p.chain]; args != nil {
		from = args[len(args)-1]
	}
	stays := r.value(spec.OpULessThan, r.scalarType(spec.OpTypeBool), r.value(spec.OpIAdd, t, from, step), r.constant(t, width, uint64(p.length)))
	return r.value(spec.OpSelect, t, stays, step, r.constant(t, width, 0)), nil
}

// arrayLength replaces the instruction by the length that the input has. The driver would count
// the padding of the range that it binds.
func (r *rewriter) arrayLength(in *spvbin.Inst) error {
	if isPhysical(r.typeOf(in.Args[0])) {
		return in.Errorf("memory that is reached by its address has no length")
	}
	var lengths []int64
	roots := r.roots(in.Args[0])
	for _, variable := range roots {
		if r.resourceOf[variable] != nil {
			lengths = append(lengths, r.finalLengths(variable)...)
		}
	}
	switch {
	case len(lengths) == 0 || r.mayBeNull(in.Args[0]):
		return in.Errorf("its pointer may lead into no buffer")
	case slices.Min(lengths) == slices.Max(lengths) || r.elementOf(in.Args[0]) != 0:
		r.emit(spec.OpCopyObject, in.Type, in.Result, r.byElement(in.Args[0], in.Type, lengths))
	case slices.ContainsFunc(roots, r.isPadded):
		return in.Errorf("takes the length of one of several buffers, which needs each to be a multiple of %d bytes", program.Padding)
	default:
		r.copy(in)
	}
	return nil
}

func (r *rewriter) isPadded(variable *spvbin.Inst) bool {
	res := r.resourceOf[variable]
	return slices.ContainsFunc(r.bytes[res.first:][:res.count], func(n int64) bool { return n == 0 || n%program.Padding != 0 })
}

// elementOf returns the index with which a pointer was taken from an array of descriptors in its own function, or 0.
func (r *rewriter) elementOf(pointer uint32) uint32 {
	if _, chains := r.origin(pointer); len(chains) > 0 && r.arrayOf(chains[len(chains)-1]) != nil {
		return indices(chains[len(chains)-1])[0]
	}
	return 0
}

// byElement returns the number for the element that a pointer leads into. That must be known unless all are equal.
func (r *rewriter) byElement(pointer, t uint32, numbers []int64) uint32 {
	last := numbers[len(numbers)-1]
	found := r.constant(t, r.Def(t).Args[0], uint64(last))
	for i, n := range numbers {
		if index := r.elementOf(pointer); n != last {
			chosen := r.value(spec.OpIEqual, r.scalarType(spec.OpTypeBool), index, r.constant(r.Def(index).Type, r.width(index), uint64(i)))
			found = r.value(spec.OpSelect, t, chosen, r.constant(t, r.Def(t).Args[0], uint64(n)), found)
		}
	}
	return found
}

// guardExchange emits a compare-and-exchange on a texel, which SwiftShader does not check as it does the other
// atomics. Outside the image it goes to the first texel, and exchanges that for itself.
func (r *rewriter) guardExchange(in *spvbin.Inst) error {
	pointer := r.Def(in.Args[0])
	image, at := pointer.Args[0], pointer.Args[1]
	var sizes [3][]int64
	for _, variable := range r.roots(image) {
		res := r.resourceOf[variable]
		for i := res.first; i < res.first+res.count; i++ {
			size := []int{int(r.bytes[i] / 4), 1, 1}
			if m := r.bindings[i].Image; m != nil {
				size = append(slices.Clone(m.Size[:res.aliases[0].Image.axes()]), m.Layers, 1)
			}
			for axis := range sizes {
				sizes[axis] = append(sizes[axis], int64(size[axis]))
			}
		}
	}
	varies := slices.ContainsFunc(sizes[:], func(list []int64) bool { return len(list) == 0 || slices.Min(list) != slices.Max(list) })
	if varies && r.elementOf(image) == 0 {
		return in.Errorf("its image is a parameter, so it cannot be kept in bounds on %s", r.target.Name)
	}
	t, boolean := r.typeOf(at), r.scalarType(spec.OpTypeBool)
	scalar, parts := r.firstScalar(t).Result, []uint32{at}
	if t.Op == spec.OpTypeVector {
		parts = make([]uint32, t.Args[1])
		for axis := range parts {
			parts[axis] = r.value(spec.OpCompositeExtract, scalar, at, uint32(axis))
		}
	}
	args := slices.Clone(in.Args)
	for axis, part := range parts {
		inside := r.value(spec.OpULessThan, boolean, part, r.byElement(image, scalar, sizes[axis]))
		parts[axis] = r.value(spec.OpSelect, scalar, inside, part, r.constant(scalar, 32, 0))
		args[4] = r.value(spec.OpSelect, in.Type, inside, args[4], args[5])
	}
	if at = parts[0]; len(parts) > 1 {
		at = r.value(spec.OpCompositeConstruct, t.Result, parts...)
	}
	args[0] = r.value(spec.OpImageTexelPointer, pointer.Type, image, at, pointer.Args[2])
	r.varyAs(args[0], pointer.Result)
	r.emit(in.Op, append([]uint32{in.Type, in.Result}, args...)...)
	return nil
}

// varyAs marks a new value as not uniform if the one that it replaces is.
func (r *rewriter) varyAs(id, replaced uint32) {
	if _, varies := r.decoration(replaced, spec.DecorationNonUniform); varies {
		r.annotate(spec.OpDecorate, id, uint32(spec.DecorationNonUniform))
	}
}
