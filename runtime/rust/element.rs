/// An element of the prime field.
#[derive(Clone, Copy)]
struct fe {
    v: [u64; MF_WORDS],
}
