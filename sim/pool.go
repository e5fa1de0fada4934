package sim

// A pool keeps objects for reuse. The last one in is the first out, because it
// is the likeliest to be in the host's cache.
type pool[T task | timer | call | message] []*T

func (p *pool[T]) put(x *T) { *p = append(*p, x) }

// get returns nil if the pool is empty.
func (p *pool[T]) get() *T {
	last := len(*p) - 1
	if last < 0 {
		return nil
	}
	x := (*p)[last]
	*p = (*p)[:last]
	return x
}
