// Package shader describes any SPIR-V binary, and prepares compute shaders from other compilers to
// be run by package driver.
package shader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Shader is a checked module and its interface. Sizes are in bytes, with specialization constants
// at their defaults.
type Shader struct {
	Version       string         `json:"version"`
	Capabilities  []string       `json:"capabilities"`
	Extensions    []string       `json:"extensions"`
	EntryPoints   []EntryPoint   `json:"entry_points"`
	Bindings      []Binding      `json:"bindings"` // in order of set and binding
	PushConstants []Block        `json:"push_constants"`
	SpecConstants []SpecConstant `json:"spec_constants"` // in order of id
	// HasLoops matters on a device with a LoopBudget: a call fails there if they run too long.
	HasLoops bool `json:"has_loops"`

	module *module
}

// EntryPoint is a function that a pipeline can start at.
type EntryPoint struct {
	Name  string `json:"name"`
	Model string `json:"model"` // GLCompute, Vertex, Fragment...
	// WorkgroupSize is all zeros for a model that has none.
	WorkgroupSize [3]int `json:"workgroup_size,omitzero"`

	inst *spvbin.Inst
}

// Binding is a variable that a descriptor is bound to. Several may share a set and a binding.
type Binding struct {
	Set     int `json:"set"`
	Binding int `json:"binding"`
	// Kind is storage_buffer, uniform_buffer, storage_texel_buffer, uniform_texel_buffer, storage_image,
	// sampled_image, combined_image_sampler, input_attachment, sampler, acceleration_structure or other.
	Kind string `json:"kind"`
	// Count is the number of descriptors: 1 unless the variable is an array, and 0 if that has no length.
	Count int `json:"count"`
	// Image is nil unless the binding is an image or a texel buffer.
	Image *Image `json:"image,omitempty"`
	Block

	// A slot of a kernel is one level of one element of a resource.
	resource       *resource
	element, level int
}

// Image is the type of an image or a texel buffer.
type Image struct {
	// Dim is 1d, 2d, 3d, cube, buffer, rect or subpassdata.
	Dim          string `json:"dim"`
	Arrayed      bool   `json:"arrayed,omitempty"`
	Multisampled bool   `json:"multisampled,omitempty"`
	// Format is named as in GLSL, like rgba8. It is empty if the shader leaves it open.
	Format string `json:"format,omitempty"`
	// Texel is the type of a component in the shader: f32, si32 or ui32.
	Texel string `json:"texel"`
}

// Block is a variable and, for a buffer or push constants, its layout.
type Block struct {
	// Name is that of the variable, or else of its type.
	Name string `json:"name"`
	// Size counts a final array without a length as empty.
	Size    int64    `json:"size,omitempty"`
	Members []Member `json:"members,omitempty"`

	variable *spvbin.Inst
	data     *spvbin.Inst // the type of one descriptor
	suffix   string       // of the names of a slot, such as [1]
}

// Member is a member of a block.
type Member struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	// Stride is the distance between the elements of an array.
	Stride int64 `json:"stride,omitempty"`
}

// SpecConstant is a constant that can be set when a pipeline is made.
type SpecConstant struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Type    string `json:"type"`
	Default string `json:"default"`

	inst *spvbin.Inst
}

// Read checks a binary of either byte order and describes it. An error names the word at fault.
func Read(data []byte) (*Shader, error) {
	decoded, err := spvbin.Decode(data)
	if err != nil {
		return nil, err
	}
	return describe(newModule(decoded, nil))
}

func describe(m *module) (*Shader, error) {
	s := &Shader{
		Version: m.Version.String(), Capabilities: []string{}, Extensions: []string{}, EntryPoints: []EntryPoint{},
		Bindings: []Binding{}, PushConstants: []Block{}, SpecConstants: []SpecConstant{}, module: m,
	}
	for i := range m.Insts {
		switch in := &m.Insts[i]; in.Op {
		case spec.OpCapability:
			s.Capabilities = append(s.Capabilities, spec.Capability(in.Args[0]).String())
		case spec.OpExtension:
			s.Extensions = append(s.Extensions, in.Text(in.Operands[0]))
		case spec.OpEntryPoint:
			model := spec.ExecutionModel(in.Args[0])
			s.EntryPoints = append(s.EntryPoints, EntryPoint{in.Text(in.Operands[2]), model.String(), m.workgroupSize(in), in})
		case spec.OpSpecConstant, spec.OpSpecConstantTrue, spec.OpSpecConstantFalse:
			if id, ok := m.decoration(in.Result, spec.DecorationSpecId); ok {
				t := m.Def(in.Type)
				s.SpecConstants = append(s.SpecConstants, SpecConstant{
					int(id), m.names[whole(in.Result)], m.typeName(t, 0), formatScalar(t, m.values[in.Result]), in,
				})
			}
		case spec.OpLoopMerge:
			s.HasLoops = true
		case spec.OpVariable:
			s.addVariable(in)
		}
	}
	slices.SortStableFunc(s.Bindings, func(a, b Binding) int { return cmp.Or(a.Set-b.Set, a.Binding-b.Binding) })
	slices.SortStableFunc(s.SpecConstants, func(a, b SpecConstant) int { return a.ID - b.ID })
	return s, m.fault
}

