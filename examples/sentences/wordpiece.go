package main

import (
	"strings"
	"unicode"
)

// maxTokens is the length that MiniLM was made for. The rest of a text is left out.
const maxTokens = 256

// vocabulary has the id of each piece of a word. A piece that continues a word starts with "##".
type vocabulary map[string]int64

func newVocabulary(lines string) vocabulary {
	v := vocabulary{}
	for id, piece := range strings.Split(lines, "\n") {
		v[piece] = int64(id)
	}
	return v
}

// encode tokenizes as uncased BERT does, except that it does not remove accents.
func (v vocabulary) encode(text string) []int64 {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		if unicode.IsPunct(r) || unicode.Is(unicode.Han, r) || r < unicode.MaxASCII && unicode.IsSymbol(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	ids := []int64{v["[CLS]"]}
	for _, word := range strings.Fields(spaced.String()) {
		ids = append(ids, v.pieces(word)...)
	}
	return append(ids[:min(len(ids), maxTokens-1)], v["[SEP]"])
}

// pieces takes the longest known piece from the start of the word, again and again.
func (v vocabulary) pieces(word string) (ids []int64) {
	for prefix, end := "", len(word); word != ""; {
		if id, ok := v[prefix+word[:end]]; ok {
			ids, word = append(ids, id), word[end:]
			prefix, end = "##", len(word)
		} else if end--; end == 0 {
			return []int64{v["[UNK]"]}
		}
	}
	return ids
}
