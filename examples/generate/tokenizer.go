package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The types of tokens in GGUF.
const unknownToken, controlToken, userToken, byteToken = 2, 3, 4, 6

// tokenizer is byte-pair encoding in one of two kinds: SentencePiece's on characters, or GPT-2's on the bytes of words.
type tokenizer struct {
	pieces []string
	types  []int32
	ids    map[string]int
	start  []int
	ends   map[int]bool
	// special finds the tokens that are never merged from parts, such as <|im_start|>. It may be nil.
	special *regexp.Regexp

	// scores is nil for GPT-2's kind, and words for SentencePiece's.
	scores      []float32
	spacePrefix bool
	words       *splitting
	merges      map[string]int
}

func newTokenizer(metadata map[string]any) (*tokenizer, error) {
	const key = "tokenizer.ggml."
	m := &keys{values: metadata}
	t := &tokenizer{
		pieces: setting[[]string](m, key+"tokens", nil), types: setting[[]int32](m, key+"token_type", nil),
		ids: map[string]int{}, ends: map[int]bool{}, merges: map[string]int{},
	}
	kind, pre, addStart := setting(m, key+"model", ""), setting(m, key+"pre", ""), true
	switch {
	case kind == "llama":
		t.scores, t.spacePrefix = setting[[]float32](m, key+"scores", nil), setting(m, key+"add_space_prefix", true)
	case kind == "gpt2" && splittings[pre] != nil:
		t.words, addStart = splittings[pre], splittings[pre] == llama3
		for rank, pair := range slices.Backward(setting[[]string](m, key+"merges", nil)) {
			t.merges[pair] = rank
		}
	default:
		return nil, fmt.Errorf("this example lacks the tokenizer %q with the pre-tokenizer %q", kind, pre)
	}
	if len(t.pieces) == 0 || len(t.types) != len(t.pieces) || len(t.scores) != len(t.pieces) && len(t.merges) == 0 {
		return nil, cmp.Or(m.err, errors.New("the tokenizer's lists are missing, or differ in length"))
	}
	var special []string
	for id, piece := range t.pieces {
		t.ids[piece] = id
		if kind := t.types[id]; piece != "" && (kind == unknownToken || kind == controlToken || kind == userToken) {
			special = append(special, regexp.QuoteMeta(piece))
			t.ends[id] = slices.Contains([]string{"<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>", "<|eom_id|>"}, piece)
		}
	}
	t.ends[int(setting[uint32](m, key+"eos_token_id", 2))] = true
	if setting(m, key+"add_bos_token", addStart) {
		t.start = []int{int(setting[uint32](m, key+"bos_token_id", 1))}
	}
	var err error
	if len(special) > 0 {
		t.special, err = regexp.CompilePOSIX(strings.Join(special, "|")) // which takes the longest match
	}
	return t, cmp.Or(m.err, err)
}

func (t *tokenizer) encode(text string) ([]int, error) {
	ids := slices.Clone(t.start)
	for text != "" {
		next := []int{len(text), len(text)}
		if t.special != nil {
			if found := t.special.FindStringIndex(text); found != nil {
				next = found
			}
		}
		pieces := t.cut(text[:next[0]])
		if next[0] < next[1] {
			pieces = append(pieces, text[next[0]:next[1]])
		}
		for _, piece := range pieces {
			id, ok := t.ids[piece]
			if !ok {
				return nil, fmt.Errorf("the model has no token for a part of %q", text[:min(next[0], 80)])
			}
			ids = append(ids, id)
		}
		text = text[next[1]:]
	}
	return ids, nil
}

