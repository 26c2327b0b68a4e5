/* The sum of two products, whose room is on the stack. */

static void mf_sum_of_two_vartime(mf_point *r, const uint64_t *k, const mf_point *p)
{
    fe elements[2 * MF_FEW_ELEMENTS];
    uint64_t parts[2 * MF_PARTS * MF_SCALAR_WORDS];
    int8_t digits[2 * MF_PARTS * MF_DIGITS];
    const mf_few_room room = {elements, parts, digits};
    mf_sum_of_few_vartime(r, k, p, 2, &room);
}

static int point_mul2_vartime(uint8_t *out, const uint8_t *a, const uint8_t *p, const uint8_t *b, const uint8_t *q)
{
    uint64_t k[2 * MF_SCALAR_WORDS];
    mf_point points[2], r;
    if (mf_point_decode_vartime(&points[0], p) != 0 || mf_point_decode_vartime(&points[1], q) != 0)
        return mf_refuse(out, NAME_POINT_BYTES);
    scalar_from_bytes(k, a);
    scalar_from_bytes(k + MF_SCALAR_WORDS, b);
    mf_sum_of_two_vartime(&r, k, points);
    mf_point_encode(out, &r);
    return 0;
}
