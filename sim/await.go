package sim

import "time"

// Await calls start, and lets events happen until what that began calls finish. It
// reports whether that came first: before limit had passed, and before any other Stop.
func (k *Kernel) Await(limit time.Duration, start func(finish func())) (finished bool, err error) {
	start(func() {
		finished = true
		k.Stop()
	})
	if !finished {
		err = k.RunFor(limit)
	}
	return finished, err
}
