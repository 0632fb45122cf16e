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

const warmUps = 2

// timeTasks returns nanoseconds per task.
func timeTasks(tasks, repeats int, run func()) float64 {
	for i := 0; i < warmUps && repeats > 1; i++ {
		run()
	}
	start := time.Now()
	for i := 0; i < repeats; i++ {
		run()
	}
	return float64(time.Since(start)) / float64(tasks*repeats)
}

func timeRounds(task func(), rounds, width, repeats int) float64 {
	marks := make([]byte, rounds*width)
	return timeTasks(len(marks), repeats, func() {
		for round := 0; round < rounds; round++ {
			var group sync.WaitGroup
			for i := 0; i < width; i++ {
				cell := &marks[round*width+i]
				group.Add(1)
				go func() {
					task()
					*cell++
					group.Done()
				}()
			}
			group.Wait()
		}
	})
}

func tiny(rounds, width int) float64 {
	return timeRounds(func() {}, rounds, width, 8)
}

func grow(depth int) {
	var group sync.WaitGroup
	for i := 0; i < 2 && depth > 0; i++ {
		group.Add(1)
		go func() {
			grow(depth - 1)
			group.Done()
		}()
	}
	group.Wait()
}

func tree(depth, _ int) float64 {
	return timeTasks(2<<depth-2, 8, func() { grow(depth) })
}

func work(width, nanoseconds int) float64 {
	return timeRounds(func() { workFor(nanoseconds) }, 1+10000000/(width*nanoseconds), width, 4)
}

func block(tasks, nanoseconds int) float64 {
	return timeRounds(func() { time.Sleep(time.Duration(nanoseconds)) }, 1, tasks, 1) *
		float64(tasks) / 1e6
}

func main() {
	workloads := map[string]func(int, int) float64{
		"done": done, "pair": pair, "gate": gate,
		"tiny": tiny, "tree": tree, "work": work, "block": block,
	}
	run, found := workloads[os.Args[1]]
	if !found {
		os.Exit(3)
	}
	first, _ := strconv.Atoi(os.Args[2])
	second, _ := strconv.Atoi(os.Args[3])
	fmt.Printf("%.3f\n", run(first, second))
}
