/* The core wait group, for comparison. */
#include "bench/groups/waitgroup.h"
