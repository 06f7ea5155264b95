package tensor

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// ConvOptions describe a convolution. Each list has a value for each spatial axis, or one for all of them.
type ConvOptions struct {
	// Stride is the step of the filter. The default is 1.
	Stride []int
	// Padding is the number of zeros added at both ends. [Expr.Pad] pads the ends differently.
	Padding []int
	// Dilation is the step between the elements that the filter reads. The default is 1.
	Dilation []int
	// Groups splits the input and output channels into groups that are convolved apart. The default is 1.
	// With as many groups as channels, the convolution is depthwise.
	Groups int
	// ChannelsLast makes the input and result [batch, space..., channel], and the filter
	// [space..., input channel of a group, output channel].
	ChannelsLast bool
}

// Conv slides a filter over any number of spatial axes, without flipping it, as PyTorch does. x and the
// result are [batch, channel, space...]. The filter is [output channel, input channel of a group, space...],
// and its shape is static.
func (x Expr[T]) Conv(filter Expr[T], options ConvOptions) Expr[T] {
	return apply[T]("Conv", func(c *call) *node {
		if x.n.rank() < 3 || filter.n.rank() != x.n.rank() {
			c.fail("the input and the filter must have the same number of axes, at least 3")
		}
		if slices.Contains(filter.n.shape, Dynamic) {
			c.fail("the filter must have a static shape")
		}
		return c.cast(c.conv(c.widen(x.n), c.widen(filter.n), options), x.n.dtype)
	}, x, filter)
}

// PoolOptions describe a pooling. Each list has a value for each spatial axis, or one for all of them.
type PoolOptions struct {
	// Size is the size of the window. It has no default.
	Size []int
	// Stride is the step of the window. The default is Size.
	Stride []int
	// Padding is added at both ends. MaxPool pads with the least value of T, and AvgPool with zeros, which count.
	Padding []int
	// Dilation is the step between the elements of a window. The default is 1.
	Dilation []int
	// ChannelsLast makes the input and result [batch, space..., channel].
	ChannelsLast bool
}

// MaxPool returns the greatest element of each window. x and the result are [batch, channel, space...].
func (x Expr[T]) MaxPool(options PoolOptions) Expr[T] {
	return apply[T]("MaxPool", func(c *call) *node {
		combine := c.choose(maximum, x.n.dtype)
		return c.pool(x.n, c.poolWindow(x.n, options), combine, arith.Identity(combine, elemType(x.n.dtype)))
	}, x)
}

// AvgPool returns the average of each window, for floats. x and the result are [batch, channel, space...].
func (x Expr[T]) AvgPool(options PoolOptions) Expr[T] {
	return apply[T]("AvgPool", func(c *call) *node {
		c.needFloats(x.n)
		w, wide := c.poolWindow(x.n, options), c.widen(x.n)
		sum := c.pool(wide, w, arith.AddF, ir.ScalarAttr{Type: elemType(wide.dtype)})
		return c.cast(c.binary(divide, sum, c.scalar(sum.dtype, float64(c.elements(w.size)))), x.n.dtype)
	}, x)
}

// window has a value in each list for each spatial axis.
type window struct {
	size, stride, padding, dilation []int
	channelsLast                    bool
}

// perAxis spells out an option for each of the spatial axes. The default is least.
func (c *call) perAxis(name string, values []int, axes, least int) []int {
	for _, v := range values {
		c.count(name, v, least)
	}
	switch len(values) {
	case 0:
		return slices.Repeat([]int{least}, axes)
	case 1:
		return slices.Repeat(values, axes)
	}
	if len(values) != axes {
		c.fail("the %s has %d values, for %d spatial axes", name, len(values), axes)
	}
	return slices.Clone(values)
}

func (c *call) window(axes int, size, stride, padding, dilation []int, channelsLast bool) window {
	return window{
		size:         c.perAxis("window's size", size, axes, 1),
		stride:       c.perAxis("stride", stride, axes, 1),
		padding:      c.perAxis("padding", padding, axes, 0),
		dilation:     c.perAxis("dilation", dilation, axes, 1),
		channelsLast: channelsLast,
	}
}

func (c *call) poolWindow(x *node, o PoolOptions) window {
	if x.rank() < 3 {
		c.fail("the input must have at least 3 axes")
	}
	if len(o.Size) == 0 {
		c.fail("the options lack the window's Size")
	}
	if len(o.Stride) == 0 {
		o.Stride = o.Size
	}
	return c.window(x.rank()-2, o.Size, o.Stride, o.Padding, o.Dilation, o.ChannelsLast)
}

// arrange puts what belongs to the batch, the channels and the spatial axes in the order of w's layout.
func arrange[E any](w window, batch E, channels, space []E) []E {
	if w.channelsLast {
		return slices.Concat([]E{batch}, space, channels)
	}
	return slices.Concat([]E{batch}, channels, space)
}

// axes returns the channel axis and the spatial axes of an input or a result with one channel axis.
func (w window) axes() (channel int, space []int) {
	if n := len(w.size); w.channelsLast {
		return n + 1, span(1, n+1)
	}
	return 1, span(2, len(w.size)+2)
}

