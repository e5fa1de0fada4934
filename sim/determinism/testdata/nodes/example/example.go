package example

import (
	"hash/maphash"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	clock "time"
	"uuid"
)

func concurrency(c chan int) { // want `channels wait`
	go waivers(nil) // want `start a task with e.Go`
	c <- 1          // want `channels wait`
	<-c             // want `channels wait`
	for range c {   // want `channels wait`
	}
	var mu sync.Mutex // want `sync.Mutex is for goroutines`
	mu.Lock()
	select {} // want `select chooses at random`
}

func library(r *rand.Rand) {
	now := clock.Now // want `time.Now uses the host's clock`
	_ = now().After(clock.Time{})
	clock.Sleep(clock.Second) // want `time.Sleep`
	_ = rand.IntN(6)          // want `draw from e.Rand`
	_ = r.IntN(6) + rand.New(rand.NewPCG(1, 2)).IntN(6)
	_ = r.NormFloat64()    // want `different processors`
	_ = uuid.New()         // want `from the run.s seed`
	_ = maphash.MakeSeed() // want `seeded anew`
	_ = math.Log(2)        // want `math.Log can give different bits`
	_ = math.Sqrt(math.Pi)
}

func order[M ~map[int]int](m map[int]int, generic M) {
	for k := range m { // want `range over env.Sorted\(m\)`
		_ = k
	}
	for _, v := range generic { // want `order differs`
		_ = v
	}
	for range m {
	}
	_ = slices.Collect(maps.Keys(m)) // want `straight to slices.Sorted`
	_ = slices.Sorted(maps.Keys(m))
}

func fusion(x, y, z float64, n int) float64 {
	_ = x*y + z    // want `write float64\(x \* y\)`
	z -= -(x * y)  // want `fuse`
	later := x * y // want `fuse`
	_ = z - later
	z *= x // want `fuse`
	_ = float64(x*y) + z
	_ = 2*math.Pi + z
	_ = n*n + n
	compared := x * y
	if compared > z {
		return x * y / z
	}
	return x * y // want `fuse`
}

type tally struct{ n int }

func (t *tally) add()    { t.n++ }
func (t tally) get() int { return t.n }

var (
	count  int
	table  = map[string]int{}
	totals tally
	shared = rand.New(rand.NewPCG(1, 2))
	once   = sync.OnceValue(func() int { return 1 })
)

func init() { table["a"] = 1 }

func globals() {
	count++            // want `package-level count`
	table["b"] = 2     // want `package-level table`
	delete(table, "a") // want `package-level table`
	totals.n = 1       // want `package-level totals`
	totals.add()       // want `package-level totals`
	_ = &count         // want `package-level count`
	_ = shared.Int()   // want `package-level shared`
	count := table["a"] + totals.get() + once()
	count++
}

func waivers(m map[int]int) (sum int) {
	for _, v := range m { //determinism:ok a sum of integers is the same in any order
		for _, w := range m { // want `order differs`
			sum += v + w
		}
	}
	//determinism:ok as above
	for _, v := range m {
		sum += v
	}
	sum++ //determinism:ok no longer needed // want `excuses nothing`
	sum++ //determinism:ok // want `give the reason`
	sum++ //determinism:fine really // want `unknown directive`
	return sum
}
