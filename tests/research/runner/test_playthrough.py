"""An episode in which seats wait for a model."""

import time

from game.research.llm import providers
from tests.bot_files import run_command
from tests.research.evaluation.games import BANK, build_play_reply, read_jsonl
from tests.research.llm.provider import MockProvider


def test_a_slow_start_of_the_providers_library_takes_none_of_a_teams_time(tmp_path, monkeypatch):
    def open_slowly(*arguments, open_connection=providers._open_connection):
        time.sleep(3)
        return open_connection(*arguments)

    monkeypatch.setattr(providers, "_open_connection", open_slowly)
    (tmp_path / "bank.csv").write_text(BANK)
    team_options = ["--dataset", tmp_path / "bank.csv", "-n", 1, "--num-agents", 2, "--deadline-seconds", 3]
    with MockProvider(lambda request: build_play_reply(request, "card.color == 'red'")) as provider:
        run_command("eval", "-m", "m", "--base-url", provider.url, *team_options, "--out", tmp_path / "run")
    assert read_jsonl(tmp_path / "run/episodes.jsonl")[0]["calls"] > 0