// reach returns the number of elements that the window spans along spatial axis i.
func (w window) reach(i int) int { return (w.size[i]-1)*w.dilation[i] + 1 }

// slide starts a nest in which the window moves over x. Its first loops follow the axes of the result, which has
// the given channel axes; the next count through the window, and then come extra ones. It returns the loops of
// the channels, and a function that reads x at a channel.
func (c *call) slide(x *node, w window, filler ir.Attr, channels []int, extra int) (*nest, []int, func(channel *ir.AffineExpr)) {
	channelAxis, axes := w.axes()
	counts := make([]int, len(axes))
	for i, axis := range axes {
		x = c.needSize(x, axis, w.reach(i)-2*w.padding[i])
		if counts[i] = Dynamic; x.shape[axis] != Dynamic {
			counts[i] = (x.shape[axis]+2*w.padding[i]-w.reach(i))/w.stride[i] + 1
		}
	}
	padding := arrange(w, 0, []int{0}, w.padding)
	x = c.pad(x, padding, padding, filler)

	shape := arrange(w, x.shape[0], channels, counts)
	channelLoops, places := span(channelAxis, channelAxis+len(channels)), axes
	if !w.channelsLast {
		places = span(1+len(channels), len(shape))
	}
	n := c.nest(len(shape) + len(axes) + extra)
	n.frame = c.node(x.dtype, shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		return empty(b, tensorType(x.dtype, shape), func(axis int) *ir.Value {
			i := slices.Index(places, axis)
			if i < 0 {
				return tensorop.Size(b, in[0], axis)
			}
			room := arith.Binary(b, arith.SubI, tensorop.Size(b, in[0], axes[i]), arith.Idx(b, int64(w.reach(i))))
			return arith.Binary(b, arith.AddI, arith.Binary(b, arith.DivUI, room, arith.Idx(b, int64(w.stride[i]))), arith.Idx(b, 1))
		})
	}, x)
	space := make([]*ir.AffineExpr, len(axes))
	for i, place := range places {
		space[i] = ir.Dim(place).Mul(int64(w.stride[i])).Add(ir.Dim(len(shape) + i).Mul(int64(w.dilation[i])))
	}
	return n, channelLoops, func(channel *ir.AffineExpr) {
		n.readAt(x, arrange(w, ir.Dim(0), []*ir.AffineExpr{channel}, space))
	}
}

func (c *call) pool(x *node, w window, combine *ir.OpDef, filler ir.Attr) *node {
	channelAxis, _ := w.axes()
	n, channel, read := c.slide(x, w, filler, []int{x.shape[channelAxis]}, 0)
	read(ir.Dim(channel[0]))
	// As in linalg's own pooling ops, an operand that is never read gives the window's loops their sizes.
	n.read(c.node(x.dtype, w.size, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return tensorop.NewEmpty(b, tensorType(x.dtype, w.size))
	}), span(x.rank(), len(n.sizes))...)
	return n.yield(x.dtype, span(0, x.rank()), combine, first)
}

func (c *call) conv(x, filter *node, o ConvOptions) *node {
	spatial := x.rank() - 2
	outputs, inputs, size := filter.shape[0], filter.shape[1], filter.shape[2:]
	if o.ChannelsLast {
		size, inputs, outputs = filter.shape[:spatial], filter.shape[spatial], filter.shape[spatial+1]
	}
	w := c.window(spatial, size, o.Stride, o.Padding, o.Dilation, o.ChannelsLast)
	groups := c.count("number of groups", cmp.Or(o.Groups, 1), 1)
	channelAxis, _ := w.axes()
	if outputs%groups != 0 {
		c.fail("%d output channels cannot be split into %d groups", outputs, groups)
	}
	if have := x.shape[channelAxis]; have != Dynamic && have != groups*inputs {
		c.fail("the input has %d channels, but the filter takes %d", have, groups*inputs)
	}
	x = c.withSize(x, channelAxis, groups*inputs)

	// With groups, the result first has two channel axes: the group, and the channel in it.
	channels := []int{outputs}
	if groups > 1 {
		channels = []int{groups, outputs / groups}
	}
	n, loops, read := c.slide(x, w, ir.ScalarAttr{Type: elemType(x.dtype)}, channels, 1)
	rank, last := n.frame.rank(), len(n.sizes)-1
	input, output := ir.Dim(last), ir.Dim(loops[0])
	if groups > 1 {
		read(output.Mul(int64(inputs)).Add(input))
		output = output.Mul(int64(outputs / groups)).Add(ir.Dim(loops[1]))
	} else {
		read(input)
	}
	taps := ir.IdentityMap(last).Results[rank:]
	if w.channelsLast {
		n.readAt(filter, slices.Concat(taps, []*ir.AffineExpr{input, output}))
	} else {
		n.readAt(filter, slices.Concat([]*ir.AffineExpr{output, input}, taps))
	}
	result := n.yield(x.dtype, span(0, rank), c.choose(add, x.dtype), c.product(x.dtype))
	if groups > 1 {
		return c.joinAxes(result, channelAxis)
	}
	return result
}
