"""Loads banks from the package or a file or, with the `hub` extra, from parquet, a dataset or the Hub."""

import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from game.common.spreadsheets import FileFormatError
from game.engines.cards.bank.files import SUFFIXES, BankError, LocatedRows, build_bank, parse_bank, read_rows
from game.engines.cards.bank.rules import Bank, load_built_in_bank

PINNED_REVISIONS = {"nph4rd/eleusis-calibrated": "f4d1aeef1617df8ac30454dd2884a67d3e7d0d93"}
HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
FILE_SUFFIXES = {*SUFFIXES, ".parquet", ".arrow", ".txt", ".gz", ".zip"}
SAVED_DATASET_FILES = ("dataset_dict.json", "state.json")


def load_bank(
    source: str | None = None, *, revision: str | None = None, config: str | None = None, deal: bool = False
) -> Bank:
    """Load every split of a bank, or raise `BankError`. With no `source`, it is the built-in bank.

    `revision` applies only to a Hub name, and `config` to a Hub name or a local copy of a repository.
    With `deal`, each rule is also run on the first few cards of a game.
    """
    if source is None:
        _reject_options("the built-in bank", revision, config)
        return load_built_in_bank()
    path = Path(source).expanduser()
    if not path.exists():
        if not _is_hub_name(source, revision):
            raise BankError(f"There is no file or directory {source}.")
        revision = revision or PINNED_REVISIONS.get(source)
    elif path.is_dir() and not _is_saved_dataset(path):
        _reject_options(f"the local directory {source}", revision, None)
    else:
        _reject_options(f"the local bank {source}", revision, config)
    if path.is_file() and path.suffix.lower() != ".parquet":
        try:
            return parse_bank(path.read_bytes(), path.name, deal=deal)
        except OSError as error:
            raise BankError(f"{source} cannot be read: {error.strerror}.") from None
    subject = source if path.exists() else f"There is no file or directory {source}. As a Hub name, it"
    try:
        datasets = import_module("datasets")
    except ImportError:
        raise BankError(
            f"{subject} needs the hub extra. In Eleusis's source folder, run: pip install -e '.[hub]'"
        ) from None
    try:
        rows = list(_read_dataset(datasets, path, revision, config))
    except Exception as error:  # Its failures, from Arrow, HTTP and its own code, share no base class.
        raise BankError(f"{subject} cannot be loaded: {error}") from error
    return build_bank(rows, deal=deal)


def _is_hub_name(source: str, revision: str | None) -> bool:
    """Distinguish `owner/rules` from a mistyped path, which has a file suffix or an existing parent directory."""
    path = Path(source)
    if not HUB_NAME.fullmatch(source) or path.suffix.lower() in FILE_SUFFIXES:
        return False
    return bool(revision) or source in PINNED_REVISIONS or not path.parent.is_dir()


def _is_saved_dataset(path: Path) -> bool:
    return any((path / file_name).exists() for file_name in SAVED_DATASET_FILES)


def _reject_options(description: str, revision: str | None, config: str | None) -> None:
    if revision:
        raise BankError(f"--revision {revision} applies only to a Hub name, not to {description}.")
    if config:
        raise BankError(
            f"--dataset-config {config} applies only to a Hub repository or its copy, not to {description}."
        )


def _read_dataset(datasets: ModuleType, path: Path, revision: str | None, config: str | None) -> LocatedRows:
    """Read a parquet file, a saved dataset, or a repository. A `path` that does not exist is a Hub name."""
    splits: Mapping[str, Any]
    if path.is_file():
        splits = {"test": datasets.Dataset.from_parquet(str(path))}
    elif _is_saved_dataset(path):
        saved_dataset = datasets.load_from_disk(str(path))
        splits = saved_dataset if isinstance(saved_dataset, Mapping) else {"test": saved_dataset}
    else:
        data_files = datasets.load_dataset_builder(path.as_posix(), config, revision=revision).config.data_files
        if all(PurePath(url).suffix.lower() in SUFFIXES for urls in data_files.values() for url in urls):
            yield from _read_data_files(datasets.DownloadManager(), data_files)
            return
        splits = datasets.load_dataset(path.as_posix(), config, revision=revision)
    for split, dataset in splits.items():
        for row_number, row in enumerate(dataset, 1):
            yield f"{split} row {row_number}", _add_default_split(row, split)


def _read_data_files(download_manager: Any, data_files: Mapping[str, Iterable[str]]) -> LocatedRows:
    """Read each split's files with `read_rows`. `datasets` would infer column types, and turn the id `001` into 1."""
    for split, urls in data_files.items():
        for url in urls:
            file_name = PurePath(url).name
            try:
                for location, row in read_rows(Path(download_manager.download(url)).read_bytes(), file_name):
                    yield f"{file_name} {location}", _add_default_split(row, split)
            except FileFormatError as error:
                raise BankError(f"{file_name}: {error}") from None


def _add_default_split(row: object, split: object) -> object:
    return {"split": str(split), **row} if isinstance(row, Mapping) else row
