import operator
import shutil

import pytest

import mumford
from mumford.compiler.algebra.field import PrimeField
from mumford.compiler.groups.cantor import Curve
from tests.package import sample


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    directory = tmp_path_factory.mktemp("load")
    (directory / "toy.toml").write_text('name = "toy"\np = 1009\nequation = "y^2 = x^5 + 3*x^3 + 7*x + 25"\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CC", "cc -O0")
        return mumford.load(directory / "toy.toml", cache=directory, target="c", only="point_add,point_neg,point_mul")


def test_points_follow_the_group_law_for_any_integer(toy):
    law = Curve(PrimeField(1009), (25, 7, 0, 3, 0, 1))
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


@pytest.mark.slow
def test_points_mix_only_on_one_curve(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "cc -O0")

    def point(name, p, a):
        (tmp_path / "c.toml").write_text(f'name = "{name}"\np = {p}\nequation = "y^2 = x^3 + {a}*x + 4"\n')
        return mumford.load(tmp_path / "c.toml", cache=tmp_path, target="c", only="point_add,point_neg").point(0, 2)

    one, renamed = point("one", 1009, 3), point("renamed", 1009, 3)
    assert len({one, renamed}) == 1
    assert one + renamed == renamed + renamed
    for other in (point("one", 1009, 5), point("one", 1013, 3)):
        assert bytes(one) == bytes(other)
        assert one != other
        assert one.library.identity != other.library.identity
        for operation in (operator.add, operator.sub):
            with pytest.raises(ValueError, match="different curves"):
                operation(one, other)


def test_a_single_header_loads_as_its_c(tmp_path):
    library = mumford.load(sample.LAW, cache=tmp_path, prime=101, only="det", single_header=True)
    assert (library.det(1, 2, 3, 4), library.manifest["variants"]) == (99, ["c"])


@pytest.mark.parametrize("cache", ["file", "file/below"])
def test_a_cache_that_is_no_folder_is_named(tmp_path, cache):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(mumford.MumfordError, match=f"cannot use the cache .*{cache}"):
        mumford.load(sample.LAW, cache=tmp_path / cache, prime=101, only="det")
    assert (tmp_path / "file").read_text() == "mine"
