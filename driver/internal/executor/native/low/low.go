// Package low is the form between the executor's code and a processor's. A function runs one wave: as many invocations
// as a vector register has lanes. It is in SSA form, all its branches are real jumps, and its values are words of 32 bits.
package low

// MaxLanes is the most that a processor has.
const MaxLanes = 16

// Lanes has a word for each lane.
type Lanes [MaxLanes]uint32

// Class is the kind of register that holds a value.
type Class uint8

// The classes.
const (
	None   Class = iota // no value
	Scalar              // one word, or the pointer of a Window
	Vector              // a word for each lane
	Mask                // a bit for each lane
)

// Op is an operation.
type Op uint8

// These have no instruction of their own.
const (
	Const Op = iota // N, the bits N of a mask, or Lanes
	Input           // the word at offset N of the frame
	Param           // of a block
)

// Operations on integers, in scalars or in vectors. The first four work on masks too.
// A scalar shift takes its count modulo 32; a vector's count may be anything.
const (
	And Op = iota + Param + 1
	Or
	Xor
	AndNot // y without the bits of x
	Add
	Sub
	Mul
	UMin
	UMax
	SMin
	SMax
	Shl
	Shr
	Sar
	ShlN // by N
	ShrN
	SarN
	MulHigh // of unsigned scalars
	UDiv    // of scalars; the divisor is not 0
	Compare // by the Cond N. Vectors give a mask, and scalars 0 or 1
	Select  // y where the mask x is set, or else z. For scalars: z if x and y are as the Cond N says, or else w
)

// Operations on vectors of floats. Those with a D take pairs of lanes as doubles.
const (
	FAdd Op = iota + Select + 1
	FSub
	FMul
	FDiv
	FMin // x if it is less, or else y
	FMax // x if it is greater, or else y
	Fma
	FSqrt
	FRound   // by the Rounding N
	FScale   // x times 2 to the y, which is whole
	FCompare // the mask of lanes whose outcome is among the Outcomes N
	DAdd
	DSub
	DMul
	DDiv
	DFma
	DSqrt
	DRound
	DCompare // sets all bits of a double, or none
	FromInt
	ToInt    // rounds toward 0; what does not fit gives 1<<31
	FromHalf // of the low 16 bits, the others being 0
	ToHalf
	ToDouble   // of the first half of the lanes
	FromDouble // into the first half
)

// Operations that move bits between lanes or classes. A quad is four neighbouring lanes.
const (
	Splat        Op = iota + FromDouble + 1 // a scalar in every lane; as a mask, its low bit
	First                                   // lane 0
	Permute                                 // lane y of x, modulo the lanes
	ZipLow                                  // x0 y0 x1 y1 in each quad
	ZipHigh                                 // x2 y2 x3 y3
	Pick                                    // two lanes of x and two of y in each quad, by the four pairs of bits in N
	MulPairs                                // the 64-bit products of the even lanes
	MulAddHalves                            // the sum of the two products of signed halves
	SignedBytes                             // byte N of each half, with its sign extended through that half
)

// Operations that read memory, or have an effect. Loads and stores take an open window first, and are N bytes from its origin.
const (
	Open        Op = iota + SignedBytes + 1 // checks the Window at the index x, and gives its pointer
	Load                                    // Bytes for each lane, one after another; or one scalar
	LoadSigned                              // the same, with the sign extended
	LoadHalf                                // the same, as by FromHalf
	LoadSplat                               // one word for all lanes
	LoadQuads                               // 16 bytes for each quad, from the offsets in Lanes
	Gather                                  // word x of the region N, under the mask y; other lanes get 0
	GatherQuads                             // 16 bytes of the region N for each quad q, at the offset in lane Lanes[q] of x
	Get                                     // the vector N of the frame's exchange
	Store                                   // Bytes of each lane of z one after another, under the mask y
	StoreLanes                              // the same at the offsets in Lanes. For 16 Bytes, lane l stores quad l/4 of value l%4
	Scatter                                 // Bytes of each lane of z at the offsets x in the region N, under the mask y. Quads are as for StoreLanes
	Atomic                                  // changes what Scatter would store to, lane after lane. The exchange has its operands from vector 2 on, and gets the old values
	Close                                   // ends the stores to a window
	Put                                     // sets the vector N of the exchange
	Call                                    // leaves for the host with the request N
)

