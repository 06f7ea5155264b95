package vkdevice

var (
	MesaVersion   = mesaVersion
	ReadCacheFile = readCacheFile
)
