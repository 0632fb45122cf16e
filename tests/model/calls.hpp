// The functions that the scenarios and the code under test call.
#pragma once

#include "tests/model/system.hpp"

extern "C" {
#include "sync/tasks/thread.h"
}

struct Event {
    bool signalled;
    rl::sync_var<max_threads> order;
};

inline Event events[8];

struct Mutex {
    const void *address;
    bool locked;
    rl::sync_var<max_threads> order;
};

inline Mutex mutexes[4];
inline unsigned cpus;

inline void reset_calls()
{
    cpus = 1;
    for (Event &event : events) {
        event.signalled = false;
        event.order.iteration_begin();
    }
    for (Mutex &mutex : mutexes) {
        mutex.locked = false;
        mutex.order.iteration_begin();
    }
}

inline Mutex &mutex_at(const void *address)
{
    for (Mutex &mutex : mutexes) {
        if (!mutex.address || mutex.address == address) {
            mutex.address = address;
            return mutex;
        }
    }
    model_fail("too many mutexes for the model");
}

inline void let_others_run()
{
    rl::ctx().sched();
    locals.resume();
}

extern "C" {
void model_spawn(void (*run)(void *), void *arg)
{
    os.spawn(run, arg);
}

unsigned model_choose(unsigned count)
{
    return rl::rand(count);
}

void model_stop_time(bool stopped)
{
    os.time_stopped = stopped;
}

void model_set_cpus(unsigned count)
{
    cpus = count;
}

void model_signal(unsigned event)
{
    events[event].order.release(current_thread());
    events[event].signalled = true;
    os.wake(&events[event]);
}

void model_await(unsigned event)
{
    if (!events[event].signalled)
        os.sleep(&events[event], no_deadline);
    events[event].order.acquire(current_thread());
}

// ---- In place of sync/clock.c, fatal.c, park_*.c and spin.c ----

uint64_t waitgroup_now()
{
    return os.now;
}

void waitgroup_abort(const char *line)
{
    model_fail(line);
}

bool waitgroup_park_can_share()
{
    return true;
}

void waitgroup_park(const uint32_t *cell, uint32_t expected, uint64_t deadline, bool)
{
    // Like the kernel, a compare-and-swap that fails sees the cell's latest value.
    uint32_t latest = 0xdeadbeef;
    model_cas(cell, &latest, latest, __ATOMIC_RELAXED);
    if (latest == expected && !os.ends_early(deadline))
        os.sleep(cell, deadline);
}

void waitgroup_unpark_all(const uint32_t *cell, bool)
{
    let_others_run();
    os.wake(cell);
}

// A spin only repeats a look at the group, as a spurious wake-up does.
bool waitgroup_spin(void *, uint64_t)
{
    return false;
}

void waitgroup_spin_end(const void *, bool)
{
}

void waitgroup_pause_until(uint64_t)
{
}

void waitgroup_nap(uint64_t)
{
    os.nap();
}

// ---- In place of sync/tasks/thread.c and sync/wide/barrier.c ----

int waitgroup_start_thread(void *(*run)(void *), void *arg, size_t)
{
    os.spawn(reinterpret_cast<void (*)(void *)>(reinterpret_cast<void (*)()>(run)), arg);
    return 0;
}

void waitgroup_name_thread(const char *)
{
}

uint32_t waitgroup_find_cpus(cpu_mask *)
{
    return cpus;
}

void waitgroup_use_cpus(const cpu_mask *)
{
}

bool waitgroup_steer(const probe *, placement, cpu_mask *)
{
    return false;
}

stack waitgroup_find_stack()
{
    return {0, UINTPTR_MAX};
}

void waitgroup_aim_probe(struct probe *probe)
{
    probe->id = current_thread()->index_;
}

bool waitgroup_is_blocked(struct probe *probe)
{
    return os.is_asleep(rl::thread_id_t(probe->id));
}

bool waitgroup_enable_barrier()
{
    return true;
}

bool waitgroup_barrier()
{
    let_others_run();
    os.fence_every_thread();
    return true;
}

// ---- In place of pthreads ----

int model_pthread_mutex_lock(const void *address)
{
    Mutex &mutex = mutex_at(address);
    let_others_run();
    while (mutex.locked)
        os.sleep(&mutex, no_deadline);
    mutex.locked = true;
    mutex.order.acquire(current_thread());
    return 0;
}

int model_pthread_mutex_unlock(const void *address)
{
    Mutex &mutex = mutex_at(address);
    mutex.order.release(current_thread());
    mutex.locked = false;
    os.wake(&mutex);
    return 0;
}

int model_pthread_key_create(void *, void (*destructor)(void *))
{
    os.destructor = destructor;
    return 0;
}

int model_pthread_setspecific(unsigned, void *value)
{
    os.specific[current_thread()->index_] = value;
    return 0;
}
}
