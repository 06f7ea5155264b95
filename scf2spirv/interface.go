package scf2spirv

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// arguments returns those of the function's own type, without the high words.
func (c *converter) arguments() []*ir.Value {
	return c.fn.Body(0).Args()[:len(gpu.FuncType(c.fn).Inputs())]
}

func (c *converter) argAttrs(arg *ir.Value) *ir.DictAttr {
	return launch.Attrs(c.fn, "arg_attrs", arg.Index())
}

// argName returns the name that an argument has in the interface of a standalone kernel, or "".
func (c *converter) argName(arg *ir.Value) string {
	name, _ := c.argAttrs(arg).Get(launch.NameAttr).(ir.StringAttr)
	return string(name)
}

func (c *converter) isStandalone() bool { return c.fn.Attr(launch.StandaloneAttr) != nil }

// isTranslated reports whether the kernel may be turned into WGSL, HLSL or MSL: it is for WebGPU, or is standalone and for no particular device.
func (c *converter) isTranslated() bool {
	return c.isWebGPU() || c.isStandalone() && c.target.SubgroupSize == 0
}

// hasOneView reports whether a binding may have only one variable, as in those languages. OpenGL does not link several of different types.
func (c *converter) hasOneView() bool { return c.target.API == target.APIOpenGL || c.isTranslated() }

// word is a member of the block of parameters.
type word struct {
	name   string
	t      *ir.Type
	offset int
	value  *ir.Value // nil if it is unused
}

// declareArguments makes the buffers known and loads the scalars. It returns the variable that holds
// the scalars if that needs a binding.
func (c *converter) declareArguments() *ir.Op {
	var words []word
	for _, arg := range c.arguments() {
		switch high := c.highWords[arg]; {
		case arg.Type().IsMemRef():
			buf := &buffer{root: arg, class: spec.StorageClassStorageBuffer}
			buf.scalarsOnly = c.hasOneView() && !hasOnlyQuads(buf)
			c.buffers[arg] = buf
		case c.argAttrs(arg).Get(launch.SpecIDAttr) != nil:
			c.declareSpecConstant(arg)
		case c.isStandalone() || !arg.Unused() || high != nil && !high.Unused():
			words = append(words, c.addParam(arg, high)...)
		}
	}
	if len(words) == 0 {
		return nil
	}
	class := spec.StorageClassPushConstant
	if 4*c.kernel.ParamWords() > c.target.MaxPushConstantBytes {
		class = spec.StorageClassStorageBuffer
	}
	var members []*ir.Type
	var offsets []int
	var names []string
	for _, w := range words {
		members, offsets, names = append(members, w.t), append(offsets, w.offset), append(names, w.name)
	}
	t := spirv.Struct(members, offsets...)
	if c.isStandalone() {
		t = c.nameBlock(t, "Push", names...)
	}
	variable, block := c.global("params", t, class)
	if c.isStandalone() {
		variable.SetAttr(spvop.DebugName, ir.StringAttr("push"))
	}
	c.at(c.prologue, func() {
		for i, w := range words {
			if w.value != nil {
				pointer := c.emit(spec.OpAccessChain, spirv.Pointer(w.t, class), block, c.word(int64(i)))
				c.scalars[w.value] = c.emit(spec.OpLoad, w.t, pointer)
			}
		}
	})
	if class == spec.StorageClassPushConstant {
		return nil
	}
	return variable
}

// addParam passes a scalar argument in one word, or in two.
func (c *converter) addParam(arg, high *ir.Value) []word {
	k, t := c.kernel, scalarType(arg.Type())
	low := word{c.argName(arg), t, 4 * k.ParamWords(), arg}
	if t.Width() != 32 { // emulation passes over what is unused
		low.t, low.value = ir.I32, nil
	}
	kind, words := program.ParamWord, []word{low}
	switch {
	case high != nil || t.Width() > 32:
		kind, words = program.ParamPair, append(words, word{low.name + "_high", ir.I32, low.offset + 4, high})
		words[0].name += "_low"
	case arg.Type() == ir.Index:
		kind = program.ParamIndex
	}
	k.Params, k.ParamArgs = append(k.Params, kind), append(k.ParamArgs, arg.Index())
	return words
}

