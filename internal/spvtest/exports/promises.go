package exports

import (
	"regexp"
	"strings"
)

// promise is a name in a scope, which is a package such as "driver/soft" or a type such as "ir.Op".
type promise struct{ scope, name string }

// all stands for every name of a scope.
const all = "All"

// promises tells of each promise whether the code was seen to meet it.
type promises map[promise]bool

var quoted = regexp.MustCompile("`([^`]+)`")

// readPromises reads rows such as "| `ir.Op` | `Walk`, `Erase` |" and "| `tensor`, `driver` | All |".
func readPromises(page string) promises {
	p := promises{}
	for line := range strings.Lines(page) {
		cells := strings.Split(line, "|")
		if len(cells) < 3 {
			continue
		}
		for _, scope := range quoted.FindAllStringSubmatch(cells[1], -1) {
			if pkg, name, isType := strings.Cut(scope[1], "."); isType {
				p[promise{pkg, name}] = false
			}
			for name := range strings.SplitSeq(cells[2], ",") {
				p[promise{scope[1], strings.Trim(name, " `")}] = false
			}
		}
	}
	return p
}

// has reports whether a name of a package, or a member of its type owner, is promised.
func (p promises) has(pkg, owner, name string) (found bool) {
	scope := strings.TrimSuffix(pkg+"."+owner, ".")
	for _, key := range []promise{{scope, name}, {scope, all}, {pkg, all}} {
		if _, ok := p[key]; ok {
			p[key], found = true, true
		}
	}
	return found
}

func (p promises) unmet() (names []string) {
	for key, met := range p {
		if !met {
			names = append(names, key.scope+"."+key.name)
		}
	}
	return names
}
