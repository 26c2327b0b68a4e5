/* Inversion and the Jacobi symbol in variable time, by the binary gcd on approximations: Pornin, "Optimized Binary GCD
 * for Modular Inversion" (2020).
 *
 * A step replaces the larger of two odd numbers by their difference, without its factors of 2. A jump reads parity
 * from the low words, which is exact, and size from the top words, which can mislead only when the two are nearly
 * equal. The difference is then small and negative, and its sign is put right after the jump. No step raises the
 * larger magnitude, and each jump lowers it, so (p, a) reaches (1, 0). */

/* The low bits of a, at least three more than a jump uses up. */
static MF_INLINE uint64_t mf_signed_low(const mf_signed *a, int length)
{
    const uint64_t above = MF_LIMBS > 1 && length > 1 ? (uint64_t)a->limb[MF_LIMBS > 1] : 0;
    return (uint64_t)a->limb[0] | above << MF_LIMB_BITS;
}

/* The top two limbs of a >= 0, shifted so that a top limb of `bits` bits fills 62. */
static MF_INLINE uint64_t mf_signed_top(const mf_signed *a, int length, int bits)
{
    const uint64_t below = MF_LIMBS > 1 && length > 1 ? (uint64_t)a->limb[length - 2] : 0;
    return mf_shift_left((uint64_t)a->limb[length - 1], 62 - bits) | mf_shift_right(below << (62 - MF_LIMB_BITS), bits);
}

/* (f, g) = (f, g - f), or (g, f - g) if `swap` is all ones. */
static MF_INLINE void mf_subtract_smaller(uint64_t *f, uint64_t *g, uint64_t swap)
{
    const uint64_t difference = *g - *f;
    *f += difference & swap;
    *g = (difference ^ swap) - swap;
}

/* The matrix of one jump. Returns a word whose bit 1 says whether the jump changes the sign of the symbol (g/|f|).
 * f and g are never both negative, so reciprocity holds for them as it does for positive numbers. */
static MF_INLINE uint64_t mf_jump_vartime(mf_matrix *t, const mf_signed *long_f, const mf_signed *long_g, int length)
{
    const int bits = mf_bit_length_vartime((uint64_t)(long_f->limb[length - 1] | long_g->limb[length - 1]));
    uint64_t f = mf_signed_low(long_f, length), f_top = mf_signed_top(long_f, length, bits), u = 1, v = 0;
    uint64_t g = mf_signed_low(long_g, length), g_top = mf_signed_top(long_g, length, bits), q = 0, r = 1;
    uint64_t flips = 0;
    int left = MF_LIMB_BITS, zeros = mf_trailing_zeros_vartime(g | (uint64_t)1 << 63);
    while (zeros < left) {
        left -= zeros;
        g = mf_shift_right(g, zeros);
        g_top = mf_shift_right(g_top, zeros);
        u = mf_shift_left(u, zeros);
        v = mf_shift_left(v, zeros);
        const uint64_t swap = (uint64_t)((int64_t)(g_top - f_top) >> 63);
        /* (2/f) is -1 if f is 3 or 5 mod 8, and a swap changes the sign if both are 3 mod 4. */
        flips ^= ((uint64_t)zeros << 1 & (f ^ f >> 1)) ^ (f & g & swap);
        zeros = mf_trailing_zeros_vartime((g - f) | (uint64_t)1 << 63);
        mf_subtract_smaller(&f, &g, swap);
        mf_subtract_smaller(&f_top, &g_top, swap);
        mf_subtract_smaller(&u, &q, swap);
        mf_subtract_smaller(&v, &r, swap);
    }
    t->u = (mf_limb)(int64_t)mf_shift_left(u, left);
    t->v = (mf_limb)(int64_t)mf_shift_left(v, left);
    t->q = (mf_limb)(int64_t)q;
    t->r = (mf_limb)(int64_t)r;
    return flips ^ ((uint64_t)left << 1 & (f ^ f >> 1));
}

/* If a is negative, negates it and its row of the matrix, and returns 1. */
static MF_INLINE int mf_make_positive_vartime(mf_signed *a, int length, mf_limb *left, mf_limb *right)
{
    mf_limb carry = 0;
    if (a->limb[length - 1] >= 0)
        return 0;
    for (int i = 0; i < length; i++) {
        carry -= a->limb[i];
        a->limb[i] = carry & MF_LIMB_MASK;
        carry >>= MF_LIMB_BITS;
    }
    *left = -*left;
    *right = -*right;
    return 1;
}

/* Drops the top limbs that are 0 in both f and g. Returns the new length, or 0 once g is 0. */
static MF_INLINE int mf_shorten_vartime(const mf_signed *f, const mf_signed *g, int length)
{
    int g_length = length;
    while (g_length > 0 && g->limb[g_length - 1] == 0)
        g_length--;
    while (length > g_length && f->limb[length - 1] == 0)
        length--;
    return g_length ? length : 0;
}

/* Runs one jump on f and g, and leaves both positive. Returns 1 if the symbol (g/f) has changed its sign. */
static MF_INLINE int mf_reduce_pair_vartime(mf_matrix *t, mf_signed *f, mf_signed *g, int length)
{
    uint64_t flips = mf_jump_vartime(t, f, g, length);
    mf_apply(f, g, t, length);
    mf_make_positive_vartime(f, length, &t->u, &t->v);
    if (mf_make_positive_vartime(g, length, &t->q, &t->r))
        flips ^= (uint64_t)f->limb[0]; /* (-1/f) is -1 if f is 3 mod 4. */
    return (int)(flips >> 1 & 1);
}

#if MF_SMALL
#define fe_inv_vartime fe_inv

#define fe_legendre_vartime fe_legendre
#else
static void fe_inv_vartime(fe *r, const fe *a)
{
    mf_inversion s;
    int length = MF_LIMBS;
    mf_inversion_start(&s, a);
    while ((length = mf_shorten_vartime(&s.f, &s.g, length)) > 0) {
        mf_matrix t;
        mf_reduce_pair_vartime(&t, &s.f, &s.g, length);
        mf_apply_modular(&s.d, &s.e, &t, &s.p);
    }
    mf_inversion_finish(r, &s, 0);
}

/* R is a square, so the words of an element have the same symbol as its value. */
static int fe_legendre_vartime(const fe *a)
{
    fe x;
    mf_signed f, g;
    fe_canonical(&x, a);
    mf_signed_from_words(&f, mf_modulus);
    mf_signed_from_words(&g, x.v);
    int length = mf_shorten_vartime(&f, &g, MF_LIMBS), symbol = length > 0;
    for (; length > 0; length = mf_shorten_vartime(&f, &g, length)) {
        mf_matrix t;
        symbol *= 1 - 2 * mf_reduce_pair_vartime(&t, &f, &g, length);
    }
    return symbol;
}
#endif
