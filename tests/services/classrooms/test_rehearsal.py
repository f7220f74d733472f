import io
import zipfile
from collections import Counter, defaultdict

import msgspec
import pytest
from django.core.management import CommandError, call_command

from game.engines.core import tidy_data
from game.services.classrooms import archive, dataset, rehearsal
from game.services.classrooms.debrief import Debrief
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.services.classrooms.studies import STUDIES
from tests.services.classrooms.test_whole_class import read_csv_rows

pytestmark = pytest.mark.django_db


def rehearse_class(design, student_count):
    participants = rehearsal.get_participant_rows(design, student_count)
    return dataset.merge_table_rows(participants, rehearsal.iter_table_rows(design, student_count, seed=0))


def test_the_command_writes_a_class_whose_files_agree(tmp_path):
    archive_path, output = tmp_path / "class.zip", io.StringIO()
    arguments = ["rehearse", "--students", "38", "--treatments", "race,quick", "--games", "2", "--out", archive_path]
    call_command("class", *arguments, stdout=output)
    assert "38 students at 16 tables" in output.getvalue()
    data = zipfile.ZipFile(archive_path)
    names = ["participants", "episodes", "seats", "moves", "tests", "citations"]
    assert data.namelist() == [f"{name}.csv" for name in (*names, "codebook")]
    documented_columns = [(row["file"], row["column"]) for row in read_csv_rows(data, "codebook") if row["meaning"]]
    assert documented_columns == [(f"{name}.csv", column) for name in names for column in read_csv_rows(data, name)[0]]
    assert Counter(row["treatment"] for row in read_csv_rows(data, "participants")) == {"race": 19, "quick": 19}
    credit, correct_counts = defaultdict(float), Counter()
    for row in read_csv_rows(data, "citations"):
        credit[row["episode"], row["seat"]] += float(row["amount"])
    correct_counts.update(
        (row["episode"], row["seat"]) for row in read_csv_rows(data, "tests") if row["right"] == "True"
    )
    for seat in read_csv_rows(data, "seats"):
        assert credit[seat["episode"], seat["seat"]] == pytest.approx(float(seat["credit"]), abs=1e-4)
        assert correct_counts[seat["episode"], seat["seat"]] == int(seat["correct"])
    assert {row["byBot"] for row in read_csv_rows(data, "moves")} == {"True"}
    with pytest.raises(CommandError, match="already exists"):
        call_command("class", *arguments)


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_the_codebook_has_every_column_that_a_game_exports_and_no_other(study):
    config = next(iter(study.game.rules.presets.values())).config
    treatment = Treatment(name="only", constants=msgspec.to_builtins(config))
    design = ClassroomDesign(
        game_key=study.game.key, treatments=[treatment], games=1, table_size=study.game.rules.seats[0]
    )
    tables = rehearse_class(design, design.table_size)
    for table, columns in archive.build_codebook(design).items():
        exported_columns = {column for row in tables[table] for column in row} - {
            "interruption"
        }  # No model sits in a class.
        may_be_missing = {"joined", *tidy_data.list_columns("episodes", [study.game])}
        assert exported_columns <= set(columns) <= exported_columns | may_be_missing


@pytest.mark.parametrize(
    ("change", "share_rules", "expects_warning"),
    [
        ({"catalogue": "frontier"}, True, True),
        ({"catalogue": "frontier"}, False, False),
        ({"machines": 2}, True, False),
    ],
)
def test_the_debrief_warns_when_each_treatment_shared_a_rule_of_its_own(change, share_rules, expects_warning):
    treatments = [Treatment(name="a", constants={"rounds": 2}), Treatment(name="b", constants={"rounds": 2} | change)]
    design = ClassroomDesign(game_key="strips", treatments=treatments, games=2, table_size=5, share_rules=share_rules)
    assert Debrief(design, rehearse_class(design, 10), []).rules_differ == expects_warning


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["--students", "0"], "--students must be from 1 to 400"),
        (["--treatments", "quick,quick"], "different presets"),
        (["--treatments", "quik"], "There is no preset 'quik'"),
        (["--bot", "dean"], "There is no bot 'dean'"),
    ],
)
def test_a_bad_option_is_named(tmp_path, arguments, expected_error):
    with pytest.raises(CommandError, match=expected_error):
        call_command("class", "rehearse", "--out", tmp_path / "class.zip", *arguments)
