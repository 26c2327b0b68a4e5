"""runtime/contract.h is enough for every method, and true of every library."""

import re
import subprocess
from pathlib import Path

import pytest

from mumford.compiler.features.curve import common_parts, features_of
from mumford.compiler.features.parts import Macro, Routine, Runtime, Struct, Table
from mumford.compiler.features.strategy import Strategy
from mumford.compiler.groups.definition import load_curve
from mumford.compiler.language.loader import load
from mumford.compiler.options import Options
from tests.features.harness import QUICKLY, STRICT, Built, curve_file, scratch
from tests.needs import ROOT, tool

RUNTIME = ROOT / "runtime"
CONTRACT = (RUNTIME / "contract.h").read_text()
CODE = re.sub(r"/\*.*?\*/", "", CONTRACT, flags=re.DOTALL)
SIZE = re.compile(r"^#define (\w+) \d+", re.MULTILINE)
PROTOTYPES = {match[1]: match[0] for match in re.finditer(r"^\w[\w *]*?(\w+)\(.*\);", CODE, re.MULTILINE)}

MODEL_FREE = ("methods", "scalar", "encodings", "sums")


def strategy_of(source, formulas=(), **options):
    options = Options(methods=("all",), schedule="plain", **options)
    return Strategy(load_curve(source), options, load([]), formulas=[load([]).formula(name) for name in formulas])


def c_name(macro):
    return f"NAME_{macro.name}" if macro.public else macro.name


def is_model_free(part):
    return isinstance(part, Runtime) and Path(part.path).parent.name in MODEL_FREE


def declaration(part):
    """A feature's own part, as far as the compiler has to know it."""
    match part:
        case Runtime() if is_model_free(part):
            return (RUNTIME / part.path).read_text().replace("SYSTEM", part.system or "SYSTEM")
        case Macro() if c_name(part) not in SIZE.findall(CODE):
            return f"#define {c_name(part)} {part.value}"
        case Table():
            return f"extern const {part.type} {part.name}[];"
        case Routine() if part.name not in PROTOTYPES:
            return f"void {part.name}();"
        case Struct():
            return f"typedef struct {{ fe members; }} NAME_{part.name};"
    return ""


def against_the_contract(strategy, features):
    """The C of some features. Of the model and the roles it has only the contract, with this curve's sizes."""
    common = list(common_parts(strategy.setting))
    own = [part for feature in features for part in feature.parts()]
    common_to_methods = [*strategy.every_method["complete"].support(), *filter(is_model_free, common)]
    if strategy.setting.options.is_small:
        common.append(Macro("MF_SMALL", 1))
        common_to_methods[:0] = strategy.every_method["compact"].support()
    sizes = {c_name(part): part.value for part in (*common, *own) if isinstance(part, Macro)}
    contract = SIZE.sub(lambda line: f"#define {line[1]} {sizes[line[1]]}" if line[1] in sizes else line[0], CONTRACT)
    return "\n".join([contract, *dict.fromkeys(map(declaration, [*common_to_methods, *own]))])


def complaints(text, *flags):
    """What the compiler says against this C."""
    command = [tool("gcc"), *STRICT, "-Wundef", "-Wno-unused-function", "-I", RUNTIME, *flags, "-x", "c", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False).stderr


def without_order():
    return curve_file(1021, "y^2 = x^3 + x + 3", "generator = {x = -1, y = 1}")


@pytest.mark.slow
def test_each_feature_compiles_against_the_contract_alone():
    strategies = [
        strategy_of("secp256k1", formulas=["jacobian_madd"]),
        strategy_of("x25519", table_size=0),
        strategy_of("ed25519", table_size=1024),
        strategy_of("jac1271", table_size=1024),
        strategy_of("g3_p20_5", table_size=1024),
        strategy_of(without_order()),
        strategy_of("p256", optimize="size"),
        strategy_of("g2_p24_3", optimize="size"),
        strategy_of(curve_file(1021, "y^2 = x^3 + x + 3", 'encoding = "zcash"')),
    ]
    compiled = set()
    for strategy in strategies:
        compiled.update(part.path for part in common_parts(strategy.setting) if is_model_free(part))
        for feature in features_of(strategy):
            if feature.obstacle() is None:
                assert complaints(against_the_contract(strategy, [feature]), "-fsyntax-only") == "", feature
                compiled.update(part.path for part in feature.parts() if is_model_free(part))
    assert compiled == {f"{name}/{path.name}" for name in MODEL_FREE for path in (RUNTIME / name).glob("*.h")}


@pytest.mark.parametrize("use", ["p->degree", "MF_GENUS", "mf_divisor_is_valid_vartime(p)"])
def test_a_method_that_looks_into_the_model_is_caught(use):
    text = against_the_contract(strategy_of(without_order()), [])
    assert "error" in complaints(f"{text}\nint peek(const mf_point *p) {{ return p && {use}; }}", "-fsyntax-only")


@pytest.mark.slow
def test_libraries_define_all_that_the_contract_declares():
    """A declaration that follows a definition has to agree with it."""
    folders = (("x25519", {"table_size": 0}), ("glv128c", {}), ("duquesne1", {}), ("secp256k1", {}), ("ed25519", {}))
    folders += ((curve_file(43, "y^2 = x^3 + i", 'extension = "i^2 + 1"'), {}),)
    law = scratch() / "copy.law"
    law.write_text(
        "curve y^2 = x^3 + a*x + b\n"
        "formula copy(P: Affine(x, y)) -> (R: Affine(u, v)) computes R = P { u = x; v = y }\n"
    )
    seen = set()
    for name, options in folders:
        built = Built(name, *[law] * (name == "secp256k1"), methods=("all",), **QUICKLY, **options)
        for source in built.directory.glob("*.c"):
            command = [tool("gcc"), "-E", "-dD", source]
            words = set(re.findall(r"\w+", subprocess.run(command, capture_output=True, text=True, check=True).stdout))
            if "mf_point" in words:
                again = [prototype for routine, prototype in PROTOTYPES.items() if routine in words]
                assert complaints("\n".join([f'#include "{source}"', *again]), "-fsyntax-only") == ""
                seen |= words
    assert set(PROTOTYPES) - seen == set()
