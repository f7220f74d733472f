"""Formats numbers and lists for display."""

import re
from collections.abc import Sequence

# Control characters, lone surrogates (which UTF-8 cannot encode) and bidirectional overrides.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def format_money(amount: float, decimals: int = 2) -> str:
    return f"{'−' if round(amount, decimals) < 0 else ''}${abs(amount):,.{decimals}f}"


def round_parts_to_total(parts: Sequence[float], total: float) -> list[float]:
    """Round signed `parts` to cents, so that they sum to `total` as `format_money` shows it.

    The remainder goes to the parts with the largest rounding error, so each stays within a cent of its true value.
    """
    cents = [round(round(part, 2) * 100) for part in parts]
    remainder_cents = round(round(total, 2) * 100) - sum(cents)
    step = 1 if remainder_cents > 0 else -1
    indexes_by_error = sorted(range(len(parts)), key=lambda index: step * (cents[index] - parts[index] * 100))
    for index in indexes_by_error[: abs(remainder_cents)]:
        cents[index] += step
    return [cent / 100 for cent in cents]


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(names: Sequence[str]) -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def format_duration(seconds: float) -> str:
    for unit_seconds, unit in ((3600, "hour"), (60, "minute")):
        if seconds % unit_seconds == 0:
            return format_count(int(seconds // unit_seconds), unit)
    return format_count(round(seconds), "second")
