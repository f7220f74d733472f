"""A run's spending, appended after each call, so that it includes episodes that never finished."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from game.research.llm.call import Price
from game.research.runner.run_directory import RunDirectory
from game.research.runner.usage import Usage

LEDGER_FILE = "spending.jsonl"


class Charge(Struct):
    model: str
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0.0

    def add(self, other: Charge | Usage) -> None:
        self.tokens_in += other.tokens_in
        self.tokens_out += other.tokens_out
        self.cost += other.cost or 0.0


class Ledger:
    def __init__(self, directory: RunDirectory, initial_charges: Iterable[Charge], prices: Mapping[str, Price]) -> None:
        """Load the ledger, or `initial_charges` if there is none. Apply `prices`, and compact to one row per model."""
        self.directory = directory
        charges = (
            directory.read_records(Charge, LEDGER_FILE) if (directory.path / LEDGER_FILE).exists() else initial_charges
        )
        totals: dict[str, Charge] = {}
        for charge in charges:
            totals.setdefault(charge.model, Charge(charge.model)).add(charge)
        for model, charge in totals.items():
            if price := prices.get(model):
                charge.cost = price.compute_cost(charge.tokens_in, charge.tokens_out)
        if totals:
            directory.write_records(list(totals.values()), LEDGER_FILE)
        self.total_cost = sum(charge.cost for charge in totals.values())

    def record_charge(self, charge: Charge) -> None:
        self.directory.append_records([charge], LEDGER_FILE)
        self.total_cost += charge.cost
