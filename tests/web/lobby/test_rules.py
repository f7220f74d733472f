import pytest
from msgspec.structs import replace

from game.models import Preset
from tests.factories import get_page_text

pytestmark = pytest.mark.django_db


def test_the_rules_describe_race_as_an_admin_has_changed_it(client):
    race = Preset.objects.get(name="race")
    shipped_config = race.config
    assert "The usual game, race, has 3 machines of 3 rounds." in get_page_text(client.get("/rules/"))
    race.save_revision(replace(shipped_config, machines=1, rounds=5))
    text = get_page_text(client.get("/rules/"))
    assert "The usual game, race, has 1 machine of 5 rounds." in text
    assert "three machines" not in text.lower()
    race.save_revision(shipped_config)
    assert "Three machines, and a prize" in get_page_text(client.get("/rules/"))


def test_an_admins_own_summary_survives_a_change_of_constants(client):
    race = Preset.objects.get(name="race")
    race.summary = "Our house game."
    race.save_revision(replace(race.config, machines=2))
    assert "Our house game." in get_page_text(client.get("/rules/"))
