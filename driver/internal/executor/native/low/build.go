package low

import (
	"math"
	"math/bits"
	"slices"
)

// Builder makes a function. It makes equal operations one, and puts each outside the loops that it does not depend on.
type Builder struct {
	Func
	Machine
	// At is the block that instructions go to.
	At *Block

	made    map[key]*Node
	vectors map[Lanes]*Node
	splats  map[uint32]*Node
	spare   []Node
}

type key struct {
	op    Op
	class Class
	bytes uint8
	args  [4]int32
	n     int64
	lanes *Lanes
}

// NewBuilder starts a function.
func NewBuilder(m Machine) *Builder {
	b := &Builder{Machine: m, made: map[key]*Node{}, vectors: map[Lanes]*Node{}, splats: map[uint32]*Node{}}
	b.Start(nil)
	return b
}

// Start adds a block in a loop, that the given ones lead to, and goes on in it.
func (b *Builder) Start(loop *Loop, from ...*Block) *Block {
	block := &Block{Loop: loop, Index: len(b.Blocks)}
	block.skip = block
	if len(from) > 0 {
		d := from[0]
		for _, other := range from[1:] {
			for !d.dominates(other) {
				d = d.dominator
			}
		}
		block.dominator, block.skip, block.depth = d, d, d.depth+1
		if d.depth-d.skip.depth == d.skip.depth-d.skip.skip.depth {
			block.skip = d.skip.skip
		}
	}
	b.Blocks, b.At = append(b.Blocks, block), block
	return block
}

func (d *Block) dominates(b *Block) bool {
	for b.depth > d.depth {
		if b.skip.depth >= d.depth {
			b = b.skip
		} else {
			b = b.dominator
		}
	}
	return b == d
}

// StartLoop ends the block with a jump to the header of a new loop.
func (b *Builder) StartLoop() *Loop {
	l := &Loop{Before: b.At, Parent: b.At.Loop, depth: b.At.Loop.level() + 1}
	l.Header = b.Start(l, l.Before)
	l.Before.Next = l.Header
	return l
}

func (l *Loop) level() int {
	if l == nil {
		return 0
	}
	return l.depth
}

// Branch ends the block. It returns a new one for when x, a scalar or a mask, is 0; or is not, if set is true. The builder goes on in another.
func (b *Builder) Branch(x *Node, set bool) *Block {
	from := b.At
	if from.Test = b.test(x); !set {
		from.Test.Cond ^= 1
	}
	from.Side = b.Start(from.Loop, from)
	from.Next = b.Start(from.Loop, from)
	return from.Side
}

// test returns the one that holds if x is not 0.
func (b *Builder) test(x *Node) *Test {
	switch {
	case x.Class == Mask:
		return &Test{NotEqual, []*Node{x}}
	case x.Op == Compare:
		return &Test{x.N, slices.Clone(x.Args)}
	}
	return &Test{NotEqual, []*Node{x, b.Word(0)}}
}

// Choose returns the scalar y if x is not 0, or else z.
func (b *Builder) Choose(x, y, z *Node) *Node {
	t := b.test(x)
	return b.NewN(Select, Scalar, t.Cond, t.Args[0], t.Args[1], y, z)
}

// Sees reports whether the current block may use n. A value leaves its loop only as a parameter, so that its register is free in the loop.
func (b *Builder) Sees(n *Node) bool {
	return n == nil || n.Block == nil || n.Block == b.At || n.Block.dominates(b.At) && n.Block.Loop.holds(b.At.Loop)
}

func (b *Builder) node(n Node) *Node {
	if len(b.spare) == 0 {
		b.spare = make([]Node, 256)
	}
	made := &b.spare[0]
	b.spare, b.Nodes = b.spare[1:], b.Nodes+1
	*made = n
	made.ID = b.Nodes - 1
	made.bound()
	return made
}

// NewParam adds a parameter to the current block.
func (b *Builder) NewParam(class Class) *Node {
	p := b.node(Node{Op: Param, Class: class, Block: b.At})
	b.At.Params = append(b.At.Params, p)
	return p
}

// Word returns a scalar constant.
func (b *Builder) Word(x uint32) *Node { return b.Add(Node{Op: Const, Class: Scalar, N: int64(x)}) }

// Bits returns a constant mask.
func (b *Builder) Bits(x uint32) *Node {
	return b.Add(Node{Op: Const, Class: Mask, N: int64(x) & (1<<b.Lanes - 1)})
}

// Input returns a word of the frame that is at most most.
func (b *Builder) Input(offset int, most uint32) *Node {
	n := b.Add(Node{Op: Input, Class: Scalar, N: int64(offset)})
	n.Max = most
	return n
}

