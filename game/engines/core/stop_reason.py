"""The reasons for which a self-paced seat stops playing."""

from enum import StrEnum


class StopReason(StrEnum):
    SOLVED = "solved"
    MAX_TURNS = "max_turns"
    INVALID_ACTIONS = "invalid_actions"
    TEAMMATE_SOLVED = "teammate_solved"
    DEADLINE = "deadline"

    LEFT = "left"
    """Its player resigned, or left the team."""
    STOPPED = "stopped"
    """Someone else ended its game, or the site did."""
    MAX_CALLS = "max_calls"
    """Its model used all the calls or tokens that one game allows."""
    CONTEXT_OVERFLOW = "context_overflow"
    """The conversation exceeded its model's context window."""
    CONTENT_FILTER = "content_filter"
    """The provider's filter refused the conversation."""
    PROVIDER_ERROR = "provider_error"
    """The provider stopped responding, or rejected the API key."""
    ALLOWANCE = "allowance"
    """Its owner's daily allowance of model calls was used up."""


INTERRUPTIONS = frozenset({StopReason.STOPPED, StopReason.PROVIDER_ERROR, StopReason.ALLOWANCE})
"""The retirement reasons that the player did not cause."""
RETIREMENTS = INTERRUPTIONS | {
    StopReason.LEFT,
    StopReason.MAX_CALLS,
    StopReason.CONTEXT_OVERFLOW,
    StopReason.CONTENT_FILTER,
}
"""The reasons that may be given to `retire`. The others follow from the rules."""
