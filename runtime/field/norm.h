/* What an extension hands down to the prime field, through the norm: inversion, Legendre symbols and some roots. */

/* norm = a*cofactor, where the cofactor is the product of all the other conjugates of a.
 * It goes down a chain of subfields, and multiplies by the conjugates over each, so degree 12 takes four of them. */
static void fe_norm(fe_prime *norm, fe *cofactor, const fe *a)
{
    fe partial = *a; /* the norm to the subfield that has been reached */
    *cofactor = fe_one;
    for (const uint8_t *degree = mf_subfields; degree[0] > 1; degree++) {
        fe conjugate = partial;
        for (int power = degree[1]; power < degree[0]; power += degree[1]) {
            for (int i = 0; i < degree[1]; i++)
                fe_frobenius(&conjugate, &conjugate);
            fe_mul(cofactor, cofactor, &conjugate);
        }
        fe_mul(&partial, a, cofactor);
    }
    fe_coefficient(norm, &partial, 0);
}

static inline void fe_times_prime(fe *r, const fe *a, const fe_prime *factor)
{
    fe embedded;
    fe_from_prime(&embedded, factor);
    fe_scale(r, a, &embedded);
}

/* r = 1/a, or 0 if a is 0. */
static void fe_inv(fe *r, const fe *a)
{
    fe cofactor;
    fe_prime norm;
    fe_norm(&norm, &cofactor, a);
    fe_prime_inv(&norm, &norm);
    fe_times_prime(r, &cofactor, &norm);
}

static void fe_inv_vartime(fe *r, const fe *a)
{
    fe cofactor;
    fe_prime norm;
    fe_norm(&norm, &cofactor, a);
    fe_prime_inv_vartime(&norm, &norm);
    fe_times_prime(r, &cofactor, &norm);
}

/* An element is a square exactly if its norm is one in the prime field. */
static int fe_legendre(const fe *a)
{
    fe cofactor;
    fe_prime norm;
    fe_norm(&norm, &cofactor, a);
    return fe_prime_legendre(&norm);
}

static int fe_legendre_vartime(const fe *a)
{
    fe cofactor;
    fe_prime norm;
    fe_norm(&norm, &cofactor, a);
    return fe_prime_legendre_vartime(&norm);
}

#if MF_DEGREE == 2
/* The even square root, from roots in the prime field.
 *
 * If s^2 is the norm of a, and x = a + s, then x^2 = a*t, where t is the trace of x. So x/sqrt(t) is a root.
 * Where t has no root in the prime field, x is first multiplied by mf_twist, whose square is a non-square there. */
static int fe_sqrt(fe *r, const fe *a)
{
    fe s, x, other;
    fe_prime t, twisted;
    fe_norm(&t, &s, a);
    fe_prime_sqrt(&t, &t);
    fe_from_prime(&s, &t);
    fe_add(&x, a, &s);
    fe_sub(&other, a, &s);
    fe_select(&x, &x, &other, fe_is_zero(&x)); /* -s serves as well, and t is 0 only if x is */

    fe_frobenius(&other, &x);
    fe_add(&other, &other, &x);
    fe_coefficient(&t, &other, 0);
    const uint64_t has_no_root = (uint64_t)fe_prime_legendre(&t) >> 63;
    fe_mul(&other, &x, &mf_twist);
    fe_select(&x, &x, &other, has_no_root);
    fe_prime_mul(&twisted, &t, &mf_twist_squared);
    fe_prime_select(&t, &t, &twisted, has_no_root);

    fe_prime_inverse_sqrt(&t, &t);
    fe_times_prime(&x, &x, &t);
    fe_negate_if(&x, &x, fe_is_odd(&x));
    return fe_accept_root(r, &x, a, 2);
}
#endif
