/* The group with errors, at most 64 tasks at once. */
#define LIMIT 64
#include "bench/tasks/errgroup.h"
