package program

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/texel"
)

// Binding is a buffer of a kernel. The range that is bound is padded to a
// multiple of Padding bytes and is never empty. What the padding holds is undefined.
type Binding struct {
	// Set is the descriptor set, which is 0 unless the source asked for another.
	Set     int         `json:"set,omitempty"`
	Binding int         `json:"binding"`
	Kind    BindingKind `json:"kind"`
	Read    bool        `json:"read,omitempty"`
	Write   bool        `json:"write,omitempty"`

	// The elements of an array of descriptors follow each other in Bindings, as do the levels of an image.
	Element int `json:"element,omitempty"`
	Level   int `json:"level,omitempty"`
	// Format is that of an image or a texel buffer. A texel buffer without one is rgba32f, and includes its padding.
	Format string `json:"format,omitempty"`
	// Image is set for the kinds that are images, and Filtered if a linear sampler reads one.
	Image    *Image `json:"image,omitempty"`
	Filtered bool   `json:"filtered,omitempty"`
}

// Padding divides the size of every range that is bound to a kernel.
const Padding = 32

// BindingKind is the descriptor type of a binding.
type BindingKind string

// The kinds of bindings.
const (
	StorageBuffer BindingKind = "storage"
	UniformTexel  BindingKind = "uniform_texel"
	StorageTexel  BindingKind = "storage_texel"
	StorageImage  BindingKind = "storage_image"
	SampledImage  BindingKind = "sampled_image"
	// CombinedImage has the entry of Samplers with its binding and element.
	CombinedImage BindingKind = "combined_image"
	// Unbound has no descriptor, though it may be reached by its address.
	Unbound BindingKind = "unbound"
	// AddressTable is a storage buffer whose start is set before each launch. It has AddressEntryBytes
	// for each of the kernel's Bindings: the 64-bit device address, and the 64-bit size without padding, which is 0 for an image.
	AddressTable BindingKind = "address_table"
)

// AddressEntryBytes is the size of an entry of an AddressTable.
const AddressEntryBytes = 16

// IsImage reports whether a binding of the kind has an Image.
func (k BindingKind) IsImage() bool {
	return k == StorageImage || k == SampledImage || k == CombinedImage
}

// IsTexelBuffer reports whether the kind is one of the two of texel buffers.
func (k BindingKind) IsTexelBuffer() bool { return k == UniformTexel || k == StorageTexel }

// Image is the shape of one level of an image. Its buffer holds the texels densely: layers of slices of rows.
type Image struct {
	// Dim is 1d, 2d, 3d or cube.
	Dim     string `json:"dim"`
	Arrayed bool   `json:"arrayed,omitempty"`
	// Size is the width, the height and the depth. Each face of a cube counts among the Layers.
	Size   [3]int `json:"size"`
	Layers int    `json:"layers"`
}

// AtLevel returns the shape of a level of the image whose first level is m.
func (m Image) AtLevel(level int) Image {
	for axis, n := range m.Size {
		m.Size[axis] = max(n>>level, 1)
	}
	return m
}

// MaxLevels returns the length of a whole chain of levels.
func (m Image) MaxLevels() int { return bits.Len(uint(slices.Max(m.Size[:]))) }

// TexelFormat returns the format of an image or a texel buffer, or nil if it has no valid one.
func (b *Binding) TexelFormat() *texel.Format {
	if b.Format == "" && b.Kind.IsTexelBuffer() {
		return texel.Find("rgba32f")
	}
	return texel.Find(b.Format)
}

// ImageBytes returns the size of the texels of a valid binding that has an Image.
func (b *Binding) ImageBytes() int64 {
	m := b.Image
	return int64(m.Size[0]) * int64(m.Size[1]) * int64(m.Size[2]) * int64(m.Layers) * int64(b.TexelFormat().Bytes())
}

// Sampler is a descriptor of its own, unless a CombinedImage has its binding.
type Sampler struct {
	Binding int `json:"binding"`
	Element int `json:"element,omitempty"`
	// Linear filters between texels, and MipLinear between levels.
	Linear    bool `json:"linear,omitempty"`
	MipLinear bool `json:"mip_linear,omitempty"`
	// Wrap has one of Wraps for each axis, and Border is one of Borders.
	Wrap   [3]string `json:"wrap"`
	Border string    `json:"border"`
	// Integer is set if the images hold integers, as their border then must.
	Integer bool `json:"integer,omitempty"`
	// Compare is one of Comparisons, or empty.
	Compare      string `json:"compare,omitempty"`
	Unnormalized bool   `json:"unnormalized,omitempty"`
}

// The settings of a sampler, in the order of Vulkan's enumerations.
var (
	Wraps       = []string{"repeat", "mirror", "clamp", "border"}
	Borders     = []string{"transparent", "black", "white"}
	Comparisons = []string{"never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"}
)

