package tabletserver

import (
	"slices"

	"github.com/tabletop-sim/tabletop/nodes/bigtable/commitlog"
)

// A fifo is a queue whose waiting items lie side by side. The zero fifo is empty.
type fifo[T loggedWrite | commitlog.Record | job] struct {
	items []T
	taken int
}

// usualQueue is the room that a fifo keeps however short it gets.
const usualQueue = 1 << 10

func (q *fifo[T]) push(item T) { q.items = append(q.items, item) }

// waiting returns the items, oldest first. They stay where they are until a drop.
func (q *fifo[T]) waiting() []T { return q.items[q.taken:] }

func (q *fifo[T]) len() int { return len(q.items) - q.taken }

// drop removes the n oldest items. Their room is reclaimed once it is half of all,
// so the cost does not grow with the queue.
func (q *fifo[T]) drop(n int) {
	if q.taken += n; 2*q.taken >= len(q.items) {
		q.items, q.taken = slices.Delete(q.items, 0, q.taken), 0
		if cap(q.items) > max(4*len(q.items), usualQueue) { // a burst is over
			q.items = append(make([]T, 0, max(2*len(q.items), usualQueue)), q.items...)
		}
	}
}
