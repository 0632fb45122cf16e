/* two_processes COMMAND...: starts COMMAND, which is this program built for any word size, and
 * waits for its answer on a group in shared memory.
 *
 *     cc two_processes.c -o parent ...; i686-linux-gnu-gcc two_processes.c -o child ...
 *     ./parent ./child */
#define _GNU_SOURCE 1
#include <waitgroup.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only 32-bit fields, so both processes agree on the offsets. The group is at 4 mod 8. */
struct shared {
    uint32_t child_bits;
    waitgroup_t answered;
};

static struct shared *map_shared(int file)
{
    void *const memory =
        mmap(NULL, sizeof(struct shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* The memory arrives as standard input. */
static int run_child(void)
{
    struct shared *const shared = map_shared(STDIN_FILENO);
    if (!shared) {
        fputs("usage: two_processes COMMAND...\n", stderr);
        return 2;
    }
    shared->child_bits = 8 * sizeof(void *);
    waitgroup_done(&shared->answered);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return run_child();

    const int file = memfd_create("shared", 0);
    struct shared *const shared = ftruncate(file, sizeof *shared) == 0 ? map_shared(file) : NULL;
    if (!shared || waitgroup_init_shared(&shared->answered) != 0) {
        fputs("two_processes: cannot share a group\n", stderr);
        return EXIT_FAILURE;
    }
    waitgroup_add(&shared->answered, 1);
    if (fork() == 0) {
        dup2(file, STDIN_FILENO);
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(EXIT_FAILURE);
    }

    /* A process can die before its done, so wait with a limit. */
    if (waitgroup_wait_for(&shared->answered, UINT64_C(10000000000)) != 0) {
        fputs("two_processes: no answer\n", stderr);
        return EXIT_FAILURE;
    }
    printf("a %zu-bit process was woken by a %u-bit one\n", 8 * sizeof(void *),
           (unsigned)shared->child_bits);
    return wait(NULL) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
