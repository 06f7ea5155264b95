package machine

import (
	"iter"
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// clusters divides each workgroup into runs of size lanes, and yields the first lane of each with
// those of its lanes that are running. The last run of a workgroup may be short.
func (m *machine) clusters(size int) iter.Seq2[int32, []int32] {
	return func(yield func(int32, []int32) bool) {
		invocations := int32(m.program.Invocations())
		for rest := m.active; len(rest) > 0; {
			local := rest[0] % invocations
			first := rest[0] - local&int32(size-1)
			end := min(first+int32(size), rest[0]-local+invocations)
			n := 1
			for n < len(rest) && rest[n] < end {
				n++
			}
			if !yield(first, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// shuffle gives a lane its own value if it names one outside its subgroup.
func (m *machine) shuffle(s *step) {
	for first, lanes := range m.clusters(m.program.SubgroupSize) {
		last := uint64(lanes[len(lanes)-1] - first)
		for _, l := range lanes {
			from := l
			if s.B[l] <= last {
				from = first + int32(s.B[l])
			}
			s.D[l] = s.A[from]
		}
	}
}

func (m *machine) scan(s *step) {
	for _, lanes := range m.clusters(s.Cluster) {
		total := s.Identity
		for i, l := range lanes {
			s.D[l] = total
			if i == 0 {
				total = s.A[l]
			} else {
				total = m.scalar.Apply(s.Op.Run, total, s.A[l], 0)
			}
			if s.Operation == spec.GroupOperationInclusiveScan {
				s.D[l] = total
			}
		}
		if isReduction(s.Operation) {
			for _, l := range lanes {
				s.D[l] = total
			}
		}
	}
}

func isReduction(operation spec.GroupOperation) bool {
	return operation == spec.GroupOperationReduce || operation == spec.GroupOperationClusteredReduce
}

// factor is an element of a cooperative matrix.
type factor struct {
	reg  code.Reg
	lane int32
}

// factors yields the pairs that a lane's element of a product sums. first starts its subgroup.
func (m *machine) factors(s *step, first, lane int32) iter.Seq2[factor, factor] {
	return func(yield func(a, b factor) bool) {
		size := m.program.SubgroupSize
		element := func(number int) factor { return factor{s.Args[number/size], first + int32(number&(size-1))} }
		number := s.Element*size + int(lane-first)
		row, column := number/s.N, number%s.N
		for k := range s.K {
			if !yield(element(row*s.K+k), element(s.M*s.K+k*s.N+column)) {
				return
			}
		}
	}
}

func (m *machine) dot(s *step) {
	addend := m.reg(s.Args[len(s.Args)-1])
	for first, lanes := range m.clusters(m.program.SubgroupSize) {
		for _, l := range lanes {
			total := addend[l]
			for a, b := range m.factors(s, first, l) {
				if x, y := m.reg(a.reg)[a.lane], m.reg(b.reg)[b.lane]; s.Float {
					total = math.Float64bits(math.Float64frombits(total) + math.Float64frombits(x)*math.Float64frombits(y))
				} else {
					total += x * y
				}
			}
			s.D[l] = total
		}
	}
}
