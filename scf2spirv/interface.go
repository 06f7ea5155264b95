package scf2spirv

import (
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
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

// declareArguments makes the buffers known and loads the scalars. It returns the variable that holds
// the scalars if that needs a binding.
func (c *converter) declareArguments() *ir.Op {
	k := c.kernel
	var words []*ir.Value
	for i, arg := range c.arguments() {
		high := c.highWords[arg]
		if arg.Type().IsMemRef() {
			buf := &buffer{root: arg, class: spec.StorageClassStorageBuffer}
			// OpenGL does not link variables of different types on one binding.
			buf.scalarsOnly = c.target.API == target.APIOpenGL && !hasOnlyQuads(buf)
			c.buffers[arg] = buf
			continue
		}
		if arg.Unused() && (high == nil || high.Unused()) {
			continue
		}
		kind := program.ParamWord
		if words = append(words, arg); high != nil {
			words, kind = append(words, high), program.ParamPair
		} else if arg.Type() == ir.Index {
			kind = program.ParamIndex
		}
		k.Params, k.ParamArgs = append(k.Params, kind), append(k.ParamArgs, i)
	}
	if len(words) == 0 {
		return nil
	}
	class := spec.StorageClassPushConstant
	if 4*len(words) > c.target.MaxPushConstantBytes {
		class = spec.StorageClassStorageBuffer
	}
	members, offsets := types(words), make([]int, len(words))
	for i := range offsets {
		offsets[i] = 4 * i
	}
	variable, block := c.global("params", spirv.Struct(members, offsets...), class)
	c.at(c.prologue, func() {
		for i, t := range members {
			pointer := c.emit(spec.OpAccessChain, spirv.Pointer(t, class), block, c.word(int64(i)))
			c.scalars[words[i]] = c.emit(spec.OpLoad, t, pointer)
		}
	})
	if class == spec.StorageClassPushConstant {
		return nil
	}
	return variable
}

// assignBindings numbers the variables in the order of the arguments, with the parameters last.
func (c *converter) assignBindings(params *ir.Op) {
	k := c.kernel
	add := func(arg int, binding program.Binding) {
		binding.Binding = len(k.Bindings)
		k.Bindings, k.BindingArgs = append(k.Bindings, binding), append(k.BindingArgs, arg)
	}
	for i, arg := range c.arguments() {
		buf := c.buffers[arg]
		if buf == nil {
			continue
		}
		for _, v := range buf.views {
			bindAt(v.variable, len(k.Bindings), c.decorations(buf)...)
		}
		if len(buf.views) > 0 {
			add(i, program.Binding{Kind: program.StorageBuffer, Read: buf.read, Write: buf.written})
		}
		switch {
		case buf.texels == nil:
		case c.target.TexelReads == target.TexelStorage:
			bindAt(buf.texels, len(k.Bindings), "non_writable")
			add(i, program.Binding{Kind: program.StorageTexel, Read: true})
		default:
			bindAt(buf.texels, len(k.Bindings))
			add(i, program.Binding{Kind: program.UniformTexel, Read: true})
		}
	}
	if params != nil {
		binding := len(k.Bindings)
		k.ParamBinding = &binding
		bindAt(params, binding, "non_writable")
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
	if c.hasBarrier && buf.read {
		// Without it a barrier need not show one invocation what another wrote.
		names = append(names, "coherent")
	}
	return names
}

func bindAt(variable *ir.Op, binding int, decorations ...string) {
	variable.SetAttr("descriptor_set", ir.IntAttr(ir.I32, 0)).SetAttr("binding", ir.IntAttr(ir.I32, int64(binding)))
	for _, name := range decorations {
		variable.SetAttr(name, ir.UnitAttr{})
	}
}
