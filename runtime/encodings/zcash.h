/* Zcash's compressed encoding for BLS12-381: x, big-endian, with three flags in the top bits that p leaves free. */

#define MF_ZCASH_COMPRESSED 0x80

#define MF_ZCASH_IDENTITY 0x40 /* every later bit is then 0 */

#define MF_ZCASH_LARGER_Y 0x20

/* A flag: whether y exceeds -y, when their bytes are read as integers. */
static uint64_t mf_exceeds_its_negative(const fe *y)
{
    uint8_t own[NAME_FE_BYTES], other[NAME_FE_BYTES];
    fe negative;
    fe_negate_if(&negative, y, MF_TRUE);
    fe_to_bytes(own, y);
    fe_to_bytes(other, &negative);
    uint64_t borrow = 0;
    for (size_t i = 0; i < NAME_FE_BYTES; i++)
        borrow = ((uint64_t)other[i] - own[i] - borrow) >> 63;
    return borrow;
}

static int point_to_zcash(uint8_t *out, const uint8_t *point)
{
    uint8_t encoded[NAME_ZCASH_BYTES];
    mf_point p;
    if (mf_point_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_ZCASH_BYTES);
    const fe *const xy = mf_point_coordinates(&p, 1);
    const uint64_t flags = xy == NULL ? MF_ZCASH_IDENTITY : MF_ZCASH_LARGER_Y * mf_exceeds_its_negative(&xy[1]);
    mf_reverse_bytes(encoded, point + 1);
    encoded[0] |= (uint8_t)(MF_ZCASH_COMPRESSED | flags);
    mf_memcpy(out, encoded, sizeof encoded);
    return 0;
}

static int point_from_zcash(uint8_t *out, const uint8_t *in)
{
    uint8_t x[NAME_FE_BYTES];
    fe xy[2], *const y = &xy[1];
    mf_point p;
    const int flags = in[0] & (MF_ZCASH_COMPRESSED | MF_ZCASH_IDENTITY | MF_ZCASH_LARGER_Y);
    const int degree = !(flags & MF_ZCASH_IDENTITY);
    const uint64_t y_is_larger = (flags & MF_ZCASH_LARGER_Y) != 0;
    mf_reverse_bytes(x, in);
    x[sizeof x - 1] ^= (uint8_t)flags;
    if (!(flags & MF_ZCASH_COMPRESSED) || fe_from_bytes(&xy[0], x) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);

    *y = fe_zero;
    if (degree == 1) {
        mf_residue(y, xy); /* f(x) - 0^2 */
        fe_sqrt(y, y);     /* if there is no root, the point fails the equation below */
        fe_negate_if(y, y, mf_exceeds_its_negative(y) ^ y_is_larger);
    }
    if (y_is_larger && fe_is_zero(y))
        return mf_refuse(out, NAME_POINT_BYTES);
    if (mf_point_from_coordinates_vartime(&p, xy, degree) != 0) /* which also wants x = 0 of the identity */
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_point_encode(out, &p);
    return 0;
}
