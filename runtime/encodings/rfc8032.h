/* The encoding of RFC 8032, sections 5.1.2 and 5.1.3: y, little-endian, with the parity of x in the very last bit.
 * Where p fills its bytes, as on Ed448, that bit has a byte of its own. */

static int point_to_rfc8032(uint8_t *out, const uint8_t *point)
{
    mf_point p;
    if (mf_point_decode_vartime(&p, point) != 0)
        return mf_refuse(out, NAME_RFC8032_BYTES);
    const fe *const xy = mf_point_coordinates(&p, 1);
    out[NAME_RFC8032_BYTES - 1] = 0;
    fe_to_bytes(out, &xy[1]);
    out[NAME_RFC8032_BYTES - 1] |= (uint8_t)(fe_is_odd(&xy[0]) << 7);
    return 0;
}

static int point_from_rfc8032(uint8_t *out, const uint8_t *in)
{
    uint8_t y[NAME_RFC8032_BYTES];
    fe xy[2], fraction[2], *const x = &xy[0];
    mf_point p;
    mf_memcpy(y, in, sizeof y);
    const uint64_t x_is_odd = y[sizeof y - 1] >> 7;
    y[sizeof y - 1] &= 0x7f;
    const int has_stray_bits = sizeof y > NAME_FE_BYTES && y[sizeof y - 1] != 0;
    if (has_stray_bits || fe_from_bytes(&xy[1], y) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);

    /* The root of u/v is u/sqrt(u*v), which takes no inversion. If there is none, the point fails the equation. */
    mf_x_squared(fraction, &xy[1]);
    fe_mul(x, &fraction[0], &fraction[1]);
    fe_inverse_sqrt(x, x);
    fe_mul(x, x, &fraction[0]);
    fe_negate_if(x, x, fe_is_odd(x) ^ x_is_odd);
    if (fe_is_odd(x) != x_is_odd) /* x = 0 has no odd form */
        return mf_refuse(out, NAME_POINT_BYTES);
    if (mf_point_from_coordinates_vartime(&p, xy, 1) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    mf_point_encode(out, &p);
    return 0;
}
