"""Identities and table factories that the database tests share."""

import csv
import io
import json
from html import unescape

from django.test import Client
from django.utils.html import strip_tags

from game.models import Episode
from game.server.identity import BROWSER_COOKIE
from game.services.tables.refereeing import referee, submissions
from game.services.tables.request_identity import RequestIdentity, hash_token
from game.services.tables.seating import creation, joining, occupants
from game.services.tables.storage import store


def build_browser_cookie(name):
    return name.ljust(32, "-")


def create_guest(name):
    return RequestIdentity(address="127.0.0.1", browser=hash_token(build_browser_cookie(name)), name=name)


def create_client(name, user=None):
    client = Client()
    client.cookies[BROWSER_COOKIE] = build_browser_cookie(name)
    if user:
        client.force_login(user)
    return client


ADA, BEN, CAT = create_guest("ada"), create_guest("ben"), create_guest("cat")


def create_table(*seats, game="strips", preset="", host=ADA, **settings):
    """Create a table and return its code. Each of `seats` is a `RequestIdentity`, a bot's name or `open`.

    Strips defaults to `quick`, which has one machine and no claims.
    """
    selected_preset = creation.find_preset(game, preset or ("quick" if game == "strips" else ""))
    rules = creation.GAMES[game].rules
    seats = [*seats, *["freerider"] * (rules.seats[0] - len(seats))]
    seat_occupants = [
        occupants.build_chosen_seat(creation.GAMES[game], s, host)
        if isinstance(s, str)
        else occupants.build_person_seat(s)
        for s in seats
    ]
    return creation.create_table(
        creation.TableSpec(preset=selected_preset, seats=seat_occupants, **{"shuffled": False} | settings), host
    ).code


def join_as_agent(code, token="secret"):
    joining.join_table(code, RequestIdentity(), occupants.build_agent_seat(RequestIdentity(), "robot", token))
    return RequestIdentity(token=hash_token(token))


def run_referee(code):
    """Run all pending referee jobs except model calls, and return the table."""
    while jobs := [job for job in referee.process_due_table(code)[1] if job.kind != "model"]:
        referee.run_job(store.load_table(code), jobs[0])
    return store.load_table(code)


def submit_strips_move(code, identity, **reply):
    """Submit a Strips move in the current turn, then run the referee."""
    table = store.load_table(code)
    test = table.match.get_public_view().test
    submissions.submit_reply(
        code, identity, table.episode.turn, {"answers": test and ["PASS"] * len(test.strips)} | reply
    )
    return run_referee(code)


def advance_to_deadline(code, clock):
    """Advance `clock` to the episode's `due_at`, then run the referee."""
    clock.time = store.load_table(code).episode.due_at
    return run_referee(code)


def play_to_end(code, *identities):
    while store.load_table(code).live:
        for identity in identities:
            submit_strips_move(code, identity)
    return store.load_table(code)


def get_page_text(response):
    """Return a page's text, with single spaces."""
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text)).split())


def export_rows(client, table, file_format):
    episode_ids = Episode.objects.values_list("pk", flat=True)
    response = client.post(
        "/admin/game/episode/", {"action": f"export_{table}_{file_format}", "_selected_action": episode_ids}
    )
    text = b"".join(response.streaming_content).decode("utf-8-sig")
    return (
        list(csv.DictReader(io.StringIO(text)))
        if file_format == "csv"
        else [json.loads(line) for line in text.splitlines()]
    )
