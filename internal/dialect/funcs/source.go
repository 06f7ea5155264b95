package funcs

import "github.com/spvgen/spvgen/ir"

// SourceTypeAttr holds a function's type as its author wrote it, once a pass has changed that.
const SourceTypeAttr = "spvgen.signature"

// KeepSourceType records the type of fn, unless an earlier one is recorded.
func KeepSourceType(fn *ir.Op) {
	if fn.Attr(SourceTypeAttr) == nil {
		fn.SetAttr(SourceTypeAttr, Type(fn))
	}
}
