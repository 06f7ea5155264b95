package low

// A frame is the memory of one wave. These are offsets in it.
const (
	// FrameResume is the address at which the code goes on.
	FrameResume = 0
	// FrameRequest says why the code has left.
	FrameRequest = 8
	// FrameFuel counts down at each trip of a loop. Below 0 the code leaves with Yield.
	FrameFuel = 12
	// FrameWindow holds the end of a window that is out of bounds, and then the host's pointer for it.
	FrameWindow = 16
	// FrameDetour is not 0 while stores go to such a window.
	FrameDetour = 24
	// The number of the wave in its workgroup, and three words each for that workgroup and the grid.
	FrameWave, FrameGroup, FrameGrid = 28, 32, 44
	// FrameExchange has ExchangeVectors for the arguments and results of requests.
	FrameExchange = 64
	FramePush     = FrameExchange + ExchangeVectors*VectorBytes
	// frameRegions has a pointer and a size for each region.
	frameRegions = FramePush + PushBytes
)

// Sizes of the parts of a frame.
const (
	VectorBytes     = 4 * MaxLanes
	ExchangeVectors = 7
	PushBytes       = 256
)

// RegionAt returns the offset of a region's pointer. Its size follows.
func RegionAt(region int) int { return frameRegions + 16*region }

// Request is why code leaves for the host.
type Request = int64

// The requests. Window w has Windows+w, and those from Services on are for the maker of the function to define.
const (
	Done Request = iota
	Yield
	Barrier
	// WriteBack ends a detour.
	WriteBack
	Windows
	Services Request = 1 << 24
)

// Window is the bytes of a region that some accesses reach from one index, so that one check serves them all. If the check fails,
// the host gives them a copy instead, which has zeros for what is out of bounds.
type Window struct {
	Number, Region int
	// Its origin is Header + (index + Bias) * Stride, and its accesses lie from Lo up to Hi bytes from there. The sum of the index wraps.
	Bias                   uint32
	Header, Stride, Lo, Hi int64
	// Pieces are the bounds of each.
	Pieces [][2]int64
	// Size is that of the region if it is known, or else 0.
	Size    int64
	Written bool
}

// Start returns the whole steps from the origin to the first access. The check starts there.
func (w *Window) Start() int64 {
	if w.Lo < 0 {
		return -((w.Stride - 1 - w.Lo) / w.Stride)
	}
	return w.Lo / w.Stride
}

// End returns the offset in the region at which the window ends, if it starts at the index 0. Its pointer is to that end.
func (w *Window) End() int64 { return w.Header + w.Hi - w.Start()*w.Stride }

// Proved reports whether the window is in bounds at every index up to most.
func (w *Window) Proved(most uint32) bool {
	return (int64(most)+int64(w.Bias+uint32(w.Start())))*w.Stride+w.End() <= w.Size
}
