// Many inversions for the price of one and three products each (Montgomery's trick). A zero is inverted to 0 and does
// not disturb the others. r must not overlap a.
func fe_inv_many(r, a []fe) {
	var factor fe
	product := fe_one
	for i := range a {
		zero := fe_is_zero(&a[i])
		fe_select(&r[i], &product, &fe_zero, zero)
		fe_select(&factor, &a[i], &fe_one, zero)
		fe_mul(&product, &product, &factor)
	}
	fe_inv(&product, &product)
	for i := len(a) - 1; i >= 0; i-- {
		fe_mul(&r[i], &r[i], &product)
		fe_select(&factor, &a[i], &fe_one, fe_is_zero(&a[i]))
		fe_mul(&product, &product, &factor)
	}
}
