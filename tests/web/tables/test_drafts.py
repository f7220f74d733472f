import pytest

from game.engines.strips.moves import NOTES_LIMIT
from game.models import Seat
from tests.factories import ADA, create_client, create_table

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("game", "expected"),
    [("strips", {"experiment": "RBGY", "answer-12": "pass", "notes": "x" * 2 * NOTES_LIMIT}), ("cards", {})],
)
def test_a_draft_stores_only_known_fields_up_to_their_maximum_lengths(game, expected):
    code = create_table(ADA, game=game)
    form = {"experiment": "RBGY", "answer-12": "pass", "answer-13": "pass", "notes": "x" * 9000, "junk": "x" * 9000}
    assert create_client("ada").post(f"/t/{code}/draft/", {"turn": 1, **form}).status_code == 204
    assert Seat.objects.get(browser=ADA.browser).entered == expected | {"turn": "1"}
