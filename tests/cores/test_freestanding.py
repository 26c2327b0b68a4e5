"""A folder builds with no C library, and takes only memcpy and memset from outside."""

import re
from functools import cache

import pytest

from mumford.native.toolchain import sources
from tests.cores.bare import SUPPORT, needs
from tests.features.harness import QUICKLY, Built, scratch, slow
from tests.package.sample import STRICT, run

WASM = "wasm32-unknown-unknown"
RUN_WASM = """
const module = new WebAssembly.Module(require("fs").readFileSync("library.wasm"));
console.log(new WebAssembly.Instance(module, {}).exports[process.argv[1]]());
"""


@cache
def folder(curve):
    """With every variant, as by default."""
    return Built(curve, target=None, self_test=True, **QUICKLY).directory


@cache
def objects(curve, compiler, triple, *flags):
    work = scratch()
    command = (compiler, f"--target={triple}", "-ffreestanding", "-nostdlibinc", *STRICT, *flags)
    run(*command, "-c", *sources(folder(curve)), cwd=work)
    return sorted(work.glob("*.o"))


def wasm_self_test(curve, compiler, files):
    work = scratch()
    link = ("-nostdlib", "-Wl,--no-entry", f"-Wl,--export={curve}_self_test")
    run(compiler, f"--target={WASM}", "-ffreestanding", *link, SUPPORT, *files, "-o", "library.wasm", cwd=work)
    return int(run("node", "-e", RUN_WASM, f"{curve}_self_test", cwd=work))


@pytest.mark.parametrize("curve", ["g2_p24_3", slow("x25519")])
def test_only_freestanding_headers_are_included(curve):
    text = "".join(path.read_text() for path in folder(curve).iterdir())
    text = re.sub(r"(?s)#if defined\(\w+_SELF_TEST_MAIN\).*?#endif", "", text)  # that program prints its result
    assert set(re.findall(r"#\s*include\s*<(.*)>", text)) == {"stddef.h", "stdint.h"}


@pytest.mark.slow
@pytest.mark.parametrize("flags", [("-Os",), ("-O0", "-Dg2_p24_3_CHECK")])
@pytest.mark.parametrize("triple", [WASM, "riscv32-unknown-none-elf", "thumbv7em-none-eabi"])
def test_nothing_else_is_needed(triple, flags):
    assert needs(objects("g2_p24_3", "clang", triple, *flags)) == set()


@pytest.mark.slow
@pytest.mark.parametrize(("curve", "compiler"), [("g2_p24_3", "clang"), ("x25519", "clang-19")])
def test_the_self_test_runs_as_webassembly(curve, compiler):
    assert wasm_self_test(curve, compiler, objects(curve, compiler, WASM, "-Os")) == 0


@pytest.mark.slow
def test_a_wrong_answer_fails_as_webassembly():
    source = folder("g2_p24_3") / "g2_p24_3_self_test.c"
    damaged = scratch() / source.name
    damaged.write_text(source.read_text().replace("a[i] != b[i]", "a[i] != b[0]"))
    others = [path for path in objects("g2_p24_3", "clang", WASM, "-Os") if path.stem != source.stem]
    assert wasm_self_test("g2_p24_3", "clang", ["-I", source.parent, damaged, *others]) != 0
