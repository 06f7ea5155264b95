package shader

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// dtype returns the type of the scalars that a type starts with.
func (m *module) dtype(t *spvbin.Inst) array.DType {
	dtype, err := array.ParseDType(m.typeName(m.firstScalar(t), 0))
	if err != nil {
		return array.U8
	}
	return dtype
}

// parseValues reads scalars separated by commas.
func parseValues(dtype array.DType, text string) (*array.Array, error) {
	return array.Parse(fmt.Sprintf("%dx%v=%s", strings.Count(text, ",")+1, dtype, text), 0)
}

// specialize returns the shader as it is with other values for specialization constants.
func (s *Shader) specialize(values map[string]string) (*Shader, error) {
	bits := map[int]uint64{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := slices.IndexFunc(s.SpecConstants, func(c SpecConstant) bool { return c.Name == key || strconv.Itoa(c.ID) == key })
		if at < 0 {
			return nil, fmt.Errorf("the shader has no specialization constant %q", key)
		}
		c := s.SpecConstants[at]
		a, err := parseValues(s.module.dtype(s.module.Def(c.inst.Type)), values[key])
		if err == nil && a.Shape[0] != 1 {
			err = errors.New("it takes one value")
		}
		if err != nil {
			return nil, fmt.Errorf("specialization constant %s: %w", key, err)
		}
		bits[c.ID] = a.Bits(0)
	}
	return describe(newModule(s.module.Module, bits))
}

// pushBlock returns the push constants that the entry point uses, or nil.
func (s *Shader) pushBlock(used *usage) (block *Block, err error) {
	for i := range s.PushConstants {
		switch b := &s.PushConstants[i]; {
		case !used.variables[b.variable]:
		case block != nil:
			return nil, b.variable.Errorf("an entry point can use only one block of push constants")
		case b.Size > int64(used.target.MaxPushConstantBytes):
			return nil, b.variable.Errorf("the push constants take %d bytes, and %s allows %d", b.Size, used.target.Name, used.target.MaxPushConstantBytes)
		default:
			block = b
		}
	}
	return block, nil
}

// setting is a value for a part of a block.
type setting struct {
	name, path string
	value      any
}

// settings has those of each block.
type settings map[*Block][]setting

// settings finds the block that each of a launch's values belongs to.
func (k *kernel) settings(launch *Launch) (settings, error) {
	found := settings{}
	for _, name := range slices.Sorted(maps.Keys(launch.Push)) {
		block := k.push
		if block == nil && len(k.PushConstants) == 1 {
			block = &k.PushConstants[0] // declared and never read, as when a line is commented out
		}
		path, ok := k.pathIn(block, name)
		if !ok {
			return nil, fmt.Errorf("the shader uses no push constant %q%s", name, k.memberList([]*Block{block}))
		}
		found[block] = append(found[block], setting{"push constant " + name, path, launch.Push[name]})
	}
	blocks := k.blocks()
	for _, name := range slices.Sorted(maps.Keys(launch.Values)) {
		var owners []string
		for _, block := range blocks {
			if path, ok := k.pathIn(block, name); ok {
				owners = append(owners, k.blockName(block)+"."+path)
				found[block] = append(found[block], setting{name, path, launch.Values[name]})
			}
		}
		switch {
		case len(owners) == 0:
			return nil, fmt.Errorf("the shader has no member %q%s", name, k.memberList(blocks))
		case len(owners) > 1:
			return nil, fmt.Errorf("several blocks have a member %q; say which, as in %s", name, strings.Join(owners, " or "))
		}
	}
	return found, nil
}

// blocks lists those whose members can be set.
func (k *kernel) blocks() (blocks []*Block) {
	if k.push != nil {
		blocks = append(blocks, k.push)
	} else if len(k.PushConstants) == 1 {
		blocks = append(blocks, &k.PushConstants[0])
	}
	for _, aliases := range k.slots {
		if len(aliases[0].Members) > 0 {
			blocks = append(blocks, &aliases[0].Block)
		}
	}
	return blocks
}

