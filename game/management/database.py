"""Getting the database and Redis ready for a command that uses them."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from django.core.cache import cache
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from game.models.preset import install_presets
from game.models.teachers import install_teachers_group

DATABASE_ERROR_HINT = "Check DATABASE_URL and ELEUSIS_DATA_DIR. If the file is damaged, restore it from a backup."


def prepare_database(command: BaseCommand) -> None:
    try:
        command.check()
        _upgrade_database(command)
        install_presets()
        install_teachers_group()
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise CommandError(f"Cannot open the database: {error}\n{DATABASE_ERROR_HINT}") from None


def _upgrade_database(command: BaseCommand) -> None:
    """Apply migrations, first copying an SQLite file that already holds something."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if connection.vendor == "sqlite" and executor.loader.applied_migrations:
            backup_path = f"{connection.settings_dict['NAME']}.{datetime.now(UTC):%Y%m%d-%H%M%S}.backup"
            try:
                with closing(sqlite3.connect(backup_path)) as backup:
                    connection.connection.backup(backup)
            except sqlite3.Error as error:
                Path(backup_path).unlink(missing_ok=True)  # A partial backup must not be restored.
                raise CommandError(f"Cannot copy the database before upgrading it: {error}. It is unchanged.") from None
            command.stdout.write(f"Upgrading the database. A copy from before is at {backup_path}")
        call_command("migrate", verbosity=0)


def require_redis() -> None:
    try:
        cache.get("reachable")
    except Exception as error:
        raise CommandError(f"Cannot reach Redis: {error}\nCheck REDIS_URL, or unset it for a single process.") from None
