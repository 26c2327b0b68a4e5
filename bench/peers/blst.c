/* blst's multiplications from an affine point to an affine point, as ours are. Both use its endomorphisms, and take
 * constant time. The points are in its own Montgomery form, and the scalar is below the order. */
#include <stddef.h>

#include "blst.h"

void peer_g1_mul(blst_p1_affine *out, const byte *scalar, const blst_p1_affine *point)
{
    blst_p1 p;
    blst_p1_from_affine(&p, point);
    blst_p1_mult(&p, &p, scalar, 255);
    blst_p1_to_affine(out, &p);
}

void peer_g2_mul(blst_p2_affine *out, const byte *scalar, const blst_p2_affine *point)
{
    blst_p2 p;
    blst_p2_from_affine(&p, point);
    blst_p2_mult(&p, &p, scalar, 255);
    blst_p2_to_affine(out, &p);
}

/* The sum of n products on one thread. A null second pointer tells it that the inputs lie end to end. */
void peer_g1_sum(blst_p1_affine *out, const byte *scalars, const blst_p1_affine *points, size_t n, limb_t *scratch)
{
    const blst_p1_affine *const all_points[2] = {points, NULL};
    const byte *const all_scalars[2] = {scalars, NULL};
    blst_p1 sum;
    blst_p1s_mult_pippenger(&sum, all_points, n, all_scalars, 255, scratch);
    blst_p1_to_affine(out, &sum);
}
