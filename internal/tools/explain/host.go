package explain

// host is what a plan does with buffers.
type host struct {
	// steps are the first of total.
	steps           []*step
	total, launches int
	buffers         []*buffer
}

// step is a launch, or another step of a plan that touches buffers.
type step struct {
	origin
	title string
	// kernel is the position of the kernel in the program, or -1.
	kernel int
	grid   []string
	// bound has the buffer at each of the kernel's bindings, and params the value of each parameter.
	bound  []*buffer
	params []string
	// control names the loops and branches around the step.
	control       []string
	reads, writes []*buffer
	inputs        []input
}

// input is a buffer that an earlier step has written.
type input struct {
	step   int
	buffer *buffer
}

// role is what a buffer is for.
type role string

const (
	argument  role = "argument"
	constant  role = "constant"
	variable  role = "variable"
	temporary role = "temporary"
	result    role = "result"
	// carried is a register that control flow points at other buffers.
	carried role = "carried"
)

// unknown stands for a size that is computed at run time.
const unknown = -1

type buffer struct {
	name, shape string
	role        role
	size        int64
	// An arena is only there to hold its parts, each at its offset.
	isArena bool
	arena   *buffer
	offset  int64
	parts   []*buffer
	// first and last are the steps between which the content matters, if it is used.
	first, last int
	used        bool
}

func (b *buffer) use(first, last int) {
	if !b.used {
		b.first, b.last, b.used = first, last, true
	}
	b.first, b.last = min(b.first, first), max(b.last, last)
}
