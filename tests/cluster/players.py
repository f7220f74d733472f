"""Agents that retry through faults, and record each move that the site acknowledged."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from game.engines.registry import GAMES
from tests.site import build_legal_move

STRIPS = {"seats": ["open", "open", "openbook", "hoarder", "freerider"], "preset": "standard", "turnSeconds": None}
CARDS = {"game": "cards", "seats": ["open"], "config": {"maxTurns": 30}}


class RetryingPlayer:
    def __init__(self, agent, sites, faults_ended):
        self.agent, self.sites, self.faults_ended = agent, sites, faults_ended
        self.acknowledged, self.rng = {}, random.Random(agent.token)

    def call(self, path, body=None):
        """Try the sites at random until one answers."""
        for _ in range(600):
            url = f"{self.rng.choice(self.sites).url}/api/v1/episodes/{self.agent.id}/{path}"
            try:
                response = self.client.request("POST" if body else "GET", url, json=body)
                if response.status_code < 500:
                    assert response.status_code == 200, response.text
                    return response.json()
            except httpx.TransportError:
                pass
            time.sleep(0.2)
        raise AssertionError("No site responded in 600 attempts.")

    def play(self):
        headers = {"Authorization": f"Bearer {self.agent.token}"}
        with httpx.Client(headers=headers, timeout=40, trust_env=False, verify=False) as self.client:
            observation = self.call("observation/")
            while observation["phase"] != "done":
                if observation["canMove"]:
                    marker = f"{self.rng.random()} < 0"
                    field = "rule" if observation["game"] == "cards" else "notes"
                    self.call("moves/", build_legal_move(observation) | {field: marker})
                    self.acknowledged[observation["turn"]] = marker
                    self.faults_ended.wait(self.rng.uniform(0, 2.5))  # So that the games outlast the faults.
                observation = self.call(f"observation/?after={observation['turn']}")
            replay = self.call("replay/")
        assert GAMES[observation["game"]].records.verify(replay).reason in ("complete", "exhausted")
        seat_events = [event for event in replay["events"] if event.get("seat") == self.agent.seat]
        markers = [event.get("text") or event["rule"] for event in seat_events if event["kind"] != "disclose"]
        assert markers == list(self.acknowledged.values())


@contextmanager
def run_twenty_games(sites):
    """Play through the block's faults. Afterwards, every replay must verify and hold each acknowledged move once."""
    faults_ended, players = threading.Event(), []
    for settings in [STRIPS] * 16 + [CARDS] * 4:
        table = sites[0].create_table(**settings)
        players += [
            RetryingPlayer(sites[0].join(table), sites, faults_ended) for _ in range(settings["seats"].count("open"))
        ]
    with ThreadPoolExecutor(len(players)) as executor:
        futures = [executor.submit(player.play) for player in players]
        try:
            yield lambda: sum(len(player.acknowledged) for player in players)
            assert not all(future.done() for future in futures), "Every game finished before the faults ended."
        finally:
            faults_ended.set()
        for future in futures:
            future.result()
