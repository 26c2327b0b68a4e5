/*
 * Montgomery arithmetic on GMP's mpn layer, as fast as its functions allow: a fixed length, no allocation, a dedicated
 * square, and branches where they are quicker than masks. WORDS, P, R_CUBED and MINUS_INVERSE come first.
 */
#include <gmp.h>

typedef mp_limb_t fe[WORDS];

static const fe p = P, r_cubed = R_CUBED;

/* GMP exports its own reduction, in assembly, but does not declare it. It is timed both with and without. */
mp_limb_t __gmpn_redc_1(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_limb_t);

static inline void correct(fe r, mp_limb_t carry) {
    if (carry || mpn_cmp(r, p, WORDS) >= 0) mpn_sub_n(r, r, p, WORDS);
}

static inline void reduce(fe r, mp_limb_t *t) {
#if OWN_REDC
    correct(r, __gmpn_redc_1(r, t, p, WORDS, MINUS_INVERSE));
#else
    /* Each row clears a word, which then holds that row's carry. */
    for (int i = 0; i < WORDS; i++) t[i] = mpn_addmul_1(t + i, p, WORDS, t[i] * MINUS_INVERSE);
    correct(r, mpn_add_n(r, t + WORDS, t, WORDS));
#endif
}

static inline void mul(fe r, const fe a, const fe b) {
    mp_limb_t t[2 * WORDS];
    mpn_mul_n(t, a, b, WORDS);
    reduce(r, t);
}

static inline void square(fe r, const fe a) {
    mp_limb_t t[2 * WORDS];
    mpn_sqr(t, a, WORDS);
    reduce(r, t);
}

static inline void add(fe r, const fe a, const fe b) { correct(r, mpn_add_n(r, a, b, WORDS)); }

static inline void sub(fe r, const fe a, const fe b) {
    if (mpn_sub_n(r, a, b, WORDS)) mpn_add_n(r, r, p, WORDS);
}

static inline void copy(fe r, const fe a) {
    for (int i = 0; i < WORDS; i++) r[i] = a[i];
}

/* mpn_gcdext gives the cofactor of its first operand, which must be no shorter than the second, and destroys both. */
static inline void invert(fe r, const fe a) {
    mp_limb_t u[WORDS + 2], v[WORDS + 1], gcd[WORDS], cofactor[WORDS + 1] = {0};
    mp_size_t size;
    if (mpn_zero_p(a, WORDS)) {
        copy(r, a);
        return;
    }
    u[WORDS] = mpn_add_n(u, a, p, WORDS);
    copy(v, p);
    mpn_gcdext(gcd, cofactor, &size, u, WORDS + (mp_size_t)u[WORDS], v, WORDS);
    for (mp_size_t i = size < 0 ? -size : size; i < WORDS; i++) cofactor[i] = 0;
    if (size < 0) mpn_sub_n(cofactor, p, cofactor, WORDS);
    mul(r, cofactor, r_cubed);
}
