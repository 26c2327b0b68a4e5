"""The `mumford` command: exit status 0 on success, 1 for a wrong input, 2 for a wrong command line."""

import gc
import importlib
import pkgutil
from typing import Any

import click

from mumford import commands
from mumford.dsl.diagnostics import MumfordError
from mumford.version import VERSION


class Commands(click.Group):
    """Offers the `command` of each public module in `mumford.commands`, loading only the one that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MumfordError as error:
            click.echo(error, err=True)
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="mumford")
def main() -> None:
    """Compile the group laws of elliptic and hyperelliptic curves to C and assembly."""
    gc.set_threshold(100_000)  # a compiler makes millions of small objects and few cycles
