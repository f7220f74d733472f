"""Sixty students behind one address, at a real site with its limits on."""

import csv
import io
import random
import re
import zipfile
from collections import Counter, defaultdict
from statistics import fmean

import pytest

from tests.services.classrooms.http_users import HttpUser, create_classroom
from tests.site import Site, wait_until

pytestmark = pytest.mark.slow

ROUNDS = 4
PUBLISH_PROBABILITIES = {"$1.50": 0.8, "$0.10": 0.2}
"""The simulated effect: a student's probability of publishing, by the citation payment on their page."""


class SimulatedStudent(HttpUser):
    def open_assigned_table(self, link):
        page = self.get(link)
        self.table = page.url.path
        assert self.table.startswith("/t/")
        assert not re.search("open-science|closed-shop", page.text)
        self.publish_probability = PUBLISH_PROBABILITIES[re.search(r"(\$[\d.]+) when a published card", page.text)[1]]

    def choose_move(self, turn, rng):
        fields = {
            "turn": turn,
            "publish": rng.random() < self.publish_probability,
            "experiment": "".join(rng.choices("RBGY", k=4)),
        }
        fields |= {f"answer-{number}": "pass" for number in range(1, 7)}
        wait_until(lambda: self.post(f"{self.table}move/", **fields).status_code == 204)


def read_csv_rows(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(f"{name}.csv").decode("utf-8-sig"))))


def test_a_planted_difference_survives_a_dropout_a_latecomer_a_new_device_and_a_restart(tmp_path):
    rng = random.Random(1)
    with Site(tmp_path, ELEUSIS_LIMITS="on") as site:
        teacher = HttpUser(site, "teacher")
        link = create_classroom(teacher, turn_seconds=600, **{"t1-rounds": ROUNDS, "t2-rounds": ROUNDS})
        *students, latecomer = (SimulatedStudent(site, f"Pupil {number}") for number in range(1, 61))
        for student in students:
            student.submit_user_form(link, label=student.name)

        def play_turns(*turns):
            for turn in turns:
                for student in students:
                    student.choose_move(turn, rng)

        teacher.submit_user_form(f"{link}teach/start/", game=1, everyone="")
        for student in students:
            student.open_assigned_table(link)
            student.submit_user_form(
                f"{student.table}back/"
            )  # On a slow machine, the first to join may have been marked away.
        play_turns(1)
        wait_until(lambda: teacher.get(f"{link}teach/").text.count("turn 2 of 5") == 12)

        latecomer.submit_user_form(link, label=latecomer.name)
        latecomer.open_assigned_table(link)
        students.append(latecomer)
        play_turns(2)

        students.pop(6)
        teacher.submit_user_form(f"{link}teach/hand-to-bot/", student=7)
        new_device = SimulatedStudent(site, students[0].name, "laptop")
        assert new_device.post(link, label="pupil 1").status_code == 409
        new_device.submit_user_form(link, label="pupil 1", resume="")
        word = re.search(r'name="word" value="(\w+)"', teacher.get(f"{link}teach/").text)[1]
        teacher.submit_user_form(f"{link}teach/answer/", student=1, word=word, grant="")
        new_device.open_assigned_table(link)
        assert students[0].post(f"{new_device.table}move/", turn=3).status_code == 403
        students[0] = new_device
        play_turns(3)

        site.kill()
        site.start()
        play_turns(4, 5)
        wait_until(lambda: "Game 1 of 2 has ended" in teacher.get(f"{link}teach/").text)
        teacher.submit_user_form(f"{link}teach/start/", game=2)
        for student in students:
            student.open_assigned_table(link)
            student.submit_user_form(f"{student.table}back/")
        play_turns(1, 2, 3, 4, 5)
        wait_until(lambda: "Game 2 of 2 has ended" in teacher.get(f"{link}teach/").text)
        archive = zipfile.ZipFile(io.BytesIO(teacher.get(f"{link}data.zip").content))
        debrief = teacher.get(f"{link}debrief/").text
    assert "ERROR" not in site.log.read_text()

    participants, seats, moves = (read_csv_rows(archive, name) for name in ("participants", "seats", "moves"))
    assert [row["label"] for row in participants] == [f"Pupil {number}" for number in range(1, 61)]
    assert Counter(row["game"] for row in participants) == {"1; 2": 59, "1": 1}
    assert Counter(row["treatment"] for row in participants) == {
        "open-science, rounds 4": 30,
        "closed-shop, rounds 4": 30,
    }
    by_seat = {(row["participant"], row["game"]): row for row in seats}
    assert (by_seat["60", "1"]["firstTurn"], by_seat["7", "1"]["finish"]) == ("2", "forfeit")
    assert [row["byBot"] for row in moves if row["participant"] == "7"] == ["False"] * 2 + ["True"] * 3
    assert all(float(row["decisionSeconds"]) > 0 for row in moves if row["participant"] == "1")
    participants_by_episode = defaultdict(set)
    for row in seats:
        participants_by_episode[row["episode"]].add(row["participant"])
    assert len(set(map(frozenset, participants_by_episode.values()))) == 24

    choices = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for row in moves:
        if row["mode"] and row["byBot"] == "False":
            choices[row["treatment"]][row["episode"]][row["participant"]].append(row["mode"] != "hoard")
    rates = {
        treatment: fmean(fmean(map(fmean, table.values())) for table in tables.values())
        for treatment, tables in choices.items()
    }
    difference = rates["closed-shop, rounds 4"] - rates["open-science, rounds 4"]
    assert difference == pytest.approx(-0.6, abs=0.12)
    displayed_difference, low, high = map(
        int, re.search(r"−(\d+) points \(95% interval −(\d+) to −(\d+)\)", debrief).groups()
    )
    assert -displayed_difference == pytest.approx(100 * difference, abs=0.51)
    assert low > displayed_difference > high > 30
