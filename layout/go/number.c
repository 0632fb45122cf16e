#include "layout/go/number.h"

#include <float.h>
#include <stdlib.h>

#include "layout/reader.h"

static void drop_newest(struct go_pool *pool)
{
    struct go_number *number = pool->newest;
    pool->newest = number->older;
    mpq_clears(number->real, number->imag, NULL);
    free(number);
}

void go_pool_free(struct go_pool *pool)
{
    while (pool->newest)
        drop_newest(pool);
}

/* The newest number, which is finished, or the equal one that takes its place. */
static const struct go_number *share_newest(struct go_pool *pool)
{
    const struct go_number *number = pool->newest;
    if (!go_number_fits(number, 64, false) || go_number_uint64(number) >= GO_SHARED_INTEGERS)
        return number;
    const struct go_number **shared = &pool->small[go_number_uint64(number)];
    if (*shared)
        drop_newest(pool);
    else
        *shared = number;
    return *shared;
}

const struct go_number *go_number_refuse(struct go_pool *pool, const char *problem)
{
    pool->problem = problem;
    return NULL;
}

struct go_number *go_number_new(struct go_pool *pool)
{
    struct go_number *number = must(malloc(sizeof *number));
    mpq_inits(number->real, number->imag, NULL);
    number->older = pool->newest;
    return pool->newest = number;
}

const struct go_number *go_number_of(struct go_pool *pool, uint64_t value)
{
    if (value < GO_SHARED_INTEGERS && pool->small[value])
        return pool->small[value];
    struct go_number *number = go_number_new(pool);
    mpz_import(mpq_numref(number->real), 1, 1, sizeof value, 0, 0, &value);
    return share_newest(pool);
}

const struct go_number *go_number_complex(struct go_pool *pool, mpq_srcptr real, mpq_srcptr imag)
{
    struct go_number *number = go_number_new(pool);
    if (real)
        mpq_set(number->real, real);
    if (imag)
        mpq_set(number->imag, imag);
    return share_newest(pool);
}

static long bit_length(mpz_srcptr z)
{
    return (long)mpz_sizeinbase(z, 2);
}

static bool is_short(mpq_srcptr q)
{
    return bit_length(mpq_numref(q)) < GO_MAX_FRACTION_BITS &&
           bit_length(mpq_denref(q)) < GO_MAX_FRACTION_BITS;
}

const struct go_number *go_number_bounded(struct go_pool *pool, const struct go_number *x)
{
    if (is_short(x->real) && is_short(x->imag))
        return x;
    return go_number_refuse(pool, "constant has too many digits to be exact");
}

bool go_number_is_real(const struct go_number *x)
{
    return mpq_sgn(x->imag) == 0;
}

bool go_number_is_integer(const struct go_number *x)
{
    return go_number_is_real(x) && mpz_cmp_ui(mpq_denref(x->real), 1) == 0;
}

bool go_number_fits(const struct go_number *x, unsigned bits, bool is_signed)
{
    mpz_srcptr z = mpq_numref(x->real);
    if (!go_number_is_integer(x) || (mpz_sgn(z) < 0 && !is_signed))
        return false;
    /* From the sign bit up, every bit repeats the sign. */
    const mp_bitcnt_t first = bits - is_signed;
    return (mpz_sgn(z) < 0 ? mpz_scan0(z, first) : mpz_scan1(z, first)) == ~(mp_bitcnt_t)0;
}

uint64_t go_number_uint64(const struct go_number *x)
{
    uint64_t value = 0;
    mpz_export(&value, NULL, 1, sizeof value, 0, 0, mpq_numref(x->real));
    return value;
}

/* result = a*b + sign*c*d */
static void cross(mpq_ptr result, mpq_srcptr a, mpq_srcptr b, int sign, mpq_srcptr c, mpq_srcptr d)
{
    mpq_t second;
    mpq_init(second);
    mpq_mul(result, a, b);
    mpq_mul(second, c, d);
    (sign < 0 ? mpq_sub : mpq_add)(result, result, second);
    mpq_clear(second);
}

static void divide(struct go_number *z, const struct go_number *x, const struct go_number *y)
{
    mpq_t norm;
    mpq_init(norm);
    cross(norm, y->real, y->real, +1, y->imag, y->imag);
    cross(z->real, x->real, y->real, +1, x->imag, y->imag);
    cross(z->imag, x->imag, y->real, -1, x->real, y->imag);
    mpq_div(z->real, z->real, norm);
    mpq_div(z->imag, z->imag, norm);
    mpq_clear(norm);
}

