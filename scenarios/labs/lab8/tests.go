// Package lab8 tests predictions of a tablet server's throughput, and the tuning of a
// table, against measurements in virtual time. README.md is the hand-out.
package lab8

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tabletop-sim/tabletop/nodes/bigtable"
	"github.com/tabletop-sim/tabletop/scenarios/benchmark"
	"github.com/tabletop-sim/tabletop/scenarios/labs/exam"
	"github.com/tabletop-sim/tabletop/scenarios/labs/lab8/answers"
	"github.com/tabletop-sim/tabletop/scenarios/result"
	"github.com/tabletop-sim/tabletop/sim/env"
)

// tolerance is how far a prediction may be from the measurement, in percent.
const tolerance = 15

// Tests returns the tests of the lab.
func Tests() []exam.Test {
	test := func(name string, points, seeds int, description string, play func(*bench) error) exam.Test {
		return exam.Test{Points: points, Seeds: seeds, Name: name, Description: description, Judge: func(seed uint64) *result.Run {
			return judge(name, seed, play)
		}}
	}
	return []exam.Test{
		test("a-memory-reads", 20, 2, "MemoryReads is within 15% of the measurement, on hardware that the seed draws", playMemoryReads),
		test("b-random-reads", 25, 1, "RandomReads is within 15% of the measurement, on hardware that the seed draws", eachRegime(checkRate)),
		test("b-bottleneck", 15, 1, "Bottleneck names the busier of the tablet server's cores and its link", eachRegime(checkBottleneck)),
		test("c-contents", 15, 1, "the layout serves 5,000 random reads of contents a second", target(5000, "contents", benchmark.Read)),
		test("c-absent", 10, 1, "the layout serves 13,000 reads of absent rows a second", target(13_000, "contents", benchmark.ReadAbsent)),
		test("c-summary", 15, 1, "the layout serves 12,000 random reads of summary a second", target(12_000, "summary", benchmark.Read)),
	}
}

// vary scales a cost by a factor from 1/2 to 2.
func vary(r *rand.Rand, cost *time.Duration) { *cost = env.Between(r, *cost/2, *cost*2) }

func (b *bench) drawCPU() {
	cpu := &b.cfg.Hardware.CPU
	cpu.Cores = 2 + b.random.IntN(3)
	for _, cost := range []*time.Duration{&cpu.Message, &cpu.MessageBytes, &cpu.Parse} {
		vary(b.random, cost)
	}
	cpu.Lookup = env.Between(b.random, cpu.Message/4, cpu.Message/2)
}

// measureGroup measures random reads of a table that has one locality group.
func (b *bench) measureGroup(group bigtable.LocalityGroup) (benchmark.Measurement, error) {
	return b.measure(benchmark.Schema(group), map[string]int{benchmark.Family: 2000}, benchmark.Family, benchmark.Read)
}

func (b *bench) compare(predicted int, m benchmark.Measurement) error {
	if measured := rate(m); 100*predicted < (100-tolerance)*measured || 100*predicted > (100+tolerance)*measured {
		return fmt.Errorf("the prediction is %d reads a second, and the measurement %d\n%s", predicted, measured, b.describe(m))
	}
	return nil
}

func playMemoryReads(b *bench) error {
	b.drawCPU()
	predicted := answers.MemoryReads(b.machine())
	m, err := b.measureGroup(bigtable.LocalityGroup{InMemory: true})
	if err != nil {
		return err
	}
	return b.compare(predicted, m)
}

// eachRegime makes a check with small blocks, with large ones, and with a slow link.
func eachRegime(check func(b *bench, predicted int, limit answers.Resource, m benchmark.Measurement) error) func(*bench) error {
	return func(b *bench) error {
		usual := b.cfg.Hardware
		for _, regime := range []struct{ block, link env.Size }{{4 * env.KiB, 125e6}, {32 * env.KiB, 250e6}, {32 * env.KiB, 10e6}} {
			b.cfg.Hardware = usual
			b.drawCPU()
			blockSize := regime.block << b.random.IntN(2)
			b.cfg.Hardware.Network.LinkRate = regime.link + b.random.N(regime.link/2)
			predicted, limit := answers.RandomReads(b.machine(), blockSize), answers.Bottleneck(b.machine(), blockSize)
			m, err := b.measureGroup(bigtable.LocalityGroup{BlockSize: blockSize})
			if err == nil {
				err = check(b, predicted, limit, m)
			}
			if err != nil {
				return fmt.Errorf("with blocks of %v: %w", blockSize, err)
			}
		}
		return nil
	}
}

func checkRate(b *bench, predicted int, _ answers.Resource, m benchmark.Measurement) error {
	return b.compare(predicted, m)
}

func checkBottleneck(b *bench, _ int, limit answers.Resource, m benchmark.Measurement) error {
	own := slices.DeleteFunc(slices.Clone(m.Utilisation), func(u result.Utilisation) bool {
		return u.Resource != string(answers.CPU) && u.Resource != string(answers.Link)
	})
	if busiest := benchmark.Bottleneck(own); busiest != string(limit) {
		return fmt.Errorf("the prediction is %q, and the measurement %q\n%s", limit, busiest, b.describe(m))
	}
	return nil
}

// target demands a rate of the student's layout, on the hardware of 2006.
func target(least int, family string, do benchmark.Operation) func(*bench) error {
	return func(b *bench) error {
		layout := answers.Layout()
		schema, err := bigtable.NewSchema("pages", layout.AddFamilies, layout.SetGroups...)
		if err != nil {
			return err
		}
		if f := schema.Family("contents"); f == nil || schema.Group(f.Group).InMemory {
			return errors.New("there must be a family called contents, and it is too large to keep in memory")
		}
		m, err := b.measure(layout, map[string]int{"contents": 2000, "summary": 200}, family, do)
		if err == nil && rate(m) < least {
			err = fmt.Errorf("expected at least %d reads a second, and there were %d\n%s", least, rate(m), b.describe(m))
		}
		return err
	}
}
