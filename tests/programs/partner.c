/* The other process of the shared-group test: partner DESCRIPTOR OFFSET.
 * It reports in on the second group, waits on the first, and reports again. */
#include <waitgroup.h>

#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    char *const page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(argv[1]), 0);
    if (page == MAP_FAILED)
        return EXIT_FAILURE;
    waitgroup_t *const ping = (waitgroup_t *)(page + atoi(argv[2]));
    waitgroup_t *const pong = ping + 2;
    waitgroup_done(pong);
    waitgroup_wait(ping);
    waitgroup_done(pong);
    return EXIT_SUCCESS;
}
