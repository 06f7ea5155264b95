// Generate continues a text with a language model of the Llama family, straight from its GGUF file.
//
//	go run . -model SmolLM2-135M-Q8_0.gguf -tokens 32 'Once upon'
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/weights"
)

type options struct {
	model, device   string
	tokens, context int
	temperature     float64
	seed            uint64
}

func main() {
	var o options
	flag.StringVar(&o.model, "model", "", "the GGUF `file`")
	flag.StringVar(&o.device, "device", "auto", "the device")
	flag.IntVar(&o.tokens, "tokens", 64, "the most tokens to add")
	flag.IntVar(&o.context, "context", 0, "the most tokens of the whole text (default: the model's own limit)")
	flag.Float64Var(&o.temperature, "temperature", 0, "above 0, draw each token instead of taking the likeliest")
	flag.Uint64Var(&o.seed, "seed", 0, "the seed of those draws")
	flag.Parse()
	log.SetFlags(0)
	if o.model == "" || o.tokens < 0 || o.context < 0 || !(o.temperature >= 0) {
		log.Print("usage: generate -model FILE.gguf [flags] TEXT, with no number below 0")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(context.Background(), o, strings.Join(flag.Args(), " "), os.Stdout, os.Stderr); err != nil {
		log.Fatal(err)
	}
}

// run writes the prompt and its continuation to out, and the speed to report.
func run(ctx context.Context, o options, prompt string, out, report io.Writer) (err error) {
	start := time.Now()
	file, err := weights.Open(o.model)
	if err != nil {
		return err
	}
	defer file.Close()
	config, configErr := readConfig(file)
	words, err := newTokenizer(file.Metadata)
	if err := cmp.Or(configErr, err); err != nil {
		return fmt.Errorf("%s: %w", o.model, err)
	}
	fresh, err := words.encode(prompt)
	if err != nil {
		return err
	}
	limit := cmp.Or(o.context, config.context)
	if len(fresh) == 0 || len(fresh) >= limit {
		return fmt.Errorf("the text has %d tokens, and must have from 1 to %d", len(fresh), limit-1)
	}
	device, err := driver.Open(o.device)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	model, err := load(ctx, device, file, config)
	if err != nil {
		return err
	}
	loading := time.Since(start)

	random, text := rand.New(rand.NewPCG(o.seed, 0)), prompt
	var times []time.Duration
	for range min(o.tokens, limit-len(fresh)) {
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
		start, text = time.Now(), ""
		logits, err := model.feed(ctx, fresh)
		if err != nil {
			return err
		}
		if math.IsNaN(float64(slices.Max(logits))) {
			return fmt.Errorf("%s: the model gives NaN, so its weights or its settings are damaged", o.model)
		}
		token := choose(logits[:len(words.pieces)], o.temperature, random)
		if times = append(times, time.Since(start)); words.ends[token] {
			break
		}
		fresh, text = []int{token}, words.decode(token)
	}
	_, err = fmt.Fprintln(out, text)
	if len(times) > 1 {
		median := slices.Sorted(slices.Values(times[1:]))[(len(times)-1)/2]
		_, _ = fmt.Fprintf(report, "%s: loaded in %.2f s, first token in %.2f s, then %.1f tokens/s (median)\n",
			device.Target().Name, loading.Seconds(), times[0].Seconds(), 1/median.Seconds())
	}
	return err
}

// choose takes the greatest logit. Gumbel's noise turns that into a draw from their softmax.
func choose(logits []float32, temperature float64, random *rand.Rand) (token int) {
	best := math.Inf(-1)
	for i, logit := range logits {
		score := float64(logit)
		if temperature > 0 {
			score -= temperature * math.Log(random.ExpFloat64())
		}
		if score > best {
			token, best = i, score
		}
	}
	return token
}
