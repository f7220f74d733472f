"""Assigning students to treatments, tables and seats, at random and in balance."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from math import ceil
from typing import NamedTuple

from game.common.rng import create_rng
from game.services.classrooms.design import ClassroomDesign


class PreviousAssignment(NamedTuple):
    """Where a student last played. An arm is all the students who go through the treatments in one order."""

    arm: int
    group: int


@dataclass(frozen=True, kw_only=True)
class TableAssignment:
    """One table of a game."""

    group: int
    treatment: int
    seed: int
    students: list[int | None]
    """By seat: a participant's number, or None for a bot."""


def assign_tables(
    design: ClassroomDesign,
    seed: int,
    game: int,
    students: Collection[int],
    previous_assignments: Mapping[int, PreviousAssignment],
) -> list[TableAssignment]:
    """Assign `students` to tables for `game`. `previous_assignments` covers everyone who has played before.

    The tables are shuffled, so that a table's number does not reveal its treatment.
    """
    rng = create_rng(seed, f"assignment {game}")
    shuffled = rng.sample(sorted(students), len(students))
    # Groups are numbered within their game, so that a new one never takes the number of an earlier game's.
    group_numbers = count(1000 * game + 1)
    groups = []
    for arm, members in _assign_arms(design, shuffled, previous_assignments, rng).items():
        existing_groups, ungrouped = (
            ({}, members) if design.regroup else _restore_groups(design, members, previous_assignments)
        )
        new_groups = {next(group_numbers): table for table in _split_into_tables(ungrouped, design.table_size)}
        groups += [(arm, group, table) for group, table in (existing_groups | new_groups).items()]
    rng.shuffle(groups)
    shared_seed = rng.getrandbits(128)
    return [
        TableAssignment(
            group=group,
            treatment=design.get_treatment_index(arm, game),
            seed=shared_seed if design.share_rules else rng.getrandbits(128),
            students=_assign_seats(design, table, rng),
        )
        for arm, group, table in groups
    ]


def _assign_arms(
    design: ClassroomDesign,
    students: list[int],
    previous_assignments: Mapping[int, PreviousAssignment],
    rng: random.Random,
) -> dict[int, list[int]]:
    """Keep each student in their arm, and put each newcomer in the smallest."""
    arms: dict[int, list[int]] = {arm: [] for arm in rng.sample(range(len(design.treatments)), len(design.treatments))}
    for student in students:
        if student in previous_assignments:
            arms[previous_assignments[student].arm].append(student)
    for student in students:
        if student not in previous_assignments:
            min(arms.values(), key=len).append(student)
    return arms


def _restore_groups(
    design: ClassroomDesign, students: list[int], previous_assignments: Mapping[int, PreviousAssignment]
) -> tuple[dict[int, list[int]], list[int]]:
    """Restore the previous groups, and fill their vacancies with newcomers. Also return the students left over."""
    groups: dict[int, list[int]] = defaultdict(list)
    newcomers: list[int] = []
    ungrouped: list[int] = []
    for student in students:
        if student in previous_assignments and len(groups[previous_assignments[student].group]) < design.table_size:
            groups[previous_assignments[student].group].append(student)
        else:
            newcomers.append(student)
    for student in newcomers:
        open_groups = [group for group in groups.values() if len(group) < design.table_size]
        min(open_groups, key=len, default=ungrouped).append(student)
    return groups, ungrouped


def _split_into_tables(students: list[int], table_size: int) -> list[list[int]]:
    """Split `students` evenly among the fewest tables of at most `table_size`."""
    table_count = ceil(len(students) / table_size)
    return [students[start_index::table_count] for start_index in range(table_count)]


def _assign_seats(design: ClassroomDesign, students: list[int], rng: random.Random) -> list[int | None]:
    bot_count = design.table_size - len(students) if design.bot else 0
    seats: list[int | None] = [*students, *[None] * bot_count]
    rng.shuffle(seats)
    return seats
