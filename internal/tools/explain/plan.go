package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// planReader goes through a plan once, taking each loop and both sides of each branch.
type planReader struct {
	host
	program   *program.Program
	origins   map[string][]origin
	maxSteps  int
	control   []string
	constants map[program.Reg]int64
	// causes names what each other scalar register depends on.
	causes map[program.Reg][]string
	// plain is set for those that are an argument or one of its sizes.
	plain     map[program.Reg]bool
	registers map[program.Buf]*buffer
	globals   map[int]*buffer
	// sliced and whole have the registers that some step uses in those ways.
	sliced, whole map[program.Buf]bool
	// writers has the steps whose writes to a buffer may still be there.
	writers map[*buffer][]int
}

func readPlan(p *program.Program, origins map[string][]origin, maxSteps int) *host {
	r := &planReader{
		program: p, origins: origins, maxSteps: maxSteps,
		constants: map[program.Reg]int64{}, causes: map[program.Reg][]string{}, plain: map[program.Reg]bool{},
		registers: map[program.Buf]*buffer{}, writers: map[*buffer][]int{},
		globals: map[int]*buffer{}, sliced: map[program.Buf]bool{}, whole: map[program.Buf]bool{},
	}
	r.findUses(p.Plan.Steps)
	r.read(p.Plan.Steps)
	arenas, others := 0, 0
	for _, b := range r.buffers {
		switch {
		case b.name != "":
		case b.isArena:
			b.name = "arena " + strconv.Itoa(arenas)
			arenas++
		default:
			b.name = "t" + strconv.Itoa(others)
			others++
		}
	}
	return &r.host
}

func (r *planReader) findUses(steps []program.Step) {
	for _, s := range steps {
		for _, register := range s.Bufs {
			if s.Op == program.OpSlice {
				r.sliced[register] = true
			} else if s.Op != program.OpFree {
				r.whole[register] = true
			}
		}
		r.findUses(slices.Concat(s.Cond, s.Body, s.Else))
	}
}

func (r *planReader) read(steps []program.Step) {
	for _, s := range steps {
		switch s.Op {
		case program.OpLaunch:
			r.launch(s)
		case program.OpCopy:
			r.transfer("copy", s.Bufs[1:], s.Bufs[:1])
		case program.OpZero:
			r.transfer("clear", nil, s.Bufs)
		case program.OpWrite:
			r.transfer("host write", nil, s.Bufs)
		case program.OpRead:
			r.transfer("host read", s.Bufs, nil)
			r.scalar(s)
		case program.OpPrintMemRef:
			r.transfer("print", s.Bufs, nil)
		case program.OpReturn:
			r.results(s)
		case program.OpIf:
			r.branch(s)
		case program.OpWhile:
			r.loop(s)
		case program.OpMove:
			r.move(s)
		default:
			r.define(s)
		}
	}
}

// define reads a step that only sets a register.
func (r *planReader) define(s program.Step) {
	if len(s.Out) > 0 {
		r.scalar(s)
	}
	// Both sides of a branch may set a register, and then the first is shown.
	if len(s.OutBufs) == 0 || r.registers[s.OutBufs[0]] != nil {
		return
	}
	if known := r.sameAs(s); known != nil {
		r.registers[s.OutBufs[0]] = known
		return
	}
	b := r.newBuffer(s.OutBufs[0], temporary)
	switch s.Op {
	case program.OpArg:
		t := r.program.Args[s.Index]
		b.name, b.role, b.shape, b.size = "arg"+strconv.Itoa(s.Index), argument, shapeOf(t.String()), bytesOf(t)
	case program.OpGlobal:
		g := r.program.Globals[s.Index]
		b.name, b.role, b.size = "@"+g.Name, constant, g.Size
		r.globals[s.Index] = b
		if g.Mutable {
			b.role = variable
		}
	case program.OpStatus:
		b.name, b.role, b.size = "status", variable, 4
	case program.OpPrintBuffer:
		b.name, b.role, b.size = "prints", variable, 4*program.PrintWords
	case program.OpAlloc:
		b.size, b.isArena = r.number(s.In[0]), r.sliced[s.OutBufs[0]] && !r.whole[s.OutBufs[0]]
	case program.OpSlice:
		b.arena, b.offset, b.size = r.registers[s.Bufs[0]], r.number(s.In[0]), r.number(s.In[1])
		b.arena.parts = append(b.arena.parts, b)
	}
}

// sameAs returns the buffer that a step only names again: a global, or one that it takes a window of.
func (r *planReader) sameAs(s program.Step) *buffer {
	switch {
	case s.Op == program.OpGlobal:
		return r.globals[s.Index]
	case s.Op == program.OpSlice && !r.registers[s.Bufs[0]].isArena:
		return r.registers[s.Bufs[0]]
	}
	return nil
}

func (r *planReader) newBuffer(register program.Buf, use role) *buffer {
	b := &buffer{role: use, size: unknown}
	r.buffers, r.registers[register] = append(r.buffers, b), b
	return b
}

func bytesOf(t program.Type) int64 {
	size := int64(t.DType.Size())
	for _, n := range t.Shape {
		if n == program.Dynamic {
			return unknown
		}
		size *= int64(n)
	}
	return size
}

// shapeOf returns the 4x8xf32 of a tensor or memref type.
func shapeOf(t string) string {
	_, inside, _ := strings.Cut(strings.TrimSuffix(t, ">"), "<")
	shape, _, _ := strings.Cut(inside, ",")
	return shape
}