// declareSpecConstant makes a scalar argument a constant of one word that a pipeline can set.
func (c *converter) declareSpecConstant(arg *ir.Value) {
	attrs, t := c.argAttrs(arg), ir.I32
	if arg.Type() == ir.F32 {
		t = ir.F32
	}
	value, _ := attrs.Get(launch.DefaultAttr).(ir.ScalarAttr)
	name := fmt.Sprintf("%s.arg%d", c.kernel.Name, arg.Index())
	constant := ir.Before(c.function).New(spirv.SpecConstant, nil).SetAttr("sym_name", ir.StringAttr(name))
	constant.SetAttr("spec_id", attrs.Get(launch.SpecIDAttr)).SetAttr("default_value", ir.ScalarAttr{Type: t, Bits: uint64(uint32(value.Bits))})
	constant.SetAttr(spvop.DebugName, ir.StringAttr(c.argName(arg)))
	c.scalars[arg] = c.prologue.Value(spirv.ReferenceOf, t)
	c.scalars[arg].Op().SetAttr("spec_const", ir.SymbolAttr{Name: name})
}

// nameBlock returns a structure like t that has names for itself and its members.
func (c *converter) nameBlock(t *ir.Type, name string, members ...string) *ir.Type {
	info := *spirv.InfoOf(t)
	info.Name = name
	names := make([]ir.Attr, len(members))
	for i, member := range members {
		names[i] = ir.StringAttr(member)
	}
	described := ir.Dict(ir.NamedAttr{Name: "type", Value: info.Type()}, ir.NamedAttr{Name: spvop.MemberNames, Value: ir.List(names...)})
	module := c.kernel.Module
	module.SetAttr(spvop.TypeAttrs, ir.List(append(slices.Clip(ir.Elems(module.Attr(spvop.TypeAttrs))), ir.Attr(described))...))
	return info.Type()
}

// assignBindings puts the variables of each argument in the slot that it asks for. The others get the free
// bindings of set 0 in the order of the arguments, with the parameters last.
func (c *converter) assignBindings(params *ir.Op) {
	k, asked, taken := c.kernel, map[*ir.Value]launch.Slot{}, map[launch.Slot]bool{}
	for _, arg := range c.arguments() {
		if slot, ok := launch.SlotOf(c.fn, c.argAttrs(arg)); ok && c.buffers[arg] != nil {
			asked[arg], taken[slot] = slot, true
		}
	}
	var free launch.Slot
	slotFor := func(arg *ir.Value) launch.Slot {
		if slot, ok := asked[arg]; ok {
			delete(asked, arg)
			return slot
		}
		for taken[free] {
			free.Binding++
		}
		taken[free] = true
		return free
	}
	add := func(arg *ir.Value, binding program.Binding) launch.Slot {
		slot := slotFor(arg)
		binding.Set, binding.Binding = slot.Set, slot.Binding
		k.Bindings, k.BindingArgs = append(k.Bindings, binding), append(k.BindingArgs, arg.Index())
		return slot
	}
	for _, arg := range c.arguments() {
		buf := c.buffers[arg]
		if buf == nil {
			continue
		}
		if c.isStandalone() && len(buf.views) == 0 && buf.texels == nil {
			c.view(buf, ir.I32)
		}
		if len(buf.views) > 0 {
			slot := add(arg, program.Binding{Kind: program.StorageBuffer, Read: buf.read, Write: buf.written})
			for _, v := range buf.views {
				bindAt(v.variable, slot, c.decorations(buf)...)
			}
		}
		if name := c.argName(arg); name != "" && buf.texels != nil {
			buf.texels.SetAttr(spvop.DebugName, ir.StringAttr(name))
		}
		switch {
		case buf.texels == nil:
		case c.target.TexelReads == target.TexelStorage:
			bindAt(buf.texels, add(arg, program.Binding{Kind: program.StorageTexel, Read: true}), "non_writable")
		default:
			bindAt(buf.texels, add(arg, program.Binding{Kind: program.UniformTexel, Read: true}))
		}
	}
	if params != nil {
		slot := slotFor(nil)
		k.ParamBinding = &slot.Binding
		bindAt(params, slot, "non_writable")
	}
}

func (c *converter) decorations(buf *buffer) []string {
	aliased := c.fn.Attr(launch.AliasedAttr) != nil
	if !buf.written && !aliased {
		return []string{"non_writable"}
	}
	var names []string
	if aliased || len(buf.views) > 1 {
		names = append(names, "aliased")
	}
	if c.hasBarrier && buf.read && !c.isWebGPU() {
		// Without it a barrier need not show one invocation what another wrote. In WGSL it does.
		names = append(names, "coherent")
	}
	return names
}

func bindAt(variable *ir.Op, slot launch.Slot, decorations ...string) {
	variable.SetAttr("descriptor_set", ir.IntAttr(ir.I32, int64(slot.Set))).SetAttr("binding", ir.IntAttr(ir.I32, int64(slot.Binding)))
	for _, name := range decorations {
		variable.SetAttr(name, ir.UnitAttr{})
	}
}
