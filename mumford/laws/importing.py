"""`mumford import-efd`: formula files from the Explicit-Formulas Database."""

from dataclasses import dataclass
from pathlib import Path

from mumford.compiler.laws.library import load_text
from mumford.dsl.diagnostics import MumfordError
from mumford.dsl.efd import database_files, translate
from mumford.laws.paths import PathLike


@dataclass(frozen=True)
class Imported:
    written: tuple[Path, ...]
    errors: tuple[MumfordError, ...]  # one for each formula that was left out


def import_efd(path: PathLike, out: PathLike) -> Imported:
    """Write `out`/MODEL/SYSTEM/NAME.law for a formula of the database, or for each one in a folder of it."""
    written: dict[Path, Path] = {}
    errors = []
    for file in database_files(Path(path)):
        try:
            translation = translate(file)
            (formula,) = load_text(translation.text(), f"{file}, as translated").formulas
            place = Path(out, translation.path)
            if place in written:
                raise MumfordError(f"{file} and {written[place]} would both become {place}")
        except MumfordError as error:
            errors.append(error)
            continue
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(translation.text(str(formula.cost)), encoding="utf-8", newline="\n")
        except OSError as error:
            raise MumfordError(f"cannot write {place}: {error.strerror}") from None
        written[place] = file
    return Imported(tuple(written), tuple(errors))
