"""Settings that differ between the models of one run."""

import json

import pytest

from tests.commands import run_command
from tests.research.evaluation.games import EvalHarness, build_play_reply
from tests.research.llm.provider import MockError, MockProvider


@pytest.fixture
def bench(tmp_path):
    return EvalHarness(tmp_path)


def build_solving_reply(request):
    return build_play_reply(request, "card.color == 'red'")


def list_requests(provider):
    return sorted((request.model, request.body.get("reasoning_effort", "")) for request in provider.recorded_requests)


def test_repeated_options_pair_with_models_in_order(bench, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "second-secret")
    with MockProvider(build_solving_reply) as first, MockProvider(build_solving_reply) as second:
        result = run_command(
            *bench.arguments,
            *("-n", 1),
            *("-m", "a", "--base-url", first.url, "--api-key-var", "", "--reasoning-effort", "", "--label", "local"),
            *("-m", "b", "--base-url", second.url, "--api-key-var", "SECOND_KEY", "--reasoning-effort", "high"),
            *("--label", ""),
        )
    assert result.returncode == 0, result.stderr
    assert (list_requests(first), list_requests(second)) == ([("a", "")], [("b", "high")])
    assert "second-secret" not in str(first.recorded_requests[0].headers)
    assert second.recorded_requests[0].headers["authorization"] == "Bearer second-secret"
    assert [line["model"] for line in bench.episodes] == ["local", "b"]
    assert bench.summary["entrant_settings"]["local"]["model"] == "a"


def test_one_model_at_two_efforts_needs_no_labels(bench):
    with MockProvider(build_solving_reply) as provider:
        bench.run(provider, "-n", 1, "-m", "m", "--reasoning-effort", "low", "-m", "m", "--reasoning-effort", "high")
    assert list_requests(provider) == [("m", "high"), ("m", "low")]
    assert list(bench.summary["models"]) == ["m+low", "m+high"]


def test_model_tables_inherit_the_top_level_and_options_override_both(bench, tmp_path):
    file = tmp_path / "run.toml"
    with MockProvider(build_solving_reply) as first, MockProvider(build_solving_reply) as second:
        file.write_text(
            f'n = 1\nbase-url = "{first.url}"\nreasoning-effort = "low"\ntemperature = 1\n'
            '[[model]]\nname = "a"\ntemperature = 0.2\nextra-body = { top_k = 7 }\n'
            f'[[model]]\nname = "a"\nlabel = "remote"\nbase-url = "{second.url}"\nreasoning-effort = "high"\n'
            '[[model]]\nname = "bot"\nlabel = "reference"\n'
        )
        result = run_command(*bench.arguments, file, "--temperature", "0.5")
    assert result.returncode == 0, result.stderr
    assert (list_requests(first), list_requests(second)) == ([("a", "low")], [("a", "high")])
    bodies = [first.recorded_requests[0].body, second.recorded_requests[0].body]
    assert [(body["temperature"], body.get("top_k")) for body in bodies] == [(0.5, 7), (0.5, None)]
    assert list(bench.summary["models"]) == ["a", "remote", "reference"]


def test_a_run_takes_a_new_model_or_a_corrected_address_but_no_change_to_a_finished_model(bench):
    def run_eval(*arguments):
        return run_command(*bench.arguments, "-n", 1, "-m", "a", "--base-url", working.url, *arguments)

    with MockProvider(build_solving_reply) as working, MockProvider(lambda request: MockError(404)) as failing:
        assert run_eval().returncode == 0
        assert run_eval("-m", "b", "--base-url", failing.url).returncode == 1
        assert run_eval("-m", "b", "--base-url", working.url).returncode == 0
        result = run_eval("-m", "b", "--reasoning-effort", "", "--reasoning-effort", "low")
    assert "reasoning_effort was None and is now 'low'" in result.stderr
    assert list_requests(working) == [("a", ""), ("b", "")]


def test_a_password_in_the_address_is_never_stored_or_printed(bench):
    with MockProvider(
        lambda request: build_solving_reply(request) if request.model == "a" else MockError(404)
    ) as provider:
        url = provider.url.replace("//", "//user:hunter2@")
        arguments = [*bench.arguments, "-n", 1, "-m", "a", "-m", "b"]
        results = [run_command(*arguments, "--base-url", address) for address in (url, url, f"{url}/other")]
        results.append(run_command(*arguments, "--base-url", url.replace("hunter2", "hunter2/x")))
    assert bench.summary["settings"]["base_url"] == provider.url
    assert [request.model for request in provider.recorded_requests].count("a") == 1
    stored = [path.read_text() for path in bench.out.rglob("*") if path.is_file()]
    assert "hunter2" not in json.dumps([stored, [result.stdout + result.stderr for result in results]])


@pytest.mark.parametrize(
    ("arguments", "document", "expected"),
    [
        ("-m a -m b -m c --reasoning-effort low --reasoning-effort high", "", "There are 2 for 3"),
        ("-m a --base-url http://127.0.0.1:1 --base-url http://127.0.0.1:2", "", "There are 2 for 1"),
        ("-m a -m b --label x", "", "x is entered twice"),
        ("-m a --label bot", "", "is the name of a bot"),
        (f"-m a --label {'x' * 81}", "", "1 to 80 characters"),
        (
            "-m a --base-url http://127.0.0.1:1 -m b --base-url http://127.0.0.1:2 --api-key-var KEY",
            "",
            "would be sent to 2 addresses",
        ),
        ("-m a", "n = 1\nnum-tasks = 2", "gives num_tasks twice"),
        ("", '[[model]]\nname = "a"\nseed = 3', "seed is not a setting of one model"),
        ("", '[[model]]\nlabel = "a"', "needs a name"),
    ],
)
def test_an_ambiguous_setting_is_an_error(bench, tmp_path, arguments, document, expected):
    (file := tmp_path / "run.toml").write_text(document)
    result = run_command(*bench.arguments, file, "--dry-run", *arguments.split())
    assert (result.returncode, expected in result.stderr) == (1, True), result.stderr


def test_a_solo_run_that_stored_a_team_setting_continues_without_it(bench):
    assert run_command(*bench.arguments, "-m", "bot", "-n", 1).returncode == 0
    summary = bench.summary
    summary["settings"] |= {"deadline_seconds": 5.0, "temperature": 0.5}
    (bench.out / "summary.json").write_text(json.dumps(summary))
    result = run_command(*bench.arguments, "-m", "bot", "-n", 2)
    assert (result.returncode, len(bench.episodes)) == (0, 2), result.stderr
