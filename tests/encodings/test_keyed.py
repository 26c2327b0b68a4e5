"""What the encodings of the key `encoding` have in common."""

import re

import pytest

import mumford
from mumford.native import Driver, Toolchain
from tests.features.harness import QUICKLY, Built, curve_file
from tests.needs import tool

CUBIC = "y^2 = x^3 + 3"
OWN = {
    "point_to_zcash": "curve y^2 = x^3 + b\ncoordinates zcash(X, Y, Z) { x = X/Z; y = Y/Z }\n"
    "formula neg(P: zcash(X, Y, Z)) -> (R: zcash(X, W, Z)) computes R = -P { W = -Y }",
    "ZCASH_BYTES": "formula ZCASH_BYTES(a) -> (r) { r = a^2 }",
}


@pytest.mark.parametrize("name", OWN)
def test_a_users_own_name_wins(name, tmp_path):
    (tmp_path / "own.law").write_text(OWN[name])
    built = Built(curve_file(31, CUBIC, 'encoding = "zcash"'), tmp_path / "own.law", target="c", **QUICKLY)
    assert name in built.manifest["functions"]
    assert "ZCASH_BYTES" not in built.manifest["macros"]


def test_only_says_which_key_is_missing(tmp_path):
    with pytest.raises(mumford.MumfordError, match='needs `encoding = "zcash"` in the curve file'):
        mumford.build(curve_file(31, CUBIC), tmp_path, only="point_from_zcash")


@pytest.mark.slow
@pytest.mark.parametrize(("key", "equation"), [("zcash", CUBIC), ("rfc8032", "x^2 + y^2 = 1 - x^2*y^2")])
def test_encoding_runs_as_many_instructions_for_either_sign(key, equation, tmp_path):
    function, log = f"point_to_{key}", tmp_path / "callgrind.out"
    built = Built(curve_file(2**61 - 1, equation, f'encoding = "{key}"'), only=(function,), **QUICKLY)
    counter = (tool("valgrind"), "--tool=callgrind", f"--toggle-collect=toy_{function}", f"--callgrind-out-file={log}")
    library, counts = Driver(built.directory, Toolchain(runner=counter)), set()
    first, second = built.group.samples(2)
    for point in (first, built.group.neg(first), second):
        assert library.call(function, built.group.encode(point))[0] == 0
        counts.add(int(re.search(r"^summary: (\d+)", log.read_text(), re.MULTILINE)[1]))
    assert len(counts) == 1 and counts != {0}
