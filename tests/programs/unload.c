/* unload PLUGIN: runs the plug-in's main, unloads it while its pool is idle, and then outlasts the
 * pool's threads, which must still have code to run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
    void *const plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin) {
        fprintf(stderr, "unload: %s\n", argc == 2 ? dlerror() : "name one plug-in");
        return EXIT_FAILURE;
    }
    int (*const run)(void) = (int (*)(void))dlsym(plugin, "main");
    if (!run || run() != 0 || dlclose(plugin) != 0)
        return EXIT_FAILURE;
    return nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 300000000}, NULL);
}
