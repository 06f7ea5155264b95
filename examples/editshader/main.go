// Editshader reads a SPIR-V shader from any compiler, edits it, and writes it back:
//
//	go run ./examples/editshader in.spv out.spv
//
// It keeps negative numbers out of square roots, and moves every resource up by one descriptor set.
package main

import (
	"encoding/binary"
	"errors"
	"log"
	"os"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: editshader IN.spv OUT.spv")
	}
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		data, err = edit(data)
	}
	if err == nil {
		err = os.WriteFile(os.Args[2], data, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func edit(data []byte) ([]byte, error) {
	module, err := deserialize.Module(data)
	if err != nil {
		return nil, err
	}
	for op := range module.Walk() {
		switch op.Name() {
		case "spirv.GL.Sqrt":
			clampOperand(op)
		case "spirv.GlobalVariable":
			moveUpOneSet(op)
		}
	}
	if err := ir.Verify(module); err != nil {
		return nil, err
	}
	words, unfit, err := serialize.Checked(module)
	if err := errors.Join(err, unfit); err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, words)
}

// clampOperand turns sqrt(x) into sqrt(max(x, 0)).
func clampOperand(sqrt *ir.Op) {
	x, b := sqrt.Arg(0), ir.Before(sqrt)
	zero := b.New(ir.LookupOp("spirv.Constant"), []*ir.Type{x.Type()})
	if x.Type().IsVector() {
		zero.SetAttr("value", ir.Dense(x.Type(), 0))
	} else {
		zero.SetAttr("value", ir.FloatAttr(x.Type(), 0))
	}
	sqrt.SetArg(0, b.Value(ir.LookupOp("spirv.GL.FMax"), x.Type(), x, zero.Result(0)))
}

// moveUpOneSet leaves set 0 free for the application.
func moveUpOneSet(variable *ir.Op) {
	if set, ok := variable.Attr("descriptor_set").(ir.ScalarAttr); ok {
		variable.SetAttr("descriptor_set", ir.IntAttr(ir.I32, set.Int()+1))
	}
}
