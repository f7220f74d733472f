"""The games that the site hosts. The first is the main one."""

from game.engines.cards.game import CARDS
from game.engines.core.contract import GameDefinition
from game.engines.puzzle.game import PUZZLE
from game.engines.strips.game import STRIPS

GAMES: dict[str, GameDefinition] = {game.key: game for game in (STRIPS, CARDS, PUZZLE)}
MAIN_GAME: GameDefinition = STRIPS
