// Package wire converts options by hand, with the mistakes that hands make.
package wire

import (
	"example.com/scaler/api"
	"example.com/scaler/config"
)

// Encode forgets DryRun.
func Encode(options config.Options) *api.Options {
	return &api.Options{
		CpuThreshold: options.CPUThreshold,
		GpuThreshold: options.GPUThreshold,
		MaxMemory:    int32(options.MaxMemory),
	}
}

// Decode reads one threshold twice.
func Decode(message *api.Options) config.Options {
	return config.Options{
		CPUThreshold: message.GetGpuThreshold(),
		GPUThreshold: message.GetGpuThreshold(),
		MaxMemory:    int64(message.GetMaxMemory()),
		DryRun:       message.GetDryRun(),
	}
}
