package search

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// ordered computes f(from) to f(to-1) on several cores, and yields the results in
// that order, so that what a search finds never depends on the machine. Once ctx
// ends, it yields what it had begun and stops. Nothing outlives the loop.
func ordered[T any](ctx context.Context, jobs, from, to int, f func(int) T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		ctx, cancel := context.WithCancel(ctx)
		// Workers may get this far ahead of one slow item.
		pending := make(chan chan T, 16*jobs)
		go func() {
			var workers errgroup.Group
			workers.SetLimit(jobs)
			for i := from; i < to && ctx.Err() == nil; i++ {
				done := make(chan T, 1)
				pending <- done
				workers.Go(func() error {
					if ctx.Err() == nil {
						done <- f(i)
					}
					close(done)
					return nil
				})
			}
			close(pending)
		}()
		defer func() {
			cancel()
			for done := range pending {
				<-done
			}
		}()
		i := from
		for done := range pending {
			if value, ok := <-done; !ok || !yield(i, value) {
				return
			}
			i++
		}
	}
}
