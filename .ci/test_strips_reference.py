"""Compare Strips with the results of a reference implementation."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from game.engines.strips.catalogue import get_catalogue
from game.engines.strips.strip import STRIPS

ROOT = Path(__file__).parent.parent
REFERENCE_DIRECTORY = ROOT.parent / "shared/reference/strips"
REPLAY_PATHS = sorted((REFERENCE_DIRECTORY / "replays").glob("*.json"))


def run_eleusis(*arguments):
    return subprocess.run([sys.executable, ROOT / "manage.py", *arguments], capture_output=True, text=True, check=False)


def test_the_catalogue_matches():
    expected = [json.loads(line) for line in (REFERENCE_DIRECTORY / "catalogue.jsonl").read_text().splitlines()]
    actual = [
        (r.id, r.name, "".join(str(int(r.get_verdict(s) == "pass")) for s in STRIPS))
        for r in get_catalogue("classic").rules
    ]
    assert actual == [(rule["ruleId"], rule["name"], rule["verdicts"]) for rule in expected]


def test_all_43_replays_verify():
    process = run_eleusis("replay", "verify", *REPLAY_PATHS)
    assert (process.returncode, len(REPLAY_PATHS)) == (0, 43), process.stderr
    for path, line in zip(REPLAY_PATHS, process.stdout.splitlines(), strict=True):
        assert json.loads(line)["scores"] == pytest.approx(json.loads(path.read_text())["results"]["scores"], abs=1e-6)


@pytest.mark.parametrize("kind", ["experiment", "settle"])
def test_each_replay_is_rejected_with_one_verdict_or_payment_changed(tmp_path, kind):
    expected_errors = []
    for path in REPLAY_PATHS:
        replay = json.loads(path.read_text())
        for index, event in enumerate(replay["events"]):
            if event["kind"] == kind:
                if kind == "settle":
                    event["pool"][0] += 1e-5
                else:
                    event["verdict"] = "pass" if event["verdict"] == "fail" else "fail"
                (tmp_path / path.name).write_text(json.dumps(replay))
                expected_errors.append(f"{path.name}: event {index} ({kind})")
                break
    process = run_eleusis("replay", "verify", *tmp_path.iterdir())
    assert (process.returncode, process.stdout, len(expected_errors) >= 40) == (1, "", True)
    assert [message for message in expected_errors if message not in process.stderr] == []


@pytest.mark.parametrize(
    ("seats", "expected"),
    [
        (["openbook"] * 5, {"openbook": 2.50}),
        (["hoarder"] * 5, {"hoarder": -8.00}),
        (["openbook"] * 4 + ["freerider"], {"openbook": 4.42, "freerider": 16.00}),
        (["openbook", "hoarder"] * 2 + ["freerider"], {"openbook": 10.39, "hoarder": -8.00, "freerider": 15.99}),
    ],
)
def test_bot_scores_match_the_reference(seats, expected):
    report = json.loads(run_eleusis("simulate", "--seats", ",".join(seats), "--episodes", "2000", "--json").stdout)
    for bot, score in expected.items():
        bot_seats = [seat for seat in report["seats"] if seat["policy"] == bot]
        mean, error = (sum(seat[key] for seat in bot_seats) / len(bot_seats) for key in ("score", "scoreError"))
        print(bot, round(mean, 2), round(error, 3))
        assert abs(mean - score) < 3 * (error**2 / len(bot_seats) + 0.05**2) ** 0.5
