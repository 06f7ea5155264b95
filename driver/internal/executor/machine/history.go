package machine

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// stamp says who accessed memory, and when.
type stamp struct {
	inst *code.Inst // nil for a copy or a fill
	// command counts from 1. group is the number of the workgroup.
	command, group uint32
	// epoch counts the barriers that the workgroup has passed, and wave those of the subgroup.
	epoch uint32
	wave  uint16
	lane  uint16
}

// severalLanes stands for the lane where more than one made an access.
const severalLanes = math.MaxUint16

func (s stamp) isAtomic() bool { return s.inst != nil && s.inst.Kind == code.Atomic }

// relation says what lies between two accesses.
type relation uint8

const (
	ordered relation = iota
	inWorkgroup
	betweenWorkgroups
	betweenCommands
)

// clock decides which accesses are ordered.
type clock struct {
	// command is the one that is running. Those before fence are behind a barrier.
	command, fence uint32
	subgroupSize   uint16
	handovers
}

// relate compares an access with one of the running command.
func (c *clock) relate(other, now stamp) relation {
	switch {
	case other.command < c.fence:
		return ordered
	case other.command != now.command:
		return betweenCommands
	case c.orders(other, now):
		return ordered
	case other.group != now.group:
		return betweenWorkgroups
	case other.epoch != now.epoch, other.lane == now.lane,
		other.wave != now.wave && other.lane/c.subgroupSize == now.lane/c.subgroupSize:
		return ordered
	}
	return inWorkgroup
}

// conflict is relate, but lets atomics of one launch meet.
func (c *clock) conflict(other, now stamp) relation {
	r := c.relate(other, now)
	if r != betweenCommands && other.isAtomic() && now.isAtomic() {
		return ordered
	}
	return r
}

// record notes an access. Workgroups and commands run in turn, so of two accesses that are not
// ordered, the earlier conflicts with all that the later does, unless they are of one workgroup.
func (c *clock) record(last *stamp, now stamp) {
	switch c.relate(*last, now) {
	case ordered:
		*last = now
	case inWorkgroup:
		last.lane = severalLanes
	}
}

// cell is the accesses to a word or a byte that a later one may conflict with.
type cell struct{ write, read stamp }

const pageBytes = 1024

// history has a page of cells for each part of a memory that has been accessed. A page has a cell
// for each word, until something narrower is accessed in it.
type history [][]cell

func newHistory(size uint64) history { return make(history, (size+pageBytes-1)/pageBytes) }

// cell returns the cell that starts at a byte, and how many bytes it covers, which is at most limit.
func (h history) cell(at uint64, limit int) (*cell, int) {
	page := &h[at/pageBytes]
	if *page == nil {
		*page = make([]cell, pageBytes/4)
	}
	if len(*page) < pageBytes {
		if at%4 == 0 && limit >= 4 {
			return &(*page)[at%pageBytes/4], 4
		}
		words := *page
		*page = make([]cell, pageBytes)
		for i := range *page {
			(*page)[i] = words[i/4]
		}
	}
	return &(*page)[at%pageBytes], 1
}
