/* Inversion in constant time by division steps: Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion" (2019), with delta starting at 1/2.
 *
 * A step maps (delta, f, g), f odd, to (1 - delta, g, (g - f)/2) if delta > 0 and g is odd, and else to
 * (1 + delta, f, (g + (g mod 2)*f)/2). From (p, a) the steps reach (+-1, 0). The low n bits of f and g decide the
 * next n steps. */

/* A jump runs as bursts of this many steps. */
#define MF_BURST (MF_LIMB_BITS % 20 == 0 ? 20 : 15)

/* The entries of a row from its packed word, rounding away the fields below each. */
static MF_INLINE void mf_unpack_row(mf_limb *left, mf_limb *right, int64_t row)
{
    const uint64_t rounded = (uint64_t)row + ((uint64_t)1 << 20);
    *left = (mf_limb)-((int64_t)(rounded << 22) >> 43);
    *right = (mf_limb)-((int64_t)(rounded + ((uint64_t)1 << 41)) >> 42);
}

/* MF_BURST steps in constant time. zeta is -(delta + 1/2), and so negative when delta > 0.
 *
 * A step does the same to a number and to its row of the matrix, so one word holds all three, as signed fields of
 * 21 bits: f - u*2^21 - v*2^42. An entry is 2^MF_BURST or less than that in magnitude, so its negative fits. */
static MF_INLINE int64_t mf_burst(mf_matrix *t, int64_t zeta, uint64_t f, uint64_t g)
{
    const uint64_t low_bits = ((uint64_t)1 << MF_BURST) - 1;
    int64_t f_row = (int64_t)(f & low_bits) - ((int64_t)1 << (21 + MF_BURST));
    int64_t g_row = (int64_t)(g & low_bits) - ((int64_t)1 << (42 + MF_BURST));
    int64_t odd = (int64_t)mf_mask(g);
    MF_UNROLL
    for (int i = 0; i < MF_BURST; i++) {
        const int64_t swap = (int64_t)mf_barrier((uint64_t)(zeta >> 63)) & odd;
        const int64_t sum = (int64_t)mf_barrier((uint64_t)(g_row - swap)) + ((f_row & odd) ^ swap);
        zeta = (zeta ^ swap) - 1;
        f_row += sum & swap;
        odd = (int64_t)mf_barrier((uint64_t)((int64_t)((uint64_t)sum << 62) >> 63));
        g_row = sum >> 1;
    }
    mf_unpack_row(&t->u, &t->v, f_row);
    mf_unpack_row(&t->q, &t->r, g_row);
    return zeta;
}

/* A row times a column, where the result fits a limb. */
static MF_INLINE mf_limb mf_dot(mf_limb left, mf_limb right, mf_limb top, mf_limb bottom)
{
#if MF_MULTIPLIER > 1
    return left * top + right * bottom;
#else
    return (mf_limb)(mf_limb_product(left, top) + mf_limb_product(right, bottom));
#endif
}

/* One jump in constant time, from the low limbs of f and g. */
static MF_INLINE int64_t mf_jump(mf_matrix *t, int64_t zeta, uint64_t f, uint64_t g)
{
    mf_matrix all = {1, 0, 0, 1};
    for (int i = 0; i < MF_LIMB_BITS / MF_BURST; i++) {
        mf_matrix m;
        zeta = mf_burst(&m, zeta, f, g);
        const uint64_t new_f = (mf_mul_low((uint64_t)m.u, f) + mf_mul_low((uint64_t)m.v, g)) >> MF_BURST;
        g = (mf_mul_low((uint64_t)m.q, f) + mf_mul_low((uint64_t)m.r, g)) >> MF_BURST;
        f = new_f;
        const mf_matrix product = {mf_dot(m.u, m.v, all.u, all.q), mf_dot(m.u, m.v, all.v, all.r),
                                   mf_dot(m.q, m.r, all.u, all.q), mf_dot(m.q, m.r, all.v, all.r)};
        all = product;
    }
    *t = all;
    return zeta;
}

#if !MF_INVERT_BY_POWER
/* r = 1/a, or 0 if a is 0. MF_DIVSTEPS steps are enough for every input, and further ones change nothing. */
static void fe_inv(fe *r, const fe *a)
{
    mf_inversion s;
    int64_t zeta = -1;
    mf_inversion_start(&s, a);
    for (int steps = 0; steps < MF_DIVSTEPS; steps += MF_LIMB_BITS) {
        mf_matrix t;
        zeta = mf_jump(&t, zeta, (uint64_t)s.f.limb[0], (uint64_t)s.g.limb[0]);
        mf_apply(&s.f, &s.g, &t, MF_LIMBS);
        mf_apply_modular(&s.d, &s.e, &t, &s.p);
    }
    mf_inversion_finish(r, &s, mf_signed_sign(&s.f));
    mf_wipe(&s.d, sizeof s.d); /* the result again; of a, the rest now holds only signs */
}
#endif
