/* The baseline: plain calls. */
#define GROUP(name)
#define SPAWN(name, fn, arg) (fn)(arg)
#define JOIN(name)
