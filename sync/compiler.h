/* What the library asks of the compiler and its tools beyond C11. */
#ifndef WAITGROUP_COMPILER_H
#define WAITGROUP_COMPILER_H

#include <stdbool.h>
#include <stdint.h>

#define LIKELY(condition)   __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE            __attribute__((noinline))
#define INLINE              inline __attribute__((always_inline))
#define NORETURN            __attribute__((noreturn, cold))
#define CACHE_LINE          64

/* A fast path is a few cycles long, and straddling a fetch block would add one more. */
#define FAST_PATH __attribute__((aligned(CACHE_LINE)))

/* The initial-exec model makes a thread's variable one load away. glibc keeps room for it in
 * libraries that arrive by dlopen; musl refuses them. */
#ifdef __GLIBC__
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL __thread
#endif

/* ThreadSanitizer cannot see the atomics of an uninstrumented library, so the library reports its
 * ordering to the run-time whenever the program has one. An instrumented build reports nothing,
 * which leaves its atomics open to checking. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define WAITGROUP_INSTRUMENTED
#endif
#endif

#if defined(__ELF__) && __SIZEOF_POINTER__ == 8 && !defined(__SANITIZE_THREAD__) &&                \
    !defined(WAITGROUP_INSTRUMENTED)

void __tsan_acquire(void *address) __attribute__((weak, visibility("default")));
void __tsan_release(void *address) __attribute__((weak, visibility("default")));

#define DETECTOR_PRESENT          UNLIKELY(__tsan_release)
#define DETECTOR_ACQUIRE(address) (DETECTOR_PRESENT ? __tsan_acquire(address) : (void)0)
#define DETECTOR_RELEASE(address) (DETECTOR_PRESENT ? __tsan_release(address) : (void)0)

#else

#define DETECTOR_PRESENT          false
#define DETECTOR_ACQUIRE(address) ((void)(address))
#define DETECTOR_RELEASE(address) ((void)(address))

#endif

#endif
