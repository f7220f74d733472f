from itertools import permutations

import pytest

from game.research.runner.rotation import compute_seat_order


@pytest.mark.parametrize("player_count", [2, 3, 5])
def test_each_player_takes_every_seat_alike_and_sits_ahead_of_each_rival_half_the_time(player_count):
    orders = [compute_seat_order(player_count, episode) for episode in range(2 * player_count)]
    for seat in range(player_count):
        assert sorted(order[seat] for order in orders) == sorted([*range(player_count)] * 2)
    for first, second in permutations(range(player_count), 2):
        assert sum(order.index(first) < order.index(second) for order in orders) == player_count
