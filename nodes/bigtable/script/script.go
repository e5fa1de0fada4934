// Package script runs clients' scripts in the address space of a tablet server
// (section 3). The language is Starlark, in the role that Sawzall has in the paper:
// a script runs once for each row of a scan, remembers nothing from one row to the
// next, and cannot write. It can pass the row on, changed or not, and it can emit
// values to aggregators.
//
// A script that is wrong, loops or builds a huge value fails its own scan with
// protocol.ErrScript. What a batch emitted travels in the same reply as the key from
// which to go on, so a scan that is retried counts no row twice. docs/scripts.md is
// the reference.
package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/bigtable/protocol"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// Config is what a tablet server allows a script.
type Config struct {
	MaxSteps  int      `yaml:"script_steps" doc:"steps that a script may take for one row"`
	MaxMemory env.Size `yaml:"script_memory" doc:"bytes of values that a script may build for one row"`
}

// DefaultConfig returns limits that let a script count the words of a large page.
func DefaultConfig() Config { return Config{MaxSteps: 1_000_000, MaxMemory: 32 * env.MiB} }

// Validate refuses impossible settings.
func (c Config) Validate() error {
	if c.MaxSteps < 1 || c.MaxSteps > 100_000_000 || c.MaxMemory < 1 || c.MaxMemory > env.GiB {
		return errors.New("script_steps must be from 1 to 100000000, and script_memory from 1B to 1GiB")
	}
	return nil
}

const (
	// MaxSource bounds the bytes in a script.
	MaxSource = 64 << 10

	fileName    = "script"
	maxPrograms = 16      // that a server keeps compiled
	maxOutput   = 1 << 20 // bytes, after which a batch takes no more rows
	maxMessage  = 500     // bytes of an error that a script had a hand in
)

// Runner runs the scripts of one tablet server.
type Runner struct {
	e        env.Env
	cfg      Config
	programs map[string]*starlark.Program
	names    starlark.StringDict // what a script can use; nil until one has run
	meter    meter
	output   output
}

// NewRunner returns a Runner.
func NewRunner(e env.Env, cfg Config) *Runner {
	return &Runner{e: e, cfg: cfg, programs: map[string]*starlark.Program{}}
}

// Run passes the rows of a reply through a script, and returns the reply to send in
// its place. It does not block. If the work or the output grows large, it stops after
// a row and leaves the others to the next batch.
func (r *Runner) Run(source string, scanned *protocol.ScanReply) (*protocol.ScanReply, error) {
	program, err := r.compile(source)
	if err != nil {
		return nil, failure(err)
	}
	r.output = output{meter: &r.meter, totals: totals{}}
	next, steps := scanned.Next, 0
	for _, row := range scanned.Rows {
		if steps >= r.cfg.MaxSteps || r.output.size >= maxOutput {
			next = row.Key
			break
		}
		taken, err := r.runRow(program, row)
		r.e.Charge(env.ScriptStep, taken)
		if steps += taken; err != nil {
			return nil, fmt.Errorf("%w on row %.80q: %s", protocol.ErrScript, row.Key, describe(err))
		}
	}
	aggregates, err := r.output.totals.list()
	if err != nil {
		return nil, failure(err)
	}
	reply := &protocol.ScanReply{Rows: r.output.rows, Next: next, Emitted: env.Encode(aggregates)}
	r.e.Probe(probeRan)
	return reply, nil
}

func (r *Runner) runRow(program *starlark.Program, row bigtable.Row) (steps int, err error) {
	thread := r.meter.start(r.cfg)
	r.output.row, r.output.samples = row, 0
	r.names["row"] = &rowValue{row: row, meter: &r.meter}
	_, err = program.Init(thread, r.names)
	if r.meter.exceeded != nil {
		err = locate(r.meter.exceeded, err)
	}
	return r.meter.steps, err
}

func (r *Runner) compile(source string) (*starlark.Program, error) {
	if program := r.programs[source]; program != nil {
		return program, nil
	}
	r.e.Charge(env.Parse, len(source))
	program, err := r.translate(source)
	if err != nil {
		return nil, err
	}
	if len(r.programs) == maxPrograms {
		clear(r.programs)
	}
	r.programs[source] = program
	return program, nil
}

// Check returns what a server would find wrong with a script before running it.
func Check(source string) error {
	_, err := new(Runner).translate(source)
	return err
}

func (r *Runner) translate(source string) (*starlark.Program, error) {
	if len(source) > MaxSource {
		return nil, fmt.Errorf("it has %d bytes; the limit is %d", len(source), MaxSource)
	}
	if r.names == nil {
		r.names = r.meter.names()
		r.names["row"], r.names["emit"] = starlark.None, r.output.module()
	}
	options := syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	file, err := options.Parse(fileName, strings.TrimPrefix(source, "\ufeff"), 0)
	if err != nil {
		return nil, err
	}
	if err := instrument(file); err != nil {
		return nil, err
	}
	return starlark.FileProgram(file, r.names.Has)
}

func failure(err error) error { return fmt.Errorf("%w: %s", protocol.ErrScript, describe(err)) }

// locate returns cause, at the place where the script stopped with err.
func locate(cause, err error) error {
	if stopped, ok := errors.AsType[*starlark.EvalError](err); ok {
		return &starlark.EvalError{Msg: cause.Error(), CallStack: stopped.CallStack}
	}
	return cause
}

// describe puts the innermost place in the script before an error's message.
func describe(err error) string {
	place := ""
	if stopped, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range stopped.CallStack {
			if frame.Pos.Filename() == fileName {
				place = frame.Pos.String() + ": "
			}
		}
	}
	return fmt.Sprintf("%s%.*s", place, maxMessage, err)
}

// Scan runs a query that has a Script, from a client. It calls each, unless that is
// nil, with every row that the script passes on, and returns the aggregates in order
// of name and key. They do not depend on how the rows were divided into batches.
func Scan(table *client.Table, q client.Query, each func(bigtable.Row)) ([]Aggregate, error) {
	all := totals{}
	for batch := (client.Batch{Rest: q, More: true}); batch.More; {
		var err error
		if batch, err = table.ScanBatch(batch.Rest); err != nil {
			return nil, err
		}
		if err := all.merge(batch.Emitted); err != nil {
			return nil, failure(err)
		}
		for i := 0; each != nil && i < len(batch.Rows); i++ {
			each(batch.Rows[i])
		}
	}
	aggregates, err := all.finish()
	if err != nil {
		return nil, failure(err)
	}
	return aggregates, nil
}