// sampler returns the sampler of a descriptor, or nil.
func (k *Kernel) sampler(binding, element int) *Sampler {
	if i := slices.IndexFunc(k.Samplers, func(s Sampler) bool { return s.Binding == binding && s.Element == element }); i >= 0 {
		return &k.Samplers[i]
	}
	return nil
}

// Levels returns the bindings of the image whose first level is Bindings[i].
func (k *Kernel) Levels(i int) []Binding {
	end := i + 1
	for end < len(k.Bindings) && k.Bindings[end].Level > 0 {
		end++
	}
	return k.Bindings[i:end]
}

// validateResources checks the bindings and the samplers, and returns each number that they take once.
func (k *Kernel) validateResources() (numbers []int, err error) {
	for i := range k.Bindings {
		b := &k.Bindings[i]
		if err := k.validateBinding(i); err != nil {
			return nil, fmt.Errorf("binding %d: %w", b.Binding, err)
		}
		if b.Element == 0 && b.Level == 0 && b.Set == 0 {
			numbers = append(numbers, b.Binding)
		}
	}
	for i, s := range k.Samplers {
		if err := s.Validate(); err != nil {
			return nil, fmt.Errorf("binding %d: %w", s.Binding, err)
		}
		switch {
		case s.Element != 0 && (i == 0 || k.Samplers[i-1].Binding != s.Binding || k.Samplers[i-1].Element != s.Element-1):
			return nil, fmt.Errorf("binding %d: its samplers are out of order", s.Binding)
		case s.Element == 0 && k.bindingKind(s.Binding) != CombinedImage:
			numbers = append(numbers, s.Binding)
		}
	}
	return numbers, nil
}

func (k *Kernel) validateBinding(i int) error {
	b := &k.Bindings[i]
	hasTexels := b.Kind.IsImage() || b.Kind.IsTexelBuffer()
	switch {
	case !hasTexels && b.Kind != StorageBuffer && b.Kind != Unbound && b.Kind != AddressTable:
		return fmt.Errorf("it has the unknown kind %q", b.Kind)
	case hasTexels && b.TexelFormat() == nil:
		return fmt.Errorf("it has the unknown format %q", b.Format)
	case b.Kind.IsImage() != (b.Image != nil):
		return errors.New("images, and only they, have a shape")
	case b.Kind == CombinedImage && k.sampler(b.Binding, b.Element) == nil:
		return errors.New("it has no sampler")
	case b.Element != 0 || b.Level != 0:
		if i == 0 || !b.follows(&k.Bindings[i-1]) {
			return errors.New("its elements or levels are out of order, or do not match")
		}
	}
	if b.Image == nil {
		return nil
	}
	return b.Image.Validate()
}

func (b *Binding) follows(last *Binding) bool {
	switch {
	case b.Binding != last.Binding || b.Kind != last.Kind:
		return false
	case b.Level == 0:
		return b.Element == last.Element+1
	}
	return b.Image != nil && b.Kind != StorageImage && b.Element == last.Element && b.Level == last.Level+1 &&
		b.Format == last.Format && last.Image.MaxLevels() > 1 && *b.Image == last.Image.AtLevel(1)
}

// Validate returns an error unless Vulkan has images of this shape.
func (m Image) Validate() error {
	axes, faces := map[string]int{"1d": 1, "2d": 2, "3d": 3, "cube": 2}[m.Dim], 1
	if m.Dim == "cube" {
		faces = 6
	}
	_, tooLarge := array.ByteSize(array.U8, append(m.Size[:], m.Layers))
	switch {
	case axes == 0 || axes == 3 && m.Arrayed:
		return fmt.Errorf("there are no images of the dimension %q, or no arrays of them", m.Dim)
	case min(slices.Min(m.Size[:]), m.Layers) < 1:
		return errors.New("an image cannot be empty")
	case faces == 6 && (m.Size[0] != m.Size[1] || m.Layers%6 != 0):
		return errors.New("a cube has six square faces")
	case slices.ContainsFunc(m.Size[axes:], func(n int) bool { return n != 1 }) || !m.Arrayed && m.Layers != faces:
		return fmt.Errorf("a %s image cannot have the size %v and %d layers", m.Dim, m.Size, m.Layers)
	}
	return tooLarge
}

// Validate returns an error unless Vulkan has such a sampler.
func (s Sampler) Validate() error {
	switch {
	case slices.ContainsFunc(s.Wrap[:], func(w string) bool { return !slices.Contains(Wraps, w) }),
		!slices.Contains(Borders, s.Border), s.Compare != "" && !slices.Contains(Comparisons, s.Compare):
		return errors.New("its sampler has an unknown setting")
	case s.Unnormalized && (s.MipLinear || s.Compare != "" || slices.ContainsFunc(s.Wrap[:2], func(w string) bool { return w != "clamp" && w != "border" })):
		return errors.New("an unnormalized sampler cannot repeat, mirror, compare or filter between levels")
	case s.Integer && (s.Linear || s.MipLinear):
		return errors.New("integers cannot be filtered")
	}
	return nil
}
