/* Divisor splitting: Negre and Plantard, "Efficient Regular Scalar Multiplication on the Jacobian of Hyperelliptic
 * Curve over Prime Field Based on Divisor Splitting". With D = D1 - D0, where both have degree g - 1, the step
 * R = 2R + D_bit keeps R = K*D - D0 for the bits K seen so far. It is regular, and its addition is a cheap one. */

#define MF_SPLIT_TRIES 64
#define MF_HALF (2 * MF_GENUS - 2)

#if MF_GENUS == 2
/* Writes D0 and then D1 to `halves`, if u has two roots. */
static int mf_try_split_vartime(fe *halves, const mf_divisor *d)
{
    fe root;
    mf_discriminant(&root, d->c);
    if (fe_legendre_vartime(&root) != 1)
        return 0;
    fe_sqrt(&root, &root);
    mf_split_at(halves, d->c, &root);
    return 1;
}
#else
/* Finds the root of a cubic that has exactly one, which is so if its discriminant is not a square. */
static int mf_only_root_vartime(fe *root, const mf_divisor *d)
{
    fe discriminant, power[3] = {fe_one, fe_zero, fe_zero};
    mf_poly u, v, s, t;
    mf_discriminant(&discriminant, d->c);
    if (fe_legendre_vartime(&discriminant) != -1)
        return 0;
    /* The linear factor is gcd(u, x^p - x). */
    for (size_t i = MF_FIELD_BITS; i-- > 0;)
        mf_power_step(power, power, d->c, scalar_bit(mf_modulus, i));
    fe_sub(&power[1], &power[1], &fe_one);
    mf_divisor_to_pair(&u, &v, d);
    mf_poly_set(&v, power, 3);
    mf_poly_gcd(&u, &s, &t, &u, &v);
    fe_neg(root, &u.c[0]);
    return 1;
}

/* With a fixed point P of the curve, D + P = Q + D1 for a point Q, if its u has a root. Then D0 = P - Q. */
static int mf_try_split_vartime(fe *halves, const mf_divisor *d)
{
    mf_divisor point, sum, other;
    fe root;
    point.degree = MF_SPLIT_POINT_DEGREE;
    fe_copy_many(point.c, mf_split_point, MF_AFFINE);
    mf_cantor_add_vartime(&sum, d, &point);
    if (sum.degree < 3 || !mf_only_root_vartime(&root, &sum))
        return 0;
    other.degree = 1;
    mf_split_at(other.c, halves + MF_HALF, sum.c, &root);
    mf_cantor_add_vartime(&other, &other, &point);
    fe_copy_many(halves, other.c, 2);
    fe_copy_many(halves + 2, other.c + 3, 2);
    return other.degree == 2;
}
#endif

/* sum = (k >> low)*d, where d = D1 - D0. Returns 0 if that multiplier is zero, and then `sum` is d. */
static uint64_t mf_split_loop(fe *sum, const uint64_t *k, size_t low, const fe *d, const fe *halves)
{
    fe start[MF_POINT], half[MF_HALF];
    uint64_t started = scalar_bit(k, MF_SCALAR_BITS - 1);
    /* d - D0 as 2d - D1, because in genus 2 the point D0 shares its x with d. */
    fe_copy_many(half, halves + MF_HALF, MF_HALF);
    mf_negate(half, MF_GENUS - 1);
    mf_from_affine(start, d);
    mf_double(start, start);
    mf_add_half(start, start, half);
    fe_copy_many(sum, start, MF_POINT);
    for (size_t i = MF_SCALAR_BITS - 1; i-- > low;) {
        const uint64_t bit = scalar_bit(k, i);
        fe_select_many(half, halves, halves + MF_HALF, MF_HALF, bit);
        mf_double_add_half(sum, sum, half);
        fe_select_many(sum, start, sum, MF_POINT, started);
        started |= bit;
    }
    mf_add_half(sum, sum, halves);
    mf_wipe(half, sizeof half);
    return started;
}

#if !MF_HAS_DOUBLE_ADD_HALF
static inline void mf_double_add_half(fe *r, const fe *p, const fe *half)
{
    mf_double(r, p);
    mf_add_half(r, r, half);
}
#endif

/* Doubles p until it splits, and adds in the low bits, which those doublings skipped, at the end. The search takes
 * a time that depends on p alone. It would never end on some points of small order, so it is bounded. */
static uint64_t mf_mul_split(mf_divisor *r, const uint64_t *k, const mf_divisor *p)
{
    fe powers[MF_SPLIT_TRIES * MF_AFFINE], halves[2 * MF_HALF], sum[MF_POINT], first[MF_POINT], more[MF_POINT];
    mf_divisor d = *p;
    size_t low = 0;
    for (;; low++) {
        if (low == MF_SPLIT_TRIES || low == MF_SCALAR_BITS || d.degree < MF_GENUS)
            return mf_mul_signed(r, k, p);
        mf_enter_model(powers + low * MF_AFFINE, d.c);
        if (mf_try_split_vartime(halves, &d))
            break;
        mf_divisor_add_vartime(&d, &d, &d);
    }
    mf_enter_model_half(halves, halves);
    mf_enter_model_half(halves + MF_HALF, halves + MF_HALF);

    uint64_t started = mf_split_loop(sum, k, low, powers + low * MF_AFFINE, halves);
    while (low-- > 0) {
        const uint64_t bit = scalar_bit(k, low);
        mf_from_affine(first, powers + low * MF_AFFINE);
        mf_add(more, sum, powers + low * MF_AFFINE);
        fe_select_many(more, first, more, MF_POINT, started);
        fe_select_many(sum, sum, more, MF_POINT, bit);
        started |= bit;
    }
    mf_wipe(more, sizeof more);
    return mf_finish_if_started(r, sum, started);
}
