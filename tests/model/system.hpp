// The operating system as the code under test sees it: threads, sleeping and the clock.
#pragma once

#include "tests/model/memory.hpp"

#include <csetjmp>

constexpr uint64_t no_deadline = UINT64_MAX;

class System
{
  public:
    uint64_t now;
    bool time_stopped;

    void start_schedule(const scenario &bounds)
    {
        now = 1;
        time_stopped = dismissing = false;
        spurious_wakes = bounds.spurious_wakes;
        early_timeouts = bounds.early_timeouts;
        runnable = 1;
        started = 0;
        std::fill(std::begin(alive), std::end(alive), nullptr);
        for (Sleeper &sleeper : sleepers)
            sleeper.key = nullptr;
    }

    void spawn(void (*run)(void *), void *arg)
    {
        if (runnable + asleep() == max_threads || started == std::size(starts))
            model_fail("too many threads for the model");
        Start *const start = &starts[started++];
        start->run = run;
        start->arg = arg;
        start->order.iteration_begin();
        start->order.release(current_thread());
        runnable++;
        rl::ctx().create_thread(run_thread, start);
    }

    // One key of thread-specific data is enough for the library.
    void (*destructor)(void *);
    void *specific[max_threads];

    void begin_thread()
    {
        const rl::thread_id_t thread = current_thread()->index_;
        locals.start_thread();
        specific[thread] = nullptr;
        alive[thread] = current_thread();
    }

    void end_thread()
    {
        const rl::thread_id_t thread = current_thread()->index_;
        if (specific[thread])
            destructor(specific[thread]);
        alive[thread] = nullptr;
        leave();
    }

    bool is_asleep(rl::thread_id_t thread) const
    {
        return sleepers[thread].key != nullptr;
    }

    // As if every thread ran a full fence where it stands.
    void fence_every_thread()
    {
        rl::sync_var<max_threads> order;
        for (int pass = 0; pass < 2; pass++)
            for (rl::thread_info_base *thread : alive)
                if (thread)
                    order.acq_rel(thread);
    }

    // A nap ends when any atomic is written, or when no other thread can run.
    void nap()
    {
        current_thread()->last_yield_ = current_thread()->own_acq_rel_order_; // stale reads end
        sleep(&memory, no_deadline);
    }

    // Whether this sleep ends at once, for no reason or because its deadline has come.
    bool ends_early(uint64_t deadline)
    {
        if (deadline <= now)
            return true;
        if (spurious_wakes > 0 && model_choose(2))
            return spurious_wakes--;
        if (deadline != no_deadline && early_timeouts > 0 && model_choose(2)) {
            advance_to(deadline);
            return early_timeouts--;
        }
        return false;
    }

    // Neither this nor wake() orders memory: the code under test has to do that itself.
    void sleep(const void *key, uint64_t deadline)
    {
        Sleeper &sleeper = sleepers[current_thread()->index_];
        sleeper.key = key;
        sleeper.deadline = deadline;
        leave();
        if (sleeper.key) {
            sleeper.parked = true;
            rl::ctx().park_current_thread(false, false, false, $);
            locals.resume();
        }
        if (dismissing)
            longjmp(exits[current_thread()->index_], 1);
    }

    void wake(const void *key)
    {
        wake_if([&](const Sleeper &sleeper) { return sleeper.key == key; });
    }

  private:
    struct Sleeper {
        const void *key;
        uint64_t deadline;
        bool parked;
    };

    struct Start {
        void (*run)(void *);
        void *arg;
        rl::sync_var<max_threads> order;
    };

    static void *run_thread(void *arg);

    void leave()
    {
        if (--runnable == 0)
            wake(&memory);
        if (runnable == 0)
            let_time_pass();
    }

    rl::thread_id_t asleep() const
    {
        rl::thread_id_t count = 0;
        for (const Sleeper &sleeper : sleepers)
            count += sleeper.key != nullptr;
        return count;
    }

    template <typename Test> void wake_if(Test is_due)
    {
        for (rl::thread_id_t thread = 0; thread < max_threads; thread++) {
            Sleeper &sleeper = sleepers[thread];
            if (!sleeper.key || !is_due(sleeper))
                continue;
            sleeper.key = nullptr;
            runnable++;
            if (std::exchange(sleeper.parked, false))
                rl::ctx().unpark_thread(thread, false, $);
        }
    }

    void advance_to(uint64_t time)
    {
        now = time;
        wake_if([&](const Sleeper &sleeper) { return sleeper.deadline <= now; });
    }

    void let_time_pass()
    {
        uint64_t earliest = no_deadline;
        for (const Sleeper &sleeper : sleepers)
            if (sleeper.key && sleeper.deadline < earliest)
                earliest = sleeper.deadline;
        if (earliest != no_deadline && !time_stopped)
            advance_to(earliest);
        else if (time_stopped && !alive[0])
            dismiss_one();
        else if (asleep() > 0)
            model_fail("deadlock: a wake-up was lost");
    }

    void dismiss_one()
    {
        dismissing = true;
        wake_if([&](const Sleeper &) { return runnable == 0; });
    }

    Sleeper sleepers[max_threads];
    rl::thread_info_base *alive[max_threads];
    jmp_buf exits[max_threads];
    bool dismissing;
    Start starts[16];
    size_t started;
    rl::thread_id_t runnable;
    unsigned spurious_wakes, early_timeouts;
};

inline System os;

inline void end_naps()
{
    os.wake(&memory);
}

inline void *System::run_thread(void *arg)
{
    Start *const start = static_cast<Start *>(arg);
    start->order.acquire(current_thread());
    os.begin_thread();
    if (!setjmp(os.exits[current_thread()->index_]))
        start->run(start->arg);
    os.end_thread();
    return nullptr;
}
