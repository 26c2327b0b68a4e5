/* Sums of products with the doublings shared (Straus; Moller). The digits of all scalars are read together, from the
 * top. Those of term t are at digits + t*MF_DIGITS, and its table holds 2^(width - 2) odd multiples of its point. */

/* How far a sum has come in one position. A doubling waits, since a formula may do it together with an addition. */
enum { MF_SUM_EMPTY, MF_SUM_DOUBLING_DUE, MF_SUM_DOUBLED };

/* Recodes each scalar, and returns the length of the longest. */
static MF_INLINE size_t mf_recode_terms_vartime(int8_t *digits, const uint64_t *scalars, size_t terms, size_t width)
{
    size_t length = 0;
    for (size_t t = 0; t < terms; t++) {
        const size_t count = scalar_to_naf_vartime(digits + t * MF_DIGITS, scalars + t * MF_SCALAR_WORDS, width);
        length = count > length ? count : length;
    }
    return length;
}

/* Which entry of all the tables a digit of term t stands for, but for its sign. */
static MF_INLINE size_t mf_digit_index(int digit, size_t t, size_t width)
{
    return (t << (width - 2)) + (size_t)(digit < 0 ? -digit : digit) / 2;
}

/* Whether no term after t has a digit in this position, so that a doubling comes next. */
static MF_INLINE int mf_is_last_digit(const int8_t *position, size_t t, size_t terms)
{
    while (++t < terms)
        if (position[t * MF_DIGITS] != 0)
            return 0;
    return 1;
}

/* Adds an entry, after the doubling if that is due. If it `is_last` in its position, the sum is left lean. */
static MF_INLINE void mf_step_vartime(fe *sum, int progress, const fe *entry, int is_last)
{
    if (progress == MF_SUM_EMPTY)
        mf_from_entry(sum, entry);
    else if (MF_NEVER_FAILS && is_last)
        (progress == MF_SUM_DOUBLING_DUE ? mf_double_add_lean_vartime : mf_add_lean_vartime)(sum, sum, entry);
    else if (progress == MF_SUM_DOUBLING_DUE)
        mf_double_add_vartime(sum, sum, entry);
    else
        mf_add_vartime(sum, sum, entry);
}

/* Adds what the digits of one position stand for, and returns the new progress. */
static MF_INLINE int mf_add_position_vartime(fe *sum, int progress, const int8_t *position, const fe *tables,
                                             size_t terms, size_t width)
{
    fe negated[MF_TABLE_ENTRY];
    for (size_t t = 0; t < terms; t++) {
        const int digit = position[t * MF_DIGITS];
        if (digit == 0)
            continue;
        const fe *entry = tables + mf_digit_index(digit, t, width) * MF_TABLE_ENTRY;
        fe_copy_many(negated, entry, MF_TABLE_ENTRY);
        mf_entry_negate(negated);
        entry = digit < 0 ? negated : entry; /* a coin toss, so better as a move than as a branch */
        mf_step_vartime(sum, progress, entry, mf_is_last_digit(position, t, terms));
        progress = MF_SUM_DOUBLED;
    }
    return progress;
}

/* Does the doubling of a position that had no digit, and returns the progress with which the next one begins. */
static MF_INLINE int mf_end_position_vartime(fe *sum, int progress)
{
    if (progress == MF_SUM_DOUBLING_DUE)
        mf_double_lean_vartime(sum, sum);
    return progress == MF_SUM_EMPTY ? MF_SUM_EMPTY : MF_SUM_DOUBLING_DUE;
}

/* r = the sum of scalar t times the point of table t, for t < terms. The tables lie end to end, and `digits` is room
 * for terms*MF_DIGITS. Returns 1 if a formula failed. */
static MF_INLINE uint64_t mf_interleave_vartime(mf_point *r, const uint64_t *scalars, const fe *tables,
                                                const fe *scale, int8_t *digits, size_t terms, size_t width)
{
    fe sum[MF_WORKING];
    int progress = MF_SUM_EMPTY;
    for (size_t i = mf_recode_terms_vartime(digits, scalars, terms, width); i-- > 0;) {
        progress = mf_add_position_vartime(sum, progress, digits + i, tables, terms, width);
        progress = mf_end_position_vartime(sum, progress);
    }
    if (progress != MF_SUM_EMPTY)
        return mf_finish_vartime(r, sum, scale);
    mf_point_set_identity(r);
    return 0;
}
