// Memory as the code under test sees it: a heap, atomics with C11 orderings, and a race check on
// every plain access to the heap or to a global.
#pragma once

#include "tests/model/checker.hpp"

class Memory
{
  public:
    // Relacy's atomics must get their first value before any thread starts, so some are made
    // ahead: a margin more than the last schedule used.
    void start_schedule()
    {
        schedule++;
        heap_used = 0;
        cells_made = cell_count ? std::min(cell_count + 12, std::size(cells)) : std::size(cells);
        cell_count = 0;
        // Relacy replays a failed schedule in a new context, to which leftovers mean nothing.
        for (size_t i = 0; i < cells_made; i++) {
            new (&cells[i].atomic) std::optional<Atomic>(std::in_place);
            cells[i].atomic->store(0, rl::mo_relaxed, $);
        }
    }

    void end_schedule()
    {
        for (size_t i = 0; i < cells_made; i++)
            cells[i].atomic.reset();
    }

    void start_scenario()
    {
        cell_count = 0;
    }

    // Blocks are never reused within a schedule, so a freed one stays recognizable.
    void *allocate(size_t size)
    {
        constexpr size_t alignment = 128;
        const size_t rounded = (size + alignment - 1) / alignment * alignment;
        if (heap_used + alignment + rounded > sizeof heap)
            model_fail("the model's heap is full");
        char *const block = heap + heap_used + alignment;
        memcpy(block - sizeof size, &size, sizeof size);
        memset(block, 0, size);
        heap_used += alignment + rounded;
        return block;
    }

    static size_t size_of(const void *block)
    {
        size_t size;
        memcpy(&size, static_cast<const char *>(block) - sizeof size, sizeof size);
        return size;
    }

    void release(void *block)
    {
        access(block, size_of(block), true);
        for (size_t i = 0; i < size_of(block); i += 4)
            shadow_of(static_cast<char *>(block) + i)->freed = true;
    }

    void access(const void *address, size_t size, bool write)
    {
        for (size_t i = 0; i < size; i += 4) {
            Shadow *const shadow = shadow_of(static_cast<const char *>(address) + i);
            if (!shadow)
                return;
            if (shadow->freed)
                model_fail("access after free");
            if (!(write ? shadow->history->store(*current_thread())
                        : shadow->history->load(*current_thread())))
                model_fail("data race");
        }
    }

    // Runs `operation` on the atomic at `address`. Relacy's atomics start at zero, so each holds
    // the distance from the value that memory had when it was first used.
    template <typename T, typename Operation> auto atomically(const T *address, Operation operation)
    {
        access(address, sizeof(T), false);
        Cell &cell = cell_at(address);
        const auto result = operation(*cell.atomic, cell.base);
        locals.resume();
        const Shadow *const shadow = shadow_of(address);
        if (shadow && shadow->freed)
            model_fail("access after free");
        return result;
    }

    using Atomic = rl::generic_atomic<uint64_t, false>;

  private:
    struct Shadow {
        uint64_t schedule;
        bool freed;
        std::optional<rl::var_data_impl<max_threads>> history;
    };

    struct Cell {
        const char *address;
        size_t size;
        uint64_t base;
        std::optional<Atomic> atomic;
    };

    Shadow *shadow_of(const void *address)
    {
        const char *const byte = static_cast<const char *>(address);
        Shadow *shadow = nullptr;
        if (byte >= heap && byte < heap + sizeof heap)
            shadow = &heap_shadow[byte - heap];
        else if (globals.holds(byte))
            shadow = &global_shadow[byte - globals.start];
        if (shadow && shadow->schedule != schedule) {
            shadow->schedule = schedule;
            shadow->freed = false;
            shadow->history.emplace();
        }
        return shadow;
    }

    template <typename T> Cell &cell_at(const T *typed)
    {
        const char *const address = reinterpret_cast<const char *>(typed);
        if (reinterpret_cast<uintptr_t>(address) % sizeof(T) != 0)
            model_fail("misaligned atomic");
        for (size_t i = 0; i < cell_count; i++) {
            Cell &cell = cells[i];
            if (cell.address == address && cell.size == sizeof(T))
                return cell;
            if (cell.address < address + sizeof(T) && address < cell.address + cell.size)
                model_fail("overlapping atomics");
        }
        if (cell_count == cells_made)
            model_fail("too many atomics for the model");
        Cell &cell = cells[cell_count++];
        cell.address = address;
        cell.size = sizeof(T);
        cell.base = *typed;
        return cell;
    }

