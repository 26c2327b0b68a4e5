/* Arithmetic modulo the order, on scalars as bytes. The field `fe_order` has its kernels and its inversions.
 *
 * That field is in Montgomery form, so words that hold the integer x are the element x/R. Here they stand for x
 * itself, which saves converting them. A sum is right as it is, and so is a product with a true element, such as
 * the constants here. Only a product or an inverse of scalars has a power of R to put right. */

/* The words of r = the integer in `length` bytes, modulo the order. Needs length <= MF_ORDER_PIECE. */
static void scalar_read_piece(fe_order *r, const uint8_t *in, size_t length)
{
    uint8_t piece[MF_ORDER_FE_BYTES] = {0};
    for (size_t i = 0; i < length; i++)
        piece[i] = in[i];
    mf_order_words_from_bytes(r->v, piece);
    mf_order_reduce_words(r, 8 * MF_ORDER_PIECE - MF_ORDER_BITS); /* no step, if a piece has fewer bits */
    mf_wipe(piece, sizeof piece);
}

/* The same for any length, by Horner's rule. Only the top piece can be short. */
static void scalar_read(fe_order *r, const uint8_t *in, size_t length)
{
    fe_order piece;
    size_t start = 0;
    while (length - start > MF_ORDER_PIECE)
        start += MF_ORDER_PIECE;
    scalar_read_piece(r, start ? in + start : in, length - start); /* `in` may be NULL, to which C cannot add 0 */
    while (start > 0) {
        start -= MF_ORDER_PIECE;
        scalar_read_piece(&piece, in + start, MF_ORDER_PIECE);
        fe_order_mul(r, r, &mf_order_radix);
        fe_order_add(r, r, &piece);
    }
    mf_wipe(&piece, sizeof piece);
}

/* Writes out the words of x, and wipes them. */
static void scalar_write(uint8_t *out, fe_order *x)
{
    mf_memset(out, 0, NAME_SCALAR_BYTES);
    mf_order_words_to_bytes(out, x->v);
    mf_wipe(x, sizeof *x);
}

static void scalar_reduce(uint8_t *out, const uint8_t *in, size_t length)
{
    fe_order x;
    scalar_read(&x, in, length);
    scalar_write(out, &x);
}

typedef void (*scalar_operation)(fe_order *r, const fe_order *a, const fe_order *b);

static MF_INLINE void scalar_combine(scalar_operation operation, uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    fe_order x, y;
    scalar_read(&x, a, NAME_SCALAR_BYTES);
    scalar_read(&y, b, NAME_SCALAR_BYTES);
    operation(&x, &x, &y);
    mf_wipe(&y, sizeof y);
    scalar_write(out, &x);
}

/* The kernel gives the words a*b/R. */
static void scalar_product(fe_order *r, const fe_order *a, const fe_order *b)
{
    fe_order_mul(r, a, b);
    fe_order_mul(r, r, &mf_order_r);
}

static void scalar_neg(uint8_t *out, const uint8_t *a)
{
    fe_order x;
    scalar_read(&x, a, NAME_SCALAR_BYTES);
    fe_order_sub(&x, &fe_order_zero, &x);
    scalar_write(out, &x);
}

typedef void (*scalar_inversion)(fe_order *r, const fe_order *a);

/* The inverse of the element a/R has the words R^2/a. */
static MF_INLINE void scalar_invert(scalar_inversion inversion, uint8_t *out, const uint8_t *a)
{
    fe_order x;
    scalar_read(&x, a, NAME_SCALAR_BYTES);
    inversion(&x, &x);
    fe_order_mul(&x, &x, &mf_order_over_r_squared);
    scalar_write(out, &x);
}

/* The borrow of a less the order. */
static uint64_t scalar_is_reduced(const uint8_t *a)
{
    uint32_t borrow = 0;
    for (size_t i = 0; i < NAME_SCALAR_BYTES; i++)
        borrow = mf_barrier32((uint32_t)a[i] - mf_order_bytes[i] - borrow) >> 31;
    return borrow;
}

static void scalar_order(uint8_t *out)
{
    mf_memcpy(out, mf_order_bytes, NAME_SCALAR_BYTES);
}
