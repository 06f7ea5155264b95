package translate

import (
	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// ballotWords is the length of a set of lanes.
const ballotWords = 4

func (t *translator) builtIn(b spec.BuiltIn) []code.Reg {
	axes := func(source code.Source) []code.Reg {
		return each(3, func(axis int) code.Reg { return t.input(source, uint64(axis), 32) })
	}
	switch b {
	case spec.BuiltInNumWorkgroups:
		return axes(code.GroupCount)
	case spec.BuiltInWorkgroupId:
		return axes(code.GroupID)
	case spec.BuiltInLocalInvocationId:
		return axes(code.LocalID)
	case spec.BuiltInWorkgroupSize:
		return each(3, func(axis int) code.Reg { return t.word(t.Kernel.WorkgroupSize[axis]) })
	case spec.BuiltInGlobalInvocationId:
		group, local := axes(code.GroupID), axes(code.LocalID)
		return each(3, func(axis int) code.Reg {
			return t.op(spec.OpIAdd, t.op(spec.OpIMul, group[axis], t.word(t.Kernel.WorkgroupSize[axis])), local[axis])
		})
	case spec.BuiltInLocalInvocationIndex:
		return []code.Reg{t.input(code.LocalIndex, 0, 32)}
	case spec.BuiltInSubgroupSize:
		if t.strict != nil {
			return []code.Reg{t.word(t.strict.reportedSize)}
		}
		return []code.Reg{t.word(t.SubgroupSize)}
	case spec.BuiltInNumSubgroups:
		return []code.Reg{t.word((t.program.Invocations() + t.SubgroupSize - 1) / t.SubgroupSize)}
	case spec.BuiltInSubgroupId:
		return []code.Reg{t.op(spec.OpUDiv, t.input(code.LocalIndex, 0, 32), t.word(t.SubgroupSize))}
	case spec.BuiltInSubgroupLocalInvocationId:
		return []code.Reg{t.lane()}
	case spec.BuiltInSubgroupEqMask:
		return t.lanesBetween(t.lane(), t.nextLane())
	case spec.BuiltInSubgroupGeMask:
		return t.lanesBetween(t.lane(), t.word(t.SubgroupSize))
	case spec.BuiltInSubgroupGtMask:
		return t.lanesBetween(t.nextLane(), t.word(t.SubgroupSize))
	case spec.BuiltInSubgroupLeMask:
		return t.lanesBetween(t.word(0), t.nextLane())
	case spec.BuiltInSubgroupLtMask:
		return t.lanesBetween(t.word(0), t.lane())
	}
	t.unsupported("the input " + b.String())
	return nil
}

func (t *translator) lane() code.Reg {
	return t.op(spec.OpBitwiseAnd, t.input(code.LocalIndex, 0, 32), t.word(t.SubgroupSize-1))
}

func (t *translator) nextLane() code.Reg { return t.op(spec.OpIAdd, t.lane(), t.word(1)) }

// lanesBetween returns the set of the lanes from one up to another.
func (t *translator) lanesBetween(from, to code.Reg) []code.Reg {
	return each(ballotWords, func(i int) code.Reg {
		upward := func(lane code.Reg) code.Reg {
			first := t.gl(spec.GLSMax, t.op(spec.OpISub, lane, t.word(32*i)), t.word(0))
			return t.op(spec.OpShiftLeftLogical, t.word(-1), first)
		}
		return t.op(spec.OpBitwiseXor, upward(from), upward(to))
	})
}

func (t *translator) intersect(x, y []code.Reg) []code.Reg {
	return each(ballotWords, func(i int) code.Reg { return t.op(spec.OpBitwiseAnd, x[i], y[i]) })
}

func (t *translator) scan(op spec.Op, operation spec.GroupOperation, cluster int, x code.Reg) code.Reg {
	combine, identity := alu.Combiner(op, t.width(x))
	if combine.Run == nil || operation > spec.GroupOperationClusteredReduce {
		t.unsupported("this instruction")
	}
	c := &code.Collective{Operation: operation, Cluster: cluster, Identity: identity}
	return t.emit(code.Inst{Kind: code.Scan, Op: combine, Args: []code.Reg{x}, Collective: c}, t.width(x))
}

func (t *translator) reduce(op spec.Op, x code.Reg) code.Reg {
	return t.scan(op, spec.GroupOperationReduce, t.SubgroupSize, x)
}

func (t *translator) firstLane() code.Reg { return t.reduce(spec.OpGroupNonUniformUMin, t.lane()) }

func (t *translator) shuffle(values []code.Reg, from code.Reg) []code.Reg {
	return each(len(values), func(i int) code.Reg {
		return t.emit(code.Inst{Kind: code.Shuffle, Args: []code.Reg{values[i], from}}, t.width(values[i]))
	})
}

// subgroup builds every subgroup instruction from shuffles and scans.
func (t *translator) subgroup(op spec.Op, result *typ, args []uint32) []code.Reg {
	if len(args) == 0 || t.module.Def(args[0]).Type == 0 || spec.Scope(t.number(args[0])) != spec.ScopeSubgroup {
		t.unsupported("a scope other than Subgroup")
	}
	switch args = args[1:]; op {
	case spec.OpGroupNonUniformElect:
		return []code.Reg{t.op(spec.OpIEqual, t.lane(), t.firstLane())}
	case spec.OpGroupNonUniformAll, spec.OpGroupNonUniformAny:
		return []code.Reg{t.reduce(op, t.scalar(args[0]))}
	case spec.OpGroupNonUniformAllEqual:
		x, equal := t.scalars(args[0]), spec.OpIEqual
		if t.typeOf(args[0]).float {
			equal = spec.OpFOrdEqual
		}
		first := t.shuffle(x, t.firstLane())
		same := t.fold(spec.OpLogicalAnd, each(len(x), func(i int) code.Reg { return t.op(equal, x[i], first[i]) }))
		return []code.Reg{t.reduce(spec.OpGroupNonUniformAll, same)}
	case spec.OpGroupNonUniformBroadcastFirst:
		return t.shuffle(t.scalars(args[0]), t.firstLane())
	case spec.OpGroupNonUniformBroadcast, spec.OpGroupNonUniformShuffle, spec.OpGroupNonUniformShuffleXor,
		spec.OpGroupNonUniformShuffleUp, spec.OpGroupNonUniformShuffleDown, spec.OpGroupNonUniformQuadBroadcast,
		spec.OpGroupNonUniformQuadSwap, spec.OpGroupNonUniformRotateKHR:
		return t.shuffle(t.scalars(args[0]), t.sourceLane(op, args[1:]))
	case spec.OpGroupNonUniformBallot:
		own := t.lanesBetween(t.lane(), t.nextLane())
		return each(ballotWords, func(i int) code.Reg {
			return t.reduce(spec.OpGroupNonUniformBitwiseOr, t.choose(t.scalar(args[0]), own[i], t.word(0)))
		})
	case spec.OpGroupNonUniformInverseBallot, spec.OpGroupNonUniformBallotBitExtract, spec.OpGroupNonUniformBallotBitCount,
		spec.OpGroupNonUniformBallotFindLSB, spec.OpGroupNonUniformBallotFindMSB:
		return []code.Reg{t.convert(spec.OpUConvert, t.readBallot(op, args), result.width)}
	}
	if combine, _ := alu.Combiner(op, 32); combine.Run == nil {
		t.unsupported("this instruction")
	}
	operation, cluster := spec.GroupOperation(args[0]), t.SubgroupSize
	if operation == spec.GroupOperationClusteredReduce {
		cluster = t.clusterSize(args[2])
	}
	return t.zip(result.scalars, args[1:2], func(x ...code.Reg) code.Reg { return t.scan(op, operation, cluster, x[0]) })
}

func (t *translator) clusterSize(id uint32) int {
	n := t.number(id)
	if n == 0 || n&(n-1) != 0 || n > uint64(t.SubgroupSize) {
		t.refuse("the cluster size %d is not a power of two up to the subgroup size, %d", n, t.SubgroupSize)
	}
	return int(n)
}

func (t *translator) sourceLane(op spec.Op, args []uint32) code.Reg {
	operand := t.convert(spec.OpUConvert, t.scalar(args[0]), 32)
	withinCluster := func(size int, lane code.Reg) code.Reg {
		start := t.op(spec.OpBitwiseAnd, t.lane(), t.word(-size))
		return t.op(spec.OpBitwiseOr, start, t.op(spec.OpBitwiseAnd, lane, t.word(size-1)))
	}
	switch op {
	case spec.OpGroupNonUniformShuffleXor:
		return t.op(spec.OpBitwiseXor, t.lane(), operand)
	case spec.OpGroupNonUniformShuffleUp:
		return t.op(spec.OpISub, t.lane(), operand)
	case spec.OpGroupNonUniformShuffleDown:
		return t.op(spec.OpIAdd, t.lane(), operand)
	case spec.OpGroupNonUniformQuadBroadcast:
		return withinCluster(4, operand)
	case spec.OpGroupNonUniformQuadSwap:
		return t.op(spec.OpBitwiseXor, t.lane(), t.op(spec.OpIAdd, operand, t.word(1)))
	case spec.OpGroupNonUniformRotateKHR:
		size := t.SubgroupSize
		if len(args) > 1 {
			size = t.clusterSize(args[1])
		}
		return withinCluster(size, t.op(spec.OpIAdd, t.lane(), operand))
	}
	return operand
}

// readBallot translates the instructions that take a set of lanes.
func (t *translator) readBallot(op spec.Op, args []uint32) code.Reg {
	from, to := t.word(0), t.word(t.SubgroupSize)
	switch op {
	case spec.OpGroupNonUniformInverseBallot:
		from, to = t.lane(), t.nextLane()
	case spec.OpGroupNonUniformBallotBitExtract:
		from = t.convert(spec.OpUConvert, t.scalar(args[1]), 32)
		to = t.op(spec.OpIAdd, from, t.word(1))
	case spec.OpGroupNonUniformBallotBitCount:
		switch spec.GroupOperation(args[0]) {
		case spec.GroupOperationInclusiveScan:
			to = t.nextLane()
		case spec.GroupOperationExclusiveScan:
			to = t.lane()
		}
		args = args[1:]
	}
	set := t.intersect(t.scalars(args[0]), t.lanesBetween(from, to))
	if op != spec.OpGroupNonUniformBallotFindLSB && op != spec.OpGroupNonUniformBallotFindMSB {
		return t.fold(spec.OpIAdd, each(ballotWords, func(i int) code.Reg { return t.op(spec.OpBitCount, set[i]) }))
	}
	find, better := spec.GLFindILsb, spec.GLUMin
	if op == spec.OpGroupNonUniformBallotFindMSB {
		find, better = spec.GLFindUMsb, spec.GLSMax
	}
	found := t.word(-1) // also what an empty word gives
	for i, word := range set {
		found = t.gl(better, found, t.op(spec.OpBitwiseOr, t.gl(find, word), t.word(32*i)))
	}
	return found
}
