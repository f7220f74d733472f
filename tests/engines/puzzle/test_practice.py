"""Practice puzzles, which are tables, on the pages, through the API and in the benchmark."""

import json
import re

import pytest
from django.core.management import call_command
from django.urls import reverse

from game.engines.puzzle import replay
from game.engines.puzzle.ending import PuzzleChallenge
from game.models import Episode, Preset, User
from game.models.preset import InstalledPreset, install_presets
from game.services.tables.seating import creation
from game.services.tables.storage import store
from tests.factories import ADA, create_client, create_table, export_rows, get_page_text, run_referee


def submit_form_move(client, code, **form):
    assert client.post(f"/t/{code}/move/", {"turn": store.load_table(code).match.turn, **form}).status_code == 204
    return run_referee(code)


def play_until_solved(move_count, client, code):
    setup = store.load_table(code).setup
    unknown_strips = [
        strip for strip in ("RRRR", "BBBB", "GGGG", "YYYY", "RRRB", "RRRG") if strip not in str(setup.examples)
    ]
    for strip in unknown_strips[: move_count - 1]:
        submit_form_move(client, code, move="experiment", experiment=strip)
    return submit_form_move(client, code, move="guess", rule=setup.rule)


@pytest.mark.django_db
@pytest.mark.parametrize("preset", ["weekday", "weekend"])
def test_a_challenge_link_opens_the_same_puzzle_without_showing_its_rule(preset):
    ada, ben = create_client("ada"), create_client("ben")
    code = creation.create_practice_table(ADA, creation.find_preset("puzzle", preset)).code
    first_table = play_until_solved(2, ada, code)
    end_page = ada.get(f"/t/{code}/")
    assert "beat my 2 moves" in get_page_text(end_page)
    link = re.search(r'value="http://testserver(/puzzle/beat/[^"]+)"', end_page.text)[1]
    assert code not in link
    assert "Beat my 2 moves" in get_page_text(ben.get(link))
    assert Episode.objects.count() == 1

    url = ben.post(link).url
    assert ben.post(link).url == url
    second_table = store.load_table(url.split("/")[2])
    assert (second_table.setup.rule, second_table.setup.examples) == (
        first_table.setup.rule,
        first_table.setup.examples,
    )
    assert second_table.episode.preset_name == preset
    assert "Can you beat 2 moves?" in get_page_text(ben.get(url))
    play_until_solved(1, ben, second_table.episode.code)
    assert "It beats the challenge of 2 moves." in get_page_text(ben.get(url))


@pytest.mark.django_db
@pytest.mark.parametrize(("original", "edited"), [("/4/", "/1/"), ("/classic/", "/frontier/"), ("/77/", "/78/")])
def test_an_edited_challenge_link_is_not_found(original, edited):
    ben, link = create_client("ben"), reverse("puzzle-challenge", args=[PuzzleChallenge(4, "classic", "77")])
    assert "Beat my 4 moves" in get_page_text(ben.get(link))
    assert ben.get(link.replace(original, edited)).status_code == 404


@pytest.mark.django_db
def test_a_finished_puzzle_has_its_pages_and_its_exports():
    ada, code = create_client("ada"), create_table(ADA, game="puzzle")
    setup = play_until_solved(2, ada, code).setup
    for page in ("", "watch/", "review/", "replay/", "replay/1/?seat=0", "replay/2/", "replay/3/"):
        assert ada.get(f"/t/{code}/{page}").status_code == 200
    assert ada.get("/new/?game=puzzle").status_code == 200
    admin = create_client("boss", User.objects.create_superuser("boss"))
    (episode,) = export_rows(admin, "episodes", "jsonl")
    assert (episode["rule"], episode["par"], episode["movesUsed"]) == (setup.rule, setup.par, 2)
    assert [(row["guess"], row["solved"]) for row in export_rows(admin, "moves", "jsonl")] == [
        ("", False),
        (setup.rule, True),
    ]
    assert export_rows(admin, "seats", "csv")[0]["score"] == "0.875"


@pytest.mark.django_db
def test_giving_up_shows_the_rule_unless_another_table_is_playing_it():
    ada = create_client("ada")
    code, sibling_code = (create_table(seat, game="puzzle", seed=5) for seat in (ADA, "open"))
    ada.post(f"/t/{code}/leave/")
    sealed_text = get_page_text(ada.get(f"/t/{code}/"))
    assert "Given up" in sealed_text
    assert "A strip passes if it" not in sealed_text
    ada.post(f"/t/{sibling_code}/close/")
    assert "A strip passes if it" in get_page_text(ada.get(f"/t/{code}/"))


@pytest.mark.django_db
def test_a_site_that_has_other_presets_gains_the_puzzles():
    Preset.objects.filter(game="puzzle").delete()
    InstalledPreset.objects.filter(key__startswith="puzzle/").delete()
    install_presets()
    installed_presets = Preset.objects.filter(game="puzzle").values_list("name", "play_now")
    assert list(installed_presets) == [("weekday", True), ("weekend", False)]


def test_a_program_plays_a_practice_puzzle_through_the_api(site):
    agent = site.join(site.create_table(["open"], game="puzzle"))
    opening = agent.observe(0)
    assert (opening["rule"], opening["movesLeft"]) == ("", 8)
    assert 8 <= opening["rulesLeft"] <= 12
    assert agent.call("moves/", {"turn": 1, "guess": "pretty"}, status=400)["code"] == "illegal_move"
    fact = agent.choose_move({"turn": 1, "experiment": "rbgy"})["result"]["fact"]
    assert fact["strip"] == "RBGY"
    assert fact in agent.observe(1)["facts"]
    for turn in range(2, 9):
        agent.choose_move({"turn": turn, "experiment": "RRRR"})
    assert agent.observe(8)["results"]["stopCondition"] == "max_turns"
    assert replay.verify_replay(agent.call("replay/")).moves_used == 8


def test_the_benchmarks_bot_solves_every_puzzle_within_par(tmp_path):
    run = tmp_path / "run"
    call_command("eval", "--game", "puzzle", "-m", "bot", "-n", "3", "--out", str(run))
    lines = [json.loads(line) for line in (run / "episodes.jsonl").read_text().splitlines()]
    assert sorted(line["preset"] for line in lines) == ["weekday"] * 3 + ["weekend"] * 3
    for line in lines:
        assert line["solved"]
        assert line["over_par"] <= 0
        assert line["reward"] == (9 - line["moves_used"]) / 8
    call_command("report", str(run), "--out", str(tmp_path / "report"))
    assert sum("which is right" in page.read_text() for page in (tmp_path / "report").rglob("*.html")) == 6
