package abi

import (
	"fmt"
	"strconv"
	"strings"
)

// Form is how a language writes an operation: a format with a %s for each operand.
type Form struct {
	Format string
	// Binds is how tightly it holds its operands: 0 for a call, and else from 1, for the loosest.
	Binds int
}

// Infix has the operators that C, Go and prose have in common. Those on bits bind differently, so they are always in parentheses.
var Infix = map[Op]Form{
	Either: {"%s || %s", 1}, Both: {"%s && %s", 1},
	Equal: {"%s == %s", 2}, Less: {"%s < %s", 2}, AtMost: {"%s <= %s", 2},
	Add: {"%s + %s", 3}, Sub: {"%s - %s", 3}, Mul: {"%s * %s", 4}, Div: {"%s / %s", 4}, Rem: {"%s %% %s", 4},
	And: {"(%s & %s)", tightest}, Or: {"(%s | %s)", tightest}, Xor: {"(%s ^ %s)", tightest}, Not: {"!%s", tightest},
	Power: {"(1 << %s)", tightest},
	Min:   {"min(%s, %s)", 0}, Max: {"max(%s, %s)", 0},
}

const tightest = 5

// Spell writes f in a language. form returns how a part is written; for one that stands alone, its Format is the text.
func Spell(f *Formula, form func(*Formula) (_ Form, alone bool)) string {
	var spell func(f *Formula, around int) string
	spell = func(f *Formula, around int) string {
		own, alone := form(f)
		if alone {
			return own.Format
		}
		args := make([]any, len(f.Args))
		for i, arg := range f.Args {
			// Only a left operand of arithmetic may bind as loosely as its operator.
			needs := own.Binds + 1
			if own.Binds == 0 || i == 0 && (own.Binds > 2 || arg.Op == f.Op) {
				needs = own.Binds
			}
			args[i] = spell(arg, needs)
		}
		text := strings.ReplaceAll(fmt.Sprintf(own.Format, args...), "+ -", "- ")
		if own.Binds != 0 && own.Binds < min(around, tightest) {
			return "(" + text + ")"
		}
		return text
	}
	return spell(f, 0)
}

// maxParts bounds a formula that is written out for a reader.
const maxParts = 120

// String writes f for a reader, or says what it depends on if it is too long.
func (f *Formula) String() string {
	parts := map[*Formula]int{}
	Walk(func(part *Formula) {
		for _, arg := range part.Args {
			parts[part] += parts[arg]
		}
		parts[part] = min(parts[part]+1, maxParts)
	}, f)
	if parts[f] == maxParts {
		return "f(" + Names(f.Scalars()) + ")"
	}
	return Spell(f, func(part *Formula) (Form, bool) {
		switch part.Op {
		case Const:
			return Form{Format: strconv.FormatInt(part.Value, 10)}, true
		case Truth:
			return Form{Format: strconv.FormatBool(part.Value == 1)}, true
		case Var:
			return Form{Format: part.Scalar.Name}, true
		case CeilDiv:
			return Form{"ceil(%s / %s)", tightest}, false
		case Select:
			return Form{"(%s ? %s : %s)", 0}, false
		}
		return Infix[part.Op], false
	})
}

// Names lists scalars.
func Names(scalars []*Scalar) string {
	names := make([]string, len(scalars))
	for i, s := range scalars {
		names[i] = s.Name
	}
	return strings.Join(names, ", ")
}