// All returns the constant vector that has x in every lane.
func (b *Builder) All(x uint32) *Node {
	n := b.splats[x]
	if n == nil {
		n = b.Each(func(int) uint32 { return x })
		b.splats[x] = n
	}
	return n
}

// Each returns a constant vector. Equal ones are the same node, whose N is 1 if its lanes are all equal.
func (b *Builder) Each(f func(lane int) uint32) *Node {
	var lanes Lanes
	even := int64(1)
	for i := range b.Lanes {
		if lanes[i] = f(i); lanes[i] != lanes[0] {
			even = 0
		}
	}
	n := b.vectors[lanes]
	if n == nil {
		n = b.node(Node{Op: Const, Class: Vector, N: even, Lanes: new(lanes)})
		b.vectors[lanes] = n
	}
	return n
}

// New returns the result of an operation.
func (b *Builder) New(op Op, class Class, args ...*Node) *Node { return b.NewN(op, class, 0, args...) }

// NewN is New for operations that take a number.
func (b *Builder) NewN(op Op, class Class, n int64, args ...*Node) *Node {
	if op.Commutes() && (args[0].Op == Const || args[1].Op != Const && args[0].ID > args[1].ID) {
		args[0], args[1] = args[1], args[0]
	}
	return b.Add(Node{Op: op, Class: class, N: n, Args: args})
}

// Add returns a node like n. Loads are the same if their windows are.
func (b *Builder) Add(n Node) *Node {
	if !n.Op.Pure() && (n.Op < Load || n.Op > LoadQuads) {
		return b.place(b.node(n), b.At)
	}
	k := key{op: n.Op, class: n.Class, bytes: n.Bytes, n: n.N, lanes: n.Lanes}
	level := 0
	for i, arg := range n.Args {
		if k.args[i] = int32(arg.ID) + 1; arg.Block != nil {
			level = max(level, arg.Block.Loop.level())
		}
	}
	if old := b.made[k]; old != nil && b.Sees(old) {
		return old
	}
	made, home := b.node(n), b.At
	if b.made[k] = made; n.Op <= Input {
		return made
	}
	for home.Loop.level() > level {
		home = home.Loop.Before
	}
	return b.place(made, home)
}

func (b *Builder) place(n *Node, block *Block) *Node {
	n.Block, block.Nodes = block, append(block.Nodes, n)
	return n
}

// bound sets Max, Zeros and Data.
func (n *Node) bound() {
	most, zeros := uint64(math.MaxUint32), 0
	var x, y uint64
	var xZeros, yZeros int
	if len(n.Args) > 0 {
		last := n.Args[len(n.Args)-1]
		other := n.Args[max(len(n.Args)-2, 0)]
		x, xZeros, y, yZeros = uint64(other.Max), int(other.Zeros), uint64(last.Max), int(last.Zeros)
	}
	switch n.Op {
	case Const:
		all := uint32(n.N)
		if most = uint64(n.N); n.Lanes != nil {
			all, most = 0, uint64(slices.Max(n.Lanes[:]))
			for _, lane := range n.Lanes {
				all |= lane
			}
		}
		zeros = bits.TrailingZeros32(all)
	case And:
		most, zeros = min(x, y), max(xZeros, yZeros)
	case Or, Xor:
		most, zeros = 1<<bits.Len64(x|y)-1, min(xZeros, yZeros)
	case Add:
		most, zeros = x+y, min(xZeros, yZeros)
	case Sub:
		zeros = min(xZeros, yZeros)
	case Mul:
		most, zeros = x*y, xZeros+yZeros
	case UMin:
		most, zeros = min(x, y), min(xZeros, yZeros)
	case UMax, SMin, SMax, Select:
		most, zeros = max(x, y), min(xZeros, yZeros)
	case ShlN:
		most, zeros = x<<n.N, xZeros+int(n.N)
	case ShrN:
		most, zeros = x>>n.N, max(xZeros-int(n.N), 0)
	case Shr, UDiv, Permute:
		most = x
	case MulHigh:
		most = x * y >> 32
	case Splat, First:
		most, zeros = x, xZeros
	case Compare:
		most = 1
	case ToHalf:
		most = math.MaxUint16
	case Load:
		most = 1<<(8*n.Bytes) - 1
	}
	n.Data = n.Class == Vector && (!n.Op.Pure() && n.Op != LoadSplat || slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Data }))
	if n.Class == Mask {
		most, zeros = 1, 0
	}
	n.Max, n.Zeros = uint32(min(most, math.MaxUint32)), uint8(min(zeros, 32))
}
