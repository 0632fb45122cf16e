#include "sync/fatal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void waitgroup_abort(const char *line)
{
    /* write is a cancellation point: a pending cancel must not turn the abort into an exit. */
    int ignored;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &ignored);
    const ssize_t written = write(STDERR_FILENO, line, strlen(line));
    (void)written;
    abort();
}
