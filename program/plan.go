package program

import "github.com/spvgen/spvgen/array"

// Plan is the host's part of a program: a structured program over registers.
//
// A scalar register has 64 bits. It holds a narrower integer zero-extended, and a float as its bits.
// A buffer register holds a range of a device buffer, or nothing. A buffer lives while some register
// refers to it, so registers may be copied, swapped and overwritten freely.
type Plan struct {
	// Scalars and Buffers are the numbers of registers of each kind.
	Scalars int `json:"scalars"`
	Buffers int `json:"buffers"`
	// Steps end with the plan's only OpReturn.
	Steps []Step `json:"steps"`
}

// Reg numbers a scalar register, from 0.
type Reg int

// Buf numbers a buffer register, from 0.
type Buf int

// Step is one instruction of a plan. Each Op says which fields it uses. Offsets and sizes are in bytes.
type Step struct {
	Op      Op    `json:"op"`
	Out     []Reg `json:"out,omitempty"`
	OutBufs []Buf `json:"out_bufs,omitempty"`
	// Index selects an argument, global, kernel or message.
	Index   int         `json:"index,omitempty"`
	In      []Reg       `json:"in,omitempty"`
	Bufs    []Buf       `json:"bufs,omitempty"`
	Value   int64       `json:"value,omitempty"`
	Bits    int         `json:"bits,omitempty"`
	DType   array.DType `json:"dtype,omitempty"`
	Text    string      `json:"text,omitempty"`
	Formats []Format    `json:"formats,omitempty"`
	// Loc is the FILE:LINE:COL that an error in this step is reported at. It is optional.
	Loc  string `json:"loc,omitempty"`
	Cond []Step `json:"cond,omitempty"`
	Body []Step `json:"body,omitempty"`
	Else []Step `json:"else,omitempty"`
}

// Op is the operation of a step.
type Op string

// Steps that set registers.
const (
	OpConst  Op = "const"  // Out[0] = Value
	OpArg    Op = "arg"    // Out[0] = scalar argument Index, or OutBufs[0] = shaped argument Index
	OpDim    Op = "dim"    // Out[0] = size of dimension Value of argument Index
	OpMove   Op = "move"   // Out = In and OutBufs = Bufs, all at once, so that it can swap
	OpSelect Op = "select" // Out[0] = In[1] if the low bit of In[0] is set, else In[2]
	OpExtSI  Op = "extsi"  // Out[0] = the low Bits of In[0], sign-extended to all 64 bits
	OpTruncI Op = "trunci" // Out[0] = the low Bits of In[0]
)

// Integer steps: Out[0] = In[0] op In[1]. They read the low Bits (1 to 64) of their operands and are
// named after the operations and the predicates of MLIR's arith dialect. Division by zero is an error.
const (
	OpAddI       Op = "addi"
	OpSubI       Op = "subi"
	OpMulI       Op = "muli"
	OpMulHighSI  Op = "mulhighsi" // the high half of arith.mulsi_extended
	OpMulHighUI  Op = "mulhighui" // the high half of arith.mului_extended
	OpDivSI      Op = "divsi"
	OpDivUI      Op = "divui"
	OpCeilDivSI  Op = "ceildivsi"
	OpCeilDivUI  Op = "ceildivui"
	OpFloorDivSI Op = "floordivsi"
	OpRemSI      Op = "remsi"
	OpRemUI      Op = "remui"
	OpAndI       Op = "andi"
	OpOrI        Op = "ori"
	OpXOrI       Op = "xori"
	OpShLI       Op = "shli"
	OpShRSI      Op = "shrsi"
	OpShRUI      Op = "shrui"
	OpMinSI      Op = "minsi"
	OpMinUI      Op = "minui"
	OpMaxSI      Op = "maxsi"
	OpMaxUI      Op = "maxui"
	OpEQ         Op = "eq"
	OpNE         Op = "ne"
	OpSLT        Op = "slt"
	OpSLE        Op = "sle"
	OpSGT        Op = "sgt"
	OpSGE        Op = "sge"
	OpULT        Op = "ult"
	OpULE        Op = "ule"
	OpUGT        Op = "ugt"
	OpUGE        Op = "uge"
)

// Float steps, for sums on the clock's readings. Their operands and results are f64, unless said otherwise.
const (
	OpAddF   Op = "addf"
	OpSubF   Op = "subf"
	OpMulF   Op = "mulf"
	OpDivF   Op = "divf"
	OpSIToFP Op = "sitofp" // Out[0] = the signed 64-bit integer In[0]
	OpTruncF Op = "truncf" // Out[0] = In[0], rounded to f32
)

// Steps on buffers. A range that lies outside its buffer is an error.
const (
	// OpAlloc sets OutBufs[0] to a new buffer of In[0] bytes, whose content is undefined.
	OpAlloc Op = "alloc"
	// OpSlice sets OutBufs[0] to the In[1] bytes of Bufs[0] at offset In[0]. If it is to be bound to a
	// kernel, the offset must be a multiple of Padding and of the target's OffsetAlignment.
	OpSlice Op = "slice"
	// OpFree empties the registers Bufs.
	OpFree Op = "free"
	// OpGlobal sets OutBufs[0] to global Index.
	OpGlobal Op = "global"
	// OpStatus sets OutBufs[0] to the status buffer, one 32-bit word that is 0 when the call starts.
	// A kernel fails the call with Messages[i] by storing i+1 there.
	OpStatus Op = "status"
	// OpPrintBuffer sets OutBufs[0] to the print buffer, in which kernels leave records for Formats.
	OpPrintBuffer Op = "print_buffer"
	// OpLaunch runs kernel Index on In[0] x In[1] x In[2] workgroups. The rest of In are its
	// Params, and Bufs are its Bindings. It does nothing if a count is 0.
	OpLaunch Op = "launch"
	// OpCopy copies In[2] bytes to Bufs[0] at offset In[0], from Bufs[1] at offset In[1].
	OpCopy Op = "copy"
	// OpZero clears In[1] bytes of Bufs[0] at offset In[0].
	OpZero Op = "zero"
	// OpRead sets Out[0] to the Bits (8, 16, 32 or 64) of Bufs[0] at offset In[0].
	OpRead Op = "read"
	// OpWrite stores the low Bits (8, 16, 32 or 64) of In[1] in Bufs[0] at offset In[0].
	OpWrite Op = "write"
)

// Control steps. A condition is the low bit of In[0].
const (
	OpIf     Op = "if"     // runs Body if the condition holds, and Else if not
	OpWhile  Op = "while"  // runs Cond; then, if the condition holds, runs Body and repeats
	OpAssert Op = "assert" // fails with message Index unless the condition holds
	// OpReturn gives the results in order. A scalar takes one of In. A shaped result takes one of
	// Bufs, and one of In for each dimension, static or not.
	OpReturn Op = "return"
)

// Host calls.
const (
	// OpPrint prints In[0], of type DType, as vector.print does but with no newline.
	OpPrint Op = "print"
	// OpPrintText prints Text.
	OpPrintText Op = "print_text"
	// OpPrintMemRef prints a view of Bufs[0] with elements of DType as printMemrefF32 and its kin do.
	// In holds its offset, then its sizes, then its strides, all in elements.
	OpPrintMemRef Op = "print_memref"
	// OpClock waits for the device, and sets Out[0] to the time in seconds, as the bits of an f64.
	OpClock Op = "clock"
)
