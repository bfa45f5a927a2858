// Package config holds the settings that a scaler and its provider exchange.
package config

import "time"

// Options tune how one group of nodes scales.
type Options struct {
	CPUThreshold float64
	GPUThreshold float64
	MaxMemory    int64
	DryRun       bool
	// StartupTime is how long a new node may take to become ready.
	StartupTime time.Duration
	Logf        func(string, ...any)
}
