package entry

// Overlay appends to dst the one layer that has the effect of newer on top of
// older, and changes neither. It keeps their deletions, for the sake of layers
// further down. A layer's deletions never hide its own cells.
func Overlay(dst, newer, older []Entry) []Entry {
	// A deletion sorts ahead of all that it deletes, so the ones in force at any
	// point are the last of wide reach that was passed, and the latest run of
	// DeleteVersions, which share a column.
	var wide *Entry
	var narrow []Entry
	next := 0
	for i := range older {
		old, replaced := &older[i], false
		for ; next < len(newer); next++ {
			e := &newer[next]
			order := compare(e, old)
			if order > 0 {
				break
			}
			switch {
			case e.Kind == Cell, wide != nil && wide.Deletes(e):
			case e.Kind != DeleteVersions:
				wide = e
			case len(narrow) > 0 && narrow[0].SameColumn(e):
				narrow = newer[next-len(narrow) : next+1]
			default:
				narrow = newer[next : next+1]
			}
			dst, replaced = append(dst, *e), order == 0
		}
		if !replaced && (wide == nil || !wide.Deletes(old)) && !anyDeletes(narrow, old) {
			dst = append(dst, *old)
		}
	}
	return append(dst, newer[next:]...)
}

func anyDeletes(deletions []Entry, older *Entry) bool {
	for i := range deletions {
		if deletions[i].Deletes(older) {
			return true
		}
	}
	return false
}

// Squash returns the layer that has the effect of the steps taken in order.
func Squash(steps []Entry) []Entry {
	if len(steps) <= 1 {
		return steps
	}
	half := len(steps) / 2
	return Overlay(make([]Entry, 0, len(steps)), Squash(steps[half:]), Squash(steps[:half]))
}

// Cells removes the deletions from a layer that has nothing beneath it, in place.
func Cells(layer []Entry) []Entry {
	kept := 0
	for i := range layer {
		if layer[i].Kind == Cell {
			if kept != i {
				layer[kept] = layer[i]
			}
			kept++
		}
	}
	return layer[:kept]
}

// Stack builds a row from its layers, newest first, reusing its storage from one
// row to the next. The zero Stack is empty.
type Stack struct {
	Layer []Entry // the effect of the layers so far
	spare []Entry
}

// Reset empties the stack.
func (s *Stack) Reset() { s.Layer = s.Layer[:0] }

// Underlay puts an older layer beneath those so far.
func (s *Stack) Underlay(older []Entry) {
	switch {
	case len(older) == 0:
	case len(s.Layer) == 0:
		s.Layer = append(s.Layer, older...)
	default:
		s.Layer, s.spare = Overlay(s.spare[:0], s.Layer, older), s.Layer
	}
}

// Cursor passes over the rows of a memtable or an SSTable, in order.
type Cursor interface {
	// Next moves to the next row, at first the first, and returns its key, which
	// is valid until the next call, and its layer, in the storage of dst. A Selection
	// may leave that empty. At the end the key is nil.
	Next(dst []Entry) (row []byte, layer []Entry, err error)
}