/* Returns NULL, or why there is no result. */
static const char *apply_to_integers(mpz_ptr z, mpz_srcptr x, enum go_token op, mpz_srcptr y)
{
    switch (op) {
    case GO_SLASH:
        mpz_tdiv_q(z, x, y);
        return NULL;
    case GO_PERCENT:
        mpz_tdiv_r(z, x, y);
        return NULL;
    case GO_AND:
        mpz_and(z, x, y);
        return NULL;
    case GO_OR:
        mpz_ior(z, x, y);
        return NULL;
    case GO_XOR:
        mpz_xor(z, x, y);
        return NULL;
    case GO_AND_NOT:
        mpz_com(z, y);
        mpz_and(z, x, z);
        return NULL;
    default:
        if (mpz_sgn(y) < 0 || mpz_cmp_ui(y, GO_MAX_FRACTION_BITS) > 0)
            return "shift count is negative or too large";
        (op == GO_SHIFT_LEFT ? mpz_mul_2exp : mpz_fdiv_q_2exp)(z, x, mpz_get_ui(y));
        return NULL;
    }
}

const struct go_number *go_number_apply(struct go_pool *pool, const struct go_number *x,
                                        enum go_token op, const struct go_number *y, bool integers)
{
    if ((op == GO_SLASH || op == GO_PERCENT) && mpq_sgn(y->real) == 0 && go_number_is_real(y))
        return go_number_refuse(pool, "division by zero");

    struct go_number *z = go_number_new(pool);
    const char *problem = NULL;
    if (op == GO_PLUS || op == GO_MINUS) {
        (op == GO_PLUS ? mpq_add : mpq_sub)(z->real, x->real, y->real);
        (op == GO_PLUS ? mpq_add : mpq_sub)(z->imag, x->imag, y->imag);
    } else if (op == GO_STAR) {
        cross(z->real, x->real, y->real, -1, x->imag, y->imag);
        cross(z->imag, x->real, y->imag, +1, x->imag, y->real);
    } else if (op == GO_SLASH && !integers) {
        divide(z, x, y);
    } else if (integers && go_number_is_integer(x) && go_number_is_integer(y)) {
        problem =
            apply_to_integers(mpq_numref(z->real), mpq_numref(x->real), op, mpq_numref(y->real));
    } else {
        problem = "this operator needs integers";
    }
    return problem ? go_number_refuse(pool, problem) : go_number_bounded(pool, share_newest(pool));
}

/* q *= 2^exponent */
static void scale(mpq_ptr q, long exponent)
{
    (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(q, q, (mp_bitcnt_t)labs(exponent));
}

/* The e for which 2^(e-1) <= |q| < 2^e, as frexp has it. */
static long exponent_of(mpq_srcptr q)
{
    const long estimate = bit_length(mpq_numref(q)) - bit_length(mpq_denref(q));
    mpq_t scaled;
    mpq_init(scaled);
    mpq_abs(scaled, q);
    scale(scaled, -estimate);
    const bool reaches_one = mpq_cmp_ui(scaled, 1, 1) >= 0;
    mpq_clear(scaled);
    return estimate + reaches_one;
}

static void round_half_to_even(mpq_ptr q)
{
    mpz_t twice_rest;
    mpz_init(twice_rest);
    mpz_fdiv_qr(mpq_numref(q), twice_rest, mpq_numref(q), mpq_denref(q));
    mpz_mul_2exp(twice_rest, twice_rest, 1);
    const int past_half = mpz_cmp(twice_rest, mpq_denref(q));
    if (past_half > 0 || (past_half == 0 && mpz_odd_p(mpq_numref(q))))
        mpz_add_ui(mpq_numref(q), mpq_numref(q), 1);
    mpz_set_ui(mpq_denref(q), 1);
    mpz_clear(twice_rest);
}

/* Returns false on overflow. */
static bool round_to_float(mpq_ptr q, unsigned bits)
{
    const long digits = bits == 32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    const long lowest = bits == 32 ? FLT_MIN_EXP : DBL_MIN_EXP;
    const long highest = bits == 32 ? FLT_MAX_EXP : DBL_MAX_EXP;
    const long exponent = exponent_of(q);
    const long last_place = (exponent > lowest ? exponent : lowest) - digits;
    scale(q, -last_place);
    round_half_to_even(q);
    scale(q, last_place);
    return exponent_of(q) <= highest;
}

const struct go_number *go_number_round(struct go_pool *pool, const struct go_number *x,
                                        unsigned bits)
{
    struct go_number *z = go_number_new(pool);
    mpq_set(z->real, x->real);
    mpq_set(z->imag, x->imag);
    if (round_to_float(z->real, bits) && round_to_float(z->imag, bits))
        return share_newest(pool);
    return go_number_refuse(pool, "constant overflows its floating-point type");
}
