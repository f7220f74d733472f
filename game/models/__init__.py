"""The site's Django models."""

from game.models.bank import Bank
from game.models.classroom import Classroom, ClassTable, Participant, Sitting
from game.models.daily import Attempt, Daily
from game.models.episode import Call, Episode, Event, Move, Seat
from game.models.heartbeat import Heartbeat
from game.models.message import MessageKey
from game.models.policy import Allowance, LanguageModel, Policy
from game.models.preset import InstalledPreset, Preset, Revision
from game.models.rating import Rating
from game.models.user import ApiToken, FirstAdminLink, User

__all__ = [
    "Allowance", "ApiToken", "Attempt", "Bank", "Call", "ClassTable", "Classroom", "Daily", "Episode", "Event",
    "FirstAdminLink", "Heartbeat", "InstalledPreset", "LanguageModel", "MessageKey", "Move", "Participant", "Policy",
    "Preset", "Rating", "Revision", "Seat", "Sitting", "User",
]  # fmt: skip
