"""The strongest bot. It estimates the value of each choice in dollars, from its seat's view alone."""

from game.engines.strips.bots.strategist.bot import Strategist

__all__ = ["Strategist"]
