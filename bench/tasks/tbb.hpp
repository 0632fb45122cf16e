#include <tbb/task_group.h>

#define GROUP(name)          tbb::task_group name
#define SPAWN(name, fn, arg) (name).run([=, pointer = (arg)] { (fn)(pointer); })
#define JOIN(name)           (name).wait()
