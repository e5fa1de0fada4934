package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// badUsage is the exit code for bad flags or input. The others are verdicts.
const badUsage = 2

// errorResult is what --json prints for a command that has no result.
type errorResult struct {
	result.Stamp
	Error   string         `json:"error"`
	Verdict result.Verdict `json:"verdict,omitempty"` // none for bad usage or input
}

// explain says why a command gave no result, if it gave none, and returns its exit code.
func explain(err error) int {
	if err == nil {
		return 0
	}
	code, document := badUsage, errorResult{Stamp: result.NewStamp(), Error: err.Error()}
	if v, ok := errors.AsType[verdictError](err); ok {
		code, document.Verdict = v.verdict.ExitCode(), v.verdict
		if v.unsaid == "" {
			return code
		}
	}
	reports.NewTerminal(os.Stderr).Linef("tabletop: %v", err)
	// Not the parsed flag, since the mistake may be in a flag before it.
	if slices.Contains(os.Args, "--json") || slices.Contains(os.Args, "--json=true") {
		_ = reports.JSON(os.Stdout, document) // the error has been reported once
	}
	return code
}

// A verdictError ends the program with a verdict's exit code.
type verdictError struct {
	verdict result.Verdict
	unsaid  string // the reason, if the command has printed no result
}

func (v verdictError) Error() string { return cmp.Or(v.unsaid, string(v.verdict)) }

// exitWith is what a command returns once it has printed a verdict.
func exitWith(v result.Verdict) error {
	if v == result.Pass {
		return nil
	}
	return verdictError{verdict: v}
}

// interruptible returns a context that ends at the first Ctrl-C. A second one
// ends the program.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
