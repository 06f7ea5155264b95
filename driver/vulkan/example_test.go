package vulkan_test

import (
	"context"
	"log"
	"sync"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/program"
)

// app stands for what an application has made with its own binding of Vulkan.
var app struct {
	instance, physicalDevice, device, queue uintptr
	queueFamily                             uint32
	queueLock                               sync.Mutex
	buffer                                  uint64
	usage                                   uint32
}

// This runs a function from tensor<1024xf32> to tensor<1024xf32> on two halves of the application's buffer.
func ExampleAttach() {
	device, err := vulkan.Attach(vulkan.Handles{
		Instance: app.instance, PhysicalDevice: app.physicalDevice, Device: app.device,
		Queue: app.queue, QueueFamily: app.queueFamily, QueueLock: &app.queueLock,
		APIVersion: 1<<22 | 2<<12, // VK_API_VERSION_1_2
		Features:   []string{"shaderInt64", "shaderSubgroupExtendedTypes"},
	})
	check(err)
	defer func() { check(device.Close()) }()

	p, err := program.Load("filter.spv")
	check(err)
	filter, err := device.Load(p)
	check(err)

	in, err := vulkan.Import(device, vulkan.Range{Buffer: app.buffer, Size: 4096, Usage: app.usage}, array.F32, 1024)
	check(err)
	out, err := vulkan.Import(device, vulkan.Range{Buffer: app.buffer, Offset: 4096, Size: 4096, Usage: app.usage}, array.F32, 1024)
	check(err)
	check(filter.CallInto(context.Background(), []driver.Value{out}, in))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
