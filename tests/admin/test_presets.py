import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from game.engines.strips.config import Config
from game.models import Episode, InstalledPreset, Preset
from game.models.preset import install_presets
from game.services.tables.seating import creation
from game.services.tables.storage import revisions, store
from tests.factories import ADA, BEN, create_client, create_guest

pytestmark = pytest.mark.django_db


def save_preset(client, name, /, **changes):
    preset = Preset.objects.get(name=name)
    url = f"/admin/game/preset/{preset.pk}/change/"
    inline = {"revisions-TOTAL_FORMS": 0, "revisions-INITIAL_FORMS": 0}
    form = {"name": name, "play_now": preset.play_now, **preset.constants, **inline, **changes}
    return client.post(url, form)


@pytest.fixture(autouse=True)
def _quick_is_play_now(db):
    """Make `quick` the Play now preset, as in the first release."""
    Preset.objects.filter(game="strips").update(play_now=False)
    Preset.objects.filter(name="quick").update(play_now=True)


def test_saving_makes_a_revision_that_only_later_tables_use(admin_client):
    before = creation.create_practice_table(ADA, creation.find_preset("strips")).code
    assert save_preset(admin_client, "quick", experimentCost=2.5).status_code == 302
    after = create_client("ben").post("/play/").url.split("/")[2]
    store.table_cache.clear()
    assert [store.load_table(code).match.config.experiment_cost for code in (before, after)] == [1, 2.5]
    assert [store.load_table(code).episode.revision.number for code in (before, after)] == [1, 2]
    save_preset(admin_client, "quick", summary="Only the words change.")
    assert Preset.objects.get(name="quick").revision.number == 2


@pytest.mark.parametrize(
    "change",
    [{"rounds": 61}, {"testStrips": 5}, {"citePot": -1}, {"citePot": "nan"}, {"catalogue": "x"}, {"play_now": False}],
)
def test_a_constant_out_of_range_is_refused_beside_its_field(admin_client, change):
    assert list(save_preset(admin_client, "quick", **change).context["adminform"].form.errors) == list(change)
    assert Preset.objects.get(name="quick").revision.number == 1


def test_marking_a_preset_moves_play_now_to_it(admin_client):
    save_preset(admin_client, "frontier", play_now=True)
    assert creation.create_practice_table(BEN, creation.find_preset("strips")).preset_name == "frontier"
    assert creation.find_preset("cards").name == "novice"


def test_the_play_now_preset_cannot_be_deleted(admin_client):
    preset_ids = list(Preset.objects.filter(game="strips").values_list("pk", flat=True))
    admin_client.post(
        "/admin/game/preset/", {"action": "delete_selected", "_selected_action": preset_ids, "post": "yes"}
    )
    assert creation.find_preset("strips").name == "quick"
    admin_client.post(f"/admin/game/preset/{Preset.objects.get(name='standard').pk}/delete/", {"post": "yes"})
    assert not Preset.objects.filter(name="standard").exists()


@pytest.mark.parametrize("via_action", [False, True])
def test_a_deleted_presets_games_are_detached_in_batches_and_still_open(admin_client, monkeypatch, via_action):
    monkeypatch.setattr(revisions, "BATCH_SIZE", 2)
    preset = Preset.objects.get(name="standard")
    codes = [creation.create_practice_table(create_guest(name), preset).code for name in "abc"]
    other = creation.create_practice_table(ADA, creation.find_preset("strips")).code
    admin_client.get(f"/admin/game/preset/{preset.pk}/delete/")
    assert not Episode.objects.filter(revision=None).exists()
    path = "/admin/game/preset/" if via_action else f"/admin/game/preset/{preset.pk}/delete/"
    with CaptureQueriesContext(connection) as queries:
        admin_client.post(path, {"action": "delete_selected", "_selected_action": preset.pk, "post": "yes"})
    updates = [query["sql"] for query in queries if query["sql"].startswith('UPDATE "game_episode"')]
    assert sum('"game_episode"."id" IN' in update for update in updates) == 2
    assert set(Episode.objects.filter(revision=None).values_list("code", flat=True)) == set(codes)
    assert [admin_client.get(f"/t/{code}/").status_code for code in (*codes, other)] == [200] * 4


def test_asking_to_delete_a_preset_counts_its_leaderboard_and_lists_nobody(admin_client, admin_user):
    preset = Preset.objects.get(name="standard")
    preset.revision.ratings.create(user=admin_user, kind="agent", name="Deep Thought")
    page = admin_client.get(f"/admin/game/preset/{preset.pk}/delete/").text
    assert ("the 1 line on its leaderboards" in page, "Deep Thought" in page) == (True, False)


