"""The benchmark's suite for each game."""

from game.research.evaluation.suites.base import Suite
from game.research.evaluation.suites.cards import CardsSuite
from game.research.evaluation.suites.puzzle import PuzzleSuite
from game.research.evaluation.suites.strips import StripsSuite

SUITES: dict[str, type[Suite]] = {suite.game.key: suite for suite in (CardsSuite, StripsSuite, PuzzleSuite)}
