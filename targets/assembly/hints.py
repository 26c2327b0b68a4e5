"""What the compiler tells the prover. The prover trusts none of it."""

from typing import Any

from mumford.compiler.pipeline import Compiled
from mumford.compiler.registers.model import Placed


class Hints:
    def __init__(self, compiled: Compiled) -> None:
        self.compiled = compiled

    def remark(self, item: Placed) -> str:
        """The comment after an instruction."""
        return ""

    def manifest(self) -> dict[str, Any]:
        return {}
