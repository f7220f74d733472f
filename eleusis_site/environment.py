"""Reading the environment variables and files from which the settings are made."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

BOOLEAN_VALUES = {
    "1": True,
    "on": True,
    "true": True,
    "yes": True,
    "0": False,
    "off": False,
    "false": False,
    "no": False,
}


def read_bool(name: str, *, default: bool) -> bool:
    value = os.environ.get(name, "").strip().lower()
    if value and value not in BOOLEAN_VALUES:
        raise SystemExit(f"{name} is {value!r}. Set it to on or off.")
    return BOOLEAN_VALUES.get(value, default)


def read_int(name: str, *, default: int) -> int:
    value = os.environ.get(name, "").strip()
    if value and not value.isdecimal():
        raise SystemExit(f"{name} is {value!r}. Set it to a whole number, such as {default}.")
    return int(value or default)


def read_public_url() -> str:
    url = os.environ.get("ELEUSIS_URL", "").strip().rstrip("/").lower()
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query):
        raise SystemExit(f"ELEUSIS_URL is {url!r}. Give a scheme and host and no path, like https://play.example.org.")
    return url


def load_secret_key(data_dir: Path) -> str:
    """Read the site's key, which the first process to start creates."""
    path = data_dir / "secret.key"
    try:
        if not path.exists():
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            # `os.link` is atomic, so processes that start concurrently all read the same complete key.
            with tempfile.NamedTemporaryFile("w", dir=data_dir) as temporary_file, suppress(FileExistsError):
                print(secrets.token_urlsafe(48), file=temporary_file, flush=True)
                os.link(temporary_file.name, path)
        key = path.read_text().strip()
    except OSError as error:
        raise SystemExit(
            f"Cannot keep data in {data_dir}: {error}. Set ELEUSIS_DATA_DIR to a writable directory."
        ) from None
    if not key:
        raise SystemExit(f"{path} is empty. Restore it from a backup, or delete it, which signs everybody out.")
    return key


def hash_static_files(directory: Path) -> str:
    """Hash the site's own static files, and the versions of the packages that bring the rest."""
    digest = hashlib.sha256(f"{version('django')} {version('django-htmx')}".encode())
    for path in sorted(directory.rglob("*")):
        if path.is_file():
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:10]


def read_redis_url() -> str:
    if url := os.environ.get("REDIS_URL", "").strip():
        if urlsplit(url).scheme not in ("redis", "rediss", "unix"):
            raise SystemExit("REDIS_URL must look like redis://host:6379/0.")
        _require_module("REDIS_URL", "channels_redis")
    return url


def _require_module(setting: str, module: str) -> None:
    if not find_spec(module):
        raise SystemExit(f"{setting} needs the cluster extra. In the project directory: pip install '.[cluster]'")


def build_database_config(data_dir: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": data_dir / "eleusis.sqlite3"}
    if url := os.environ.get("DATABASE_URL", "").strip():
        if urlsplit(url).scheme not in ("postgres", "postgresql", "sqlite"):
            raise SystemExit("DATABASE_URL must look like postgres://user:password@host/name or sqlite:////path/file.")
        config = dict(dj_database_url.parse(url))
    else:
        with suppress(OSError):  # Offline commands need no database. The others report that they cannot open it.
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if config["ENGINE"].endswith("sqlite3"):
        # FULL makes an acknowledged move survive a power cut. IMMEDIATE makes writers queue instead of fail.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        config["OPTIONS"] = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 20}
        return config | {"CONN_MAX_AGE": None}
    _require_module("DATABASE_URL", "psycopg_pool")
    # The pool reconnects with backoff. A short `reconnect_timeout` lets the next request reset the backoff.
    pool = {"min_size": 2, "max_size": 20, "timeout": 5, "reconnect_timeout": 3}
    config["OPTIONS"] = {"connect_timeout": 5, "pool": pool} | config.get("OPTIONS", {})
    return config
