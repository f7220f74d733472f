"""The site's uploaded banks of Cards rules. A table's constants choose one with `bank`."""

from django.db import transaction

from game.common import processes
from game.engines.cards.bank.files import serialize_upload
from game.engines.cards.game import CARDS
from game.engines.cards.table import TableConfig
from game.models import Bank, Preset


def populate_bank(bank: Bank, data: bytes, file_name: str) -> None:
    """Parse `data` into the unsaved `bank`, raising if it is invalid. Do not call this in a transaction.

    A large bank takes many seconds, so it is parsed in a subprocess to avoid slowing live tables.
    """
    with processes.create_process_pool(1) as process_pool:
        bank.size, bank.rules = process_pool.submit(serialize_upload, data, file_name).result()


@transaction.atomic
def add_bank(bank: Bank) -> None:
    """Save `bank`, and create a Cards preset of the same name if there is none."""
    bank.save()
    if not Preset.objects.filter(game=CARDS.key, name=bank.name.lower()).exists():
        Preset(game=CARDS.key, name=bank.name.lower(), summary="An uploaded bank.").save_revision(
            TableConfig(bank=bank.name)
        )


def list_bank_presets(bank: Bank) -> list[Preset]:
    """List the presets that draw their rules from `bank`."""
    presets = Preset.objects.filter(game=CARDS.key).select_related("current")
    return [preset for preset in presets if preset.revision.config["bank"] == bank.name]


@transaction.atomic
def delete_bank(bank: Bank) -> None:
    """Delete `bank` and its presets. Existing episodes keep their own copy of their rule."""
    for preset in list_bank_presets(bank):
        preset.delete()
    bank.delete()
