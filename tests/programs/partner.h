/* The exchange between a test and programs/partner.c, which may be built for another word size.
 * Every field has the same offset on all targets. */
#ifndef TESTS_PARTNER_H
#define TESTS_PARTNER_H

#include <waitgroup.h>

#include <stdio.h>
#include <unistd.h>

enum { EXCHANGE_FILE_SIZE = 4096, GOODBYE = 0 };

/* The test starts by opening `asked`. For each request it opens `answered` and finishes `asked`;
 * the partner opens `asked` again and finishes `answered`. */
struct exchange {
    waitgroup_t asked;
    uint32_t request;
    waitgroup_t answered;
    uint32_t reply; /* ~request */
    uint32_t partner_bits;
};

/* Replaces this process with the command in $PARTNER, for the exchange at `offset` in `file`. */
static inline void become_partner(int file, size_t offset)
{
    char arguments[32];
    snprintf(arguments, sizeof arguments, "%d %zu", file, offset);
    execl("/bin/sh", "sh", "-c", "exec ${PARTNER:?} $0", arguments, (char *)NULL);
    _exit(127);
}

static inline void ask(struct exchange *exchange, uint32_t request)
{
    exchange->request = request;
    waitgroup_add(&exchange->answered, 1);
    waitgroup_done(&exchange->asked);
}

#endif
