package abi

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// reserved has the words that cannot name a member in C or C++, such as keywords and common macros, or a buffer in GLSL.
var reserved = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield
	compl concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export
	extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
	register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template this thread_local
	throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq
	complex errno far imaginary linux near noreturn stderr stdin stdout unix i386 push main`)

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// Identifier returns a name like the given one that has only ASCII letters, digits and single underscores, and starts with a letter.
// It is fallback if the name has no letter.
func Identifier(name, fallback string) string {
	const longest = 64
	name = strings.TrimLeft(notIdentifier.ReplaceAllString(name, "_"), "_")
	switch name = strings.TrimRight(name[:min(len(name), longest)], "_"); {
	case strings.Trim(name, "0123456789_") == "":
		return fallback
	case name[0] <= '9':
		return fallback + "_" + name
	}
	return name
}

// Namer hands out identifiers that are valid in C, C++ and Go, and that differ by more than case and underscores.
type Namer map[string]bool

// Name returns a free name, as near to the wanted one as can be.
func (taken Namer) Name(wanted, fallback string) string {
	base := Identifier(wanted, fallback)
	if len(base) > 1 && base == strings.ToUpper(base) || base == "I" { // as macros are
		base = strings.ToLower(base)
	}
	if slices.Contains(reserved, base) || token.IsKeyword(base) || strings.HasSuffix(base, "_t") {
		base += "_arg"
	}
	key := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	name := base
	for i := 2; taken[key(name)]; i++ {
		name = fmt.Sprintf("%s_%d", base, i)
	}
	taken[key(name)] = true
	return name
}
