import random
from statistics import fmean, stdev

import pytest

from game.services.classrooms import estimates
from game.services.classrooms.assignment import PreviousAssignment, assign_tables
from game.services.classrooms.design import ClassroomDesign, Treatment
from game.services.classrooms.estimates import StudentObservation

TWO_TREATMENTS = [Treatment(name=name, constants={}) for name in "ab"]


def build_independent_observations(values, first=0):
    return [StudentObservation(f"table {index}", index, index, value) for index, value in enumerate(values, first)]


def test_with_independent_tables_the_interval_is_students_t():
    assert estimates.estimate_mean(build_independent_observations([1, 2, 3, 6])) == pytest.approx(
        (3, 3.182 * stdev([1, 2, 3, 6]) / 2)
    )
    assert estimates.estimate_difference(
        build_independent_observations([4, 6, 8]), build_independent_observations([1, 2, 3], 3)
    ) == pytest.approx((4, 2.776 * (5 / 3) ** 0.5))


def test_more_students_at_the_same_tables_do_not_narrow_it():
    replicated = [
        observation._replace(student=10 * observation.student + seat)
        for observation in build_independent_observations([1, 2, 3, 6])
        for seat in range(5)
    ]
    assert estimates.estimate_mean(replicated) == pytest.approx(
        estimates.estimate_mean(build_independent_observations([1, 2, 3, 6]))
    )


def test_groups_that_played_both_treatments_are_compared_with_themselves():
    later = [
        observation._replace(table=f"{observation.table} again")
        for observation in build_independent_observations([11, 22, 33])
    ]
    assert estimates.estimate_difference(later, build_independent_observations([10, 20, 30])) == pytest.approx(
        (2, 4.303 / 3**0.5)
    )


def test_one_group_gives_no_interval_however_many_games_it_plays():
    assert (
        estimates.estimate_mean(
            [StudentObservation("first", 1, 1, 0.2), StudentObservation("second", 1, 1, 0.4)]
        ).margin
        is None
    )


def test_groups_that_were_redrawn_with_the_same_students_are_one_unit():
    def build_table(group, students, value):
        return [StudentObservation(f"table {group}", group, student, value) for student in students]

    first_game = build_table(1001, [1, 2, 3, 4], 0.2)
    assert estimates.estimate_mean(first_game + build_table(2001, [1, 2, 3, 4], 0.4)).margin is None
    assert estimates.estimate_mean(first_game + build_table(2001, [1, 2, 3, 4, 5], 0.4)).margin is None
    assert estimates.estimate_mean(first_game + build_table(2001, [5, 6, 7, 8], 0.4)).margin == pytest.approx(1.2706)


def is_zero_in_interval(design, seed, student_sd, table_sd, student_count=60):
    """Simulate a class with no treatment effect, and random effects of size `student_sd` and `table_sd`."""
    rng = random.Random(seed)
    student_effects = {student: rng.gauss(0, student_sd) for student in range(student_count)}
    samples, origins = ([], []), {}
    for game in range(1, design.games + 1):
        for number, table in enumerate(assign_tables(design, seed, game, student_effects, origins)):
            table_effect = rng.gauss(0, table_sd)
            for student in table.students:
                origins[student] = PreviousAssignment(design.get_arm_index(table.treatment, game), table.group)
                value = student_effects[student] + table_effect + rng.gauss(0, 1)
                samples[table.treatment].append(StudentObservation(f"{game} {number}", table.group, student, value))
    low, high = estimates.estimate_difference(*samples).compute_interval()
    return low <= 0 <= high


@pytest.mark.parametrize(
    ("regroup", "rotate", "student_sd", "table_sd"),
    [(True, False, 0, 1), (True, False, 2, 0.3), (False, False, 2, 1), (False, True, 2, 1), (True, True, 1, 1)],
)
def test_with_no_difference_the_interval_covers_zero_about_95_times_in_100(regroup, rotate, student_sd, table_sd):
    design = ClassroomDesign(
        game_key="strips", treatments=TWO_TREATMENTS, games=2, table_size=5, regroup=regroup, rotate=rotate
    )
    coverage = fmean(is_zero_in_interval(design, seed, student_sd, table_sd) for seed in range(600))
    assert 0.925 <= coverage <= 0.98


@pytest.mark.parametrize(("student_count", "games", "rotate"), [(8, 2, True), (12, 2, False), (12, 5, False)])
def test_a_small_regrouped_class_keeps_its_coverage(student_count, games, rotate):
    design = ClassroomDesign(game_key="strips", treatments=TWO_TREATMENTS, games=games, table_size=5, rotate=rotate)
    assert 0.925 <= fmean(is_zero_in_interval(design, seed, 2, 0.3, student_count) for seed in range(600)) <= 0.98
