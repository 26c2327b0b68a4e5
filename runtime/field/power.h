/* Fixed powers, and what follows from them: Euler's criterion, and square and cube roots. All in constant time. */

#if MF_SMALL
/* r = a to a public power, whose bytes are given from the highest down. */
static MF_NOINLINE void fe_power(fe *r, const fe *a, const uint8_t *exponent, size_t length)
{
    fe x = fe_one;
    for (size_t i = 0; i < 8 * length; i++) {
        fe_mul(&x, &x, &x);
        if (exponent[i / 8] << (i % 8) & 0x80)
            fe_mul(&x, &x, a);
    }
    *r = x;
}
#else
/* r = a to the power that an addition chain spells out. Slot 0 starts as a. A step is four numbers: it squares the
 * slot `source` a number of `times`, multiplies by the slot `factor` if there is one, and writes the slot `result`. */
static inline void fe_follow_chain(fe *r, const fe *a, const uint16_t *chain, size_t length, fe *slots, size_t count)
{
    fe x = *a;
    slots[0] = x;
    for (size_t i = 0; i < length; i += 4) {
        const unsigned source = chain[i], times = chain[i + 1], factor = chain[i + 2], result = chain[i + 3];
        x = slots[source];
        for (unsigned j = 0; j < times; j++)
            fe_sqr(&x, &x);
        if (factor < count)
            fe_mul(&x, &x, &slots[factor]);
        slots[result] = x;
    }
    *r = x;
}

/* The same, for one of the field's own chains. */
static void fe_power(fe *r, const fe *a, const uint16_t *chain, size_t length)
{
    fe slots[MF_CHAIN_SLOTS];
    fe_follow_chain(r, a, chain, length, slots, MF_CHAIN_SLOTS);
}
#endif

#define MF_POWER(r, a, chain) fe_power(r, a, chain, sizeof chain / sizeof *chain)

#if MF_INVERT_BY_POWER
/* r = a^(p - 2), which is 1/a, or 0 if a is 0. */
static void fe_inv(fe *r, const fe *a)
{
    MF_POWER(r, a, mf_inverse_chain);
}
#endif

#if MF_DEGREE == 1
/* a^((p - 1)/2), as -1, 0 or 1. */
static int fe_legendre(const fe *a)
{
    fe power;
    MF_POWER(&power, a, mf_legendre_chain);
    return 2 * (int)fe_equal(&power, &fe_one) - 1 + (int)fe_is_zero(&power);
}
#endif

/* r = a^degree, for a degree of 2 or 3. */
static void fe_small_power(fe *r, const fe *a, int degree)
{
    fe power;
    fe_sqr(&power, a);
    if (degree == 3)
        fe_mul(&power, &power, a);
    *r = power;
}

/* Where a stands in a table, counting from 1, or 0 if it is not there. The table's words are canonical. */
static uint64_t fe_position(const fe *a, const fe *table, size_t entries)
{
    fe x;
    uint64_t position = 0;
    fe_canonical(&x, a);
    for (size_t j = 0; j < entries; j++) {
        uint64_t difference = 0;
        for (size_t i = 0; i < MF_WORDS; i++)
            difference |= x.v[i] ^ table[j].v[i];
        position |= (j + 1) & mf_mask(mf_word_is_zero(difference));
    }
    return position;
}

/* Multiplies x by the entry at such a position, or by 1 if the position is 0. */
static void fe_times_entry(fe *x, const fe *table, size_t entries, uint64_t position)
{
    fe factor = fe_one;
    for (size_t j = 0; j < entries; j++)
        fe_select(&factor, &factor, &table[j], mf_word_is_zero(mf_barrier(j + 1) ^ position));
    fe_mul(x, x, &factor);
}

/* Multiplies x by the g^e that makes a*x a root of a, if a has one. The error a^(degree - 1)*x^degree must have an
 * order that is a power of the degree, as g has. compiler/algebra/roots.py makes the tables.
 *
 * Cancelling the error is a discrete logarithm. We find the digits of e from the lowest up, by halving their range, as
 * in Pornin's "Optimized Discrete Logarithm Computation for Faster Square Roots in Finite Fields". A power of the error
 * depends on the lower half alone, and once that half is cancelled, the error depends on the upper half alone. So n
 * digits take about n*log(n) steps, where Tonelli and Shanks take n^2.
 *
 * Each open range has a `partial`. Its power `degree` is an error with just the digits from i up to its `end`, moved
 * to the top. The outermost is x itself. */
static void fe_correct_root(fe *x, const fe *a, int degree, size_t width, size_t digits, const fe *factors,
                            const fe *errors)
{
    fe partial[MF_ROOT_LEVELS], error;
    size_t end[MF_ROOT_LEVELS], top = 0, entries = 0;
    for (size_t j = 0; j < width; j++)
        entries = (entries + 1) * (size_t)degree - 1;
    partial[0] = *x;
    end[0] = digits;
    for (size_t i = 0; i < digits;) {
        fe_small_power(&error, &partial[top], degree);
        for (int j = 1; top == 0 && j < degree; j++)
            fe_mul(&error, &error, a);
        const size_t upper_half = (end[top] - i) / 2;
        if (upper_half > 0) { /* open the lower half */
            for (size_t j = 1; j < upper_half * width; j++)
                fe_small_power(&error, &error, degree);
            top++;
            partial[top] = error;
            end[top] = end[top - 1] - upper_half;
        } else { /* read the one digit that is left, and cancel it in each range that stays open */
            const uint64_t digit = fe_position(&error, errors, entries);
            top -= top > 0;
            for (size_t level = 0; level <= top; level++)
                fe_times_entry(&partial[level], factors + (digits - end[level] + i) * entries, entries, digit);
            i++;
        }
    }
    *x = partial[0];
}

/* If x^degree = a, sets r = x and returns 0. Otherwise sets r = 0 and returns -1. */
static int fe_accept_root(fe *r, const fe *x, const fe *a, int degree)
{
    fe power;
    fe_small_power(&power, x, degree);
    const uint64_t is_root = fe_equal(&power, a);
    fe_select(r, &fe_zero, x, is_root);
    return (int)is_root - 1;
}

/* r = 1/sqrt(a), of either sign, if a is a square and not 0. */
static void fe_inverse_sqrt(fe *r, const fe *a)
{
    fe x;
    MF_POWER(&x, a, mf_inverse_sqrt_chain);
#if MF_SQRT_DEPTH > 1
    fe_correct_root(&x, a, 2, MF_SQRT_WIDTH, MF_SQRT_DIGITS, mf_sqrt_factors, mf_sqrt_errors);
#endif
    *r = x;
}

#if MF_DEGREE != 2
/* The even square root. */
static int fe_sqrt(fe *r, const fe *a)
{
    fe x;
#if MF_SQRT_DEPTH > 1
    fe_inverse_sqrt(&x, a);
    fe_mul(&x, &x, a);
#else
    MF_POWER(&x, a, mf_sqrt_chain);
#endif
    fe_negate_if(&x, &x, fe_is_odd(&x));
    return fe_accept_root(r, &x, a, 2);
}
#endif

static int fe_cbrt(fe *r, const fe *a)
{
    fe x;
    MF_POWER(&x, a, mf_cbrt_chain);
#if MF_CBRT_DEPTH > 1
    fe_correct_root(&x, a, 3, MF_CBRT_WIDTH, MF_CBRT_DIGITS, mf_cbrt_factors, mf_cbrt_errors);
    fe_mul(&x, &x, a);
#endif
    return fe_accept_root(r, &x, a, 3);
}
