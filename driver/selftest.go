package driver

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/program"
)

//go:generate go run ../cmd/spvgen compile selftest/selftest.mlir --entry basics -o selftest/basics.spv
//go:generate go run ../cmd/spvgen compile selftest/selftest.mlir --entry fma --target nvidia -o selftest/fma.spv
//go:generate go run ../cmd/spvgen compile selftest/selftest.mlir --entry subgroups --target nvidia -o selftest/subgroups.spv

//go:embed selftest/*.spv selftest/*.json
var selfTests embed.FS

const selfTestWords = 256

// A verdict is the word passed, and then the claims of the device's description that turned out false.
const (
	passed       = "passed"
	unfusedFma   = "unfused_fma"
	oddSubgroups = "odd_subgroups"
)

// verdicts has those of this process, by the name of their file.
var verdicts sync.Map

// newTestedDevice is newDevice for a backend that may have a broken driver. A failure is not kept, so a repair takes effect at once.
func newTestedDevice(backend hal.Backend) (*Device, error) {
	d := newDevice(backend)
	doubted, ok := backend.(hal.Doubted)
	if !ok {
		return d, nil
	}
	identity, dir := doubted.Identity()
	verdict, err := cachedVerdict(verdictName(identity), dir, d.selfTest)
	if err != nil {
		_ = d.Close() // err is the cause of anything that this reports
		if errors.Is(err, ErrOutOfMemory) {
			return nil, fmt.Errorf("cannot open %s: %w", d.target.Name, err)
		}
		return nil, fmt.Errorf("%s fails spvgen's self-test: %w; its driver cannot be trusted, so install another build of it, or choose another device", d.target.Name, err)
	}
	if t := d.target; slices.Contains(verdict, oddSubgroups) {
		t.SubgroupSize, t.MinSubgroupSize, t.MaxSubgroupSize, t.Matrices = 0, 0, 0, nil
	}
	d.target.ExactFma = d.target.ExactFma && !slices.Contains(verdict, unfusedFma)
	return d, nil
}

// verdictName changes with the driver and with the tests.
func verdictName(identity string) string {
	plans, _ := fs.Glob(selfTests, "selftest/*.json")
	hashed := []byte(identity)
	for _, name := range plans {
		plan, _ := selfTests.ReadFile(name) // which has the hash of its module
		hashed = append(hashed, plan...)
	}
	return fmt.Sprintf("selftest-%.8x", sha256.Sum256(hashed))
}

func cachedVerdict(name, dir string, test func() ([]string, error)) ([]string, error) {
	path := filepath.Join(dir, name)
	if dir != "" {
		if text, err := os.ReadFile(path); err == nil && strings.HasPrefix(string(text), passed) {
			return strings.Fields(string(text)), nil
		}
	}
	known, ok := verdicts.Load(name)
	if !ok {
		verdict, err := test()
		if err != nil {
			return nil, err
		}
		known, _ = verdicts.LoadOrStore(name, verdict)
	}
	verdict := known.([]string)
	if dir != "" && os.MkdirAll(dir, 0o700) == nil {
		_ = atomicfile.Write(atomicfile.Bytes(path, []byte(strings.Join(verdict, " ")+"\n"))) // a failure costs only time
	}
	return verdict, nil
}

// selfTestInput is odd, and large enough that its square is not a float.
func selfTestInput(i int) int { return 4099 + 2*i }

func (d *Device) selfTest() (verdict []string, err error) {
	for stage, test := range []struct {
		name string
		want func(i int) int
	}{
		{"stores", func(i int) int { return 1 - i%2 }},
		{"loops, barriers and atomics", sumOfMirrors},
		{"floats", func(int) int { return 41 }},
	} {
		if err := d.runSelfTest("basics", stage, test.want); err != nil {
			return nil, fmt.Errorf("in the test of %s, %w", test.name, err)
		}
	}
	verdict = []string{passed}
	t, size := d.target, d.target.SubgroupSize
	for _, claim := range []struct {
		made         bool
		entry, wrong string
		want         func(i int) int
	}{
		{t.ExactFma && t.SignedZeroInfNanPreserve32, "fma", unfusedFma, func(i int) int {
			square := selfTestInput(i) * selfTestInput(i)
			return square - int(float32(square))
		}},
		// lavapipe 22 would answer from its cache, which may be from a run with vectors of another width.
		{size != 0 && t.SubgroupArithmetic && !t.CPU, "subgroups", oddSubgroups, func(i int) int { return i/size*size*size + size*(size-1)/2 }},
	} {
		if !claim.made {
			continue
		}
		if err := d.runSelfTest(claim.entry, 0, claim.want); errors.Is(err, errWrongAnswer) {
			verdict = append(verdict, claim.wrong)
		} else if err != nil {
			return nil, fmt.Errorf("in the test of %s, %w", claim.entry, err)
		}
	}
	return verdict, nil
}

func sumOfMirrors(lane int) (sum int) {
	const lanes = 64
	for i := lanes - 1 - lane; lane < lanes && i < selfTestWords; i += lanes {
		for k := range i % 8 {
			sum += selfTestInput((i + k) % selfTestWords)
		}
	}
	return sum
}

var errWrongAnswer = errors.New("a wrong answer")

func (d *Device) runSelfTest(entry string, stage int, want func(i int) int) error {
	p, err := program.LoadFS(selfTests, "selftest/"+entry+".spv")
	if err != nil {
		return err
	}
	if entry != "basics" { // these need no more than the claim that they test
		p.Target, p.Kernels[0].SubgroupSize = d.Target(), 0
		p.Kernels[0].FullSubgroups = false
	}
	exe, err := d.Load(p)
	if err != nil {
		return err
	}
	defer exe.Close()
	in := &array.Array{DType: array.I32, Shape: []int{selfTestWords}, Data: make([]byte, 4*selfTestWords)}
	out := in.Clone()
	for i := range selfTestWords {
		in.SetBits(i, uint64(selfTestInput(i)))
	}
	if _, err := exe.Call(context.Background(), array.FromBits(array.I32, uint64(stage)), in, out); err != nil {
		return err
	}
	for i := range selfTestWords {
		if got := int(int32(out.Bits(i))); got != want(i) {
			return hal.Mark(errWrongAnswer, fmt.Errorf("element %d is %d, and should be %d", i, got, want(i)))
		}
	}
	return nil
}
