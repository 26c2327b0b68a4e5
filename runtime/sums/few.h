/* The sum of a few products, with the doublings shared. */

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

enum { MF_FEW_ENTRIES = 1 << (MF_PART_WIDTH - 2) };

/* For each product: its multiples as working points, a product of denominators for each, and the tables. */
enum { MF_FEW_ELEMENTS = MF_FEW_ENTRIES * (MF_WORKING + 1 + MF_PARTS * MF_TABLE_ENTRY) };

/* For each product it has MF_FEW_ELEMENTS elements, MF_PARTS scalars, and MF_DIGITS digits for each of those. */
typedef struct {
    fe *elements;
    uint64_t *parts;
    int8_t *digits;
} mf_few_room;

/* r = the sum of k[i]*p[i] for i < count, where no point is special. Returns 1 if a formula failed. */
static uint64_t mf_try_few_vartime(mf_point *r, const uint64_t *k, const mf_point *p, size_t count,
                                   const mf_few_room *room)
{
    const size_t entries = count * MF_FEW_ENTRIES;
    fe *const multiples = room->elements, *const products = multiples + entries * MF_WORKING;
    fe *const tables = products + entries, scale;
    for (size_t i = 0; i < count; i++)
        mf_odd_multiples_vartime(multiples + i * MF_FEW_ENTRIES * MF_WORKING, &p[i], MF_FEW_ENTRIES);
    if (mf_make_table_vartime(tables, &scale, multiples, products, entries))
        return 1;
#if MF_GLV_EVERYWHERE
    mf_append_images(tables, entries);
    /* The tables go through all the points for each image in turn, and so must the parts. */
    for (size_t i = 0; i < count; i++) {
        uint64_t parts[MF_PARTS * MF_SCALAR_WORDS];
        mf_parts_of(parts, k + i * MF_SCALAR_WORDS);
        for (size_t j = 0; j < MF_PARTS; j++)
            mf_memcpy(room->parts + (j * count + i) * MF_SCALAR_WORDS, parts + j * MF_SCALAR_WORDS,
                      MF_SCALAR_WORDS * sizeof *k);
    }
    k = room->parts;
#endif
    return mf_interleave_vartime(r, k, tables, &scale, room->digits, count * MF_PARTS, MF_PART_WIDTH);
}

/* The same for any points, one product at a time. It never fails. */
static MF_NOINLINE void mf_sum_apart_vartime(mf_point *r, const uint64_t *k, const mf_point *p, size_t count)
{
    mf_point_set_identity(r);
    for (size_t i = 0; i < count; i++) {
        mf_point product;
        mf_multiply(mf_mul_wnaf_vartime, mf_fall_back_vartime, &product, k + i * MF_SCALAR_WORDS, &p[i]);
        mf_point_add_vartime(r, r, &product);
    }
}

/* For any points, and at least one. */
static void mf_sum_of_few_vartime(mf_point *r, const uint64_t *k, const mf_point *p, size_t count,
                                  const mf_few_room *room)
{
#if MF_NEVER_FAILS
    mf_try_few_vartime(r, k, p, count, room);
#else
    int any_special = 0;
    for (size_t i = 0; i < count; i++)
        any_special |= mf_point_is_special(&p[i]);
    if (any_special || mf_try_few_vartime(r, k, p, count, room))
        mf_sum_apart_vartime(r, k, p, count);
#endif
}
