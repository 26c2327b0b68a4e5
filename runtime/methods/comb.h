/* Multiplication of the generator, by Hamburg's signed form of the Lim-Lee comb.
 *
 * The scalar is a sum of +-2^i. Round s takes, from each block b, the signs at i = (b*teeth + t)*spacing + s for
 * t < teeth, and adds the table's entry for them. One doubling separates a round from the next. */

#if MF_COMB_NEVER_FAILS
/* The comb then has routines of its own: its entries are affine, and its curve may be another form of the library's. */
#define mf_comb_add_vartime mf_comb_add

#define mf_comb_double_vartime mf_comb_double

static MF_INLINE void mf_comb_finish(void (*invert)(fe *, const fe *), mf_point *r, const fe *sum)
{
    fe inverse;
    mf_comb_denominator(&inverse, sum);
    invert(&inverse, &inverse);
    mf_point_from_comb(r, sum, &inverse);
    mf_wipe(&inverse, sizeof inverse);
}
#else
#define MF_COMB_ENTRY MF_TABLE_ENTRY
#define MF_COMB_WORKING MF_WORKING

#define mf_comb_double_vartime mf_double_vartime

/* These two take the entry's negative if the flag is set, and may leave it so. */
static MF_INLINE void mf_comb_start(fe *r, fe *entry, uint64_t negate)
{
    mf_entry_negate_if(entry, negate);
    mf_from_entry(r, entry);
}

static MF_INLINE void mf_comb_add_vartime(fe *r, const fe *p, fe *entry, uint64_t negate)
{
    mf_entry_negate_if(entry, negate);
    mf_add_vartime(r, p, entry);
}
#endif

/* The generator's multiplier as signs. Without the order, it is made odd by adding 2 or 3. */
static MF_INLINE void mf_comb_recode(uint64_t *signs, const uint64_t *k, size_t length)
{
#if MF_BASE_REDUCES
    scalar_decompose(signs, k, mf_base_lattice, 1, MF_BASE_WORDS, 1);
#else
    mf_memcpy(signs, k, MF_SCALAR_WORDS * sizeof *k);
    scalar_add_word(signs, 2);
#endif
    scalar_to_signs(signs, length);
}

static MF_INLINE uint64_t mf_comb_teeth(const uint64_t *signs, size_t first, size_t teeth, size_t spacing)
{
    const size_t span = (teeth - 1) * spacing + 1;
    const uint64_t nearby = span < 64 ? scalar_bits(signs, first, span) : 0;
    uint64_t gathered = 0;
    MF_UNROLL
    for (size_t t = 0; t < teeth; t++) {
        const uint64_t bit = span < 64 ? scalar_bit(&nearby, t * spacing) : scalar_bit(signs, first + t * spacing);
        gathered |= mf_shift_left(bit, (int)t);
    }
    return gathered;
}

enum { MF_COMB_STEPS = MF_COMB_BLOCKS * MF_COMB_SPACING };

/* The entry that a step adds, or subtracts if this returns 1. Reads the whole of its block. */
static uint64_t mf_comb_entry(fe *entry, const uint64_t *signs, size_t step)
{
    enum { teeth = MF_COMB_TEETH, spacing = MF_COMB_SPACING };
    const size_t block = step % MF_COMB_BLOCKS, round = spacing - 1 - step / MF_COMB_BLOCKS;
    const fe *table = mf_comb_table + (block << (teeth - 1)) * MF_COMB_ENTRY;
    const uint64_t gathered = mf_comb_teeth(signs, block * teeth * spacing + round, teeth, spacing);
    uint64_t index;
    const uint64_t negative = scalar_signs_to_index(&index, gathered, teeth);
    fe_lookup(entry, table, MF_COMB_ENTRY, (size_t)1 << (teeth - 1), index);
    return negative;
}

