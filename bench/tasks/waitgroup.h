#include <waitgroup.h>

#define GROUP(name)          waitgroup_t name = WAITGROUP_INIT
#define SPAWN(name, fn, arg) require(waitgroup_go(&(name), fn, arg) == 0, "waitgroup_go")
#define JOIN(name)           waitgroup_wait(&(name))