// cut returns the pieces of a text without special tokens.
func (t *tokenizer) cut(text string) (pieces []string) {
	if t.words != nil {
		for _, word := range t.words.split(text) {
			var spelled []string
			for _, b := range []byte(word) {
				spelled = append(spelled, string(letters[b]))
			}
			if _, whole := t.ids[strings.Join(spelled, "")]; whole && t.words == llama3 {
				spelled = []string{strings.Join(spelled, "")}
			}
			pieces = append(pieces, merge(spelled, func(left, right string) (float32, bool) {
				rank, ok := t.merges[left+" "+right]
				return float32(rank), ok
			})...)
		}
		return pieces
	}
	if t.spacePrefix && text != "" {
		text = " " + text
	}
	for _, piece := range merge(strings.Split(strings.ReplaceAll(text, " ", "▁"), ""), func(left, right string) (float32, bool) {
		id, ok := t.ids[left+right]
		return -t.scores[id], ok
	}) {
		if _, known := t.ids[piece]; known {
			pieces = append(pieces, piece)
			continue
		}
		for _, b := range []byte(piece) {
			pieces = append(pieces, fmt.Sprintf("<0x%02X>", b))
		}
	}
	return pieces
}

// merge joins the neighbours that cost least, the first of equals, until no two can be joined.
func merge(parts []string, price func(left, right string) (cost float32, ok bool)) []string {
	costs := make([]float32, len(parts)) // of joining each part with the next
	never := float32(math.Inf(1))
	update := func(i int) {
		if i >= 0 {
			if costs[i] = never; i+1 < len(parts) {
				if cost, ok := price(parts[i], parts[i+1]); ok {
					costs[i] = cost
				}
			}
		}
	}
	for i := range parts {
		update(i)
	}
	for len(parts) > 1 {
		best := 0
		for i, cost := range costs {
			if cost < costs[best] {
				best = i
			}
		}
		if !(costs[best] < never) {
			break
		}
		parts, costs = slices.Replace(parts, best, best+2, parts[best]+parts[best+1]), slices.Delete(costs, best, best+1)
		update(best - 1)
		update(best)
	}
	return parts
}

// decode returns the bytes of a token, which may be only a part of a character.
func (t *tokenizer) decode(id int) string {
	piece := t.pieces[id]
	switch kind := t.types[id]; {
	case kind == controlToken || kind == unknownToken:
		return ""
	case kind == userToken:
		return piece
	case kind == byteToken:
		b, _ := strconv.ParseUint(strings.Trim(piece, "<>"), 0, 8) // a damaged token prints as a zero
		return string([]byte{byte(b)})
	case t.words == nil:
		return strings.ReplaceAll(piece, "▁", " ")
	}
	var text []byte
	for _, letter := range piece {
		text = append(text, byte(slices.Index(letters[:], letter)))
	}
	return string(text)
}

// letters has the printable character that stands for each byte in GPT-2's tokens.
var letters = func() (letters [256]rune) {
	spare := rune(256)
	for b := range rune(256) {
		if letters[b] = b; b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			letters[b], spare = spare, spare+1
		}
	}
	return letters
}()

// splitting cuts a text into the words that are encoded apart, by one pattern after another.
type splitting []*regexp.Regexp

// Each last pattern ends in a group for a run of spaces. Go has no lookahead, so split gives its last space to the word after it.
var (
	gpt2Words = pattern(`'s|'t|'re|'ve|'m|'ll|'d| ?\pL+| ?\pN+| ?[^\s\pL\pN]+|([\s]+)`)
	llama3    = &splitting{pattern(`'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL])|[^\r\n\pL\pN]?\pL+|\pN{1,3}| ?[^\s\pL\pN]+[\r\n]*|[\s]*[\r\n]+|([\s]+)`)}

	splittings = map[string]*splitting{
		"gpt-2": {gpt2Words}, "smollm": {pattern(`\pN|\PN+`), gpt2Words}, "llama-bpe": llama3, "llama3": llama3, "llama-v3": llama3,
	}
)

// pattern widens \s to the spaces of Unicode.
func pattern(text string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.ReplaceAll(text, `\s`, `\t-\r\x{85}\pZ`) + `)`)
}

func (s splitting) split(text string) (words []string) {
	if len(s) == 0 {
		return []string{text}
	}
	for text != "" {
		match := s[0].FindStringSubmatch(text) // any character starts a match
		end := len(match[0])
		if _, last := utf8.DecodeLastRuneInString(match[0]); len(match) > 1 && len(match[1]) > last && end < len(text) {
			end -= last
		}
		words, text = append(words, s[1:].split(text[:end])...), text[end:]
	}
	return words
}
