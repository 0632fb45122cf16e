/* partner DESCRIPTOR OFFSET: the other process of the shared-group tests. */
#include "tests/programs/partner.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    char *const page =
        mmap(NULL, EXCHANGE_FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(argv[1]), 0);
    if (page == MAP_FAILED)
        return EXIT_FAILURE;
    struct exchange *const exchange = (struct exchange *)(page + atoi(argv[2]));
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a test that fails leaves no partner behind */
    exchange->partner_bits = 8 * sizeof(void *);
    for (;;) {
        waitgroup_wait(&exchange->asked);
        if (exchange->request == GOODBYE)
            return EXIT_SUCCESS;
        exchange->reply = ~exchange->request;
        waitgroup_add(&exchange->asked, 1);
        waitgroup_done(&exchange->answered);
    }
}
