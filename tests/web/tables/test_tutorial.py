"""The first level's tips."""

import pytest

from tests.factories import ADA, create_client, get_page_text, submit_strips_move


@pytest.mark.django_db
def test_the_last_chance_to_claim_names_the_box_that_makes_a_claim():
    ada = create_client("ada")
    url = ada.post("/play/").url
    for _ in range(3):
        submit_strips_move(url.split("/")[2], ADA)
    assert "Set Your rule, tick Claim it, then tap Use my rule." in get_page_text(ada.get(url))