// scalar notes what a scalar register holds: a constant, or something that follows from the call.
func (r *planReader) scalar(s program.Step) {
	var causes []string
	switch s.Op {
	case program.OpConst:
		r.constants[s.Out[0]] = s.Value
	case program.OpArg:
		causes = []string{fmt.Sprintf("arg%d", s.Index)}
	case program.OpDim:
		causes = []string{fmt.Sprintf("arg%d.dim%d", s.Index, s.Value)}
	case program.OpRead:
		causes = []string{"data"}
	default:
		for _, in := range s.In {
			causes = append(causes, r.causes[in]...)
		}
	}
	r.plain[s.Out[0]] = s.Op == program.OpArg || s.Op == program.OpDim
	slices.Sort(causes)
	r.causes[s.Out[0]] = slices.Compact(causes)
}

func (r *planReader) number(register program.Reg) int64 {
	if n, ok := r.constants[register]; ok {
		return n
	}
	return unknown
}

// spell returns the constant in a register, or else what it is a function of.
func (r *planReader) spell(register program.Reg) string {
	if n, ok := r.constants[register]; ok {
		return strconv.FormatInt(n, 10)
	}
	if r.plain[register] {
		return r.causes[register][0]
	}
	return "f(" + clip(strings.Join(r.causes[register], ", "), maxName) + ")"
}

func (r *planReader) move(s program.Step) {
	for _, out := range s.Out {
		r.causes[out] = []string{"control flow"}
	}
	for i, source := range r.lookUp(s.Bufs) {
		b := r.registers[s.OutBufs[i]]
		if b == nil {
			b = r.newBuffer(s.OutBufs[i], carried)
		}
		r.addWriters(b, r.writers[source]...)
	}
}

func (r *planReader) lookUp(registers []program.Buf) (buffers []*buffer) {
	for _, register := range registers {
		buffers = append(buffers, r.registers[register])
	}
	return buffers
}

// maxWriters keeps the edges of the graph in proportion to its steps.
const maxWriters = 16

func (r *planReader) addWriters(b *buffer, steps ...int) {
	all := slices.Concat(r.writers[b], steps)
	slices.Sort(all)
	all = slices.Compact(all)
	r.writers[b] = all[max(0, len(all)-maxWriters):]
}

func (r *planReader) within(control string, steps ...[]program.Step) {
	r.control = append(r.control, control)
	r.read(slices.Concat(steps...))
	r.control = r.control[:len(r.control)-1]
}

func (r *planReader) branch(s program.Step) {
	other := maps.Clone(r.writers)
	r.within("if", s.Body)
	other, r.writers = r.writers, other
	r.within("else", s.Else)
	for b, steps := range other {
		if !slices.Equal(steps, r.writers[b]) {
			r.addWriters(b, steps...)
		}
	}
}

func (r *planReader) loop(s program.Step) {
	start, outside := r.total, r.buffers
	r.within("loop", s.Cond, s.Body)
	for _, b := range outside {
		if b.used && b.last >= start {
			b.use(start, r.total-1)
		}
	}
}

func (r *planReader) launch(s program.Step) {
	k := &r.program.Kernels[s.Index]
	launch := &step{title: k.Name, kernel: s.Index}
	if queue := r.origins[s.Loc]; len(queue) > 0 {
		launch.origin, r.origins[s.Loc] = queue[0], queue[1:]
	}
	for _, register := range s.In[:3] {
		launch.grid = append(launch.grid, r.spell(register))
	}
	for _, register := range s.In[3:] {
		launch.params = append(launch.params, r.spell(register))
	}
	launch.bound = r.lookUp(s.Bufs)
	var bound []*buffer
	for i, b := range launch.bound {
		bound = appendOnce(bound, b)
		if k.Bindings[i].Read {
			launch.reads = appendOnce(launch.reads, b)
		}
		if k.Bindings[i].Write {
			launch.writes = appendOnce(launch.writes, b)
		}
	}
	nameShapes(bound, launch.buffers)
	r.launches++
	r.add(launch)
}

// nameShapes gives the buffers of a launch the shapes of its operands, where the two lists agree.
func nameShapes(buffers []*buffer, types []*ir.Type) {
	if len(buffers) != len(types) {
		return
	}
	for i, b := range buffers {
		if t := types[i]; b.size == unknown || b.size == t.NumElements()*int64(t.Elem().Bytes()) {
			b.shape = cmp.Or(b.shape, shapeOf(t.String()))
		}
	}
}

func appendOnce(buffers []*buffer, b *buffer) []*buffer {
	if slices.Contains(buffers, b) {
		return buffers
	}
	return append(buffers, b)
}

func (r *planReader) results(s program.Step) {
	buffers := r.lookUp(s.Bufs)
	for i, t := range r.program.Results {
		if t.Kind == program.Scalar {
			continue
		}
		if b := buffers[0]; b.name == "" {
			b.name, b.shape = "result"+strconv.Itoa(i), shapeOf(t.String())
			if b.role == temporary {
				b.role = result
			}
		}
		buffers = buffers[1:]
	}
	r.transfer("return", s.Bufs, nil)
}

func (r *planReader) transfer(title string, reads, writes []program.Buf) {
	r.add(&step{title: title, kernel: -1, reads: r.lookUp(reads), writes: r.lookUp(writes)})
}

func (r *planReader) add(s *step) {
	at := r.total
	r.total++
	for _, b := range slices.Concat(s.reads, s.writes) {
		b.use(at, at)
	}
	if at >= r.maxSteps {
		return
	}
	s.control = slices.Clone(r.control)
	for _, b := range s.reads {
		for _, from := range r.writers[b] {
			s.inputs = append(s.inputs, input{from, b})
		}
	}
	for _, b := range s.writes {
		// A step may write only a part. But if it also reads the buffer, the earlier writers lead to it.
		if slices.Contains(s.reads, b) {
			delete(r.writers, b)
		}
		r.addWriters(b, at)
	}
	r.steps = append(r.steps, s)
}
