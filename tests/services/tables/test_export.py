import json
from importlib import import_module

import pytest
from django.apps import apps

from game.models import Episode, LanguageModel, Seat, User
from game.services.tables import export
from game.services.tables.request_identity import RequestIdentity
from tests.factories import create_table
from tests.research.evaluation import games
from tests.research.llm.playing import play_model_table
from tests.research.llm.provider import OUT_OF_CREDIT, OVERFLOW, MockProvider, MockReply

pytestmark = pytest.mark.django_db(transaction=True)


def get_exported_ending():
    return json.loads("".join(export.stream_export(Episode.objects.all(), "episodes", "jsonl")))["ending"]


@pytest.mark.parametrize(
    ("failure", "play_count", "expected"),
    [
        (OUT_OF_CREDIT, 0, "interrupted"),
        (OUT_OF_CREDIT, 1, "interrupted"),
        (OVERFLOW, 0, "interrupted"),
        (MockReply(refusal=True), 0, "interrupted"),
        (OVERFLOW, 1, "played"),
    ],
)
def test_a_cards_game_that_a_provider_cut_short_is_not_exported_as_played(clock, failure, play_count, expected):
    owner = User.objects.create_user("dee")
    with MockProvider(
        lambda request: games.build_play_reply(request) if len(provider.recorded_requests) <= play_count else failure
    ) as provider:
        LanguageModel.objects.create(name="m", provider="compatible", model="m", base_url=provider.url, daily_calls=50)
        play_model_table(
            create_table("model:m", game="cards", host=RequestIdentity(user_id=owner.pk, name="dee")), clock
        )
    assert Seat.objects.get().turns == play_count
    assert get_exported_ending() == expected

    Episode.objects.update(ending="played")  # As earlier releases stored it.
    import_module("game.migrations.0016_correct_endings_and_summaries").mark_interrupted_episodes(apps, None)
    assert get_exported_ending() == expected
