import shutil

import pytest

import mumford
from mumford.compiler.reference.cantor import Curve
from tests.folder import sample


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    directory = tmp_path_factory.mktemp("load")
    (directory / "toy.toml").write_text('name = "toy"\np = 1009\nequation = "y^2 = x^5 + 3*x^3 + 7*x + 25"\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CC", "cc -O0")
        return mumford.load(directory / "toy.toml", cache=directory, target="c", only="point_add,point_neg,point_mul")


def test_points_follow_the_group_law_for_any_integer(toy):
    law = Curve(1009, (25, 7, 0, 3, 0, 1))
    point, divisor = toy.point(1, 6) + toy.point(0, -5), law.add(law.point(1, 6), law.point(0, 1004))
    for k in (0, 1, -7, 2**24 - 1, 2**24, 3**90):
        multiple = law.mul(k, divisor)
        assert k * point == point * k == toy.point(list(multiple.u), list(multiple.v))
    assert point - point == toy.identity != point
    assert toy.decode(bytes(point)) == point == eval(repr(point), {"toy": toy})


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda toy: toy.point(1, 7), ValueError, "not a point of toy"),
        (lambda toy: toy.point([1, 2, 3], [1, 2, 3]), ValueError, "up to 2 each"),
        (lambda toy: toy.decode(b"short"), ValueError, "needs 9 bytes"),
        (lambda toy: toy.generator, ValueError, "without point_mul_base"),
        (lambda toy: toy.point_add(b""), TypeError, "takes 2 arguments"),
        (lambda toy: toy.identity * 0.5, TypeError, "integer"),
        (lambda toy: toy.no_such_function, AttributeError, "no_such_function"),
    ],
)
def test_misuse_is_an_exception_and_never_reaches_c(toy, attempt, error, message):
    with pytest.raises(error, match=message):
        attempt(toy)


def test_the_cache_serves_until_a_source_changes(tmp_path, monkeypatch):
    law = shutil.copy(sample.LAW, tmp_path / "sample.law")

    def load():
        return mumford.load(law, cache=tmp_path / "cache", prime=101, only="det")

    assert load().det(1, 2, 3, -4) == 91
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert load().det(1, 2, 3, 4) == 99
    law.write_text(law.read_text().replace("a*d - b*c", "a*d + b*c"))
    assert load().det(1, 2, 3, 4) == 10
