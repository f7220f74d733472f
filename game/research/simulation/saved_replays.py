"""Saving the replay files of the episodes in which one player scored worst or best."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from msgspec import Struct

from game.research.runner.run_directory import RunError

MAX_SAVED_REPLAYS = 1000


class SavedReplay(Struct, kw_only=True):
    """`score` and `seat` are those of the selected player. `replay` is the file's text."""

    score: float
    seed: int
    seat: int
    replay: str


@dataclass(frozen=True, kw_only=True)
class ReplaySelector:
    which: str
    """`worst` or `best`."""
    count: int
    player: int
    """The index of the entrant whose score ranks the episodes."""

    @classmethod
    def parse(cls, text: str, player: int) -> ReplaySelector:
        option_match = re.fullmatch(r"(worst|best):([0-9]{1,9})", text.strip().lower())
        if not option_match or not 1 <= int(option_match[2]) <= MAX_SAVED_REPLAYS:
            raise RunError(
                f"--save-replays is {text!r}. Give worst:N or best:N, with N from 1 to {MAX_SAVED_REPLAYS:,}."
            )
        return cls(which=option_match[1], count=int(option_match[2]), player=player)

    def select_replays(self, episodes: Iterable[SavedReplay]) -> list[SavedReplay]:
        """Return the first `count` of `episodes`, ranked by `which`. Ties are ordered by ascending seed."""
        sign = 1 if self.which == "worst" else -1
        return sorted(episodes, key=lambda episode: (sign * episode.score, episode.seed))[: self.count]

    def assign_paths(self, episodes: Iterable[SavedReplay], directory: Path, label: str) -> dict[Path, SavedReplay]:
        """Map a path in `directory`, such as `worst-1.json`, to each of the ranked `episodes`."""
        prefix = re.sub(r"[^\w.=]+", "-", label)
        return {
            directory / f"{prefix}{self.which}-{rank}.json": saved_replay
            for rank, saved_replay in enumerate(episodes, 1)
        }


def write_replays(files: Mapping[Path, SavedReplay], directory: Path) -> Path | None:
    """Write `files`. Those that exist with other content are first moved to a new subdirectory, which is returned."""
    contents = {path: saved_replay.replay.encode() for path, saved_replay in files.items()}
    existing = [path for path in contents if path.exists()]
    backup_directory = None
    if any(path.read_bytes() != contents[path] for path in existing):
        backup_directory = next(path for index in count(1) if not (path := directory / f"previous-{index}").exists())
        backup_directory.mkdir()
        for path in existing:
            path.move_into(backup_directory)
    for path, content in contents.items():
        path.write_bytes(content)
    return backup_directory
