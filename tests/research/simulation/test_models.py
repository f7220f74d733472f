"""`eleusis simulate` with models in some seats."""

import csv
import json
import subprocess

import pytest
from django.core.management import CommandError

from game.models import LanguageModel
from tests.bot_files import run_command
from tests.research.evaluation.games import build_strips_reply
from tests.research.llm.provider import OUT_OF_CREDIT, MockProvider, MockReply
from tests.site import MANAGE, Site, wait_until

ARGUMENTS = ["simulate", "--preset", "quick", "--seats", "model:m,openbook,hoarder,freerider,strategist", "--json"]


@pytest.fixture(scope="module")
def provider():
    with MockProvider(build_strips_reply) as running_provider:
        yield running_provider


@pytest.fixture(scope="module")
def site(tmp_path_factory, provider):
    stopped_site = Site(tmp_path_factory.mktemp("site"))
    stopped_site.run_management_command("migrate")
    stopped_site.run_shell(
        f"LanguageModel.objects.create(name='m', provider='compatible', model='m', base_url='{provider.url}')"
    )
    return stopped_site


def test_a_model_that_never_moves_earns_nothing_and_the_command_says_so(site, provider, tmp_path):
    provider.script = lambda request: "hi"
    result = site.run_management_command(
        *ARGUMENTS, "--episodes", "2", "--out", tmp_path, "--extra-body", '{"top_k": 7}'
    )
    report = json.loads(result.stdout)
    assert (report["seats"][0]["score"], report["seats"][0]["winRate"], report["seats"][0]["fallbacks"]) == (0, 0, 12)
    assert (result.returncode, "model:m never made a legal move" in result.stderr) == (1, True)
    assert (provider.recorded_requests[-1].body["top_k"], report["models"]["model:m"]["extraBody"]) == (7, {"top_k": 7})
    seats = csv.DictReader((tmp_path / "seats.csv").read_text("utf-8-sig").splitlines())
    assert [(row["finish"], row["botTurns"]) for row in seats if row["kind"] == "model"] == [("forfeit", "12")] * 2


def test_a_killed_simulation_resumes_without_repeating_model_calls(site, provider, tmp_path):
    provider.recorded_requests.clear()
    provider.script = lambda request: MockReply(
        build_strips_reply(request), delay=30 * (len(provider.recorded_requests) == 14)
    )
    arguments = [*ARGUMENTS, "--episodes", "3", "--jobs", "1", "--out", str(tmp_path)]
    with subprocess.Popen([*MANAGE, *arguments], env=site.environment) as process:
        wait_until(lambda: len(provider.recorded_requests) == 14, 60)
        process.kill()
    assert "other settings" in site.run_management_command(*arguments, "--set", "citePot=2").stderr
    result = site.run_management_command(*arguments)
    assert (json.loads(result.stdout)["episodes"], len(provider.recorded_requests)) == (3, 14 + 24)
    assert len((tmp_path / "moves.csv").read_text().splitlines()) == 1 + 3 * 12 * 5


def test_a_providers_failure_stops_a_simulation_and_says_how_to_resume(db, tmp_path):
    arguments = [*ARGUMENTS, "--episodes", 2, "--jobs", 1, "--out", tmp_path]
    with MockProvider(
        lambda request: OUT_OF_CREDIT if len(failing_provider.recorded_requests) == 13 else build_strips_reply(request)
    ) as failing_provider:
        LanguageModel.objects.create(name="m", provider="compatible", model="m", base_url=failing_provider.url)
        with pytest.raises(CommandError, match="the same command goes on"):
            run_command(*arguments)
        assert (json.loads(run_command(*arguments))["episodes"], len(failing_provider.recorded_requests)) == (
            2,
            13 + 12,
        )


def test_a_password_in_a_models_base_url_is_neither_stored_nor_printed(db, tmp_path):
    with MockProvider(build_strips_reply) as provider:
        url = provider.url.replace("//", "//user:hunter2@")
        LanguageModel.objects.create(name="m", provider="compatible", model="m", base_url=url)
        output = run_command(*ARGUMENTS, "--episodes", 1, "--out", tmp_path)
    assert json.loads(output)["models"]["model:m"]["baseUrl"] == provider.url
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