#if MF_COMB_NEVER_FAILS
/* Each entry is fetched one step early, so that an addition does not wait for the end of its scan. */
static uint64_t mf_mul_comb(mf_point *r, const uint64_t *k)
{
    fe sum[MF_COMB_WORKING], entries[2][MF_COMB_ENTRY];
    uint64_t signs[MF_SCALAR_WORDS], negative[2];
    mf_comb_recode(signs, k, MF_COMB_STEPS * MF_COMB_TEETH);
    negative[0] = mf_comb_entry(entries[0], signs, 0);
    for (size_t step = 0; step < MF_COMB_STEPS; step++) {
        const size_t now = step % 2, next = 1 - now;
        if (step + 1 < MF_COMB_STEPS)
            negative[next] = mf_comb_entry(entries[next], signs, step + 1);
        if (step == 0) {
            mf_comb_start(sum, entries[now], negative[now]);
            continue;
        }
        if (step % MF_COMB_BLOCKS == 0)
            mf_comb_double(sum, sum);
        mf_comb_add(sum, sum, entries[now], negative[now]);
    }
#if !MF_BASE_REDUCES
    fe_lookup(entries[0], mf_comb_offsets, MF_COMB_ENTRY, 2, k[0] & 1);
    mf_comb_add(sum, sum, entries[0], 0);
#endif
    mf_comb_finish(fe_inv, r, sum);
    mf_wipe(sum, sizeof sum);
    mf_wipe(entries, sizeof entries);
    mf_wipe(signs, sizeof signs);
    mf_wipe(negative, sizeof negative);
    return 0;
}
#else
static uint64_t mf_mul_comb(mf_point *r, const uint64_t *k)
{
    fe sum[MF_WORKING], entry[MF_TABLE_ENTRY];
    uint64_t signs[MF_SCALAR_WORDS];
    size_t step = 0;
    mf_comb_recode(signs, k, MF_COMB_STEPS * MF_COMB_TEETH);
    mf_entry_negate_if(entry, mf_comb_entry(entry, signs, step++));
    mf_from_entry(sum, entry);
    /* Until the last steps, no choice of signs makes the sum and the entry equal or opposite. */
    for (; step + MF_COMB_CAREFUL_STEPS < MF_COMB_STEPS; step++) {
        mf_entry_negate_if(entry, mf_comb_entry(entry, signs, step));
        if (step % MF_COMB_BLOCKS == 0)
            mf_double(sum, sum);
        mf_add(sum, sum, entry);
    }

#if MF_COVERED
    const uint64_t failed = 0;
    for (; step < MF_COMB_STEPS; step++) {
        mf_entry_negate_if(entry, mf_comb_entry(entry, signs, step));
        if (step % MF_COMB_BLOCKS == 0)
            mf_double(sum, sum);
        mf_add_carefully(sum, entry);
    }
#if !MF_BASE_REDUCES
    fe_lookup(entry, mf_comb_offsets, MF_TABLE_ENTRY, 2, k[0] & 1);
    mf_add_carefully(sum, entry);
#endif
    mf_finish(r, sum, &fe_one);
#else
    mf_ending ending;
    mf_ending_begin(&ending, sum, &fe_one);
    for (; step < MF_COMB_STEPS; step++) {
        mf_entry_negate_if(entry, mf_comb_entry(entry, signs, step));
        if (step % MF_COMB_BLOCKS == 0)
            mf_complete_add(&ending.sum, &ending.sum, &ending.sum);
        mf_ending_add_if(&ending, entry, 1);
    }
#if !MF_BASE_REDUCES
    fe_lookup(entry, mf_comb_offsets, MF_TABLE_ENTRY, 2, k[0] & 1);
    mf_ending_add_if(&ending, entry, 1);
#endif
    const uint64_t failed = mf_ending_finish(r, &ending);
#endif
    mf_wipe(signs, sizeof signs);
    mf_wipe(entry, sizeof entry);
    return failed;
}
#endif

static uint64_t mf_mul_comb_vartime(mf_point *r, const uint64_t *k)
{
    enum { blocks = MF_VARTIME_COMB_BLOCKS, teeth = MF_VARTIME_COMB_TEETH, spacing = MF_VARTIME_COMB_SPACING };
    fe sum[MF_COMB_WORKING], entry[MF_COMB_ENTRY];
    const fe *entries[blocks * spacing];
    uint64_t signs[MF_SCALAR_WORDS], negative[blocks * spacing], index;
    mf_comb_recode(signs, k, blocks * teeth * spacing);
    /* A large table is seldom in the cache, so all entries are sent for at once. */
    for (size_t step = 0; step < blocks * spacing; step++) {
        const size_t block = step % blocks, round = spacing - 1 - step / blocks;
        const uint64_t gathered = mf_comb_teeth(signs, block * teeth * spacing + round, teeth, spacing);
        negative[step] = scalar_signs_to_index(&index, gathered, teeth);
        entries[step] = mf_vartime_comb_table + ((block << (teeth - 1)) + (size_t)index) * MF_COMB_ENTRY;
        mf_prefetch(entries[step], MF_COMB_ENTRY * sizeof(fe));
    }
    for (size_t step = 0; step < blocks * spacing; step++) {
        fe_copy_many(entry, entries[step], MF_COMB_ENTRY);
        if (step == 0) {
            mf_comb_start(sum, entry, negative[step]);
            continue;
        }
        if (step % blocks == 0)
            mf_comb_double_vartime(sum, sum);
        mf_comb_add_vartime(sum, sum, entry, negative[step]);
    }
#if !MF_BASE_REDUCES
    fe_copy_many(entry, mf_comb_offsets + (k[0] & 1) * MF_COMB_ENTRY, MF_COMB_ENTRY);
    mf_comb_add_vartime(sum, sum, entry, 0);
#endif
#if MF_COMB_NEVER_FAILS
    mf_comb_finish(fe_inv_vartime, r, sum);
    return 0;
#else
    return mf_finish_vartime(r, sum, &fe_one);
#endif
}

/* out = scalar*generator, by a comb. One that never fails needs no fallback. */
static int mf_multiply_base(uint64_t (*comb)(mf_point *, const uint64_t *), mf_method fallback, uint8_t *out,
                            const uint8_t *scalar)
{
    uint64_t k[MF_SCALAR_WORDS];
    mf_point r;
    scalar_from_bytes(k, scalar);
#if MF_COMB_NEVER_FAILS
    (void)fallback;
    comb(&r, k);
#else
    if (mf_reveal(comb(&r, k)) && fallback) {
        mf_point generator;
        mf_point_set_generator(&generator);
        fallback(&r, k, &generator);
    }
#endif
    mf_point_encode(out, &r);
    mf_wipe(k, sizeof k);
    mf_wipe(&r, sizeof r);
    return 0;
}