func (s *Shader) addVariable(in *spvbin.Inst) {
	m, class := s.module, spec.StorageClass(in.Args[0])
	t := m.Pointee(in.Type)
	binding, isBound := m.decoration(in.Result, spec.DecorationBinding)
	switch {
	case class == spec.StorageClassPushConstant:
		s.PushConstants = append(s.PushConstants, m.block(in, t))
	case isBound && in.Block == nil:
		set, _ := m.decoration(in.Result, spec.DecorationDescriptorSet)
		count := int64(1)
		for isArray(t) {
			count, t = product(count, m.length(t)), m.Def(t.Args[0])
		}
		s.Bindings = append(s.Bindings, Binding{
			Set: int(set), Binding: int(binding), Kind: m.kind(class, t), Count: int(count), Image: m.image(t), Block: m.block(in, t),
		})
	}
}

// The kinds of binding that can be run.
const (
	storageBuffer = "storage_buffer"
	uniformBuffer = "uniform_buffer"
	storageTexels = "storage_texel_buffer"
	uniformTexels = "uniform_texel_buffer"
	storageImage  = "storage_image"
	sampledImage  = "sampled_image"
	combinedImage = "combined_image_sampler"
	sampler       = "sampler"
)

func (m *module) kind(class spec.StorageClass, t *spvbin.Inst) string {
	_, isBufferBlock := m.decoration(t.Result, spec.DecorationBufferBlock)
	switch {
	case t.Op == spec.OpTypeStruct && (class == spec.StorageClassStorageBuffer || class == spec.StorageClassUniform && isBufferBlock):
		return storageBuffer
	case t.Op == spec.OpTypeStruct && class == spec.StorageClassUniform:
		return uniformBuffer
	case class != spec.StorageClassUniformConstant:
	case t.Op == spec.OpTypeSampler:
		return sampler
	case t.Op == spec.OpTypeAccelerationStructureKHR:
		return "acceleration_structure"
	case t.Op == spec.OpTypeSampledImage && spec.Dim(m.Def(t.Args[0]).Args[1]) == spec.DimBuffer:
		return uniformTexels
	case t.Op == spec.OpTypeSampledImage:
		return combinedImage
	case t.Op == spec.OpTypeImage:
		return imageKind(spec.Dim(t.Args[1]), t.Args[5] == 2)
	}
	return "other"
}

func imageKind(dim spec.Dim, storage bool) string {
	switch {
	case dim == spec.DimSubpassData:
		return "input_attachment"
	case dim == spec.DimBuffer && storage:
		return storageTexels
	case dim == spec.DimBuffer:
		return uniformTexels
	case storage:
		return storageImage
	}
	return sampledImage
}

// imageType returns the image type that t is or has, or nil.
func (m *module) imageType(t *spvbin.Inst) *spvbin.Inst {
	switch t.Op {
	case spec.OpTypeSampledImage:
		return m.Def(t.Args[0])
	case spec.OpTypeImage:
		return t
	}
	return nil
}

func (m *module) image(t *spvbin.Inst) *Image {
	if t = m.imageType(t); t == nil {
		return nil
	}
	image := &Image{
		Dim: strings.ToLower(spec.Dim(t.Args[1]).String()), Arrayed: t.Args[3] == 1, Multisampled: t.Args[4] == 1,
		Texel: m.typeName(m.Def(t.Args[0]), 0),
	}
	if declared := spec.ImageFormat(t.Args[6]); texel.Of(declared) != nil {
		image.Format = texel.Of(declared).Name
	} else if declared != spec.ImageFormatUnknown {
		image.Format = strings.ToLower(declared.String())
	}
	return image
}

func (m *module) block(variable, t *spvbin.Inst) Block {
	b := Block{Name: cmp.Or(m.names[whole(variable.Result)], m.names[whole(t.Result)]), variable: variable, data: t}
	if t.Op != spec.OpTypeStruct {
		return b
	}
	if m.members[t] == nil {
		for i, id := range t.Args {
			at, member := place{t.Result, i}, m.Def(id)
			offset, _ := m.decorationAt(at, spec.DecorationOffset)
			stride, _ := m.decoration(id, spec.DecorationArrayStride)
			m.members[t] = append(m.members[t], Member{m.names[at], m.typeName(member, 0), int64(offset), m.memberSize(at, member), int64(stride)})
		}
	}
	b.Size, b.Members = m.size(t), m.members[t]
	return b
}
