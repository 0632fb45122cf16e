/* What a C programmer writes by hand. */
#include <pthread.h>
#include <stdint.h>

#define HAS_ADD
#define HAS_WAIT

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t zero;
    int32_t count;
} group_t;

static inline void group_init(group_t *group, int32_t count)
{
    pthread_mutex_init(&group->mutex, NULL);
    pthread_cond_init(&group->zero, NULL);
    group->count = count;
}

static inline void group_add(group_t *group, int32_t delta)
{
    pthread_mutex_lock(&group->mutex);
    group->count += delta;
    if (group->count == 0)
        pthread_cond_broadcast(&group->zero);
    pthread_mutex_unlock(&group->mutex);
}

#define group_done(group) group_add(group, -1)

static inline void group_wait(group_t *group)
{
    pthread_mutex_lock(&group->mutex);
    while (group->count != 0)
        pthread_cond_wait(&group->zero, &group->mutex);
    pthread_mutex_unlock(&group->mutex);
}
