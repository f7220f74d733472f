from hypothesis import given
from hypothesis import strategies as st

from game.common.formatting import format_money, round_parts_to_total


def test_the_odd_cent_goes_to_the_part_that_rounding_moved_furthest():
    assert round_parts_to_total([21.7551, 2.877, -8], 16.6321) == [21.75, 2.88, -8]


@given(st.lists(st.floats(-500, 500), min_size=1, max_size=5))
def test_parts_add_up_to_their_total_and_stay_within_a_cent(parts):
    rounded = round_parts_to_total(parts, sum(parts))
    assert format_money(sum(rounded)) == format_money(sum(parts))
    assert all(
        abs(rounded_part - exact_part) < 0.0100001 for rounded_part, exact_part in zip(rounded, parts, strict=True)
    )
