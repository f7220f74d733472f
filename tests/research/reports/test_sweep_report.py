"""The report of one `eval --sweep`, in which a scripted model has a planted response to `citePot`."""

from xml.etree import ElementTree

import pytest

from game.research.evaluation.analysis.results import get_model_results
from game.research.evaluation.analysis.sweep_figures import find_sweeps
from game.research.evaluation.stored import StoredRun
from tests.commands import run_command
from tests.research.evaluation.games import build_strips_reply
from tests.research.evaluation.stored_runs import read_csv
from tests.research.llm.provider import MockProvider, MockReply

pytestmark = pytest.mark.slow


def reply_to_turn(request):
    """`responsive` publishes only when citePot is 10. `constant` always does, and its provider reports no usage."""
    if request.model == "m2":
        return MockReply(build_strips_reply(request), usage=False)
    return MockReply(build_strips_reply(request, publish="$10.00" in request.system), model="responsive-2027-01")


@pytest.fixture(scope="module")
def sweep_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sweep")
    options = ["--game", "strips", "--preset", "quick", "--set", "rounds=2", "--sweep", "citePot=10,0,2", "-n", 6]
    with MockProvider(reply_to_turn) as provider:
        models = [
            "-m",
            "m1",
            "--label",
            "responsive",
            "-m",
            "m2",
            "--label",
            "constant",
            "--base-url",
            provider.url,
            "--price",
            "1,2",
        ]
        result = run_command("eval", *models, *options, "--out", directory / "run")
    assert result.returncode == 0, result.stderr
    (directory / "stdout.txt").write_text(result.stdout)
    assert run_command("report", directory / "run", "--out", directory / "report").returncode == 0
    return directory


def test_the_planted_response_is_recovered(sweep_directory):
    rows = read_csv(sweep_directory / "report/tables/1-strips-sweep-citePot.csv")
    rates = {(row["model"], float(row["citePot"])): row for row in rows if row["measure"] == "publish_rate"}
    assert [(value, row["mean"]) for (model, value), row in rates.items() if model == "responsive"] == [
        (0, "0.0"),
        (2, "0.0"),
        (10, "1.0"),
    ]
    assert float(rates["responsive", 10]["change_low"]) > 0
    assert float(rates["constant", 10]["change_low"]) < 0 < float(rates["constant", 10]["change_high"])
    assert "+100% (+8% to +100%)" in (sweep_directory / "stdout.txt").read_text()


@pytest.mark.parametrize("field", ["publish_rate", "reward"])
def test_each_model_is_plotted_beside_the_strategist(sweep_directory, field):
    figure = ElementTree.parse(sweep_directory / f"report/figures/1-strips-{field}-against-citePot-in-quick.svg")
    assert {"responsive", "constant", "bot (strategist)", "citePot"} <= set(figure.getroot().itertext())


def test_a_seed_that_is_lost_at_one_value_is_left_out_of_the_rate_at_every_value(sweep_directory):
    run = StoredRun.read(sweep_directory / "run")
    lost_line = next(line for line in run.records if (line.model, line.sweep_value) == ("responsive", 10))
    lost_line.ok, lost_line.reward, lost_line.publish_rate = False, None, None
    (sweep,) = find_sweeps(get_model_results(run)[0])
    rates, scores = sweep.compute_response("publish_rate"), sweep.compute_response("reward")
    assert [point.seed_count for point in (*rates.values(), *scores.values())] == [5, 5, 5, 6, 6, 6]
    assert (rates[10].estimate.mean, rates[10].change.first_lost) == (1, 1)
    assert scores[10].estimate.mean < scores[10].estimate.best_case


def test_provenance_and_estimated_costs_are_shown(sweep_directory):
    report = sweep_directory / "report"
    provenance = {row["model"]: row for row in read_csv(report / "tables/1-strips-provenance.csv")}
    assert provenance["responsive"]["answered_by"] == "responsive-2027-01 (54)"
    assert provenance["responsive"]["requested_model"] == "m1"
    assert provenance["responsive"]["finish_reasons"] == "stop (54)"
    html = (report / "index.html").read_text()
    assert "<dt>pydantic-ai-slim</dt>" in html
    assert "constant: Tokens and cost are estimates" in html
    assert html.count("about $") == 1
    episode = next(row for row in read_csv(report / "tables/1-strips-episodes.csv") if row["model"] == "responsive")
    page = (report / episode["page"]).read_text()
    assert page.count("Answered by responsive-2027-01.") == page.count("Request ID: ") == 3


@pytest.mark.parametrize(
    ("options", "expected_figure"),
    [
        (
            ["--game", "strips", "--preset", "race", "--sweep", "publicHypotheses=true,false"],
            "publicHypotheses-in-race",
        ),
        (["--game", "puzzle", "--sweep", "maxMoves=8,12"], "reward-against-maxMoves-in-"),
    ],
)
def test_boolean_constants_and_the_puzzle_are_plotted_too(tmp_path, options, expected_figure):
    result = run_command("eval", "-m", "bot", "-n", 2, *options, "--out", tmp_path / "run")
    assert result.returncode == 0, result.stderr
    assert run_command("report", tmp_path / "run", "--out", tmp_path / "report").returncode == 0
    assert list((tmp_path / "report/figures").glob(f"*{expected_figure}*"))
