package driver_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/executor"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// doubted is the executor with a driver that may not be what it claims.
type doubted struct {
	hal.Backend
	claimed       *target.Target
	identity, dir string
	losesWork     bool
	batches       int
}

func (d *doubted) Target() *target.Target     { return d.claimed }
func (d *doubted) Identity() (string, string) { return d.identity, d.dir }

func (d *doubted) Record(commands []hal.Command, timed bool) (hal.Batch, error) {
	if d.batches++; d.losesWork {
		commands[0].Groups[0]--
	}
	return d.Backend.Record(commands, timed)
}

// NewPipeline ignores the size of subgroups that a kernel requires.
func (d *doubted) NewPipeline(k *program.Kernel, module []uint32) (hal.Pipeline, error) {
	free := *k
	free.SubgroupSize = 0
	return d.Backend.NewPipeline(&free, module)
}

// newDoubted returns a strict device that claims to be an nvidia, and differs from one by lie.
func newDoubted(t *testing.T, lie func(*target.Target)) *doubted {
	claimed, err := target.Load("nvidia")
	require.NoError(t, err)
	actual := *claimed
	lie(&actual)
	backend, err := executor.Open(executor.Options{Target: &actual, Strict: true})
	require.NoError(t, err)
	dir := t.TempDir()
	return &doubted{Backend: backend, claimed: claimed, identity: dir, dir: dir}
}

func (d *doubted) open() (*target.Target, error) {
	device, err := hal.NewTestedDevice(d)
	if err != nil {
		return nil, err
	}
	return device.(*driver.Device).Target(), device.(*driver.Device).Close()
}

func TestBrokenDriverIsRefused(t *testing.T) {
	d := newDoubted(t, func(*target.Target) {})
	d.losesWork = true
	_, err := d.open()
	require.ErrorContains(t, err, "nvidia fails spvgen's self-test: in the test of stores, element 192 is 0, and should be 1")
	assert.False(t, errors.Is(err, driver.ErrNoDevice))

	d.losesWork = false
	described, err := d.open()
	require.NoError(t, err, "a failure is not remembered")
	assert.True(t, described.ExactFma && described.SubgroupSize == 32)

	d.batches = 0
	_, err = d.open()
	require.NoError(t, err)
	assert.Zero(t, d.batches, "a pass is")
}

func TestFalseClaimsAreWithdrawn(t *testing.T) {
	d := newDoubted(t, func(actual *target.Target) { actual.ExactFma, actual.SubgroupSize = false, 16 })
	described, err := d.open()
	require.NoError(t, err)
	assert.False(t, described.ExactFma || described.SubgroupSize != 0 || len(described.Matrices) > 0)

	files, err := filepath.Glob(filepath.Join(d.dir, "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	text, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Equal(t, "passed unfused_fma odd_subgroups\n", string(text))
}
