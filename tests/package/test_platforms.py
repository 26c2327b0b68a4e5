"""One folder on other machines: run under qemu, or only built and inspected. windows.py has Windows."""

import json
import re

import pytest

from mumford.native import Driver, Toolchain
from tests.needs import tool
from tests.package import sample
from tests.package.field_oracle import assert_field_agrees
from tests.package.sample import STRICT, run

X86_64 = ("avx512", "avx2", "x86_64", "x86_64_base")


@pytest.mark.parametrize(
    ("triple", "qemu", "variant"),
    [
        ("aarch64-linux-gnu", "aarch64", "aarch64"),
        ("arm-linux-gnueabihf", "arm", "c32"),
        ("s390x-linux-gnu", "s390x", "c"),  # big-endian
    ],
)
@pytest.mark.slow
def test_linux_elsewhere(folder, triple, qemu, variant):
    library = Driver(folder, Toolchain(tool(f"{triple}-gcc"), (*STRICT, "-static"), [tool(f"qemu-{qemu}")]))
    assert library.variant == variant
    assert_field_agrees(library, 2)
    sample.assert_formulas_agree(library)


@pytest.fixture
def kernels(request, variant):
    """The variant's assembly file."""
    fixture = request.getfixturevalue
    return (fixture("ladders")[variant] if variant.startswith("avx") else fixture("folder")) / f"f_{variant}.S"


def assembled(kernels, tmp_path, triple, *flags):
    run("clang", f"--target={triple}", *flags, "-Werror", "-c", kernels, "-o", tmp_path / "kernels.o")
    return tmp_path / "kernels.o"


def kernel_count(kernels):
    manifest = json.loads(kernels.with_name("f_manifest.json").read_text())
    return next(len(target["kernels"]) for target in manifest["targets"].values() if kernels.name in target["files"])


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "arch"), [*((variant, "x86_64") for variant in X86_64), ("aarch64", "arm64")])
def test_mach_o_has_private_underscored_symbols_and_unwind_data(kernels, tmp_path, variant, arch):
    path = assembled(kernels, tmp_path, f"{arch}-apple-macos11")
    symbols = re.findall(rf"\(__TEXT,__text\) private external _f_mf_{variant}_\w+", run("llvm-nm", "-m", path))
    assert len(symbols) == kernel_count(kernels)
    assert run("llvm-dwarfdump", "--eh-frame", path).count(" FDE ") == len(symbols)
    assert "__DATA" not in run("llvm-objdump", "--macho", "--private-headers", path)


@pytest.mark.parametrize("variant", X86_64)
def test_windows_has_unwind_data(kernels, tmp_path, variant):
    path = assembled(kernels, tmp_path, "x86_64-w64-windows-gnu")
    assert run("llvm-readobj", "--unwind", path).count("RuntimeFunction {") == kernel_count(kernels)


@pytest.mark.parametrize(
    ("variant", "triple", "flag", "note", "landing"),
    [
        *((variant, "x86_64-linux-gnu", "-fcf-protection", "IBT, SHSTK", "endbr64") for variant in X86_64),
        ("aarch64", "aarch64-linux-gnu", "-mbranch-protection=standard", "BTI", r"bti\s+c|hint\s+#34"),
    ],
)
def test_elf_assembly_passes_a_maintainers_review(kernels, tmp_path, variant, triple, flag, note, landing):
    path = assembled(kernels, tmp_path, triple, flag)
    count = kernel_count(kernels)
    assert len(re.findall(r" [1-9]\d* FUNC +GLOBAL HIDDEN", run("readelf", "-sW", path))) == count
    assert run("readelf", "--debug-dump=frames", path).count(" FDE ") == count
    assert note in run("readelf", "-n", path)
    sections = run("readelf", "-SW", path)
    assert ".note.GNU-stack" in sections
    assert not re.search(r" (?!0{6})[0-9a-f]{6} 00 +WA", sections), "writable data"
    assert not re.search(r"R_X86_64_(32|64)|R_AARCH64_(ABS|MOVW)", run("readelf", "-rW", path)), "an absolute address"

    code = run("llvm-objdump", "-d", "--no-show-raw-insn", path)
    assert len(re.findall(rf">:\n.*(?:{landing})", code)) == count
    assert not re.search(r"-\w+\(%rsp\)|\[sp, #-\w+\](?!!)", code), "the red zone"
    assert not re.search(r"\b[xw]18\b", code)
    assert bool(re.search("mulx|adcx|adox", code)) == (variant == "x86_64")


def test_a_file_for_another_architecture_still_asks_for_no_executable_stack(folder, tmp_path):
    path = assembled(folder / "f_x86_64.S", tmp_path, "aarch64-linux-gnu", "-mbranch-protection=standard")
    assert ".note.GNU-stack" in run("readelf", "-SW", path)
    assert "BTI" in run("readelf", "-n", path)
