"""What `eleusis report` may delete, and what it must not write."""

import json
import shutil
from pathlib import Path

from tests.commands import run_command
from tests.research.evaluation.stored_runs import write_cards_run

STORED_RUN = Path(__file__).parents[2] / "stored/0.2.0/run"


def read_files(directory):
    return {str(path.relative_to(directory)): path.read_text() for path in directory.rglob("*") if path.is_file()}


def test_a_second_report_deletes_only_the_files_of_the_first(tmp_path):
    output_directory, short_run = tmp_path / "report", write_cards_run(tmp_path / "short", [0.5])
    run_command("report", write_cards_run(tmp_path / "long", [0.5] * 3), STORED_RUN, "--out", output_directory)
    user_files = dict.fromkeys(["notes.md", "figures/mine.svg", "tables/1-cards-edited.csv", "episodes/x.html"], "mine")
    for name, text in user_files.items():
        (output_directory / name).write_text(text)
    assert run_command("report", short_run, "--out", output_directory).returncode == 0
    run_command("report", short_run, "--out", tmp_path / "fresh")
    assert read_files(output_directory) == read_files(tmp_path / "fresh") | user_files


def test_a_users_file_is_not_overwritten(tmp_path):
    output_directory = tmp_path / "report"
    run_command("report", write_cards_run(tmp_path / "short", [0.5]), "--out", output_directory)
    (output_directory / "episodes/1-cards-2.html").write_text("mine")
    expected_files = read_files(output_directory)
    result = run_command("report", write_cards_run(tmp_path / "long", [0.5] * 2), "--out", output_directory)
    assert "1-cards-2.html is not part of the earlier report" in result.stderr
    assert read_files(output_directory) == expected_files


def test_another_site_with_the_same_file_names_is_not_taken_for_a_report(tmp_path):
    expected_files = {"index.html": "<title>Mine</title>", "report.css": "", "figures/1-cards-ranking.svg": ""}
    (tmp_path / "figures").mkdir()
    for name, text in expected_files.items():
        (tmp_path / name).write_text(text)
    assert "holds no report" in run_command("report", STORED_RUN, "--out", tmp_path).stderr
    assert read_files(tmp_path) == expected_files


def test_the_password_in_an_old_runs_base_url_is_not_shown(tmp_path):
    base_url = "http://ada:hunter2@localhost:8080/v1"
    error = f"Could not reach {base_url}/: refused."
    run = shutil.copytree(STORED_RUN, tmp_path / "run")
    summary, line = (json.loads((run / name).read_text()) for name in ("summary.json", "episodes.jsonl"))
    summary["settings"]["base_url"] = base_url
    trace = {"calls": [[{"system": "", "sent": [], "error": error}]], "deliveries": [], "replay": None}
    (run / "summary.json").write_text(json.dumps(summary))
    (run / "episodes.jsonl").write_text(json.dumps(line | {"ok": False, "reward": None, "error": error, "calls": 1}))
    (run / line["trace"]).write_text(json.dumps(trace))
    run_command("report", run, "--out", tmp_path / "report")
    files = read_files(tmp_path / "report") | {"compare": run_command("compare", run, STORED_RUN).stdout}
    assert [name for name, text in files.items() if "hunter2" in text] == []
    for name in ("index.html", "episodes/1-cards-1.html", "tables/1-cards-episodes.csv", "compare"):
        assert "http://localhost:8080/v1" in files[name]
