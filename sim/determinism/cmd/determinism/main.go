// Command determinism runs the determinism analyzer on the packages named:
//
//	go run ./sim/determinism/cmd/determinism ./...
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/tabletop-sim/tabletop/sim/determinism"
)

func main() { singlechecker.Main(determinism.Analyzer) }
