import random

from mumford.compiler.algebra.chains import addition_chain


def exponent_of(chain):
    slots = {0: 1}
    for source, squarings, factor, result in chain.steps:
        slots[result] = (slots[source] << squarings) + (0 if factor is None else slots[factor])
    return slots[result]


def test_a_chain_reaches_its_exponent():
    rng = random.Random(1)
    runs = [int("".join(rng.choice("01") * rng.randrange(1, 70) for _ in range(9)) + "1", 2) for _ in range(20)]
    for exponent in [*range(1, 300), *runs, *(rng.getrandbits(bits) | 1 for bits in range(9, 4097, 340))]:
        assert exponent_of(addition_chain(exponent)) == exponent


def test_chains_are_close_to_the_best_known():
    """The inversion modulo 2^255 - 19, and the inverse squares for P-256, P-384 and secp256k1."""
    assert addition_chain(2**255 - 21).operations <= 266  # one above the best known
    assert addition_chain(2**256 - 2**224 + 2**192 + 2**96 - 4).operations <= 266
    assert addition_chain(2**384 - 2**128 - 2**96 + 2**32 - 4).operations <= 396
    assert addition_chain(2**256 - 2**32 - 980).operations <= 269


def test_runs_of_ones_take_few_products():
    def products(exponent):
        return sum(step.factor is not None for step in addition_chain(exponent).steps)

    assert products(2**252 - 3) == 11
    assert products(2**4096 - 3) <= 17
    assert products(2**251 + 17 * 2**192 - 1) <= 21  # whose long run is not the leading one
