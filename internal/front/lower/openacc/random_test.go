package openacc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/front/lower/openacc"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

// dataProgram writes random, valid uses of data clauses. %a is always named whole, and %b by halves.
type dataProgram struct {
	*rand.Rand
	strings.Builder
	names int
}

func (p *dataProgram) pick(options ...string) string { return options[p.IntN(len(options))] }

func (p *dataProgram) statements(depth int, inLoop bool) {
	for range 1 + p.IntN(3) {
		p.names++
		variable, bounds, lo, hi := "%a", "", "%c0", "%c4"
		switch p.IntN(4) {
		case 0:
			variable, bounds, hi = "%b", " bounds(%low)", "%c2"
		case 1:
			variable, bounds, lo = "%b", " bounds(%high)", "%c2"
		}
		write := func(text string) {
			p.WriteString(strings.NewReplacer("$D", fmt.Sprintf("%%d%d", p.names), "$V", variable, "$B", bounds, "$LO", lo, "$HI", hi,
				"$IF", p.pick("", "", " if(%yes)", " if(%no)")).Replace(text) + "\n")
		}
		enter := p.pick("$D = copyin($V)$B", "$D = copyin($V)$B", "$D = create($V)$B {modifiers = #acc<data_clause_modifier zero>}",
			"$D = copyin($V)$B {modifiers = #acc<data_clause_modifier alwaysin>}")
		leave := p.pick("copyout($D, $V)", "copyout($D, $V)", "delete($D)")
		switch kind := p.IntN(11); {
		case kind < 2:
			write(enter + " acc.parallel data($D)$IF { LOOP(%i, $LO, $HI) { " +
				p.pick("INC($V[%i], %ten, !v) } independent", "%x = memref.load $V[%i] : !v INC(%s[], %x, !s) } seq") + " acc.yield } " + leave)
		case kind == 2:
			write(p.pick("INC($V[$LO], %one, !v)", "$D = memref.load $V[$LO] : !v INC(%s[], $D, !s)", "acc.serial { ADD(%a, %ten) acc.yield }"))
		case kind == 3:
			write(p.pick("$D = update_device($V)$B acc.update data($D)$IF attributes {ifPresent}",
				"$D = getdeviceptr($V)$B acc.update data($D)$IF attributes {ifPresent} update_host($D, $V)"))
		case kind == 4 && !inLoop:
			write(enter + " acc.enter_data data($D)$IF")
		case kind == 5 && !inLoop:
			write("$D = getdeviceptr($V)$B acc.exit_data data($D)$IF " + p.pick("", "attributes {finalize} ") + leave)
		case depth == 0:
		case kind == 6:
			write("scf.for $D = %c0 to %c2 step %c1 {")
			p.statements(depth-1, true)
			write("}")
		case kind == 7:
			write("scf.if " + p.pick("%yes", "%no") + " {")
			p.statements(depth-1, true)
			write("}")
		default:
			leave = strings.ReplaceAll(leave, "$D", fmt.Sprintf("%%d%d", p.names))
			write(enter + " acc.data data($D)$IF {")
			p.statements(depth-1, inLoop)
			write("acc.terminator } " + leave)
		}
	}
}

// The interpreter counts references for each element as the program runs, and always keeps two memories.
func TestRandomDataClauses(t *testing.T) {
	for seed := range uint64(400) {
		p := dataProgram{Rand: rand.New(rand.NewPCG(seed, 0))}
		p.WriteString("%low = acc.bounds extent(%c2 : index) %high = acc.bounds lowerbound(%c2 : index) upperbound(%c3 : index)\n")
		p.statements(3, false)
		p.statements(2, false)
		passtest.Preserves(t, program(p.String()), func(module *ir.Op) error {
			require.NoError(t, lower.Branches(module))
			openacc.Lower(module)
			return nil
		}, inputs)
	}
}
