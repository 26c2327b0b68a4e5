// An element of the prime field.
type fe struct {
	v [MF_WORDS]uint64
}
