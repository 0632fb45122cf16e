/* Go's numeric constants: exact complex rationals, immutable once made. */
#ifndef TYPELAYOUT_GO_NUMBER_H
#define TYPELAYOUT_GO_NUMBER_H

#include <gmp.h>

#include "layout/go/lexer.h"

enum {
    GO_MAX_INTEGER_BITS = 512,   /* the compiler refuses a larger integer */
    GO_MAX_FRACTION_BITS = 4096, /* the compiler rounds a longer numerator or denominator */
    GO_SHARED_INTEGERS = 1024,   /* most results are small, so a pool makes each of these once */
};

struct go_number {
    mpq_t real;
    mpq_t imag;
    struct go_number *older;
};

/* The owner of numbers. All zero is an empty pool. */
struct go_pool {
    struct go_number *newest;
    const struct go_number *small[GO_SHARED_INTEGERS]; /* each NULL until it is made */
    const char *problem; /* why the latest function that returned NULL did so */
};

void go_pool_free(struct go_pool *pool);

/* Sets the pool's problem, and returns NULL. */
const struct go_number *go_number_refuse(struct go_pool *pool, const char *problem);

/* A zero, for its maker to change. */
struct go_number *go_number_new(struct go_pool *pool);

const struct go_number *go_number_of(struct go_pool *pool, uint64_t value);

/* Either part may be NULL, for zero. */
const struct go_number *go_number_complex(struct go_pool *pool, mpq_srcptr real, mpq_srcptr imag);

/* `x` itself, or NULL if it is past GO_MAX_FRACTION_BITS. */
const struct go_number *go_number_bounded(struct go_pool *pool, const struct go_number *x);

/* `op` is an arithmetic or bitwise operator, or a shift. Division of integers truncates. */
const struct go_number *go_number_apply(struct go_pool *pool, const struct go_number *x,
                                        enum go_token op, const struct go_number *y, bool integers);

/* `x` with each part rounded to an IEEE 754 float of 32 or 64 bits; NULL if one overflows. */
const struct go_number *go_number_round(struct go_pool *pool, const struct go_number *x,
                                        unsigned bits);

bool go_number_is_real(const struct go_number *x);
bool go_number_is_integer(const struct go_number *x);

/* Whether `x` is an integer in the range of a two's complement or unsigned type. */
bool go_number_fits(const struct go_number *x, unsigned bits, bool is_signed);

/* `x` fits 64 unsigned bits. */
uint64_t go_number_uint64(const struct go_number *x);

#endif
