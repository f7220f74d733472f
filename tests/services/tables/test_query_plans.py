"""Without statistics, SQLite's query plan is independent of the row count, so an empty database suffices."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from game.engines.registry import MAIN_GAME
from game.services.tables import listing, progress
from game.services.tables.request_identity import RequestIdentity

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite's planner.")]

ACCOUNT, GUEST = RequestIdentity(user_id=1), RequestIdentity(browser="browser")
QUERIES = {
    "resumable": lambda identity: list(listing.get_resumable_episodes(identity)),
    "hosted": lambda identity: list(listing.get_hosted_episodes(identity)),
    "levels": progress.load_level_progress,
    "secrets": lambda identity: progress.load_seen_secrets(identity, MAIN_GAME),
}


@pytest.mark.parametrize(
    ("query", "identity", "index_constraints"),
    [
        ("resumable", ACCOUNT, ["(status=?)", "episode_id=?)"]),
        ("resumable", GUEST, ["(status=?)", "episode_id=?)"]),
        ("hosted", ACCOUNT, ["(host_user_id=? AND status=? AND kind=?)"]),
        ("hosted", GUEST, ["(host_user_id=? AND status=? AND kind=?)"]),
        ("levels", ACCOUNT, ["(host_user_id=? AND level>?)"]),
        ("levels", GUEST, ["(host_browser=? AND level>?)"]),
        ("secrets", ACCOUNT, ["(user_id=?)", "(game=? AND id=?)"]),
        ("secrets", GUEST, ["(browser=?)", "(game=? AND id=?)"]),
    ],
)
def test_a_per_identity_query_uses_a_selective_index(query, identity, index_constraints):
    with CaptureQueriesContext(connection) as captured:
        QUERIES[query](identity)
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN QUERY PLAN {captured[-1]['sql']}")
        plan = "\n".join(row[-1] for row in cursor.fetchall())
    assert all(constraint in plan for constraint in index_constraints), plan
