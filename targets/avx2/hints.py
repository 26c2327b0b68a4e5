"""What the compiler tells the prover about a vector kernel. The prover trusts none of it."""

from typing import Any

from mumford.compiler.registers.model import Placed
from mumford.compiler.vector.pipeline import Vectorised


class VectorHints:
    def __init__(self, vectorised: Vectorised) -> None:
        self.vectorised = vectorised

    def remark(self, item: Placed) -> str:
        """The comment after an instruction."""
        return ""

    def manifest(self) -> dict[str, Any]:
        return {}
