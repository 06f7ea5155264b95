// Sentences prints how close in meaning its arguments are, by a sentence encoder.
//
//	hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx vocab.txt --local-dir minilm
//	go run ./examples/sentences -model minilm/onnx/model.onnx "A cat sleeps." "The kitten naps." "Rates went up."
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
	"github.com/spvgen/spvgen/onnx"
)

func main() {
	path := flag.String("model", "minilm/onnx/model.onnx", "an ONNX file, or the folder that spvgen-export wrote with --dynamic")
	vocab := flag.String("vocab", "", "the tokens, one on each line (default vocab.txt, beside the model or one folder up)")
	device := flag.String("device", "auto", "the device")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*path, *vocab, *device, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

// sourceAt returns the model at a path, and its folder.
func sourceAt(path string) (spvgen.Source, string, error) {
	if filepath.Ext(path) == ".onnx" {
		return onnx.File(path), filepath.Dir(path), nil
	}
	name := filepath.Join(path, "model.mlir")
	text, err := os.ReadFile(name)
	return spvgen.MLIR(name, text), path, err
}

func readWords(path, folder string) ([]byte, error) {
	if path != "" {
		return os.ReadFile(path)
	}
	words, err := os.ReadFile(filepath.Join(folder, "vocab.txt"))
	if errors.Is(err, os.ErrNotExist) {
		return os.ReadFile(filepath.Join(folder, "..", "vocab.txt"))
	}
	return words, err
}

func run(path, vocab, deviceName string, sentences []string) (err error) {
	if len(sentences) < 2 {
		return errors.New("give at least two sentences")
	}
	source, folder, err := sourceAt(path)
	if err != nil {
		return err
	}
	words, err := readWords(vocab, folder)
	if err != nil {
		return err
	}
	device, err := driver.Open(deviceName)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	model, err := spvgen.Load(device, source, spvgen.Options{})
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
