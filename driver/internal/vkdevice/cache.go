package vkdevice

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
)

// maxCacheBytes is the size past which the cache starts afresh.
const maxCacheBytes = 64 << 20

// pipelineCache is a VkPipelineCache that is kept in a file.
type pipelineCache struct {
	handle vk.Handle
	path   string
	loaded int // bytes
}

// openCache does nothing on software devices: SwiftShader stores no code in a cache, and lavapipe
// keeps one of its own on disk.
func (b *backend) openCache() error {
	p := &b.physical.properties
	if b.options.CacheDir == "" || b.physical.isCPU() && !b.options.ActAsGPU {
		return nil
	}
	name := fmt.Sprintf("vulkan-%x-%x-%x.cache", p.VendorID, p.DeviceID, p.PipelineCacheUUID)
	b.cache.path = filepath.Join(b.options.CacheDir, name)
	data := readCacheFile(b.cache.path)
	b.cache.loaded = len(data)
	return b.CreatePipelineCache(b.device, &vk.PipelineCacheCreateInfo{
		SType:           vk.TypePipelineCacheCreateInfo,
		InitialDataSize: uintptr(len(data)),
		PInitialData:    unsafe.Pointer(unsafe.SliceData(data)),
	}, nil, &b.cache.handle)
}

// closeCache saves the cache if it has changed. A failure to save costs only time, and is ignored.
func (b *backend) closeCache() {
	if b.cache.handle == 0 {
		return
	}
	defer b.DestroyPipelineCache(b.device, b.cache.handle, nil)
	var size uintptr
	if b.GetPipelineCacheData(b.device, b.cache.handle, &size, nil) != nil || size == 0 || int(size) == b.cache.loaded {
		return
	}
	data := make([]byte, size)
	if b.GetPipelineCacheData(b.device, b.cache.handle, &size, unsafe.Pointer(&data[0])) == nil {
		_ = writeCacheFile(b.cache.path, data[:size])
	}
}

// readCacheFile returns nil for a file that is missing, too large or damaged. Drivers trust the data,
// so it is stored behind its hash.
func readCacheFile(path string) []byte {
	file, err := os.ReadFile(path)
	if err != nil || len(file) < sha256.Size || len(file) > maxCacheBytes {
		return nil
	}
	data := file[sha256.Size:]
	if sum := sha256.Sum256(data); !bytes.HasPrefix(file, sum[:]) {
		return nil
	}
	return data
}

func writeCacheFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	return atomicfile.Write(atomicfile.Bytes(path, slices.Concat(sum[:], data)))
}
