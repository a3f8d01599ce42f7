"""The `kgtax` command: its subcommands, and how errors become exit statuses."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

from kgtax import __version__
from kgtax.cli import annotate, augment, convert, evaluate, inspect, review, serve, train, validate
from kgtax.cli.display import Display
from kgtax.cli.inputs import with_option_groups
from kgtax.errors import KgtaxError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for module in (annotate, validate, convert, inspect, augment, review, train, evaluate, serve):
    app.command()(with_option_groups(getattr(module, module.__name__.rpartition(".")[2])))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"kgtax {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Put documents into a SKOS taxonomy."""


def main() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    display = Display()
    display.install()
    # Unwinding, unlike the default, removes partial files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="kgtax")
    except KgtaxError as error:
        display.stop_bars()
        logging.getLogger("kgtax").error("%s", error)
        sys.exit(error.exit_status)
    finally:
        display.stop_bars()
