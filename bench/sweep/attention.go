package main

import (
	"context"
	"fmt"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/tools/tune"
	"github.com/spvgen/spvgen/ir"
)

var attention = workload{name: "attention", letters: "bijkd", build: func(s *source) value {
	scores := s.contract("", "bij", s.arg("bik"), s.arg("bjk"))
	return s.contract("", "bid", s.softmax(scores, "bi"), s.arg("bjd"))
}}

// keepApart undoes the joining of attention's three kernels.
func keepApart(_ string, module *ir.Op) {
	for op := range module.WalkPost() {
		if kernel.IsOp(op) && kernel.IsOp(op.Body(0).First()) {
			op.ReplaceWith(ir.Before(op).MoveBody(op.Body(0))...)
		}
	}
}

// attentionTable prints how much faster one kernel is than three, for twelve heads.
func attentionTable(ctx context.Context, device *driver.Device) error {
	fmt.Print("\n| attention: tokens | head size | one kernel's gain |\n| --- | --- | --- |\n")
	for _, size := range [][2]int{{32, 32}, {64, 32}, {128, 32}, {32, 64}, {64, 64}, {128, 64}} {
		tokens, head := size[0], size[1]
		v := variant{fmt.Sprint(tokens, "x", head), form{sizes: attention.sizes([]int{12, tokens, tokens, head, head}), generic: true}}
		gain, err := attentionGain(ctx, device, v)
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %d | %s |\n", tokens, head, gain)
	}
	return nil
}

func attentionGain(ctx context.Context, device *driver.Device, v variant) (string, error) {
	one, err := prepare(ctx, device, attention, v, nil)
	if err != nil {
		return "", err
	}
	defer one.close()
	if one.kernels > 1 {
		return "not fused", nil
	}
	three, err := prepare(ctx, device, attention, v, keepApart)
	if err != nil {
		return "", err
	}
	defer three.close()
	ratio, err := tune.Race(ctx, three.call, one.call, *rounds)
	return fmt.Sprintf("%.2f", ratio), err
}
