package ir_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/ir"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const good = "// größe 😀\nfunc.func @f() attributes {a = \"é😀\"} { return // 終\n}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"clean":            strings.Clone,
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             crlf,
		"no final newline": strings.TrimSpace,
		"UTF-16 LE":        func(s string) string { return inUTF16(binary.LittleEndian, crlf(s)) },
		"UTF-16 BE":        func(s string) string { return inUTF16(binary.BigEndian, s) },
	} {
		assert.Equal(t, ir.Print(parse(t, good)), ir.Print(parse(t, save(good))), name)
		_, err := ir.Parse("é.mlir", []byte(save(strings.Replace(good, "return", "retur", 1))))
		assert.EqualError(t, err, "é.mlir:2:40: error: unknown or unsupported op 'retur'\n"+
			"func.func @f() attributes {a = \"é😀\"} { retur // 終\n"+strings.Repeat(" ", 39)+"^", name)
	}
	assert.Equal(t, ir.Print(parse(t, good)), ir.Print(parse(t, strings.ReplaceAll(good, "\n", "\r"))))
}

func TestTextThatIsRefused(t *testing.T) {
	lines := func(n int, line func(i int) string) string {
		var s strings.Builder
		for i := range n {
			s.WriteString(line(i))
		}
		return s.String()
	}
	doubling := func(n int, format string) string {
		return lines(n, func(i int) string { return fmt.Sprintf(format, i+1, i, i) })
	}
	const expands = "the aliases expand to more than the limit"
	for _, c := range [][2]string{
		{"module\u00a0{}", "not U+00A0"},
		{"ML\xEFR\x0d", "in.mlir:1:1: error: this is MLIR bytecode"},
		{"\x03\x02\x23\x07\x00", "this is a SPIR-V binary"},
		{"#a = {" + lines(20000, func(i int) string { return fmt.Sprintf("a%d,", i) }), "more entries than the limit"},
		{"#a0 = 1\n" + doubling(60, "#a%d = [#a%d, #a%d]\n"), expands},
		{"!t0 = f32\n" + doubling(60, "!t%d = tuple<!t%d, !t%d>\n"), expands},
		{"#a0 = 1\n" + doubling(14, "#a%d = [#a%d, #a%d]\n") + "#b = [" + strings.Repeat("#a14, ", 20000), expands},
	} {
		_, err := ir.Parse("in.mlir", []byte(c[0]))
		assert.ErrorContains(t, err, c[1])
	}
}
