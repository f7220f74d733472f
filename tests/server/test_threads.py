import asyncio
import re
from pathlib import Path

import pytest
from django.db import connection

from game.server import threads
from game.server.threads import DatabaseThreadPool


def test_thread_total_is_as_documented():
    pools = [value for value in vars(threads).values() if isinstance(value, DatabaseThreadPool)]
    assert f"at most {sum(pool.max_threads for pool in pools)} threads" in threads.__doc__


def test_no_other_module_of_the_site_creates_a_thread_pool():
    package = Path(threads.__file__).parents[1]
    pattern = re.compile(r"\b(DatabaseThreadPool|ThreadPoolExecutor)\(")
    modules = {
        path.relative_to(package).as_posix() for path in package.rglob("*.py") if pattern.search(path.read_text())
    }
    assert modules == {"server/threads.py", "research/runner/players.py"}  # The runner plays off the site.


@pytest.mark.django_db(transaction=True)
def test_obsolete_database_connection_is_closed_even_if_the_function_raises():
    pool = DatabaseThreadPool("test", 1)

    def expire_connection():
        connection.ensure_connection()
        connection.close_at = 0
        raise ValueError

    with pytest.raises(ValueError):  # noqa: PT011
        asyncio.run(pool.run(expire_connection))
    assert pool.executor.submit(lambda: connection.connection).result() is None
