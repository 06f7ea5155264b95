package machine

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// Fault is what the sanitizer finds.
type Fault struct {
	// Loc is FILE:LINE:COL, or empty.
	Loc, Text string
}

func (f *Fault) Error() string { return f.Text }

// Sanitizer runs commands one at a time, and stops at the first fault.
type Sanitizer struct {
	clock
	loopBudget int
}

// NewSanitizer returns a sanitizer for a device that ends loops after loopBudget trips, unless that is 0.
func NewSanitizer(subgroupSize, loopBudget int) *Sanitizer {
	return &Sanitizer{clock{fence: 1, subgroupSize: uint16(subgroupSize)}, loopBudget}
}

// Barrier orders all commands so far before those that follow.
func (z *Sanitizer) Barrier() { z.fence = z.command + 1 }

// Transfer checks a copy or a fill, which writes the first range and reads any other.
func (z *Sanitizer) Transfer(ranges []Range) error {
	z.command++
	now := stamp{command: z.command}
	for i, r := range ranges {
		for at, end := r.Offset, r.Offset+r.Size; at < end; {
			c, n := r.Buffer.history.cell(uint64(at), int(min(end-at, 4)))
			other, own := c.write, &c.read
			if i == 0 {
				if own = &c.write; z.relate(other, now) == ordered {
					other = c.read
				}
			}
			if z.relate(other, now) != ordered {
				return &Fault{Text: "missing barrier between dispatches: a copy or a fill conflicts with " + describe(other.inst)}
			}
			z.record(own, now)
			at += int64(n)
		}
	}
	return nil
}

// Run runs a launch, a workgroup at a time.
//
// A load is a fault only if its value is used. Where a store conflicts with a load that is already
// past, the launch is run again from the same memory, now knowing which loads race.
func (z *Sanitizer) Run(k *Kernel, l *Launch) (err error) {
	defer catch(&err)
	z.command++
	if len(k.machines) == 0 {
		m := newMachine(k, 1)
		m.shadow = newShadow(m, z)
		k.machines = append(k.machines, m)
	}
	s := k.machines[0].shadow
	restore := snapshot(k.program, l)
	s.contested, s.replaying = map[spot][]stamp{}, false
	s.run(l)
	if len(s.contested) > 0 {
		restore()
		s.replaying = true
		s.run(l)
	}
	return nil
}

// snapshot returns a function that undoes what a launch writes.
func snapshot(p *code.Program, l *Launch) (restore func()) {
	var live, saved [][]byte
	for _, r := range p.Regions {
		if bound, ok := l.rangeOf(r); ok && r.Space == code.Buffer && r.Written {
			live = append(live, bound.bytes(), bound.undefined())
			saved = append(saved, slices.Clone(bound.bytes()), slices.Clone(bound.undefined()))
		}
	}
	return func() {
		for i := range live {
			copy(live[i], saved[i])
		}
	}
}

// where names the place of an instruction.
func where(site *code.Site) string {
	if site.Loc != "" {
		return site.Loc
	}
	return fmt.Sprint("word ", site.Word)
}

// describe names an access in a report.
func describe(in *code.Inst) string {
	if in == nil {
		return "a copy or a fill"
	}
	kind := "atomic"
	switch in.Kind {
	case code.Load:
		kind = "load"
	case code.Store:
		kind = "store"
	}
	return fmt.Sprintf("the %s at %s of kernel %s", kind, where(in.Site), in.Site.Kernel)
}

func (r relation) String() string {
	switch r {
	case inWorkgroup:
		return "data race within a workgroup"
	case betweenWorkgroups:
		return "data race between workgroups"
	}
	return "missing barrier between dispatches"
}

// fail stops the launch with a report on a lane.
func (s *shadow) fail(site *code.Site, lane int32, kind any, format string, args ...any) {
	place := ""
	if site.Loc == "" {
		place = ", at " + where(site)
	}
	panic(&Fault{site.Loc, fmt.Sprintf("kernel %s: %v: %s%s, %s",
		site.Kernel, kind, s.invocation(s.group, int(lane)), place, fmt.Sprintf(format, args...))})
}

func (s *shadow) invocation(group uint64, lane int) string {
	id := s.m.launch.GroupID(group)
	name := fmt.Sprintf("workgroup (%d,%d,%d)", id[0], id[1], id[2])
	if lane == severalLanes {
		return "invocations of " + name
	}
	local := s.m.localID(lane)
	return fmt.Sprintf("invocation (%d,%d,%d) of %s", local[0], local[1], local[2], name)
}

// origin says why a value is tainted.
type origin struct {
	cause cause
	inst  *code.Inst
	// For a race.
	other    *code.Inst
	relation relation
}

type cause uint8

const (
	undefinedValue cause = iota
	uninitializedMemory
	padding
	idleLane
	race
)

// originID is a position in the shadow's origins. The zero ID is an undefined value.
type originID uint32

func (s *shadow) intern(o origin) originID {
	id, ok := s.originIDs[o]
	if !ok {
		id = originID(len(s.origins))
		s.origins, s.originIDs[o] = append(s.origins, o), id
	}
	return id
}

// failOnUse reports that a tainted value has come to matter.
func (s *shadow) failOnUse(site *code.Site, lane int32, id originID, use string) {
	switch o := s.origins[id]; o.cause {
	case undefinedValue:
		s.fail(site, lane, "uninitialized value", "%s an undefined value", use)
	case idleLane:
		s.fail(site, lane, "uninitialized value", "%s a value that the shuffle at %s took from a lane that was not running", use, where(o.inst.Site))
	case uninitializedMemory:
		s.fail(site, lane, "uninitialized memory", "%s a value read at %s from a part of %s that was never written",
			use, where(o.inst.Site), o.inst.Region.Name)
	case padding:
		s.fail(site, lane, "out of bounds", "%s a value read at %s from beyond the end of %s", use, where(o.inst.Site), o.inst.Region.Name)
	default:
		s.fail(site, lane, o.relation, "%s a value read at %s from %s, with no barrier between that and %s",
			use, where(o.inst.Site), o.inst.Region.Name, describe(o.other))
	}
}
