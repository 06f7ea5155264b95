package driver_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
)

func TestUploadsOverlapWithASubmittedCall(t *testing.T) {
	g, device := newGPU(t, hal.Pace{})
	exe, x, next, y := load(t, device, addProgram(t)), upload(t, device, "2xi32=1"), upload(t, device, "2xi32=0"), upload(t, device, "2xi32=0")
	release := make(chan struct{})
	g.beforeSubmit = func() error {
		<-release
		return nil
	}
	pending, err := exe.Submit(t.Context(), []driver.Value{y}, x, array.FromBits(array.I64, 10))
	require.NoError(t, err)

	require.NoError(t, next.Write(t.Context(), parse(t, "2xi32=2")[0]))
	fresh := upload(t, device, "2xi32=3")
	written := make(chan error)
	go func() { written <- x.Write(t.Context(), parse(t, "2xi32=4")[0]) }()
	require.NoError(t, next.Write(t.Context(), parse(t, "2xi32=5")[0]))
	select {
	case <-pending.Done():
		t.Error("the call is over before its batch")
	case <-written:
		t.Error("an argument was written during the call")
	default:
	}

	close(release)
	require.NoError(t, <-written)
	require.NoError(t, pending.Wait())
	assert.Equal(t, "[11 11] [4 4] [5 5] [3 3]", content(t, y)+" "+content(t, x)+" "+content(t, next)+" "+content(t, fresh))
}

func TestDoubleBuffering(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe, one := load(t, device, addProgram(t)), array.FromBits(array.I64, 1)
		inputs := []*driver.Buffer{upload(t, device, "1000xi32=0"), upload(t, device, "1000xi32=0")}
		result, data := parse(t, "1000xi32=0")[0], parse(t, "1000xi32=0")[0]
		for i := range uint64(50) {
			pending, err := exe.Submit(t.Context(), []driver.Value{result}, inputs[i%2], one)
			require.NoError(t, err)
			data.SetBits(999, i+1)
			require.NoError(t, inputs[(i+1)%2].Write(t.Context(), data))
			require.NoError(t, pending.Wait())
			require.Equal(t, i+1, result.Bits(999))
		}

		_, err := exe.Submit(t.Context(), nil, inputs[0], one)
		assertError(t, err, driver.ErrArgument, "result")
		pending, err := exe.Submit(t.Context(), []driver.Value{result}, inputs[0], array.FromBits(array.I64, 1<<31))
		require.NoError(t, err)
		assert.ErrorContains(t, pending.Wait(), "does not fit")
	})
}

func TestSubmittedCallIsCancelled(t *testing.T) {
	g, device := newGPU(t, hal.Pace{})
	exe, x := load(t, device, addProgram(t)), upload(t, device, "2xi32=1")
	ctx, cancel := context.WithCancel(t.Context())
	g.beforeSubmit = func() error {
		cancel()
		return ctx.Err()
	}
	pending, err := exe.Submit(ctx, []driver.Value{x}, x, array.FromBits(array.I64, 1))
	require.NoError(t, err)
	require.ErrorIs(t, pending.Wait(), context.Canceled)
	assert.Equal(t, "[1 1]", content(t, x))
}

func TestSomeWritesWaitForASubmittedCall(t *testing.T) {
	errSkipped := errors.New("not run") // the executor's workers spin by a clock that stands still here
	for _, name := range []string{"argument", "imported", "no memory"} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, device := newGPU(t, hal.Pace{})
				exe, x, data := load(t, device, addProgram(t)), upload(t, device, "2xi32=1"), parse(t, "2xi32=4")[0]
				imported, err := hal.Import(device, array.I32, []int{2}, func(b hal.Backend) (*hal.Outside, error) {
					memory, err := b.NewBuffer(8, false)
					return &hal.Outside{Range: hal.Range{Buffer: memory, Size: 8}}, err
				})
				require.NoError(t, err)
				release := make(chan struct{})
				g.beforeSubmit = func() error {
					g.full = name == "no memory"
					<-release
					g.full = false
					return errSkipped
				}
				pending, err := exe.Submit(t.Context(), []driver.Value{x}, x, array.FromBits(array.I64, 1))
				require.NoError(t, err)
				synctest.Wait()

				to, written := map[string]*driver.Buffer{"argument": x, "imported": imported.(*driver.Buffer)}[name], make(chan error, 1)
				go func() {
					var err error
					if to == nil {
						to, err = device.Upload(t.Context(), data)
					} else {
						err = to.Write(t.Context(), data)
					}
					written <- err
				}()
				synctest.Wait()
				assert.Empty(t, written)
				close(release)
				require.NoError(t, <-written)
				require.ErrorIs(t, pending.Wait(), errSkipped)
				assert.Equal(t, "[4 4]", content(t, to))
			})
		})
	}
}

// Calls are cancelled at any point, and at last the device is closed under them. Whatever succeeds must be right.
func TestConcurrentSubmissions(t *testing.T) {
	for _, name := range append([]string{"go"}, devices.Names...) {
		t.Run(name, func(t *testing.T) {
			device, err := driver.Open(name)
			require.NoError(t, err)
			exe := load(t, device, addProgram(t))
			var workers, warm sync.WaitGroup
			for range 3 {
				inputs := []*driver.Buffer{upload(t, device, "64xi32=0"), upload(t, device, "64xi32=0")}
				warm.Add(1)
				workers.Go(func() {
					done := sync.OnceFunc(warm.Done)
					defer done()
					result, data := array.Of(make([]int32, 64), 64), array.Of(make([]int32, 64), 64)
					for i := uint64(0); ; i++ {
						if i == 40 {
							done()
						}
						ctx, cancel := context.WithCancel(t.Context())
						pending, err := exe.Submit(ctx, []driver.Value{result}, inputs[i%2], array.FromBits(array.I64, 1))
						if i%3 == 1 {
							go cancel()
						}
						if err == nil {
							data.SetBits(63, i+1)
							err = errors.Join(inputs[(i+1)%2].Write(t.Context(), data), pending.Wait())
						}
						switch cancel(); {
						case errors.Is(err, driver.ErrClosed):
							return
						case errors.Is(err, context.Canceled):
						case !assert.NoError(t, err) || !assert.Equal(t, i+1, result.Bits(63)):
							return
						}
					}
				})
			}
			warm.Wait()
			assert.NoError(t, device.Close())
			workers.Wait()
		})
	}
}
