//go:build opengl

package gldevice

var (
	MakeContext = makeContext
	CheckModule = checkModule
)

const StorageClassExtension = storageClassExtension
