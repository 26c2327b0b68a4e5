/// Many inversions for the price of one and three products each (Montgomery's trick). A zero is inverted to 0 and does
/// not disturb the others.
const fn fe_inv_many<const N: usize>(a: &[fe; N]) -> [fe; N] {
    let mut r = [fe_zero; N];
    let mut product = fe_one;
    let mut i = 0;
    while i < N {
        let zero = fe_is_zero(&a[i]);
        r[i] = fe_select(&product, &fe_zero, zero);
        product = fe_mul(&product, &fe_select(&a[i], &fe_one, zero));
        i += 1;
    }
    let mut inverse = fe_inv(&product);
    while i > 0 {
        i -= 1;
        r[i] = fe_mul(&r[i], &inverse);
        inverse = fe_mul(&inverse, &fe_select(&a[i], &fe_one, fe_is_zero(&a[i])));
    }
    r
}
