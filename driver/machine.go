package driver

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/hostprint"
	"github.com/spvgen/spvgen/program"
)

// machine is one run of a plan, which has been validated.
type machine struct {
	ctx     context.Context
	call    *Call
	program *program.Program
	queue   *queue

	scalars []uint64
	buffers []span
}

func newMachine(ctx context.Context, c *Call) *machine {
	p := c.exe.program
	return &machine{
		ctx: ctx, call: c, program: p, queue: &c.queue,
		scalars: make([]uint64, p.Plan.Scalars),
		buffers: make([]span, p.Plan.Buffers),
	}
}

func (m *machine) run(steps []program.Step) error {
	for i := range steps {
		if err := m.ctx.Err(); err != nil {
			return err
		}
		s := &steps[i]
		if err := m.step(s); err != nil {
			return located(s.Loc, err)
		}
		if len(m.queue.commands) >= maxCommands {
			if err := m.flush(); err != nil {
				return err
			}
		}
		if m.queue.load.seconds > partSeconds { // by copies
			if err := m.queue.cut(m.ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// in returns scalar operand i of a step.
func (m *machine) in(s *program.Step, i int) int64 { return int64(m.scalars[s.In[i]]) }

func (m *machine) holds(s *program.Step) bool { return m.in(s, 0)&1 != 0 }

func (m *machine) step(s *program.Step) (err error) {
	switch s.Op {
	case program.OpConst:
		m.scalars[s.Out[0]] = uint64(s.Value)
	case program.OpArg:
		m.argument(s)
	case program.OpDim:
		n := m.call.args[s.Index].shape[s.Value]
		if n > math.MaxInt32 { // an empty array passes every other check
			return unsupported("argument %d has a dimension of %d, which is over the limit of 2^31 - 1", s.Index, n)
		}
		m.scalars[s.Out[0]] = uint64(n)
	case program.OpMove:
		m.move(s)
	case program.OpSelect:
		m.scalars[s.Out[0]] = m.scalars[s.In[2-m.in(s, 0)&1]]
	case program.OpExtSI:
		m.scalars[s.Out[0]] = uint64(signExtend(m.scalars[s.In[0]], s.Bits))
	case program.OpTruncI:
		m.scalars[s.Out[0]] = truncate(m.scalars[s.In[0]], s.Bits)
	case program.OpAddF, program.OpSubF, program.OpMulF, program.OpDivF:
		m.scalars[s.Out[0]] = floatOp(s.Op, m.scalars[s.In[0]], m.scalars[s.In[1]])
	case program.OpSIToFP:
		m.scalars[s.Out[0]] = math.Float64bits(float64(int64(m.scalars[s.In[0]])))
	case program.OpTruncF:
		m.scalars[s.Out[0]] = uint64(math.Float32bits(float32(math.Float64frombits(m.scalars[s.In[0]]))))

	case program.OpAlloc, program.OpSlice, program.OpGlobal, program.OpStatus:
		return m.defineBuffer(s)
	case program.OpFree:
		for _, b := range s.Bufs {
			m.setBuffer(b, span{})
		}
	case program.OpLaunch:
		if err = m.launch(s); err == nil && m.queue.prints.isUsedBy(s, m.buffers) {
			err = m.flush() // so that its text comes before that of the next launch
		}
	case program.OpCopy:
		return m.copy(s)
	case program.OpZero:
		return m.zero(s)
	case program.OpRead:
		return m.read(s)
	case program.OpWrite:
		return m.write(s)

	case program.OpIf:
		if m.holds(s) {
			return m.run(s.Body)
		}
		return m.run(s.Else)
	case program.OpWhile:
		return m.while(s)
	case program.OpAssert:
		if !m.holds(s) {
			return messageError(m.program.Messages[s.Index])
		}
	case program.OpReturn:
		return m.setResults(s)

	case program.OpPrint:
		return m.print(hostprint.Element(array.FromBits(s.DType, m.scalars[s.In[0]]), 0))
	case program.OpPrintText:
		return m.print(s.Text)
	case program.OpPrintMemRef:
		return m.printMemRef(s)
	case program.OpPrintBuffer:
		var buffer span
		buffer, err = m.queue.printBuffer(s.Formats)
		m.setBuffer(s.OutBufs[0], buffer)
	case program.OpClock:
		err = m.flush()
		m.scalars[s.Out[0]] = math.Float64bits(time.Since(started).Seconds())

	default:
		m.scalars[s.Out[0]], err = integerOp(s.Op, m.scalars[s.In[0]], m.scalars[s.In[1]], s.Bits)
	}
	return err
}

func (m *machine) flush() error { return m.queue.flush(m.ctx) }

func (m *machine) argument(s *program.Step) {
	if arg := &m.call.args[s.Index]; len(s.Out) > 0 {
		m.scalars[s.Out[0]] = arg.bits
	} else {
		m.setBuffer(s.OutBufs[0], arg.data)
	}
}

// move reads all of its sources before it sets any register.
func (m *machine) move(s *program.Step) {
	scalars := make([]uint64, 0, 8)
	for _, r := range s.In {
		scalars = append(scalars, m.scalars[r])
	}
	for i, r := range s.Out {
		m.scalars[r] = scalars[i]
	}
	buffers := make([]span, 0, 8)
	for _, b := range s.Bufs {
		m.buffers[b].hold(1)
		buffers = append(buffers, m.buffers[b])
	}
	for i, b := range s.OutBufs {
		m.setBuffer(b, buffers[i])
		buffers[i].hold(-1)
	}
}

func (m *machine) while(s *program.Step) error {
	for {
		if err := m.ctx.Err(); err != nil {
			return err
		}
		if err := m.run(s.Cond); err != nil || !m.holds(s) {
			return err
		}
		if err := m.run(s.Body); err != nil {
			return err
		}
	}
}

// print waits for the device first, so that nothing is printed after a failed assertion.
func (m *machine) print(text string) error {
	if err := m.flush(); err != nil {
		return err
	}
	_, err := io.WriteString(m.call.exe.out, text)
	return err
}

func (m *machine) printMemRef(s *program.Step) error {
	whole, err := m.buffers[s.Bufs[0]].whole()
	if err != nil {
		return err
	}
	data, err := m.queue.read(m.ctx, whole)
	if err != nil {
		return err
	}
	view := hostprint.View{Offset: m.in(s, 0)}
	rank := len(s.In) / 2
	for d := range rank {
		view.Sizes = append(view.Sizes, m.in(s, 1+d))
		view.Strides = append(view.Strides, m.in(s, 1+rank+d))
	}
	text, err := hostprint.MemRef(&array.Array{DType: s.DType, Data: data}, view)
	if err != nil {
		return err
	}
	return m.print(text)
}
