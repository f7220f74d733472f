"""The stored calls of an unfinished episode, for resuming after a failure, a kill or `--max-cost`.

Restarting it would pay for them again. It would also give a model that was doing badly a second sample.
"""

import hashlib
from collections import defaultdict

import msgspec
from msgspec import Struct

from game.research.llm.call import ModelCall
from game.research.runner.run_directory import RunDirectory

CHECKPOINT_DIRECTORY = "checkpoints"


class CheckpointEntry(Struct):
    """A seat's call number `index`. It supersedes that seat's earlier entries from `index` on."""

    seat: int
    index: int
    call: ModelCall


class Checkpoint:
    def __init__(self, directory: RunDirectory, inputs: object) -> None:
        """`inputs` is all that the episode depends on. Its hash is the file's name, so a stale file is never read."""
        digest = hashlib.sha256(msgspec.json.encode(inputs, order="deterministic")).hexdigest()
        self.directory, self.name = directory, f"{CHECKPOINT_DIRECTORY}/{digest[:24]}.jsonl"
        self.path = directory.path / self.name
        self.calls: dict[int, list[ModelCall]] = defaultdict(list)
        if self.path.exists():
            entries = directory.read_records(CheckpointEntry, self.name)
            directory.write_records(entries, self.name)  # This removes a last line that a kill truncated.
            for entry in entries:
                self.calls[entry.seat][entry.index :] = [entry.call]
            for calls in self.calls.values():
                while calls and calls[-1].failure and not calls[-1].failure.is_model_fault:
                    calls.pop()

    def find_call(self, seat: int, index: int, request: ModelCall) -> ModelCall | None:
        """Return the recorded call if its prompt equals `request`'s. A function player may have moved differently."""
        calls = self.calls[seat]
        if index < len(calls) and (calls[index].system, calls[index].sent) == (request.system, request.sent):
            return calls[index]
        del calls[index:]
        return None

    def record_call(self, seat: int, index: int, call: ModelCall) -> None:
        self.path.parent.mkdir(exist_ok=True)
        self.directory.append_records([CheckpointEntry(seat, index, call)], self.name)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
