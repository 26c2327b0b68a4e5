/* out = the bytes of an element in the opposite order. Over an extension, the highest coefficient then comes first. */
static MF_GAINS_FROM_VECTORS void mf_reverse_bytes(uint8_t *out, const uint8_t *in)
{
    for (size_t i = 0; i < NAME_FE_BYTES; i++)
        out[i] = in[NAME_FE_BYTES - 1 - i];
}
