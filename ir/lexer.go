package ir

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The parser works on bytes rather than tokens, since MLIR's tokens depend on context: 4xf32 is three.
// Between calls its position is never at white space or a comment.

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isHexDigit(c byte) bool   { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isIdentStart(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isIdentPart(c byte) bool  { return isIdentStart(c) || isDigit(c) || c == '.' || c == '$' }
func isNamePart(c byte) bool   { return isIdentPart(c) || c == '-' }

// at returns the byte i places ahead, or 0 past the end.
func (p *Parser) at(i int) byte {
	if p.pos+i < len(p.text) {
		return p.text[p.pos+i]
	}
	return 0
}

// advance moves past n bytes and the white space after them, and returns the bytes.
func (p *Parser) advance(n int) []byte {
	taken := p.text[p.pos : p.pos+n]
	p.pos += n
	p.lastEnd = p.pos
	for {
		switch c := p.at(0); {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			p.pos++
		case c == '/' && p.at(1) == '/':
			for p.pos < len(p.text) && p.text[p.pos] != '\n' && p.text[p.pos] != '\r' {
				p.pos++
			}
		default:
			return taken
		}
	}
}

// span returns the place of the first byte, from i on, that is not part.
func (p *Parser) span(i int, part func(byte) bool) int {
	for part(p.at(i)) {
		i++
	}
	return i
}

// Loc returns the place of the next token.
func (p *Parser) Loc() Loc {
	if p.pos == len(p.text) {
		return Loc{p.src, p.lastEnd}
	}
	return Loc{p.src, p.pos}
}

// Failf ends parsing with an error at the next token. To give another place, panic with [Loc.Errorf].
func (p *Parser) Failf(format string, args ...any) { panic(p.Loc().Errorf(format, args...)) }

func (p *Parser) expected(what string) {
	if p.pos == len(p.text) {
		p.Failf("expected %s, but the file ends", what)
	}
	if r, size := utf8.DecodeRune(p.text[p.pos:]); size > 1 {
		p.Failf("expected %s, not %#U; MLIR is ASCII outside strings and comments", what, r)
	}
	p.Failf("expected %s, not %q", what, p.text[p.pos:p.pos+min(p.span(1, isIdentPart), 40)])
}

// Peek reports whether token comes next. A word must match whole.
func (p *Parser) Peek(token string) bool {
	end := p.pos + len(token)
	if end > len(p.text) || string(p.text[p.pos:end]) != token {
		return false
	}
	return !isIdentStart(token[0]) || !isIdentPart(p.at(len(token)))
}

// Accept reads token if it comes next.
func (p *Parser) Accept(token string) bool {
	found := p.Peek(token)
	if found {
		p.advance(len(token))
	}
	return found
}

// Expect reads tokens.
func (p *Parser) Expect(tokens ...string) {
	for _, token := range tokens {
		if !p.Accept(token) {
			p.expected("'" + token + "'")
		}
	}
}

// PeekWord returns the identifier that comes next, or "".
func (p *Parser) PeekWord() string {
	if !isIdentStart(p.at(0)) {
		return ""
	}
	return string(p.text[p.pos : p.pos+p.span(0, isIdentPart)])
}

// Word reads an identifier, or a string that stands for one.
func (p *Parser) Word() string {
	if p.Peek(`"`) {
		return p.Quoted()
	}
	word := p.PeekWord()
	if word == "" {
		p.expected("a name")
	}
	p.advance(len(word))
	return word
}

// OneOf reads one of words, bare or quoted, and returns its position.
func (p *Parser) OneOf(words ...string) int {
	loc, word := p.Loc(), p.Word()
	i := slices.Index(words, word)
	if i < 0 {
		panic(loc.Errorf("expected one of %s, not %q", strings.Join(words, ", "), word))
	}
	return i
}

// SymbolName reads @name.
func (p *Parser) SymbolName() string {
	p.Expect("@")
	return p.Word()
}

// sigilName reads %name, ^name, #name or !name, and returns it with the sigil.
func (p *Parser) sigilName(sigil byte, what string) string {
	part := isNamePart
	if isDigit(p.at(1)) {
		part = isDigit
	}
	n := p.span(1, part)
	if p.at(n-1) == '-' && p.at(n) == '>' {
		n--
	}
	if p.at(0) != sigil || n == 1 {
		p.expected(what)
	}
	return string(p.advance(n))
}

// rawString reads a string and returns what is between the quotes, without copying it.
func (p *Parser) rawString() []byte {
	if !p.Peek(`"`) {
		p.expected("a string")
	}
	n := p.stringEnd(0)
	return p.advance(n)[1 : n-1]
}

// stringEnd returns the place after the string that starts i bytes ahead.
func (p *Parser) stringEnd(i int) int {
	rest := p.text[p.pos:]
	for end := i + 1; ; end++ {
		n := bytes.IndexByte(rest[end:], '"')
		if n < 0 || bytes.IndexByte(rest[end:end+n], '\n') >= 0 {
			panic(Loc{p.src, p.pos + i}.Errorf("this string does not end on its line"))
		}
		end += n
		if slashes := end - len(bytes.TrimRight(rest[:end], `\`)); slashes%2 == 0 {
			return end + 1
		}
	}
}

// Quoted reads a string.
func (p *Parser) Quoted() string {
	loc, raw := p.Loc(), p.rawString()
	var s strings.Builder
	for i := 0; i < len(raw); i++ {
		c := raw[i]
		if c == '\\' {
			i++
			if k := strings.IndexByte(`\"nt`, raw[i]); k >= 0 {
				c = "\\\"\n\t"[k]
			} else if v, err := strconv.ParseUint(string(raw[i:min(i+2, len(raw))]), 16, 8); err == nil {
				c = byte(v)
				i++
			} else {
				panic(loc.Errorf("unknown escape in this string"))
			}
		}
		s.WriteByte(c)
	}
	return s.String()
}

// number is a literal whose type may not be known yet.
type number struct {
	at, end int
}

// number reads an integer, a float, true or false.
func (p *Parser) number() number {
	start, n := p.pos, 0
	if p.at(0) == '-' {
		n++
	}
	switch {
	case p.Peek("true") || p.Peek("false"):
		n = p.span(0, isIdentPart)
	case !isDigit(p.at(n)):
		p.expected("a number")
	case p.at(n) == '0' && p.at(n+1) == 'x' && isHexDigit(p.at(n+2)):
		n = p.span(n+2, isHexDigit)
	default:
		if n = p.span(n, isDigit); p.at(n) == '.' {
			n = p.exponentEnd(p.span(n+1, isDigit))
		}
	}
	p.advance(n)
	return number{start, start + n}
}

func (p *Parser) exponentEnd(n int) int {
	digits := n + 1
	if c := p.at(digits); c == '-' || c == '+' {
		digits++
	}
	if p.at(n)|0x20 == 'e' && isDigit(p.at(digits)) {
		return p.span(digits, isDigit)
	}
	return n
}

// bits gives a literal its type.
func (p *Parser) bits(n number, t *Type) uint64 {
	bits, err := literalBits(string(p.text[n.at:n.end]), t)
	if err != nil {
		panic(Loc{p.src, n.at}.Errorf("%v", err))
	}
	return bits
}

func literalBits(text string, t *Type) (uint64, error) {
	digits, negative := strings.CutPrefix(text, "-")
	digits, hex := strings.CutPrefix(digits, "0x")
	switch isFloat := strings.Contains(text, "."); {
	case text == "true" && t.width == 1:
		return 1, nil
	case text == "false" && t.width == 1:
		return 0, nil
	case !t.IsScalar() || !isHexDigit(digits[0]) || text == "false" || isFloat && !t.IsFloat():
		return 0, fmt.Errorf("%s is not a value of type %v", text, t)
	case isFloat:
		v, _ := strconv.ParseFloat(text, 64) // out of range gives an infinity, as in MLIR
		return t.FloatBits(v), nil
	case t.IsFloat() && (!hex || negative):
		return 0, fmt.Errorf("%s is an integer; a value of type %v needs a decimal point", text, t)
	}
	base := 10
	if hex {
		base = 16
	}
	v, err := strconv.ParseUint(digits, base, 64)
	limit := t.IntBits(-1)
	if negative {
		limit = limit/2 + 1
	} else if t.sign == Signed || t.width > 64 {
		limit /= 2
	}
	if err != nil || v > limit || negative && t.sign == Unsigned {
		return 0, fmt.Errorf("%s does not fit in %v", text, t)
	}
	if negative {
		v = t.IntBits(-int64(v))
	}
	return v, nil
}

// Int reads an integer.
func (p *Parser) Int() int64 { return int64(p.bits(p.number(), I64)) }

// PeekInt reports whether a number comes next.
func (p *Parser) PeekInt() bool { return isDigit(p.at(0)) || p.at(0) == '-' && isDigit(p.at(1)) }

// List reads items separated by commas, between open and end.
func (p *Parser) List(open, end string, item func()) {
	defer p.nest()()
	p.Expect(open)
	if p.Accept(end) {
		return
	}
	for item(); p.Accept(","); {
		item()
	}
	p.Expect(end)
}

// Ints reads [1, 2, ...].
func (p *Parser) Ints() (values []int64) {
	p.List("[", "]", func() { values = append(values, p.Int()) })
	return values
}

func (p *Parser) nest() (leave func()) {
	if p.depth++; p.depth > maxNesting {
		p.Failf("nesting is deeper than the limit of %d", maxNesting)
	}
	return func() { p.depth-- }
}

// AngleText reads <...> with all that is nested in it, and returns the text inside, with aliases expanded.
func (p *Parser) AngleText() string { return p.enclosed('<') }

func (p *Parser) enclosed(open byte) string {
	if p.at(0) != open {
		p.expected("'" + string(open) + "'")
	}
	var s strings.Builder
	for i, depth := 0, 0; ; {
		c, n := p.at(i), 1
		switch {
		case p.pos+i >= len(p.text):
			p.Failf("this '%c' is never closed", open)
		case c == '"':
			n = p.stringEnd(i) - i
		case (c == '-' && p.at(i+1) == '>') || (c == '>' && p.at(i+1) == '=' && depth > 1):
			n = 2
		case c == '#' || c == '!':
			n = p.span(i+1, isIdentPart) - i
		case strings.IndexByte("<([{", c) >= 0:
			depth++
		case strings.IndexByte(">)]}", c) >= 0:
			if depth--; depth == 0 {
				p.advance(i + 1)
				return strings.TrimSpace(s.String()[1:])
			}
		}
		piece := p.text[p.pos+i : p.pos+i+n]
		if alias := p.useAlias(Loc{p.src, p.pos + i}, string(piece)); alias != nil {
			s.WriteString(alias.String())
		} else {
			s.Write(piece)
		}
		i += n
	}
}
