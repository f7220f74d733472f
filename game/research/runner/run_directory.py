"""A run's directory, written so that a run that is interrupted at any point can resume."""

import fcntl
import hashlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from game.research.runner.playthrough import Trace

SUMMARY_FILE, EPISODES_FILE = "summary.json", "episodes.jsonl"


class RunError(ValueError):
    """A run cannot start or continue. The message says what to change."""


def iter_differences(name: str, previous: object, current: object) -> Iterator[tuple[str, object, object]]:
    """Yield `(name, previous, current)` for each nested value that differs, to keep error messages short."""
    if not (isinstance(previous, dict) and isinstance(current, dict)):
        if previous != current:
            yield name, previous, current
    elif previous.keys() != current.keys():
        yield name, list(previous), list(current)
    else:
        for key in current:
            yield from iter_differences(f"{name}.{key}", previous[key], current[key])


class RunDirectory:
    """Holds a summary with the run's settings, a record for each result, and a trace of each episode."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def lock(self) -> Iterator[None]:
        (self.path / "traces").mkdir(parents=True, exist_ok=True)
        with (self.path / ".lock").open("w") as lock_file:
            try:
                fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RunError(f"Another run is writing to {self.path}.") from None
            yield

    @property
    def has_records(self) -> bool:
        return (self.path / EPISODES_FILE).exists() and (self.path / EPISODES_FILE).stat().st_size > 0

    @property
    def has_summary(self) -> bool:
        return (self.path / SUMMARY_FILE).exists()

    def read_summary(self) -> dict[str, Any]:
        with self._translate_read_errors():
            return msgspec.json.decode((self.path / SUMMARY_FILE).read_bytes(), type=dict[str, Any])

    def read_records[LineT](self, record_type: type[LineT], name: str = EPISODES_FILE) -> list[LineT]:
        decoder = msgspec.json.Decoder(record_type)
        with self._translate_read_errors():
            complete_lines, _, last_line = (self.path / name).read_bytes().rpartition(b"\n")
            records = decoder.decode_lines(complete_lines)
        with suppress(msgspec.DecodeError):  # A kill may have truncated the last line.
            records.append(decoder.decode(last_line))
        return records

    def read_trace(self, name: str) -> Trace:
        with self._translate_read_errors():
            return msgspec.json.decode((self.path / name).read_bytes(), type=Trace)

    def write_summary(self, summary: Mapping[str, Any]) -> None:
        self._write_atomically(SUMMARY_FILE, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")

    def write_records(self, records: Sequence[object], name: str = EPISODES_FILE) -> None:
        self._write_atomically(name, msgspec.json.Encoder().encode_lines(records))

    def write_trace(self, key: object, trace: Trace) -> str:
        """Write `trace` and return its name. Call this before writing the records that reference it."""
        name = f"traces/{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.json"
        (self.path / name).write_bytes(msgspec.json.encode(trace))
        return name

    def append_records(self, records: Sequence[object], name: str = EPISODES_FILE) -> None:
        with (self.path / name).open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(records))

    def require_same_settings(
        self, previous: Mapping[str, Any], current: Mapping[str, Any], ignored_keys: Collection[str] = ()
    ) -> None:
        """Raise `RunError` if `current` differs from `previous` in any of its keys that is not ignored."""
        differences = [
            f"{name} was {previous_value!r} and is now {value!r}"
            for key in current
            if key not in ignored_keys
            for name, previous_value, value in iter_differences(key, previous.get(key), current[key])
        ]
        if differences:
            raise RunError(f"{self.path} holds a run with other settings: {'; '.join(differences)}. Use another --out.")

    @contextmanager
    def _translate_read_errors(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError) as error:
            raise RunError(f"{self.path} holds no run, or not all of one: {error.filename} is missing.") from None
        except (OSError, msgspec.DecodeError) as error:
            raise RunError(f"{self.path} holds no run that can be read ({error}).") from None

    def _write_atomically(self, name: str, data: bytes) -> None:
        temporary_path = self.path / f"{name}.draft"
        with temporary_path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(self.path / name)