// Pure reports whether the result depends on the arguments alone.
func (op Op) Pure() bool { return op < Open }

// hasEffect reports whether the operation must run even if nothing uses it.
func (op Op) hasEffect() bool { return op >= Store }

// Commutes reports whether the first two arguments may trade places.
func (op Op) Commutes() bool {
	switch op {
	case And, Or, Xor, Add, Mul, UMin, UMax, SMin, SMax, MulHigh, FAdd, FMul, Fma, DAdd, DMul, DFma, MulPairs, MulAddHalves:
		return true
	}
	return false
}

// Cond is a comparison of integers. Its low bit negates it.
type Cond = int64

// The comparisons.
const (
	Equal Cond = iota
	NotEqual
	ULess
	UAtLeast
	SLess
	SAtLeast
)

// Outcomes is a set of the ways in which two floats can compare.
type Outcomes = int64

// The outcomes.
const (
	Less Outcomes = 1 << iota
	Same
	Greater
	Unordered
)

// Rounding is a direction.
type Rounding = int64

// The roundings.
const (
	ToEven Rounding = iota
	Down
	Up
	ToZero
)

// Change is what an atomic does to a value, given the operands x and y.
type Change uint8

// The changes. A NaN gives way to any other float.
const (
	Keep Change = iota
	Replace
	ReplaceIfEqual // by x, if it is y
	Sum
	BitsAnd
	BitsOr
	BitsXor
	LeastUnsigned
	MostUnsigned
	LeastSigned
	MostSigned
	FloatSum
	LeastFloat
	MostFloat
)

// Node is an instruction and its value.
type Node struct {
	Op    Op
	Class Class
	Bytes uint8
	// The value is a multiple of 1<<Zeros, and at most Max.
	Zeros uint8
	Max   uint32
	// Data is set if its lanes have come from memory, and so are unlikely to be in any order.
	Data bool
	// Change is that of an Atomic, and Locked is set if other cores can reach its place.
	Change Change
	Locked bool
	ID     int
	N      int64
	Args   []*Node
	Lanes  *Lanes
	// Window is set for Open.
	Window *Window
	// Block is nil for constants and inputs.
	Block *Block
}

// Block is a run of instructions. It ends with a jump to Next, or returns if that is nil.
type Block struct {
	Params, Nodes []*Node
	// If Test is set, the block goes on to Side when that holds, and to Next otherwise. Both follow it at once, and have no other way in.
	Test *Test
	Side *Block
	Next *Block
	Args []*Node // for the parameters of Next
	// Loop is the innermost.
	Loop  *Loop
	Index int

	// skip leads to a higher dominator, so that a search takes logarithmic time.
	dominator, skip *Block
	depth           int
}

// Test compares two scalars, or one mask with 0.
type Test struct {
	Cond Cond
	Args []*Node
}

// Loop is the blocks from Header to Latch, which has the only jump back.
type Loop struct {
	Before, Header, Latch *Block
	Parent                *Loop
	depth                 int
}

// holds reports whether inner is l or lies in it. A nil loop is the whole function.
func (l *Loop) holds(inner *Loop) bool {
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner == l
}

// Func is the code of a wave.
type Func struct {
	Blocks  []*Block
	Windows []*Window
	// Nodes bounds the IDs.
	Nodes int
}

// Machine is what differs between processors, as far as the choice of operations goes.
type Machine struct {
	// Registers counts those for vectors.
	Lanes, Registers int
	// Scales is set if it has FScale.
	Scales bool
}
