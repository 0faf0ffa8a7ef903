"""The `fieldwalk` program."""

import importlib
import pkgutil

import click

from . import commands


class _LazyCommands(click.Group):
    """Imports a command only to run it, so that `lod` never waits for what `play` needs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                return importlib.import_module(f"{commands.__name__}.{module.name}").command
        return None


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fieldwalk")
def main() -> None:
    """Bake, check, export and play levels authored in Blender."""
