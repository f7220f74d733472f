import io
import re
import zipfile

import msgspec
import pytest

from game.engines.strips.config import PRESETS
from game.models import Classroom, Participant
from game.server import jobs
from game.services.classrooms import classrooms, outputs, simulation
from game.services.classrooms.debrief import Debrief
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.web.classrooms import data_jobs
from tests.factories import create_client, create_guest, get_page_text, play_to_end, submit_strips_move
from tests.services.classrooms.forms import get_class_tables
from tests.web.classrooms.test_classes import create_class_with_students, post_teacher_action, start_game

pytestmark = pytest.mark.django_db

MAX_CONSTANTS = {"rounds": 60, "machines": 6, "testEvery": 2, "testStrips": 12, "catalogue": "frontier"}


def create_design(constants, games):
    return ClassroomDesign(
        game_key="strips", treatments=[Treatment(name="a", constants=constants)], games=games, table_size=5
    )


@pytest.fixture
def link():
    """A class with one finished game, in which a bot made most of Ben's moves."""
    link = create_class_with_students("ada", "ben")
    code = start_game(link)
    for name in ("ada", "ben"):
        submit_strips_move(code, create_guest(name), experiment="RBGY")
    post_teacher_action(link, "hand-to-bot", student=2)
    play_to_end(code, create_guest("ada"))
    return link


@pytest.mark.parametrize(
    ("games", "path", "detail"),
    [(1, "data.zip", "is 40 students"), (1, "debrief/", "is 40 students"), (10, "data.zip", "too long to rehearse")],
)
def test_a_rehearsal_of_long_games_is_refused_before_any_simulation(monkeypatch, games, path, detail):
    link = create_class_with_students(games=games, **{f"t1-{name}": value for name, value in MAX_CONSTANTS.items()})
    monkeypatch.delattr(jobs, "get_result")
    response = create_client("teacher").get(f"{link}{path}?rehearse=150")
    assert (response.status_code, detail in response.text) == (400, True)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_shipped_preset_keeps_its_rehearsal_limit_and_forecast_size(preset):
    design = create_design(msgspec.to_builtins(PRESETS[preset].config), games=4)
    assert simulation.get_max_rehearsal_size(design) == 300
    assert simulation.count_forecast_games(design, design.treatments[0]) == 20


def test_a_forecast_of_long_games_plays_fewer():
    design = create_design(MAX_CONSTANTS, games=1)
    assert simulation.count_forecast_games(design, design.treatments[0]) == 2


def test_the_monitor_prefetches_the_forecasts_for_the_debrief(link):
    teacher = create_client("teacher")
    prefetch_url = re.search(r'id="forecast-1"\s+hx-get="([^"]+)"', teacher.get(f"{link}teach/").text)[1]
    teacher.get(prefetch_url, headers={"HX-Request": "true"})
    assert "The forecast is from tables of" in get_page_text(teacher.get(f"{link}debrief/"))


def test_a_real_debrief_has_forecasts_only_once_they_have_been_requested(link):
    teacher = create_client("teacher")
    initial_text = get_page_text(teacher.get(f"{link}debrief/"))
    assert "Earnings" in initial_text
    assert "forecast is not in these charts yet" in initial_text
    assert "No forecast for" not in initial_text
    assert "bots' forecast" not in teacher.get(f"{link}debrief/ownScore.svg").text
    update = teacher.get(f"{link}debrief/?forecast=1", headers={"HX-Request": "true"})
    assert update.text.strip().startswith("<hx-partial")
    for page in (get_page_text(update), get_page_text(teacher.get(f"{link}debrief/"))):
        assert "bots' forecast" in page
        assert "not in these charts yet" not in page


def test_the_debrief_is_the_same_as_from_every_row(link):
    classroom = Classroom.objects.get()
    design = classrooms.decode_design(classroom)
    forecasts = [outputs.compute_forecast(design, design.treatments[0])]
    expected = Debrief(design, get_class_tables(), forecasts)
    summary = outputs.build_debrief(classroom.code, None, forecasts)
    assert len(summary.charts) > 1
    assert (summary.charts, summary.ranking) == (expected.charts, expected.rank_students())


def test_a_cached_zip_is_replaced_when_a_game_ends_or_a_student_is_renamed(link):
    def read_file(name):
        return zipfile.ZipFile(io.BytesIO(create_client("teacher").get(f"{link}data.zip").content)).read(name).decode()

    assert len(read_file("episodes.csv").splitlines()) == 2
    start_game(link, game=2)
    post_teacher_action(link, "end", game=2)
    assert len(read_file("episodes.csv").splitlines()) == 3
    Participant.objects.filter(label="ada").update(label="Augusta")
    assert "Augusta" in read_file("participants.csv")


def test_deleting_a_class_evicts_its_results(link):
    teacher, classroom = create_client("teacher"), Classroom.objects.get()
    zip_jobs = [data_jobs.build_output_job(outputs.build_zip, classroom, size) for size in (None, 5)]
    contents = [teacher.get(f"{link}data.zip{query}").content for query in ("", "?rehearse=5")]
    assert [jobs.get_cached_result(job) for job in zip_jobs] == contents
    teacher.post(f"{link}delete/")
    assert [jobs.get_cached_result(job) for job in zip_jobs] == [None, None]
