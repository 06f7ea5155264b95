package toolbox

import (
	"os"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/transform"
	_ "github.com/spvgen/spvgen/internal/transform/all" // the ops that a script may use
	"github.com/spvgen/spvgen/ir"
)

func scriptTools() []tool {
	return []tool{
		{name: "transform-interpreter", help: "apply the module's transform script", run: interpret, options: []option{
			{"entry-point", text, transform.Main, "the named sequence to start at"}}},
	}
}

func interpret(c *pass.Context, op *ir.Op, s settings) error {
	return transform.Run(op, transform.Options{Context: c, Entry: s["entry-point"], Out: os.Stdout})
}
