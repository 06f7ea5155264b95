package vkdevice

var (
	Libraries     = libraries
	MesaVersion   = mesaVersion
	ReadCacheFile = readCacheFile
)
