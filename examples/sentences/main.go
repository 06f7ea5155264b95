// Sentences prints how close in meaning its arguments are, by a sentence encoder that runs on Vulkan.
//
//	spvgen-export sentence-transformers/all-MiniLM-L6-v2 --dynamic -o minilm
//	go run ./examples/sentences -model minilm "A cat sleeps." "The kitten naps." "Rates went up."
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
)

func main() {
	folder := flag.String("model", "minilm", "the folder that spvgen-export wrote, with --dynamic")
	device := flag.String("device", "auto", "the device")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*folder, *device, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(folder, deviceName string, sentences []string) (err error) {
	if len(sentences) < 2 {
		return errors.New("give at least two sentences")
	}
	words, err := os.ReadFile(filepath.Join(folder, "vocab.txt"))
	if err != nil {
		return err
	}
	source := filepath.Join(folder, "model.mlir")
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	device, err := driver.Open(deviceName)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	model, err := spvgen.Load(device, spvgen.MLIR(source, text), spvgen.Options{})
	if err != nil {
		return err
	}
	defer model.Close()

	vocabulary := newVocabulary(string(words))
	embeddings := make([][]float64, len(sentences))
	for i, sentence := range sentences {
		if embeddings[i], err = embed(model, vocabulary.encode(sentence)); err != nil {
			return fmt.Errorf("sentence %d: %w", i+1, err)
		}
	}
	for i, sentence := range sentences {
		for _, other := range embeddings {
			fmt.Printf("%5.2f ", dot(embeddings[i], other)/math.Sqrt(dot(embeddings[i], embeddings[i])*dot(other, other)))
		}
		fmt.Println("", sentence)
	}
	return nil
}

// embed returns the sum of the model's vectors for the tokens of one sentence.
func embed(model *driver.Executable, ids []int64) ([]float64, error) {
	n := len(ids)
	mask, segments := slices.Repeat([]int64{1}, n), make([]int64, n)
	results, err := model.Call(context.Background(), array.Of(ids, 1, n), array.Of(mask, 1, n), array.Of(segments, 1, n))
	if err != nil {
		return nil, err
	}
	states, err := array.Elements[float32](results[0])
	if err != nil {
		return nil, err
	}
	sum := make([]float64, len(states)/n)
	for i, x := range states {
		sum[i%len(sum)] += float64(x)
	}
	return sum, nil
}

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}
