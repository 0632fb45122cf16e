// What the checker's parts share: memory.hpp models memory, system.hpp the kernel, and calls.hpp
// the functions that the code under test calls.
#pragma once

#include "tests/model/model.h"

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>

#include <relacy/relacy.hpp>

// Relacy takes these over for programs that are written against it, which this one is not.
#undef new
#undef delete
#undef malloc
#undef calloc
#undef realloc
#undef free

constexpr rl::thread_id_t max_threads = 5;

// Relacy treats each sleep as a yield, and for fairness holds the sleeper back until every other
// thread has run, which hides most schedules. Nothing spins here, so fairness can go.
#define WITHOUT_FAIRNESS(scheduler, info)                                                          \
    template <>                                                                                    \
    inline void rl::tree_search_scheduler<rl::scheduler<max_threads>, rl::info<max_threads>,       \
                                          max_threads>::yield_priority(unsigned)                   \
    {                                                                                              \
    }
WITHOUT_FAIRNESS(context_bound_scheduler, context_bound_scheduler_thread_info)
WITHOUT_FAIRNESS(full_search_scheduler, tree_search_scheduler_thread_info)

inline rl::thread_info_base *current_thread()
{
    return rl::ctx().threadx_;
}

// The build gathers the variables of the code under test into these sections.
struct Section {
    char *start, *stop;

    size_t size() const
    {
        return size_t(stop - start);
    }

    bool holds(const void *address) const
    {
        return address >= start && address < stop;
    }
};

extern "C" char __start_model_data[], __stop_model_data[];
extern "C" char __start_model_locals[], __stop_model_locals[];
inline const Section globals{__start_model_data, __stop_model_data};
inline const Section thread_locals{__start_model_locals, __stop_model_locals};

// Relacy's threads are fibers, so thread-local variables are swapped by hand. Whatever may have
// let another thread run calls resume() before it goes back to the code under test.
class ThreadLocals
{
  public:
    static constexpr size_t capacity = 512;

    void remember_initial()
    {
        memcpy(initial, thread_locals.start, thread_locals.size());
    }

    void start_thread()
    {
        resume();
        memcpy(thread_locals.start, initial, thread_locals.size());
    }

    void resume()
    {
        const rl::thread_id_t thread = current_thread()->index_;
        if (thread == owner)
            return;
        memcpy(saved[owner], thread_locals.start, thread_locals.size());
        memcpy(thread_locals.start, saved[thread], thread_locals.size());
        owner = thread;
    }

  private:
    char initial[capacity], saved[max_threads][capacity];
    rl::thread_id_t owner = 0;
};

inline ThreadLocals locals;
