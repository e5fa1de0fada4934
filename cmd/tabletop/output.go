package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/tabletop-sim/tabletop/reports"
)

// output is where a command's results go.
type output struct {
	json bool
	path string
	dir  *reports.Dir // nil until opened, and if there is no path
}

// addJSONFlag adds --json.
func addJSONFlag(cmd *cobra.Command) *output {
	o := &output{}
	cmd.Flags().BoolVar(&o.json, "json", false, "print the result as one JSON document")
	return o
}

// addOutputFlags adds --json and --out.
func addOutputFlags(cmd *cobra.Command, defaultPath, files string) *output {
	o := addJSONFlag(cmd)
	cmd.Flags().StringVar(&o.path, "out", defaultPath, "write "+files+" to `DIR`")
	_ = cmd.MarkFlagDirname("out") // fails only for a flag that does not exist
	return o
}

// open checks, before the work, that the named files can be written.
func (o *output) open(names ...string) (err error) {
	if o.path != "" {
		o.dir, err = reports.OpenDir(o.path, names...)
	}
	return err
}

// report returns the path of the report, or "" if none is written.
func (o *output) report() string {
	if o.dir == nil {
		return ""
	}
	return o.dir.Path(reports.ReportFile)
}

// show writes value to standard output as JSON, or else calls text.
func (o *output) show[T any](value T, text func(*reports.Terminal)) error {
	if o.json {
		return reports.JSON(os.Stdout, value)
	}
	terminal := reports.NewTerminal(os.Stdout)
	text(terminal)
	return terminal.Err()
}
