#include "stress/alignment/probe.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } probes[] = {
        {"slots", show_slots},       {"alternatives", show_alternatives},
        {"tears", count_torn_reads}, {"split-locks", time_split_locks},
        {"fault", provoke_fault},
    };
    for (size_t i = 0; argc == 2 && i < sizeof probes / sizeof *probes; i++) {
        if (strcmp(argv[1], probes[i].name) == 0) {
            probes[i].run();
            return 0;
        }
    }
    fputs("usage: probe slots|alternatives|tears|split-locks|fault\n", stderr);
    return 2;
}
