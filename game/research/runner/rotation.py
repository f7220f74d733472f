"""Rotating players through the seats between episodes, since some seats have an advantage."""


def compute_seat_order(player_count: int, episode_index: int) -> list[int]:
    """Return the player index for each seat. Each takes every seat, and precedes each opponent half the time."""
    cycle_count, shift = divmod(episode_index, player_count)
    order = [(seat + shift) % player_count for seat in range(player_count)]
    return order[::-1] if cycle_count % 2 else order
