//go:build !linux

package main

import "github.com/tabletop-sim/tabletop/sim/env"

// preferHugePages does nothing, since only Linux takes such advice.
func preferHugePages(env.Size) {}
