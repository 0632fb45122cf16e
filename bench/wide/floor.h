#include "bench/groups/floor.h"

#undef HAS_WAIT
