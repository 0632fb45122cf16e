/* Every atomic operation of the library, and the only user of libatomic_ops.
 *
 * Loads acquire, stores release, and read-modify-writes do both. Nothing relies on sequential
 * consistency. Operations come in three widths: 32, 64 and `ptr`, the width of a pointer. */
#ifndef WAITGROUP_ATOMICS_H
#define WAITGROUP_ATOMICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two uint32_t seen as one word. Without aligned(8), clang on i686 calls libatomic. */
typedef uint64_t __attribute__((may_alias, aligned(8))) atomic64_t;
typedef uint32_t atomic32_t;
typedef size_t atomicptr_t;

/* Orders accesses for the compiler, not for the processor. */
static inline void compiler_barrier(void)
{
    __asm__ volatile("" ::: "memory");
}

/* One turn of a spin loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    compiler_barrier();
#endif
}

/* After a lost compare-and-swap. The winner keeps the cache line for a run of operations, which is
 * several times faster for both than passing it back and forth. */
static inline void back_off(void)
{
    for (int i = 0; i < 16; i++)
        cpu_relax();
}

/* ---- 32 bits and pointer width ---- */

#ifdef WAITGROUP_DROP_IN

#define ATOMIC_LOAD32(cell)              __atomic_load_n(cell, __ATOMIC_ACQUIRE)
#define ATOMIC_STORE32(cell, value)      __atomic_store_n(cell, value, __ATOMIC_RELEASE)
#define ATOMIC_ADD32(cell, value)        __atomic_fetch_add(cell, value, __ATOMIC_ACQ_REL)
#define ATOMIC_CAS32(cell, old, desired) __sync_bool_compare_and_swap(cell, old, desired)
#define ATOMIC_PEEKPTR(cell)             __atomic_load_n(cell, __ATOMIC_RELAXED)
#define ATOMIC_LOADPTR                   ATOMIC_LOAD32
#define ATOMIC_STOREPTR                  ATOMIC_STORE32

#else

/* Without this, gcc on i686 makes AO_double_load two plain moves, which tear. */
#define AO_PREFER_BUILTIN_ATOMICS
#include <atomic_ops.h>

#define ATOMIC_LOAD32   AO_int_load_acquire
#define ATOMIC_STORE32  AO_int_store_release
#define ATOMIC_ADD32    AO_int_fetch_and_add_full
#define ATOMIC_CAS32    AO_int_compare_and_swap_full
#define ATOMIC_PEEKPTR  AO_load
#define ATOMIC_LOADPTR  AO_load_acquire
#define ATOMIC_STOREPTR AO_store_release

#endif

/* gcc 12 gives a compare-and-swap on RISC-V no release ordering. */
static inline void release_before_cas(void)
{
#ifdef __riscv
    __asm__ volatile("fence rw, w" ::: "memory");
#endif
}

/* The linter cannot see that the builtins write through `cell`. */
/* NOLINTBEGIN(readability-non-const-parameter) */

static inline uint32_t load32(const atomic32_t *cell)
{
    return ATOMIC_LOAD32(cell);
}

static inline void store32(atomic32_t *cell, uint32_t value)
{
    ATOMIC_STORE32(cell, value);
}

static inline uint32_t fetch_add32(atomic32_t *cell, uint32_t value)
{
    return ATOMIC_ADD32(cell, value);
}

static inline bool cas32(atomic32_t *cell, uint32_t old, uint32_t desired)
{
    release_before_cas();
    return ATOMIC_CAS32(cell, old, desired);
}

static inline size_t loadptr(const atomicptr_t *cell)
{
    return ATOMIC_LOADPTR(cell);
}

/* The one load that orders nothing. */
static inline size_t peekptr(const atomicptr_t *cell)
{
    return ATOMIC_PEEKPTR(cell);
}

static inline void storeptr(atomicptr_t *cell, size_t value)
{
    ATOMIC_STOREPTR(cell, value);
}

