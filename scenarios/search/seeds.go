package search

import (
	"fmt"
	"strconv"
	"strings"
)

// maxSeeds is the most seeds that one sweep may cover.
const maxSeeds = 1_000_000_000

// Seeds is the seeds from First to Last, inclusive. It is a command-line flag.
type Seeds struct {
	First, Last uint64
}

// Set reads "A..B", or a single seed.
func (s *Seeds) Set(text string) error {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	a, errA := strconv.ParseUint(strings.TrimSpace(first), 10, 64)
	b, errB := strconv.ParseUint(strings.TrimSpace(last), 10, 64)
	switch {
	case errA != nil || errB != nil:
		return fmt.Errorf("expected a range of seeds such as 1..1000")
	case a > b:
		return fmt.Errorf("the range is empty, because %d is above %d", a, b)
	case b-a >= maxSeeds:
		return fmt.Errorf("the limit is %d seeds", maxSeeds)
	}
	*s = Seeds{a, b}
	return nil
}

func (s *Seeds) String() string { return fmt.Sprintf("%d..%d", s.First, s.Last) }

// Type names the flag's value in help.
func (*Seeds) Type() string { return "A..B" }

// MaxShards is the most parts that work may be cut into.
const MaxShards = 100_000

// Shard is part Index, counted from 1, of work that is cut into Count parts. The
// zero Shard is the whole. It is a command-line flag.
type Shard struct {
	Index, Count int
}

// Set reads "I/N".
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, errI := strconv.Atoi(strings.TrimSpace(index))
	n, errN := strconv.Atoi(strings.TrimSpace(count))
	if errI != nil || errN != nil || i < 1 || i > n || n > MaxShards {
		return fmt.Errorf("expected I/N such as 2/8, with I from 1 to N and N at most %d", MaxShards)
	}
	*s = Shard{i, n}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the flag's value in help.
func (*Shard) Type() string { return "I/N" }

// Item returns the position in the whole of the shard's nth item. Items are dealt
// out in turn, so that shards take about equally long.
func (s *Shard) Item(n int) int { return max(s.Index, 1) - 1 + n*max(s.Count, 1) }

// Share returns how many of total items are the shard's.
func (s *Shard) Share(total int) int {
	return (total - s.Item(0) + max(s.Count, 1) - 1) / max(s.Count, 1)
}

// FileName returns the name of the shard's record. Shards have different names,
// so they can share a directory.
func (s *Shard) FileName(stem string) string {
	if s.Count == 0 {
		return stem + ".json"
	}
	return fmt.Sprintf("%s-%d-of-%d.json", stem, s.Index, s.Count)
}