// blockNames lists what a block may be called: as its variable, as its type, or by its set and binding.
func (m *module) blockNames(b *Block) []string {
	names := []string{strings.TrimSuffix(b.Name, b.suffix), m.names[whole(b.data.Result)], "push"}
	if binding, ok := m.decoration(b.variable.Result, spec.DecorationBinding); ok {
		set, _ := m.decoration(b.variable.Result, spec.DecorationDescriptorSet)
		names[2] = fmt.Sprintf("%d:%d", set, binding)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	for i := range names {
		names[i] += b.suffix
	}
	return names
}

func (k *kernel) blockName(b *Block) string { return k.module.blockNames(b)[0] }

// pathIn returns the path to a part of a block, without the block's own name if name starts with that.
func (k *kernel) pathIn(b *Block, name string) (string, bool) {
	if b == nil {
		return "", false
	}
	root := k.module.root(b, huge)
	if _, ok := root.find(name); ok {
		return name, true
	}
	for _, prefix := range k.module.blockNames(b) {
		path, ok := strings.CutPrefix(name, prefix+".")
		if root.wraps() && (name == prefix || strings.HasPrefix(name, prefix+"[")) { // the variable is the member
			path, ok = "0"+name[len(prefix):], true
		}
		if _, found := root.find(path); ok && found {
			return path, true
		}
	}
	return "", false
}

func (k *kernel) memberList(blocks []*Block) string {
	var list []string
	for _, b := range blocks {
		if b != nil {
			list = append(list, fmt.Sprintf("%s has %.300s", k.blockName(b), k.module.root(b, 0).unwrapped().childNames()))
		}
	}
	return strings.TrimSuffix("; "+strings.Join(list, "; "), "; ")
}

// fill writes settings to the bytes of a block. Unless those are complete already, it is an error to leave a scalar out.
func (m *module) fill(data []byte, b *Block, list []setting, complete bool, noun string) error {
	root, given := m.root(b, int64(len(data))), map[int64]bool{}
	// A whole goes before its parts, whichever way each is spelled.
	size := func(s setting) int64 {
		p, _ := m.root(b, huge).find(s.path)
		return m.size(p.t)
	}
	slices.SortStableFunc(list, func(a, b setting) int { return cmp.Compare(size(b), size(a)) })
	for _, s := range list {
		p, ok := root.find(s.path)
		if !ok {
			return fmt.Errorf("%s: it lies past the end of its buffer of %d bytes", s.name, len(data))
		}
		if err := p.set(data, s.value, given); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if complete {
		return nil
	}
	for scalar := range root.scalars() {
		if !given[scalar.offset] {
			path, p := root.pathTo(scalar)
			return fmt.Errorf("the %s %s, of type %s, needs a value", noun, path, p.typeName())
		}
	}
	return nil
}

// set writes a value to the scalars of p, and notes their offsets.
func (p part) set(data []byte, value any, given map[int64]bool) error {
	texts, err := spell(nil, reflect.ValueOf(value), 0)
	if err != nil {
		return err
	}
	scalars := slices.Collect(p.scalars())
	if len(scalars) != len(texts) {
		return fmt.Errorf("it takes %d values, not %d", len(scalars), len(texts))
	}
	for i, scalar := range scalars {
		a, err := scalar.parse(texts[i])
		if err != nil {
			return err
		}
		copy(data[min(scalar.offset, int64(len(data))):], a.Data)
		given[scalar.offset] = true
	}
	return nil
}

// Address returns the device address at which a shader finds input i, on every device.
func Address(i int) uint64 { return uint64(i+1) << 32 }

// parse reads a value for a scalar.
func (p part) parse(text string) (*array.Array, error) {
	dtype := p.dtype()
	if rest, ok := strings.CutPrefix(text, "&"); ok {
		input, offset, _ := strings.Cut(rest, "+")
		i, err := strconv.ParseUint(input, 10, 16)
		bytes, offsetErr := strconv.ParseUint(cmp.Or(offset, "0"), 10, 32)
		if err != nil || offsetErr != nil || dtype != array.U64 && dtype != array.I64 {
			return nil, fmt.Errorf("%q does not suit %s: a pointer or a 64-bit integer takes &INPUT or &INPUT+BYTES, as in &0+16", text, p.typeName())
		}
		return array.FromBits(dtype, Address(int(i))+bytes), nil
	}
	// A Boolean in a block is an integer.
	text = cmp.Or(map[string]string{"true": "1", "false": "0"}[strings.ToLower(text)], text)
	a, err := parseValues(dtype, text)
	if err == nil && dtype.IsSigned() && a.Int(0) < 0 && !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "0x") {
		return nil, fmt.Errorf("%s does not fit %s", text, p.typeName())
	}
	return a, err
}

// spell appends the scalars in a Go value as text.
func spell(texts []string, v reflect.Value, depth int) (_ []string, err error) {
	switch {
	case !v.IsValid() || depth > 64:
		return nil, errors.New("the value is nil, or holds itself")
	case v.Type() == reflect.TypeFor[float16.Float16]():
		return spell(texts, reflect.ValueOf(float16.Frombits(uint16(v.Uint())).Float32()), depth)
	case v.Type() == reflect.TypeFor[array.BFloat16]():
		return spell(texts, reflect.ValueOf(array.BFloat16(v.Uint()).Float32()), depth)
	case v.CanInt():
		return append(texts, strconv.FormatInt(v.Int(), 10)), nil
	case v.CanUint():
		return append(texts, strconv.FormatUint(v.Uint(), 10)), nil
	case v.CanFloat():
		return append(texts, strconv.FormatFloat(v.Float(), 'g', 17, 64)), nil
	}
	switch v.Kind() {
	case reflect.Bool:
		return append(texts, strconv.FormatBool(v.Bool())), nil
	case reflect.String:
		return append(texts, strings.FieldsFunc(v.String(), func(r rune) bool { return strings.ContainsRune(",[]()", r) || unicode.IsSpace(r) })...), nil
	case reflect.Interface:
		return spell(texts, v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && err == nil; i++ {
			texts, err = spell(texts, v.Index(i), depth+1)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if v.Type().Field(i).Name != "_" {
				texts, err = spell(texts, v.Field(i), depth+1)
			}
		}
	default:
		err = fmt.Errorf("a %v is not a number, nor a slice, array or struct of numbers", v.Type())
	}
	return texts, err
}

// pushWords lays out the push constants.
func (k *kernel) pushWords(list settings, zeros bool) ([]uint32, error) {
	if k.push == nil {
		return nil, nil
	}
	words := make([]uint32, (k.push.Size+3)/4)
	return words, k.module.fill(array.Of(words).Data, k.push, list[k.push], zeros, "push constant")
}
