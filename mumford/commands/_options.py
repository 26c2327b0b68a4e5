"""Flags for the fields of `Options`. A command names those that it takes, and gets each under the field's name:

@click.command()
@shared("prime", "set", "target")
def command(**options: Any) -> None: ...
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import click

from mumford import targets
from mumford.compiler.options import OPTIONS, Assignments, Names, Option, Options, Texts
from mumford.targets.package.bindings import LANGUAGES

Command = TypeVar("Command", bound=Callable[..., Any])

# These are known only in targets/, which the compiler and its options do not import.
CHOICES: dict[str, Sequence[str]] = {"target": (*targets.NAMES, *targets.PURE), "bindings": tuple(LANGUAGES)}


def _names(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("give at least one name")
    return names


def _names_among(
    choices: Sequence[str], context: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> tuple[str, ...]:
    choice = click.Choice(choices)
    return tuple(choice.convert(name, parameter, context) for name in _names(context, parameter, values))


def _assignments(context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    assigned: dict[str, str] = {}
    for assignment in values:
        name, _, value = (part.strip() for part in assignment.partition("="))
        if not name or not value:
            raise click.BadParameter(f"{assignment!r} is not NAME=VALUE")
        if assigned.setdefault(name, value) != value:
            raise click.BadParameter(f"{name} is given two values")
    return assigned


def _flag(option: Option) -> Callable[[Command], Command]:
    """How a flag is parsed follows from its option's type."""
    about, choices = option.about, option.choices or CHOICES.get(option.name, ())
    settings: dict[str, Any] = {"help": about.help, "metavar": about.metavar, "show_default": True}
    if option.type is bool:
        settings.update(is_flag=True)
    elif option.type == Assignments:
        settings.update(multiple=True, callback=_assignments)
    elif option.type == Texts:
        settings.update(multiple=True)
    elif option.type == Names and choices:
        settings.update(multiple=True, callback=partial(_names_among, choices), metavar=f"[{'|'.join(choices)}]")
    elif option.type == Names:
        settings.update(multiple=True, callback=_names)
    elif choices:
        settings.update(type=click.Choice(choices), default=getattr(Options, option.name))
    elif about.least is not None:
        settings.update(type=click.IntRange(min=about.least))
    return click.option(option.flag, **settings)


def _sources(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    if not values and not isinstance(context.params.get("prime"), str):  # click reads given options before arguments
        raise click.MissingParameter("Name a curve or a formula file, or give --prime for a field alone.")
    return values


source_arguments = click.argument("sources", metavar="[SOURCE]...", nargs=-1, callback=_sources)


def shared(*names: str) -> Callable[[Command], Command]:
    """Adds these options to a command, or all of them if none is named."""

    def decorate(command: Command) -> Command:
        for name in reversed(names or tuple(OPTIONS)):
            command = _flag(OPTIONS[name])(command)
        return command

    return decorate
