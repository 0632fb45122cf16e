/* Shows the slots of two neighbouring groups. They are 12 bytes apart, so one is 8-aligned and the
 * other is not. */
#include <waitgroup.h>

#include <stdio.h>

int main(void)
{
    static waitgroup_t groups[2];
    for (int i = 0; i < 2; i++) {
        const waitgroup_slots_t slots = waitgroup_slots(&groups[i]);
        printf("group at %p (%u mod 8): 64-bit word in state1[%u..%u], semaphore in state1[%u]\n",
               (void *)&groups[i], (unsigned)((uintptr_t)&groups[i] % 8), slots.word,
               slots.word + 1, slots.semaphore);
    }
    return 0;
}
