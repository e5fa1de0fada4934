package worker

import (
	"fmt"

	tables "github.com/tabletop-sim/tabletop/nodes/bigtable/client"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// runMap passes each record of the split to Map, and leaves the pairs on the local
// disk, with a region for each partition that has any (§3.1, steps 3 and 4).
func (a *attempt) runMap(program mapreduce.Program) error {
	x := mapreduce.NewExecution(program, a.Skip)
	read := a.readLines
	if a.spec.Input.Table != "" {
		read = a.readRows
	}
	err := read(func(r mapreduce.Record) error {
		a.e.Charge(env.Visit, weight(r.Line)+len(r.Cells))
		return x.Map(r)
	})
	if err != nil {
		return err
	}
	if program.Combine != nil && a.cfg.Combiners {
		if err := a.workOfGrouping(x.Pairs); err != nil {
			return err
		}
		if err := x.Combine(); err != nil {
			return err
		}
	}
	if len(x.Rows) > 0 {
		return fmt.Errorf("%w: only Reduce may call EmitRow", mapreduce.ErrInvalid)
	}
	partitions, err := x.Partition(a.spec.Reduces)
	if err != nil {
		return err
	}
	regions, err := a.writeRegions(partitions)
	if err != nil {
		return err
	}
	a.status.Regions, a.status.Counters = regions, x.Counters
	a.e.Probe(probeMapped)
	return nil
}

// readLines calls visit with each line of a split of a file.
func (a *attempt) readLines(visit func(mapreduce.Record) error) error {
	f, err := a.storage.GFS.Open(a.Split.Path)
	if err != nil {
		return err
	}
	return mapreduce.Lines(a.Split, func(off, n int) (env.Buf, error) {
		data, err := f.ReadAt(off, n)
		if err != nil {
			return data, err
		}
		a.status.Progress.Input = min(off+n, a.Split.End) - a.Split.Start
		a.e.Charge(env.Match, n)
		return data, a.pause()
	}, visit)
}

// readRows calls visit with each row of a split of a table.
func (a *attempt) readRows(visit func(mapreduce.Record) error) error {
	table, err := a.storage.Bigtable.Open(a.spec.Input.Table)
	if err != nil {
		return err
	}
	for row, err := range table.Scan(tables.Query{Range: a.Split.Rows, Filter: a.spec.Input.Filter}) {
		if err != nil {
			return err
		}
		size := row.WireSize()
		a.status.Progress.Input += size
		if err := a.work(env.Match, size); err != nil {
			return err
		}
		if err := visit(mapreduce.Record{Key: row.Key, Cells: row.Cells}); err != nil {
			return err
		}
	}
	return nil
}
