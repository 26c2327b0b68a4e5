"""The one way in which a proof ends badly."""


class Unproved(Exception):
    """A claim that could not be proved, and the line of assembly that it is about, where there is one."""

    def __init__(self, claim: str, line: int | None = None) -> None:
        super().__init__(claim, line)
        self.claim = claim
        self.line = line
