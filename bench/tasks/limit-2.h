/* The group with errors, at most two tasks at once: one for each core of the test machine. */
#define LIMIT 2
#include "bench/tasks/errgroup.h"
