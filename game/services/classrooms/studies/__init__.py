"""What a class measures in each game. A game that is not listed here cannot be played in a class."""

from game.services.classrooms.studies import cards, strips
from game.services.classrooms.studies.base import Study

STUDIES: dict[str, Study] = {study.game.key: study for study in (strips.STUDY, cards.STUDY)}