/* ---- 64 bits ----
 *
 * libatomic_ops takes pointers to its own types, which drops may_alias. A compiler barrier in
 * front of each operation keeps the caller's uint32_t stores in place, also under LTO.
 * The size of a pointer picks the branch: aarch64 has an AO_double_t too, of 16 bytes. */

static inline uint64_t load64(const atomic64_t *cell);

/* A value to try a compare-and-swap with. Each half is one that the cell has held, but on a 32-bit
 * target perhaps not at the same time: a whole load there goes through the floating-point unit. */
static inline uint64_t guess64(const atomic64_t *cell)
{
    if (sizeof(size_t) == sizeof *cell)
        return load64(cell);
    const atomic32_t *const halves = (const atomic32_t *)cell;
    const int high = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    compiler_barrier();
    return (uint64_t)load32(&halves[high]) << 32 | load32(&halves[!high]);
}

/* In qemu-i386 7.2, cmpxchg8b can take an earlier operand for the flags. A pause or a signal then
 * makes that real, trap and direction flags included. Passing the result through a register forces
 * a test, which overwrites the flags first. */
static inline bool after_cas64(bool swapped)
{
#ifdef __i386__
    __asm__ volatile("" : "+q"(swapped));
#endif
    return swapped;
}

#if !defined(WAITGROUP_DROP_IN) && __SIZEOF_SIZE_T__ == 8

#define ATOMIC64_LOCK_FREE true

static inline uint64_t load64(const atomic64_t *cell)
{
    compiler_barrier();
    return AO_load_acquire((const AO_t *)cell);
}

static inline bool cas64(atomic64_t *cell, uint64_t old, uint64_t desired)
{
    compiler_barrier();
    release_before_cas();
    return AO_compare_and_swap_full((AO_t *)cell, old, desired);
}

static inline uint64_t fetch_add64(atomic64_t *cell, uint64_t value)
{
    compiler_barrier();
    return AO_fetch_and_add_full((AO_t *)cell, value);
}

#elif defined(AO_HAVE_double_compare_and_swap_full) && defined(AO_HAVE_double_load_acquire)

#define ATOMIC64_LOCK_FREE true
#define ATOMIC64_ADDS_BY_SWAPPING

static inline uint64_t load64(const atomic64_t *cell)
{
    compiler_barrier();
    return AO_double_load_acquire((const AO_double_t *)cell).AO_whole;
}

static inline bool cas64(atomic64_t *cell, uint64_t old, uint64_t desired)
{
    const AO_double_t from = {.AO_whole = old};
    const AO_double_t to = {.AO_whole = desired};
    compiler_barrier();
    return after_cas64(AO_double_compare_and_swap_full((AO_double_t *)cell, from, to));
}

#else

#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8
#define ATOMIC64_LOCK_FREE true
#else
#define ATOMIC64_LOCK_FREE false
#endif

static inline uint64_t load64(const atomic64_t *cell)
{
    return __atomic_load_n(cell, __ATOMIC_ACQUIRE);
}

static inline bool cas64(atomic64_t *cell, uint64_t old, uint64_t desired)
{
    release_before_cas();
    return after_cas64(__atomic_compare_exchange_n(cell, &old, desired, false, __ATOMIC_ACQ_REL,
                                                   __ATOMIC_ACQUIRE));
}

#ifdef __i386__
#define ATOMIC64_ADDS_BY_SWAPPING
#else
static inline uint64_t fetch_add64(atomic64_t *cell, uint64_t value)
{
    return __atomic_fetch_add(cell, value, __ATOMIC_ACQ_REL);
}
#endif

#endif

#ifdef ATOMIC64_ADDS_BY_SWAPPING
/* The first loss may be to a waiter, which writes once and would pay for any delay. */
static inline uint64_t fetch_add64(atomic64_t *cell, uint64_t value)
{
    for (bool has_lost = false;; has_lost = true) {
        const uint64_t old = guess64(cell);
        if (cas64(cell, old, old + value))
            return old;
        if (has_lost)
            back_off();
    }
}
#endif

/* NOLINTEND(readability-non-const-parameter) */

#endif
