"""Strips' configuration and built-in presets."""

from enum import StrEnum
from math import ceil
from typing import Annotated, Literal

from msgspec import Meta

from game.common.structs import JsonStruct
from game.engines.core.contract import ShippedPreset
from game.engines.strips.catalogue import CATALOGUES, CatalogueName

SEAT_COUNT = 5
CATALOGUE_HELP = "; ".join(f"{name} has {spec.summary}" for name, spec in CATALOGUES.items())


class Phase(StrEnum):
    RESEARCH = "research"
    TEST = "test"
    DONE = "done"


class BaseConfig(JsonStruct, frozen=True):  # type: ignore[misc]
    """The constants that every version of the replay file holds."""

    rounds: Annotated[
        int, Meta(ge=2, le=60, description="Research rounds on each machine. Each seat may run one experiment a round.")
    ] = 24
    test_every: Annotated[
        int, Meta(ge=2, le=20, description="Rounds between tests. A test also follows the last round.")
    ] = 6
    test_strips: Annotated[
        int, Meta(ge=2, le=12, multiple_of=2, description="Strips in a test: even, since half of them pass.")
    ] = 6
    experiment_cost: Annotated[
        float, Meta(ge=0, le=10, description="Dollars that an experiment costs. More rewards free-riding.")
    ] = 1.0
    knowledge_pool: Annotated[
        float,
        Meta(ge=0, le=200, description="Dollars that a test divides by right answers. More rewards hoarding."),
    ] = 20.0
    cite_pot: Annotated[
        float,
        Meta(
            ge=0,
            le=10,
            description="Dollars that a right answer pays to authors of nearby facts. More rewards publishing.",
        ),
    ] = 0.5
    catalogue: Annotated[
        CatalogueName,
        Meta(description=f"Where the rule comes from: {CATALOGUE_HELP}."),
    ] = "classic"


class Config(BaseConfig, forbid_unknown_fields=True, frozen=True):  # type: ignore[misc]
    """A table's constants. Forms and the API take their ranges and help from these annotations."""

    machines: Annotated[
        int, Meta(ge=1, le=6, description="Machines played in turn, each with its own rule. Money carries over.")
    ] = 1
    opening_facts: Annotated[
        int, Meta(ge=0, le=4, description="Facts pinned when a machine starts: a PASS first, then alternating.")
    ] = 0
    claim_prize: Annotated[
        float,
        Meta(
            ge=0,
            le=200,
            description="Dollars for naming the rule on a machine's first turn, and less later. With 0, nobody claims.",
        ),
    ] = 0.0
    claim_penalty: Annotated[float, Meta(ge=0, le=50, description="Dollars that a wrong claim costs.")] = 0.0
    notebook: Annotated[
        Literal["full", "check", "none"],
        Meta(description="The page's help: full lists the rules that fit, and check only tries the player's own."),
    ] = "full"
    public_hypotheses: Annotated[bool, Meta(description="Whether seats may state a hypothesis for all to see.")] = True

    @property
    def machine_turns(self) -> int:
        """The number of turns on each machine."""
        return self.rounds + ceil(self.rounds / self.test_every)

    def build_schedule(self) -> tuple[Phase, ...]:
        """List the phase of every turn. A test follows every `test_every` rounds, and each machine's last round."""
        phases = []
        for round_number in range(1, self.rounds + 1):
            phases.append(Phase.RESEARCH)
            if round_number % self.test_every == 0 or round_number == self.rounds:
                phases.append(Phase.TEST)
        return tuple(phases) * self.machines

    def compute_prize(self, turn: int) -> float:
        """Return `claim_prize` times the fraction of the machine's turns that remain, including `turn`."""
        turns_left = self.machine_turns - (turn - 1) % self.machine_turns
        return self.claim_prize * turns_left / self.machine_turns


PRESETS = {
    "race": ShippedPreset(
        "Three machines, and a prize for naming each rule early.",
        Config(
            machines=3,
            rounds=3,
            test_every=3,
            test_strips=4,
            opening_facts=1,
            experiment_cost=1.0,
            knowledge_pool=50.0,
            cite_pot=1.0,
            claim_prize=24.0,
            claim_penalty=4.0,
            notebook="check",
            public_hypotheses=False,
        ),
    ),
    "quick": ShippedPreset(
        "A short game on one machine.",
        Config(rounds=8, test_every=2, knowledge_pool=60.0, cite_pot=0.25),
    ),
    "standard": ShippedPreset("The published rules.", Config()),
    "open-science": ShippedPreset("Citations pay well.", Config(cite_pot=1.5)),
    "closed-shop": ShippedPreset("Citations pay next to nothing.", Config(cite_pot=0.1)),
    "frontier": ShippedPreset(
        "The hard one: the machine may join two rules.",
        Config(rounds=12, test_every=3, knowledge_pool=100.0, cite_pot=0.25, catalogue="frontier"),
    ),
}
