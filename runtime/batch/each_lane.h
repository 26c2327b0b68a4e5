/* The tests and roots of a formula that have no form on lanes. Each lane takes the ordinary one in turn. */

static MF_INLINE uint64_t fe_test_each(uint64_t (*test)(const fe *), const fe_lanes *a)
{
    fe each[MF_LANES];
    uint64_t flags[MF_LANES];
    fe_scatter(each, sizeof *each, MF_LANES, a);
    for (size_t lane = 0; lane < MF_LANES; lane++)
        flags[lane] = test(&each[lane]);
    mf_wipe(each, sizeof each);
    return mf_gather_flags(flags, MF_LANES);
}

static uint64_t fe_is_odd_lanes(const fe_lanes *a)
{
    return fe_test_each(fe_is_odd, a);
}

static uint64_t fe_is_square_lanes(const fe_lanes *a)
{
    return fe_test_each(fe_is_square, a);
}

static void fe_sqrt_lanes(fe_lanes *r, const fe_lanes *a)
{
    fe each[MF_LANES];
    fe_scatter(each, sizeof *each, MF_LANES, a);
    for (size_t lane = 0; lane < MF_LANES; lane++)
        fe_sqrt(&each[lane], &each[lane]);
    fe_gather(r, each, sizeof *each, MF_LANES);
    mf_wipe(each, sizeof each);
}

static void fe_finish_root_lanes(fe_lanes *r, const fe_lanes *x, const fe_lanes *a)
{
    fe roots[MF_LANES], squares[MF_LANES];
    fe_scatter(roots, sizeof *roots, MF_LANES, x);
    fe_scatter(squares, sizeof *squares, MF_LANES, a);
    for (size_t lane = 0; lane < MF_LANES; lane++)
        fe_finish_root(&roots[lane], &roots[lane], &squares[lane]);
    fe_gather(r, roots, sizeof *roots, MF_LANES);
    mf_wipe(roots, sizeof roots);
    mf_wipe(squares, sizeof squares);
}

/* Writes the first `count` lanes of a flag to words, as 0 or 1. */
static inline void mf_scatter_flags(uint64_t *flags, size_t count, uint64_t flag)
{
    for (size_t lane = 0; lane < count; lane++)
        flags[lane] = (uint64_t)mf_has_lane(flag, lane);
}
