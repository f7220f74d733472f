"""Repeatable user journeys through the site's forms, which `pages` times."""

import re
import secrets
import time
from collections import defaultdict

from tests.services.classrooms.http_users import HttpUser
from tests.site import wait_until

STUDENTS = 40
ROUNDS = 4
ANSWERS = {f"answer-{number}": "pass" for number in range(1, 7)}
VARIABLE_PATH_PARTS = re.compile(r"\w{14}(?=/)|\w{24}|\d{4}-\d\d-\d\d|(?<=code=|beat/).*")
"""Matches a table or class code, a seat key, a date, a short code or a challenge token."""


class RequestTimer:
    """Records each request's duration by method and path, with the variable parts of the path removed."""

    def __init__(self, site):
        self.site, self.seconds = site, defaultdict(list)

    def create_timed_guest(self):
        return TimedGuest(self)

    def measure_request(self, method, path, **options):
        start = time.perf_counter()
        response = self.site.http.request(method, path, **options)
        route = VARIABLE_PATH_PARTS.sub("…", path)
        self.seconds[f"{method} {route}"].append(time.perf_counter() - start)
        assert not response.is_error, f"{path}: {response.text}"
        return response


class TimedGuest(HttpUser):
    def __init__(self, timer):
        super().__init__(timer.site, secrets.token_hex(8))
        self.request_timer = timer

    def open(self, path):
        return self.request_timer.measure_request("GET", path, headers=self.headers)

    def send(self, path, **fields):
        """Submit a form, and return the `Location` header, if any."""
        return self.request_timer.measure_request("POST", path, data=fields, headers=self.headers).headers.get(
            "Location"
        )


def run_level_journey(timer):
    player = timer.create_timed_guest()
    table = player.send("/play/", level=2)
    player.send(f"{table}draft/", turn=1, experiment="RB")
    player.send(f"{table}hint/", turn=1)
    player.send(f"{table}move/", turn=1, experiment="RBGY")
    timer.create_timed_guest().open(f"{table}along/")
    player.open("/watch/")
    player.send(f"{table}leave/")
    player.send(f"{table}again/")


def run_puzzle_journey(timer):
    player = timer.create_timed_guest()
    day = re.search(r"/puzzle/[\d-]{10}/", player.open("/puzzle/").text)[0]
    player.open(f"{day}check/")
    player.send(f"{day}hint/")
    player.send(f"{day}move/", turn=1, move="guess", rule="STARTS R")
    player.send(f"{day}give-up/")
    player.open(day)
    player.open("/puzzle/past/")
    table = player.send("/play/", game="puzzle", preset="weekday")
    player.send(f"{table}leave/")
    challenge_path = re.search(r'/puzzle/beat/[^"]+', player.get(table).text)[0]
    player.open(challenge_path)
    player.send(challenge_path)


def run_friends_journey(timer):
    host, friend, second_device = timer.create_timed_guest(), timer.create_timed_guest(), timer.create_timed_guest()
    table = host.send("/friends/")
    friend.open(f"/join/?code={table[3:9]}")
    friend.send(f"{table}join/", nickname="Ada")
    friend.send(f"{table}name/", nickname="Bea")
    host.send(f"{table}start/")
    link = re.search(rf"{table}device/\w+/", friend.open(f"{table}device/").text)[0]
    second_device.open(link)
    second_device.send(link)


def run_classroom_journey(timer):
    teacher, students = timer.create_timed_guest(), [timer.create_timed_guest() for _ in range(STUDENTS)]
    first, second = re.findall(r'<option value="(\d+)" selected>', teacher.open("/classes/").text)
    teacher.open("/classes/?game=cards")
    teacher.open(f"/classes/forecast/1/?t1-revision={first}")
    design = {"title": "Incentives", "games": 1, "rotate": "no", "regroup": "yes", "bot": "postdoc"}
    design |= {"t1-revision": first, "t2-revision": second, "t1-rounds": ROUNDS, "t2-rounds": ROUNDS}
    teacher_path = teacher.send("/classes/", **design)
    link = teacher_path.removesuffix("teach/")
    teacher.open(f"{link}invitation.svg")
    teacher.open("/rules/strips/class/")
    for student in students:
        student.open(link)
        student.send(link, label=student.name)
        student.open(link)
    teacher.send(f"{teacher_path}close-door/")
    teacher.send(f"{teacher_path}start/", game=1)
    teacher.open(teacher_path)
    teacher.send(f"{teacher_path}pause/")
    teacher.send(f"{teacher_path}resume/")
    play_classroom_game(teacher, students, link)
    teacher.send(f"{teacher_path}remove/", student=1)
    teacher.send(f"{teacher_path}readmit/", student=1)
    teacher.open(f"{link}debrief/")
    teacher.open(f"{link}debrief/ownPublishRate.svg")
    teacher.open(f"{link}data.zip")
    teacher.open(f"{link}debrief/?rehearse={STUDENTS}")
    teacher.send(f"{link}delete/")


def play_classroom_game(teacher, students, link):
    """Have the students play all but the last turn, which the teacher plays for them at all but one table."""
    tables = {student: student.get(link).url.path for student in students}
    codes = sorted({table.split("/")[2] for table in tables.values()})
    for turn in range(1, ROUNDS + 1):
        for student, table in tables.items():
            student.send(f"{table}move/", turn=turn, publish=True, experiment="RBGY"[turn % 4] * 4, **ANSWERS)
        wait_until(lambda turn=turn: teacher.get(f"{link}teach/").text.count(f"turn {turn + 1} of") == len(codes))
    teacher.send(f"{link}teach/hand-to-bot/", student=1)
    for code in codes[1:]:
        teacher.send(f"{link}teach/advance/", table=code, turn=ROUNDS + 1)
    teacher.send(f"{link}teach/end/", game=1)


JOURNEYS = (run_level_journey, run_puzzle_journey, run_friends_journey, run_classroom_journey)
