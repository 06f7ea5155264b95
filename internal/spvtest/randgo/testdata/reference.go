// This program calls a batch of kernels as Go functions, and prints their outcomes as JSON.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"

	"example.com/user/sample"
)

type kernel struct {
	function any
	seed     uint64
}

func main() {
	outcomes := make([][sample.Calls]sample.Outcome, len(batch))
	for i, k := range batch {
		for call := range sample.Calls {
			outcomes[i][call] = run(reflect.ValueOf(k.function), k.seed, call)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(outcomes); err != nil {
		panic(err)
	}
}

func run(function reflect.Value, seed uint64, call int) (o sample.Outcome) {
	defer func() {
		if value := recover(); value != nil {
			o.Panic = fmt.Sprintf("%.60v", value)
		}
	}()
	args := sample.Arguments(function.Type(), seed, call)
	for _, v := range append(function.Call(args), args...) {
		sample.Scalars(v, "", func(v reflect.Value, _ string) { o.Scalars = append(o.Scalars, sample.Text(v)) })
	}
	return o
}
