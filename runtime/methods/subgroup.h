/* Membership of the subgroup of prime order.
 *
 * Each test computes a multiple that is -p exactly in the subgroup. One more addition would reach the identity, which
 * not every formula can represent. */

#if MF_TESTS_BY_IMAGES
/* A short combination of the images, which the compiler has shown to tell the subgroup from every other point.
 * Returns 1 if a formula has failed. */
static MF_NOINLINE uint64_t mf_combine_images_vartime(mf_point *r, const mf_point *p)
{
    enum { entries = 1 << (MF_TEST_WIDTH - 2) };
    fe tables[MF_GLV_DIMENSION * entries * MF_TABLE_ENTRY], scale;
    int8_t digits[MF_GLV_DIMENSION * MF_DIGITS];
#if MF_TEST_WIDTH == 2
    if (mf_image_entries_vartime(tables, &scale, p))
#else
    fe room[entries * MF_SPLIT_ROOM];
    if (mf_split_tables_vartime(tables, &scale, room, p, entries))
#endif
        return 1;
    return mf_interleave_vartime(r, mf_test_vector, tables, &scale, digits, MF_GLV_DIMENSION, MF_TEST_WIDTH);
}
#endif

static int point_in_subgroup(const uint8_t *point)
{
    mf_point p;
    if (mf_point_decode_vartime(&p, point) != 0)
        return 0;
#if MF_PRIME_ORDER
    return 1;
#else
    mf_point r;
#if MF_TESTS_BY_IMAGES
    if (mf_point_is_identity(&p) || mf_point_is_special(&p) || mf_combine_images_vartime(&r, &p))
#endif
#if MF_TESTS_COMPACTLY
    mf_multiply(mf_mul_compact, mf_mul_compact, &r, mf_order_less_one, &p);
#else
        mf_multiply(mf_mul_wnaf_vartime, mf_fall_back_vartime, &r, mf_order_less_one, &p);
#endif
    mf_point_negate(&p);
    return mf_point_equal_vartime(&r, &p);
#endif
}
