/* The table of targets. */
#include <string.h>

#include "layout/engine/engine.h"

/* clang-format off */
static const struct machine machines[] = {
    {{"amd64",    "x86_64-linux-gnu",    "amd64",   8, false}, "x86-64", 16, 16, 16, false, false},
    {{"386",      "i686-linux-gnu",      "i386",    4, false}, "i586",   12, 16,  8, true,  false},
    {{"arm",      "arm-linux-gnueabihf", "armhf",   4, false}, "armv7l",  8,  8,  8, false, true},
    {{"arm64",    "aarch64-linux-gnu",   "arm64",   8, false}, NULL,     16, 16, 16, false, true},
    {{NULL,       "powerpc-linux-gnu",   "powerpc", 4, true},  "ppc",    16, 16,  4, false, false},
    {{"s390x",    "s390x-linux-gnu",     "s390x",   8, true},  NULL,     16,  8,  8, false, false},
    {{"riscv64",  "riscv64-linux-gnu",   "riscv64", 8, false}, NULL,     16, 16, 16, false, false},
    {.public = {"loong64",  NULL, NULL, 8, false}},
    {.public = {"mips",     NULL, NULL, 4, true}},
    {.public = {"mipsle",   NULL, NULL, 4, false}},
    {.public = {"mips64",   NULL, NULL, 8, true}},
    {.public = {"mips64le", NULL, NULL, 8, false}},
    {.public = {"ppc64",    NULL, NULL, 8, true}},
    {.public = {"ppc64le",  NULL, NULL, 8, false}},
    {.public = {"wasm",     NULL, NULL, 8, false}},
};
/* clang-format on */

const typelayout_target_t *typelayout_target_at(size_t index)
{
    return index < sizeof machines / sizeof *machines ? &machines[index].public : NULL;
}

/* Whether the first `length` bytes of `name` are the machine's GOARCH, alias or processor. */
static bool answers_to(const struct machine *machine, const char *name, size_t length)
{
    const char *const words[] = {machine->public.goarch, machine->public.debian, machine->alias};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (words[i] && strlen(words[i]) == length && strncmp(words[i], name, length) == 0)
            return true;
    const char *triple = machine->public.triple;
    return triple && strcspn(triple, "-") == length && strncmp(triple, name, length) == 0;
}

const typelayout_target_t *typelayout_target(const char *name)
{
    if (!name)
        return NULL;
    const char *system = strstr(name, "-linux-");
    for (size_t i = 0; typelayout_target_at(i); i++) {
        const struct machine *machine = &machines[i];
        const char *triple = machine->public.triple;
        if (system ? triple && strcmp(system, strchr(triple, '-')) == 0 &&
                         answers_to(machine, name, strcspn(name, "-"))
                   : answers_to(machine, name, strlen(name)))
            return &machine->public;
    }
    return NULL;
}

const typelayout_target_t *typelayout_host(void)
{
#if defined __x86_64__ && defined __LP64__
    return typelayout_target("amd64");
#elif defined __i386__
    return typelayout_target("386");
#elif defined __ARMEL__
    return typelayout_target("arm");
#elif defined __AARCH64EL__ && defined __LP64__
    return typelayout_target("arm64");
#elif defined __powerpc64__
    return typelayout_target(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "ppc64" : "ppc64le");
#elif defined __powerpc__
    return typelayout_target("powerpc");
#elif defined __s390x__
    return typelayout_target("s390x");
#elif defined __riscv && defined __LP64__
    return typelayout_target("riscv64");
#elif defined __loongarch64
    return typelayout_target("loong64");
#elif defined __mips__ && defined __LP64__
    return typelayout_target(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "mips64" : "mips64le");
#elif defined __mips__
    return typelayout_target(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "mips" : "mipsle");
#else
    return NULL;
#endif
}
