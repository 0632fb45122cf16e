// The workloads of groups.c and tasks.c on sync.WaitGroup and goroutines.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const operations = 4000000

type padded struct {
	sync.WaitGroup
	_ [112]byte
}

func newGroups(length, count int) []padded {
	groups := make([]padded, length)
	for i := range groups {
		groups[i].Add(count)
	}
	return groups
}

func workFor(nanoseconds int) (elapsed time.Duration) {
	if nanoseconds == 0 {
		return 0
	}
	for start := time.Now(); elapsed < time.Duration(nanoseconds); {
		elapsed = time.Since(start)
	}
	return elapsed
}

// timeThreads starts its clock once all goroutines are running.
func timeThreads(count int, run func()) float64 {
	var all sync.WaitGroup
	var start time.Time
	absent := int32(count)
	all.Add(count)
	for i := 0; i < count; i++ {
		go func() {
			if atomic.AddInt32(&absent, -1) == 0 {
				start = time.Now()
			}
			for atomic.LoadInt32(&absent) > 0 {
				if count > runtime.NumCPU() {
					runtime.Gosched()
				}
			}
			run()
			all.Done()
		}()
	}
	all.Wait()
	return float64(time.Since(start))
}

func done(threads, _ int) float64 {
	group := &newGroups(1, threads*operations)[0]
	return timeThreads(threads, func() {
		for i := 0; i < operations; i++ {
			group.Done()
		}
	}) / float64(threads*operations)
}

func pair(threads, _ int) float64 {
	group := &newGroups(1, 0)[0]
	return timeThreads(threads, func() {
		for i := 0; i < operations/2; i++ {
			group.Add(1)
			group.Done()
		}
	}) / float64(threads*operations/2)
}

func gate(workers, work int) float64 {
	rounds := 100000000 / (workers * (work + 10000))
	gates, finishes := newGroups(rounds, 1), newGroups(rounds, workers)
	var worked time.Duration
	for i := 0; i < workers; i++ {
		go func() {
			for round := 0; round < rounds; round++ {
				gates[round].Wait()
				if took := workFor(work); workers == 1 {
					worked += took
				}
				finishes[round].Done()
			}
		}()
	}
	time.Sleep(2 * time.Millisecond)
	start := time.Now()
	for round := 0; round < rounds; round++ {
		gates[round].Done()
		finishes[round].Wait()
	}
	return float64(time.Since(start)-worked) / float64(rounds) / 1000
}

func main() {
	workloads := map[string]func(int, int) float64{"done": done, "pair": pair, "gate": gate}
	run, found := workloads[os.Args[1]]
	if !found {
		os.Exit(3)
	}
	first, _ := strconv.Atoi(os.Args[2])
	second, _ := strconv.Atoi(os.Args[3])
	fmt.Printf("%.3f\n", run(first, second))
}
