"""Command-line parsing in which no option is abbreviated, and no repeated option replaces its earlier value."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from typing import Any, override

from django.core.management import BaseCommand, CommandParser, ManagementUtility


class StoreOnceAction(Action):
    """Argparse's `store`, except that a second, different value is an error."""

    was_given = False

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: str | None = None
    ) -> None:
        if self.was_given and values != getattr(namespace, self.dest):
            raise ArgumentError(self, "takes one value, and was given more than once")
        self.was_given = True
        setattr(namespace, self.dest, values)


def _register_store_once(parser: ArgumentParser) -> None:
    for action_name in (None, "store"):
        parser.register("action", action_name, StoreOnceAction)


class StrictSubparser(CommandParser):
    """The `parser_class` for `add_subparsers`, since a subparser inherits no setting from its parent."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_abbrev=False, **kwargs)
        _register_store_once(self)


class StrictCommand(BaseCommand):
    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        """Django takes no parser class, and this is its first hook that receives the new parser."""
        _register_store_once(parser)
        super().add_base_argument(parser, *args, **kwargs)


class StrictManagementUtility(ManagementUtility):
    @override
    def fetch_command(self, subcommand: str) -> BaseCommand:
        """Mix `StrictCommand` into the command's class, so that Django's own commands are strict too."""
        command_class = type(super().fetch_command(subcommand))
        strict_class: type[BaseCommand] = type(command_class.__name__, (StrictCommand, command_class), {})
        return strict_class()
