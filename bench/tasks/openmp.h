/* OpenMP tasks. They may run inside the spawn, which waitgroup_go never does. */
static inline void spawn(void (*fn)(void *), void *arg)
{
#pragma omp task
    fn(arg);
}

#define IN_TEAM(statement) _Pragma("omp parallel") _Pragma("omp single") statement
#define GROUP(name)
#define SPAWN(name, fn, arg) spawn(fn, arg)
#define JOIN(name)           _Pragma("omp taskwait")
