"""Finding the upload that a table's constants name."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from game.engines.core.contract import GameDefinition
from game.models import Bank


def find_upload(game: GameDefinition, constants: Mapping[str, object]) -> object:
    """Return the parsed upload that `constants` name, or None if they name none or it does not exist."""
    uploads = game.rules.uploads
    if not (uploads and (name := uploads.get_upload_name(constants)) and name.isprintable()):
        return None
    bank_key = Bank.objects.filter(name=name).values_list("pk", "created_at").first()
    return _load_upload(uploads.decode, *bank_key) if bank_key else None


@lru_cache(maxsize=4)
def _load_upload(parse_upload: Callable[[str], object], pk: int, created_at: object) -> object:
    return parse_upload(Bank.objects.get(pk=pk).rules)
