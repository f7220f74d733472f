"""`eleusis report`, on runs of scripted models and on a run that the first release stored."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_play_reply, build_solo_reply, build_strips_reply
from tests.research.llm.provider import MockProvider, MockReply

MARKUP = "=<b id=planted>"


def reply_to_request(request):
    if "Strips" in request.system:
        has_low_cite_pot = "$0.10" in request.system
        return MockReply(
            build_strips_reply(request, publish=not has_low_cite_pot, lie=has_low_cite_pot),
            thinking="Few will cite me.",
        )
    if request.model == "mute":
        return "I would rather not."
    return (
        build_solo_reply(request)
        if request.model == "steady"
        else build_play_reply(request, "card.color == 'red'", thinking=MARKUP)
    )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    bench = EvalHarness(directory := tmp_path_factory.mktemp("report"))
    with MockProvider(reply_to_request) as provider:
        bench.run(provider, "-m", "mute", "-m", "steady", "-m", MARKUP, "--price", "1,2")
        bench.arguments = ["eval", "--game", "strips", "--out", str(directory / "strips")]
        bench.run(provider, "--preset", "open-science,closed-shop", "-n", "2")
    stored_run = Path(__file__).parents[2] / "stored/0.1.0/run"
    result = run_command("report", bench.out, directory / "strips", stored_run, "--out", directory / "report")
    assert result.returncode == 0, result.stderr
    return directory / "report"


def read_csv_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_tables_hold_the_figures_and_no_formula(report):
    ranking = [(row["model"], row["reward"]) for row in read_csv_rows(report / "tables/1-cards-models.csv")]
    assert ranking == [(f"'{MARKUP}", "0.5"), ("steady", "0.4"), ("mute", "0.0")]
    assert read_csv_rows(report / "tables/1-cards-differences.csv")[0]["difference"] == "0.1"
    by_preset = {row["preset"]: row["publish_rate"] for row in read_csv_rows(report / "tables/2-strips-presets.csv")}
    assert by_preset == {"closed-shop": "0.0", "open-science": "1.0"}
    assert [(row["model"], row["reward"]) for row in read_csv_rows(report / "tables/3-cards-models.csv")] == [
        ("bot", "0.9")
    ]


def test_figures_are_standalone_svg_files(report):
    figures = {path.stem: ElementTree.parse(path).getroot() for path in (report / "figures").iterdir()}
    assert {"1-cards-solved-by-turn", "1-cards-score-against-cost", "2-strips-publish_rate-by-preset"} <= figures.keys()
    assert {MARKUP, "steady", "mute"} <= set(figures["1-cards-ranking"].itertext())


def test_a_reader_filters_by_failure_and_finds_the_board_beside_the_reasoning(report, window):
    page = window((report / "index.html").as_uri(), offline=True)
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    cards = page.locator("[id='1-cards']")
    cards.get_by_label("Ending or failure").select_option("no_tool_call")
    expect(cards.locator("tr[data-model]:visible")).to_have_count(2)
    expect(cards.locator(".warning")).to_contain_text("mute: no_tool_call")
    assert not Axe().run(page).violations_count
    cards.get_by_label("Ending or failure").select_option("solved")
    cards.get_by_role("link", name="rule 001").first.click()
    expect(page.locator(".thinking")).to_have_text(MARKUP)
    expect(page.locator(".felt .card")).to_have_count(2)
    page.go_back()
    page.get_by_role("link", name="closed-shop, seed").first.click()
    expect(page.locator(".beside").nth(1)).to_contain_text("Few will cite me.")
    expect(page.locator(".beside .move").nth(1)).to_contain_text("It hoarded")
    assert not Axe().run(page).violations_count


def test_a_directory_with_other_content_is_not_modified(report, tmp_path):
    (tmp_path / "paper/figures").mkdir(parents=True)
    result = run_command("report", report.parent / "strips", "--out", tmp_path / "paper")
    assert ("is not empty" in result.stderr, (tmp_path / "paper/figures").exists()) == (True, True)


def test_an_episode_marks_the_hypotheses_that_its_refuted_rate_counts(report):
    for episode in read_csv_rows(report / "tables/2-strips-episodes.csv"):
        page = (report / episode["page"]).read_text()
        refuted_fraction = page.count("already refuted") / page.count("Its public hypothesis")
        assert refuted_fraction == pytest.approx(float(episode["refuted_rate"]), abs=1e-5)
        assert (refuted_fraction > 0.9) == (episode["preset"] == "closed-shop")
    assert "Refuted hypotheses: the share of" in (report / "index.html").read_text()
