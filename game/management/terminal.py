"""Helpers for commands that play many episodes: options from a struct, progress, and error translation."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError
from rich.console import Console, RenderableType
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from game.engines.cards.bank.files import BankError
from game.engines.core.constants import ConstantError
from game.research.llm.failures import ModelCallError
from game.research.runner.functions import BotError
from game.research.runner.model_options import get_description
from game.research.runner.run_directory import RunError

MIN_WIDTH = 110
MAX_TABLE_WIDTH = 1000


def add_options(
    parser: ArgumentParser,
    struct_type: type[msgspec.Struct],
    short: Mapping[str, str] = {},
    repeatable: Collection[str] = (),
) -> None:
    for field in msgspec.structs.fields(struct_type):
        names = [f"-{short[field.name]}"] if field.name in short else []
        names.append(f"--{field.name.replace('_', '-')}")
        description = get_description(struct_type, field.name)
        if field.default is False:
            parser.add_argument(*names, default=SUPPRESS, action="store_true", help=f"{description}.")
        else:
            default_text = "" if field.required or field.default is None else f". Default: {field.default}"
            action = "append" if field.name in repeatable else "store"
            parser.add_argument(
                *names, default=SUPPRESS, action=action, metavar="X", help=f"{description}{default_text}."
            )


def get_provided_options(options: Mapping[str, Any], struct_type: type[msgspec.Struct]) -> dict[str, Any]:
    return {name: options[name] for name in struct_type.__struct_fields__ if name in options}


@contextmanager
def show_progress_bar() -> Iterator[Callable[[int, int], object]]:
    """Yield a function that takes the episodes done and their total."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Playing")
        yield lambda done, total: progress.update(bar, completed=done, total=total)


@contextmanager
def translate_errors(out: Path | None = None) -> Iterator[None]:
    try:
        yield
    except (RunError, BankError, ConstantError, BotError, ModelCallError) as error:
        raise CommandError(error) from None
    except OSError as error:
        raise CommandError(f"Cannot write to {error.filename or out}: {error.strerror}.") from None


def print_renderables(command: BaseCommand, renderables: Iterable[RenderableType]) -> None:
    """Print `renderables`. Unless the output is a terminal, a table is as wide as it needs, so that no cell wraps."""
    console = Console(file=command.stdout._out)
    text_width = max(console.width, MIN_WIDTH)
    for renderable in renderables:
        console.width = MAX_TABLE_WIDTH if isinstance(renderable, Table) and not console.is_terminal else text_width
        console.print(renderable)
