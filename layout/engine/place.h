/* The rules that place one member and close a record. Building a record and searching for its best
 * order both go through here. */
#ifndef TYPELAYOUT_PLACE_H
#define TYPELAYOUT_PLACE_H

#include "layout/engine/engine.h"

struct placement {
    uint64_t gap_bits;     /* to skip before the member */
    uint64_t record_align; /* the least that the member asks of its record */
    bool user_aligned;     /* gcc: the record now counts as aligned by an attribute */
};

/* A record's alignment before it has any member. */
uint64_t typelayout_least_align(const typelayout_type_t *record);

/* Places a member after `used_bits` of a struct, or at 0 in a union. Only the low bits of
 * `used_bits` matter, so it may have wrapped. */
struct placement typelayout_place(const typelayout_type_t *record,
                                  const typelayout_member_t *member, uint64_t used_bits);

/* The size of a record whose fields reach `end`; `last` is its last member's type, if it has one.
 */
uint64_t typelayout_close(uint64_t end, uint64_t align, const typelayout_type_t *last);

#endif
