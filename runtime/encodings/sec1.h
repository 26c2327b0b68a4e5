/* The encodings of SEC 1, version 2.0, sections 2.3.3 and 2.3.4. A tag is followed by big-endian coordinates:
 * 0 by none, for the identity; 2 or 3, the parity of y, by x; and 4 by x and y. */

static int point_from_sec1(uint8_t *out, const uint8_t *in, size_t length)
{
    uint8_t point[NAME_POINT_BYTES] = {0};
    uint8_t *const x = point + 1, *const y = x + NAME_FE_BYTES;
    mf_point p;
    if (length == NAME_SEC1_BYTES && in[0] == 4) {
        point[0] = 1;
        mf_reverse_bytes(x, in + 1);
        mf_reverse_bytes(y, in + 1 + NAME_FE_BYTES);
    } else if (length == NAME_SEC1_COMPRESSED_BYTES && (in[0] == 2 || in[0] == 3)) {
        point[0] = 1;
        mf_reverse_bytes(x, in + 1);
        fe xy[2];
        fe_from_bytes(&xy[0], x); /* an x that is too large is refused below */
        xy[1] = fe_zero;
        mf_residue(&xy[1], xy); /* f(x) - 0^2 */
        if (fe_sqrt(&xy[1], &xy[1]) != 0)
            return mf_refuse(out, NAME_POINT_BYTES);
        fe_negate_if(&xy[1], &xy[1], in[0] & 1u);
        fe_to_bytes(y, &xy[1]);
        if ((y[0] ^ in[0]) & 1) /* y = 0 has no odd form */
            return mf_refuse(out, NAME_POINT_BYTES);
    } else if (length != 1 || in[0] != 0) {
        return mf_refuse(out, NAME_POINT_BYTES);
    }
    if (mf_point_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_memcpy(out, point, sizeof point);
    return 0;
}

/* Writes `size` bytes, which is the size of one of the two forms. The identity is its tag, and then zeros. */
static int mf_to_sec1(uint8_t *out, const uint8_t *point, size_t size)
{
    uint8_t encoded[NAME_SEC1_BYTES];
    const uint8_t *const x = point + 1, *const y = x + NAME_FE_BYTES;
    mf_point p;
    if (mf_point_decode_vartime(&p, point) != 0)
        return mf_refuse(out, size);
    encoded[0] = (uint8_t)(mf_point_is_identity(&p) ? 0 : size == NAME_SEC1_BYTES ? 4 : 2 + (y[0] & 1));
    mf_reverse_bytes(encoded + 1, x);
    mf_reverse_bytes(encoded + 1 + NAME_FE_BYTES, y);
    mf_memcpy(out, encoded, size);
    return 0;
}
