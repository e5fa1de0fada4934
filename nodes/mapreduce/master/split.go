package master

import (
	"fmt"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/nodes/mapreduce"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// maxMaps bounds the master's memory. The paper's largest jobs have 200,000 (§3.5).
const maxMaps = 1_000_000

// makeTasks makes a map task for each split of the input, in order, and the reduce tasks.
func (m *master) makeTasks() error {
	split := m.splitFiles
	if m.spec.Input.Table != "" {
		split = m.splitTable
	}
	maps := &m.phases[mapreduce.MapPhase]
	if err := Insist(m.e, func() error { maps.tasks = nil; return split() }); err != nil {
		return fmt.Errorf("splitting the input: %w", err)
	}
	for range m.spec.Reduces {
		m.addTask(mapreduce.ReducePhase)
	}
	m.unmapped, m.regions = len(maps.tasks), make([][]mapreduce.Region, m.spec.Reduces)
	for i := range m.phases {
		for _, t := range m.phases[i].tasks {
			m.makeIdle(t)
		}
	}
	return nil
}

func (m *master) addTask(kind mapreduce.Phase) *task {
	p := &m.phases[kind]
	t := &task{id: mapreduce.TaskID{Phase: kind, Index: len(p.tasks)}}
	p.tasks = append(p.tasks, t)
	return t
}

func (m *master) addMap(split mapreduce.Split, holders ...env.Addr) {
	t := m.addTask(mapreduce.MapPhase)
	t.split = split
	for _, addr := range holders {
		t.holders = append(t.holders, m.e.Locate(addr))
	}
}

// splitFiles splits each file beneath the input's path, or else the file at that path.
func (m *master) splitFiles() error {
	files, err := m.storage.GFS.List(m.spec.Input.Path)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return m.splitFile(m.spec.Input.Path)
	}
	for _, f := range files {
		if err := m.splitFile(f.Path); err != nil {
			return err
		}
	}
	return nil
}

// splitFile cuts a file into pieces of the split size, each held by the chunkservers
// of its first byte.
func (m *master) splitFile(path string) error {
	f, err := m.storage.GFS.Open(path)
	if err != nil {
		return err
	}
	size, err := f.Length()
	if err != nil {
		return err
	}
	chunks, err := f.Locations()
	if err != nil {
		return err
	}
	step := int(m.cfg.SplitSize)
	if len(m.phases[mapreduce.MapPhase].tasks)+size/step > maxMaps {
		return fmt.Errorf("%w: splits of %v would make more than %d map tasks", mapreduce.ErrInvalid, m.cfg.SplitSize, maxMaps)
	}
	for start := 0; start < size; start += step {
		m.addMap(mapreduce.Split{Path: path, Start: start, End: min(start+step, size), Size: size}, chunks[start/f.ChunkSize()]...)
	}
	return nil
}

// splitTable cuts the input's rows where tablets end. Tablets may split or move
// meanwhile, which costs locality but never a row: each split starts where the last ended.
func (m *master) splitTable() error {
	table, err := m.storage.Bigtable.Open(m.spec.Input.Table)
	if err != nil {
		return err
	}
	for rest := m.spec.Input.Rows; !rest.Empty(); {
		location, err := table.Locate(rest.Start)
		if err != nil {
			return err
		}
		end := location.Range.End
		m.addMap(mapreduce.Split{Rows: rest.Intersect(bigtable.RowRange{End: end})}, location.Server)
		if rest.Start = end; end == "" {
			break
		}
	}
	return nil
}
