"""Loading a bot author's function from its file, calling it for a move, and locating its errors."""

import hashlib
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from game.engines.core.replies import IllegalMoveError, quote_value
from game.research.runner.imports import hash_imported_modules
from game.research.runner.return_lines import format_last_return, watch_returns

type Decide = Callable[[dict[str, Any]], Any]

BOT_FILE_PATTERN = re.compile(r"(.+\.py)(?::(.*))?")
_bot_directories: set[Path] = set()
"""The directories from which this process has loaded a bot."""


class BotError(Exception):
    """A bot's function could not be loaded, raised an exception, or returned an illegal move."""


@dataclass(frozen=True)
class BotFile:
    """A function in a file. It holds the source, so that every worker runs one version even if the file is edited."""

    path: Path
    name: str
    source: bytes = field(repr=False)
    import_hashes: tuple[str, ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def from_specifier(cls, text: str) -> BotFile | None:
        """Load `FILE.py:NAME`, or `FILE.py` for its `decide`. Return None if the text names no file."""
        if not (specifier_match := BOT_FILE_PATTERN.fullmatch(text)):
            return None
        path = Path(specifier_match[1]).expanduser().absolute()
        try:
            file = cls(path, specifier_match[2] or "decide", path.read_bytes())
        except OSError as error:
            raise BotError(f"Cannot read {specifier_match[1]}: {error.strerror}.") from None
        return replace(file, import_hashes=hash_imported_modules(file.source, _load_and_list_modules(file)))

    @property
    def digest(self) -> str:
        """The hash of the file and of the modules that it imports."""
        return hashlib.sha256(b"\0".join([self.source, *map(str.encode, self.import_hashes)])).hexdigest()

    def __call__(self, observation: dict[str, Any]) -> Any:
        with redirect_stdout(sys.stderr):  # Standard output is for the command's results.
            return _load_function(self)(observation)


@cache
def _load_and_list_modules(file: BotFile) -> set[str]:
    """Return the names that loading `file` added to `sys.modules`."""
    previously_loaded = set(sys.modules)
    _load_function(file)
    return sys.modules.keys() - previously_loaded


@cache
def _load_function(file: BotFile) -> Decide:
    """Execute `file` as a module. As in a script, it can import the modules in its own directory."""
    module = ModuleType(f"bot_{file.digest[:16]}")
    module.__file__ = str(file.path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(file.path.parent))
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(file.source, file.path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise BotError(f"{file.path} cannot be loaded:\n{_format_traceback(error)}") from error
    _check_module_conflicts(file.path.parent)
    function: Decide | None = getattr(module, file.name, None)
    if not callable(function):
        raise BotError(f"{file.path} has no function named {file.name!r}.")
    if inspect.iscoroutinefunction(function):
        raise BotError(f"{file.name} in {file.path} must be a plain function. Write def, and not async def.")
    return function


def _check_module_conflicts(directory: Path) -> None:
    """Raise `BotError` if `directory` and another bot's directory both define an imported module name.

    `sys.modules` has one entry per name, so one bot would silently run the other's module.
    """
    directory = directory.resolve()
    for other_directory in _bot_directories - {directory}:
        module_names, other_module_names = (
            {module.name for module in pkgutil.iter_modules([str(path)])} for path in (directory, other_directory)
        )
        if conflicts := (module_names & other_module_names & sys.modules.keys()) - {"__main__"}:
            raise BotError(
                f"The bots in {other_directory} and {directory} each have a module named {min(conflicts)}. Rename one."
            )
    _bot_directories.add(directory)


def call_bot_function[T](name: str, decide: Decide, observation: bytes, submit: Callable[[dict[str, Any]], T]) -> T:
    """Call `decide` with the decoded `observation`, and pass its move to `submit` after a JSON round trip.

    Raises `BotError` if the function fails, or if `submit` raises `IllegalMoveError`.
    """
    decoded_observation = msgspec.json.decode(observation)
    seat, turn = decoded_observation["seat"], decoded_observation["turn"]
    try:
        watch_returns(_load_function(decide) if isinstance(decide, BotFile) else decide)
        reply = decide(decoded_observation)
    except (Exception, SystemExit) as error:
        raise BotError(f"{name} failed in turn {turn}, at seat {seat}:\n{_format_traceback(error)}") from error
    try:
        return submit(_normalize_reply(reply) | {"turn": turn})
    except IllegalMoveError as hint:
        location = format_last_return()
        raise BotError(f"{name} made an illegal move in turn {turn}, at seat {seat}:\n{location}{hint}") from None


@contextmanager
def add_episode_to_errors(episode: str) -> Iterator[None]:
    """Prefix the message of a `BotError` with `episode`, the description of the episode that raised it."""
    try:
        yield
    except BotError as error:
        error.args = (f"In {episode}, {error}",)
        raise


def _normalize_reply(reply: object) -> dict[str, Any]:
    if not isinstance(reply, dict):
        raise IllegalMoveError(f"A move must be a dict, not {quote_value(reply)}.")
    try:
        return msgspec.json.decode(msgspec.json.encode(reply, enc_hook=_encode_numpy_value), type=dict[str, Any])
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise IllegalMoveError(f"A move must hold only what JSON can: {error}.") from None


def _encode_numpy_value(value: Any) -> object:
    """Turn NumPy's arrays and scalars into Python's lists and values."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it has a {type(value).__name__}")
    return value.tolist()


def _format_traceback(error: BaseException) -> str:
    """Format an exception as Python would, without this module's frames."""
    exception_trace = traceback.TracebackException.from_exception(error)
    exception_trace.stack[:] = [frame for frame in exception_trace.stack if frame.filename != __file__]
    return "".join(exception_trace.format()).rstrip()
