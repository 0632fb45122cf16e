/* The one way in which the library gives up. */
#ifndef WAITGROUP_FATAL_H
#define WAITGROUP_FATAL_H

#include "sync/compiler.h"

/* Writes `line` to standard error and aborts. Safe in a signal handler. */
NORETURN void waitgroup_abort(const char *line);

#define FATAL(cause) waitgroup_abort("waitgroup: " cause "\n")

#endif
