package vkdevice

import (
	"context"
	"time"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vk"
)

// batch is a command buffer and the objects that it refers to. It implements hal.Batch.
type batch struct {
	backend       *backend
	commandBuffer vk.Handle
	submission    vk.SubmitInfo
	descriptors   descriptors
	// fresh has the kernels that the first submission will make the driver compile.
	fresh []source

	// queries holds a timestamp from before the first command, and one from after each.
	queries    vk.Handle
	queryCount uint32
}

func (b *backend) Record(commands []hal.Command, timed bool) (hal.Batch, error) {
	r := &batch{backend: b, descriptors: descriptors{backend: b}, fresh: b.unlaunched(commands)}
	r.submission = vk.SubmitInfo{SType: vk.TypeSubmitInfo, CommandBufferCount: 1, PCommandBuffers: &r.commandBuffer}
	if timed && b.physical.timestampBits > 0 {
		r.queryCount = uint32(len(commands) + 1)
	}
	err := r.record(commands)
	if err == nil {
		err = b.complaints()
	}
	if err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

// runOnce runs some commands, and waits for them.
func (b *backend) runOnce(commands ...hal.Command) error {
	batch, err := b.Record(commands, false)
	if err != nil {
		return err
	}
	defer batch.Release()
	return batch.Submit(context.Background())
}

func (r *batch) record(commands []hal.Command) error {
	for i := range commands {
		if err := checkTransfer(&commands[i]); err != nil {
			return err
		}
	}
	sets, err := r.descriptors.build(commands)
	if err != nil {
		return err
	}
	if err := r.begin(); err != nil {
		return err
	}
	b := r.backend
	// On a queue that is shared, the application's work comes before and after.
	var others uint32
	if b.borrowed {
		others = vk.PipelineStageAllCommandsBit
		r.barrier(others, 0)
	}
	var bound *pipeline
	for i := range commands {
		c := &commands[i]
		if c.Barrier || r.queries != 0 {
			r.barrier(0, 0)
		}
		switch c.Kind {
		case hal.Launch:
			if p := c.Pipeline.(*pipeline); p != bound {
				b.CmdBindPipeline(r.commandBuffer, vk.PipelineBindPointCompute, p.handle)
				bound = p
			}
			r.fillImages(c)
			r.drawNothing(bound, &sets[i])
			r.dispatch(c, bound.layout, &sets[i])
			r.saveImages(c)
		case hal.Copy:
			to, from := c.Ranges[0], c.Ranges[1]
			region := vk.BufferCopy{SrcOffset: uint64(from.Offset), DstOffset: uint64(to.Offset), Size: uint64(to.Size)}
			b.CmdCopyBuffer(r.commandBuffer, handleOf(from), handleOf(to), 1, &region)
		case hal.Zero:
			to := c.Ranges[0]
			b.CmdFillBuffer(r.commandBuffer, handleOf(to), uint64(to.Offset), uint64(to.Size), 0)
		}
		r.timestamp(i + 1)
	}
	// This serves the host and the next batch, which therefore needs no barrier at its start.
	r.barrier(0, others|vk.PipelineStageHostBit)
	return b.EndCommandBuffer(r.commandBuffer)
}

func (r *batch) begin() error {
	b := r.backend
	allocate := vk.CommandBufferAllocateInfo{SType: vk.TypeCommandBufferAllocateInfo, CommandPool: b.commandPool, CommandBufferCount: 1}
	if err := b.AllocateCommandBuffers(b.device, &allocate, &r.commandBuffer); err != nil {
		return err
	}
	err := b.BeginCommandBuffer(r.commandBuffer, &vk.CommandBufferBeginInfo{SType: vk.TypeCommandBufferBeginInfo})
	if err != nil || r.queryCount == 0 {
		return err
	}
	pool := vk.QueryPoolCreateInfo{SType: vk.TypeQueryPoolCreateInfo, QueryType: vk.QueryTypeTimestamp, QueryCount: r.queryCount}
	if err := b.CreateQueryPool(b.device, &pool, nil, &r.queries); err != nil {
		return err
	}
	b.CmdResetQueryPool(r.commandBuffer, r.queries, 0, r.queryCount)
	r.timestamp(0)
	return nil
}

func (r *batch) dispatch(c *hal.Command, layout vk.Handle, set *vk.Handle) {
	b := r.backend
	if *set != 0 {
		b.CmdBindDescriptorSets(r.commandBuffer, vk.PipelineBindPointCompute, layout, 0, 1, set, 0, nil)
	}
	if words := c.PushConstants; len(words) > 0 {
		b.CmdPushConstants(r.commandBuffer, layout, vk.ShaderStageComputeBit, 0, uint32(4*len(words)), unsafe.Pointer(&words[0]))
	}
	b.CmdDispatch(r.commandBuffer, c.Groups[0], c.Groups[1], c.Groups[2])
}

// barrier orders all earlier commands before later ones. before and after are further stages on each side.
func (r *batch) barrier(before, after uint32) {
	const stages = vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit
	r.backend.CmdPipelineBarrier(r.commandBuffer, stages|before, stages|after, 0, 1, &vk.MemoryBarrier{
		SType:         vk.TypeMemoryBarrier,
		SrcAccessMask: vk.AccessMemoryWriteBit,
		DstAccessMask: vk.AccessMemoryReadBit | vk.AccessMemoryWriteBit,
	}, 0, nil, 0, nil)
}

func (r *batch) timestamp(query int) {
	if r.queries != 0 {
		r.backend.CmdWriteTimestamp(r.commandBuffer, vk.PipelineStageBottomOfPipeBit, r.queries, uint32(query))
	}
}

func (r *batch) Submit(ctx context.Context) error {
	if len(r.fresh) > 1 {
		defer r.backend.compileAhead(r.fresh)()
		r.fresh = nil
	}
	return r.backend.submit(ctx, &r.submission)
}

func (r *batch) Times() ([]time.Duration, error) {
	if r.queries == 0 {
		return nil, nil
	}
	b := r.backend
	ticks := make([]uint64, r.queryCount)
	err := b.GetQueryPoolResults(b.device, r.queries, 0, r.queryCount, uintptr(8*len(ticks)), unsafe.Pointer(&ticks[0]), 8,
		vk.QueryResult64Bit|vk.QueryResultWaitBit)
	if err != nil {
		return nil, err
	}
	mask := ^uint64(0) >> (64 - b.physical.timestampBits)
	nanoseconds := float64(b.physical.properties.Limits.TimestampPeriod)
	times := make([]time.Duration, len(ticks)-1)
	for i := range times {
		times[i] = time.Duration(float64((ticks[i+1]-ticks[i])&mask) * nanoseconds)
	}
	return times, nil
}

func (r *batch) Release() {
	b := r.backend
	if r.commandBuffer != 0 {
		b.FreeCommandBuffers(b.device, b.commandPool, 1, &r.commandBuffer)
	}
	b.DestroyQueryPool(b.device, r.queries, nil)
	r.descriptors.release()
}
