package shader

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/spirv/spec"
)

// arrange lays out a structured array as a buffer has it, since numpy packs fields that a shader aligns. The records
// are the elements of the block's last member, or else the one record is the block. Fields go to the members of their
// names, or else in order. Failing that the bytes stay as they are, if every number then meets one of its own type.
func (m *module) arrange(b *Binding, a *array.Array) (*array.Array, error) {
	a = a.AsSaved()
	root, record := m.root(&b.Block, huge).unwrapped(), a.Record
	if !root.isStruct() {
		return nil, fmt.Errorf("%s is not a buffer, so it takes no structured array", b.label())
	}
	var homes []home
	if last := root.child(root.count() - 1); last.isArray() && !last.isWords() && int64(record.Len()) <= last.count() {
		size := b.Size
		if last.t.Op == spec.OpTypeRuntimeArray {
			size += product(int64(record.Len()), last.stride())
		}
		if size <= array.MaxBytes && (size > b.Size || int64(record.Len()) == last.count() || record.Len() == 0) {
			homes = append(homes, home{last.child(0), last.stride(), size})
		}
	}
	if record.Len() == 1 {
		homes = append(homes, home{root, b.Size, b.Size})
	}
	var fault error
	for _, byName := range []bool{true, false} {
		for _, h := range homes {
			fields, err := h.place(record, byName)
			if err == nil {
				return a.Rearranged(int(h.size), fields)
			}
			fault = cmp.Or(fault, err)
		}
	}
	if err := m.root(&b.Block, int64(len(a.Data))).unwrapped().suits(record, homes); err != nil {
		return nil, fmt.Errorf("the records do not suit %s: %w", b.label(), cmp.Or(fault, err))
	}
	return a, nil
}

func (p part) isArray() bool { return isArray(p.t) }

// isWords reports whether p is a dense array of scalars, which a shader takes apart itself.
func (p part) isWords() bool {
	return p.isArray() && p.child(0).isScalar() && p.stride() == p.m.size(p.child(0).t)
}

// home is the part that the first record goes to, the distance to the next, and the size of the buffer.
type home struct {
	part
	stride, size int64
}

func isPadding(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(strings.ToLower(name), "pad")
}

func (h *home) place(record *array.Record, byName bool) ([]array.Field, error) {
	fields, given := slices.Clone(record.Fields), map[int64]bool{}
	fields = slices.DeleteFunc(fields, func(f array.Field) bool {
		_, isMember := h.find(f.Name())
		return isPadding(f.Path[len(f.Path)-1].Name) && !isMember && byName
	})
	positions := map[string][]string{} // the fields of each nested record
	for i := range fields {
		f := &fields[i]
		p, within := h.part, ""
		f.Strides = []int{int(h.stride)}
		for _, step := range f.Path {
			if !slices.Contains(positions[within], step.Name) {
				positions[within] = append(positions[within], step.Name)
			}
			at := p.position(step.Name)
			if inOrder := int64(slices.Index(positions[within], step.Name)); !byName && at < 0 {
				at = inOrder
			} else if !byName && at != inOrder {
				at = -1
			}
			// The only field of a record may be a whole element, such as a vector.
			if whole := within == "" && !p.isStruct() && len(fields) == 1; !whole {
				if !p.isStruct() && p.t.Op != spec.OpTypeVector || at < 0 || at >= p.count() {
					return nil, p.lacks(f)
				}
				p = p.child(at)
			}
			within += "." + step.Name
			member := p
			for _, n := range step.Shape {
				if p.t.Op == spec.OpTypeRuntimeArray {
					h.size = max(h.size, p.offset+product(int64(n), p.stride()))
				} else if p.isStruct() || p.count() != int64(n) {
					return nil, fmt.Errorf("the field %s has the shape %v, and its member is %s", f.Name(), step.Shape, member.typeName())
				}
				f.Strides, p = append(f.Strides, int(p.stride())), p.child(0)
			}
		}
		if err := p.takes(f); err != nil {
			return nil, err
		}
		f.Offset = int(p.offset)
		f.Offsets(1, func(offset int) { given[int64(offset)] = true })
	}
	if h.isScalar() && len(given) == 0 {
		return nil, errors.New("the records have only padding")
	}
	whole := h.part
	whole.bytes = h.size
	for scalar := range whole.scalars() {
		if !given[scalar.offset] && !isPadding(h.m.names[scalar.member]) {
			path, p := whole.pathTo(scalar)
			return nil, fmt.Errorf("no field gives the member %s, of type %s", path, p.typeName())
		}
	}
	return fields, nil
}

func (p part) lacks(f *array.Field) error {
	if !p.isStruct() {
		return fmt.Errorf("the field %s is not a part of %s", f.Name(), p.typeName())
	}
	return fmt.Errorf("the field %s is not a member of %s, which has %.300s", f.Name(), p.typeName(), p.childNames())
}

// takes returns an error unless p is a scalar of the type of a field's elements, apart from the sign.
func (p part) takes(f *array.Field) error {
	if !p.isScalar() {
		return fmt.Errorf("the field %s has the shape %v, and its member is %s", f.Name(), f.Shape(), p.typeName())
	}
	if dtype := p.dtype(); dtype.Size() != f.DType.Size() || dtype.IsFloat() != f.DType.IsFloat() {
		return fmt.Errorf("the field %s is %s, and its member needs %s", f.Name(), f.DType.NumpyName(), dtype.NumpyName())
	}
	return nil
}

// suits returns an error unless records can be the bytes of the block p as they are.
func (p part) suits(record *array.Record, homes []home) (err error) {
	if p.count() == 1 && p.child(0).isWords() {
		return nil
	}
	if last := p.child(p.count() - 1); record.Len() > 1 &&
		(!last.isArray() || int64(record.Size)%last.stride() != 0 || last.offset != 0) {
		return fmt.Errorf("the block is not an array of records of %d bytes", record.Size)
	}
	// Two records show the stride.
	records, scalars := min(record.Len(), 2), map[int64]part{}
	for scalar := range p.scalars() {
		if scalar.offset >= int64(records*record.Size) {
			break
		}
		scalars[scalar.offset] = scalar
	}
	for _, f := range record.Fields {
		for _, h := range homes {
			if member, ok := h.find(f.Name()); ok && member.offset != int64(f.Offset) {
				return fmt.Errorf("the field %s is at offset %d, and its member at %d", f.Name(), f.Offset, member.offset)
			}
		}
		f.Offsets(records, func(offset int) {
			if scalar, ok := scalars[int64(offset)]; ok && !isPadding(f.Name()) {
				err = cmp.Or(err, scalar.takes(&f))
			}
			delete(scalars, int64(offset))
		})
	}
	for _, offset := range slices.Sorted(maps.Keys(scalars)) {
		if scalar := scalars[offset]; !isPadding(p.m.names[scalar.member]) {
			return cmp.Or(err, fmt.Errorf("no field lies at offset %d, where the shader has a number", offset))
		}
	}
	return err
}
