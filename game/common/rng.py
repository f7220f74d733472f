"""Seeded random number generators."""

import random

SEAT_ALIASES = (
    "Axle", "Bellows", "Bobbin", "Cam", "Crank", "Dynamo", "Ferrule", "Gimbal", "Gizmo", "Grommet",
    "Lathe", "Magnet", "Pawl", "Pinion", "Piston", "Pulley", "Ratchet", "Rivet", "Rotor", "Spindle",
    "Tappet", "Toggle", "Valve", "Winch",
)  # fmt: skip


def create_rng(seed: int, purpose: str) -> random.Random:
    """Return a generator seeded by `seed` and `purpose`, independent of the generator for any other purpose."""
    return random.Random(f"{seed}/{purpose}")


def draw_aliases(seed: int, seat_count: int) -> list[str]:
    return create_rng(seed, "aliases").sample(SEAT_ALIASES, seat_count)
