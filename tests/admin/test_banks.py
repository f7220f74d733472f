import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from game.common.structs import to_json
from game.engines.cards.bank.rules import Rule
from game.models import Bank, Preset
from game.services.tables import banks
from game.services.tables.refereeing import submissions
from game.services.tables.storage import store
from tests.factories import ADA, create_table, run_referee

pytestmark = pytest.mark.django_db
HIGH_RANK_CSV = "rule_id,code\n1,card.rank > 6\n"


def upload_bank(client, name, text):
    return client.post("/admin/game/bank/add/", {"name": name, "file": SimpleUploadedFile("bank.csv", text.encode())})


def store_unvalidated_bank(name, code):
    """Store a bank without running it, as the first release did."""
    banks.add_bank(bank := Bank(name=name, size=1, rules=to_json([Rule("1", code)])))
    return bank


def delete_bank(client, bank):
    return client.post("/admin/game/bank/", {"action": "delete_selected", "_selected_action": bank.pk, "post": "yes"})


def test_an_uploaded_bank_can_be_played_by_a_person_and_the_bot(admin_client):
    upload_bank(admin_client, "Year 9", '\ufeffrule_id;code\r\n001;"x = card.rank\r\nreturn x > 6"\r\n')
    code = create_table(ADA, "ceiling", game="cards", preset="year-9")
    assert run_referee(code).match.get_seat_turn(1) == 1, "The bot plays no faster than the person."
    submissions.submit_reply(code, ADA, 1, {"card": store.load_table(code).setup.deal.hand[0]})
    results = run_referee(code).episode.results
    assert (results["ruleId"], results["reason"]) == ("001", "solved")


def test_a_bank_with_a_rule_that_cannot_be_dealt_is_refused_whole_with_its_line(admin_client):
    page = upload_bank(admin_client, "mine", HIGH_RANK_CSV + "2,card.color != mainline[-1].color\n").text
    assert "line 3: &#x27;2&#x27; cannot be dealt" in page
    assert not Bank.objects.exists()


def test_an_upload_is_read_outside_any_transaction_of_its_own(admin_client, monkeypatch):
    depths, fill = [], banks.populate_bank

    def record_depth_and_fill(*arguments):
        depths.append(len(connection.atomic_blocks))
        fill(*arguments)

    monkeypatch.setattr(banks, "populate_bank", record_depth_and_fill)
    assert upload_bank(admin_client, "mine", HIGH_RANK_CSV).status_code == 302
    assert depths == [len(connection.atomic_blocks)]


@pytest.mark.parametrize(("name", "message"), [("Easy", "plays another bank"), ("9/B", "Use the letters A to Z")])
def test_a_name_that_cannot_be_used_is_explained(admin_client, name, message):
    assert message in upload_bank(admin_client, name, HIGH_RANK_CSV).text


def test_a_deleted_banks_preset_goes_and_its_games_play_on(admin_client):
    bank = store_unvalidated_bank("mine", "card.rank > 6")
    code = create_table(ADA, game="cards", preset="mine")
    assert "Preset: mine" in admin_client.get(f"/admin/game/bank/{bank.pk}/delete/").text
    delete_bank(admin_client, bank)
    assert not Preset.objects.filter(name="mine").exists()
    submissions.submit_reply(
        code, ADA, 1, {"card": store.load_table(code).setup.deal.hand[0], "rule": "card.rank >= 7"}
    )
    assert run_referee(code).episode.results["reason"] == "solved"


def test_the_bank_that_play_now_uses_cannot_be_deleted(admin_client):
    bank = store_unvalidated_bank("mine", "card.rank > 6")
    preset = Preset.objects.get(name="mine")
    preset.play_now = True
    preset.save_revision(preset.config)
    assert "Give Play now another preset first" in delete_bank(admin_client, bank).text
    assert Bank.objects.exists()


def test_a_rule_that_fails_in_mid_game_ends_the_game_and_shows_no_python_error(admin_client):
    store_unvalidated_bank("frail", "not mainline or mainline[5].is_ace")
    code = create_table(ADA, game="cards", preset="frail")
    submissions.submit_reply(code, ADA, 1, {"card": store.load_table(code).setup.deal.hand[0]})
    assert run_referee(code).done
    page = admin_client.get(f"/t/{code}/").text
    assert "The secret rule failed with an error" in page
    assert "IndexError" not in page
