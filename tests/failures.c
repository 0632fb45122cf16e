/* The linker sends the library's calls of these functions here first (--wrap). */
#include "tests/support.h"

#include <errno.h>

atomic_bool threads_fail, allocations_fail;
atomic_long allocations;

static bool may_allocate(void)
{
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    if (!atomic_load_explicit(&allocations_fail, memory_order_relaxed))
        return true;
    errno = ENOMEM;
    return false;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
#define WRAP(result, name, parameters, body)                                                       \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    __attribute__((used)) result __wrap_##name parameters                                          \
    {                                                                                              \
        return body;                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
WRAP(void *, malloc, (size_t size), may_allocate() ? __real_malloc(size) : NULL)
WRAP(void *, calloc, (size_t count, size_t size), may_allocate() ? __real_calloc(count, size) : NULL)
WRAP(void *, realloc, (void *old, size_t size), may_allocate() ? __real_realloc(old, size) : NULL)
WRAP(void *, aligned_alloc, (size_t align, size_t size),
     may_allocate() ? __real_aligned_alloc(align, size) : NULL)
WRAP(int, pthread_create, (pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *), void *arg),
     threads_fail ? EAGAIN : __real_pthread_create(id, attributes, run, arg))
