"""How long one player's plain Cards play takes while the site is busy: python -m tests.benchmarks.cards_crowd [NAME…]

The names are endless, upload, bots and talk. The default is all four.
"""

import json
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from game.engines.cards.bank.rules import load_built_in_bank
from tests.site import PASSWORD, Site, build_legal_move, wait_until

INFINITE_LOOP = "while True:\n    pass\nreturn True"


def play_until(site, label, is_finished):
    """Make a play every tenth of a second, and report how long each took to be judged."""
    durations_ms = []
    while not is_finished():
        agent = site.join(site.create_table(["open"], game="cards", difficulty="hard"))
        while not is_finished() and (observation := agent.observe())["phase"] == "play":
            start = time.perf_counter()
            agent.choose_move(build_legal_move(observation) | {"rule": "card.rank > mainline[-1].rank"})
            durations_ms.append(1000 * (time.perf_counter() - start))
            time.sleep(0.1)
    median_ms, p95_ms = (
        statistics.median(durations_ms),
        statistics.quantiles(durations_ms, n=20, method="inclusive")[-1],
    )
    print(
        f"{label}: median {median_ms:.0f} ms, p95 {p95_ms:.0f}, "
        f"worst {max(durations_ms):.0f}, of {len(durations_ms)} (target: 100)"
    )


def create_timeout_predicate(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def measure_infinite_loops(site):
    tables = [site.create_table(["open"] * 8, game="cards") for _ in range(12)]
    agents = [site.join(table) for table in tables for _ in range(8)]
    moves = [build_legal_move(agent.observe()) | {"rule": INFINITE_LOOP} for agent in agents]
    executor = ThreadPoolExecutor(len(agents))
    for agent, move in zip(agents, moves, strict=True):
        executor.submit(agent.choose_move, move)
    wait_until(lambda: any(seat["moved"] for seat in site.call_api(f"episodes/{tables[-1]['id']}/")["seats"]), 60)
    play_until(site, "Beside 96 endless hypotheses", create_timeout_predicate(10))
    executor.shutdown(wait=False)


def measure_bot_tables(site):
    for _ in range(199):
        site.create_table(["ceiling"] * 8, game="cards", difficulty="hard")
    play_until(site, "Beside 199 tables of 8 bots", create_timeout_predicate(15))


def measure_messages(site):
    """The senders run in a separate process, so that their threads do not delay the timed player."""
    with ProcessPoolExecutor(1) as process:
        future = process.submit(exchange_messages, site.directory, site.port)
        play_until(site, "Beside 1,600 messages", future.done)
    print(future.result())


def exchange_messages(directory, port):
    """Send 200 maximum-length messages from each of 8 agents. Half subscribe to new messages only."""
    site = Site(directory).connect_to_port(port)
    table = site.create_table(["open"] * 8, game="cards")
    agents = [site.join(table) for _ in range(8)]

    def receive_messages(agent):
        only_new = agent.seat % 2
        path = f"/ws/episodes/{agent.id}/player/{'?messagesFrom=0' if only_new else ''}"
        message_count = size = 0
        with site.open_socket(path, f"Bearer {agent.token}") as socket:
            while message_count < 1600:
                frame = socket.recv(60, decode=False)
                message_count = frame.count(b'"text":') + (message_count if only_new else 0)
                size += len(frame)
        return f"{size / 1e6:.0f}"

    def send_messages(agent):
        for number in range(200):
            agent.call("messages/", {"message": str(number).ljust(2000, "x")})

    start = time.perf_counter()
    with ThreadPoolExecutor(16) as executor:
        futures = [executor.submit(job, agent) for job in (receive_messages, send_messages) for agent in agents]
    sizes = [job.result() for job in futures][:8]
    return f"All arrived in {time.perf_counter() - start:.0f} s. MB to each agent: {', '.join(sizes)}"


def build_large_bank(count, size):
    """Build a JSON Lines bank of `count` rules with distinct code, of about `size` bytes."""
    rules = load_built_in_bank().rules
    rows = []
    for number in range(count):
        row = {"rule_id": str(number), "code": f"{rules[number % len(rules)].code}  # {number}", "label": ""}
        row["label"] = "A rule. " * ((size // count - len(json.dumps(row)) - 1) // 8)
        rows.append(json.dumps(row))
    return "\n".join(rows).encode()


def measure_upload(site):
    site.create_account("boss", staff=True)
    data = build_large_bank(24_000, 19_800_000)

    def submit_form(path, fields, **options):
        site.http.get(path, follow_redirects=True)
        fields |= {"csrfmiddlewaretoken": site.http.cookies["csrftoken"]}
        return site.http.post(path, data=fields, timeout=600, **options)

    submit_form("/sign-in/", {"username": "boss", "password": PASSWORD})
    start = time.perf_counter()
    with ThreadPoolExecutor() as executor:
        future = executor.submit(
            submit_form, "/admin/game/bank/add/", {"name": "large"}, files={"file": ("large.jsonl", data)}
        )
        play_until(site, f"During an upload of {len(data) / 1e6:.1f} MB", future.done)
    assert future.result().headers["location"] == "/admin/game/bank/", future.result().text
    print(f"The upload took {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    parts = {
        "endless": measure_infinite_loops,
        "upload": measure_upload,
        "bots": measure_bot_tables,
        "talk": measure_messages,
    }
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as directory, Site(directory) as running:
            warm_up = running.join(running.create_table(["open"], game="cards", difficulty="hard"))
            warm_up.choose_move(
                build_legal_move(warm_up.observe()) | {"rule": "card.is_face"}
            )  # This starts the sandbox.
            play_until(running, "Alone", create_timeout_predicate(3))
            parts[name](running)