def test_restore_defaults_is_a_new_revision(admin_client):
    save_preset(admin_client, "quick", rounds=30)
    admin_client.post(
        "/admin/game/preset/", {"action": "restore_defaults", "_selected_action": Preset.objects.get(name="quick").pk}
    )
    preset = Preset.objects.get(name="quick")
    assert (preset.config.rounds, preset.revision.number) == (8, 3)


def test_a_new_preset_belongs_to_the_game_that_was_asked_for(admin_client):
    form = Preset.objects.get(name="easy").constants | {"name": "Tiny", "handSize": 3}
    assert "no bank named" in admin_client.post("/admin/game/preset/add/?game=cards", form | {"bank": "typo"}).text
    admin_client.post("/admin/game/preset/add/?game=cards", form)
    assert creation.find_preset("cards", "tiny").config.hand_size == 3


@pytest.mark.parametrize(("input_name", "expected_name"), [("gpt-4.1", "gpt-4.1"), ("Year 9", "year-9")])
def test_a_name_may_be_typed_as_people_write_it(admin_client, input_name, expected_name):
    assert save_preset(admin_client, "standard", name=input_name).status_code == 302
    assert admin_client.get("/leaderboard/", {"preset": expected_name}).status_code == 200


def test_a_name_that_cannot_be_used_is_told_what_can(admin_client):
    assert "Use the letters A to Z" in save_preset(admin_client, "standard", name="9/b").text


def test_a_true_or_false_constant_can_be_turned_off_and_on(admin_client):
    for expected in (False, True):
        save_preset(admin_client, "quick", publicHypotheses=expected)
        assert Preset.objects.get(name="quick").config.public_hypotheses is expected


def test_a_form_left_open_does_not_undo_another_save(admin_client):
    url = f"/admin/game/preset/{Preset.objects.get(name='quick').pk}/change/"
    initial_values = admin_client.get(url).context["adminform"].form["opened_with"].value()
    save_preset(admin_client, "quick", citePot=2, summary="Theirs")

    stale_fields = json.loads(initial_values) | {"rounds": 10, "opened_with": initial_values}
    form = save_preset(admin_client, "quick", **stale_fields).context["adminform"].form
    assert sorted(form.errors) == ["citePot", "summary"]
    assert Preset.objects.get(name="quick").config.rounds == 8

    save_preset(admin_client, "quick", **{name: form[name].value() for name in form.fields})
    preset = Preset.objects.get(name="quick")
    assert (preset.config.rounds, preset.config.cite_pot, preset.summary) == (10, 2, "Theirs")


def test_a_revision_from_before_a_constant_existed_gets_its_default_and_stays_current(admin_client):
    revision = Preset.objects.get(name="quick").revision
    del revision.config["machines"], revision.config["publicHypotheses"]
    revision.save()
    install_presets()
    save_preset(admin_client, "quick", summary="Only the words change.")
    assert Preset.objects.get(name="quick").revision == revision
    presets_by_name = {preset["name"]: preset for preset in admin_client.get("/api/v1/presets/").json()}
    assert presets_by_name["quick"]["config"]["machines"] == 1


def upgrade_to_race():
    """Start a site that has never had `race`, and whose Play now preset shipped as `quick`."""
    Preset.objects.filter(name="race").delete()
    InstalledPreset.objects.filter(key="strips/race").delete()
    InstalledPreset.objects.filter(key="strips/quick").update(play_now=True)
    install_presets()
    assert Preset.objects.get(name="race").revision.number == 1


@pytest.mark.parametrize(
    ("name", "change", "play_now"),
    [
        ("standard", {"rounds": 9}, "race"),
        ("quick", {"rounds": 9}, "quick"),
        ("quick", {"summary": "Ours"}, "quick"),
        ("standard", {"play_now": True}, "standard"),
    ],
)
def test_race_takes_over_play_now_unless_an_admin_chose_or_edited_that_preset(admin_client, name, change, play_now):
    save_preset(admin_client, name, **change)
    upgrade_to_race()
    assert creation.find_preset("strips").name == play_now


def test_a_deleted_preset_stays_deleted():
    Preset.objects.filter(name__in=["race", "standard"]).delete()
    install_presets()
    assert not Preset.objects.filter(name__in=["race", "standard"]).exists()


def test_the_lab_reads_numbers_as_typed_and_keeps_the_defaults_of_the_rest(admin_client):
    query = {"citePot": ".5", "rounds": "03", "claimPrize": "24", "publicHypotheses": "false"}
    page = admin_client.get("/admin/game/preset/lab/", query)
    assert page.context["forecast"].config == Config(cite_pot=0.5, rounds=3, claim_prize=24, public_hypotheses=False)
    assert "professor who hoards" in page.text
