/* Fixed powers, and what follows from them: Euler's criterion, and square and cube roots. All in constant time. */

/* r = a to the power that an addition chain spells out. Slot 0 starts as a. A step is four numbers: it squares the
 * slot `source` a number of `times`, multiplies by the slot `factor` if there is one, and writes the slot `result`. */
static void fe_power(fe *r, const fe *a, const uint16_t *chain, size_t length)
{
    fe slots[MF_CHAIN_SLOTS], x = *a;
    slots[0] = x;
    for (size_t i = 0; i < length; i += 4) {
        const unsigned source = chain[i], times = chain[i + 1], factor = chain[i + 2], result = chain[i + 3];
        x = slots[source];
        for (unsigned j = 0; j < times; j++)
            fe_sqr(&x, &x);
        if (factor < MF_CHAIN_SLOTS)
            fe_mul(&x, &x, &slots[factor]);
        slots[result] = x;
    }
    *r = x;
}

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

/* Turns x = a^(k - 1) into a root of a, if it has one: Tonelli and Shanks for degree 2, and Adleman, Manders and
 * Miller for degree 3.
 *
 * The field has degree^depth * t units, with t prime to the degree, and degree*k = 1 mod t. Then (a^k)^degree is a
 * times an error whose order divides degree^(depth - 1). `generator` has order degree^depth, and its power `unity` has
 * order degree. Each round divides the order of the error by the degree. */
static void fe_correct_root(fe *x, const fe *a, int degree, int depth, const fe *generator, const fe *unity)
{
    fe error = *x, factor = *generator, power, residue, product;
    fe_mul(x, x, a);
    for (int i = 1; i < degree; i++)
        fe_mul(&error, &error, x);
    for (int round = depth - 2; round >= 0; round--) {
        residue = error;
        for (int i = 0; i < round; i++)
            fe_small_power(&residue, &residue, degree);
        fe_small_power(&power, &factor, degree);
        for (int i = 1; i < degree; i++) {
            const uint64_t done = fe_equal(&residue, &fe_one);
            fe_mul(&product, x, &factor);
            fe_select(x, &product, x, done);
            fe_mul(&product, &error, &power);
            fe_select(&error, &product, &error, done);
            fe_mul(&product, &residue, unity);
            fe_select(&residue, &product, &residue, done);
        }
        factor = power;
    }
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
#if MF_SQRT_DEPTH > 1
    fe_sqrt(r, a);
    fe_inv(r, r);
#else
    MF_POWER(r, a, mf_inverse_sqrt_chain);
#endif
}

#if MF_DEGREE != 2
/* The even square root. */
static int fe_sqrt(fe *r, const fe *a)
{
    fe x;
    MF_POWER(&x, a, mf_sqrt_chain);
#if MF_SQRT_DEPTH > 1
    fe_correct_root(&x, a, 2, MF_SQRT_DEPTH, &mf_sqrt_generator, &mf_sqrt_unity);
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
    fe_correct_root(&x, a, 3, MF_CBRT_DEPTH, &mf_cbrt_generator, &mf_cbrt_unity);
#endif
    return fe_accept_root(r, &x, a, 3);
}
