/* The sum of two products, with the doublings shared. */

/* A scalar is split into MF_PARTS parts, each with a table for a window of MF_PART_WIDTH. */
#if MF_GLV_EVERYWHERE
enum { MF_PARTS = MF_GLV_DIMENSION, MF_PART_WIDTH = MF_GLV_WIDTH };
#else
enum { MF_PARTS = 1, MF_PART_WIDTH = MF_NAF_WIDTH };
#endif

static MF_INLINE void mf_parts_of(uint64_t *parts, const uint64_t *k)
{
#if MF_GLV_EVERYWHERE
    scalar_decompose(parts, k, mf_glv_lattice, MF_GLV_DIMENSION, MF_GLV_WORDS, 0);
#else
    mf_memcpy(parts, k, MF_SCALAR_WORDS * sizeof *k);
#endif
}

/* r = k[0]*p[0] + k[1]*p[1], for points that are not special. Returns 1 if a formula failed. */
static uint64_t mf_mul2_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
    enum { entries = 1 << (MF_PART_WIDTH - 2), terms = 2 * MF_PARTS };
    fe multiples[2 * entries * MF_WORKING], products[2 * entries], tables[terms * entries * MF_TABLE_ENTRY], scale;
    uint64_t parts[MF_PARTS * MF_SCALAR_WORDS], scalars[terms * MF_SCALAR_WORDS];
    int8_t digits[terms * MF_DIGITS];
    for (size_t i = 0; i < 2; i++)
        mf_odd_multiples_vartime(multiples + i * entries * MF_WORKING, &p[i], entries);
    if (mf_make_table_vartime(tables, &scale, multiples, products, 2 * entries))
        return 1;
#if MF_GLV_EVERYWHERE
    mf_append_images(tables, 2 * entries);
#endif
    /* The tables alternate between the two points, and so must the parts. */
    for (size_t i = 0; i < 2; i++) {
        mf_parts_of(parts, k + i * MF_SCALAR_WORDS);
        for (size_t j = 0; j < MF_PARTS; j++)
            mf_memcpy(scalars + (2 * j + i) * MF_SCALAR_WORDS, parts + j * MF_SCALAR_WORDS,
                      MF_SCALAR_WORDS * sizeof *k);
    }
    return mf_interleave_vartime(r, scalars, tables, &scale, digits, terms, MF_PART_WIDTH);
}

/* The same for any points, one product at a time. It never fails. */
static MF_NOINLINE void mf_sum_apart_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
    mf_point other;
    mf_multiply(mf_mul_wnaf_vartime, mf_fall_back_vartime, r, k, &p[0]);
    mf_multiply(mf_mul_wnaf_vartime, mf_fall_back_vartime, &other, k + MF_SCALAR_WORDS, &p[1]);
    mf_point_add_vartime(r, r, &other);
}

static void mf_sum_of_two_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
#if MF_NEVER_FAILS
    mf_mul2_vartime(r, k, p);
#else
    if (mf_point_is_special(&p[0]) || mf_point_is_special(&p[1]) || mf_mul2_vartime(r, k, p))
        mf_sum_apart_vartime(r, k, p);
#endif
}

static int point_mul2_vartime(uint8_t *out, const uint8_t *a, const uint8_t *p, const uint8_t *b, const uint8_t *q)
{
    uint64_t k[2 * MF_SCALAR_WORDS];
    mf_point points[2], r;
    if (mf_point_decode_vartime(&points[0], p) != 0 || mf_point_decode_vartime(&points[1], q) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    scalar_from_bytes(k, a);
    scalar_from_bytes(k + MF_SCALAR_WORDS, b);
    mf_sum_of_two_vartime(&r, k, points);
    mf_point_encode(out, &r);
    return 0;
}
