package spmd

import (
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

// permute gives each lane the value of another.
func (l *lowering) permute(x value, from word) value {
	for i, half := range x {
		switch {
		case half.uniform || from == l.lane():
		case half.linear() && from.constant():
			x[i] = linear(half.base, l.Each(func(lane int) uint32 { return half.offsets.Lanes[int(from.offsets.Lanes[lane])%l.Lanes] }))
		default:
			x[i] = l.apply(low.Permute, half, from)
			x[i].uniform = from.uniform
		}
	}
	return x
}

// shuffle gives a lane its own value if it names one outside its subgroup.
func (l *lowering) shuffle(x value, from word) value {
	size := l.constant(uint32(min(l.program.SubgroupSize, l.Lanes)))
	first := l.sub(l.lane(), l.urem(l.lane(), size))
	return l.permute(x, l.choose(l.compare(low.ULess, from, size), l.add(first, from), l.lane()))
}

// scan combines lanes at doubling distances. Idle lanes count as the identity.
func (l *lowering) scan(in *code.Inst, x value) value {
	cluster, identity := min(in.Cluster, l.Lanes), l.wideConstant(in.Identity)
	x = l.chooseBoth(l.running, x, identity)
	if in.Operation == spec.GroupOperationReduce || in.Operation == spec.GroupOperationClusteredReduce {
		for distance := 1; distance < cluster; distance *= 2 {
			x = l.compute(in.Op, x, l.permute(x, l.xor(l.lane(), l.constant(uint32(distance)))))
		}
		if cluster == l.Lanes {
			return l.permute(x, l.constant(0))
		}
		return x
	}
	x = l.prefixes(x, cluster, func(x, y value) value { return l.compute(in.Op, x, y) })
	if in.Operation == spec.GroupOperationExclusiveScan {
		exists, y := l.earlier(x, 1, cluster)
		return l.chooseBoth(exists, y, identity)
	}
	return x
}

// prefixes combines each lane with those before it in its cluster.
func (l *lowering) prefixes(x value, cluster int, combine func(x, y value) value) value {
	for distance := 1; distance < cluster; distance *= 2 {
		exists, y := l.earlier(x, distance, cluster)
		x = l.chooseBoth(exists, combine(y, x), x)
	}
	return x
}

// earlier gives each lane the value from some distance before it, if its cluster has such a lane.
func (l *lowering) earlier(x value, distance, cluster int) (exists word, y value) {
	d := l.constant(uint32(distance))
	exists = l.compare(low.UAtLeast, l.urem(l.lane(), l.constant(uint32(cluster))), d)
	return exists, l.permute(x, l.choose(exists, l.sub(l.lane(), d), l.lane()))
}

// barrier lets the other waves of the workgroup catch up. The lanes of one are in step anyway.
func (l *lowering) barrier(in *code.Inst) {
	l.closeWindows()
	clear(l.runs)
	wide := in.Scope != spec.ScopeInvocation && (in.Scope != spec.ScopeSubgroup || l.program.SubgroupSize > l.Lanes)
	if wide && l.waves() > 1 {
		l.NewN(low.Call, low.None, low.Barrier)
		l.wave.Barriers = true
	}
}
