package hal

// Addresser is a Backend whose kernels can reach memory by its address.
type Addresser interface {
	// Address returns that of a range which is at a position among a launch's Ranges.
	Address(position int, r Range) (uint64, error)
}

// Watched is a Backend that the system may reset if one batch takes too long.
type Watched interface {
	Pace() Pace
}

// Pace is the speed of the slower devices of some kind. It is zero where nothing watches the device.
type Pace struct {
	// PerSecond counts the simple instructions of all invocations.
	PerSecond float64
	// Lanes is how many invocations take no longer than one.
	Lanes int64
}

// The paces of a GPU with memory of its own, and of any other.
var (
	DiscretePace   = Pace{PerSecond: 1e12, Lanes: 4096}
	IntegratedPace = Pace{PerSecond: 1e11, Lanes: 1024}
)

// Overlapper is a Backend that can take data while it runs a batch.
type Overlapper interface {
	// Overlap is called before a Submit, and end once the batch is over. In between, another goroutine may make buffers,
	// and write those that the batch does not use. The data may arrive only with end.
	Overlap() (end func() error)
}

// Doubted is a Backend whose driver must pass a test before it is trusted.
type Doubted interface {
	// Identity names the device and the build of its driver. cacheDir, unless it is empty, may keep the verdict.
	Identity() (identity, cacheDir string)
}

// Borrower is a Buffer that can use the host's memory in place of its own.
type Borrower interface {
	// Borrow reports whether it does so from now on. Data that is not writable is copied before the first write.
	Borrow(data []byte, writable bool) bool
	// GiveBack ends that. The content is then undefined.
	GiveBack()
}

// Interpreter is a Backend that may not compile a kernel for the processor.
type Interpreter interface {
	// Interpreted returns why it has not, or nil.
	Interpreted(Pipeline) error
}
