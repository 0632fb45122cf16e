/* A thread for each task. A 32-bit address space holds only a few hundred default stacks. */
#define MOST_TASKS (sizeof(void *) < 8 ? 200 : 2000)

struct thread {
    pthread_t id;
    void (*fn)(void *);
    void *arg;
    struct thread *next;
};

static void *run_thread(void *arg)
{
    const struct thread *const thread = arg;
    thread->fn(thread->arg);
    return NULL;
}

static inline void spawn(struct thread **group, void (*fn)(void *), void *arg)
{
    struct thread *const thread = malloc(sizeof *thread);
    require(thread != NULL, "memory");
    *thread = (struct thread){.fn = fn, .arg = arg, .next = *group};
    thread->id = start_thread(run_thread, thread);
    *group = thread;
}

static inline void join(struct thread *thread)
{
    for (struct thread *next; thread; thread = next) {
        pthread_join(thread->id, NULL);
        next = thread->next;
        free(thread);
    }
}

#define GROUP(name)          struct thread *name = NULL
#define SPAWN(name, fn, arg) spawn(&(name), fn, arg)
#define JOIN                 join
