package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// disassemble returns a module as the text that spirv-as reads.
func disassemble(words []uint32) ([]byte, error) {
	m, _, err := spvbin.DecodeWords(words)
	if err != nil {
		return nil, err
	}
	var text []byte
	for i := range m.Insts {
		in := &m.Insts[i]
		result := ""
		if in.Result != 0 {
			result = fmt.Sprintf("%%%d =", in.Result)
		}
		text = fmt.Appendf(text, "%8s Op%s", result, in.Op.Inst().Name)
		if in.Type != 0 {
			text = fmt.Appendf(text, " %%%d", in.Type)
		}
		if in.IsExt() {
			text = fmt.Appendf(text, " %%%d %s", in.Args[0], in.Grammar.Name)
		}
		for _, o := range in.Operands {
			text = append(append(text, ' '), spellOperand(m, in, o)...)
		}
		text = append(text, '\n')
	}
	return text, nil
}

func spellOperand(m *spvbin.Module, in *spvbin.Inst, o spvbin.Operand) string {
	switch {
	case o.Kind.IsID():
		return fmt.Sprintf("%%%d", in.Word(o))
	case o.Kind.IsEnum():
		return o.Kind.Format(in.Word(o))
	case o.Kind == spec.KindLiteralString:
		return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(in.Text(o)) + `"`
	case o.Kind == spec.KindLiteralContextDependentNumber && in.Type != 0 && m.Def(in.Type).Op == spec.OpTypeFloat:
		return spellFloat(in.Number(o), int(m.Def(in.Type).Args[0]))
	}
	return strconv.FormatUint(in.Number(o), 10)
}

// spellFloat writes an infinity or a NaN as a hexadecimal float whose exponent is one too large.
func spellFloat(bits uint64, width int) string {
	v, fraction, exponent := math.Float64frombits(bits), 52, 1024
	switch width {
	case 16:
		v, fraction, exponent = float64(float16.Frombits(uint16(bits)).Float32()), 10, 16
	case 32:
		v, fraction, exponent = float64(math.Float32frombits(uint32(bits))), 23, 128
	}
	if !math.IsNaN(v) && !math.IsInf(v, 0) {
		return strconv.FormatFloat(v, 'g', -1, max(width, 32))
	}
	digits := strings.TrimRight(fmt.Sprintf(".%016x", bits<<(64-fraction)), "0.")
	return fmt.Sprintf("%s0x1%sp+%d", strings.Repeat("-", int(bits>>(width-1))), digits, exponent)
}

// writeAssembly writes the text of one kernel's module, within about budget bytes, and returns how many it took.
func (r *report) writeAssembly(w *writer, kernel, budget int) int {
	whole, err := disassemble(r.modules[kernel])
	if err != nil { // the module has been decoded before
		whole = []byte(err.Error())
	}
	start, text := w.Len(), list(whole, r.limits.lineBytes, budget)
	w.printf(`<h3>SPIR-V text</h3><div class="assembly"><p class="hint">%s</p>`, count(text.total, "line"))
	w.cut(len(text.lines), text.total, "line")
	w.printf("<code>")
	for _, line := range text.lines {
		w.printf("%s\n", line)
	}
	w.printf("</code></div>")
	return w.Len() - start
}
