"""The limits on what staff can do to a live table."""

import pytest
from django.contrib.auth.models import Group

from game.models import Episode, Event, Seat, User
from game.services.tables.refereeing import moderation
from game.services.tables.request_identity import RequestIdentity
from game.services.tables.seating import creation, occupants
from game.services.tables.storage import store
from tests.factories import ADA, create_client, create_table, get_page_text

pytestmark = pytest.mark.django_db
MONITOR_PATH = "/admin/game/episode/live/"


@pytest.mark.parametrize("action", ["stop", "seat", "advance"])
@pytest.mark.parametrize("kind", [Seat.Kind.PERSON, Seat.Kind.AGENT])
def test_only_another_admin_can_intervene_in_a_teachers_rated_game(admin_client, action, kind):
    teacher = User.objects.create_user("tess", is_staff=True)
    teacher.groups.add(Group.objects.get(name="Teachers"))
    identity = RequestIdentity(user_id=teacher.pk, name="tess")
    entrant = (
        occupants.build_person_seat(identity)
        if kind == Seat.Kind.PERSON
        else occupants.build_agent_seat(identity, "robot", "token")
    )
    code = creation.create_rated_table(identity, creation.find_preset("strips", "quick"), entrant).code
    form, version = {"code": code, action: entrant.pk if action == "seat" else 1}, store.load_table(code).version

    assert "your own rated game" in get_page_text(create_client("tess", teacher).post(MONITOR_PATH, form, follow=True))
    assert store.load_table(code).version == version
    admin_client.post(MONITOR_PATH, form)
    assert store.load_table(code).version != version


@pytest.fixture
def unreadable_code():
    code = create_table(ADA)
    Event.objects.update(data='{"kind": "damaged"}')
    store.table_cache.clear()
    return code


@pytest.mark.parametrize("action", ["stop", "seat", "advance"])
def test_acting_on_an_unreadable_table_explains_and_offers_to_delete_it(admin_client, unreadable_code, action):
    page = admin_client.post(MONITOR_PATH, {"code": unreadable_code, action: 1}, follow=True)
    assert ("saved game cannot be read" in get_page_text(page), 'name="remove"' in page.text) == (True, True)
    admin_client.post(MONITOR_PATH, {"code": unreadable_code, "remove": ""})
    assert not Episode.objects.exists()


def test_pausing_skips_an_unreadable_table(unreadable_code):
    moderation.set_paused(unreadable_code, paused=True)
    assert Episode.objects.values_list("fault", "paused_at").get() == ("ValidationError", None)
