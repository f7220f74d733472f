from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from game.services.classrooms.assignment import PreviousAssignment, assign_tables
from game.services.classrooms.design import ClassroomDesign, Treatment


def build_design(treatment_count=2, **choices):
    named_treatments = [Treatment(name=str(number), constants={}) for number in range(treatment_count)]
    return ClassroomDesign(
        game_key="strips", treatments=named_treatments, games=3, **{"table_size": 5, "bot": "postdoc"} | choices
    )


def get_origins_after(plan, game, tables):
    return {
        student: PreviousAssignment(plan.get_arm_index(table.treatment, game), table.group)
        for table in tables
        for student in table.students
        if student is not None
    }


def get_treatment_by_student(tables):
    return {student: table.treatment for table in tables for student in table.students if student is not None}


def get_student_groups(tables):
    return {frozenset(table.students) - {None} for table in tables}


@given(st.integers(1, 90), st.integers(1, 4), st.integers(), st.booleans(), st.booleans())
def test_everyone_is_seated_once_in_balance_and_keeps_or_rotates(size, count, seed, rotate, regroup):
    plan, students = build_design(count, rotate=rotate, regroup=regroup), range(1, size + 1)
    first = assign_tables(plan, seed, 1, students, {})
    second = assign_tables(plan, seed, 2, students, get_origins_after(plan, 1, first))
    for tables in (first, second):
        assert sorted(student for table in tables for student in table.students if student) == list(students)
        sizes = [Counter(get_treatment_by_student(tables).values())[treatment] for treatment in range(count)]
        assert max(sizes) - min(sizes) <= 1
        assert {len(table.students) for table in tables} == {5}
        assert len(tables) == sum(-(-size // 5) for size in sizes)
    assert get_treatment_by_student(second) == {
        student: (previous_treatment + rotate) % count
        for student, previous_treatment in get_treatment_by_student(first).items()
    }
    if not regroup:
        assert get_student_groups(first) == get_student_groups(second)


def test_the_order_of_joining_decides_neither_treatment_nor_seat():
    draws = [assign_tables(build_design(), seed, 1, range(1, 21), {}) for seed in range(300)]
    assert 120 < sum(get_treatment_by_student(tables)[1] for tables in draws) < 180
    assert 120 < sum(tables[0].treatment for tables in draws) < 180
    assert {table.students.index(1) for tables in draws for table in tables if 1 in table.students} == set(range(5))


def test_a_newcomer_fills_the_gap_that_a_dropout_left_in_a_kept_group():
    plan = build_design(regroup=False)
    first = assign_tables(plan, 0, 1, range(1, 21), {})
    second = assign_tables(plan, 0, 2, range(2, 22), get_origins_after(plan, 1, first))
    assert get_student_groups(second) == {
        frozenset(21 if student == 1 else student for student in old_group) for old_group in get_student_groups(first)
    }


def test_tables_share_a_seed_only_if_asked_and_only_within_a_game():
    def get_table_seeds(game, **choices):
        return {table.seed for table in assign_tables(build_design(**choices), 0, game, range(20), {})}

    assert (len(get_table_seeds(1)), len(get_table_seeds(1, share_rules=True))) == (4, 1)
    assert get_table_seeds(1, share_rules=True) != get_table_seeds(2, share_rules=True)


def test_with_no_bot_tables_are_smaller():
    assert sorted(len(table.students) for table in assign_tables(build_design(1, bot=""), 0, 1, range(11), {})) == [
        3,
        4,
        4,
    ]
