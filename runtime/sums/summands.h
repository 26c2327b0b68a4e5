/* A summand is a point in the form that mf_add_pairs likes. It is kept in the limbs of one lane, so that it goes into a
 * group of pairs and out again by plain moves. Without lanes, a group is one pair and the limbs are words. */

#if MF_SUMS_ON_LANES
typedef fe_lanes mf_column; /* an element of each pair in a group */
typedef mf_pairs_lanes mf_pair_group;
enum { MF_GROUP_PAIRS = MF_LANES };

#define mf_add_pair_groups mf_add_pairs_lanes
#else
typedef fe mf_column;
typedef mf_pairs mf_pair_group;
enum { MF_GROUP_PAIRS = 1 };

#define mf_add_pair_groups mf_add_pairs
#endif

enum { MF_COLUMN_LIMBS = sizeof(mf_column) / sizeof(uint64_t) / MF_GROUP_PAIRS };

typedef struct {
    uint64_t limbs[MF_SUMMAND * MF_COLUMN_LIMBS];
} mf_summand;

/* Each moves the limbs of `count` elements, between one lane of as many columns and a place of their own. */
static MF_INLINE void mf_put_limbs(mf_column *columns, size_t lane, const uint64_t *limbs, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        uint64_t *const rows = (uint64_t *)&columns[j];
        MF_UNROLL
        for (size_t i = 0; i < MF_COLUMN_LIMBS; i++)
            rows[i * MF_GROUP_PAIRS + lane] = limbs[j * MF_COLUMN_LIMBS + i];
    }
}
static MF_INLINE void mf_get_limbs(uint64_t *limbs, const mf_column *columns, size_t lane, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        const uint64_t *const rows = (const uint64_t *)&columns[j];
        MF_UNROLL
        for (size_t i = 0; i < MF_COLUMN_LIMBS; i++)
            limbs[j * MF_COLUMN_LIMBS + i] = rows[i * MF_GROUP_PAIRS + lane];
    }
}

#if MF_SUMS_ON_LANES
/* Between summands and their elements. The lanes convert several elements at once. */
static void mf_pack_summands(mf_summand *r, const fe *elements, size_t count)
{
    mf_column column;
    for (size_t i = 0; i < count * MF_SUMMAND; i++) {
        if (i % MF_LANES == 0)
            fe_gather(&column, elements + i, sizeof *elements, mf_least(count * MF_SUMMAND - i, MF_LANES));
        mf_get_limbs(r[i / MF_SUMMAND].limbs + i % MF_SUMMAND * MF_COLUMN_LIMBS, &column, i % MF_LANES, 1);
    }
}
static void mf_unpack_summand(fe *elements, const mf_summand *summand)
{
    mf_column column = fe_zero_lanes;
    for (size_t first = 0; first < MF_SUMMAND; first += MF_LANES) {
        const size_t count = mf_least(MF_SUMMAND - first, MF_LANES);
        for (size_t lane = 0; lane < count; lane++)
            mf_put_limbs(&column, lane, summand->limbs + (first + lane) * MF_COLUMN_LIMBS, 1);
        fe_scatter(elements + first, sizeof *elements, count, &column);
    }
}
#else
/* Between summands and their elements. */
static MF_INLINE void mf_pack_summands(mf_summand *r, const fe *elements, size_t count)
{
    mf_memcpy(r, elements, count * sizeof *r);
}
static MF_INLINE void mf_unpack_summand(fe *elements, const mf_summand *summand)
{
    mf_memcpy(elements, summand, sizeof *summand);
}
#endif

/* A summand goes with the degree of its point, which is 0 for the identity. The formula takes only this degree. */
enum { MF_FULL_DEGREE = MF_COORDINATES / 2 };

/* Writes the summand's elements, and returns its degree. A special point keeps its coordinates as they are. */
static int mf_point_to_summand(fe *elements, const mf_point *p)
{
    int degree = mf_point_is_identity(p) ? 0 : MF_FULL_DEGREE;
    while (degree > 0 && !mf_point_coordinates(p, degree))
        degree--;
    if (degree == MF_FULL_DEGREE)
        mf_summand_of(elements, mf_point_coordinates(p, degree));
#if !MF_SMALL || MF_COORDINATES > 2 /* without inlining, gcc cannot see that genus 1 never comes here, and warns */
    else if (degree > 0)
        fe_copy_many(elements, mf_point_coordinates(p, degree), MF_COORDINATES);
#endif
    else
        mf_memset(elements, 0, MF_SUMMAND * sizeof *elements);
    return degree;
}

/* `inverse` is that of the summand's denominator, which is 1 if MF_PAIRS_INVERT. */
static void mf_point_from_summand_vartime(mf_point *r, const mf_summand *summand, int degree, const fe *inverse)
{
    fe elements[MF_SUMMAND];
    if (degree == 0) {
        mf_point_set_identity(r);
        return;
    }
    mf_unpack_summand(elements, summand);
    if (degree == MF_FULL_DEGREE)
        mf_summand_coordinates(elements, elements, inverse);
    mf_point_from_coordinates_vartime(r, elements, degree);
}
