/* a*generator + b*point, in whichever of three ways the compiler has estimated cheapest. */

#if MF_HAS_ODD_MULTIPLES
/* The generator's table is made by the compiler, so its window can be much wider than the point's. */

#if MF_NEVER_FAILS
/* As mf_add_position_vartime, but for entries like a comb's, which are affine. */
static MF_INLINE int mf_add_generator_position_vartime(fe *sum, int progress, const int8_t *position)
{
    for (size_t t = 0; t < MF_PARTS; t++) {
        const int digit = position[t * MF_DIGITS];
        if (digit == 0)
            continue;
        const fe *entry = mf_odd_multiples + mf_digit_index(digit, t, MF_GENERATOR_WIDTH) * MF_COMB_ENTRY;
        if (progress == MF_SUM_DOUBLING_DUE)
            mf_double_vartime(sum, sum);
        if (progress == MF_SUM_EMPTY)
            mf_comb_start(sum, entry, digit < 0);
        else
            mf_comb_add(sum, sum, entry, digit < 0);
        progress = MF_SUM_DOUBLED;
    }
    return progress;
}
#else
static MF_INLINE int mf_add_generator_position_vartime(fe *sum, int progress, const int8_t *position)
{
    return mf_add_position_vartime(sum, progress, position, mf_odd_multiples, MF_PARTS, MF_GENERATOR_WIDTH);
}
#endif

/* The elements of the point's tables. As many follow for their negatives, since most entries are read several times. */
enum { MF_POINT_TABLES = MF_PARTS * MF_FEW_ENTRIES * MF_TABLE_ENTRY };

/* They have no scale, because the generator's has none. Returns 1 if a formula failed. */
static MF_INLINE uint64_t mf_signed_tables_vartime(fe *tables, const mf_point *p)
{
    enum { entries = MF_FEW_ENTRIES };
    fe multiples[entries * MF_WORKING], products[entries];
    mf_odd_multiples_vartime(multiples, p, entries);
    if (mf_make_unscaled_table_vartime(tables, multiples, products, entries))
        return 1;
#if MF_GLV_EVERYWHERE
    mf_append_images(tables, entries);
#endif
    fe_copy_many(tables + MF_POINT_TABLES, tables, MF_POINT_TABLES);
    for (size_t i = 0; i < MF_POINT_TABLES; i += MF_TABLE_ENTRY)
        mf_entry_negate(tables + MF_POINT_TABLES + i);
    return 0;
}

static MF_INLINE int mf_add_point_position_vartime(fe *sum, int progress, const int8_t *position, const fe *tables)
{
    for (size_t t = 0; t < MF_PARTS; t++) {
        const int digit = position[t * MF_DIGITS];
        if (digit == 0)
            continue;
        const fe *entry = tables + mf_digit_index(digit, t, MF_PART_WIDTH) * MF_TABLE_ENTRY;
        entry += (size_t)(digit < 0) * MF_POINT_TABLES;
        mf_step_vartime(sum, progress, entry, mf_is_last_digit(position, t, MF_PARTS));
        progress = MF_SUM_DOUBLED;
    }
    return progress;
}

/* Recodes the parts of k, and returns the length of the longest. */
static MF_INLINE size_t mf_recode_parts_vartime(int8_t *digits, const uint64_t *k, size_t width)
{
    uint64_t parts[MF_PARTS * MF_SCALAR_WORDS];
    mf_parts_of(parts, k);
    return mf_recode_terms_vartime(digits, parts, MF_PARTS, width);
}

/* r = k[0]*generator + k[1]*p, for a point that is not special. Returns 1 if a formula failed. */
static uint64_t mf_mul2_base_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
    fe tables[2 * MF_POINT_TABLES], sum[MF_WORKING];
    int8_t of_generator[MF_PARTS * MF_DIGITS], of_point[MF_PARTS * MF_DIGITS];
    int progress = MF_SUM_EMPTY;
    if (mf_signed_tables_vartime(tables, p))
        return 1;
    const size_t first = mf_recode_parts_vartime(of_generator, k, MF_GENERATOR_WIDTH);
    const size_t second = mf_recode_parts_vartime(of_point, k + MF_SCALAR_WORDS, MF_PART_WIDTH);
    for (size_t i = first > second ? first : second; i-- > 0;) {
        progress = mf_add_generator_position_vartime(sum, progress, of_generator + i);
        progress = mf_add_point_position_vartime(sum, progress, of_point + i, tables);
        progress = mf_end_position_vartime(sum, progress);
    }
    if (progress != MF_SUM_EMPTY)
        return mf_finish_vartime(r, sum, &fe_one);
    mf_point_set_identity(r);
    return 0;
}

static void mf_sum_with_generator_vartime(mf_point *r, const uint64_t *k, const mf_point *points)
{
#if MF_NEVER_FAILS
    mf_mul2_base_vartime(r, k, &points[1]);
#else
    if (mf_point_is_special(&points[1]) || mf_mul2_base_vartime(r, k, &points[1]))
        mf_sum_apart_vartime(r, k, points, 2);
#endif
}
#elif MF_ADDS_COMB
/* A ladder has no doublings to share, so the generator goes through the comb. */
static void mf_sum_with_generator_vartime(mf_point *r, const uint64_t *k, const mf_point *points)
{
    mf_point other;
#if MF_COMB_NEVER_FAILS
    mf_mul_comb_vartime(r, k);
#else
    if (mf_mul_comb_vartime(r, k))
        mf_fall_back_vartime(r, k, &points[0]);
#endif
    mf_multiply(mf_public_method, mf_public_fallback, &other, k + MF_SCALAR_WORDS, &points[1]);
    mf_point_add_vartime(r, r, &other);
}
#else
/* Without a table, the generator is a point like any other. */
#define mf_sum_with_generator_vartime mf_sum_of_two_vartime
#endif

static int point_mul2_base_vartime(uint8_t *out, const uint8_t *a, const uint8_t *b, const uint8_t *point)
{
    uint64_t k[2 * MF_SCALAR_WORDS];
    mf_point points[2], r;
    if (mf_point_decode_vartime(&points[1], point) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_point_set_generator(&points[0]);
    scalar_from_bytes(k, a);
    scalar_from_bytes(k + MF_SCALAR_WORDS, b);
    mf_sum_with_generator_vartime(&r, k, points);
    mf_point_encode(out, &r);
    return 0;
}
