package exam

//determinism:host it is the main function of the grader's child process

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/tabletop-sim/tabletop/scenarios/result"
)

// memoryLimit is the most memory that one test may take, in bytes.
const memoryLimit = 1 << 30

// Question asks a grader's child process to run one test.
type Question struct {
	Test  int // an index
	Seeds []uint64
}

// Answer is what came of a Question.
type Answer struct {
	Failure *result.Run // the first run that did not pass, if any
	Stopped string      // why the test could not finish, if it could not
}

// Serve is the whole of a grader's child process. It reads a Question from the
// file that its first argument names, and writes the Answer to the second. What
// the process prints, and its exit code, earn nothing.
func Serve(tests []Test) {
	var q Question
	text, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(text, &q)
	}
	if err != nil {
		log.Fatal(err)
	}
	answers := make(chan Answer)
	go func() { answers <- Answer{Failure: tests[q.Test].FirstFailure(q.Seeds)} }()
	go func() {
		awaitGluttony()
		answers <- Answer{Stopped: fmt.Sprintf("it took more than %d MiB of memory", memoryLimit>>20)}
	}()
	if text, err = json.Marshal(<-answers); err == nil {
		err = os.WriteFile(os.Args[2], text, 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// awaitGluttony returns once the heap is over the limit.
func awaitGluttony() {
	// The collector works hard well below the limit, so that garbage does not count.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(memoryLimit / 2)
	debug.SetMaxStack(memoryLimit / 16)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > memoryLimit {
			return
		}
	}
}
