"""Points and kernels as Python objects. The first run compiles, and later ones load the cached library."""

import mumford

curve = mumford.load("secp256k1", only="point_add,point_neg,point_mul,point_mul_base,jacobian_dbl_a0")

G = curve.generator
print(3 * G - G == G + G)

X, Y, Z = curve.jacobian_dbl_a0((*G.coordinates, 1))
print(curve.point(X * pow(Z, -2, curve.p), Y * pow(Z, -3, curve.p)) == 2 * G)