  public:
    static constexpr size_t capacity = 1 << 16;

  private:
    alignas(128) char heap[capacity];
    Shadow heap_shadow[capacity], global_shadow[capacity];
    Cell cells[128];
    size_t heap_used, cell_count, cells_made;
    uint64_t schedule;
};

inline Memory memory;

inline void end_naps();

// The library claims to need no sequential consistency, so the model grants none.
inline rl::memory_order weakened(int order, rl::memory_order strongest)
{
    switch (order) {
    case __ATOMIC_RELAXED:
        return rl::mo_relaxed;
    case __ATOMIC_ACQUIRE:
        return rl::mo_acquire;
    case __ATOMIC_RELEASE:
        return rl::mo_release;
    default:
        return strongest;
    }
}

template <typename T> T model_load(const T *address, int order)
{
    return memory.atomically(address, [&](Memory::Atomic &atomic, uint64_t base) {
        return T(base + atomic.load(weakened(order, rl::mo_acquire), $));
    });
}

template <typename T> void model_store(T *address, T value, int order)
{
    memory.atomically(address, [&](Memory::Atomic &atomic, uint64_t base) {
        atomic.store(value - base, weakened(order, rl::mo_release), $);
        end_naps();
        return 0;
    });
}

// Negative 32-bit steps are sign-extended, so the cell never holds bits that T does not have.
template <typename T> T model_fetch_add(T *address, T value, int order)
{
    return memory.atomically(address, [&](Memory::Atomic &atomic, uint64_t base) {
        const auto step = uint64_t(int64_t(std::make_signed_t<T>(value)));
        return T(base + atomic.fetch_add(step, weakened(order, rl::mo_acq_rel), $));
    });
}

template <typename T> bool model_cas(const T *address, T *expected, T desired, int order)
{
    return memory.atomically(address, [&](Memory::Atomic &atomic, uint64_t base) {
        uint64_t found = *expected - base;
        const bool swapped = atomic.compare_exchange_strong(found, desired - base,
                                                            weakened(order, rl::mo_acq_rel), $);
        *expected = T(base + found);
        return swapped;
    });
}

// The calls that -fsanitize=thread emits.
#define PLAIN_ACCESSES(size)                                                                       \
    void __tsan_read##size(void *address)                                                          \
    {                                                                                              \
        memory.access(address, size, false);                                                       \
    }                                                                                              \
    void __tsan_write##size(void *address)                                                         \
    {                                                                                              \
        memory.access(address, size, true);                                                        \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define ATOMIC_OPERATIONS(bits, T)                                                                 \
    T __tsan_atomic##bits##_load(const T *at, int order)                                           \
    {                                                                                              \
        return model_load(at, order);                                                              \
    }                                                                                              \
    void __tsan_atomic##bits##_store(T *at, T value, int order)                                    \
    {                                                                                              \
        model_store(at, value, order);                                                             \
    }                                                                                              \
    T __tsan_atomic##bits##_fetch_add(T *at, T value, int order)                                   \
    {                                                                                              \
        return model_fetch_add(at, value, order);                                                  \
    }                                                                                              \
    bool __tsan_atomic##bits##_compare_exchange_strong(T *at, T *old, T value, int order, int)     \
    {                                                                                              \
        return model_cas(at, old, value, order);                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
PLAIN_ACCESSES(1)
PLAIN_ACCESSES(2)
PLAIN_ACCESSES(4)
PLAIN_ACCESSES(8)
PLAIN_ACCESSES(16)
ATOMIC_OPERATIONS(32, uint32_t)
ATOMIC_OPERATIONS(64, uint64_t)

void __tsan_read_range(void *address, size_t size)
{
    memory.access(address, size, false);
}

void __tsan_write_range(void *address, size_t size)
{
    memory.access(address, size, true);
}

void __tsan_init()
{
}

void *model_malloc(size_t size)
{
    return memory.allocate(size);
}

void *model_aligned_alloc(size_t, size_t size)
{
    return memory.allocate(size);
}

void *model_realloc(void *old, size_t size)
{
    void *const block = memory.allocate(size);
    if (old) {
        memcpy(block, old, std::min(size, Memory::size_of(old)));
        memory.release(old);
    }
    return block;
}

void *model_calloc(size_t count, size_t size)
{
    return memory.allocate(count * size);
}

void model_free(void *block)
{
    if (block)
        memory.release(block);
}
}
