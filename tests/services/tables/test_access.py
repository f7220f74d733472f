from dataclasses import replace

import pytest

from game.services.tables import access
from game.services.tables.seating import joining
from game.services.tables.storage import store
from tests.factories import ADA, BEN, CAT, create_table

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("gallery", "expected_viewers"),
    [
        ("open", {"stranger", "guesser", "link", "host", "staff"}),
        ("link", {"link", "host", "staff"}),
        ("sealed", {"staff"}),
    ],
)
def test_who_gets_the_gallery_before_during_and_after_a_game(gallery, expected_viewers):
    code = create_table(ADA, "open", host=BEN, gallery=gallery)
    key = access.derive_gallery_key(store.load_table(code).episode)
    identities = {
        "stranger": CAT,
        "guesser": replace(CAT, gallery_key="é" + key[1:]),
        "link": replace(CAT, gallery_key=key),
        "host": BEN,
        "staff": replace(CAT, is_staff=True),
        "seated staff with the link": replace(ADA, is_staff=True, gallery_key=key),
        "a program in a seat's browser": replace(CAT, is_staff=True, gallery_key=key, browser_identity=ADA),
    }

    def get_gallery_viewers():
        return {
            name
            for name, identity in identities.items()
            if access.get_spectator_permissions(store.load_table(code), identity).gallery
        }

    assert get_gallery_viewers() == set()
    joining.start_with_bots(code, BEN)
    assert get_gallery_viewers() == expected_viewers
    joining.leave_table(code, ADA)
    assert get_gallery_viewers() == set(identities)


def test_a_table_with_no_outside_seat_is_open_to_all():
    assert access.get_spectator_permissions(store.load_table(create_table(gallery="sealed")), CAT).gallery
