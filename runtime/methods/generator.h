static void point_generator(uint8_t *out)
{
    mf_point generator;
    mf_point_set_generator(&generator);
    mf_point_encode(out, &generator);
}

/* out = scalar*generator by any method, for a library without a comb. */
static int mf_multiply_generator(mf_method method, mf_method fallback, uint8_t *out, const uint8_t *scalar)
{
    uint8_t point[NAME_POINT_BYTES];
    point_generator(point);
    return mf_multiply_bytes(method, fallback, out, scalar, point);
}
