package spec

// version is a cell of a column, and through older the cells that follow it. Nil is
// none. Rows share their versions, so a write costs the same however many there are.
type version struct {
	timestamp int64
	value     string
	older     *version
}

// with returns the versions and one more, which replaces any at its timestamp.
func (v *version) with(timestamp int64, value string) *version {
	switch {
	case v == nil || v.timestamp < timestamp:
		return &version{timestamp, value, v}
	case v.timestamp == timestamp:
		return &version{timestamp, value, v.older}
	default:
		return v.onto(v.older.with(timestamp, value))
	}
}

// first returns the n newest.
func (v *version) first(n int) *version {
	if v == nil || n == 0 {
		return nil
	}
	return v.onto(v.older.first(n - 1))
}

// without returns those outside a range of timestamps.
func (v *version) without(from, before int64) *version {
	switch {
	case v == nil:
		return nil
	case within(v.timestamp, from, before):
		return v.older.without(from, before)
	default:
		return v.onto(v.older.without(from, before))
	}
}

// onto returns v's own cell in front of other versions.
func (v *version) onto(older *version) *version {
	if older == v.older {
		return v
	}
	return &version{v.timestamp, v.value, older}
}

func (v *version) equal(w *version) bool {
	for ; v != w; v, w = v.older, w.older {
		if v == nil || w == nil || v.timestamp != w.timestamp || v.value != w.value {
			return false
		}
	}
	return true
}
